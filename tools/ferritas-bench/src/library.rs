//! Which step answers which task. All of them use only the public, safe API.

use ferritas::prelude::*;
use ferritas_bench_peers::{Job, Library, Task, Way};

use crate::world::{Game, Stage};
use crate::{packing, plain, reactive};

pub struct Ferritas {
    pub portable: bool,
}

impl Library for Ferritas {
    fn name(&self) -> &'static str {
        if self.portable { "ferritas_portable" } else { "ferritas" }
    }

    fn ways(&self, job: &Job) -> Vec<Way> {
        let portable = self.portable;
        let new = move || {
            let mut game = Context::<Game>::new();
            game.force_portable(portable);
            Stage(game)
        };
        let has_vector_path =
            matches!(job.task, Task::Move | Task::FlagChurn | Task::ReactBulk | Task::Frame(_) | Task::FrameShifting);
        if portable && !has_vector_path {
            return Vec::new();
        }
        vec![match job.task {
            Task::Move if job.packed => {
                job.way_with("for_each", new, |stage, _| packing::packed(stage, plain::move_each))
            }
            Task::RandomGet if job.packed => {
                job.way_with("get", new, |stage, _| packing::packed(stage, plain::random_get))
            }
            Task::FrameShifting => job.way_with("Packing", new, |stage, _| packing::packed(stage, packing::shifting())),
            Task::Move => job.way("for_each", new, plain::move_each),
            Task::MoveWithFor => job.way("for", new, plain::move_with_for),
            Task::RandomGet => job.way("get", new, plain::random_get),
            Task::AddRemove => job.way("one by one", new, plain::add_remove),
            Task::FlagChurn => job.way("one by one", new, plain::flag_churn),
            Task::SpawnDespawn(count) => job.way("one by one", new, plain::spawn_despawn(count, plain::spawn)),
            Task::BuildDespawn(count) => job.way("one by one", new, plain::spawn_despawn(count, plain::create_and_add)),
            Task::ReactSparse | Task::ReactTagged => {
                return vec![
                    job.way_with("modify_each", new, |stage, _| reactive::on_update(stage, reactive::modify_each)),
                    job.way_with("replace", new, |stage, _| reactive::on_update(stage, reactive::replace)),
                ];
            }
            Task::ReactBulk => job.way_with("reactive", new, |stage, _| reactive::on_update(stage, plain::move_each)),
            Task::ReactEnter => job.way_with("reactive", new, |stage, _| reactive::on_enter(stage)),
            Task::Frame(frames) => job.way_with("reactive", new, move |stage, _| reactive::frame(stage, frames)),
            Task::MemoryDense(count) => job.way("one by one", new, plain::memory_dense(count)),
            Task::MemorySparse => job.way("one by one", new, plain::memory_sparse),
            Task::IndexLookup(keys) => {
                job.way_with("primary", new, move |stage, all| plain::index_lookup(stage, all, keys))
            }
        }]
    }
}
