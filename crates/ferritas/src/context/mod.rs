//! The context: the public face of everything below it.
//!
//! A [`Context`] is a typed view of a [`Core`], which does not depend on the kind of context and so is compiled once,
//! here, and not in every game. Only the fast paths are generic. Every change goes through `write`.

pub(crate) mod accessors;
mod builder;
mod bundle;
mod by_index;
mod casts;
mod components;
mod contexts;
mod copy;
mod destroy;
mod entity_ref;
mod events;
mod fields;
mod groups;
mod indices;
mod names;
mod ordered_index;
mod packing;
mod query;
mod read_access;
mod refusal;
mod relations;
mod retain;
#[cfg(feature = "std")]
mod shared;
mod spawn;
mod state;
mod unique;
mod untyped;
mod write;

use core::fmt;
use core::marker::PhantomData;

pub use builder::EntityBuilder;
pub use bundle::Bundle;
#[cfg(feature = "persist")]
pub(crate) use bundle::{split, stage};
pub(crate) use contexts::TickScope;
pub(crate) use contexts::catch_up_all;
#[cfg(feature = "persist")]
pub(crate) use contexts::replaying;
pub use contexts::{AnyContext, Contexts, Includes, IsContext, StateField, Visitor};
pub use copy::CopyComponents;
pub use entity_ref::{EntityMut, EntityRef};
pub(crate) use events::EditLog;
#[cfg(feature = "persist")]
pub(crate) use events::{Action, TickEdit, TickEdits};
pub use events::{Batch, Collector, CollectorId, Edits, Event, Inbox, Listen, On, Trigger};
pub use fields::{FieldList, FieldType, Fields};
pub use groups::Members;
#[cfg(feature = "persist")]
pub(crate) use names::Names;
pub use ordered_index::OrderedIndex;
pub use query::{Others, Query};
pub use read_access::ReadAccess;
pub(crate) use read_access::{Lend, Lent};
pub(crate) use relations::propagate;
#[cfg(feature = "std")]
pub use shared::Shared;
#[cfg(feature = "persist")]
pub(crate) use state::{CollectorState, Label, Owner, Pending, pair};
pub(crate) use state::{ContextState, FrameRecord, History};
pub use untyped::Core;
#[cfg(feature = "persist")]
pub(crate) use write::Plan;
pub(crate) use write::WriteLog;

use crate::fetch::Iter;
use crate::schema::terms::Listed;
use crate::schema::{Component, ComponentList, Entity, Has, OrPanic, RawEntity, RawSchema, Schema};
use crate::util::platform::Vectors;

/// The entities of one kind, with their components, groups, indices and observers.
///
/// Changes take effect at once. A call that is refused changes nothing: its plain form panics, and its
/// `try_` form returns the same [`Error`](crate::Error). Reading through a dead handle is no error; it finds nothing.
/// After a panic in a system, a handler or a destructor, the context is consistent and usable.
///
/// It is `Send + Sync` unless it is declared `local`.
///
/// ```
/// # use ferritas::prelude::*;
/// #[derive(Component)]
/// struct Health(i32);
/// #[derive(Component)]
/// struct Frozen;
/// context!(Game: Health, Frozen);
///
/// let mut game = Context::<Game>::new();
/// let hero = game.spawn(Health(10));
/// game.entity_mut(hero).replace_health(7).set_frozen(true);
/// assert_eq!(game.entity(hero).health().0, 7);
///
/// game.destroy(hero);
/// assert!(game.get::<Health>(hero).is_none());
/// assert!(game.try_add(hero, Frozen).is_err());
/// ```
#[cfg_attr(not(doc), repr(transparent))] // for our casts, and no promise to users
pub struct Context<C: Schema> {
    /// Made for `C`, and never replaced: typed access relies on that.
    core: Core,
    /// The core claims to be `Send + Sync`; this takes that back for a `local` context.
    mode: PhantomData<C::Mode>,
}

