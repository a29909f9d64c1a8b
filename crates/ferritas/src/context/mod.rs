//! The context, with one file for each kind of call.
//!
//! Every change has up to three paths, chosen by how closely its column is watched (see `wiring`):
//! straight into storage; that and a note to collectors; or through `change`, which serves indices,
//! handlers and kept values without knowing the component's type.

mod announce;
mod builder;
mod bundle;
mod by_index;
mod change;
mod contexts;
mod copy;
mod destroy;
mod edit;
mod entity_ref;
mod names;
mod refusal;
mod retain;
mod shared;
mod spawn;
mod swap;
mod unique;
mod wiring;
mod writes;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

pub use builder::EntityBuilder;
pub use bundle::Bundle;
pub use contexts::{AnyContext, Contexts, Includes, IsContext, StateField, Visitor};
pub use copy::CopyComponents;
pub use entity_ref::{EntityMut, EntityRef};
pub(crate) use names::Names;
pub(crate) use refusal::Verb;
use retain::Retains;
pub use shared::Shared;
pub(crate) use unique::no_unique;
use wiring::Wiring;
pub(crate) use writes::{ListMatches, Matches};

use crate::bits::BitSet;
use crate::collector::Collectors;
use crate::component::Component;
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::event::{Edits, Event, Handlers, Intake, Kind, Listeners, Mailbox};
use crate::fault::Fault;
use crate::group::{Group, Groups, Members, Selection};
use crate::index::IndexSlot;
use crate::matcher::Matcher;
use crate::query::Iter;
use crate::storage::{Has, Schema, Storage, Thawed};
use crate::terms::{ComponentList, Listed};

/// The entities of one kind, with their components, groups, indices and observers.
///
/// Changes take effect at once. A call that is refused changes nothing: its plain form panics, and its
/// `try_` form returns the same [`Error`]. Reading through a dead handle is no error; it finds nothing.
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
pub struct Context<C: Schema> {
    pub(crate) storage: Storage<C>,
    /// Reasons for every change to take its slowest path; see `wiring`.
    pub(crate) alert: u8,
    /// The same, for creating and destroying only.
    lifecycle: u8,
    wiring: Wiring,
    pub(crate) groups: Groups<C>,
    pub(crate) collectors: Collectors<C>,
    /// Those that components declare, in their order, and then those that were added.
    pub(crate) indices: Vec<IndexSlot>,
    pub(crate) handlers: Handlers<C>,
    pub(crate) listeners: Listeners<C>,
    pub(crate) names: Names,
    retains: Retains<C>,
    /// The slots that may have a name, handlers or listeners.
    pub(crate) attached: BitSet,
    pub(crate) mailbox: Arc<Mailbox>,
    pub(crate) intake: Intake<C>,
    pub(crate) edits: Mutex<Edits<C>>,
    pub(crate) spare_edits: Mutex<Edits<C>>,
    pub(crate) running_edits: bool,
    /// Whether an entity is losing its components, which only handlers can see.
    pub(crate) destroying: bool,
    pub(crate) fault: Fault,
    /// The watched columns that an unfinished query may have written.
    pub(crate) unsettled: Vec<usize>,
    pub(crate) thawed: Thawed<C>,
    pub(crate) scratch: Scratch<C>,
}

/// Buffers that are kept between calls, so that a frame allocates nothing.
pub(crate) struct Scratch<C> {
    /// One for each walk that has been under way at once.
    walks: Vec<Vec<Entity<C>>>,
    /// A column or a collector, a block and a mask.
    pub(crate) blocks: Vec<(usize, usize, u64)>,
    pub(crate) survivors: BitSet,
    components: Vec<usize>,
    groups: Vec<(u32, Option<usize>)>,
    indices: Vec<usize>,
}

impl<C> Default for Scratch<C> {
    fn default() -> Self {
        let (walks, blocks, survivors, components, groups, indices) = Default::default();
        Self { walks, blocks, survivors, components, groups, indices }
    }
}

impl<C: Schema> Context<C> {
    /// An empty context whose creation indices start at 0.
    pub fn new() -> Self {
        Self::with_start_index(0)
    }

    /// An empty context whose first entity gets the creation index `start`.
    pub fn with_start_index(start: u64) -> Self {
        let mut context = Self {
            storage: Storage::new(start),
            alert: 0,
            lifecycle: 0,
            wiring: Wiring::new::<C>(),
            groups: Groups::new(),
            collectors: Collectors::new(),
            indices: Vec::new(),
            handlers: Handlers::new(),
            listeners: Listeners::new(),
            names: Names::default(),
            retains: Retains::default(),
            attached: BitSet::default(),
            mailbox: Arc::default(),
            intake: Intake::new(),
            edits: Mutex::new(Edits::new()),
            spare_edits: Mutex::new(Edits::new()),
            running_edits: false,
            destroying: false,
            fault: Fault::default(),
            unsettled: Vec::new(),
            thawed: Thawed::new(),
            scratch: Scratch::default(),
        };
        context.wire_declared();
        context
    }

    /// Runs user code that needs the context. A panic is held back until [`finish`](Self::finish).
    #[inline]
    pub(crate) fn guarded<R>(&mut self, user_code: impl FnOnce(&mut Self) -> R) -> Option<R> {
        catch_unwind(AssertUnwindSafe(|| user_code(self))).map_err(|payload| self.fault.hold(payload)).ok()
    }

    /// The number of live entities.
    #[inline]
    pub fn len(&self) -> usize {
        self.storage.slots.len()
    }

