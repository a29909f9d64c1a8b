//! What each kind of query term matches, and how it makes its items.

use core::mem::MaybeUninit;

use super::tracked::Tracked;
use crate::matching::Pattern;
use crate::schema::terms::{Access, Terms};
use crate::schema::{Component, Entity, Has, RawEntity, Schema, Writable};
use crate::storage::{Handles, Pages, Slots, TypedStorage, is_packed};
use crate::util::bits::{self, BLOCK, locate};

/// What a query hands out for each entity: `&T`, `&mut T`, [`Tracked<T>`], an `Option` of one of those,
/// [`Entity<C>`], or a tuple of up to 12 of all these; tuples may nest.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query over the context `{C}`",
    note = "use `&T`, `&mut T`, `Tracked<T>`, an `Option` of those, `Entity<{C}>`, or a tuple of them"
)]
pub trait QueryData<C: Schema>: Fetch<C> {}

/// What the query `Q` hands out for one entity: `Q` itself, with its borrows lasting for `'a`.
pub type QueryItem<'a, C, Q> = <Q as Fetch<C>>::Item<'a>;

/// A [`QueryData`] that writes nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` writes, so it needs the context mutably",
    note = "use `query` in place of `read`"
)]
pub trait ReadOnly<C: Schema>: QueryData<C> + WritesNothing {}

/// Seals [`ReadOnly`], on which soundness rests.
pub trait WritesNothing {}

impl<T> WritesNothing for &T {}
impl<Q: WritesNothing> WritesNothing for Option<Q> {}
impl<C> WritesNothing for Entity<C> {}

/// # Safety
///
/// `TERMS` names every column that items borrow, with the access they have. `item` borrows only the
/// values of the slot that it is given.
pub unsafe trait Fetch<C: Schema>: Sized {
    type Item<'a>;
    /// What stays the same for the whole query.
    type State<'a>: Copy;
    /// The pointers for one block.
    type Page: Copy;
    /// What a page writes, as a reference that tells the optimiser that nothing else points there.
    type Exclusive<'a>;

    const TERMS: Terms;
    /// Stops the build if the terms alias. The error shows the user's line only if the function that the
    /// user calls reads it, so each does.
    const UNALIASED: () = Self::TERMS.refuse_aliasing::<C>();
    /// Whether `mask` selects only live slots.
    const REQUIRES: bool = false;
    /// Whether losing a component can make an entity match.
    const EXCLUDES: bool = false;
    /// Whether other threads may be writing any column that `TERMS` does not name.
    const CLAIMED: bool = false;
    /// A page that is never read.
    const NO_PAGE: Self::Page;

    fn state(storage: &TypedStorage<C>) -> Self::State<'_>;

    /// The blocks of one summary word that may match.
    #[inline(always)]
    fn candidates(_: &Self::State<'_>, _word: usize) -> u64 {
        u64::MAX
    }

    /// # Safety
    ///
    /// `block` is among the `candidates`.
    #[inline(always)]
    unsafe fn mask(_: &Self::State<'_>, _block: usize) -> u64 {
        u64::MAX
    }

    /// The `mask` of any block.
    #[inline(always)]
    fn matching(state: &Self::State<'_>, block: usize) -> u64 {
        let (word, bit) = locate(block);
        // SAFETY: the block is a candidate.
        if Self::candidates(state, word) & bit != 0 { unsafe { Self::mask(state, block) } } else { 0 }
    }

    /// Adds what `mask` asks for to a pattern.
    fn constrain(_: &mut Pattern) {}

