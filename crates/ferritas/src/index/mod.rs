//! Finding entities by the values of their components.

mod table;

use std::any::Any;
use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::sync::Arc;

use foldhash::fast::FixedState;

pub(crate) use table::{AnyTable, Values};
use table::{Found, Span, Table};

use crate::bits::{Ones, ones};
use crate::component::{Indexed, Key};
use crate::context::Context;
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::group::only;
use crate::matcher::Matcher;
use crate::pattern::{Pattern, insert};
use crate::storage::{Has, Schema, Slots, TaggedTable};

/// A key, or a borrowed form of it, such as `str` for `String`.
pub trait KeyLike<K>: Compare<K> {}

pub trait Compare<K>: Hash {
    fn is(&self, key: &K) -> bool;
}

impl<K: Borrow<Q>, Q: Hash + Eq + ?Sized> Compare<K> for Q {
    #[inline(always)]
    fn is(&self, key: &K) -> bool {
        self == key.borrow()
    }
}

impl<K: Borrow<Q>, Q: Hash + Eq + ?Sized> KeyLike<K> for Q {}

/// An index that an attribute of a component declares.
#[doc(hidden)]
pub struct IndexDecl {
    /// The field that it is keyed on, if not the whole component.
    field: Option<&'static str>,
    primary: bool,
    make: fn(component: usize, primary: bool) -> Box<dyn AnyTable>,
}

#[doc(hidden)]
impl IndexDecl {
    pub const fn of<T: Indexed<N>, const N: usize>(field: Option<&'static str>, primary: bool) -> Self {
        Self { field, primary, make: declared_table::<T, N> }
    }
}

fn declared_table<T: Indexed<N>, const N: usize>(component: usize, primary: bool) -> Box<dyn AnyTable> {
    Box::new(Table::<T::Key>::new(
        primary,
        Arc::new(move |values, found| {
            if let Some(value) = values(component).and_then(|value| value.downcast::<T>()) {
                found(Found::Borrowed(value.key()));
            }
        }),
    ))
}

/// One index of a context.
pub(crate) struct IndexSlot {
    pub(crate) name: String,
    /// The entities that it covers.
    pub(crate) pattern: Pattern,
    pub(crate) primary: bool,
    /// Of the matcher and the key function, to tell an index of another context. Zero if declared.
    fingerprint: u32,
    pub(crate) table: TaggedTable,
    /// For building a new state aside, in a restore or a check.
    pub(crate) spare: Option<TaggedTable>,
}

impl IndexSlot {
    /// The indices that the components of `C` declare, each with its component, in declared order.
    pub(crate) fn declared<C: Schema>() -> impl Iterator<Item = (usize, Self)> {
        C::components().iter().flat_map(|info| {
            info.indices.iter().map(move |declared| {
                let name = declared.field.map_or(info.name().to_owned(), |field| format!("{}.{field}", info.name()));
                let mut pattern = Pattern::default();
                insert(&mut pattern.all, info.index());
                let table = TaggedTable::new((declared.make)(info.index(), declared.primary));
                (info.index(), Self { name, pattern, primary: declared.primary, fingerprint: 0, table, spare: None })
            })
        })
    }

    /// The empty spare table.
    pub(crate) fn spare(&mut self) -> &mut dyn AnyTable {
        let spare = self.spare.get_or_insert_with(|| TaggedTable::new(self.table.sibling()));
        spare.clear();
        &mut **spare
    }
}

/// An index with computed keys, made by [`Context::add_index`] and used with [`Context::lookup`].
///
/// It lasts as long as its context, and belongs to it as a [`Group`](crate::Group) does.
pub struct Index<C, K> {
    position: usize,
    fingerprint: u32,
    types: PhantomData<fn() -> (C, K)>,
}

impl<C, K> Clone for Index<C, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, K> Copy for Index<C, K> {}

impl<C: Schema, K> fmt::Debug for Index<C, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} index {}", C::NAME, self.position)
    }
}

