//! Ending a subscription without having the context at hand.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::Topic;
use crate::fault::lock;

/// Something that the context can now clear away.
#[derive(Clone, Copy)]
pub(crate) enum Ended {
    Collector(u32),
    Handler(Topic),
    Listener { component: usize, slot: Option<usize> },
}

/// Where tokens and collectors tell their context that they have ended. Its address identifies the context.
#[derive(Default)]
pub(crate) struct Mailbox {
    has_mail: AtomicBool,
    ended: Mutex<Vec<Ended>>,
}

impl Mailbox {
    pub(crate) fn post(&self, ended: Ended) {
        let mut list = lock(&self.ended);
        list.push(ended);
        self.has_mail.store(true, Ordering::Relaxed);
    }

    #[inline(always)]
    pub(crate) fn has_mail(&self) -> bool {
        self.has_mail.load(Ordering::Relaxed)
    }

    pub(crate) fn next(&self) -> Option<Ended> {
        let mut list = lock(&self.ended);
        let next = list.pop();
        self.has_mail.store(!list.is_empty(), Ordering::Relaxed);
        next
    }
}

/// Unsubscribes a handler or a listener. Dropping it leaves the subscription in place.
#[derive(Clone)]
pub struct Subscription(Arc<Token>);

struct Token {
    active: AtomicBool,
    mailbox: Arc<Mailbox>,
    ended: Mutex<Option<Ended>>,
}

impl Subscription {
    pub(crate) fn new(mailbox: &Arc<Mailbox>) -> Self {
        Self(Arc::new(Token { active: AtomicBool::new(true), mailbox: Arc::clone(mailbox), ended: Mutex::new(None) }))
    }

    /// Says what to clear away at the end, once the subscription is in place.
    pub(crate) fn bind(&self, ended: Ended) {
        *lock(&self.0.ended) = Some(ended);
        if !self.is_active() {
            self.0.mailbox.post(ended);
        }
    }

    /// For when the context ends the subscription itself.
    pub(crate) fn expire(&self) {
        self.0.active.store(false, Ordering::Relaxed);
    }

    /// Ends the subscription at once, from any thread and also from within the call. Repeating it changes nothing.
    pub fn unsubscribe(&self) {
        if self.0.active.swap(false, Ordering::Relaxed)
            && let Some(ended) = *lock(&self.0.ended)
        {
            self.0.mailbox.post(ended);
        }
    }

    /// False once it has been unsubscribed, or has ended with its entity.
    pub fn is_active(&self) -> bool {
        self.0.active.load(Ordering::Relaxed)
    }
}

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").field("active", &self.is_active()).finish()
    }
}
