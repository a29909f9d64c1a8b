//! Collecting the entities that changed, to handle them later in one batch.

use alloc::sync::Arc;
use core::fmt;
use core::marker::PhantomData;

use super::batch::Batch;
use super::trigger::{Filter, RawTrigger, Source, Trigger, describe};
use crate::context::Context;
use crate::context::untyped::Core;
use crate::matching::{ColumnSet, insert};
use crate::observe::{Drained, DropQueue, Ended, UPDATED};
use crate::schema::{Error, ErrorKind, OrPanic, Schema};
use crate::util::platform::{Mutex, lock};
use crate::util::prelude::*;

/// Tells apart the collectors that exist at one time, in whichever context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CollectorId {
    context: usize,
    serial: u64,
}

/// The components whose values matter to a collector.
pub(crate) struct Sources {
    /// Writing one can get an entity collected.
    pub(crate) triggering: ColumnSet,
    pub(crate) kept: ColumnSet,
    /// Whether a filter is user code, which may read anything.
    pub(crate) has_custom_filter: bool,
}

/// A [`Collector`] without its kind of context.
struct RawCollector {
    id: u32,
    /// The context's: it tells the context of the drop, and identifies it.
    drop_queue: Arc<DropQueue>,
    name: Arc<Mutex<String>>,
    filters: Vec<Filter>,
    drained: Drained,
}

impl RawCollector {
    #[track_caller]
    fn new(core: &mut Core, mut trigger: RawTrigger) -> Result<Self, Error> {
        let filters = core::mem::take(&mut trigger.filters);
        trigger.spec.only_living = filters.iter().any(|filter| matches!(filter, Filter::Alive | Filter::Matching(_)));
        let (id, drained) = core.add_collector(trigger)?;
        let name = Arc::clone(&core.collectors().entry(id).name);
        Ok(Self { id, drop_queue: Arc::clone(&core.drop_queue), name, filters, drained })
    }

    #[inline]
    #[track_caller]
    fn id_in(&self, core: &Core) -> u32 {
        assert!(
            Arc::ptr_eq(&self.drop_queue, &core.drop_queue),
            "the collector `{}` belongs to another instance of {}. Build one for this instance, or keep the \
             instance and `reset` it.",
            lock(&self.name),
            core.schema().name,
        );
        self.id
    }

    #[track_caller]
    fn drain(&mut self, core: &mut Core) -> &mut Drained {
        let id = self.id_in(core);
        core.catch_up().or_panic();
        self.drained.refill(&mut core.observers.collectors, id, &core.storage.slots);
        for filter in &self.filters {
            let entities = &mut self.drained.entities;
            match filter {
                Filter::Alive => entities.retain(|entity| core.storage.slots.contains(entity)),
                Filter::Matching(pattern) => entities.retain(|entity| pattern.contains(&core.storage, entity)),
                Filter::Custom(keep) => entities.retain(|entity| keep(core, entity)),
            }
        }
        &mut self.drained
    }

    fn sources(&self, core: &Core) -> Sources {
        let (entry, mut triggering) = (core.collectors().entry(self.id), ColumnSet::new());
        for &(group, _) in entry.triggers.iter().filter(|&&(_, changes)| changes & UPDATED != 0) {
            let pattern = core.groups.pattern(group);
            let held =
                pattern.named().into_iter().map(usize::from).filter(|&column| pattern.given(column, true).is_some());
            held.for_each(|column| insert(&mut triggering, column));
        }
        let kept = entry.values.kept.iter().map(|kept| kept.column() as u16).collect();
        Sources { triggering, kept, has_custom_filter: self.filters.iter().any(|it| matches!(it, Filter::Custom(_))) }
    }

    #[track_caller]
    fn set_active(&self, core: &mut Core, active: bool) {
        let id = self.id_in(core);
        core.catch_up().or_panic();
        core.set_collecting(id, active);
    }

    #[track_caller]
    fn clear(&self, core: &mut Core) {
        let id = self.id_in(core);
        core.catch_up().or_panic();
        core.observers.collectors.clear(id, &core.storage.slots);
    }
}

/// Gathers the entities for which a [`Trigger`] fires, from the moment it is built until it is dropped.
///
/// It costs time in proportion to the changes, never to the entities.
///
/// ```
/// # use ferritas::prelude::*;
/// # #[derive(Component, Clone)] struct Health(i32);
/// # context!(Game: Health);
/// # let mut game = Context::<Game>::new();
/// let hero = game.spawn(Health(10));
/// let mut hurt = Collector::new(&mut game, Matcher::all_of::<Health>().updated().keep::<Health>());
/// game.replace(hero, Health(8));
/// game.replace(hero, Health(5));
///
/// let batch = hurt.drain(&mut game);
/// assert_eq!(*batch, [hero]);
/// assert_eq!(batch.previous::<Health>(hero).map(|health| health.0), Some(10));
/// ```
///
/// # Panics
///
/// Every method panics if it is given a context other than the one that the collector was built for.
pub struct Collector<C: Schema> {
    raw: RawCollector,
    /// Old values claim to be `Send + Sync`; this takes that back for a `local` context.
    mode: PhantomData<C::Mode>,
}

impl<C: Schema> Collector<C> {
    /// Starts collecting.
    ///
    /// # Panics
    ///
    /// If the trigger [takes over](Trigger::take_over) a component that another collector takes over.
    #[track_caller]
    pub fn new(context: &mut Context<C>, trigger: Trigger<C>) -> Self {
        Self::try_new(context, trigger).or_panic()
    }

    /// Like [`new`](Self::new), but returns the error.
    #[track_caller]
    pub fn try_new(context: &mut Context<C>, trigger: Trigger<C>) -> Result<Self, Error> {
        Ok(Self { raw: RawCollector::new(&mut context.core, trigger.raw)?, mode: PhantomData })
    }

