//! What replays have made of the frame that the views show.

use super::components::Copied;
use crate::context::{CollectorId, Context};
use crate::matching::Matcher;
use crate::schema::{Entity, Schema};
use crate::util::prelude::*;

/// Filled in by commits, and emptied by each update of the views.
pub(super) struct Replayed<C, T> {
    /// The frame of the last update.
    shown: u64,
    /// The last frame that no replay has touched since, if there was one.
    intact: Option<u64>,
    /// The components that changed entities had when `shown` was played again.
    components: HashMap<Entity<C>, T>,
}

impl<C: Schema, T: Copied<C>> Replayed<C, T> {
    pub(super) fn new(shown: u64) -> Self {
        Self { shown, intact: None, components: HashMap::default() }
    }

    /// `collector` has the entities that changed since the last update.
    pub(super) fn record(&mut self, frame: u64, context: &Context<C>, matcher: &Matcher<C>, collector: CollectorId) {
        if frame <= self.shown {
            self.intact = Some(self.intact.unwrap_or(u64::MAX).min(frame - 1));
            self.components.clear();
        }
        if frame == self.shown {
            let (core, members) = (context.core(), context.members(matcher));
            let Some((id, _)) = core.collectors().iter().find(|&(id, _)| core.collector_id(id) == collector) else {
                return;
            };
            let changed = core.collectors().pending(id).iter().map(|entity| entity.typed());
            let changed = changed.filter(|&entity| members.contains(entity));
            self.components.extend(changed.filter_map(|entity| Some((entity, T::copy(context, entity)?))));
        }
    }

    /// The earliest frame that a rollback has gone back to, if one went before the frame that the views show.
    pub(super) fn rolled_back_to(&self, present: u64) -> Option<u64> {
        self.intact.into_iter().chain((present < self.shown).then_some(present)).min()
    }

    /// What a changed entity has in the frame that the views show, if that lies in the past and has been played again.
    pub(super) fn components(&self, entity: Entity<C>, present: u64) -> Option<&T> {
        self.components.get(&entity).filter(|_| present >= self.shown)
    }

    pub(super) fn show(&mut self, frame: u64) {
        (self.shown, self.intact) = (frame, None);
        self.components.clear();
    }
}
