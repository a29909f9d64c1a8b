//! Reading and writing the components of the entities in a list, such as a batch.
//!
//! Each step is done for up to a block's worth of entities before the next. Every loop is then short, so
//! that its cache misses overlap.

use core::iter::FusedIterator;
use core::mem::MaybeUninit;

use super::block;
use super::split::prepare;
use super::term::{QueryData, QueryItem, ReadOnly};
use crate::schema::{Entity, RawEntity, Schema};
use crate::storage::{EntityList, Slot, Span, Storage, TypedStorage};
use crate::util::bits::BLOCK;

/// The slot of `entity`, if it is alive and matches.
#[inline(always)]
pub(super) fn find<C: Schema, Q: QueryData<C>>(
    storage: &Storage,
    state: &Q::State<'_>,
    entity: RawEntity,
) -> Option<Slot> {
    if_matching::<C, Q>(state, storage.slots.find(entity)?)
}

#[inline(always)]
fn if_matching<C: Schema, Q: QueryData<C>>(state: &Q::State<'_>, slot: Slot) -> Option<Slot> {
    if Q::matching(state, slot.block()) & slot.bit() != 0 { Some(slot) } else { None }
}

/// # Safety
///
/// `slot` is live and matches `Q`, and the rest is as for [`Fetch::item`](super::term::Fetch::item).
#[inline(always)]
pub(super) unsafe fn item_at<'a, C: Schema, Q: QueryData<C>>(state: &Q::State<'_>, slot: Slot) -> QueryItem<'a, C, Q> {
    // SAFETY: promised by the caller.
    unsafe { Q::item(&Q::page(state, slot.block()), slot.offset()) }
}

/// Reads the items of a list of entities.
pub(crate) struct Listed<'a, 'e, C: Schema, Q: ReadOnly<C>> {
    storage: &'a TypedStorage<C>,
    state: Q::State<'a>,
    entities: &'e [Entity<C>],
    spans: &'e [Span],
    position: usize,
    /// Whether generations need no check. Soundness does not rest on it: it is set only if `Q` matches no vacant slot.
    in_place: bool,
}

impl<'a, 'e, C: Schema, Q: ReadOnly<C>> Listed<'a, 'e, C, Q> {
    #[inline(always)]
    pub(crate) fn new(storage: &'a TypedStorage<C>, list: &'e (impl EntityList<C> + ?Sized)) -> Self {
        let in_place = Q::REQUIRES && list.are_all_in_place(&storage.slots);
        Self { storage, state: Q::state(storage), entities: list.handles(), spans: list.spans(), position: 0, in_place }
    }

    #[inline(always)]
    fn item(&self, entity: Entity<C>) -> Option<QueryItem<'a, C, Q>> {
        let slot = if self.in_place { Slot::at(entity.raw.number()) } else { self.storage.slots.find(entity.raw)? };
        let slot = if_matching::<C, Q>(&self.state, slot)?;
        // SAFETY: the entity matches. `Q` only reads, from a storage that is borrowed.
        Some(unsafe { item_at::<C, Q>(&self.state, slot) })
    }

    #[inline(always)]
    fn fold_scattered<B>(&self, chunk: &[Entity<C>], initial: B, f: impl FnMut(B, QueryItem<'a, C, Q>) -> B) -> B {
        let (mut items, mut count) = ([const { MaybeUninit::uninit() }; BLOCK], 0);
        for &entity in chunk {
            if let Some(item) = self.item(entity) {
                items[count % BLOCK].write(item);
                count += 1;
            }
        }
        // SAFETY: the first `count` items were written, and each is read once.
        items[..count].iter().map(|item| unsafe { item.assume_init_read() }).fold(initial, f)
    }

    #[inline(always)]
    fn can_take_as_block(&self, span: &Span) -> bool {
        span.start >= self.position && (self.in_place || span.is_current(&self.storage.slots))
    }

    #[inline(always)]
    fn fold_all<B, F: FnMut(B, QueryItem<'a, C, Q>) -> B>(mut self, mut folded: B, mut f: F) -> B {
        let mut spans = self.spans.iter();
        loop {
            let span = spans.next();
            if span.is_some_and(|span| !self.can_take_as_block(span)) {
                continue;
            }
            let scattered = &self.entities[self.position..span.map_or(self.entities.len(), |span| span.start)];
            for chunk in scattered.chunks(BLOCK) {
                folded = self.fold_scattered(chunk, folded, &mut f);
            }
            let Some(span) = span else { return folded };
            self.position = span.end();
            let mask = span.mask & Q::matching(&self.state, span.block);
            if mask != 0 {
                // SAFETY: the slots match, and are live: the span is current, or `Q` matches no vacant slot. `Q` only
                // reads, from a storage that is borrowed.
                folded =
                    unsafe { block::fold_read::<C, Q, B, F>(Q::page(&self.state, span.block), mask, folded, &mut f) };
            }
        }
    }
}

