//! The rows of the table: their sizes, targets and scripts. [`Task`] says what a step does.

use crate::job::history::{History, MIXED_SHAPES, draw};
use crate::{Entrants, FLAGS, Frame, Job, Library, Measure, Part, Scale, Shape, Spec, Task, Workload};

/// A row that offers one job to every library.
struct Row {
    spec: Spec,
    job: fn(Scale) -> Job,
}

impl Workload for Row {
    fn spec(&self) -> Spec {
        self.spec
    }

    fn entrants(&self, scale: Scale, libraries: &[Box<dyn Library>]) -> Entrants {
        let job = (self.job)(scale);
        let ways = libraries.iter().flat_map(|library| library.ways(&job).into_iter().map(|way| (library.name(), way)));
        Entrants { units: job.units, ways: ways.collect() }
    }
}

/// Every row that needs no more of ferritas than a [`Library`].
#[rustfmt::skip]
pub fn all() -> Vec<Box<dyn Workload>> {
    const K: usize = 1_000;
    const M: usize = 1_000_000;
    let row = |spec, job: fn(Scale) -> Job| Box::new(Row { spec, job }) as Box<dyn Workload>;
    let iterate = |name, entities, steps, target| Spec::new(name, "move", entities, steps, target);
    let memory = |name, unit, measure, target| Spec { measure, ..Spec::new(name, unit, M, 1, target) };
    vec![
        row(Spec { portable_target: Some(0.8), ..iterate("iterate_10k", 10 * K, 200, 2.4) }, dense),
        row(iterate("iterate_1m", M, 4, 1.0), dense),
        row(iterate("iterate_mixed", 100 * K, 30, 1.2), |s| moving(History::of(s.entities, &MIXED_SHAPES))),
        row(iterate("iterate_fragmented", 100 * K, 20, 1.5), fragmented),
        row(iterate("iterate_for", 10 * K, 200, 1.0), |s| Job::new(Task::MoveWithFor, s.entities, movers(s))),
        row(Spec::new("random_get", "get", 100 * K, 3, 1.1), random_get),
        row(Spec::new("add_remove", "entity", 10 * K, 4, 1.7), add_remove),
        row(Spec::new("flag_churn", "flag", 100 * K, 100, 1.6), flag_churn),
        row(Spec::new("spawn_despawn", "entity", 10 * K, 4, 1.6), spawn_despawn),
        row(Spec::new("build_despawn", "entity", 10 * K, 4, 1.9), build_despawn),
        row(Spec::new("react_sparse", "change", M, 6, 4.0), |s| replacing(Task::ReactSparse, s)),
        row(Spec::new("react_tagged", "change", M, 6, 2.1), |s| replacing(Task::ReactTagged, s)),
        row(Spec::new("react_bulk", "change", 100 * K, 10, 1.2), |s| Job::new(Task::ReactBulk, s.entities, movers(s))),
        row(Spec::new("react_enter", "entry", 100 * K, 100, 3.0), react_enter),
        row(Spec::new("frame", "entity", 100 * K, 50, 2.4), Frame::job),

        row(iterate("iterate_aged", 100 * K, 20, 1.1), |s| moving(History::aged(s.entities).thinned(1))),
        row(iterate("iterate_thinned", 100 * K, 20, 0.9), |s| moving(History::aged(s.entities).thinned(5))),
        row(iterate("iterate_trough", 100 * K, 100, 0.2), |s| moving(trough(s))),
        row(iterate("iterate_recovered", 100 * K, 100, 1.5), |s| moving(trough(s).churned())),
        row(iterate("iterate_regrown", 100 * K, 20, 1.2), |s| moving(trough(s).grown_to(s.entities))),
        row(iterate("iterate_built", 100 * K, 20, 0.55), built),
        row(iterate("iterate_scattered_50", 100 * K, 20, 0.45), |s| moving(scattered(s, 50))),
        row(iterate("iterate_scattered_5", 100 * K, 100, 0.16), |s| moving(scattered(s, 5))),

        row(iterate("iterate_trough_packed", 100 * K, 100, 1.0), |s| moving(trough(s)).after_a_pack()),
        row(iterate("iterate_built_packed", 100 * K, 20, 1.0), |s| built(s).after_a_pack()),
        row(iterate("iterate_scattered_50_packed", 100 * K, 20, 1.0), |s| moving(scattered(s, 50)).after_a_pack()),
        row(iterate("iterate_scattered_5_packed", 100 * K, 100, 1.0), |s| moving(scattered(s, 5)).after_a_pack()),
        // A pack moves about half of this world.
        row(Spec::new("random_get_packed", "get", 100 * K, 3, 0.8), |s| getting(scattered(s, 50), s).after_a_pack()),
        row(Spec::new("frame_shifting", "move", 100 * K, 50, 1.0), frame_shifting),

        row(memory("memory_dense", "entity", Measure::Heap, 1.0), memory_dense),
        row(memory("memory_sparse", "component", Measure::HeapGrowth, 0.7), memory_sparse),
        row(Spec::new("index_lookup", "lookup", 100 * K, 5, 0.83), index_lookup),
    ]
}

fn movers(scale: Scale) -> History {
    History::of(scale.entities, &[Shape::PV])
}

