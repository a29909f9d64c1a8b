//! Doing what GGRS asks for: save, load, advance.

use std::net::SocketAddr;

use ferritas::Snapshot;
use ferritas::prelude::*;
use ggrs::{GgrsRequest, PredictRepeatLast};
use rand::SeedableRng;

use crate::components::*;
use crate::tally::Tally;
use crate::{World, stage, systems};

/// The types that GGRS works with.
#[derive(Debug)]
pub struct Setup;

impl ggrs::Config for Setup {
    type Input = Buttons;
    type InputPredictor = PredictRepeatLast;
    type State = Snapshot<World>;
    type Address = SocketAddr;
}

pub struct Host {
    pub world: World,
    pub simulation: Feature<World>,
    pub tally: Tally,
    /// The game stands still from this frame on, so that both players end on the same one.
    pub last_frame: i32,
    views: Feature<World>,
    /// The furthest frame reached. Those before it are replays.
    newest_frame: i32,
}

impl Host {
    pub fn new(seed: u64, last_frame: i32) -> Self {
        let (random, stage) = (SeedableRng::seed_from_u64(seed), stage::Stage::default());
        let mut world = World { game: Context::new(), input: Context::new(), random, frame: 0, stage };
        let (mut simulation, views) = (systems::systems(&mut world), stage::systems(&mut world));
        // A rollback to frame 0 would not run this again, so it must come before the first snapshot.
        simulation.initialize(&mut world);
        let tally = Tally::new(&mut world.game);
        let mut host = Self { world, simulation, tally, last_frame, views, newest_frame: 0 };
        host.update_views();
        host
    }

    pub fn fulfil(&mut self, requests: Vec<GgrsRequest<Setup>>) {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    // Emptying the old snapshot is harmless, since it is replaced at once, and it saves allocating.
                    let mut snapshot =
                        cell.data().map(|mut old| std::mem::take(old.as_mut_dangerous())).unwrap_or_default();
                    self.world.snapshot_into(&mut snapshot);
                    cell.save(frame, Some(snapshot), Some(self.world.checksum().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    self.world.withhold_listeners(true);
                    self.world.restore(&cell.data().expect("GGRS loads only what it has saved"));
                    self.tally.rollbacks += 1;
                }
                GgrsRequest::AdvanceFrame { inputs } => self.advance([inputs[0].0, inputs[1].0]),
            }
        }
        self.update_views();
        self.world.stage.animate();
    }

    fn advance(&mut self, buttons: [Buttons; 2]) {
        if self.world.frame == self.last_frame {
            return;
        }
        if self.world.frame == self.newest_frame {
            self.update_views();
            self.newest_frame += 1;
        }
        for (player, buttons) in buttons.into_iter().enumerate() {
            self.world.input.spawn((Owner(player), buttons));
        }
        self.simulation.tick(&mut self.world);
        self.tally.count(&mut self.world.game, self.world.frame);
        self.world.frame += 1;
    }

    /// Ends a replay, if one is under way: the views hear its net change.
    fn update_views(&mut self) {
        self.world.withhold_listeners(false);
        self.views.execute(&mut self.world);
    }
}
