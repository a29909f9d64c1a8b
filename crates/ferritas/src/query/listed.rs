//! Reading and writing the components of the entities in a list, such as a batch.
//!
//! Each step is done for up to a block's worth of entities before the next. Every loop is then short, so
//! that its cache misses overlap.

use std::iter::FusedIterator;
use std::mem::MaybeUninit;

use super::{QueryData, QueryItem, ReadOnly, kernel};
use crate::bits::{BLOCK, locate};
use crate::context::Context;
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::handles::{EntityList, Span};
use crate::storage::{Schema, Storage};

/// The slots of `block` that match `Q`, live or not.
#[inline(always)]
fn matching<C: Schema, Q: QueryData<C>>(state: &Q::State<'_>, block: usize) -> u64 {
    let (word, bit) = locate(block);
    // SAFETY: the block is a candidate.
    if Q::candidates(state, word) & bit != 0 { unsafe { Q::mask(state, block) } } else { 0 }
}

#[inline(always)]
fn matches<C: Schema, Q: QueryData<C>>(storage: &Storage<C>, state: &Q::State<'_>, entity: Entity<C>) -> bool {
    let (block, bit) = locate(entity.slot());
    storage.slots.contains(entity.raw) && matching::<C, Q>(state, block) & bit != 0
}

/// # Safety
///
/// `entity` is alive and matches `Q`, and the rest is as for [`Fetch::item`](super::fetch::Fetch::item).
#[inline(always)]
pub(super) unsafe fn item_of<'a, C: Schema, Q: QueryData<C>>(
    state: &Q::State<'_>,
    entity: Entity<C>,
) -> QueryItem<'a, C, Q> {
    // SAFETY: promised by the caller.
    unsafe { Q::item(&Q::page(state, entity.slot() / BLOCK), entity.slot() % BLOCK) }
}

struct Listed<'a, 'e, C: Schema, Q: ReadOnly<C>> {
    storage: &'a Storage<C>,
    state: Q::State<'a>,
    entities: &'e [Entity<C>],
    spans: &'e [Span],
    position: usize,
}