fn trough(scale: Scale) -> History {
    History::aged(scale.entities).thinned(90)
}

fn moving(history: History) -> Job {
    Job::new(Task::Move, history.movers(), history)
}

fn dense(scale: Scale) -> Job {
    moving(movers(scale))
}

fn fragmented(scale: Scale) -> Job {
    let mut history = History::new();
    for _ in 0..scale.entities {
        let slot = history.spawn(Shape::PV);
        for flag in 0..FLAGS as u8 {
            if history.random.bool() {
                history.add(slot, Part::Flag(flag));
            }
        }
    }
    moving(history)
}

fn built(scale: Scale) -> Job {
    let mut history = History::new();
    for _ in 0..scale.entities {
        let slot = history.spawn(Shape::Empty);
        let parts: &[Part] = match history.mixed_shape() {
            Shape::PV => &[Part::Position, Part::Velocity],
            Shape::PHealth => &[Part::Position, Part::Health],
            Shape::PVExtra => &[Part::Position, Part::Velocity, Part::Extra],
            _ => &[Part::Position],
        };
        parts.iter().for_each(|&part| history.add(slot, part));
    }
    moving(history)
}

fn scattered(scale: Scale, percent: usize) -> History {
    let mut history = History::of(scale.entities, &[Shape::P]);
    for slot in history.pick(scale.entities * percent / 100) {
        history.add(slot, Part::Velocity);
    }
    history
}

/// A twentieth of the world moves. In each step a thousandth of the world starts to, and as many stop.
fn frame_shifting(scale: Scale) -> Job {
    let mut history = History::of(scale.entities, &[Shape::P]);
    let mut resting = history.pick(scale.entities);
    let mut movers = resting.split_off(scale.entities - scale.entities / 20);
    movers.iter().for_each(|&slot| history.add(slot, Part::Velocity));
    let count = scale.entities.div_ceil(1_000).min(movers.len());
    // Each step builds on the last, so the picks cannot go round in a cycle.
    let picks = (0..scale.steps.max(1)).map(|_| {
        let picks = [&mut resting, &mut movers].map(|pool| draw(&mut history.random, pool, count)).concat();
        resting[..count].swap_with_slice(&mut movers[..count]);
        picks
    });
    let picks = picks.collect();
    Job::with_picks(Task::FrameShifting, Task::SHIFTING_MOVES * movers.len(), history, picks).after_a_pack()
}

fn random_get(scale: Scale) -> Job {
    getting(History::of(scale.entities, &MIXED_SHAPES), scale)
}

fn getting(mut history: History, scale: Scale) -> Job {
    let order = history.pick(scale.entities);
    Job::with_picks(Task::RandomGet, scale.entities, history, vec![order])
}

/// The job of `add_remove`, for rows that repeat it in another setting.
pub fn add_remove(scale: Scale) -> Job {
    let history = History::of(scale.entities, &[Shape::PVExtra]);
    let order = history.living_in_order();
    Job::with_picks(Task::AddRemove, scale.entities, history, vec![order])
}

/// The job of `spawn_despawn`, for rows that repeat it in another setting.
pub fn spawn_despawn(scale: Scale) -> Job {
    Job::new(Task::SpawnDespawn(scale.entities as u32), scale.entities, History::new())
}

fn build_despawn(scale: Scale) -> Job {
    Job::new(Task::BuildDespawn(scale.entities as u32), scale.entities, History::new())
}

/// 1,000 whatever the size of the world, unless it is too small for that.
fn changes(scale: Scale) -> usize {
    (scale.entities / 10).min(1_000)
}

fn flag_churn(scale: Scale) -> Job {
    Job::picking(Task::FlagChurn, scale, movers(scale), |history| history.pick(changes(scale)))
}

fn replacing(task: Task, scale: Scale) -> Job {
    Job::picking(task, scale, movers(scale), |history| history.pick(changes(scale)))
}

/// A random tenth of the world are standing members, and another tenth are kept out by `F1`.
fn react_enter(scale: Scale) -> Job {
    let mut history = movers(scale);
    let tenth = scale.entities / 10;
    let mut flagged = history.pick(scale.entities);
    let mut plain = flagged.split_off(2 * tenth);
    flagged.iter().for_each(|&slot| history.add(slot, Part::Flag(0)));
    let mut blocked = flagged.split_off(tenth);
    blocked.iter().for_each(|&slot| history.add(slot, Part::Flag(1)));
    let half = changes(scale) / 2;
    Job::picking(Task::ReactEnter, scale, history, |history| {
        [&mut plain, &mut blocked].map(|pool| draw(&mut history.random, pool, half)).concat()
    })
}

fn memory_dense(scale: Scale) -> Job {
    Job::new(Task::MemoryDense(scale.entities as u32), scale.entities, History::new())
}

fn memory_sparse(scale: Scale) -> Job {
    Job::picking(Task::MemorySparse, scale, movers(scale), |history| history.pick(scale.entities / 100))
}

fn index_lookup(scale: Scale) -> Job {
    let mut history = History::of(scale.entities, &[Shape::P]);
    let order = history.pick(scale.entities);
    let keys: Vec<_> = order.iter().map(|&slot| Task::key(slot as usize)).collect();
    Job::with_picks(Task::IndexLookup(keys.leak()), scale.entities, history, vec![order])
}