/// What the key function of an index may see of an entity: its [`Key`] components.
pub struct Keys<'a, C> {
    values: Values<'a>,
    schema: PhantomData<fn() -> C>,
}

impl<'a, C: Schema> Keys<'a, C> {
    /// The entity's `T`, if it has one.
    pub fn get<T: Key>(&self) -> Option<&'a T>
    where
        C: Has<T>,
    {
        (self.values)(C::INDEX)?.downcast()
    }
}

/// The entities that have one key of an index, in the order in which a query would list them.
#[must_use = "iterators are lazy and do nothing unless consumed"]
pub struct Lookup<'a, C> {
    slots: &'a Slots,
    index: &'a IndexSlot,
    spans: std::slice::Iter<'a, Span>,
    current: Ones,
    len: usize,
    schema: PhantomData<fn() -> C>,
}

impl<C: Schema> Lookup<'_, C> {
    /// The only entity, or `None` if there is none.
    ///
    /// # Panics
    ///
    /// If there are several.
    #[track_caller]
    pub fn single(self) -> Option<Entity<C>> {
        self.try_single().or_panic()
    }

    /// Like [`single`](Self::single), but returns the error.
    pub fn try_single(self) -> Result<Option<Entity<C>>, Error> {
        let index = self.index;
        only(self, || format!("have that key in the index {}", index.name))
    }

    /// Whether no entity is left.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<C> Iterator for Lookup<'_, C> {
    type Item = Entity<C>;

    #[inline]
    fn next(&mut self) -> Option<Entity<C>> {
        loop {
            if let Some(slot) = self.current.next() {
                self.len -= 1;
                return Some(self.slots.entity(slot).typed());
            }
            let span = self.spans.next()?;
            self.current = ones(span.block as usize, span.mask);
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl<C> ExactSizeIterator for Lookup<'_, C> {}
impl<C> FusedIterator for Lookup<'_, C> {}

impl<C> fmt::Debug for Lookup<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lookup").field("index", &self.index.name).field("len", &self.len).finish()
    }
}

/// The `nth` index that the component at `index` declares.
const fn declared<C: Schema, K>(index: usize, nth: usize) -> Index<C, K> {
    let (mut position, mut earlier) = (nth, 0);
    while earlier < index {
        position += C::COMPONENTS[earlier].indices.len();
        earlier += 1;
    }
    Index { position, fingerprint: 0, types: PhantomData }
}

impl<C: Schema> Context<C> {
    /// The entities whose `T` has this key. With several indices on `T` it fails to build: use their named lookups.
    #[inline]
    pub fn entities_with<T: Indexed>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Lookup<'_, C>
    where
        C: Has<T>,
    {
        const { refuse_several::<T>() };
        entities_with::<C, T, 0>(self, key)
    }

    /// The one entity whose `T` has this key, which is what a primary index guarantees.
    ///
    /// # Panics
    ///
    /// If the index is not primary and there are several; [`Lookup::try_single`] returns that error.
    #[inline]
    #[track_caller]
    pub fn entity_with<T: Indexed>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Option<Entity<C>>
    where
        C: Has<T>,
    {
        const { refuse_several::<T>() };
        entity_with::<C, T, 0>(self, key)
    }

