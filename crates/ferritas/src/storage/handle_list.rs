//! Lists of handles that know where they name much of a block, as after a write by a query.

use core::ops::Deref;

use super::slot::Slot;
use super::slots::{Slots, Stamp};
use crate::schema::{Entity, RawEntity};
use crate::util::InstanceId;
use crate::util::bits::BLOCK;
use crate::util::prelude::*;

/// Fewer handles of one block are not worth a span.
const MIN_SPAN: u32 = 8;

/// Handles in order: a [`Batch`](crate::Batch), a slice, an array or a `Vec`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of entities of the context `{C}`",
    note = "pass a reference to a `Batch<{C}>`, or to a slice, an array or a `Vec` of `Entity<{C}>`"
)]
pub trait EntityList<C>: Spanned<C> {}

pub trait Spanned<C> {
    fn handles(&self) -> &[Entity<C>];

    /// In the order of their starts.
    fn spans(&self) -> &[Span] {
        &[]
    }

    /// Whether it is known that all are alive, each in the slot of its number.
    fn are_all_in_place(&self, _: &Slots) -> bool {
        false
    }
}

macro_rules! plain_list {
    ($list:ty $(, const $len:ident)?) => {
        impl<C $(, const $len: usize)?> EntityList<C> for $list {}

        impl<C $(, const $len: usize)?> Spanned<C> for $list {
            #[inline(always)]
            fn handles(&self) -> &[Entity<C>] {
                self
            }
        }
    };
}
plain_list!([Entity<C>]);
plain_list!([Entity<C>; N], const N);
plain_list!(Vec<Entity<C>>);

/// Says that from `start` on, a list has the handles that the slots in `mask` had at `stamp`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub(crate) start: usize,
    pub(crate) block: usize,
    pub(crate) mask: u64,
    stamp: Stamp,
}

impl Span {
    #[inline(always)]
    pub(crate) fn end(&self) -> usize {
        self.start + self.mask.count_ones() as usize
    }

    /// Whether its handles are all still alive. The mask is checked too, since a stamp from another
    /// context can agree by chance.
    #[inline(always)]
    pub(crate) fn is_current(&self, slots: &Slots) -> bool {
        self.mask & !slots.live(self.block) == 0 && slots.stamp(self.block) == self.stamp
    }
}

/// Clearing it leaves the contents in place. Systems tend to write the same blocks in every frame, and
/// a block that comes to the same position with the same entities need not be listed again.
#[derive(Default)]
pub(crate) struct HandleList {
    buffer: Vec<RawEntity>,
    len: usize,
    /// Those from `span_count` on hold as long as `len` has not passed their start.
    spans: Vec<Span>,
    span_count: usize,
    /// All were alive at this [stamp](Slots::stamp_of_unmoved).
    alive_at: Option<(InstanceId, Stamp)>,
}

impl HandleList {
    #[inline(always)]
    pub(crate) fn spans(&self) -> &[Span] {
        &self.spans[..self.span_count]
    }

    /// Says that all are alive now, which spares readers a cache miss each. Nothing may be added afterwards.
    pub(crate) fn vouch(&mut self, slots: &Slots) {
        debug_assert!(self.iter().all(|&entity| slots.contains(entity)));
        self.alive_at = slots.stamp_of_unmoved();
    }

    #[inline]
    pub(crate) fn are_all_in_place(&self, slots: &Slots) -> bool {
        self.alive_at.is_some() && self.alive_at == slots.stamp_of_unmoved()
    }

    /// Returns false rather than grow.
    #[inline(always)]
    pub(crate) fn push_in_place(&mut self, entity: RawEntity) -> bool {
        let Some(place) = self.buffer.get_mut(self.len) else { return false };
        *place = entity;
        self.len += 1;
        true
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, entity: RawEntity) {
        self.extend_by(1)[0] = entity;
    }

    /// Appends those of `entities` whose slots `keep` accepts.
    #[inline(always)]
    pub(crate) fn push_filtered(&mut self, entities: &[(RawEntity, Slot)], mut keep: impl FnMut(Slot) -> bool) {
        let (start, mut count) = (self.len, 0);
        let places = self.extend_by(entities.len());
        for &(entity, slot) in entities {
            if keep(slot) {
                places[count] = entity;
                count += 1;
            }
        }
        self.len = start + count;
    }