impl<'a, C: Schema, Q: ReadOnly<C>> Listed<'a, '_, C, Q> {
    #[inline(always)]
    fn item(&self, entity: Entity<C>) -> Option<QueryItem<'a, C, Q>> {
        // SAFETY: the entity matches. `Q` only reads, from a context that is borrowed.
        matches::<C, Q>(self.storage, &self.state, entity).then(|| unsafe { item_of::<C, Q>(&self.state, entity) })
    }

    #[inline(always)]
    fn fold_scattered<B>(&self, chunk: &[Entity<C>], initial: B, f: impl FnMut(B, QueryItem<'a, C, Q>) -> B) -> B {
        let (mut items, mut count) = ([const { MaybeUninit::uninit() }; BLOCK], 0);
        for item in chunk.iter().filter_map(|&entity| self.item(entity)) {
            items[count].write(item);
            count += 1;
        }
        // SAFETY: the first `count` items were written, and each is read once.
        items[..count].iter().map(|item| unsafe { item.assume_init_read() }).fold(initial, f)
    }

    #[inline(always)]
    fn fold_all<B, F: FnMut(B, QueryItem<'a, C, Q>) -> B>(mut self, mut folded: B, mut f: F) -> B {
        let mut spans = self.spans.iter();
        loop {
            let span = spans.find(|span| span.start >= self.position && span.is_current(&self.storage.slots));
            let scattered = &self.entities[self.position..span.map_or(self.entities.len(), |span| span.start)];
            for chunk in scattered.chunks(BLOCK) {
                folded = self.fold_scattered(chunk, folded, &mut f);
            }
            let Some(span) = span else { return folded };
            self.position = span.end();
            let mask = span.mask & matching::<C, Q>(&self.state, span.block);
            if mask != 0 {
                // SAFETY: the slots are live, since the span is current, and they match. `Q` only reads,
                // from a context that is borrowed.
                folded =
                    unsafe { kernel::fold_read::<C, Q, B, F>(Q::page(&self.state, span.block), mask, folded, &mut f) };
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
        self.storage.vectorised(
            #[inline(always)]
            move || self.fold_all(initial, f),
        )
    }
}

impl<C: Schema, Q: ReadOnly<C>> FusedIterator for Listed<'_, '_, C, Q> {}

impl<C: Schema> Context<C> {
    /// Like [`read`](Self::read), for the entities of a [`Batch`](crate::Batch) or another list, in its
    /// order. It skips those that are dead or lack a component.
    #[inline]
    pub fn read_each<'a, Q: ReadOnly<C>>(
        &'a self,
        entities: &(impl EntityList<C> + ?Sized),
    ) -> impl FusedIterator<Item = QueryItem<'a, C, Q>> {
        let (storage, spans, entities) = (&self.storage, entities.spans(), entities.handles());
        Listed::<C, Q> { storage, state: Q::state(storage), entities, spans, position: 0 }
    }

    /// Calls `edit` with the item of the query `Q` for each entity of a [`Batch`](crate::Batch) or another
    /// list, in its order. It skips those that are dead or lack a component.
    ///
    /// Each write is announced as by [`modify`](Self::modify); edits that handlers queue run after the last.
    /// On a large world it is faster than a loop of `modify`. If `edit` panics, some entities that it has
    /// not reached may count as written.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component)] struct Health(i32);
    /// # #[derive(Component)] struct Damage(i32);
    /// # context!(Game: Health, Damage);
    /// fn wound(game: &mut Context<Game>, hit: Batch<Game>) {
    ///     game.modify_each::<(&mut Health, &Damage)>(&hit, |(health, damage)| health.0 -= damage.0);
    /// }
    /// # let mut game = Context::<Game>::new();
    /// # let mut system = Reactive::new(&mut game, Matcher::all_of::<Damage>().added(), wound);
    /// # let orc = game.spawn((Health(9), Damage(2)));
    /// # system.execute(&mut game);
    /// # assert_eq!(game.entity(orc).health().0, 7);
    /// ```
    #[inline]
    #[track_caller]
    pub fn modify_each<Q: QueryData<C>>(
        &mut self,
        entities: &(impl EntityList<C> + ?Sized),
        edit: impl for<'a> FnMut(QueryItem<'a, C, Q>),
    ) {
        let () = Q::UNALIASED;
        self.try_modify_each::<Q>(entities, edit).or_panic();
    }

    /// Like [`modify_each`](Self::modify_each), but returns the error if a queued edit is refused.
    pub fn try_modify_each<Q: QueryData<C>>(
        &mut self,
        entities: &(impl EntityList<C> + ?Sized),
        mut edit: impl for<'a> FnMut(QueryItem<'a, C, Q>),
    ) -> Result<(), Error> {
        let () = Q::UNALIASED;
        self.catch_up()?;
        let mut found = [Entity::DANGLING; BLOCK];
        for chunk in entities.handles().chunks(BLOCK) {
            Q::TERMS.each(&mut |index, _| self.storage.prefetch(index, chunk));
            let (state, mut count) = (Q::state(&self.storage), 0);
            for &entity in chunk.iter().filter(|&&entity| matches::<C, Q>(&self.storage, &state, entity)) {
                found[count % BLOCK] = entity;
                count += 1;
            }
            self.write_in_turn(const { &Q::TERMS }, &found[..count], |storage, entities| {
                let state = Q::state(storage);
                // SAFETY: the entities match, and `write_in_turn` changes no structure, has the context
                // exclusively and has covered the marks. Aliasing terms were refused above, and each item
                // ends before the next is made.
                entities.iter().for_each(|&entity| edit(unsafe { item_of::<C, Q>(&state, entity) }));
            });
        }
        self.finish()
    }
}
