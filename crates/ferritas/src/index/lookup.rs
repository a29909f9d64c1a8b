//! Asking an index.

use core::fmt;
use core::iter::FusedIterator;
use core::marker::PhantomData;

use super::hashed::{HashedTable, KeyLike};
use super::members::Members;
use super::registry::{IndexEntry, Indices};
use super::table::{Values, entity};
use crate::schema::{Entity, Error, ErrorKind, Has, Indexed, Key, OrPanic, Schema};
use crate::storage::Slots;
use crate::util::const_text::ConstText;
use crate::util::prelude::*;

/// An index with computed keys, made by [`Context::add_index`](crate::Context::add_index) and used with
/// [`Context::lookup`](crate::Context::lookup).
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
    pub(crate) fn new(values: Values<'a>) -> Self {
        Self { values, schema: PhantomData }
    }

    /// The entity's `T`, if it has one.
    pub fn get<T: Key>(&self) -> Option<&'a T>
    where
        C: Has<T>,
    {
        (self.values)(C::INDEX)?.downcast()
    }
}

impl<C> fmt::Debug for Keys<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Keys").finish_non_exhaustive()
    }
}

impl<C: Schema, K: 'static> Index<C, K> {
    pub(crate) const fn new(position: usize, fingerprint: u32) -> Self {
        Self { position, fingerprint, types: PhantomData }
    }

    #[inline]
    #[track_caller]
    fn table(self, indices: &Indices) -> (&IndexEntry, &HashedTable<K>) {
        let Some(found) = indices.table(self.position, self.fingerprint) else { foreign_index(C::NAME) };
        found
    }

    #[inline]
    #[track_caller]
    pub(crate) fn lookup<'a>(
        self,
        indices: &'a Indices,
        slots: &'a Slots,
        key: &(impl KeyLike<K> + ?Sized),
    ) -> Lookup<'a, C> {
        let (index, table) = self.table(indices);
        let (members, len) = table.members(key).unwrap_or_default();
        Lookup { slots, index, members, len, schema: PhantomData }
    }
}

#[cold]
#[track_caller]
fn foreign_index(context: &str) -> ! {
    panic!("the index belongs to another instance of {context}. Make one for this instance with `add_index`.")
}

/// The `N`th index that `T` declares.
pub(crate) const fn declared<C: Has<T>, T: Indexed<N>, const N: usize>() -> Index<C, T::Key> {
    Index::new(first_declared::<C>(C::INDEX) + N, 0)
}

/// The position of the first index that the component in `column` declares.
pub(crate) const fn first_declared<C: Schema>(column: usize) -> usize {
    let (mut position, mut earlier) = (0, 0);
    while earlier < column {
        position += C::COMPONENTS[earlier].indices.len();
        earlier += 1;
    }
    position
}

/// The one entity that has `key` in the `N`th index that `T` declares.
#[inline]
#[track_caller]
pub(crate) fn sole_declared<C: Has<T>, T: Indexed<N>, const N: usize>(
    indices: &Indices,
    slots: &Slots,
    key: &(impl KeyLike<T::Key> + ?Sized),
) -> Option<Entity<C>> {
    let index = const { declared::<C, T, N>() };
    if const { T::META.indices[N].primary } {
        Some(index.table(indices).1.sole(key)?.typed())
    } else {
        index.lookup(indices, slots, key).single()
    }
}

/// The entities that have one key of an index, in the order of their handles.
#[must_use = "iterators are lazy and do nothing unless consumed"]
pub struct Lookup<'a, C> {
    slots: &'a Slots,
    index: &'a IndexEntry,
    members: Members<'a>,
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
        let number = self.members.next()?;
        self.len -= 1;
        Some(entity(self.slots, number).typed())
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

/// The one entity of `entities`, if any. `condition` says what they have in common.
#[inline]
pub(crate) fn only<C: Schema>(
    mut entities: impl Iterator<Item = Entity<C>>,
    condition: impl FnOnce() -> String,
) -> Result<Option<Entity<C>>, Error> {
    let first = entities.next();
    match entities.next() {
        None => Ok(first),
        Some(_) => Err(several(C::NAME, entities.count() + 2, &condition())),
    }
}

#[cold]
fn several(context: &str, count: usize, condition: &str) -> Error {
    let message =
        format!("cannot get a single {context} entity: {count} entities {condition}. Iterate over them instead.");
    Error::new(ErrorKind::SeveralEntities, message)
}

#[track_caller]
pub(crate) const fn refuse_several<T: Indexed>() {
    if matches!(T::META.indices, [_, second, ..] if !second.ordered) {
        let fix = "` has several indices. Say which with a named lookup, as in `entities_with_seat_row`.";
        ConstText::refuse(&["`", T::NAME, fix]);
    }
}
