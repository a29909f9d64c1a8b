//! The link between a running game and the log.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use ferritas::inspect::{Debugger, SystemId};
use ferritas::{Context, Contexts, Error, Event, Feature, On, Schema};
use serde_json::{Value, json};

use super::history::History;
use super::life::{Ending, Subscriptions};
use super::log::Log;
use super::why::{self, Why};

/// Handlers reach it only weakly, so dropping it ends them, and debugging too.
pub struct Recorder(Arc<Inner>);

struct Inner {
    debugger: Debugger,
    /// Never held during a call that changes a context, which may run handlers.
    log: Mutex<Log>,
}

impl Inner {
    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Recorder {
    pub fn new(frame: u64, log: Log) -> Self {
        Self(Arc::new_cyclic(|inner: &Weak<Inner>| {
            let inner = inner.clone();
            let debugger = Debugger::observing_batches(move |batch| {
                if let Some(inner) = inner.upgrade() {
                    inner.log().note_batch(batch);
                }
            });
            Inner { debugger, log: Mutex::new(Log { frame, ..log }) }
        }))
    }

    /// Ends every recording, and hands over what they hold.
    pub fn end(self) -> Log {
        let mut log = std::mem::take(&mut *self.log());
        log.end_recordings("the browser was away");
        log.reacting = None;
        log.roster.forget_ids();
        log
    }

    /// What the page calls this system.
    pub fn number(&self, system: SystemId) -> u64 {
        self.log().roster.number(system)
    }

    pub fn debugger(&self) -> &Debugger {
        &self.0.debugger
    }

    pub fn frame(&self) -> u64 {
        self.log().frame
    }

    /// Takes on the numbers of a timeline.
    pub fn set_frame(&self, frame: u64) {
        self.log().frame = frame;
    }

    /// Ends every recording, which would otherwise go on as if nothing had been undone.
    pub fn leap_to(&self, frame: u64) {
        let mut log = self.log();
        log.end_recordings("the game was taken to another frame");
        log.frame = frame;
    }

    /// The number of systems and entities being recorded.
    pub fn live_recordings(&self) -> usize {
        let log = self.log();
        log.whys.iter().filter(|why| why.is_live()).count()
            + log.histories.iter().filter(|history| history.is_live()).count()
    }

    pub fn recordings(&self) -> Value {
        let log = self.log();
        json!({
            "systems": log.whys.iter().map(Why::summary).collect::<Value>(),
            "entities": log.histories.iter().map(History::summary).collect::<Value>(),
            "dropped": log.dropped_histories,
        })
    }

    /// From now on, changes are the inspector's own.
    pub fn enter_inspector<W: Contexts>(&self, feature: &mut Feature<W>, world: &W) {
        let log = &mut *self.log();
        (log.in_inspector, log.reacting) = (true, None);
        log.roster.update(&self.0.debugger, feature);
        for why in log.whys.iter_mut().filter(|why| log.roster.path(why.system).is_none()) {
            why.end(Ending { frame: log.frame, reason: "the system was removed" });
        }
        why::forget_stale_causes(&mut log.whys, world);
    }

    pub fn leave_inspector(&self, new_frame: bool) {
        let mut log = self.log();
        log.in_inspector = false;
        log.frame += u64::from(new_frame);
    }

    pub(super) fn log(&self) -> MutexGuard<'_, Log> {
        self.0.log()
    }

    pub(super) fn subscribe<C: Schema>(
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
