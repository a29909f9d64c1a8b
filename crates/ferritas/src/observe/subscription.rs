//! Ending a subscription without having the context at hand.

use alloc::sync::Arc;
use core::fmt;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::schema::RawEntity;
use crate::util::platform::{Mutex, lock};
use crate::util::prelude::*;

/// Whose events a handler hears.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    Context,
    Group(u32),
    Entity(RawEntity),
}

/// Something that the context can now clear away.
#[derive(Clone, Copy)]
pub(crate) enum Ended {
    Collector(u32),
    Tracker { id: u32, column: usize },
    Handler { topic: Topic, serial: u64 },
    Listener { column: usize, entity: Option<RawEntity>, serial: u64 },
}

/// Where observers tell their context that they have ended. Its address identifies the context.
#[derive(Default)]
pub(crate) struct DropQueue {
    waiting: AtomicBool,
    ended: Mutex<Vec<Ended>>,
    active_handlers: AtomicUsize,
}

impl DropQueue {
    pub(crate) fn post(&self, ended: Ended) {
        let mut list = lock(&self.ended);
        list.push(ended);
        self.waiting.store(true, Ordering::Relaxed);
    }

    #[inline(always)]
    pub(crate) fn is_waiting(&self) -> bool {
        self.waiting.load(Ordering::Relaxed)
    }

    pub(crate) fn next(&self) -> Option<Ended> {
        let mut list = lock(&self.ended);
        let next = list.pop();
        self.waiting.store(!list.is_empty(), Ordering::Relaxed);
        next
    }

    pub(crate) fn active_handlers(&self) -> usize {
        self.active_handlers.load(Ordering::Relaxed)
    }
}

/// Unsubscribes a handler or a listener. Dropping it leaves the subscription in place.
#[derive(Clone)]
pub struct Subscription(Arc<Token>);

struct Token {
    active: AtomicBool,
    drop_queue: Arc<DropQueue>,
    ended: Mutex<Option<Ended>>,
}

impl Subscription {
    pub(crate) fn new(drop_queue: &Arc<DropQueue>) -> Self {
        Self(Arc::new(Token {
            active: AtomicBool::new(true),
            drop_queue: Arc::clone(drop_queue),
            ended: Mutex::new(None),
        }))
    }

    /// Says what to clear away at the end, once the subscription is in place.
    pub(crate) fn bind(&self, ended: Ended) {
        *lock(&self.0.ended) = Some(ended);
        if let Ended::Handler { .. } = ended {
            self.0.drop_queue.active_handlers.fetch_add(1, Ordering::Relaxed);
        }
        if !self.is_active() {
            self.0.drop_queue.post(ended);
        }
    }

    /// Ends it, as its context does when the entity is gone. The first call returns what to clear away.
    pub(crate) fn expire(&self) -> Option<Ended> {
        let was_active = self.0.active.swap(false, Ordering::Relaxed);
        let ended = lock(&self.0.ended).filter(|_| was_active);
        if let Some(Ended::Handler { .. }) = ended {
            self.0.drop_queue.active_handlers.fetch_sub(1, Ordering::Relaxed);
        }
        ended
    }

    /// Ends the subscription at once, from any thread and also from within the call. Repeating it changes nothing.
    pub fn unsubscribe(&self) {
        if let Some(ended) = self.expire() {
            self.0.drop_queue.post(ended);
        }
    }

    /// False once it has been unsubscribed, or has ended with its entity.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.0.active.load(Ordering::Relaxed)
    }
}

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").field("active", &self.is_active()).finish()
    }
}
