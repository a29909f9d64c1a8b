//! What a collector hands out.

use std::fmt;
use std::ops::Deref;

use foldhash::HashSet;

use super::kept::{Holdings, Record};
use super::registry::separate_repeats;
use super::{Collectors, Trigger};
use crate::component::Component;
use crate::entity::Entity;
use crate::handles::{EntityList, Handles, Span, Spanned};
use crate::storage::{Has, Schema};

/// The last batch of a collector. Its buffers trade places with those in the context at each drain.
pub(super) struct Drained<C: Schema> {
    pub(super) entities: Handles<C>,
    holdings: Holdings<C>,
    /// Sorted.
    reborn: Vec<Entity<C>>,
    met: HashSet<Entity<C>>,
}

impl<C: Schema> Drained<C> {
    pub(super) fn new(trigger: &Trigger<C>) -> Self {
        Self { entities: Handles::new(), holdings: Holdings::new(trigger), reborn: Vec::new(), met: HashSet::default() }
    }

    pub(super) fn refill(&mut self, collectors: &mut Collectors<C>, id: u32) {
        self.entities.clear();
        self.reborn.clear();
        self.holdings.clear();
        collectors.drain(id, &mut self.entities);
        let entry = collectors.entry_mut(id);
        std::mem::swap(&mut self.holdings, &mut entry.holdings);
        for taken in &mut self.holdings.taken {
            // `take` pops them, and should give the oldest first.
            taken.owners.reverse();
            taken.values.reverse();
        }
        if std::mem::take(&mut entry.rewound) {
            separate_repeats(&mut self.entities, &mut self.met, &mut self.reborn);
        }
    }
}

/// The entities that a collector gathered: each once, in the order first collected.
///
/// It is a slice of handles, and stays the same while a system edits the context. Some of the
/// entities may be destroyed, unless a filter has dropped those.
pub struct Batch<'a, C: Schema>(&'a mut Drained<C>);

impl<'a, C: Schema> Batch<'a, C> {
    pub(super) fn new(drained: &'a mut Drained<C>) -> Self {
        Self(drained)
    }

    /// Whether there is neither an entity nor a value to take.
    pub(crate) fn is_idle(&self) -> bool {
        self.is_empty() && self.0.holdings.taken.iter().all(|taken| taken.owners.is_empty())
    }

    /// Iterates over the handles.
    pub fn iter(&self) -> std::iter::Copied<std::slice::Iter<'_, Entity<C>>> {
        self.0.entities.iter().copied()
    }

    /// The `T` that `entity` had when the last batch was drained. It is `None` if it had none, and may be if
    /// that has not changed since.
    ///
    /// # Panics
    ///
    /// Unless the trigger [keeps](Trigger::keep) `T`.
    #[track_caller]
    pub fn previous<T: Component>(&self, entity: Entity<C>) -> Option<&T>
    where
        C: Has<T>,
    {
        self.kept(entity, |record| record.previous)
    }

    /// The `T` that `entity` lost last, by removal or destruction, since the last batch was drained.
    ///
    /// # Panics
    ///
    /// Unless the trigger [keeps](Trigger::keep) `T`.
    #[track_caller]
    pub fn removed<T: Component>(&self, entity: Entity<C>) -> Option<&T>
    where
        C: Has<T>,
    {
        self.kept(entity, |record| record.removed)
    }

    #[track_caller]
    fn kept<T: Component>(&self, entity: Entity<C>, position: fn(&Record) -> Option<u32>) -> Option<&T>
    where
        C: Has<T>,
    {
        let Some(kept) = self.0.holdings.kept.iter().find(|kept| kept.index() == C::INDEX) else {
            not_asked::<C, T>("keep")
        };
        kept.values.get(position(kept.records.get(&entity.raw)?)? as usize)?.downcast()
    }

    /// Hands over each `T` that was removed, replaced, or lost with its entity, oldest first, whatever
    /// the filters say. Those not taken are dropped at the next drain.
    ///
    /// # Panics
    ///
    /// Unless the trigger [takes over](Trigger::take_over) `T`.
    #[track_caller]
    pub fn take<T: Component>(&mut self) -> impl Iterator<Item = (Entity<C>, T)>
    where
        C: Has<T>,
    {
        let Some(taken) = self.0.holdings.taken.iter_mut().find(|taken| taken.index() == C::INDEX) else {
            not_asked::<C, T>("take_over")
        };
        std::iter::from_fn(|| taken.owners.pop().zip(taken.values.pop()))
    }

    /// Whether the handle was collected for one entity, and after a restore or a load for another.
    /// Only a [transient](Trigger::transient) collector meets that: its view should start afresh.
    pub fn is_reborn(&self, entity: Entity<C>) -> bool {
        self.0.reborn.binary_search(&entity).is_ok()
    }
}

#[cold]
#[track_caller]
fn not_asked<C: Schema, T: Component>(call: &str) -> ! {
    let name = T::NAME;
    panic!("this {} batch has no values of {name}. Ask for them with `.{call}::<{name}>()` on the trigger.", C::NAME)
}

impl<C: Schema> Deref for Batch<'_, C> {
    type Target = [Entity<C>];

    fn deref(&self) -> &[Entity<C>] {
        &self.0.entities
    }
}

impl<C: Schema> EntityList<C> for Batch<'_, C> {}

impl<C: Schema> Spanned<C> for Batch<'_, C> {
    #[inline(always)]
    fn handles(&self) -> &[Entity<C>] {
        self
    }

    #[inline(always)]
    fn spans(&self) -> &[Span] {
        self.0.entities.spans()
    }
}

impl<'a, C: Schema> IntoIterator for Batch<'a, C> {
    type Item = Entity<C>;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Entity<C>>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.entities.iter().copied()
    }
}

impl<'b, C: Schema> IntoIterator for &'b Batch<'_, C> {
    type Item = Entity<C>;
    type IntoIter = std::iter::Copied<std::slice::Iter<'b, Entity<C>>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<C: Schema> fmt::Debug for Batch<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.entities.fmt(f)
    }
}
