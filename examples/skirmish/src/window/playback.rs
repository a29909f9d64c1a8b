//! When frames are played: at a fixed rate, not at all, or backwards.

use macroquad::prelude::info;
use skirmish::messages::Order;
use skirmish::{Battle, FRAMES_PER_SECOND};

/// Seconds beyond this are dropped. Otherwise a slow picture would cause more steps, and so a slower picture.
const LONGEST_PICTURE: f32 = 0.25;

pub struct Playback {
    /// What the player has ordered since the last step.
    pub orders: Vec<Order>,
    paused: bool,
    /// The frames that are due and not yet played.
    lag: f32,
    /// Up to this frame the timeline holds a replay, which is shown until the player gives an order.
    replay_end: u64,
}

impl Playback {
    /// Paused, at the earliest frame that the battle holds.
    pub fn new(battle: &mut Battle) -> Self {
        let mut playback = Self { orders: Vec::new(), paused: true, lag: 0.0, replay_end: battle.timeline.frame() };
        playback.seek(battle, 0);
        playback.set_paused(battle, true);
        playback
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn set_paused(&mut self, battle: &Battle, paused: bool) {
        self.paused = paused;
        let verb = if paused { "paused at" } else { "playing from" };
        info!("{} frame {}, checksum {:016x}", verb, battle.timeline.frame(), battle.checksum());
    }

    /// Pauses at the nearest frame that the timeline holds.
    pub fn seek(&mut self, Battle { timeline, world, .. }: &mut Battle, frame: u64) {
        timeline.seek(world, frame.clamp(timeline.confirmed_frame(), *timeline.frames().end()));
        self.orders.clear();
        self.paused = true;
    }

    pub fn steps_due(&mut self, seconds: f32) -> u32 {
        if !self.paused {
            self.lag += seconds.min(LONGEST_PICTURE) * FRAMES_PER_SECOND as f32;
        }
        let steps = self.lag.floor();
        self.lag -= steps;
        steps as u32
    }

    pub fn step(&mut self, battle: &mut Battle) {
        let next = battle.timeline.frame() + 1;
        if self.orders.is_empty() && next <= self.replay_end.min(*battle.timeline.frames().end()) {
            battle.timeline.seek(&mut battle.world, next);
        } else {
            battle.step(&self.orders);
            self.orders.clear();
            self.replay_end = 0;
        }
    }

    /// How far the picture is from the previous frame, at 0, to the current one, at 1.
    pub fn between_frames(&self) -> f32 {
        if self.paused { 1.0 } else { self.lag }
    }
}