    /// Whether there is no entity.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `entity` is alive.
    #[inline(always)]
    pub fn contains(&self, entity: Entity<C>) -> bool {
        self.storage.slots.contains(entity.raw)
    }

    /// Lists every entity.
    #[inline]
    pub fn entities(&self) -> Iter<'_, C, Entity<C>> {
        self.read()
    }

    /// The number that `entity` got when it was created. These count up, also when a slot is reused.
    pub fn creation_index(&self, entity: Entity<C>) -> Option<u64> {
        self.storage.slots.creation_index(entity.raw).filter(|_| self.contains(entity))
    }

    /// The live entity with this creation index.
    ///
    /// The first call builds a hash map, which creating and destroying then keep current.
    pub fn find_by_creation_index(&self, creation_index: u64) -> Option<Entity<C>> {
        self.storage.slots.find(creation_index).map(|entity| entity.typed())
    }

    /// The `T` of `entity`, or `None` if it has none or is dead.
    #[inline(always)]
    pub fn get<T: Component>(&self, entity: Entity<C>) -> Option<&T>
    where
        C: Has<T>,
    {
        if self.contains(entity) { self.storage.get(entity.slot()) } else { None }
    }

    /// Whether `entity` has a `T`.
    #[inline(always)]
    pub fn has<T: Component>(&self, entity: Entity<C>) -> bool
    where
        C: Has<T>,
    {
        self.contains(entity) && self.storage.column_of::<T>().has(entity.slot())
    }

    /// Whether `entity` is alive and has every component of `L`.
    #[inline]
    pub fn has_all<L: ComponentList<C>>(&self, entity: Entity<C>) -> bool {
        let mut all = self.contains(entity);
        L::each(&mut |index| all &= self.storage.has(index, entity.slot()));
        all
    }

    /// Whether `entity` has at least one component of `L`.
    #[inline]
    pub fn has_any<L: ComponentList<C>>(&self, entity: Entity<C>) -> bool {
        let mut any = false;
        L::each(&mut |index| any |= self.storage.has(index, entity.slot()));
        any && self.contains(entity)
    }

    /// The group of `matcher`. The same matcher always gives the same group.
    #[track_caller]
    pub fn group(&mut self, matcher: Matcher<C>) -> Group<C> {
        self.try_group(matcher).or_panic()
    }

    /// Like [`group`](Self::group), but returns the error if an edit that a handler queues is refused.
    pub fn try_group(&mut self, matcher: Matcher<C>) -> Result<Group<C>, Error> {
        self.catch_up()?;
        let (group, new) = self.groups.get_or_create(matcher);
        if new {
            self.fire_context(Kind::GroupCreated, Event { group: Some(group), ..Event::of(Entity::DANGLING) });
            self.finish()?;
        }
        Ok(group)
    }

    /// Every group, in the order created.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Group<C>> {
        self.groups.handles()
    }

    /// The entities that a group or a matcher selects: to count, list, test or get the single one.
    #[inline]
    #[track_caller]
    pub fn members<'a>(&'a self, selection: impl Selection<'a, C>) -> Members<'a, C> {
        Members { storage: &self.storage, matcher: selection.resolve(self) }
    }

    /// Calls `visit` for each member of a group or a matcher, and lets it change anything.
    ///
    /// It visits the members that there were at the start, but skips those destroyed since.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component, Clone)] struct Health(i32);
    /// # context!(Game: Health);
    /// # let mut game = Context::<Game>::new();
    /// # game.spawn_batch([Health(0), Health(3)]);
    /// game.walk(&Matcher::all_of::<Health>(), |game, entity| {
    ///     if game.entity(entity).health().0 <= 0 {
    ///         game.destroy(entity);
    ///     }
    /// });
    /// # assert_eq!(game.len(), 1);
    /// ```
    #[track_caller]
    pub fn walk<'s>(&mut self, selection: impl Selection<'s, C>, mut visit: impl FnMut(&mut Self, Entity<C>)) {
        let mut members = self.scratch.walks.pop().unwrap_or_default();
        members.clear();
        self.list_into(selection.resolve(self), &mut members);
        for &entity in &members {
            if self.contains(entity) {
                visit(self, entity);
            }
        }
        self.scratch.walks.push(members);
    }

    pub(crate) fn list_into(&self, matcher: &Matcher<C>, list: &mut Vec<Entity<C>>) {
        self.members(matcher).iter().for_each(|entity| list.push(entity));
    }

    /// Makes room for `additional` more entities with the components of `L`.
    pub fn reserve<L: ComponentList<C>>(&mut self, additional: usize) {
        self.reserve_listed::<L>(additional);
    }

    fn reserve_listed<L: Listed<C>>(&mut self, additional: usize) {
        self.storage.reserve_slots(additional);
        L::each(&mut |index| self.storage.reserve(index, additional));
    }

    /// Gives back the pooled memory of components, indices and collectors. It changes no handle and no order.
    ///
    /// About 13 bytes stay for each slot that was ever used, since they keep old handles dead.
    #[track_caller]
    pub fn shrink_to_fit(&mut self) {
        self.catch_up().or_panic();
        self.names.shrink_to_fit();
        self.storage.shrink_to_fit();
        self.collectors.shrink_to_fit();
        self.scratch = Scratch::default();
        self.thawed = Thawed::new();
        for index in &mut self.indices {
            index.table.shrink_to_fit();
            index.spare = None;
        }
    }

    /// Makes queries take the portable path although the processor has AVX2, or lets them choose again.
    /// Results are the same; it is for measuring.
    pub fn force_portable(&mut self, portable: bool) {
        self.storage.allow_avx2(!portable);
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