impl<'a, C: Schema, Q: ReadOnly<C>> Iterator for Listed<'a, '_, C, Q> {
    type Item = QueryItem<'a, C, Q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let entity = *self.entities.get(self.position)?;
            self.position += 1;
            if let Some(item) = self.item(entity) {
                return Some(item);
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.entities.len() - self.position))
    }

    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, initial: B, f: F) -> B {
        self.storage.vectors.run(
            #[inline(always)]
            move || self.fold_all(initial, f),
        )
    }
}

impl<C: Schema, Q: ReadOnly<C>> FusedIterator for Listed<'_, '_, C, Q> {}

/// The items of several entities at once, unless one is dead, does not match or is given twice.
#[inline]
pub(crate) fn items_of<C: Schema, Q: QueryData<C>, const N: usize>(
    storage: &mut TypedStorage<C>,
    entities: [Entity<C>; N],
) -> Option<[QueryItem<'_, C, Q>; N]> {
    prepare::<C, Q>(storage);
    let (state, mut slots) = (Q::state(storage), [Slot::at(0); N]);
    for (position, entity) in entities.into_iter().enumerate() {
        let slot = find::<C, Q>(storage, &state, entity.raw)?;
        if slots[..position].contains(&slot) {
            return None;
        }
        slots[position] = slot;
    }
    // SAFETY: the slots are live, match and differ. The storage is borrowed exclusively, and `prepare` has seen
    // to the rest.
    Some(slots.map(|slot| unsafe { item_at::<C, Q>(&state, slot) }))
}

/// Is shown the entities that are about to be written.
pub(crate) type Ahead<'a> = &'a mut dyn FnMut(&Storage, &[(RawEntity, Slot)]);

/// Calls `edit` for each of `entities` that is alive and matches. `ahead` is shown them first, a few at a time.
///
/// As an argument, `edit` is known not to alias the values, and so can keep its state in registers.
#[inline(never)]
pub(crate) fn write_each<C: Schema, Q: QueryData<C>>(
    storage: &mut TypedStorage<C>,
    entities: &[RawEntity],
    ahead: Ahead<'_>,
    edit: &mut impl for<'a> FnMut(QueryItem<'a, C, Q>),
) {
    prepare::<C, Q>(storage);
    let (state, mut found) = (Q::state(storage), [const { MaybeUninit::uninit() }; BLOCK]);
    for chunk in entities.chunks(BLOCK) {
        const { &Q::TERMS }.each(&mut |column, _| storage.prefetch(column, chunk));
        let mut count = 0;
        for &entity in chunk {
            if let Some(slot) = find::<C, Q>(storage, &state, entity) {
                found[count % BLOCK].write((entity, slot));
                count += 1;
            }
        }
        // SAFETY: the first `count` were written.
        let found = unsafe { core::slice::from_raw_parts(found.as_ptr().cast(), count) };
        ahead(storage, found);
        for &(_, slot) in found {
            // SAFETY: the slot is live and matches. The storage is borrowed exclusively, `ahead` has returned, each
            // item ends before the next is made, and `prepare` has seen to the rest.
            edit(unsafe { item_at::<C, Q>(&state, slot) });
        }
    }
}