    /// Indexes the members of `matcher` by a key computed from their [`Key`] components.
    ///
    /// Several entities may have one key. `key` must depend on nothing but its argument; it runs
    /// whenever a member's key component changes.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// #[derive(Component, Clone)]
    /// #[component(key)]
    /// struct Position { x: i32, y: i32 }
    /// context!(Game: Position);
    ///
    /// let mut game = Context::<Game>::new();
    /// let by_row = game.add_index(Matcher::all_of::<Position>(), |piece| piece.position().y);
    /// let pawn = game.spawn(Position { x: 4, y: 1 });
    /// game.modify(pawn, |position: &mut Position| position.y += 2);
    ///
    /// assert!(game.lookup(by_row, &1).is_empty());
    /// assert_eq!(game.lookup(by_row, &3).single(), Some(pawn));
    /// ```
    pub fn add_index<K>(
        &mut self,
        matcher: Matcher<C>,
        key: impl Fn(Keys<'_, C>) -> K + Send + Sync + 'static,
    ) -> Index<C, K>
    where
        K: Hash + Eq + Clone + Send + Sync + 'static,
    {
        self.add_multi_index(matcher, move |entity| [key(entity)])
    }

    /// Like [`add_index`](Self::add_index), with any number of keys for an entity: the cells it covers, say.
    pub fn add_multi_index<K, I>(
        &mut self,
        matcher: Matcher<C>,
        keys: impl Fn(Keys<'_, C>) -> I + Send + Sync + 'static,
    ) -> Index<C, K>
    where
        K: Hash + Eq + Clone + Send + Sync + 'static,
        I: IntoIterator<Item = K>,
    {
        let fingerprint = FixedState::default().hash_one((&matcher, Any::type_id(&keys))) as u32;
        let table = Box::new(Table::<K>::new(
            false,
            Arc::new(move |values, found| {
                keys(Keys { values, schema: PhantomData }).into_iter().for_each(|key| found(Found::Owned(key)));
            }),
        ));
        let name = format!("over {matcher}");
        let position = self.install_index(IndexSlot {
            name,
            pattern: matcher.pattern,
            primary: false,
            fingerprint,
            table: TaggedTable::new(table),
            spare: None,
        });
        Index { position, fingerprint, types: PhantomData }
    }

    /// The entities that have `key` in an index made by [`add_index`](Self::add_index).
    #[inline]
    #[track_caller]
    pub fn lookup<K: 'static>(&self, index: Index<C, K>, key: &(impl KeyLike<K> + ?Sized)) -> Lookup<'_, C> {
        let (slot, table) = self.table(index);
        let (spans, len) = table.members(key);
        Lookup {
            slots: &self.storage.slots,
            index: slot,
            spans: spans.iter(),
            current: ones(0, 0),
            len,
            schema: PhantomData,
        }
    }

    #[inline]
    #[track_caller]
    fn table<K: 'static>(&self, index: Index<C, K>) -> (&IndexSlot, &Table<K>) {
        let slot = self.indices.get(index.position).filter(|slot| slot.fingerprint == index.fingerprint);
        match slot.and_then(|slot| Some((slot, slot.table.downcast()?))) {
            Some(found) => found,
            None => foreign_index(C::NAME),
        }
    }
}

#[cold]
#[track_caller]
fn foreign_index(context: &str) -> ! {
    panic!("the index belongs to another instance of {context}. Make one for this instance with `add_index`.")
}

#[inline]
#[doc(hidden)]
pub fn entities_with<'a, C: Has<T>, T: Indexed<N>, const N: usize>(
    context: &'a Context<C>,
    key: &(impl KeyLike<T::Key> + ?Sized),
) -> Lookup<'a, C> {
    context.lookup(const { declared::<C, T::Key>(C::INDEX, N) }, key)
}

#[inline]
#[track_caller]
#[doc(hidden)]
pub fn entity_with<C: Has<T>, T: Indexed<N>, const N: usize>(
    context: &Context<C>,
    key: &(impl KeyLike<T::Key> + ?Sized),
) -> Option<Entity<C>> {
    if const { T::META.indices[N].primary } {
        let (_, table) = context.table(const { declared::<C, T::Key>(C::INDEX, N) });
        table.sole(key).map(|entity| entity.typed())
    } else {
        entities_with::<C, T, N>(context, key).single()
    }
}

impl<C> std::fmt::Debug for Keys<'_, C> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Keys").finish_non_exhaustive()
    }
}

#[track_caller]
const fn refuse_several<T: Indexed>() {
    if T::META.indices.len() > 1 {
        let cure = "` has several indices. Say which with a named lookup, as in `entities_with_seat_row`.";
        crate::text::ConstText::refuse(&["`", T::NAME, cure]);
    }
}
