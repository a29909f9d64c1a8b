//! The recent changes of chosen entities.

use std::collections::VecDeque;

use ferritas::{Context, Entity, Error, On, Schema, Subscription};
use serde_json::{Value, json};

use super::change::Change;
use super::{Recorder, Subscriptions};
use crate::limits::{CHANGES_OF_A_HISTORY, HISTORIES, push_bounded};
use crate::systems::Paths;

pub struct History {
    context: &'static str,
    entity: u64,
    changes: VecDeque<Change>,
    subscriptions: Subscriptions,
}

impl History {
    fn is_of<C: Schema>(&self, entity: Entity<C>) -> bool {
        (self.context, self.entity) == (C::NAME, entity.to_bits())
    }

    /// False once the entity is gone, which leaves its history to be read.
    pub fn is_live(&self) -> bool {
        self.subscriptions.0.iter().any(Subscription::is_active)
    }
}

impl Recorder {
    /// Starts afresh. Beyond the limit, the oldest recording ends.
    pub fn start_history<C: Schema>(&self, context: &mut Context<C>, entity: Entity<C>) -> Result<(), Error> {
        let events = [On::ComponentAdded, On::ComponentReplaced, On::ComponentRemoved, On::EntityDestroyed];
        let subscriptions =
            self.subscribe(context, events.map(|on| on(entity)), move |log, debugger, context, on, event| {
                let change = Change::new(log.stamp(debugger), context, on, event).with_values(event);
                if let Some(history) = log.histories.iter_mut().find(|history| history.is_of(entity)) {
                    push_bounded(&mut history.changes, change, CHANGES_OF_A_HISTORY);
                }
            })?;
        self.stop_history(entity);
        let history = History { context: C::NAME, entity: entity.to_bits(), changes: VecDeque::new(), subscriptions };
        push_bounded(&mut self.0.log().histories, history, HISTORIES);
        Ok(())
    }

    pub fn stop_history<C: Schema>(&self, entity: Entity<C>) {
        self.0.log().histories.retain(|history| !history.is_of(entity));
    }

    /// The changes, newest first, or null if the entity is not recorded.
    pub fn history(&self, context: &str, entity: &str, paths: &Paths) -> Value {
        let entity = entity.parse().map(Entity::<()>::to_bits).ok();
        let log = self.0.log();
        let history = log.histories.iter().find(|history| history.context == context && Some(history.entity) == entity);
        history.map_or(Value::Null, |history| {
            let mut answer = json!({ "live": history.is_live() });
            answer["changes"] = history.changes.iter().rev().map(|change| change.to_json(paths)).collect();
            answer
        })
    }
}