impl<C: Schema> Context<C> {
    /// An empty context whose creation indices start at 0.
    pub fn new() -> Self {
        Self::with_start_index(0)
    }

    /// An empty context whose first entity gets the creation index `start`.
    pub fn with_start_index(start: u64) -> Self {
        Self { core: Core::new(RawSchema::of::<C>(), start), mode: PhantomData }
    }

    /// The number of live entities.
    #[inline]
    pub fn len(&self) -> usize {
        self.core.storage.slots.len()
    }

    /// Whether there is no entity.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `entity` is alive.
    #[inline(always)]
    pub fn contains(&self, entity: Entity<C>) -> bool {
        self.core.storage.slots.contains(entity.raw)
    }

    /// Lists every entity.
    #[inline]
    pub fn entities(&self) -> Iter<'_, C, Entity<C>> {
        self.read()
    }

    /// The number that `entity` got when it was created. These count up, also when a slot is reused.
    pub fn creation_index(&self, entity: Entity<C>) -> Option<u64> {
        self.core.storage.slots.creation_index(entity.raw).filter(|_| self.contains(entity))
    }

    /// The live entity with this creation index.
    ///
    /// The first call builds a hash map, which creating and destroying then keep current.
    pub fn find_by_creation_index(&self, creation_index: u64) -> Option<Entity<C>> {
        self.core.storage.slots.find_by_creation_index(creation_index).map(RawEntity::typed)
    }

    /// The `T` of `entity`, or `None` if it has none or is dead.
    #[inline(always)]
    pub fn get<T: Component>(&self, entity: Entity<C>) -> Option<&T>
    where
        C: Has<T>,
    {
        self.typed_storage().value_of(entity.raw)
    }

    /// Whether `entity` has a `T`.
    #[inline(always)]
    pub fn has<T: Component>(&self, entity: Entity<C>) -> bool
    where
        C: Has<T>,
    {
        let Some(slot) = self.core.storage.slots.find(entity.raw) else { return false };
        self.typed_storage().column_of::<T>().has(slot)
    }

    /// Whether `entity` is alive and has every component of `L`.
    #[inline]
    pub fn has_all<L: ComponentList<C>>(&self, entity: Entity<C>) -> bool {
        let Some(slot) = self.core.storage.slots.find(entity.raw) else { return false };
        let mut all = true;
        L::each(&mut |index| all &= self.core.storage.has(index, slot));
        all
    }

    /// Whether `entity` has at least one component of `L`.
    #[inline]
    pub fn has_any<L: ComponentList<C>>(&self, entity: Entity<C>) -> bool {
        let Some(slot) = self.core.storage.slots.find(entity.raw) else { return false };
        let mut any = false;
        L::each(&mut |index| any |= self.core.storage.has(index, slot));
        any
    }

    /// Makes room for `additional` more entities with the components of `L`.
    pub fn reserve<L: ComponentList<C>>(&mut self, additional: usize) {
        self.core.reserve(const { &<L as Listed<C>>::TERMS }, additional);
    }

    /// Gives back the pooled memory of entities, components, indices and collectors. It changes no handle and no order.
    ///
    /// A few bytes stay for each empty block of 64 slots, since they keep old handles dead. Only a
    /// [`pack`](crate::pack) empties the blocks that have a few entities left.
    #[track_caller]
    pub fn shrink_to_fit(&mut self) {
        self.core.shrink_to_fit().or_panic();
    }

    /// Makes queries take the portable path although the processor has AVX2, or lets them choose again.
    /// Results are the same; it is for measuring.
    pub fn force_portable(&mut self, portable: bool) {
        self.core.storage.vectors = if portable { Vectors::PORTABLE } else { Vectors::widest() };
    }
}

impl<C: Schema> Default for Context<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: Schema> fmt::Debug for Context<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("name", &C::NAME).field("entities", &self.len()).finish_non_exhaustive()
    }
}