    /// Appends the entities of `block` that are in `mask`.
    #[inline(always)]
    pub(crate) fn push_block(&mut self, block: usize, mask: u64, slots: &Slots) {
        let count = mask.count_ones();
        if count >= MIN_SPAN && !self.push_span(Span { start: self.len, block, mask, stamp: slots.stamp(block) }) {
            self.len += count as usize;
            return;
        }
        let places = self.extend_by(count as usize);
        match <&mut [_; BLOCK]>::try_from(&mut *places) {
            Ok(places) => slots.entities_of_block(block, places),
            Err(_) => {
                places.iter_mut().zip(Slot::each(block, mask)).for_each(|(place, slot)| *place = slots.entity(slot))
            }
        }
    }

    /// Returns whether its handles have yet to be written.
    #[inline(always)]
    fn push_span(&mut self, span: Span) -> bool {
        self.span_count += 1;
        match self.spans.get_mut(self.span_count - 1) {
            Some(earlier) if *earlier == span => return false,
            Some(earlier) => *earlier = span,
            None => self.spans.push(span),
        }
        true
    }

    #[inline(always)]
    fn extend_by(&mut self, count: usize) -> &mut [RawEntity] {
        let start = self.len;
        if start + count > self.buffer.len() {
            self.grow(start + count);
        }
        self.len += count;
        &mut self.buffer[start..][..count]
    }

    /// Leaves room for a block more, so that most calls of `push_in_place` succeed.
    #[cold]
    fn grow(&mut self, len: usize) {
        self.buffer.resize(len + BLOCK, RawEntity::DANGLING);
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(RawEntity) -> bool) {
        let Some(mut kept) = self.iter().position(|&entity| !keep(entity)) else { return };
        self.span_count = self.spans().partition_point(|span| span.end() <= kept);
        self.spans.truncate(self.span_count);
        for position in kept + 1..core::mem::replace(&mut self.len, kept) {
            if keep(self.buffer[position]) {
                self.buffer[kept] = self.buffer[position];
                kept += 1;
            }
        }
        self.len = kept;
    }

    pub(crate) fn clear(&mut self) {
        // The spans that were left over may have been written across since.
        self.spans.truncate(self.span_count);
        (self.len, self.span_count, self.alive_at) = (0, 0, None);
    }

    /// Makes room for as much as `other` holds.
    pub(crate) fn reserve_like(&mut self, other: &Self) {
        self.buffer.reserve(other.buffer.len().saturating_sub(self.buffer.len()));
        self.spans.reserve(other.span_count.saturating_sub(self.spans.len()));
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.buffer.truncate(self.len);
        self.buffer.shrink_to_fit();
        self.spans.truncate(self.span_count);
        self.spans.shrink_to_fit();
    }
}

impl Deref for HandleList {
    type Target = [RawEntity];

    #[inline(always)]
    fn deref(&self) -> &[RawEntity] {
        &self.buffer[..self.len]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::ShapeKey;

    #[test]
    fn only_a_block_that_lost_an_entity_is_listed_again_and_read_one_by_one() {
        let (mut slots, mut list) = (Slots::new(0), HandleList::default());
        let entities: Vec<_> = (0..2 * BLOCK).map(|_| slots.allocate(ShapeKey::EMPTY, |_| ())).collect();
        (0..2).for_each(|block| list.push_block(block, u64::MAX, &slots));
        slots.release(entities[BLOCK].1);
        let (newcomer, _) = slots.allocate(ShapeKey::EMPTY, |_| ());
        let current: Vec<_> = list.spans().iter().map(|span| span.is_current(&slots)).collect();
        assert_eq!(current, [true, false]);

        list.clear();
        list.buffer.fill(RawEntity::DANGLING);
        (0..2).for_each(|block| list.push_block(block, u64::MAX, &slots));
        assert_eq!([list[0], list[BLOCK]], [RawEntity::DANGLING, newcomer]);
    }
}
