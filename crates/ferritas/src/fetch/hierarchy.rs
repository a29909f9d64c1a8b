//! Writing each entity of a hierarchy after its parent.
//!
//! It goes through the slots in order, as any query does, and makes a detour only where a parent has yet to be written.
//! So it needs no sorted list to keep up, and reads memory in sequence.

use super::split::prepare;
use super::term::{Fetch, QueryData, QueryItem};
use crate::schema::{Has, Writable};
use crate::storage::{Slot, TypedStorage};
use crate::util::bits::{BLOCK, BitSet};
use crate::util::prelude::*;

/// Calls `write` once for each entity that matches `(&mut T, Q)`, with the `T` of its target in the relation in
/// `column`. `unwritten` and `waiting` are empty before and after.
#[inline]
pub(crate) fn write_parents_first<C: Has<T>, T: Writable, Q: QueryData<C>>(
    storage: &mut TypedStorage<C>,
    column: usize,
    unwritten: &mut BitSet,
    waiting: &mut Vec<Slot>,
    mut write: impl for<'a> FnMut(Option<&'a T>, &'a mut T, QueryItem<'a, C, Q>),
) {
    let () = <(&mut T, Q) as Fetch<C>>::UNALIASED;
    prepare::<C, (&mut T, Q)>(storage);
    let storage = &*storage;
    let (state, graph) = (<(&mut T, Q) as Fetch<C>>::state(storage), storage.graph(column));
    unwritten.clear();
    waiting.clear();
    for (block, _) in storage.column_of::<T>().blocks() {
        *unwritten.word_mut(block) = <(&mut T, Q) as Fetch<C>>::matching(&state, block);
    }
    // SAFETY: it is called only for the block of a slot that was in `unwritten`, and so matches.
    let page_of = |block| unsafe { <(&mut T, Q) as Fetch<C>>::page(&state, block) };
    let mut visit = |page: &_, slot: Slot, parent: Option<Slot>| {
        let above = parent.filter(|&parent| parent != slot).and_then(|parent| storage.get::<T>(parent));
        // SAFETY: the slot matches, and so is live, and `page` is that of its block. The storage is borrowed
        // exclusively, `above` is of another slot, the borrows end with this call, and `prepare` has seen to the rest.
        let (own, item) = unsafe { <(&mut T, Q) as Fetch<C>>::item(page, slot.offset()) };
        write(above, own, item);
    };
    for block in 0..unwritten.words().len() {
        while unwritten.word(block) != 0 {
            let (page, mut rest) = (page_of(block), unwritten.word(block));
            while rest != 0 {
                let slot = Slot::at(block * BLOCK + rest.trailing_zeros() as usize);
                let parent = graph.parent(slot);
                if parent.is_some_and(|parent| unwritten.contains(parent.index())) {
                    let mut next = Some(slot);
                    while let Some(slot) = next.filter(|slot| unwritten.remove(slot.index())) {
                        waiting.push(slot);
                        next = graph.parent(slot);
                    }
                    break;
                }
                rest &= rest - 1;
                unwritten.words_mut()[block] = rest;
                visit(&page, slot, parent);
            }
            while let Some(slot) = waiting.pop() {
                visit(&page_of(slot.block()), slot, graph.parent(slot));
            }
        }
    }
}
