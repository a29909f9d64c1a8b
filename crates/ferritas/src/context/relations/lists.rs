//! Keeping each target's list of sources. Nothing here runs user code.

use smallvec::SmallVec;

use crate::context::untyped::Core;
use crate::observe::{Effect, Write};
use crate::schema::links::{END, Link, Links, SourceList};
use crate::schema::{ComponentInfo, Error, ErrorKind, RawEntity};
use crate::storage::Slot;
use crate::util::prelude::*;

/// Edits the hidden columns of one relation, and tells collectors and trackers. Handlers hear when the change is whole.
struct Lists<'a> {
    core: &'a mut Core,
    relation: &'static ComponentInfo,
    many: bool,
}

impl Lists<'_> {
    #[inline(always)]
    fn record(&mut self, column: usize, slot: Slot, effect: Effect) {
        let Core { storage, observers, scratch, .. } = &mut *self.core;
        if storage.column(column).watch != 0 {
            observers.record(storage, storage.slots.entity(slot), slot, column, effect);
            if !observers.handler_routes(column, effect).is_empty() {
                scratch.untold.push((Write::one(column, slot), effect));
            }
        }
    }

    /// The link of an entity in the list of `target`, to change it.
    #[inline(always)]
    fn edit_link(&mut self, source: u32, target: u32) -> &mut Link {
        let (column, slot) = (self.relation.links_column(), self.core.storage.slots.linked(source));
        self.record(column, slot, Effect::Updated);
        let storage = &mut self.core.storage;
        let link = match self.many {
            false => storage.hidden_mut(column, slot),
            true => storage.hidden_mut::<Links>(column, slot).and_then(|Links(links)| {
                links.binary_search_by_key(&target, |link| link.target).ok().map(|position| &mut links[position])
            }),
        };
        link.expect("an entity in a list has a link to its target")
    }

    /// Closes the list over the source that has `link`, which is left to the caller.
    #[inline]
    fn take_out(&mut self, Link { target, previous, next }: Link) {
        let (column, slot) = (self.relation.lists_column(), self.core.storage.slots.linked(target));
        if previous == END && next == END {
            self.core.storage.discard(column, slot);
            return self.record(column, slot, Effect::Lost);
        }
        let list = self.core.storage.hidden_mut::<SourceList>(column, slot).expect("a link's target has a list");
        list.len -= 1;
        list.first = if previous == END { next } else { list.first };
        list.last = if next == END { previous } else { list.last };
        self.record(column, slot, Effect::Updated);
        if previous != END {
            self.edit_link(previous, target).next = next;
        }
        if next != END {
            self.edit_link(next, target).previous = previous;
        }
    }

    /// Lists `source` before `next`, or with `END` last. Returns the link that the caller must give it.
    #[inline]
    fn put_in(&mut self, source: u32, target: u32, next: u32) -> Link {
        let (column, slot) = (self.relation.lists_column(), self.core.storage.slots.linked(target));
        let before_next = (next != END).then(|| core::mem::replace(&mut self.edit_link(next, target).previous, source));
        let Some(list) = self.core.storage.hidden_mut::<SourceList>(column, slot) else {
            self.core.storage.insert_hidden(column, slot, SourceList { first: source, last: source, len: 1 });
            self.record(column, slot, Effect::Gained);
            return Link { target, previous: END, next };
        };
        let previous = before_next.unwrap_or_else(|| core::mem::replace(&mut list.last, source));
        list.len += 1;
        list.first = if previous == END { source } else { list.first };
        self.record(column, slot, Effect::Updated);
        if previous != END {
            self.edit_link(previous, target).next = source;
        }
        Link { target, previous, next }
    }

    /// Makes `target` the only target of the entity in `slot`, in a relation that has at most one.
    #[inline]
    fn set_target(&mut self, slot: Slot, target: Option<u32>) {
        let column = self.relation.links_column();
        let old = self.core.storage.hidden_mut::<Link>(column, slot).map(|link| *link);
        if old.map(|link| link.target) == target {
            return;
        }
        old.into_iter().for_each(|link| self.take_out(link));
        let Some(target) = target else {
            self.core.storage.discard(column, slot);
            return self.record(column, slot, Effect::Lost);
        };
        let source = self.core.storage.slots.entity(slot).number;
        let link = self.put_in(source, target, END);
        if old.is_some() {
            *self.edit_link(source, target) = link;
        } else {
            self.core.storage.insert_hidden(column, slot, link);
            self.record(column, slot, Effect::Gained);
        }
    }

    /// Makes `targets`, which ascend, those of the entity in `slot`. Links that stay keep their places.
    fn set_targets(&mut self, slot: Slot, targets: &[u32]) {
        let column = self.relation.links_column();
        let old = SmallVec::<[Link; 8]>::from_slice(self.core.storage.graph(self.relation.index()).links(slot));
        if old.iter().map(|link| &link.target).eq(targets) {
            return;
        }
        old.iter().filter(|link| targets.binary_search(&link.target).is_err()).for_each(|&link| self.take_out(link));
        let source = self.core.storage.slots.entity(slot).number;
        let links = targets.iter().map(|&target| match old.binary_search_by_key(&target, |link| link.target) {
            Ok(position) => old[position],
            Err(_) => self.put_in(source, target, END),
        });
        let links: Vec<Link> = links.collect();
        self.core.storage.discard(column, slot);
        if targets.is_empty() {
            return self.record(column, slot, Effect::Lost);
        }
        self.core.storage.insert_hidden(column, slot, Links(links));
        self.record(column, slot, if old.is_empty() { Effect::Gained } else { Effect::Updated });
    }

    /// Moves the source that has `link` before `next`, or with `END` to the end.
    fn move_before(&mut self, source: u32, link: Link, next: u32) {
        if next != source && next != link.next {
            self.take_out(link);
            *self.edit_link(source, link.target) = self.put_in(source, link.target, next);
        }
    }
}

