//! Doing what GGRS asks for: save, load, advance.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::{fmt, io};

use ferritas::timeline::Timeline;
use ferritas::{Contexts, Feature, System};
use ggrs::{Frame, GgrsRequest, InputStatus};

use crate::checksums::Shared;
use crate::{Error, Session, Socket};

/// The confirmed frames that are kept for a desync to name: well over those between confirming one and hearing a peer's checksum of it.
const HISTORY: u64 = 64;

type Enter<W, I> = Box<dyn FnMut(&mut W, &[Option<I>])>;

/// Runs a world's systems for one GGRS session, and rolls it back with a [`Timeline`].
///
/// Listeners are withheld during a replay, and then hear its net change. A frame costs what it changes, so there is
/// nothing to gain from GGRS's sparse saving, but that works too.
pub struct Host<W: Contexts, I> {
    timeline: Timeline<W>,
    systems: Feature<W>,
    enter: Enter<W, I>,
    /// The frames after `played_from`.
    played: VecDeque<Played<I>>,
    /// The frame that was confirmed before the last advance.
    played_from: u64,
    last_saved: Option<u64>,
    last_frame: u64,
    rollbacks: u64,
    checksums: Shared,
}

/// A frame: the inputs that led to it, and its checksum.
struct Played<I> {
    inputs: Vec<Option<I>>,
    checksum: u64,
}

impl<W: Contexts, I: Copy> Host<W, I> {
    /// Initializes `systems`, and takes `world` as frame 0.
    ///
    /// Before each tick, `enter` hands the world the players' inputs, in the order of their handles. A player who has
    /// disconnected has `None`. It is not told which are predicted, since acting on that would be a desync.
    pub fn new(world: &mut W, mut systems: Feature<W>, enter: impl FnMut(&mut W, &[Option<I>]) + 'static) -> Self {
        // A rollback to frame 0 would do neither again.
        systems.initialize(world);
        world.apply_inbox();
        let host = Self {
            timeline: Timeline::new(world).with_checksums().with_confirmed_frames_kept(HISTORY),
            systems,
            enter: Box::new(enter),
            played: VecDeque::new(),
            played_from: 0,
            last_saved: None,
            last_frame: u64::MAX,
            rollbacks: 0,
            checksums: Shared::default(),
        };
        host.checksums.lock().push(host.checksum());
        host
    }

    /// Lets the world stand still from `frame` on. The session goes on, so that all peers can confirm the ending.
    #[must_use]
    pub fn with_last_frame(self, frame: u64) -> Self {
        Self { last_frame: frame, ..self }
    }

    /// Opens a socket for the session. Over it, this host compares the checksum of every confirmed frame with its
    /// peers and spectators, and [`advance`](Self::advance) reports the first that differs.
    ///
    /// Any other socket works too. Turn on GGRS's [`DesyncDetection`](ggrs::DesyncDetection) then, and leave sparse
    /// saving off, with which that misses desyncs.
    pub fn bind(&self, address: SocketAddr) -> io::Result<Socket> {
        Socket::bind(address, self.checksums.clone())
    }

    /// Advances `session`, which has been given the local inputs, and does all that it asks for. That may be a
    /// rollback and a replay, a new frame, both, or nothing. Update the views afterwards.
    ///
    /// # Panics
    ///
    /// As [`Feature::tick`].
    pub fn advance<T: ggrs::Config<Input = I>>(
        &mut self,
        session: &mut impl Session<T>,
        world: &mut W,
    ) -> Result<(), Error> {
        let (present, confirmed) = (self.timeline.frame(), self.timeline.confirmed_frame());
        if unsigned(session.frame()) != present {
            return Err(Error::OutOfStep { session: unsigned(session.frame()), timeline: present });
        }
        self.played.drain(..(confirmed - self.played_from) as usize);
        self.played_from = confirmed;

        let mut replaying = false;
        for request in session.requests()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, None, Some(self.checksum().into()));
                    self.last_saved = Some(unsigned(frame));
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    self.timeline.try_seek(world, unsigned(frame)).map_err(Error::Rollback)?;
                    self.played.truncate((unsigned(frame) - self.played_from) as usize);
                    self.rollbacks += 1;
                    world.withhold_listeners(true);
                    replaying = true;
                }
                GgrsRequest::AdvanceFrame { inputs } => self.play(world, inputs),
            }
            if replaying && self.timeline.frame() == present {
                world.withhold_listeners(false);
                world.notify_listeners();
                replaying = false;
            }
        }

        // With sparse saving, a rollback goes to the last save, even if later frames are final.
        self.confirm(unsigned(session.final_frame()).min(self.last_saved.unwrap_or(u64::MAX)));
        self.checksums.lock().take_desync().map_or(Ok(()), |(peer, frame)| Err(Error::Desync { frame, peer }))
    }

    fn play(&mut self, world: &mut W, inputs: Vec<(I, InputStatus)>) {
        let connected = |(input, status)| (status != InputStatus::Disconnected).then_some(input);
        let inputs: Vec<_> = inputs.into_iter().map(connected).collect();
        if self.timeline.frame() < self.last_frame {
            (self.enter)(world, &inputs);
            self.systems.tick(world);
        }
        self.timeline.commit(world);
        self.played.push_back(Played { inputs, checksum: self.checksum() });
    }

    fn confirm(&mut self, frame: u64) {
        let newly = frame.saturating_sub(self.timeline.confirmed_frame());
        for played in self.played.iter().take(newly as usize) {
            self.checksums.lock().push(played.checksum);
        }
        if newly > 0 {
            self.timeline.confirm(frame);
        }
    }

    /// The frames that the last [`advance`](Self::advance) has confirmed, oldest first: the inputs of each, and the
    /// checksum that they led to. That is what a [`Recorder`](ferritas::replay::Recorder) takes.
    pub fn newly_confirmed(&self) -> impl Iterator<Item = (&[Option<I>], u64)> {
        let count = self.timeline.confirmed_frame().min(self.last_frame).saturating_sub(self.played_from);
        self.played.iter().take(count as usize).map(|played| (played.inputs.as_slice(), played.checksum))
    }

    /// The last frame up to which `peer` is known to have the same game, over a socket from [`bind`](Self::bind).
    pub fn verified_frame(&self, peer: SocketAddr) -> Option<u64> {
        self.checksums.lock().verified_frame(peer)
    }

    /// How many rollbacks there have been.
    pub fn rollbacks(&self) -> u64 {
        self.rollbacks
    }

    /// The timeline, to update views with. Its frames are numbered as GGRS's states are.
    pub fn timeline(&self) -> &Timeline<W> {
        &self.timeline
    }

    /// The timeline, to build views on and to save a frame from. Leave committing, seeking and confirming to the host.
    pub fn timeline_mut(&mut self) -> &mut Timeline<W> {
        &mut self.timeline
    }

    /// The systems, as for an inspector.
    pub fn systems_mut(&mut self) -> &mut Feature<W> {
        &mut self.systems
    }

    fn checksum(&self) -> u64 {
        self.timeline.checksum(self.timeline.frame()).expect("the timeline has the checksum of its current frame")
    }
}

/// GGRS counts from -1, for no frame.
fn unsigned(frame: Frame) -> u64 {
    frame.try_into().unwrap_or(0)
}

impl<W: Contexts, I> fmt::Debug for Host<W, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut host = f.debug_struct("Host");
        host.field("frame", &self.timeline.frame()).field("rollbacks", &self.rollbacks).finish_non_exhaustive()
    }
}
