//! Snapshots that a seek can start from.

use crate::context::Contexts;
use crate::snapshot::{Rewind, Snapshot};
use crate::util::prelude::*;

const MOST: u64 = 16;
/// Playing fewer frames than this is hardly slower than restoring a snapshot.
const LEAST_INTERVAL: u64 = 60;

/// Evenly spaced over a replay, from frame 0 to the furthest that has been played.
pub(super) struct Keyframes<W> {
    snapshots: Vec<Snapshot<W>>,
    interval: u64,
}

impl<W: Contexts> Keyframes<W> {
    pub(super) fn new(start: &W, frames: u64) -> Self {
        Self { snapshots: vec![start.snapshot()], interval: (frames / MOST + 1).max(LEAST_INTERVAL) }
    }

    /// Keeps `world`, which is in `frame`, if that is the next keyframe.
    pub(super) fn offer(&mut self, frame: u64, world: &W) {
        if frame == self.snapshots.len() as u64 * self.interval {
            self.snapshots.push(world.snapshot());
        }
    }

    /// The last keyframe that is not after `frame`.
    pub(super) fn before(&self, frame: u64) -> (u64, &Snapshot<W>) {
        let position = (frame / self.interval).min(self.snapshots.len() as u64 - 1);
        (position * self.interval, &self.snapshots[position as usize])
    }
}
