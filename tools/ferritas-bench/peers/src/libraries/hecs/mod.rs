//! hecs: views for access by handle, and both queries and archetype slices for iteration.

mod plain;
mod reactive;

use hecs::{Entity, World};

use crate::{Job, Library, Part, Shape, Task, Vec3, Way};

components!();

type Step<'a> = crate::Step<'a, Entity>;

pub struct Hecs;

impl Library for Hecs {
    fn name(&self) -> &'static str {
        "hecs"
    }

    fn ways(&self, job: &Job) -> Vec<Way> {
        let new = World::new;
        match job.task {
            Task::Move => vec![job.way("slices", new, plain::move_slices), job.way("for_each", new, plain::move_each)],
            Task::MoveWithFor => vec![job.way("for", new, plain::move_with_for)],
            Task::RandomGet => vec![job.way("view", new, plain::random_get)],
            Task::AddRemove => vec![job.way("one by one", new, plain::add_remove)],
            Task::FlagChurn => vec![job.way("one by one", new, plain::flag_churn)],
            Task::SpawnDespawn(count) => {
                vec![job.way("one by one", new, plain::spawn_despawn(count, plain::spawn))]
            }
            Task::BuildDespawn(count) => {
                vec![job.way("one by one", new, plain::spawn_despawn(count, plain::build))]
            }
            Task::ReactSparse => {
                vec![job.way_with("ChangeTracker", new, |world, _| reactive::tracked(world, reactive::replace))]
            }
            Task::ReactTagged => vec![job.way("marker", new, reactive::tagged())],
            Task::ReactBulk => {
                vec![job.way_with("ChangeTracker", new, |world, _| reactive::tracked(world, plain::move_slices))]
            }
            Task::ReactEnter => vec![job.way("marker", new, reactive::enter())],
            Task::Frame(frames) => vec![
                job.way_with("markers", new, move |world, _| reactive::frame::<false>(world, frames)),
                job.way_with("markers, ChangeTracker", new, move |world, _| reactive::frame::<true>(world, frames)),
            ],
            Task::FrameShifting => vec![job.way("slices", new, plain::frame_shifting)],
            Task::MemoryDense(_) | Task::MemorySparse | Task::IndexLookup(_) => Vec::new(),
        }
    }
}

pub fn memory_dense(job: &Job, count: u32) -> Way {
    job.way("hecs", World::new, move |world, _| {
        for slot in 0..count {
            crate::World::spawn(world, Shape::PV, slot);
        }
        world.query_mut::<&Position>().into_iter().map(|position| position.0.digest()).sum()
    })
}

impl crate::World for World {
    type Entity = Entity;

    fn spawn(&mut self, shape: Shape, slot: u32) -> Entity {
        macro_rules! spawn {
            ($($component:expr),*) => { self.spawn(($($component,)*)) };
        }
        with_shape!(shape, slot, spawn)
    }

    fn add(&mut self, entity: Entity, part: Part, slot: u32) {
        with_part!(part, slot, |component| self.insert_one(entity, component).unwrap());
    }

    fn destroy(&mut self, entity: Entity) {
        self.despawn(entity).unwrap();
    }

    fn position(&self, entity: Entity) -> Option<Vec3> {
        Some(self.get::<&Position>(entity).ok()?.0)
    }

    fn health(&self, entity: Entity) -> Option<i32> {
        Some(self.get::<&Health>(entity).ok()?.0)
    }

    fn has_flag(&self, entity: Entity, flag: u8) -> bool {
        with_flag!(flag, F => self.satisfies::<&F>(entity))
    }

    fn count(&mut self) -> usize {
        self.query_mut::<&Position>().into_iter().len()
    }
}
