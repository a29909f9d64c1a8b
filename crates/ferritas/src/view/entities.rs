//! Keeping a view for each entity, through rollbacks.

use alloc::sync::Arc;
use core::fmt;

use super::components::Copied;
use super::replayed::Replayed;
use super::{Change, Presenter, expect_timeline, fingerprint};
use crate::context::{Collector, Context, Contexts, Includes, Trigger};
use crate::matching::Matcher;
use crate::schema::{Entity, Schema};
use crate::timeline::Timeline;
use crate::util::InstanceId;
use crate::util::platform::{Mutex, lock};
use crate::util::prelude::*;

/// Keeps one view for each entity that a [`Presenter`] shows, at a cost that follows the changes and the hidden views.
///
/// A view hears only of what differs from what it saw last, whatever rollbacks lie between. A young entity that a
/// replay spawns again keeps its view. The view of an entity that is gone is hidden until the timeline confirms that,
/// so an entity whose death is undone gets its own view back.
///
/// Dropping it drops the views without [freeing](Presenter::free) them.
pub struct EntityViews<C: Schema, P: Presenter<C>> {
    timeline: InstanceId,
    matcher: Matcher<C>,
    collector: Collector<C>,
    replayed: Arc<Mutex<Replayed<C, P::Components>>>,
    shown: HashMap<Entity<C>, Slot<C, P>>,
    parked: Vec<Parked<C, P>>,
    /// The entities to look at in the next update, besides those that the collector has.
    changed: Vec<Entity<C>>,
    /// During an update, the entities that need a view.
    newcomers: Vec<Newcomer<C, P>>,
}

/// A view, and what is known about it.
struct Slot<C: Schema, P: Presenter<C>> {
    view: P::View,
    seen: P::Components,
    identity: Option<u64>,
    /// The frame of the update that made it.
    made: u64,
    visible: bool,
}

/// A view whose entity is gone.
struct Parked<C: Schema, P: Presenter<C>> {
    slot: Slot<C, P>,
    entity: Entity<C>,
    /// Once this frame is confirmed, no seek can bring the entity back.
    gone: u64,
    /// Whether a rollback may have undone its spawn, so that it can turn up under another handle.
    unspawned: bool,
}

struct Newcomer<C: Schema, P: Presenter<C>> {
    entity: Entity<C>,
    components: P::Components,
    identity: Option<u64>,
    /// The parked view that it takes.
    slot: Option<Slot<C, P>>,
}

/// What an update knows of the timeline.
struct Moment<'a, C, T> {
    present: u64,
    /// The last frame that a seek can go forward to.
    latest: u64,
    rolled_back_to: Option<u64>,
    replayed: &'a Replayed<C, T>,
}

impl<C: Schema, P: Presenter<C>> EntityViews<C, P> {
    /// Starts to follow the context of kind `C`. The first update makes views for the entities that exist already.
    pub fn new<W: Contexts + Includes<Context<C>>>(world: &mut W, timeline: &mut Timeline<W>) -> Self {
        let context = world.part_mut();
        let (mut required, mut optional) = (Vec::new(), Vec::new());
        P::Components::list(&mut required, &mut optional);
        let having = |indices: &[usize]| Matcher::from_indices(indices, &[], &[]);
        let matcher = P::matcher().and(&having(&required));
        let optional = optional.iter().map(|&index| having(&[index]).and(&matcher).added_or_removed());
        let trigger = optional.fold(matcher.clone().added_or_removed(), Trigger::or);
        let collector = Collector::new(context, trigger.transient().named("entity views"));

        let replayed = Arc::new(Mutex::new(Replayed::new(timeline.frame())));
        let (shared, members, id) = (Arc::downgrade(&replayed), matcher.clone(), collector.id(context));
        let changed = context.members(&matcher).iter().collect();
        timeline.observe(Box::new(move |world: &W, frame| {
            let Some(replayed) = shared.upgrade() else { return false };
            lock(&replayed).record(frame, world.part(), &members, id);
            true
        }));
        let (shown, parked, newcomers) = Default::default();
        Self { timeline: timeline.id(), matcher, collector, replayed, shown, parked, changed, newcomers }
    }

    /// Brings the views up to date. Call it once for each frame that is drawn.
    ///
    /// # Panics
    ///
    /// If `context` or `timeline` is not the one that this was built with.
    #[track_caller]
    pub fn update<W: Contexts>(&mut self, context: &mut Context<C>, timeline: &Timeline<W>, presenter: &mut P) {
        expect_timeline(self.timeline, timeline, "EntityViews");
        self.changed.extend(self.collector.drain(context));
        self.changed.sort_unstable();
        self.changed.dedup();

        let (shared, present, latest) = (Arc::clone(&self.replayed), timeline.frame(), *timeline.frames().end());
        let mut replayed = lock(&shared);
        let moment = Moment { present, latest, rolled_back_to: replayed.rolled_back_to(present), replayed: &replayed };
        self.update_or_park(context, &moment, presenter);
        self.return_by_handle(latest);
        self.return_by_identity();
        self.show_newcomers(&moment, presenter);
        self.changed.clear();
        replayed.show(present);

        for parked in &mut self.parked {
            parked.slot.set_visible(false, presenter);
            // A commit after a seek back has dropped the later frames.
            parked.gone = parked.gone.min(latest);
        }
        let confirmed = timeline.confirmed_frame();
        self.parked.extract_if(.., |parked| parked.gone <= confirmed).for_each(|gone| presenter.free(gone.slot.view));
    }

    /// The view that `entity` had at the last update.
    pub fn get(&self, entity: Entity<C>) -> Option<&P::View> {
        self.shown.get(&entity).map(|slot| &slot.view)
    }