impl Core {
    #[inline]
    fn lists(&mut self, column: usize) -> Lists<'_> {
        Lists { relation: &self.schema().components[column], many: self.relation(column).many, core: self }
    }

    /// Brings the lists in line with what the entity in `slot` has in `column`, which is a relation.
    pub(in crate::context) fn relink(&mut self, column: usize, slot: Slot) {
        let (relation, storage) = (self.relation(column), &self.storage);
        let handles = storage.value(column, slot).map(|value| relation.targets(value.as_any()));
        let live_number = |target: RawEntity| storage.slots.contains(target).then_some(target.number);
        if relation.many {
            let mut targets: SmallVec<[u32; 8]> = handles.into_iter().flatten().filter_map(live_number).collect();
            targets.sort_unstable();
            targets.dedup();
            self.lists(column).set_targets(slot, &targets);
        } else {
            let target = handles.and_then(|mut handles| handles.next()).and_then(live_number);
            self.lists(column).set_target(slot, target);
        }
    }

    /// Takes the entity in `slot` off the list of `target`, and leaves its component as it is.
    pub(super) fn forget_link(&mut self, column: usize, slot: Slot, target: u32) {
        if !self.relation(column).many {
            return self.lists(column).set_target(slot, None);
        }
        let targets = self.storage.graph(column).links(slot).iter().map(|link| link.target);
        let others: SmallVec<[u32; 8]> = targets.filter(|&other| other != target).collect();
        self.lists(column).set_targets(slot, &others);
    }

    /// Moves each source in turn before another source of `target`, or with `None` to the end.
    pub(crate) fn reorder(
        &mut self,
        column: usize,
        target: RawEntity,
        sources: &[RawEntity],
        next: Option<RawEntity>,
    ) -> Result<(), Error> {
        self.call(|call| {
            let core = &mut *call.core;
            sources.iter().chain(&next).try_for_each(|&source| core.expect_link(column, source, target).map(drop))?;
            for &source in sources {
                let link = core.expect_link(column, source, target)?;
                core.lists(column).move_before(source.number, link, next.map_or(END, |next| next.number));
            }
            call.tell_of_sources();
            Ok(())
        })
    }

    /// Moves a source behind the other sources of `target`, if it is one. Handlers hear of it with the next change.
    #[cfg(feature = "persist")]
    pub(crate) fn move_source_to_end(&mut self, column: usize, target: RawEntity, source: RawEntity) {
        if let Ok(link) = self.expect_link(column, source, target) {
            self.lists(column).move_before(source.number, link, END);
        }
    }

    fn expect_link(&self, column: usize, source: RawEntity, target: RawEntity) -> Result<Link, Error> {
        self.expect_alive(target, "reorder the sources of")?;
        let slot = self.expect_alive(source, "reorder")?;
        self.storage.graph(column).link(slot, target.number).ok_or_else(|| {
            let (name, source, target) =
                (self.schema().components[column].name(), self.describe(source), self.describe(target));
            let message = format!(
                "cannot reorder the sources of {target}: {source} has no {name} that points to it. Link it first."
            );
            Error::new(ErrorKind::NotLinked, message).about(name)
        })
    }
}
