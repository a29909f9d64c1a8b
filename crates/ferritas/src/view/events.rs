//! Messages as a view hears them: predicted, and then confirmed or cancelled.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use core::fmt;
use core::hash::Hash;

use super::pairing::{Occurrence, Pairing};
use super::{expect_timeline, fingerprint};
use crate::context::Contexts;
use crate::message::Messages;
use crate::timeline::Timeline;
use crate::util::InstanceId;
use crate::util::platform::{Mutex, lock};
use crate::util::prelude::*;

const DEFAULT_TOLERANCE: u64 = 2;

/// What has become of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// It has been sent, as far as this machine knows. One of the other two follows, perhaps in the same update.
    Predicted,
    /// Its frame is confirmed, so no rollback can undo it.
    Confirmed,
    /// A rollback has undone it, and the replay has not sent it again.
    Cancelled,
}

/// Ties the confirmation or cancellation of a message to its prediction, within one [`ViewEvents`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(u64);

/// News of one message; see [`ViewEvents::update`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ViewEvent<T> {
    status: Status,
    id: EventId,
    frame: u64,
    message: T,
}

impl<T> ViewEvent<T> {
    /// What has become of the message.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The same in all news of one message, and different for two equal messages.
    pub fn id(&self) -> EventId {
        self.id
    }

    /// The first frame of the timeline in which the message has been sent. A replay may move it.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The message, as it was sent last.
    pub fn message(&self) -> &T {
        &self.message
    }
}

#[derive(Clone)]
struct Sent<T> {
    frame: u64,
    key: u64,
    /// Given when the view first hears of it.
    id: Option<EventId>,
    message: T,
}

/// What each commit adds to.
struct Log<T> {
    /// The messages of the frames that are not confirmed, oldest first.
    sent: VecDeque<Sent<T>>,
    /// Those that the view has heard of, and that a rollback has undone.
    undone: Vec<Sent<T>>,
    /// Frames, each with how many messages had been sent by then.
    counts: VecDeque<(u64, u64)>,
    /// The queue of the last commit.
    queue: InstanceId,
}

impl<T: Clone> Log<T> {
    fn record(&mut self, frame: u64, messages: &Messages<T>, key: impl Fn(&T) -> u64) {
        let first = self.sent.partition_point(|sent| sent.frame < frame);
        self.undone.extend(self.sent.drain(first..).filter(|sent| sent.id.is_some()));
        self.counts.truncate(self.counts.partition_point(|&(counted, _)| counted < frame));
        let before = self.counts.back().filter(|&&(counted, _)| counted + 1 == frame);
        let mut known = before.map_or(u64::MAX, |&(_, count)| count);
        // A restore or a load may have set the count back.
        if core::mem::replace(&mut self.queue, messages.instance()) != messages.instance() {
            known = known.min(messages.inherited());
        }
        let new = messages.sent_after(known).iter();
        self.sent.extend(new.map(|new| Sent { frame, key: key(new), id: None, message: new.clone() }));
        self.counts.push_back((frame, messages.sent()));
    }
}

/// Tells a view of each of some [`Messages`] once, however often rollbacks replay it.
///
/// It hears of a message when it is [predicted](Status::Predicted), be that only in a replay, and later that it was
/// [confirmed](Status::Confirmed) or [cancelled](Status::Cancelled). A message that a replay sends again, up to two
/// frames earlier or later, is the same message. Two equal messages are still two.
///
/// It takes the messages at each commit of its timeline, so commit after every tick. Updates may be as rare as you
/// like. It is no reader of the queue, so a machine without a view has the same checksums.
///
/// ```
/// use ferritas::Messages;
/// use ferritas::prelude::*;
/// use ferritas::timeline::Timeline;
/// use ferritas::view::{Status, ViewEvents};
/// # #[derive(Component, Clone)] struct Hero;
/// # context!(Game: Hero);
///
/// #[derive(Contexts, Default)]
/// struct World {
///     game: Context<Game>,
///     #[contexts(state)]
///     sounds: Messages<char>,
/// }
///
/// let mut world = World::default();
/// let mut timeline = Timeline::new(&mut world);
/// let mut sounds = ViewEvents::new(&world, &mut timeline, |world| &world.sounds);
///
/// world.sounds.send('a');
/// timeline.commit(&mut world);
/// assert_eq!(sounds.update(&timeline)[0].status(), Status::Predicted);
///
/// timeline.seek(&mut world, 0);
/// assert_eq!(sounds.update(&timeline)[0].status(), Status::Cancelled);
/// ```
pub struct ViewEvents<T> {
    timeline: InstanceId,
    log: Arc<Mutex<Log<T>>>,
    tolerance: u64,
    confirmed_only: bool,
    next_id: u64,
    pairing: Pairing,
    news: Vec<ViewEvent<T>>,
}

