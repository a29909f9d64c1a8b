//! What generated accessors call. Each accessor is a default method that needs one of these traits.
#![doc(hidden)]

use core::ops::RangeBounds;

use super::Context;
use super::builder::EntityBuilder;
use super::entity_ref::{EntityMut, EntityRef};
use super::read_access::{Lend, Lent};
use super::refusal::Verb;
use super::unique::no_unique;
use crate::index::{KeyLike, Keys, Lookup, OrderedLookup, declared, first_declared, sole_declared};
use crate::schema::{Component, Entity, Flag, Has, Indexed, Key, Schema, Unique, fail};

/// The types that carry the accessors of an ordinary component.
pub trait Carrier: Sized {}

/// The types that carry the accessors of a unique component.
pub trait UniqueCarrier: Sized {}

impl<C: Schema> Carrier for EntityRef<'_, C> {}
impl<C: Schema> Carrier for EntityMut<'_, C> {}
impl<C: Schema> Carrier for EntityBuilder<'_, C> {}
impl<C: Schema> Carrier for Keys<'_, C> {}
impl<T: Carrier> UniqueCarrier for T {}
impl<C: Schema> UniqueCarrier for Context<C> {}

#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be read from `{Self}`",
    note = "read it from `context.entity(handle)`"
)]
pub trait Holds<T> {
    fn holds(&self) -> bool;
}

/// Lends a `T` for `'r` to whoever borrows `Self` for `'s`.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be read from `{Self}`",
    note = "read it from `context.entity(handle)`"
)]
pub trait Reads<'s, 'r, T> {
    fn lend(&'s self) -> &'r T;
}

#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be written through `{Self}`",
    note = "use `context.entity_mut(handle)`, or the `with_` form on a builder"
)]
pub trait Writes<T> {
    fn add(&mut self, value: T);
    fn replace(&mut self, value: T);
    fn modify(&mut self, edit: impl FnOnce(&mut T));
    fn remove(&mut self);
    fn set(&mut self, on: bool)
    where
        T: Flag;
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a builder", note = "start one with `context.build()`")]
pub trait Builds<T> {
    fn with(self, value: T) -> Self;
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a context", note = "call this on the context")]
pub trait Owns<T> {
    type Schema;

    fn owner(&self) -> Option<Entity<Self::Schema>>;
}

/// Asks the `nth` index of `T`, which is ordered by `K`.
#[inline]
pub fn ordered_lookup<C: Has<T>, T: Component, K: Ord + 'static>(
    context: &(impl Finds<C> + ?Sized),
    nth: usize,
    range: impl RangeBounds<K>,
) -> OrderedLookup<'_, C, K> {
    let Lent { values, registries } = context.lend();
    OrderedLookup::new(registries.indices, values.slots(), const { first_declared::<C>(C::INDEX) } + nth, 0, range)
}

/// The types that carry named lookups. `N` counts the indices of `T`.
pub trait Finds<C: Schema>: Lend<C> {
    fn all<T: Indexed<N>, const N: usize>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Lookup<'_, C>
    where
        C: Has<T>;

    fn one<T: Indexed<N>, const N: usize>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Option<Entity<C>>
    where
        C: Has<T>;
}

impl<C: Schema> Finds<C> for Context<C> {
    #[inline]
    fn all<T: Indexed<N>, const N: usize>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Lookup<'_, C>
    where
        C: Has<T>,
    {
        self.lookup(const { declared::<C, T, N>() }, key)
    }

    #[inline]
    fn one<T: Indexed<N>, const N: usize>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Option<Entity<C>>
    where
        C: Has<T>,
    {
        sole_declared::<C, T, N>(&self.core.indices, &self.core.storage.slots, key)
    }
}

impl<C: Has<T>, T: Component> Holds<T> for EntityRef<'_, C> {
    #[inline(always)]
    fn holds(&self) -> bool {
        self.has::<T>()
    }
}

