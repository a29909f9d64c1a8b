//! Starting, ending and reading the histories of entities.

use ferritas::{Context, Entity, Error, On, Schema};
use serde_json::Value;

use super::change::Change;
use super::history::{History, Subject};
use super::life::{Ending, SWITCHED_OFF};
use super::recorder::Recorder;
use crate::limits::{DROPPED_HISTORIES, HISTORIES, push_bounded};

impl Recorder {
    /// Goes on with an earlier history of the entity, if there is one. Beyond the limit, the oldest is dropped.
    pub fn start_history<C: Schema>(&self, context: &mut Context<C>, entity: Entity<C>) -> Result<(), Error> {
        let events = [On::ComponentAdded, On::ComponentReplaced, On::ComponentRemoved, On::EntityDestroyed];
        let subscriptions =
            self.subscribe(context, events.map(|on| on(entity)), move |log, debugger, context, on, event| {
                let stamp = log.stamp(debugger, C::NAME, entity.to_bits());
                if let Some(history) = log.history_of(entity) {
                    history.push(Change::new(stamp, context, on, event).with_values(event));
                }
            })?;
        let log = &mut *self.log();
        let frame = log.frame;
        if let Some(history) = log.history_of(entity) {
            history.resume(frame, subscriptions);
            return Ok(());
        }
        let history = History::new(context, entity, subscriptions);
        log.dropped_histories.retain(|subject| !subject.is(entity));
        if let Some(oldest) = push_bounded(&mut log.histories, history, HISTORIES) {
            push_bounded(&mut log.dropped_histories, oldest.subject, DROPPED_HISTORIES);
        }
        Ok(())
    }

    pub fn stop_history<C: Schema>(&self, entity: Entity<C>) {
        let mut log = self.log();
        let ending = Ending { frame: log.frame, reason: SWITCHED_OFF };
        if let Some(history) = log.history_of(entity) {
            history.end(ending);
        }
    }

    pub fn forget_history<C: Schema>(&self, entity: Entity<C>) {
        self.log().histories.retain(|history| !history.subject.is(entity));
    }

    /// Whether its history had to make room for a newer one.
    pub fn dropped_history<C: Schema>(&self, entity: Entity<C>) -> bool {
        self.log().dropped_histories.iter().any(|subject| subject.is(entity))
    }

    /// With the changes newest first, or null if the entity has no history.
    pub fn history(&self, context: &str, entity: &str) -> Value {
        let (log, entity) = (self.log(), entity.parse().ok());
        let is_wanted = |subject: &Subject| subject.context == context && Some(subject.entity) == entity;
        log.histories
            .iter()
            .find(|history| is_wanted(&history.subject))
            .map_or(Value::Null, |history| history.to_json(&log.roster))
    }
}
