//! Collecting the entities that changed, to handle them later in one batch.

mod batch;
mod kept;
mod log;
mod registry;
mod trigger;

use std::fmt;
use std::sync::{Arc, Mutex};

pub use batch::Batch;
use batch::Drained;
pub(crate) use kept::Kept;
#[cfg(feature = "serde")]
pub(crate) use kept::Record;
pub(crate) use registry::{Collectors, Entry};
use trigger::Filter;
pub use trigger::Trigger;
pub(crate) use trigger::{ENTERED, LEFT, UPDATED};

use crate::context::{Context, EntityRef};
use crate::error::{Error, OrPanic};
use crate::event::{Ended, Mailbox};
use crate::fault::lock;
use crate::storage::Schema;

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
    id: u32,
    /// The context's: it tells the context of the drop, and identifies it.
    mailbox: Arc<Mailbox>,
    name: Arc<Mutex<String>>,
    filters: Vec<Filter<C>>,
    drained: Drained<C>,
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
    pub fn try_new(context: &mut Context<C>, mut trigger: Trigger<C>) -> Result<Self, Error> {
        let filters = std::mem::take(&mut trigger.filters);
        let drained = Drained::new(&trigger);
        let id = context.add_collector(trigger)?;
        let name = Arc::clone(&context.collectors.entry(id).name);
        Ok(Self { id, mailbox: Arc::clone(&context.mailbox), name, filters, drained })
    }

    #[track_caller]
    fn id_in(&self, context: &Context<C>) -> u32 {
        assert!(
            Arc::ptr_eq(&self.mailbox, &context.mailbox),
            "the collector `{}` belongs to another instance of {}. Build one for this instance, or keep the \
             instance and `reset` it.",
            lock(&self.name),
            C::NAME,
        );
        self.id
    }

    pub(crate) fn rename(&mut self, name: String) {
        *lock(&self.name) = name;
    }

    /// Returns the entities collected since the last drain that pass the trigger's filters: each once,
    /// in the order first collected.
    ///
    /// Some may have been destroyed since. Takes time in proportion to their number.
    #[track_caller]
    pub fn drain(&mut self, context: &mut Context<C>) -> Batch<'_, C> {
        let id = self.id_in(context);
        context.catch_up().or_panic();
        self.drained.refill(&mut context.collectors, id);
        let context = &*context;
        for filter in &self.filters {
            let entities = &mut self.drained.entities;
            match filter {
                Filter::Alive => entities.retain(|entity| context.contains(entity)),
                Filter::Matching(matcher) => entities.retain(|entity| context.members(matcher).contains(entity)),
                Filter::Custom(keep) => entities.retain(|entity| keep(EntityRef::new(context, entity))),
            }
        }
        Batch::new(&mut self.drained)
    }

    /// The number of entities collected since the last drain, before filters.
    #[track_caller]
    pub fn pending(&self, context: &Context<C>) -> usize {
        context.collectors.pending(self.id_in(context)).len()
    }

    /// Whether it is collecting.
    #[track_caller]
    pub fn is_active(&self, context: &Context<C>) -> bool {
        context.collectors.entry(self.id_in(context)).active
    }

    /// Resumes collecting. It changes nothing if the collector is active.
    #[track_caller]
    pub fn activate(&self, context: &mut Context<C>) {
        context.catch_up().or_panic();
        context.set_collecting(self.id_in(context), true);
    }

    /// Stops collecting, and forgets what was collected. An inactive collector costs nothing.
    #[track_caller]
    pub fn deactivate(&self, context: &mut Context<C>) {
        context.catch_up().or_panic();
        context.set_collecting(self.id_in(context), false);
        self.clear(context);
    }

    /// Forgets what was collected.
    #[track_caller]
    pub fn clear(&self, context: &mut Context<C>) {
        let id = self.id_in(context);
        context.catch_up().or_panic();
        context.collectors.clear(id);
    }
}

impl<C: Schema> Drop for Collector<C> {
    fn drop(&mut self) {
        self.mailbox.post(Ended::Collector(self.id));
    }
}

impl<C: Schema> fmt::Debug for Collector<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Collector").field(&*lock(&self.name)).finish()
    }
}
