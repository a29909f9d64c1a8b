//! A world with its systems and its past.

use ferritas::Snapshot;
use ferritas::prelude::*;
use ferritas::replay::{self, Recorder, Replay};
use ferritas::save::Options;
use ferritas::sync_test::{Desync, SyncTest};
use ferritas::timeline::Timeline;

use crate::messages::Order;
use crate::{Data, Error, World, systems};

/// The timeline forgets its oldest frames beyond this.
const TIMELINE_BYTES: usize = 128 << 20;

/// One game, which can be played, rewound, saved and recorded.
pub struct Battle {
    pub world: World,
    pub systems: Feature<World>,
    /// Seek in it to rewind. The next step then drops the frames that came after.
    pub timeline: Timeline<World>,
    log: Log,
}

/// What a replay is made from. It cannot be written as the game goes, since any frame may yet be rewound.
struct Log {
    start: Snapshot<World>,
    first_frame: u64,
    /// The orders of each frame, and the checksum that they led to.
    turns: Vec<(Vec<Order>, Option<u64>)>,
}

impl Log {
    fn commit(&mut self, timeline: &mut Timeline<World>, world: &mut World, orders: &[Order]) {
        self.turns.truncate((timeline.frame() - self.first_frame) as usize);
        let frame = timeline.commit(world);
        self.turns.push((orders.to_vec(), timeline.checksum(frame)));
    }
}

/// A world that is ready to be filled or loaded into.
fn prepare(data: &Data, seed: u64) -> (World, Feature<World>) {
    let mut world = World::empty(data, seed);
    let mut systems = systems::all(&mut world);
    systems.initialize(&mut world);
    (world, systems)
}

/// Raise the number when the rules change.
fn replay_name(world: &World) -> String {
    format!("skirmish 1 with data {:016x}", world.data_checksum)
}

impl Battle {
    /// Two armies, of `units` together, on as many copies of the map as they need.
    pub fn new(data: &Data, seed: u64, units: u32) -> Self {
        let (mut world, systems) = prepare(data, seed);
        systems::deploy(&mut world, units);
        Self::start(world, systems)
    }

    /// Goes on from a save of a battle's [`world`](Self::world).
    pub fn from_save(data: &Data, save: &[u8]) -> Result<Self, Error> {
        let (mut world, systems) = prepare(data, 0);
        let ours = world.data_checksum;
        Options::new().load_bytes(&mut world, save)?;
        if world.data_checksum != ours {
            return Err("the save was made with other data. Load it with the same unit types and map.".into());
        }
        Ok(Self::start(world, systems))
    }

    /// Plays the first `frames` of a replay, or all, and checks each against the checksum that was recorded.
    pub fn from_replay(data: &Data, replay: Vec<u8>, frames: Option<u64>) -> Result<Self, Error> {
        let (mut world, systems) = prepare(data, 0);
        let mut replay = Replay::from_bytes(replay, &replay_name(&world), &mut world).map_err(explain)?;
        let mut battle = Self::start(world, systems);
        let Self { world, systems, timeline, log } = &mut battle;
        replay.seek(world, frames.unwrap_or(replay.last_frame()), |world, orders: &Vec<Order>| {
            world.orders.extend(orders.iter().copied());
            systems.tick(world);
            log.commit(timeline, world, orders);
        })?;
        Ok(battle)
    }

    fn start(mut world: World, systems: Feature<World>) -> Self {
        let first_frame = world.frame.0;
        let timeline = Timeline::starting_at(&mut world, first_frame).with_checksums().with_byte_limit(TIMELINE_BYTES);
        Self { log: Log { start: world.snapshot(), first_frame, turns: Vec::new() }, world, systems, timeline }
    }

    /// Plays one frame, with the player's orders.
    pub fn step(&mut self, orders: &[Order]) {
        self.world.orders.extend(orders.iter().copied());
        self.systems.tick(&mut self.world);
        self.log.commit(&mut self.timeline, &mut self.world, orders);
    }

    /// Like [`step`](Self::step), but `test` plays the frame twice and compares.
    pub fn step_twice(&mut self, orders: &[Order], test: &mut SyncTest<World>) -> Result<(), Desync> {
        self.world.orders.extend(orders.iter().copied());
        test.tick(&mut self.systems, &mut self.world)?;
        self.log.commit(&mut self.timeline, &mut self.world, orders);
        Ok(())
    }

    /// That of the timeline's current frame.
    pub fn checksum(&self) -> u64 {
        self.timeline.checksum(self.timeline.frame()).expect("the timeline keeps checksums")
    }

    /// A replay from the start to the current frame, without what was rewound.
    pub fn to_replay(&self) -> Result<Vec<u8>, replay::Error> {
        let (mut start, _systems) = prepare(&Data { prefabs: self.world.prefabs.clone() }, 0);
        start.restore(&self.log.start);
        let mut recorder = Recorder::new(Vec::new(), &replay_name(&start), &start)?;
        for (orders, checksum) in self.log.turns.iter().take((self.timeline.frame() - self.log.first_frame) as usize) {
            recorder.record(orders, *checksum)?;
        }
        recorder.finish()
    }
}

fn explain(error: replay::Error) -> Error {
    match error.kind() {
        replay::ErrorKind::OtherGame => format!("{error} It was recorded with other data, or other rules.").into(),
        _ => error.into(),
    }
}