impl<'a: 'r, 'r, C: Has<T>, T: Component> Reads<'_, 'r, T> for EntityRef<'a, C> {
    #[inline(always)]
    #[track_caller]
    fn lend(&self) -> &'r T {
        match self.get() {
            Some(value) => value,
            None => fail(self.context.core.refuse_state(Verb::Read, C::INDEX, self.handle().raw)),
        }
    }
}

impl<C: Has<T>, T: Component> Holds<T> for EntityMut<'_, C> {
    #[inline(always)]
    fn holds(&self) -> bool {
        self.has::<T>()
    }
}

impl<'s: 'r, 'r, C: Has<T>, T: Component> Reads<'s, 'r, T> for EntityMut<'_, C> {
    #[inline(always)]
    #[track_caller]
    fn lend(&'s self) -> &'r T {
        self.context.entity(self.handle()).lend()
    }
}

impl<C: Has<T>, T: Component> Writes<T> for EntityMut<'_, C> {
    #[inline(always)]
    #[track_caller]
    fn add(&mut self, value: T) {
        EntityMut::add(self, value);
    }

    #[inline(always)]
    #[track_caller]
    fn replace(&mut self, value: T) {
        EntityMut::replace(self, value);
    }

    #[inline(always)]
    #[track_caller]
    fn modify(&mut self, edit: impl FnOnce(&mut T)) {
        EntityMut::modify(self, edit);
    }

    #[inline(always)]
    #[track_caller]
    fn remove(&mut self) {
        EntityMut::remove::<T>(self);
    }

    #[inline(always)]
    #[track_caller]
    fn set(&mut self, on: bool)
    where
        T: Flag,
    {
        EntityMut::set::<T>(self, on);
    }
}

impl<C: Has<T>, T: Component> Builds<T> for EntityBuilder<'_, C> {
    #[inline]
    fn with(self, value: T) -> Self {
        EntityBuilder::with(self, value)
    }
}

impl<C: Has<T>, T: Key> Holds<T> for Keys<'_, C> {
    fn holds(&self) -> bool {
        self.get::<T>().is_some()
    }
}

impl<'a: 'r, 'r, C: Has<T>, T: Key> Reads<'_, 'r, T> for Keys<'a, C> {
    #[track_caller]
    fn lend(&self) -> &'r T {
        match self.get() {
            Some(value) => value,
            None => panic!(
                "an index of {} read {} of an entity that has none. Name it in the index's matcher.",
                C::NAME,
                T::NAME
            ),
        }
    }
}

impl<C: Has<T>, T: Unique> Holds<T> for Context<C> {
    #[inline]
    fn holds(&self) -> bool {
        self.unique::<T>().is_some()
    }
}

impl<'s: 'r, 'r, C: Has<T>, T: Unique> Reads<'s, 'r, T> for Context<C> {
    #[inline]
    #[track_caller]
    fn lend(&'s self) -> &'r T {
        match self.unique() {
            Some(value) => value,
            None => fail(no_unique(C::NAME, T::NAME, "read")),
        }
    }
}

impl<C: Has<T>, T: Unique> Writes<T> for Context<C> {
    #[track_caller]
    fn add(&mut self, value: T) {
        self.set_unique(value);
    }

    #[track_caller]
    fn replace(&mut self, value: T) {
        self.replace_unique(value);
    }

    #[track_caller]
    fn modify(&mut self, edit: impl FnOnce(&mut T)) {
        self.modify_unique(edit);
    }

    #[track_caller]
    fn remove(&mut self) {
        self.remove_unique::<T>();
    }

    #[track_caller]
    fn set(&mut self, on: bool)
    where
        T: Flag,
    {
        match (self.unique_entity::<T>(), on) {
            (None, true) => _ = self.set_unique(T::value()),
            (Some(_), false) => self.remove_unique::<T>(),
            _ => {}
        }
    }
}

impl<C: Has<T>, T: Unique> Owns<T> for Context<C> {
    type Schema = C;

    #[inline]
    fn owner(&self) -> Option<Entity<C>> {
        self.unique_entity::<T>()
    }
}
