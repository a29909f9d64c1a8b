//! Tuples of query terms.

use super::block;
use super::term::{Fetch, QueryData, ReadOnly, WritesNothing, shared_page};
use crate::matching::Pattern;
use crate::schema::Schema;
use crate::schema::terms::{Terms, for_tuples};
use crate::storage::TypedStorage;

macro_rules! fetch_tuple {
    () => {};
    ($($type:ident $value:ident)+) => {
        // SAFETY: it borrows what its elements do, and its mask is within each of theirs.
        unsafe impl<C: Schema, $($type: Fetch<C>),+> Fetch<C> for ($($type,)+) {
            type Item<'a> = ($($type::Item<'a>,)+);
            type State<'a> = ($($type::State<'a>,)+);
            type Page = ($($type::Page,)+);
            shared_page!();

            const TERMS: Terms = Terms::Many(&[$($type::TERMS),+]);
            const REQUIRES: bool = $($type::REQUIRES)||+;
            const EXCLUDES: bool = $($type::EXCLUDES)||+;
            const NO_PAGE: Self::Page = ($($type::NO_PAGE,)+);

            #[inline(always)]
            fn state(storage: &TypedStorage<C>) -> Self::State<'_> {
                ($($type::state(storage),)+)
            }

            #[inline(always)]
            fn candidates(($($value,)+): &Self::State<'_>, word: usize) -> u64 {
                $($type::candidates($value, word))&+
            }

            #[inline(always)]
            unsafe fn mask(($($value,)+): &Self::State<'_>, block: usize) -> u64 {
                // SAFETY: a candidate of the tuple is one of each element.
                unsafe { $($type::mask($value, block))&+ }
            }

            #[inline(always)]
            fn matching(($($value,)+): &Self::State<'_>, block: usize) -> u64 {
                $($type::matching($value, block))&+
            }

            fn constrain(pattern: &mut Pattern) {
                $($type::constrain(pattern);)+
            }

            #[inline(always)]
            unsafe fn page(($($value,)+): &Self::State<'_>, block: usize) -> Self::Page {
                // SAFETY: if the tuple's mask is not zero, no element's is.
                unsafe { ($($type::page($value, block),)+) }
            }

            #[inline(always)]
            unsafe fn item<'a>(($($value,)+): &Self::Page, offset: usize) -> Self::Item<'a> {
                // SAFETY: promised by the caller, who has refused tuples whose elements alias.
                unsafe { ($($type::item($value, offset),)+) }
            }

            #[inline(always)]
            unsafe fn fold_block<'a, const AVX2: bool, B, F>(page: Self::Page, mask: u64, initial: B, f: &mut F) -> B
            where
                F: FnMut(B, Self::Item<'a>) -> B,
            {
                // The user's closure must be inlined into `run` before `run` is into its caller, or `noalias` is
                // lost; hence not `inline(always)`. With a copy for each path it has one caller, and is inlined anyway.
                #[inline]
                #[allow(clippy::too_many_arguments, non_snake_case)]
                unsafe fn run<'a, const AVX2: bool, C: Schema, $($type: Fetch<C>,)+ B, F: FnMut(B, ($($type::Item<'a>,)+)) -> B>(
                    $($type: $type::Exclusive<'a>,)+
                    ($($value,)+): ($($type::Page,)+),
                    mask: u64,
                    initial: B,
                    f: &mut F,
                ) -> B {
                    let page = ($($type::rebase($value, $type),)+);
                    // SAFETY: promised by the caller of `fold_block`.
                    unsafe { block::fold_dense::<AVX2, C, ($($type,)+), B, F>(page, mask, initial, f) }
                }
                // Called through a pointer, so that LLVM inlines it and not rustc, which would lose `noalias`.
                let run: unsafe fn($($type::Exclusive<'a>,)+ Self::Page, u64, B, &mut F) -> B =
                    run::<AVX2, C, $($type,)+ B, F>;
                let ($($value,)+) = page;
                // SAFETY: promised by the caller.
                unsafe { run($($type::exclusive($value),)+ page, mask, initial, f) }
            }
        }

        impl<C: Schema, $($type: QueryData<C>),+> QueryData<C> for ($($type,)+) {}
        impl<C: Schema, $($type: ReadOnly<C>),+> ReadOnly<C> for ($($type,)+) {}
        impl<$($type: WritesNothing),+> WritesNothing for ($($type,)+) {}
    };
}
for_tuples!(fetch_tuple);
