//! Collectors, seen from their context.

use core::fmt;

use crate::context::{CollectorId, Context, On};
use crate::observe::{CollectorEntry, ENTERED, LEFT, UPDATED};
use crate::schema::{Entity, Schema};
use crate::util::platform::lock;
use crate::util::prelude::*;

/// One collector, be it a reactive system's; see [`Inspect::collectors`](super::Inspect::collectors).
pub struct CollectorInfo<'a, C: Schema> {
    pub(super) context: &'a Context<C>,
    pub(super) id: u32,
}

impl<'a, C: Schema> CollectorInfo<'a, C> {
    fn entry(&self) -> &'a CollectorEntry {
        self.context.core().collectors().entry(self.id)
    }

    /// What [`SystemInfo::collectors`](super::SystemInfo::collectors) lists for it.
    pub fn id(&self) -> CollectorId {
        self.context.core().collector_id(self.id)
    }

    /// Its name; see [`Trigger::named`](crate::Trigger::named).
    pub fn name(&self) -> String {
        lock(&self.entry().name).clone()
    }

    /// Its trigger in words, as in `all(Health) added or all(Dead) entered`.
    pub fn describe_trigger(&self) -> String {
        self.context.core().describe_triggers(&self.entry().triggers)
    }

    /// The events that it collects, each once: handlers of these hear exactly the changes that trigger it.
    pub fn events(&self) -> impl Iterator<Item = On<C>> + use<C> {
        let mut triggers = self.entry().triggers.clone();
        triggers.sort_unstable();
        let mut events = Vec::new();
        for same_group in triggers.chunk_by(|a, b| a.0 == b.0) {
            let changes = same_group.iter().fold(0, |changes, trigger| changes | trigger.1);
            let group = self.context.core().groups().handle(same_group[0].0).typed();
            let all = [(ENTERED, On::Entered(group)), (UPDATED, On::Updated(group)), (LEFT, On::Left(group))];
            events.extend(all.into_iter().filter_map(|(change, event)| (changes & change != 0).then_some(event)));
        }
        events.into_iter()
    }

    /// Whether it is collecting.
    pub fn is_active(&self) -> bool {
        self.entry().active
    }

    /// The number of entities collected since the last drain, before filters.
    pub fn pending_len(&self) -> usize {
        self.context.core().collectors().pending(self.id).len()
    }

    /// Those entities, in the order first collected.
    pub fn pending(&self) -> impl Iterator<Item = Entity<C>> + use<'a, C> {
        Entity::typed_slice(self.context.core().collectors().pending(self.id)).iter().copied()
    }
}

impl<C: Schema> fmt::Debug for CollectorInfo<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CollectorInfo").field("name", &self.name()).finish_non_exhaustive()
    }
}
