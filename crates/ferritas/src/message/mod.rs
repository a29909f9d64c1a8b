//! Typed messages between systems.

mod instance;

use alloc::borrow::Cow;

use instance::Instance;

use crate::schema::probe::Probe;
use crate::util::InstanceId;
use crate::util::prelude::*;

/// A minute, at 60 ticks a second.
const DEFAULT_PATIENCE: u32 = 3600;

/// A queue of messages that each reader gets exactly once, whether it runs before or after the sender.
///
/// Make it a `#[contexts(state)]` field. The messages and each reader's position are then part of snapshots,
/// timelines, saves and checksums, and [`Feature::tick`](crate::Feature::tick) drops the old ones.
///
/// A message is kept to the end of the tick after the one that sent it, and then until every known reader has had
/// it. A reader is known from its first [`read`](Self::read) on.
///
/// ```
/// use ferritas::Messages;
/// use ferritas::prelude::*;
/// # #[derive(Component)] struct Hero;
/// # context!(Game: Hero);
///
/// #[derive(Contexts, Default)]
/// struct World {
///     game: Context<Game>,
///     #[contexts(state)]
///     coins: Messages<u32>,
///     #[contexts(state)]
///     score: u32,
/// }
///
/// let mut systems = Feature::<World>::new("game")
///     .with_fn("score", |world| world.score += world.coins.read("score").iter().sum::<u32>())
///     .with_fn("collect", |world| world.coins.send(5));
///
/// let mut world = World::default();
/// (0..3).for_each(|_| systems.tick(&mut world));
/// assert_eq!(world.score, 10);
/// ```
#[derive(Debug, PartialEq, Eq)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
pub struct Messages<T> {
    /// Oldest first.
    queue: Vec<T>,
    /// How many messages came before the first of `queue`.
    dropped: u64,
    /// How many of `queue` were sent before the last tick ended.
    old: usize,
    /// Sorted by name, so that the order of their first reads does not count.
    readers: Vec<Reader>,
    patience: u32,
    #[cfg_attr(feature = "persist", serde(skip))]
    instance: Instance,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
struct Reader {
    name: Cow<'static, str>,
    /// How many of the queue it has had. An edited save may say more than there are.
    read: usize,
    /// For how many ticks it has kept messages from being dropped.
    overdue: u32,
}

impl<T> Messages<T> {
    /// An empty queue.
    pub fn new() -> Self {
        let (queue, readers, instance) = Default::default();
        Self { queue, dropped: 0, old: 0, readers, patience: DEFAULT_PATIENCE, instance }
    }

    /// For how many ticks messages wait for a reader that has stopped reading. It is then forgotten, which bounds the
    /// memory that a removed system can hold. The default is 3,600.
    #[must_use]
    pub fn with_patience(self, ticks: u32) -> Self {
        Self { patience: ticks, ..self }
    }

    /// Adds a message to the end of the queue.
    #[inline]
    pub fn send(&mut self, message: T) {
        self.queue.push(message);
        self.instance.sent += 1;
    }

    /// Returns the messages that `reader` has not had yet, in the order sent. A new reader gets all that are kept.
    ///
    /// Saves hold the reader's position under this name. Two callers that use one name share the messages out.
    pub fn read(&mut self, reader: &'static str) -> &[T] {
        let position = self.readers.iter().position(|known| known.name == reader).unwrap_or_else(|| {
            let position = self.readers.partition_point(|known| &*known.name < reader);
            self.readers.insert(position, Reader { name: Cow::Borrowed(reader), read: 0, overdue: 0 });
            position
        });
        let reader = &mut self.readers[position];
        reader.overdue = 0;
        let first = core::mem::replace(&mut reader.read, self.queue.len());
        self.queue.get(first..).unwrap_or_default()
    }

    /// Drops the messages that nobody is still to get.
    ///
    /// [`Contexts::run_cleanups`](crate::Contexts::run_cleanups), the last step of a tick, does this for a queue that
    /// is a state field. Call it yourself, once a tick, only for one that is inside a component or another value.
    pub fn end_tick(&mut self) {
        let old = self.old.min(self.queue.len());
        self.readers.retain_mut(|reader| {
            reader.overdue = if reader.read < old { reader.overdue.saturating_add(1) } else { 0 };
            reader.overdue <= self.patience
        });
        let done = self.readers.iter().map(|reader| reader.read).fold(old, usize::min);
        self.readers.iter_mut().for_each(|reader| reader.read -= done);
        self.dropped = self.dropped.wrapping_add(done as u64);
        self.old = self.queue.len() - done;
        self.queue.drain(..done);
    }

    /// How many messages were ever sent.
    pub(crate) fn sent(&self) -> u64 {
        self.dropped.wrapping_add(self.queue.len() as u64)
    }

    /// Differs in each copy of the queue.
    pub(crate) fn instance(&self) -> InstanceId {
        self.instance.id
    }

    /// How many messages had been sent when this copy was made.
    pub(crate) fn inherited(&self) -> u64 {
        self.sent().wrapping_sub(self.instance.sent)
    }

    /// What is kept of the messages after the first `count` ever sent.
    pub(crate) fn sent_after(&self, count: u64) -> &[T] {
        let first = usize::try_from(count.saturating_sub(self.dropped)).unwrap_or(usize::MAX);
        self.queue.get(first..).unwrap_or_default()
    }
}

impl<T> Default for Messages<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for Messages<T> {
    fn clone(&self) -> Self {
        Self { queue: self.queue.clone(), readers: self.readers.clone(), instance: Instance::default(), ..*self }
    }

    // A derived one would allocate in every frame that a timeline records.
    fn clone_from(&mut self, source: &Self) {
        self.queue.clone_from(&source.queue);
        self.readers.clone_from(&source.readers);
        (self.dropped, self.old, self.patience) = (source.dropped, source.old, source.patience);
        self.instance = Instance::default();
    }
}

impl<T> Extend<T> for Messages<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, messages: I) {
        let before = self.queue.len();
        self.queue.extend(messages);
        self.instance.sent += (self.queue.len() - before) as u64;
    }
}

/// How `#[derive(Contexts)]` finds the queues among the state fields.
#[doc(hidden)]
impl<T> Probe<Messages<T>> {
    pub const END_TICK: Option<fn(&mut Messages<T>)> = Some(Messages::end_tick);
}
