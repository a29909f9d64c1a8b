//! shipyard, with its views held across each loop.

mod frame;
mod plain;
mod reactive;

use shipyard::{Component, EntitiesView, EntitiesViewMut, EntityId, Get, IntoIter, View, ViewMut, World, track};

use super::Mark;
use crate::{Job, Library, Part, Shape, Task, Vec3, Way};

components!(#[derive(Component)]);

impl<T: Send + Sync + 'static> Component for Mark<T> {
    type Tracking = track::Untracked;
}

type Step<'a> = crate::Step<'a, EntityId>;

pub struct Shipyard;

impl Library for Shipyard {
    fn name(&self) -> &'static str {
        "shipyard"
    }

    fn ways(&self, job: &Job) -> Vec<Way> {
        let new = World::new;
        match job.task {
            Task::Move => vec![job.way("for_each", new, |world, _| plain::move_all(world))],
            Task::RandomGet => vec![job.way("view", new, plain::random_get)],
            Task::AddRemove => vec![job.way("views", new, plain::add_remove)],
            Task::FlagChurn => vec![job.way("views, clear", new, plain::flag_churn)],
            Task::SpawnDespawn(count) => {
                vec![job.way("views", new, plain::spawn_despawn(count, plain::spawn))]
            }
            Task::BuildDespawn(count) => {
                vec![job.way("views", new, plain::spawn_despawn(count, plain::build))]
            }
            Task::ReactSparse => vec![
                job.way_with("on_insertion", new, |world, _| reactive::sparse_by_callback(world)),
                job.way_with("modified", new, |world, _| reactive::sparse_by_tracking(world)),
            ],
            Task::ReactTagged => vec![job.way("marker", new, reactive::tagged)],
            Task::ReactBulk => {
                vec![job.way_with("modified", new, |world, _| reactive::bulk(world))]
            }
            Task::ReactEnter => vec![
                job.way_with("callbacks", new, |world, _| reactive::enter_by_callbacks(world)),
                job.way_with("inserted, removed", new, |world, _| reactive::enter_by_tracking(world)),
                job.way("marker", new, reactive::enter_by_marker),
            ],
            Task::Frame(frames) => vec![
                job.way_with("on_insertion", new, move |world, _| frame::by_callbacks(world, frames)),
                job.way("markers", new, frame::by_markers(frames)),
            ],
            Task::FrameShifting => vec![job.way("views, for_each", new, plain::frame_shifting)],
            _ => Vec::new(),
        }
    }
}

fn view<T: Component + Send + Sync>(world: &World) -> View<'_, T> {
    world.borrow::<View<T>>().unwrap()
}

fn view_mut<T: Component + Send + Sync>(world: &World) -> ViewMut<'_, T> {
    world.borrow::<ViewMut<T>>().unwrap()
}

fn entities(world: &World) -> EntitiesView<'_> {
    world.borrow::<EntitiesView>().unwrap()
}

impl crate::World for World {
    type Entity = EntityId;

    fn spawn(&mut self, shape: Shape, slot: u32) -> EntityId {
        macro_rules! spawn {
            ($($component:expr),*) => { self.add_entity(($($component,)*)) };
        }
        with_shape!(shape, slot, spawn)
    }

    fn add(&mut self, entity: EntityId, part: Part, slot: u32) {
        with_part!(part, slot, |component| self.add_component(entity, component));
    }

    fn destroy(&mut self, entity: EntityId) {
        self.delete_entity(entity);
    }

    fn position(&self, entity: EntityId) -> Option<Vec3> {
        Some(view::<Position>(self).get(entity).ok()?.0)
    }

    fn health(&self, entity: EntityId) -> Option<i32> {
        Some(view::<Health>(self).get(entity).ok()?.0)
    }

    fn has_flag(&self, entity: EntityId, flag: u8) -> bool {
        with_flag!(flag, F => view::<F>(self).contains(entity))
    }

    fn count(&mut self) -> usize {
        view::<Position>(self).len()
    }
}
