//! Announcing writes that were made in place.

use super::Context;
use super::announce::Effect;
use super::refusal::Verb;
use super::wiring::{ENTITY_HANDLERS, UNSETTLED};
use crate::bits::{self, ones};
use crate::collector::UPDATED;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, OrPanic};
use crate::pattern::Pattern;
use crate::storage::{Schema, Storage};
use crate::terms::{Access, Terms};

impl<C: Schema> Context<C> {
    fn watches_writes(&self, index: usize) -> bool {
        let observers = &self.wiring.columns[index];
        !observers.routes[Effect::Updated as usize].is_empty()
            || observers.watches.iter().any(|watch| watch.has_handlers)
            || !observers.keepers.is_empty()
            || self.alert & ENTITY_HANDLERS != 0
    }

    /// Readies the columns that a query writes. Returns whether anybody watches them; then the context
    /// counts as unsettled until `end_writes`.
    pub(crate) fn begin_writes(&mut self, terms: &Terms, pattern: impl Fn() -> Pattern) -> bool {
        self.catch_up().or_panic();
        let mut watched = false;
        terms.each_written(&mut |index, access| {
            if access == Access::Tracked {
                self.storage.cover_marks(index);
            }
            if self.watches_writes(index) {
                watched = true;
                self.before_writes(index, access, &pattern);
            }
        });
        terms.each_written(&mut |index, _| {
            if watched && self.watches_writes(index) {
                self.unsettle(index);
            }
        });
        watched
    }

    pub(crate) fn unsettle(&mut self, index: usize) {
        self.unsettled.push(index);
        self.alert |= UNSETTLED;
    }

    fn before_writes(&mut self, index: usize, access: Access, pattern: impl Fn() -> Pattern) {
        let keeps = !self.wiring.columns[index].keepers.is_empty();
        if !keeps && access != Access::Tracked {
            return;
        }
        let mut blocks = std::mem::take(&mut self.scratch.blocks);
        self.list_blocks(index, &pattern(), usize::MAX, &mut blocks);
        for (_, block, mask) in blocks.drain(..) {
            // Marks are left over from queries that nobody watched.
            self.storage.take_marks(index, block);
            for slot in ones(block, if keeps { mask } else { 0 }) {
                self.keep(self.storage.slots.entity(slot).typed(), index, false);
            }
        }
        self.scratch.blocks = blocks;
    }

    /// Lists the slots below `reach` that match `pattern` and have the component at `index`.
    fn list_blocks(&self, index: usize, pattern: &Pattern, reach: usize, list: &mut Vec<(usize, usize, u64)>) {
        let column = self.storage.column(index);
        for (block, mask) in pattern.blocks(&self.storage).take_while(|&(block, _)| bits::below(reach, block) != 0) {
            list.push((index, block, mask & column.mask(block) & bits::below(reach, block)));
        }
    }

    /// Announces what a query over `pattern` wrote in the slots below `reach`.
    pub(crate) fn end_writes(&mut self, terms: &Terms, pattern: &Pattern, reach: usize) -> Result<(), Error> {
        let mut written = std::mem::take(&mut self.scratch.blocks);
        terms.each_written(&mut |index, access| {
            if self.watches_writes(index) {
                let first = written.len();
                self.list_blocks(index, pattern, reach, &mut written);
                for (_, block, mask) in written[first..].iter_mut().filter(|_| access == Access::Tracked) {
                    *mask &= self.storage.take_marks(index, *block);
                }
            }
        });
        self.announce_writes(written);
        self.finish()
    }

    /// Counts every value as written in the columns of a query that never finished.
    pub(super) fn settle(&mut self) {
        let mut written = std::mem::take(&mut self.scratch.blocks);
        for &index in &self.unsettled {
            written.extend(self.storage.column(index).blocks().map(|(block, mask)| (index, block, mask)));
        }
        self.announce_writes(written);
    }

    fn announce_writes(&mut self, mut written: Vec<(usize, usize, u64)>) {
        self.unsettled.clear();
        self.alert &= !UNSETTLED;
        let mut handled = self.alert & ENTITY_HANDLERS != 0;
        for &(index, block, mask) in &written {
            let watches = &self.wiring.columns[index].watches;
            let members = |watch: &super::wiring::Watch| {
                watch.pattern.select(mask, |index| self.storage.column(index).mask(block))
            };
            for watch in watches {
                handled |= watch.has_handlers;
                for &(id, _) in watch.sinks.iter().filter(|sink| sink.1 & UPDATED != 0) {
                    self.collectors.note_block(id, block, members(watch), &self.storage.slots);
                }
            }
        }
        for &(index, block, mask) in written.iter().filter(|_| handled) {
            let by_group = self.wiring.columns[index].watches.iter().any(|watch| watch.has_handlers);
            self.drop_held(index);
            for slot in ones(block, if by_group { mask } else { mask & self.attached.word(block) }) {
                self.tell_handlers(self.storage.slots.entity(slot).typed(), index, Effect::Updated);
            }
        }
        written.clear();
        self.scratch.blocks = written;
    }

    /// Checks that `entities` are distinct and match `pattern`, lets `edit` write `terms` of them, and
    /// announces that, even if it panics.
    pub(crate) fn write_entities(
        &mut self,
        terms: &Terms,
        pattern: &Pattern,
        entities: &[Entity<C>],
        edit: impl FnOnce(&mut Storage<C>),
    ) -> Result<(), Error> {
        self.catch_up()?;
        self.check_borrowable(pattern, entities)?;
        terms.each_written(&mut |index, access| {
            self.storage.drop_held(index);
            if access == Access::Tracked {
                self.storage.cover_marks(index);
            }
            for &entity in entities {
                self.storage.take_mark(index, entity.slot());
                self.keep(entity, index, false);
            }
        });
        self.guarded(|this| edit(&mut this.storage));
        for &entity in entities {
            terms.each_written(&mut |index, access| {
                let marked = self.storage.take_mark(index, entity.slot());
                if self.storage.has(index, entity.slot()) && (marked || access == Access::Write) {
                    self.tell_collectors(entity, index, Effect::Updated);
                    self.tell_handlers(entity, index, Effect::Updated);
                }
            });
        }
        self.finish()
    }

    fn check_borrowable(&self, pattern: &Pattern, entities: &[Entity<C>]) -> Result<(), Error> {
        for (position, &entity) in entities.iter().enumerate() {
            let has = |index: &&u16| self.contains(entity) && self.storage.has(usize::from(**index), entity.slot());
            if let Some(&index) = pattern.all.iter().find(|index| !has(index)) {
                return Err(self.refuse_state(Verb::Modify, index.into(), entity));
            }
            self.expect_alive(entity, "modify")?;
            if let Some(&index) = pattern.none.iter().find(has) {
                let why = "the query excludes that component. Check with `has` first.";
                return Err(self.refuse(ErrorKind::AlreadyPresent, Verb::Modify, index.into(), Some(entity), why));
            }
            if entities[..position].contains(&entity) {
                let message =
                    format!("cannot borrow {} twice at once. Pass each entity only once.", self.describe(entity));
                return Err(Error::new(ErrorKind::RepeatedEntity, message));
            }
        }
        Ok(())
    }
}
