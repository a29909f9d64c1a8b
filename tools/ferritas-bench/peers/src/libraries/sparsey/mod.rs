//! sparsey, with and without a Position-Velocity group. It has no tracking or hooks, only markers.

mod plain;
mod reactive;

use sparsey::component::Component;
use sparsey::{Entity, World};

use crate::{Job, Library, Part, Shape, Task, Vec3, Way};

components!();

type Step<'a> = crate::Step<'a, Entity>;

pub struct Sparsey {
    pub grouped: bool,
}

impl Library for Sparsey {
    fn name(&self) -> &'static str {
        if self.grouped { "sparsey_grouped" } else { "sparsey" }
    }

    fn ways(&self, job: &Job) -> Vec<Way> {
        let grouped = self.grouped;
        let new = move || {
            let mut builder = World::builder();
            builder.register::<Position>().register::<Velocity>();
            if grouped {
                builder.add_group::<(Position, Velocity)>();
            }
            builder.build()
        };
        vec![match job.task {
            Task::Move => job.way(if grouped { "slice" } else { "for_each" }, new, |world, _| plain::move_all(world)),
            Task::RandomGet => job.way("view", new, plain::random_get),
            Task::AddRemove => job.way("one by one", also::<Health>(new), plain::add_remove),
            Task::FlagChurn => job.way("one by one", also::<F0>(new), plain::flag_churn),
            Task::SpawnDespawn(count) => {
                job.way("one by one", also::<Extra>(new), plain::spawn_despawn(count, plain::spawn))
            }
            Task::BuildDespawn(count) => {
                job.way("one by one", also::<Health>(new), plain::spawn_despawn(count, plain::build))
            }
            Task::ReactTagged => job.way_with("marker", new, |world, _| reactive::tagged(world)),
            Task::ReactEnter => job.way_with("marker", new, |world, _| reactive::enter(world)),
            Task::Frame(frames) => job.way_with("markers", new, move |world, _| reactive::frame(world, frames)),
            Task::FrameShifting => job.way("one by one", new, plain::frame_shifting),
            _ => return Vec::new(),
        }]
    }
}

/// Destroying visits every registered type, so a world registers only those that it uses.
fn also<T: Component>(new: impl FnOnce() -> World) -> impl FnOnce() -> World {
    || {
        let mut world = new();
        world.register::<T>();
        world
    }
}

fn registered<T: Component>(world: &mut World, component: T) -> T {
    world.register::<T>();
    component
}

fn get<T: Component + Copy>(world: &World, entity: Entity) -> Option<T> {
    world.is_registered::<T>().then(|| world.borrow::<T>().get(entity).copied())?
}

impl crate::World for World {
    type Entity = Entity;

    fn spawn(&mut self, shape: Shape, slot: u32) -> Entity {
        macro_rules! spawn {
            () => { self.create(()) };
            ($($component:expr),*) => {{
                let components = ($(registered(self, $component),)*);
                self.create(components)
            }};
        }
        with_shape!(shape, slot, spawn)
    }

    fn add(&mut self, entity: Entity, part: Part, slot: u32) {
        with_part!(part, slot, |component| {
            let component = registered(self, component);
            self.insert(entity, (component,));
        });
    }

    fn destroy(&mut self, entity: Entity) {
        self.destroy(entity);
    }

    fn position(&self, entity: Entity) -> Option<Vec3> {
        Some(get::<Position>(self, entity)?.0)
    }

    fn health(&self, entity: Entity) -> Option<i32> {
        Some(get::<Health>(self, entity)?.0)
    }

    fn has_flag(&self, entity: Entity, flag: u8) -> bool {
        with_flag!(flag, F => get::<F>(self, entity).is_some())
    }

    fn count(&mut self) -> usize {
        self.borrow::<Position>().len()
    }
}
