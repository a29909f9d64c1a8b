//! Recording changes on request, through ordinary handlers.

mod change;
mod history;
mod why;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use change::{Author, Stamp};
use ferritas::inspect::{Activity, Debugger, SystemId};
use ferritas::{Context, Error, Event, On, Schema, Subscription};
use history::History;
use why::Why;

/// Handlers reach it only weakly, so dropping it ends them, and debugging too.
pub struct Recorder(Arc<Inner>);

struct Inner {
    debugger: Debugger,
    /// Never held during a call that changes a context, which may run handlers.
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    /// The frame that is running, or ran last.
    frame: u64,
    in_inspector: bool,
    /// The number of the latest batch, and the system that is working on it, if one is.
    last_batch: u64,
    reacting: Option<SystemId>,
    whys: Vec<Why>,
    histories: VecDeque<History>,
}

/// Unsubscribes when dropped.
#[derive(Default)]
struct Subscriptions(Vec<Subscription>);

impl Drop for Subscriptions {
    fn drop(&mut self) {
        self.0.iter().for_each(Subscription::unsubscribe);
    }
}

impl Inner {
    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Log {
    fn stamp(&self, debugger: &Debugger) -> Stamp {
        let author = match debugger.activity() {
            Activity::System(system) => {
                Author::System { system, batch: (self.reacting == Some(system)).then_some(self.last_batch) }
            }
            _ if self.in_inspector => Author::Other("the inspector"),
            Activity::Inbox => Author::Other("the inbox"),
            Activity::Listeners => Author::Other("a listener"),
            Activity::Cleanups => Author::Other("a component's cleanup"),
            _ => Author::Other("code outside the systems"),
        };
        Stamp { frame: self.frame, author }
    }
}

impl Recorder {
    pub fn new(frame: u64) -> Self {
        Self(Arc::new_cyclic(|inner: &Weak<Inner>| {
            let inner = inner.clone();
            let debugger = Debugger::observing_batches(move |batch| {
                if let Some(inner) = inner.upgrade() {
                    inner.log().note_batch(batch);
                }
            });
            Inner { debugger, log: Mutex::new(Log { frame, ..Log::default() }) }
        }))
    }

    pub fn debugger(&self) -> &Debugger {
        &self.0.debugger
    }

    pub fn frame(&self) -> u64 {
        self.0.log().frame
    }

    /// The number of systems and entities being recorded.
    pub fn recordings(&self) -> usize {
        let log = self.0.log();
        log.whys.len() + log.histories.iter().filter(|history| history.is_live()).count()
    }

    /// From now on, changes are the inspector's own.
    pub fn enter_inspector(&self, world: &impl ferritas::Contexts) {
        let mut log = self.0.log();
        (log.in_inspector, log.reacting) = (true, None);
        why::forget_stale_causes(&mut log.whys, world);
    }

    pub fn leave_inspector(&self, new_frame: bool) {
        let mut log = self.0.log();
        log.in_inspector = false;
        log.frame += u64::from(new_frame);
    }

    fn subscribe<C: Schema>(
        &self,
        context: &mut Context<C>,
        events: impl IntoIterator<Item = On<C>>,
        note: impl Fn(&mut Log, &Debugger, &Context<C>, On<C>, Event<'_, C>) + Copy + Send + 'static,
    ) -> Result<Subscriptions, Error> {
        let mut subscriptions = Subscriptions::default();
        for on in events {
            let inner = Arc::downgrade(&self.0);
            subscriptions.0.push(context.try_on(on, move |context, event, _| {
                if let Some(inner) = inner.upgrade() {
                    note(&mut inner.log(), &inner.debugger, context, on, event);
                }
            })?);
        }
        Ok(subscriptions)
    }
}
