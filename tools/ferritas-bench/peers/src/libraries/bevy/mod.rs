//! bevy_ecs, with cached query states and no schedule. `SPARSE` picks sparse-set over table storage
//! for flags, markers and whatever else a step adds and removes.

mod frame;
mod plain;
mod reactive;

use bevy_ecs::component::{Mutable, StorageType};
use bevy_ecs::prelude::*;

use crate::{Job, Library, Part, Shape, Task, Vec3, Way};

components!(#[derive(Component)]);

/// A `T` in the storage that `SPARSE` picks.
#[derive(Default)]
struct Stored<T, const SPARSE: bool>(T);

impl<T: Send + Sync + 'static, const SPARSE: bool> Component for Stored<T, SPARSE> {
    const STORAGE_TYPE: StorageType = if SPARSE { StorageType::SparseSet } else { StorageType::Table };
    type Mutability = Mutable;
}

/// Takes the place of Position where changes are tracked by whole tables.
#[derive(Component)]
#[component(summary_tick)]
struct SummarisedPosition(Vec3);

#[derive(Default)]
struct Game<const SPARSE: bool>(World);

type Step<'a> = crate::Step<'a, Entity>;

/// Shorthand for the closure that a way's setup returns.
trait Stepper<const SPARSE: bool>: FnMut(&mut Game<SPARSE>, Step) -> u64 + 'static {}

impl<const SPARSE: bool, F: FnMut(&mut Game<SPARSE>, Step) -> u64 + 'static> Stepper<SPARSE> for F {}

pub struct Bevy;

impl Library for Bevy {
    fn name(&self) -> &'static str {
        "bevy_ecs"
    }

    fn ways(&self, job: &Job) -> Vec<Way> {
        macro_rules! way {
            ($name:expr, $setup:expr) => {
                way!($name, Game::<false>::default, $setup)
            };
            ($name:expr, $new:expr, $setup:expr) => {
                job.way_with($name, $new, move |game, _| $setup(&mut game.0))
            };
        }
        macro_rules! in_both_storages {
            ($name:literal, $setup:expr) => {
                in_both_storages!($name, Game::default, $setup)
            };
            ($name:literal, $new:expr, $setup:expr) => {
                vec![
                    way!(concat!($name, ", sparse"), || -> Game<true> { $new() }, $setup),
                    way!(concat!($name, ", table"), || -> Game<false> { $new() }, $setup),
                ]
            };
        }
        match job.task {
            Task::Move if job.has_flags() => in_both_storages!("contiguous", plain::move_all),
            Task::Move => vec![way!("contiguous", plain::move_all)],
            Task::RandomGet => {
                vec![way!("Query::get", plain::random_get), way!("World::get", |_| plain::random_get_from_world)]
            }
            Task::AddRemove => in_both_storages!("insert_batch", |_| plain::add_remove),
            Task::FlagChurn => in_both_storages!("insert_batch", plain::flag_churn),
            Task::SpawnDespawn(count) => vec![way!("one by one", |_| plain::spawn_despawn(count))],
            Task::BuildDespawn(count) => {
                in_both_storages!("one by one", |_| plain::build_despawn(count))
            }
            Task::ReactSparse => vec![
                way!("hook", reactive::hooked_on_position, reactive::sparse_by_callback),
                way!("observer", reactive::observed_on_position, reactive::sparse_by_callback),
                way!("Changed", reactive::sparse_by_filter),
            ],
            Task::ReactTagged => in_both_storages!("marker", reactive::tagged),
            Task::ReactBulk => vec![
                way!("summary tick", reactive::bulk_by_summary),
                way!("tick slices", reactive::bulk_by_ticks),
                way!("Changed", reactive::bulk_by_filter),
            ],
            Task::ReactEnter => [
                in_both_storages!("hooks", reactive::hooked_on_flags, reactive::enter_by_callbacks),
                in_both_storages!("observers", reactive::observed_on_flags, reactive::enter_by_callbacks),
                in_both_storages!("Added, removed", reactive::enter_by_filter),
            ]
            .into_iter()
            .flatten()
            .collect(),
            Task::Frame(frames) => [
                in_both_storages!("hooks", frame::hooked::<_, true>, |world| frame::play::<_, true>(world, frames)),
                in_both_storages!("hooks, Changed", frame::hooked::<_, false>, |world| {
                    frame::play::<_, false>(world, frames)
                }),
            ]
            .into_iter()
            .flatten()
            .collect(),
            Task::FrameShifting => vec![way!("insert_batch, contiguous", plain::frame_shifting)],
            _ => Vec::new(),
        }
    }
}

impl<const SPARSE: bool> crate::World for Game<SPARSE> {
    type Entity = Entity;

    fn spawn(&mut self, shape: Shape, slot: u32) -> Entity {
        macro_rules! spawn {
            ($($component:expr),*) => { self.0.spawn(($($component,)*)).id() };
        }
        with_shape!(shape, slot, spawn)
    }

    fn add(&mut self, entity: Entity, part: Part, slot: u32) {
        with_part!(part, slot, Stored::<_, SPARSE>, |component| {
            self.0.entity_mut(entity).insert(component);
        });
    }

    fn destroy(&mut self, entity: Entity) {
        self.0.despawn(entity);
    }

    fn position(&self, entity: Entity) -> Option<Vec3> {
        let plain = self.0.get::<Position>(entity).map(|position| position.0);
        plain.or_else(|| Some(self.0.get::<SummarisedPosition>(entity)?.0))
    }

    fn health(&self, entity: Entity) -> Option<i32> {
        let plain = self.0.get::<Health>(entity);
        Some(plain.or_else(|| Some(&self.0.get::<Stored<Health, SPARSE>>(entity)?.0))?.0)
    }

    fn has_flag(&self, entity: Entity, flag: u8) -> bool {
        with_flag!(flag, F => self.0.entity(entity).contains::<Stored<F, SPARSE>>())
    }

    fn count(&mut self) -> usize {
        type Placed<const SPARSE: bool> =
            Or<(With<Position>, With<SummarisedPosition>, With<Stored<Position, SPARSE>>)>;
        self.0.query_filtered::<(), Placed<SPARSE>>().iter(&self.0).count()
    }
}