    /// # Safety
    ///
    /// `block` exists, and its `mask` is not zero.
    unsafe fn page(state: &Self::State<'_>, block: usize) -> Self::Page;

    /// # Safety
    ///
    /// `offset` is a live slot in the page's `mask`. During `'a`, the storage's structure stays the same,
    /// nothing else writes what the item reads, and nothing else uses what it writes.
    unsafe fn item<'a>(page: &Self::Page, offset: usize) -> Self::Item<'a>;

    /// # Safety
    ///
    /// No item has been made from `page`, and from now on all are made from a page rebased on the result.
    unsafe fn exclusive<'a>(page: Self::Page) -> Self::Exclusive<'a>;

    /// The same page, with its pointer derived from `exclusive`.
    #[inline(always)]
    fn rebase(page: Self::Page, _exclusive: Self::Exclusive<'_>) -> Self::Page {
        page
    }

    /// Folds the items of a block with few holes. Tuples override it, since a pointer can be `noalias`
    /// only as an argument of its own.
    ///
    /// # Safety
    ///
    /// As for `exclusive`, and as for `item` with every slot in `mask`.
    #[inline(always)]
    unsafe fn fold_block<'a, const AVX2: bool, B, F>(page: Self::Page, mask: u64, initial: B, f: &mut F) -> B
    where
        F: FnMut(B, Self::Item<'a>) -> B,
    {
        // SAFETY: promised by the caller.
        unsafe { <(Self,)>::fold_block::<AVX2, _, _>((page,), mask, initial, &mut |folded, (item,)| f(folded, item)) }
    }
}

/// For a term whose page gains nothing from being exclusive.
macro_rules! shared_page {
    () => {
        type Exclusive<'a> = ();

        #[inline(always)]
        unsafe fn exclusive<'a>(_: Self::Page) -> Self::Exclusive<'a> {}
    };
}
pub(super) use shared_page;

/// The values of one column in one block.
pub struct Page<T> {
    values: *mut T,
    mask: u64,
    marks: *mut u8,
}

impl<T> Clone for Page<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Page<T> {}

impl<T> Page<T> {
    const NONE: Self = Self { values: core::ptr::dangling_mut(), mask: 0, marks: core::ptr::dangling_mut() };
    const PACKED: bool = is_packed(size_of::<T>());

    /// # Safety
    ///
    /// `pages` is of a column of `T`, and its mask for `block` is not zero.
    #[inline(always)]
    unsafe fn of(pages: &Pages<'_>, block: usize) -> Self {
        // SAFETY: a block with values is within `masks` and `starts`, and its page within the arena.
        unsafe {
            let start = *pages.starts.as_ptr().add(block) as usize;
            let mask = *pages.masks.as_ptr().add(block);
            Self { values: pages.values.cast::<T>().add(start), mask, marks: pages.marks.wrapping_add(block * BLOCK) }
        }
    }

    /// # Safety
    ///
    /// `offset` is in the mask.
    #[inline(always)]
    unsafe fn value(&self, offset: usize) -> *mut T {
        let position = if Self::PACKED { (self.mask & ((1 << offset) - 1)).count_ones() as usize } else { offset };
        // SAFETY: every slot in the mask has its value in the page, which is not null.
        unsafe {
            // Or a `for` loop would test each item for being `None`.
            core::hint::assert_unchecked(!self.values.is_null());
            self.values.add(position)
        }
    }
}

/// The items and methods that all terms over one required column of `T` share.
macro_rules! column_term {
    ($access:ident) => {
        type State<'a> = Pages<'a>;
        type Page = Page<T>;

        const TERMS: Terms = Terms::One(C::INDEX, Access::$access);
        const REQUIRES: bool = true;
        const NO_PAGE: Page<T> = Page::NONE;

        #[inline(always)]
        fn state(storage: &TypedStorage<C>) -> Pages<'_> {
            storage.column_of::<T>().pages()
        }

        #[inline(always)]
        fn candidates(pages: &Pages<'_>, word: usize) -> u64 {
            bits::word(pages.summary, word)
        }

        #[inline(always)]
        unsafe fn mask(pages: &Pages<'_>, block: usize) -> u64 {
            // SAFETY: a block in the summary is within `masks`.
            unsafe { *pages.masks.as_ptr().add(block) }
        }

        #[inline(always)]
        fn matching(pages: &Pages<'_>, block: usize) -> u64 {
            bits::word(pages.masks, block)
        }

        fn constrain(pattern: &mut Pattern) {
            pattern.require(C::INDEX);
        }

        #[inline(always)]
        unsafe fn page(pages: &Pages<'_>, block: usize) -> Page<T> {
            // SAFETY: `state` took the column of `T`, and the caller promises the rest.
            unsafe { Page::of(pages, block) }
        }
    };
}

/// For a term that writes `T`.
macro_rules! exclusive_page {
    () => {
        type Exclusive<'a> = &'a mut [MaybeUninit<T>];

        #[inline(always)]
        unsafe fn exclusive<'a>(page: Page<T>) -> Self::Exclusive<'a> {
            let len = if Page::<T>::PACKED || page.mask == 0 { page.mask.count_ones() as usize } else { BLOCK };
            // SAFETY: the page has room for that many values, and the caller uses no other way to them.
            unsafe { &mut *core::ptr::slice_from_raw_parts_mut(page.values.cast(), len) }
        }

        #[inline(always)]
        fn rebase(page: Page<T>, exclusive: Self::Exclusive<'_>) -> Page<T> {
            Page { values: exclusive.as_mut_ptr().cast(), ..page }
        }
    };
}

// SAFETY: it reads the column that `TERMS` names, at the given slot.
unsafe impl<C: Has<T>, T: Component> Fetch<C> for &T {
    type Item<'a> = &'a T;
    column_term!(Read);

    // An argument of its own is known not to alias a written page; a pointer inside `page` is not.
    type Exclusive<'a> = *mut T;

    #[inline(always)]
    unsafe fn exclusive<'a>(page: Page<T>) -> Self::Exclusive<'a> {
        page.values
    }

    #[inline(always)]
    fn rebase(page: Page<T>, values: Self::Exclusive<'_>) -> Page<T> {
        Page { values, ..page }
    }

    #[inline(always)]
    unsafe fn item<'a>(page: &Page<T>, offset: usize) -> Self::Item<'a> {
        // SAFETY: promised by the caller.
        unsafe { &*page.value(offset) }
    }
}

// SAFETY: it writes the column that `TERMS` names, at the given slot.
unsafe impl<C: Has<T>, T: Writable> Fetch<C> for &mut T {
    type Item<'a> = &'a mut T;
    column_term!(Write);
    exclusive_page!();

