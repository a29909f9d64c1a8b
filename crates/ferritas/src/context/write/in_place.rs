//! Writes that are made in place, by queries and by closures. They cannot change a key or a group's members.

use smallvec::SmallVec;

use super::call::Call;
use super::change::Operation;
use super::path::{Path, UNREPORTED};
use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::fetch::Ahead;
use crate::matching::Pattern;
use crate::observe::{Effect, Write};
use crate::schema::terms::{Access, Terms};
use crate::schema::{Error, ErrorKind, OrPanic, RawEntity};
use crate::storage::{Slot, Storage};
use crate::util::bits::{self, BLOCK};
use crate::util::prelude::*;

/// What a query borrows and what it matches, without its type.
pub(in crate::context) struct QueryShape {
    pub(in crate::context) terms: Terms,
    /// As [`Terms::written_bits`].
    pub(in crate::context) written: u64,
    pub(in crate::context) constrain: fn(&mut Pattern),
}

impl QueryShape {
    pub(in crate::context) fn pattern(&self, filter: Option<&Pattern>) -> Pattern {
        let mut pattern = filter.cloned().unwrap_or_default();
        (self.constrain)(&mut pattern);
        pattern
    }
}

/// Writes the items of a list of entities.
type WriteEach<'a> = &'a mut dyn FnMut(&mut Storage, &[RawEntity], Ahead<'_>);

impl Core {
    #[inline]
    pub(super) fn watches_writes(&self, column: usize) -> bool {
        self.observers.watch_updates(column) || self.has_entity_handlers()
    }

    /// Whether a handler may hear of a write in place to `column`.
    pub(super) fn handles_writes(&self, column: usize) -> bool {
        let (values, mut watched) = (self.storage.column(column), self.observers.watched.words().iter().enumerate());
        !self.observers.handler_routes(column, Effect::Updated).is_empty()
            || self.has_entity_handlers() && watched.any(|(block, &mask)| mask != 0 && mask & values.mask(block) != 0)
    }

    /// Lists the values of `column` that the members of `pattern` below the slot `reach` have, unless nobody would hear.
    fn list_writes(&self, column: usize, pattern: &Pattern, reach: usize, writes: &mut Vec<Write>) {
        let values = self.storage.column(column);
        let write =
            |block, mask: u64| Write { column, block, mask: mask & values.mask(block) & bits::below(reach, block) };
        if self.observers.watch_all_updates(column) {
            for word in 0..self.storage.slots.blocks().min(reach.div_ceil(BLOCK)).div_ceil(BLOCK) {
                let candidates = pattern.candidates(&self.storage, word) & values.summary(word);
                if candidates != 0 {
                    let members = pattern.members_in_word(&self.storage, word, candidates);
                    let listed = bits::ones(word, candidates).map(|block| write(block, members[block % BLOCK]));
                    listed.filter(|write| write.mask != 0).for_each(|write| writes.push(write));
                }
            }
            return;
        }
        for (word, masks) in self.observers.watched.words().chunks(BLOCK).enumerate() {
            if values.summary(word) != 0 && masks.iter().fold(0, |any, mask| any | mask) != 0 {
                let watched = (word * BLOCK..).zip(masks).filter(|&(_, &mask)| mask != 0);
                writes.extend(watched.map(|(block, mask)| write(block, mask & pattern.members(&self.storage, block))));
            }
        }
    }

    /// Readies the columns that a query writes. Returns whether anybody watches them; then its writes count as
    /// unreported until [`end_query`](Self::end_query).
    #[inline]
    pub(in crate::context) fn begin_query(&mut self, query: &QueryShape, filter: Option<&Pattern>) -> bool {
        let unwatched = self.alert == 0 && query.written & self.watched_writes == 0 && !self.drop_queue.is_waiting();
        !unwatched && self.begin_watched_query(query, filter)
    }

    fn begin_watched_query(&mut self, query: &QueryShape, filter: Option<&Pattern>) -> bool {
        self.catch_up().or_panic();
        let mut watched = SmallVec::<[(usize, Access); 8]>::new();
        query.terms.each_written(&mut |column, access| {
            watched.extend(self.watches_writes(column).then_some((column, access)))
        });
        watched.iter().for_each(|&(column, access)| self.before_query_writes(query, filter, column, access));
        watched.iter().for_each(|&(column, _)| self.mark_unreported(column));
        !watched.is_empty()
    }

    /// Clears old marks, and lets collectors keep old values.
    pub(super) fn before_query_writes(
        &mut self,
        query: &QueryShape,
        filter: Option<&Pattern>,
        column: usize,
        access: Access,
    ) {
        if access != Access::Tracked && !self.observers.has_keepers(column) {
            return;
        }
        let prepared = self.resume_call(|call| {
            let mut writes = core::mem::take(&mut call.core.scratch.writes);
            call.core.list_writes(column, &query.pattern(filter), usize::MAX, &mut writes);
            call.before_edit(&writes);
            writes.clear();
            call.core.scratch.writes = writes;
            Ok(())
        });
        prepared.or_panic();
    }

    pub(in crate::context) fn mark_unreported(&mut self, column: usize) {
        self.unreported.push(column);
        self.observers.outdate_caches(column);
        self.alert |= UNREPORTED;
    }

    /// Announces what a query wrote in the slots below `reach`.
    pub(in crate::context) fn end_query(
        &mut self,
        query: &QueryShape,
        filter: Option<&Pattern>,
        reach: usize,
    ) -> Result<(), Error> {
        let mut writes = core::mem::take(&mut self.scratch.writes);
        self.list_query_writes(query, filter, reach, &mut writes);
        self.resume_call(|call| {
            call.report(writes);
            Ok(())
        })
    }

    /// Adds to `writes` what a query wrote in the slots below `reach`, as far as anybody watches it.
    pub(super) fn list_query_writes(
        &mut self,
        query: &QueryShape,
        filter: Option<&Pattern>,
        reach: usize,
        writes: &mut Vec<Write>,
    ) {
        let pattern = query.pattern(filter);
        query.terms.each_written(&mut |column, access| {
            if self.watches_writes(column) {
                let first = writes.len();
                self.list_writes(column, &pattern, reach, writes);
                self.narrow_to_marked(access, &mut writes[first..]);
            }
        });
    }

    pub(super) fn narrow_to_marked(&mut self, access: Access, writes: &mut [Write]) {
        for write in writes.iter_mut().filter(|_| access == Access::Tracked) {
            write.mask = self.storage.take_marks(write.column, write.block, write.mask);
        }
    }

    /// Checks that `entities` are distinct and match `pattern`, lets `edit` write `terms` of them, and announces
    /// that, even if it panics.
    pub(in crate::context) fn edit_entities(
        &mut self,
        terms: &Terms,
        pattern: &Pattern,
        entities: &[RawEntity],
        edit: &mut dyn FnMut(&mut Storage),
    ) -> Result<(), Error> {
        self.call(|call| call.core.check_borrowable(pattern, entities).map(|slots| call.edit(terms, &slots, edit)))
    }

    /// Has `write` write those of `entities` that match `query`, in order, and announces that.
    pub(in crate::context) fn edit_each(
        &mut self,
        query: &QueryShape,
        entities: &[RawEntity],
        write: WriteEach<'_>,
    ) -> Result<(), Error> {
        self.call(|call| {
            let mut rest = entities;
            while let (false, Some((len, watched))) = (call.core.panic.is_held(), call.core.next_stretch(rest)) {
                call.edit_stretch(query, &rest[..len], watched, write);
                rest = &rest[len..];
            }
            Ok(())
        })
    }

    /// How many of `entities` from the first on are all watched or all not, and which. `None` if there are none.
    fn next_stretch(&self, entities: &[RawEntity]) -> Option<(usize, bool)> {
        let first = entities.first()?;
        if !self.watches_entities() {
            return Some((entities.len(), false));
        }
        let is_watched = |&entity: &_| self.observers.watched.contains(self.storage.slots.slot_of(entity).index());
        let watched = is_watched(first);
        Some((entities.iter().position(|entity| is_watched(entity) != watched).unwrap_or(entities.len()), watched))
    }

    /// The slots of `entities`, if they are alive, match `pattern` and differ.
    pub(super) fn check_borrowable(
        &self,
        pattern: &Pattern,
        entities: &[RawEntity],
    ) -> Result<SmallVec<[Slot; 4]>, Error> {
        let mut slots = SmallVec::new();
        for &entity in entities {
            let found = self.storage.slots.find(entity);
            let has = |column: &usize| found.is_some_and(|slot| self.storage.has(*column, slot));
            if let Some(column) = pattern.required().find(|column| !has(column)) {
                return Err(self.refuse_state(Verb::Modify, column, entity));
            }
            let slot = self.expect_alive(entity, "modify")?;
            if let Some(column) = pattern.excluded().find(has) {
                let why = "the query excludes that component. Check with `has` first.";
                return Err(self.refuse(ErrorKind::AlreadyPresent, Verb::Modify, column, Some(entity), why));
            }
            if slots.contains(&slot) {
                let message =
                    format!("cannot borrow {} twice at once. Pass each entity only once.", self.describe(entity));
                return Err(Error::new(ErrorKind::RepeatedEntity, message));
            }
            slots.push(slot);
        }
        Ok(slots)
    }
}

impl Call<'_> {
    fn before_edit(&mut self, writes: &[Write]) {
        // Marks are left over from queries that nobody watched.
        writes.iter().for_each(|write| _ = self.core.storage.take_marks(write.column, write.block, write.mask));
        self.keep(Operation::Edit, writes);
    }

    /// Counts every value as written in the columns of a query that never finished.
    pub(super) fn report_unfinished_query(&mut self) {
        let mut writes = core::mem::take(&mut self.core.scratch.writes);
        for &column in &self.core.unreported {
            self.core.list_writes(column, &Pattern::having(column), usize::MAX, &mut writes);
        }
        self.report(writes);
    }

    fn report(&mut self, mut writes: Vec<Write>) {
        self.core.unreported.clear();
        self.core.alert &= !UNREPORTED;
        self.notify(Operation::Edit, &writes);
        writes.clear();
        self.core.scratch.writes = writes;
    }

    fn edit(&mut self, terms: &Terms, slots: &[Slot], edit: &mut dyn FnMut(&mut Storage)) {
        let (mut writes, mut accesses) = (SmallVec::<[Write; 8]>::new(), SmallVec::<[Access; 8]>::new());
        for &slot in slots {
            terms.each_written(&mut |column, access| {
                if self.core.storage.has(column, slot) {
                    writes.push(Write::one(column, slot));
                    accesses.push(access);
                }
            });
        }
        self.before_edit(&writes);
        self.guarded(|call| edit(&mut call.core.storage));
        writes.chunks_mut(1).zip(accesses).for_each(|(write, access)| self.core.narrow_to_marked(access, write));
        self.notify(Operation::Edit, &writes);
    }

    fn edit_stretch(&mut self, query: &QueryShape, entities: &[RawEntity], watched: bool, write: WriteEach<'_>) {
        let core = &mut *self.core;
        let (mut watch, mut tracked, mut recorded) = (0, false, SmallVec::<[usize; 12]>::new());
        query.terms.each_written(&mut |column, access| {
            let own = core.storage.column(column).watch;
            (watch, tracked) = (watch | own, tracked | (access == Access::Tracked));
            recorded.extend((own != 0 || watched).then_some(column));
        });
        match core.path(watch, || watched) {
            Path::Direct => write(&mut core.storage, entities, &mut |_, _| ()),
            // Collectors cannot look before the call ends, and this way they are told even if `write` panics.
            Path::Recorded if !tracked => write(&mut core.storage, entities, &mut |storage, found| {
                core.observers.record_updates(storage, found, &recorded);
            }),
            _ => self.edit_one_by_one(query, entities, write),
        }
    }

    fn edit_one_by_one(&mut self, query: &QueryShape, entities: &[RawEntity], write: WriteEach<'_>) {
        let pattern = query.pattern(None);
        for &entity in entities {
            let storage = &self.core.storage;
            let slot = storage.slots.find(entity).filter(|&slot| pattern.matches(storage, slot));
            if let (Some(slot), false) = (slot, self.core.panic.is_held()) {
                self.edit(&query.terms, &[slot], &mut |storage| write(storage, &[entity], &mut |_, _| ()));
            }
        }
    }
}
