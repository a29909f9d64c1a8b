//! Announcing writes that were made in place.

use smallvec::SmallVec;

use super::Context;
use super::announce::Effect;
use super::refusal::Verb;
use super::wiring::{COLLECTED, Condition, ENTITY_HANDLERS, UNSETTLED};
use crate::bits::ones;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, OrPanic};
use crate::pattern::Pattern;
use crate::storage::{Schema, Storage};
use crate::terms::{Access, Terms};

/// Finds the slots that a query hands out.
pub(crate) struct Matches<'a, C: Schema> {
    pub(crate) filter: Option<&'a Pattern>,
    pub(crate) list: ListMatches<C>,
}

/// Appends the matches below a slot that have the component at an index, each as that index, a block and a mask.
pub(crate) type ListMatches<C> = fn(&Storage<C>, Option<&Pattern>, usize, usize, &mut Vec<(usize, usize, u64)>);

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
    pub(crate) fn begin_writes(&mut self, terms: &Terms, matches: &Matches<'_, C>) -> bool {
        self.catch_up().or_panic();
        let mut watched = false;
        terms.each_written(&mut |index, access| {
            if access == Access::Tracked {
                self.storage.cover_marks(index);
            }
            if self.watches_writes(index) {
                watched = true;
                self.before_writes(index, access, matches);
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

    fn before_writes(&mut self, index: usize, access: Access, matches: &Matches<'_, C>) {
        let keeps = !self.wiring.columns[index].keepers.is_empty();
        if !keeps && access != Access::Tracked {
            return;
        }
        let mut blocks = std::mem::take(&mut self.scratch.blocks);
        (matches.list)(&self.storage, matches.filter, usize::MAX, index, &mut blocks);
        for (_, block, mask) in blocks.drain(..) {
            // Marks are left over from queries that nobody watched.
            self.storage.take_marks(index, block);
            for slot in ones(block, if keeps { mask } else { 0 }) {
                self.keep(self.storage.slots.entity(slot).typed(), index, false);
            }
        }
        self.scratch.blocks = blocks;
    }

    /// Announces what a query wrote in the slots below `reach`.
    pub(crate) fn end_writes(&mut self, terms: &Terms, matches: &Matches<'_, C>, reach: usize) -> Result<(), Error> {
        let mut written = std::mem::take(&mut self.scratch.blocks);
        terms.each_written(&mut |index, access| {
            if self.watches_writes(index) {
                let first = written.len();
                (matches.list)(&self.storage, matches.filter, reach, index, &mut written);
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
        for blocks in written.chunk_by(|left, right| left.0 == right.0) {
            handled |= self.wiring.columns[blocks[0].0].watches.iter().any(|watch| watch.has_handlers);
            self.collect_blocks(blocks[0].0, blocks);
        }
        for &(index, block, mask) in if handled { &written[..] } else { &[] } {
            let by_group = self.wiring.columns[index].watches.iter().any(|watch| watch.has_handlers);
            self.drop_held(index);
            for slot in ones(block, if by_group { mask } else { mask & self.attached.word(block) }) {
                self.tell_handlers(self.storage.slots.entity(slot).typed(), index, Effect::Updated);
            }
        }
        written.clear();
        self.scratch.blocks = written;
    }

    /// Tells collectors of writes to the column at `index`. Each takes them in the order of their slots,
    /// which unlike that of its groups does not depend on who else is watching.
    fn collect_blocks(&mut self, index: usize, blocks: &[(usize, usize, u64)]) {
        let (storage, observers) = (&self.storage, &self.wiring.columns[index]);
        for routes in
            observers.routes[Effect::Updated as usize].chunk_by(|left, right| left.collector == right.collector)
        {
            // The usual trigger names one component, and then no block needs its routes looked at.
            let always = routes.iter().any(|route| matches!(route.condition, Condition::Always));
            storage.vectorised(
                #[inline(always)]
                || {
                    let collected = blocks.iter().map(
                        #[inline(always)]
                        |&(_, block, mask)| {
                            if always {
                                return (block, mask);
                            }
                            let mut members = 0;
                            for route in routes {
                                members |= observers.updated(route, storage, block);
                            }
                            (block, mask & members)
                        },
                    );
                    self.collectors.note_blocks(routes[0].collector, collected, &storage.slots);
                },
            );
        }
    }

    /// Checks that `entities` are distinct and match `pattern`, lets `edit` write `terms` of them, and
    /// announces that, even if it panics.
    pub(crate) fn write_entities<R>(
        &mut self,
        terms: &Terms,
        pattern: &Pattern,
        entities: &[Entity<C>],
        edit: impl FnOnce(&mut Storage<C>) -> R,
    ) -> Result<R, Error> {
        self.catch_up()?;
        self.check_borrowable(pattern, entities)?;
        let result = self.write_together(terms, entities, edit);
        self.finish().map(|()| result.expect("`finish` does not return if `edit` has panicked"))
    }

    /// Lets `edit` write `terms` of the live `entities`, a few at a time and in order, and announces that.
    /// The caller goes on to `finish`.
    #[inline(always)]
    pub(crate) fn write_in_turn(
        &mut self,
        terms: &Terms,
        entities: &[Entity<C>],
        mut edit: impl FnMut(&mut Storage<C>, &[Entity<C>]),
    ) {
        if self.collect_ahead(terms, entities) {
            return edit(&mut self.storage, entities);
        }
        for entity in entities.chunks(1) {
            if !self.fault.is_held() {
                // Keeping a value may panic too, and by then handlers have queued edits for earlier entities.
                self.guarded(|this| this.write_together(terms, entity, |storage| edit(storage, entity)));
            }
        }
    }

    /// Tells collectors of writes that are about to be made, unless those need more than that.
    fn collect_ahead(&mut self, terms: &Terms, entities: &[Entity<C>]) -> bool {
        let (mut short, mut watched) = (self.alert == 0, SmallVec::<[usize; 12]>::new());
        terms.each_written(&mut |index, access| {
            let level = self.storage.column(index).watch;
            short &= access == Access::Write && level <= COLLECTED;
            watched.extend((level != 0).then_some(index));
        });
        if short {
            self.collect_updates(entities, &watched);
        }
        short
    }

    /// Returns `None` if `edit` has panicked. The caller goes on to `finish`.
    fn write_together<R>(
        &mut self,
        terms: &Terms,
        entities: &[Entity<C>],
        edit: impl FnOnce(&mut Storage<C>) -> R,
    ) -> Option<R> {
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
        let result = self.guarded(|this| edit(&mut this.storage));
        for &entity in entities {
            terms.each_written(&mut |index, access| {
                let marked = self.storage.take_mark(index, entity.slot());
                if self.storage.has(index, entity.slot()) && (marked || access == Access::Write) {
                    self.tell_collectors(entity, index, Effect::Updated);
                    self.tell_handlers(entity, index, Effect::Updated);
                }
            });
        }
        result
    }

    pub(super) fn check_borrowable(&self, pattern: &Pattern, entities: &[Entity<C>]) -> Result<(), Error> {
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