    pub(crate) fn id(&self, context: &Context<C>) -> CollectorId {
        context.core.collector_id(self.raw.id)
    }

    /// What in-place writes its batches depend on.
    pub(crate) fn sources(&self, context: &Context<C>) -> Sources {
        self.raw.sources(&context.core)
    }

    /// What the last [`drain`](Self::drain) returned.
    pub(crate) fn last_batch(&mut self) -> Batch<'_, C> {
        Batch::new(&mut self.raw.drained)
    }

    pub(crate) fn rename(&mut self, name: &str) {
        name.clone_into(&mut lock(&self.raw.name));
    }

    /// Returns the entities collected since the last drain that pass the trigger's filters: each once,
    /// in the order first collected.
    ///
    /// Some may have been destroyed since. Takes time in proportion to their number.
    #[track_caller]
    pub fn drain(&mut self, context: &mut Context<C>) -> Batch<'_, C> {
        Batch::new(self.raw.drain(&mut context.core))
    }

    /// The number of entities collected since the last drain, before filters.
    ///
    /// With [`if_alive`](Trigger::if_alive) or [`if_matches`](Trigger::if_matches), the dead are forgotten early once
    /// they are more than 1,024 and more than the living. A [`transient`](Trigger::transient) collector keeps them,
    /// since a restore may bring them back.
    #[track_caller]
    pub fn pending(&self, context: &Context<C>) -> usize {
        context.core.collectors().pending(self.raw.id_in(&context.core)).len()
    }

    /// Whether it is collecting.
    #[track_caller]
    pub fn is_active(&self, context: &Context<C>) -> bool {
        context.core.collectors().entry(self.raw.id_in(&context.core)).active
    }

    /// Resumes collecting. It changes nothing if the collector is active.
    #[track_caller]
    pub fn activate(&self, context: &mut Context<C>) {
        self.raw.set_active(&mut context.core, true);
    }

    /// Stops collecting, and forgets what was collected. An inactive collector costs nothing.
    #[track_caller]
    pub fn deactivate(&self, context: &mut Context<C>) {
        self.raw.set_active(&mut context.core, false);
        self.clear(context);
    }

    /// Forgets what was collected.
    #[track_caller]
    pub fn clear(&self, context: &mut Context<C>) {
        self.raw.clear(&mut context.core);
    }
}

impl<C: Schema> Drop for Collector<C> {
    fn drop(&mut self) {
        self.raw.drop_queue.post(Ended::Collector(self.raw.id));
    }
}

impl<C: Schema> fmt::Debug for Collector<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Collector").field(&*lock(&self.raw.name)).finish()
    }
}

impl Core {
    /// Starts a collector, and returns its id and the buffers of its batches.
    #[track_caller]
    pub(super) fn add_collector(
        &mut self,
        RawTrigger { sources, mut spec, .. }: RawTrigger,
    ) -> Result<(u32, Drained), Error> {
        self.catch_up()?;
        self.refuse_second_taker(&spec.take_over)?;
        let mut triggers = Vec::new();
        for (source, changes) in sources {
            let pattern = match source {
                Source::Matcher(pattern) => pattern,
                Source::Group(group) => self.groups.resolve(group).clone(),
            };
            triggers.push((self.group(pattern)?.id, changes));
        }
        // The handlers of new groups may have built collectors too.
        self.refuse_second_taker(&spec.take_over)?;
        let (name, components) =
            (spec.name.take().unwrap_or_else(|| self.describe_triggers(&triggers)), self.schema().components);
        let id = self.observers.collectors.insert(name, triggers, &spec, components);
        spec.take_over.iter().for_each(|&column| self.observers.set_taker(column.into(), Some(id)));
        self.set_collecting(id, true);
        Ok((id, Drained::new(&spec, components)))
    }

    fn refuse_second_taker(&self, columns: &[u16]) -> Result<(), Error> {
        let taken =
            columns.iter().find_map(|&column| Some((usize::from(column), self.observers.taker(column.into())?)));
        let Some((column, taker)) = taken else { return Ok(()) };
        let (component, other) = (self.schema().components[column].name(), lock(&self.collectors().entry(taker).name));
        let message = format!(
            "cannot take over {component} in {}: the collector `{other}` already does, and a value has one owner. \
             Drop that collector, or `keep` copies instead.",
            self.schema().name
        );
        Err(Error::new(ErrorKind::AlreadyTakenOver, message).about(component))
    }

    pub(in crate::context) fn remove_collector(&mut self, id: u32) {
        self.set_collecting(id, false);
        let entry = self.observers.collectors.remove(id);
        entry
            .iter()
            .flat_map(|entry| &entry.values.taken)
            .for_each(|taken| self.observers.set_taker(taken.column(), None));
        self.panic.catch(|| drop(entry));
    }

    pub(in crate::context) fn set_collecting(&mut self, id: u32, active: bool) {
        let changed = self.observers.set_collecting(id, active, &self.groups);
        self.update_watches(&changed);
    }

    pub(crate) fn collector_id(&self, id: u32) -> CollectorId {
        CollectorId { context: Arc::as_ptr(&self.drop_queue).addr(), serial: self.collectors().entry(id).serial }
    }

    /// As in `all(Health) added or all(Dead) entered`.
    pub(crate) fn describe_triggers(&self, triggers: &[(u32, u8)]) -> String {
        let each = triggers.iter().map(|&(group, changes)| {
            format!("{} {}", self.groups.pattern(group).describe(self.schema().components), describe(changes))
        });
        each.collect::<Vec<_>>().join(" or ")
    }
}
