//! What the rows without peers are held against.

use foldhash::HashMap;

use super::hecs;
use crate::{BASELINE, Job, Library, Part, Shape, Step, Task, Vec3, Way, World, values};

pub struct Baseline;

impl Library for Baseline {
    fn name(&self) -> &'static str {
        BASELINE
    }

    fn ways(&self, job: &Job) -> Vec<Way> {
        match job.task {
            Task::MemoryDense(count) => vec![hecs::memory_dense(job, count)],
            Task::MemorySparse => vec![job.way("payload", Positions::default, {
                let mut payload = Vec::new();
                move |_, step| {
                    payload.resize(step.picks.len(), values::LARGE);
                    payload.len() as u64
                }
            })],
            Task::IndexLookup(keys) => {
                vec![job.way_with("foldhash map", Positions::default, move |_, entities| {
                    let map: HashMap<u64, u64> = (0..).map(Task::key).zip(entities.iter().copied()).collect();
                    move |_: &mut Positions, step: Step<u64>| {
                        keys.iter().zip(step.picks).filter(|&(key, pick)| map.get(key) == Some(pick)).count() as u64
                    }
                })]
            }
            _ => Vec::new(),
        }
    }
}

/// Just enough of a world to give a checksum, for histories that spawn neither Health nor flags.
#[derive(Default)]
struct Positions(Vec<Option<Vec3>>);

impl World for Positions {
    type Entity = u64;

    fn spawn(&mut self, shape: Shape, slot: u32) -> u64 {
        self.0.push((shape != Shape::Empty).then(|| values::position(slot)));
        slot.into()
    }

    fn add(&mut self, entity: u64, part: Part, slot: u32) {
        if part == Part::Position {
            self.0[entity as usize] = Some(values::position(slot));
        }
    }

    fn destroy(&mut self, entity: u64) {
        self.0[entity as usize] = None;
    }

    fn position(&self, entity: u64) -> Option<Vec3> {
        self.0[entity as usize]
    }

    fn health(&self, _: u64) -> Option<i32> {
        None
    }

    fn has_flag(&self, _: u64, _: u8) -> bool {
        false
    }

    fn count(&mut self) -> usize {
        self.0.iter().flatten().count()
    }
}
