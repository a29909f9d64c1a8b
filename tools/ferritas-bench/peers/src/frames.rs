//! The peers' side of `frame_small`, `handler_replace` and `stage_bevy`, and the work that all sides share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use crate::bodies::Looping;
use crate::{Vec3, Way, values};

/// The threads of the rows of stages.
pub const THREADS: usize = 2;

/// Moves under a pull toward the origin, in several small steps.
#[inline]
pub fn orbit(position: &mut Vec3, velocity: Vec3) {
    for _ in 0..8 {
        let Vec3 { x, y, z } = *position;
        let pull = 1.0 / (x * x + y * y + z * z + 1.0).sqrt();
        *position += Vec3 { x: velocity.x - x * pull, y: velocity.y - y * pull, z: velocity.z - z * pull };
    }
}

/// What a handler does: it counts its calls, as cheaply as a closure that must be `Send` can.
#[derive(Clone, Default)]
pub struct Calls(Arc<AtomicU64>);

impl Calls {
    #[inline]
    pub fn add(&self) {
        self.0.store(self.count() + 1, Ordering::Relaxed);
    }

    #[inline]
    pub fn count(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(bevy_ecs::component::Component)]
struct Position<const N: usize>(Vec3);

#[derive(bevy_ecs::component::Component)]
struct Velocity(Vec3);

/// Each entity has seven positions and a velocity, and one query moves each position.
pub fn frame_small_with_hecs(entities: usize) -> Way {
    macro_rules! way {
        ($($n:literal)*) => {
            Way::new("seven queries", move || {
                let mut world = hecs::World::new();
                for slot in 0..entities as u32 {
                    world.spawn((Velocity(values::velocity(slot)), $(Position::<$n>(values::position(slot))),*));
                }
                let step = |world: &mut hecs::World| {$(
                    let bodies = world.query_mut::<(&mut Position<$n>, &Velocity)>();
                    bodies.into_iter().for_each(|(position, velocity)| position.0 += velocity.0);
                )*};
                let checksum = |world: &mut hecs::World| {
                    0 $(+ world.query_mut::<&Position<$n>>().into_iter().map(|it| it.0.digest()).sum::<u64>())*
                };
                Looping(world, step, Box::new(checksum))
            })
        };
    }
    way!(0 1 2 3 4 5 6)
}

/// Each entity has four positions and a velocity, and one system has each position [`orbit`].
pub fn stage_with_bevy(entities: usize) -> [Way; 2] {
    use bevy_ecs::prelude::*;

    fn system<const N: usize>(mut bodies: Query<(&mut Position<N>, &Velocity)>) {
        bodies.iter_mut().for_each(|(mut position, velocity)| orbit(&mut position.0, velocity.0));
    }

    fn sliced<const N: usize>(mut bodies: Query<(&mut Position<N>, &Velocity)>) {
        for (mut positions, velocities) in bodies.contiguous_iter_mut().expect("the components are in tables") {
            let pairs = positions.bypass_change_detection().iter_mut().zip(velocities);
            pairs.for_each(|(position, velocity)| orbit(&mut position.0, velocity.0));
        }
    }

    fn digest<const N: usize>(world: &mut World) -> u64 {
        world.query::<&Position<N>>().iter(world).map(|position| position.0.digest()).sum()
    }

    let way = |name, add_systems: fn(&mut Schedule)| {
        Way::new(name, move || {
            ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(THREADS).build());
            let (mut world, mut schedule) = (World::new(), Schedule::default());
            world.spawn_batch((0..entities as u32).map(|slot| {
                let at = values::position(slot);
                (
                    Velocity(values::velocity(slot)),
                    Position::<0>(at),
                    Position::<1>(at),
                    Position::<2>(at),
                    Position::<3>(at),
                )
            }));
            add_systems(&mut schedule);
            let checksum = |(world, _): &mut (World, _)| {
                digest::<0>(world) + digest::<1>(world) + digest::<2>(world) + digest::<3>(world)
            };
            Looping((world, schedule), |(world, schedule)| schedule.run(world), Box::new(checksum))
        })
    };
    [
        way("for_each", |schedule| _ = schedule.add_systems((system::<0>, system::<1>, system::<2>, system::<3>))),
        way("slices", |schedule| _ = schedule.add_systems((sliced::<0>, sliced::<1>, sliced::<2>, sliced::<3>))),
    ]
}

/// Replaces the position of each entity in turn, while one observer counts.
pub fn handler_replace_with_bevy(entities: usize) -> [Way; 2] {
    use bevy_ecs::prelude::*;

    type Scene = (World, Vec<Entity>);
    let way = |name, step: fn(&mut Scene)| {
        Way::new(name, move || {
            let (mut world, calls) = (World::new(), Calls::default());
            let handles =
                (0..entities as u32).map(|slot| world.spawn(Position::<0>(values::position(slot))).id()).collect();
            let counted = calls.clone();
            world.add_observer(move |_: On<Insert<Position<0>>>| counted.add());
            let checksum = move |(world, _): &mut Scene| {
                calls.count() + world.query::<&Position<0>>().iter(world).map(|it| it.0.digest()).sum::<u64>()
            };
            Looping((world, handles), step, Box::new(checksum))
        })
    };
    fn replacement((pick, &entity): (usize, &Entity)) -> (Entity, Position<0>) {
        (entity, Position(values::replacement(0, pick)))
    }
    [
        way("insert", |(world, handles)| {
            handles
                .iter()
                .enumerate()
                .map(replacement)
                .for_each(|(entity, value)| _ = world.entity_mut(entity).insert(value));
        }),
        way("insert_batch", |(world, handles)| world.insert_batch(handles.iter().enumerate().map(replacement))),
    ]
}

/// As [`handler_replace_with_bevy`].
pub fn handler_replace_with_flecs(entities: usize) -> Way {
    use flecs_ecs::prelude::*;

    #[derive(Component)]
    struct Place(Vec3);

    type Scene = (World, Vec<Entity>);
    Way::new("observer", move || {
        let (world, calls) = (World::new(), Calls::default());
        let handles = (0..entities as u32).map(|slot| world.entity().set(Place(values::position(slot))).id()).collect();
        let counted = calls.clone();
        world.observer::<flecs::OnSet, ()>().with(Place::id()).run(move |mut table| {
            while table.next() {
                table.entities().iter().for_each(|_| counted.add());
            }
        });
        let step = |(world, handles): &mut Scene| {
            for (pick, &entity) in handles.iter().enumerate() {
                world.entity_from_id(entity).assign(Place(values::replacement(0, pick)));
            }
        };
        let checksum = move |(world, _): &mut Scene| {
            let mut sum = calls.count();
            world.each::<&Place>(|place| sum += place.0.digest());
            sum
        };
        Looping((world, handles), step, Box::new(checksum))
    })
}
