//! flecs_ecs, with cached queries, through its safe API.

mod plain;
mod reactive;

use flecs_ecs::prelude::*;

use crate::{FLAGS, Job, Library, Part, Shape, Task, Vec3, Way};

components!(#[derive(Component)]);

type Step<'a> = crate::Step<'a, Entity>;

/// Shorthand for the closure that a way's setup returns.
trait Stepper: FnMut(&mut Game, Step) -> u64 + 'static {}

impl<F: FnMut(&mut Game, Step) -> u64 + 'static> Stepper for F {}

/// How flags are stored.
#[derive(Clone, Copy, PartialEq)]
enum Flags {
    Table,
    /// In sparse sets, so that an entity stays in its table.
    DontFragment,
    /// Every entity has `F0`, and a bit in its table says whether it is on.
    Toggle,
}

struct Game {
    world: World,
    storage: Flags,
    flags: [Entity; FLAGS],
}

impl Game {
    fn new(storage: Flags) -> Self {
        let world = World::new();
        let flags = std::array::from_fn(|flag| with_flag!(flag, F => world.component::<F>().id()));
        for flag in flags.map(|flag| world.entity_from_id(flag)) {
            match storage {
                Flags::Table => flag,
                Flags::DontFragment => flag.add_trait::<flecs::DontFragment>(),
                Flags::Toggle => flag.add_trait::<flecs::CanToggle>(),
            };
        }
        Self { world, storage, flags }
    }

    #[inline]
    fn at(&self, entity: Entity) -> EntityView<'_> {
        self.world.entity_from_id(entity)
    }

    #[inline]
    fn set_flag(&self, entity: Entity, flag: usize, on: bool) {
        let (entity, flag) = (self.at(entity), self.flags[flag]);
        match (self.storage, on) {
            (Flags::Toggle, true) => entity.enable(flag),
            (Flags::Toggle, false) => entity.disable(flag),
            (_, true) => entity.add(flag),
            (_, false) => entity.remove(flag),
        };
    }

    #[inline]
    fn read(&self, entity: Entity) -> u64 {
        self.at(entity).cloned::<&Position>().0.digest()
    }
}

pub struct Flecs;

impl Library for Flecs {
    fn name(&self) -> &'static str {
        "flecs_ecs"
    }

    fn ways(&self, job: &Job) -> Vec<Way> {
        macro_rules! way {
            ($name:expr, $setup:expr) => {
                way!($name, Table, $setup)
            };
            ($name:expr, $flags:ident, $setup:expr) => {
                job.way_with($name, || Game::new(Flags::$flags), $setup)
            };
        }
        match job.task {
            Task::Move if job.has_flags() => {
                vec![way!("run, DontFragment", DontFragment, plain::move_all), way!("run", plain::move_all)]
            }
            Task::Move => vec![way!("run", plain::move_all)],
            Task::RandomGet => vec![way!("get", |_, _| plain::random_get)],
            Task::AddRemove => vec![
                way!("table", |_, _| plain::add_remove),
                way!("DontFragment", |game, _| {
                    game.world.component::<Health>().add_trait::<flecs::DontFragment>();
                    plain::add_remove
                }),
            ],
            // Queries for a `DontFragment` flag are several times slower than either of these.
            Task::FlagChurn => {
                vec![way!("table, remove_all", plain::flag_churn), way!("CanToggle", Toggle, plain::flag_churn)]
            }
            Task::SpawnDespawn(count) => vec![
                way!("set", move |_, _| plain::spawn_despawn(count, plain::spawn)),
                way!("bulk of one", move |_, _| plain::spawn_despawn(count, plain::spawn_in_table)),
            ],
            Task::BuildDespawn(count) => vec![way!("set", move |_, _| plain::spawn_despawn(count, plain::build))],
            Task::ReactSparse => vec![way!("observer", reactive::sparse)],
            Task::ReactTagged => {
                vec![way!("table, remove_all", reactive::tagged), way!("CanToggle", Toggle, reactive::tagged)]
            }
            Task::ReactBulk => vec![way!("changed tables", reactive::bulk)],
            Task::ReactEnter => {
                vec![way!("observer", reactive::enter), way!("observer, DontFragment", DontFragment, reactive::enter)]
            }
            Task::Frame(frames) => vec![
                way!("observers", move |game, _| reactive::frame(game, frames)),
                way!("observers, DontFragment", DontFragment, move |game, _| { reactive::frame(game, frames) }),
            ],
            Task::FrameShifting => vec![way!("table, run", plain::frame_shifting)],
            _ => Vec::new(),
        }
    }
}

impl crate::World for Game {
    type Entity = Entity;

    fn spawn(&mut self, shape: Shape, slot: u32) -> Entity {
        macro_rules! spawn {
            () => { self.world.entity().id() };
            ($($component:expr),*) => { self.world.entity_bulk(1)$(.set(&[$component]))*.build()[0] };
        }
        with_shape!(shape, slot, spawn)
    }

    fn add(&mut self, entity: Entity, part: Part, slot: u32) {
        let view = self.at(entity);
        match part {
            Part::Position => view.set(Position(crate::values::position(slot))),
            Part::Velocity => view.set(Velocity(crate::values::velocity(slot))),
            Part::Health => view.set(Health(crate::values::HEALTH)),
            Part::Extra => view.set(Extra(crate::values::EXTRA)),
            Part::Flag(flag) => view.add(self.flags[usize::from(flag)]),
        };
    }

    fn destroy(&mut self, entity: Entity) {
        self.at(entity).destruct();
    }

    fn position(&self, entity: Entity) -> Option<Vec3> {
        self.at(entity).try_get::<&Position>(|position| position.0)
    }

    fn health(&self, entity: Entity) -> Option<i32> {
        let entity = self.at(entity);
        entity.has(Health::id()).then(|| entity.get::<&Health>(|health| health.0))
    }

    fn has_flag(&self, entity: Entity, flag: u8) -> bool {
        let (entity, flag) = (self.at(entity), self.flags[usize::from(flag)]);
        entity.has(flag) && (self.storage != Flags::Toggle || entity.is_enabled(flag))
    }

    fn count(&mut self) -> usize {
        self.world.count(Position::id()) as usize
    }
}
