//! Terms that narrow a query without borrowing anything.

use core::marker::PhantomData;

use super::term::{Fetch, QueryData, ReadOnly, WritesNothing};
use crate::matching::Pattern;
use crate::schema::terms::Terms;
use crate::schema::{ComponentList, Schema};
use crate::storage::TypedStorage;

/// The query `Q`, for entities that also have every component of `L`; see [`Query::with`](crate::Query::with).
#[derive(Debug)]
pub struct With<Q, L>(PhantomData<(Q, fn() -> L)>);

/// The query `Q`, for entities that have no component of `L`; see [`Query::without`](crate::Query::without).
#[derive(Debug)]
pub struct Without<Q, L>(PhantomData<(Q, fn() -> L)>);

/// The query `Q` of a [`Claim`](super::Claim), beside which only the columns that it names can be read.
pub struct Claimed<Q>(PhantomData<Q>);

/// Everything that a filter leaves to the query that it wraps.
macro_rules! forward_items {
    () => {
        type Item<'a> = Q::Item<'a>;
        type State<'a> = (Q::State<'a>, &'a TypedStorage<C>);
        type Page = Q::Page;
        type Exclusive<'a> = Q::Exclusive<'a>;

        const TERMS: Terms = Q::TERMS;
        const REQUIRES: bool = Q::REQUIRES;
        const NO_PAGE: Q::Page = Q::NO_PAGE;

        #[inline(always)]
        fn state(storage: &TypedStorage<C>) -> Self::State<'_> {
            (Q::state(storage), storage)
        }

        #[inline(always)]
        unsafe fn page(state: &Self::State<'_>, block: usize) -> Q::Page {
            // SAFETY: the filter's mask is within that of `Q`.
            unsafe { Q::page(&state.0, block) }
        }

        #[inline(always)]
        unsafe fn item<'a>(page: &Q::Page, offset: usize) -> Self::Item<'a> {
            // SAFETY: promised by the caller.
            unsafe { Q::item(page, offset) }
        }

        #[inline(always)]
        unsafe fn exclusive<'a>(page: Q::Page) -> Self::Exclusive<'a> {
            // SAFETY: promised by the caller.
            unsafe { Q::exclusive(page) }
        }

        #[inline(always)]
        fn rebase(page: Q::Page, exclusive: Self::Exclusive<'_>) -> Q::Page {
            Q::rebase(page, exclusive)
        }

        #[inline(always)]
        unsafe fn fold_block<'a, const AVX2: bool, B, F>(page: Q::Page, mask: u64, initial: B, f: &mut F) -> B
        where
            F: FnMut(B, Self::Item<'a>) -> B,
        {
            // SAFETY: promised by the caller.
            unsafe { Q::fold_block::<AVX2, _, _>(page, mask, initial, f) }
        }
    };
}

// SAFETY: it borrows what `Q` does, for fewer entities.
unsafe impl<C: Schema, Q: Fetch<C>, L: ComponentList<C>> Fetch<C> for With<Q, L> {
    forward_items!();
    const EXCLUDES: bool = Q::EXCLUDES;

    #[inline(always)]
    fn candidates((state, storage): &Self::State<'_>, word: usize) -> u64 {
        let mut blocks = Q::candidates(state, word);
        L::each(&mut |index| blocks &= storage.column(index).summary(word));
        blocks
    }

    #[inline(always)]
    unsafe fn mask((state, storage): &Self::State<'_>, block: usize) -> u64 {
        // SAFETY: the filter's candidates are among those of `Q`.
        let mut mask = unsafe { Q::mask(state, block) };
        L::each(&mut |index| mask &= storage.column(index).mask(block));
        mask
    }

    fn constrain(pattern: &mut Pattern) {
        Q::constrain(pattern);
        L::each(&mut |index| pattern.require(index));
    }
}

// SAFETY: it borrows what `Q` does, for fewer entities.
unsafe impl<C: Schema, Q: Fetch<C>, L: ComponentList<C>> Fetch<C> for Without<Q, L> {
    forward_items!();
    const EXCLUDES: bool = true;

    #[inline(always)]
    fn candidates((state, _): &Self::State<'_>, word: usize) -> u64 {
        Q::candidates(state, word)
    }

    #[inline(always)]
    unsafe fn mask((state, storage): &Self::State<'_>, block: usize) -> u64 {
        // SAFETY: the filter's candidates are those of `Q`.
        let mut mask = unsafe { Q::mask(state, block) };
        L::each(&mut |index| mask &= !storage.column(index).mask(block));
        mask
    }

    fn constrain(pattern: &mut Pattern) {
        Q::constrain(pattern);
        L::each(&mut |index| pattern.exclude(index));
    }
}

// SAFETY: it borrows what `Q` does.
unsafe impl<C: Schema, Q: Fetch<C>> Fetch<C> for Claimed<Q> {
    forward_items!();
    const EXCLUDES: bool = Q::EXCLUDES;
    const CLAIMED: bool = true;

    fn candidates((state, _): &Self::State<'_>, word: usize) -> u64 {
        Q::candidates(state, word)
    }

    unsafe fn mask((state, _): &Self::State<'_>, block: usize) -> u64 {
        // SAFETY: its candidates are those of `Q`.
        unsafe { Q::mask(state, block) }
    }
}

impl<C: Schema, Q: QueryData<C>> QueryData<C> for Claimed<Q> {}
impl<C: Schema, Q: QueryData<C>, L: ComponentList<C>> QueryData<C> for With<Q, L> {}
impl<C: Schema, Q: QueryData<C>, L: ComponentList<C>> QueryData<C> for Without<Q, L> {}
impl<C: Schema, Q: ReadOnly<C>, L: ComponentList<C>> ReadOnly<C> for With<Q, L> {}
impl<C: Schema, Q: ReadOnly<C>, L: ComponentList<C>> ReadOnly<C> for Without<Q, L> {}

impl<Q: WritesNothing, L> WritesNothing for With<Q, L> {}
impl<Q: WritesNothing, L> WritesNothing for Without<Q, L> {}
