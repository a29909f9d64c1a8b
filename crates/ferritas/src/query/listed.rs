//! Reading the components of the entities in a list, such as a batch.

use std::iter::FusedIterator;
use std::mem::MaybeUninit;

use super::scan::Scan;
use super::{QueryItem, ReadOnly, kernel};
use crate::bits::{BLOCK, locate};
use crate::context::Context;
use crate::entity::Entity;
use crate::storage::{Schema, Storage};

struct Listed<'a, 'e, C: Schema, Q: ReadOnly<C>> {
    storage: &'a Storage<C>,
    state: Q::State<'a>,
    entities: &'e [Entity<C>],
}

impl<'a, C: Schema, Q: ReadOnly<C>> Listed<'a, '_, C, Q> {
    #[inline(always)]
    fn item(&self, entity: Entity<C>) -> Option<QueryItem<'a, C, Q>> {
        let (block, bit) = locate(entity.slot());
        let is_candidate = Q::candidates(&self.state, block / BLOCK) & locate(block).1 != 0;
        // SAFETY: each step is taken only if the one before has established what it needs. `Q` only
        // reads, from a context that is borrowed.
        unsafe {
            (self.storage.slots.contains(entity.raw) && is_candidate && Q::mask(&self.state, block) & bit != 0)
                .then(|| Q::item(&Q::page(&self.state, block), entity.slot() % BLOCK))
        }
    }

    /// How many entities to take one by one: up to where a whole block may start, if they lead up to one.
    #[inline(always)]
    fn scattered(&self) -> usize {
        let most = self.entities.len().min(BLOCK);
        let last = self.entities[most - 1].slot();
        let into_block = last % BLOCK + 1;
        if into_block < most && self.entities[most - into_block].slot() + into_block == last + 1 {
            most - into_block
        } else {
            most
        }
    }

    /// Finds all items before it uses any. Each loop is then short, so that its cache misses overlap.
    #[inline(always)]
    fn fold_scattered<B>(&self, entities: &[Entity<C>], initial: B, f: impl FnMut(B, QueryItem<'a, C, Q>) -> B) -> B {
        let (mut items, mut count) = ([const { MaybeUninit::uninit() }; BLOCK], 0);
        for item in entities.iter().filter_map(|&entity| self.item(entity)) {
            items[count].write(item);
            count += 1;
        }
        // SAFETY: the first `count` items were written, and each is read once.
        items[..count].iter().map(|item| unsafe { item.assume_init_read() }).fold(initial, f)
    }
}

impl<'a, C: Schema, Q: ReadOnly<C>> Iterator for Listed<'a, '_, C, Q> {
    type Item = QueryItem<'a, C, Q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let entity = *self.entities.split_off_first()?;
            if let Some(item) = self.item(entity) {
                return Some(item);
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.entities.len()))
    }

    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut folded: B, mut f: F) -> B {
        while let Some(first) = self.entities.first() {
            // A bulk write is collected in whole blocks, and those can take the vectorised path.
            let blocks = if first.slot() % BLOCK == 0 { whole_blocks(self.storage, self.entities) } else { 0 };
            let (start, taken) = (first.slot() / BLOCK, if blocks == 0 { self.scattered() } else { blocks * BLOCK });
            let (listed, rest) = self.entities.split_at(taken);
            self.entities = rest;
            folded = if blocks == 0 {
                self.fold_scattered(listed, folded, &mut f)
            } else {
                // SAFETY: `Q` only reads, from a context that is borrowed.
                unsafe { kernel::fold(Scan::<C, Q>::over(self.storage, None, start..start + blocks), folded, &mut f) }
            };
        }
        folded
    }
}

#[inline(never)]
fn whole_blocks<C: Schema>(storage: &Storage<C>, entities: &[Entity<C>]) -> usize {
    storage.vectorised(
        #[inline(always)]
        || storage.slots.whole_blocks(entities),
    )
}

impl<C: Schema, Q: ReadOnly<C>> FusedIterator for Listed<'_, '_, C, Q> {}

impl<C: Schema> Context<C> {
    /// Like [`read`](Self::read), for the entities of a [`Batch`](crate::Batch) or another list, in its
    /// order. It skips those that are dead or lack a component.
    #[inline]
    pub fn read_each<'a, Q: ReadOnly<C>>(
        &'a self,
        entities: &[Entity<C>],
    ) -> impl FusedIterator<Item = QueryItem<'a, C, Q>> {
        Listed::<C, Q> { storage: &self.storage, state: Q::state(&self.storage), entities }
    }
}