    /// Like [`get`](Self::get), to change.
    pub fn get_mut(&mut self, entity: Entity<C>) -> Option<&mut P::View> {
        self.shown.get_mut(&entity).map(|slot| &mut slot.view)
    }

    /// The visible views, in an order that differs from run to run.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity<C>, &P::View)> {
        self.shown.iter().map(|(&entity, slot)| (entity, &slot.view))
    }

    /// Like [`iter`](Self::iter), to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (Entity<C>, &mut P::View)> {
        self.shown.iter_mut().map(|(&entity, slot)| (entity, &mut slot.view))
    }

    fn identity(components: &P::Components) -> Option<u64> {
        P::identity(components).map(fingerprint)
    }

    /// Updates the views that stay with their entities, and parks the others. Lists the entities without one.
    fn update_or_park(&mut self, context: &Context<C>, moment: &Moment<'_, C, P::Components>, presenter: &mut P) {
        let members = context.members(&self.matcher);
        self.newcomers.clear();
        for &entity in &self.changed {
            let current = members.contains(entity).then(|| P::Components::copy(context, entity)).flatten();
            let identity = current.as_ref().and_then(Self::identity);
            let slot = self.shown.get_mut(&entity);
            let current = match (slot, current) {
                (Some(slot), Some(current)) if slot.identity == identity => {
                    slot.show(entity, current, moment, presenter);
                    continue;
                }
                (_, current) => current,
            };
            if let Some(slot) = self.shown.remove(&entity) {
                let is_young = moment.rolled_back_to.is_some_and(|frame| slot.made > frame);
                let spawned_again = moment.replayed.components(entity, moment.present).map(Self::identity);
                let unspawned = is_young && spawned_again != Some(slot.identity);
                self.parked.push(Parked { slot, entity, gone: moment.latest, unspawned });
            }
            self.newcomers.extend(current.map(|components| Newcomer { entity, components, identity, slot: None }));
        }
    }

    /// Gives parked views back to entities that have their handle and their identity.
    fn return_by_handle(&mut self, latest: u64) {
        for position in (0..self.parked.len()).rev() {
            let parked = &mut self.parked[position];
            match self.newcomers.binary_search_by_key(&parked.entity, |newcomer| newcomer.entity) {
                Ok(found) if self.newcomers[found].wants(&parked.slot) => {
                    self.newcomers[found].slot = Some(self.parked.swap_remove(position).slot);
                }
                // It has come back and gone again, so a replay may have put its death off.
                Err(_)
                    if !self.shown.contains_key(&parked.entity)
                        && self.changed.binary_search(&parked.entity).is_ok() =>
                {
                    parked.gone = latest;
                }
                _ => {}
            }
        }
    }

    /// Gives the views of entities whose spawn was undone to those that have the same identity.
    fn return_by_identity(&mut self) {
        let may_move = |parked: &Parked<C, P>| parked.unspawned && parked.slot.identity.is_some();
        if !self.parked.iter().any(may_move) {
            return;
        }
        // Within an identity, those that have a view stay first, so that a search finds the next without one.
        self.newcomers.sort_unstable_by_key(|newcomer| (newcomer.identity, newcomer.slot.is_none(), newcomer.entity));
        for position in (0..self.parked.len()).rev() {
            let parked = &self.parked[position];
            let wanted = (parked.slot.identity, true);
            let first =
                self.newcomers.partition_point(|newcomer| (newcomer.identity, newcomer.slot.is_none()) < wanted);
            if let Some(newcomer) =
                self.newcomers.get_mut(first).filter(|new| may_move(parked) && new.wants(&parked.slot))
            {
                newcomer.slot = Some(self.parked.swap_remove(position).slot);
            }
        }
    }

    fn show_newcomers(&mut self, moment: &Moment<'_, C, P::Components>, presenter: &mut P) {
        for Newcomer { entity, components, identity, slot } in self.newcomers.drain(..) {
            let slot = match slot {
                Some(mut slot) => {
                    slot.show(entity, components, moment, presenter);
                    slot.set_visible(true, presenter);
                    // Its entity may have been spawned in any frame up to this one.
                    Slot { made: slot.made.max(moment.present), ..slot }
                }
                None => {
                    let view = presenter.make(entity, &components);
                    Slot { view, seen: components, identity, made: moment.present, visible: true }
                }
            };
            self.shown.insert(entity, slot);
        }
    }
}

impl<C: Schema, P: Presenter<C>> Newcomer<C, P> {
    fn wants(&self, slot: &Slot<C, P>) -> bool {
        self.slot.is_none() && self.identity == slot.identity
    }
}

impl<C: Schema, P: Presenter<C>> Slot<C, P> {
    fn show(
        &mut self,
        entity: Entity<C>,
        current: P::Components,
        moment: &Moment<'_, C, P::Components>,
        presenter: &mut P,
    ) {
        if current == self.seen {
            return;
        }
        // What a hidden view saw last is older than the frame that a replay can be compared in.
        let replayed = moment.replayed.components(entity, moment.present).filter(|_| self.visible);
        let was_wrong = moment.rolled_back_to.is_some() && replayed != Some(&self.seen);
        let correction = was_wrong.then(|| replayed.unwrap_or(&current));
        presenter.update(&mut self.view, Change { entity, previous: &self.seen, current: &current, correction });
        self.seen = current;
    }

    fn set_visible(&mut self, visible: bool, presenter: &mut P) {
        if core::mem::replace(&mut self.visible, visible) != visible {
            presenter.set_visible(&mut self.view, visible);
        }
    }
}

impl<C: Schema, P: Presenter<C>> fmt::Debug for EntityViews<C, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut views = f.debug_struct("EntityViews");
        views.field("visible", &self.shown.len()).field("hidden", &self.parked.len()).finish_non_exhaustive()
    }
}