    #[inline(always)]
    unsafe fn item<'a>(page: &Page<T>, offset: usize) -> Self::Item<'a> {
        // SAFETY: promised by the caller.
        unsafe { &mut *page.value(offset) }
    }
}

// SAFETY: it writes the value and the mark of the given slot, in the column that `TERMS` names.
unsafe impl<C: Has<T>, T: Writable> Fetch<C> for Tracked<'_, T> {
    type Item<'a> = Tracked<'a, T>;
    column_term!(Tracked);
    exclusive_page!();

    #[inline(always)]
    unsafe fn item<'a>(page: &Page<T>, offset: usize) -> Self::Item<'a> {
        // SAFETY: promised by the caller. Every writer covers the marks of its tracked terms first.
        unsafe { Tracked { value: &mut *page.value(offset), written: &mut *page.marks.add(offset) } }
    }
}

/// A term over one column, which may be made optional.
pub trait ColumnTerm<C: Schema>: for<'a> Fetch<C, State<'a> = Pages<'a>> {}

impl<C: Has<T>, T: Component> ColumnTerm<C> for &T {}
impl<C: Has<T>, T: Writable> ColumnTerm<C> for &mut T {}
impl<C: Has<T>, T: Writable> ColumnTerm<C> for Tracked<'_, T> {}

// SAFETY: it borrows what `Q` does, and only where the column has a value.
unsafe impl<C: Schema, Q: ColumnTerm<C>> Fetch<C> for Option<Q> {
    type Item<'a> = Option<Q::Item<'a>>;
    type State<'a> = Pages<'a>;
    type Page = (u64, Q::Page);
    type Exclusive<'a> = Q::Exclusive<'a>;

    const TERMS: Terms = Q::TERMS;
    const NO_PAGE: Self::Page = (0, Q::NO_PAGE);

    #[inline(always)]
    fn state(storage: &TypedStorage<C>) -> Pages<'_> {
        Q::state(storage)
    }

    #[inline(always)]
    unsafe fn page(pages: &Pages<'_>, block: usize) -> Self::Page {
        match bits::word(pages.masks, block) {
            0 => Self::NO_PAGE,
            // SAFETY: the mask is not zero.
            mask => (mask, unsafe { Q::page(pages, block) }),
        }
    }

    #[inline(always)]
    unsafe fn exclusive<'a>((_, page): Self::Page) -> Self::Exclusive<'a> {
        // SAFETY: promised by the caller; that of `NO_PAGE` is empty.
        unsafe { Q::exclusive(page) }
    }

    #[inline(always)]
    fn rebase((mask, page): Self::Page, exclusive: Self::Exclusive<'_>) -> Self::Page {
        (mask, Q::rebase(page, exclusive))
    }

    #[inline(always)]
    unsafe fn item<'a>((mask, page): &Self::Page, offset: usize) -> Self::Item<'a> {
        // SAFETY: the slot is in the mask, and the caller promises the rest.
        if mask >> offset & 1 != 0 { Some(unsafe { Q::item(page, offset) }) } else { None }
    }
}

// SAFETY: it borrows no column.
unsafe impl<C: Schema> Fetch<C> for Entity<C> {
    type Item<'a> = Self;
    type State<'a> = &'a Slots;
    /// The parts of the block's [`Handles`].
    type Page = (u32, *const u32, *const u32);
    shared_page!();

    const TERMS: Terms = Terms::NONE;
    const NO_PAGE: Self::Page = (0, core::ptr::dangling(), core::ptr::dangling());

    #[inline(always)]
    fn state(storage: &TypedStorage<C>) -> &Slots {
        &storage.slots
    }

    #[inline(always)]
    unsafe fn page(slots: &&Slots, block: usize) -> Self::Page {
        let Handles { first, numbers, generations } = slots.handles(block);
        (first, numbers.as_ptr(), generations.as_ptr())
    }

    #[inline(always)]
    unsafe fn item<'a>(&(first, numbers, generations): &Self::Page, offset: usize) -> Self::Item<'a> {
        // SAFETY: both point to 64 numbers, and `offset` is below that.
        unsafe { RawEntity::new(first.wrapping_add(*numbers.add(offset)) as usize, *generations.add(offset)).typed() }
    }
}

impl<C: Has<T>, T: Component> QueryData<C> for &T {}
impl<C: Has<T>, T: Writable> QueryData<C> for &mut T {}
impl<C: Has<T>, T: Writable> QueryData<C> for Tracked<'_, T> {}
impl<C: Schema, Q: QueryData<C> + ColumnTerm<C>> QueryData<C> for Option<Q> {}
impl<C: Schema> QueryData<C> for Entity<C> {}

impl<C: Has<T>, T: Component> ReadOnly<C> for &T {}
impl<C: Schema, Q: ReadOnly<C> + ColumnTerm<C>> ReadOnly<C> for Option<Q> {}
impl<C: Schema> ReadOnly<C> for Entity<C> {}