impl<T: Clone + Send + 'static> ViewEvents<T> {
    /// Follows the queue that `messages` picks, from the timeline's current frame on.
    pub fn new<W: Contexts>(world: &W, timeline: &mut Timeline<W>, messages: fn(&W) -> &Messages<T>) -> Self
    where
        T: Hash,
    {
        Self::with_key(world, timeline, messages, |message| fingerprint(message))
    }

    /// Like [`new`](Self::new), but takes two messages for the same if their keys are equal.
    ///
    /// Leave out of the key what a correction may change slightly, such as a position, and the handles of young
    /// entities, which a replay may deal out differently.
    pub fn with_key<W: Contexts, K: Hash>(
        world: &W,
        timeline: &mut Timeline<W>,
        messages: fn(&W) -> &Messages<T>,
        key: impl Fn(&T) -> K + Send + Sync + 'static,
    ) -> Self {
        let (frame, sent, undone) = (timeline.frame(), VecDeque::new(), Vec::new());
        let counts = VecDeque::from([(frame, messages(world).sent())]);
        let log = Arc::new(Mutex::new(Log { sent, undone, counts, queue: messages(world).instance() }));
        let shared = Arc::downgrade(&log);
        timeline.observe(Box::new(move |world, frame| {
            let Some(log) = shared.upgrade() else { return false };
            lock(&log).record(frame, messages(world), |message| fingerprint(key(message)));
            true
        }));
        let (pairing, news) = Default::default();
        Self {
            timeline: timeline.id(),
            log,
            tolerance: DEFAULT_TOLERANCE,
            confirmed_only: false,
            next_id: 0,
            pairing,
            news,
        }
    }

    /// By how many frames a replay may move a message that is still to count as the same. The default is 2.
    ///
    /// A cancellation waits until that many frames after the message have been played.
    #[must_use]
    pub fn with_tolerance(self, frames: u64) -> Self {
        Self { tolerance: frames, ..self }
    }

    /// Tells only of confirmed messages, for what cannot be taken back: an achievement, the end of a match.
    #[must_use]
    pub fn confirmed_only(self) -> Self {
        Self { confirmed_only: true, ..self }
    }

    /// Returns the news since the last update: cancellations, then predictions, then confirmations, each oldest first.
    ///
    /// # Panics
    ///
    /// If `timeline` is not the one that this was built with.
    #[track_caller]
    pub fn update<W: Contexts>(&mut self, timeline: &Timeline<W>) -> &[ViewEvent<T>] {
        expect_timeline(self.timeline, timeline, "ViewEvents");
        let shared = Arc::clone(&self.log);
        let log = &mut *lock(&shared);
        self.news.clear();
        if !self.confirmed_only {
            self.predict(log, timeline.frame());
        }

        let confirmed = timeline.confirmed_frame();
        for mut sent in log.sent.drain(..log.sent.partition_point(|sent| sent.frame <= confirmed)) {
            self.tell(Status::Confirmed, &mut sent);
        }
        log.counts.drain(..log.counts.partition_point(|&(frame, _)| frame < confirmed));
        &self.news
    }

    fn predict(&mut self, log: &mut Log<T>, present: u64) {
        // What lies after the present stays in the log, since a seek may go forward again.
        let happened = log.sent.partition_point(|sent| sent.frame <= present);
        for sent in log.sent.range_mut(happened..).filter(|sent| sent.id.is_some()) {
            log.undone.push(sent.clone());
            sent.id = None;
        }

        if !log.undone.is_empty() {
            let occurrence =
                |(position, sent): (usize, &Sent<T>)| Occurrence { key: sent.key, frame: sent.frame, position };
            let unheard = log.sent.range(..happened).enumerate().filter(|(_, sent)| sent.id.is_none());
            log.undone.sort_unstable_by_key(|sent| (sent.frame, sent.id));
            self.pairing.undone.extend(log.undone.iter().enumerate().map(occurrence));
            self.pairing.replayed.extend(unheard.map(occurrence));
            for &(undone, replayed) in self.pairing.pair(self.tolerance) {
                log.sent[replayed].id = log.undone[undone].id.take();
            }
            log.undone.retain_mut(|sent| {
                let may_yet_come = (sent.frame..sent.frame.saturating_add(self.tolerance)).contains(&present);
                if sent.id.is_some() && !may_yet_come {
                    self.tell(Status::Cancelled, sent);
                }
                sent.id.is_some() && may_yet_come
            });
        }

        for sent in log.sent.range_mut(..happened).filter(|sent| sent.id.is_none()) {
            self.tell(Status::Predicted, sent);
        }
    }

    fn tell(&mut self, status: Status, sent: &mut Sent<T>) {
        let id = *sent.id.get_or_insert_with(|| {
            self.next_id += 1;
            EventId(self.next_id)
        });
        self.news.push(ViewEvent { status, id, frame: sent.frame, message: sent.message.clone() });
    }
}

impl<T> fmt::Debug for ViewEvents<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ViewEvents").field("unconfirmed", &lock(&self.log).sent.len()).finish_non_exhaustive()
    }
}
