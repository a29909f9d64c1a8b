//! The indices of one context, and the change that they have pending.

use core::any::TypeId;
use core::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::table::{AnyTable, Holder, UNBORN, Values, entity};
use super::tagged::TaggedTable;
use crate::matching::Pattern;
use crate::schema::{Component, ComponentInfo, ComponentRef, RawEntity, RawSchema};
use crate::storage::{Slot, Slots, Storage};
use crate::util::DeferredPanic;
use crate::util::hints::rarely;
use crate::util::prelude::*;

/// For each index and entity number, when its keys were last set. Where two of one context agree, so do the keys.
#[derive(Clone, Default)]
pub(crate) struct Revisions(Vec<Vec<u64>>);

/// Calls its second argument with the components of the entity that has a number, if one has.
type WithValues<'a> = &'a dyn Fn(usize, &mut dyn FnMut(Option<Values<'_>>));

/// Tells an index that was added, by its members and the type of its function, from one of another context.
pub(crate) fn fingerprint(pattern: &Pattern, function: TypeId) -> u32 {
    FixedState::default().hash_one((pattern, function)) as u32
}

pub(crate) struct IndexEntry {
    pub(crate) name: String,
    /// The entities that it covers.
    pattern: Pattern,
    primary: bool,
    /// Whether its keys follow from simulated state alone, so that a snapshot's revisions still hold after a restore.
    simulated: bool,
    /// Zero if declared.
    fingerprint: u32,
    table: TaggedTable,
    /// The numbers of the entities in the pending change.
    pending: Vec<usize>,
    revisions: Vec<u64>,
    last_revision: u64,
}

impl IndexEntry {
    fn new(name: String, pattern: Pattern, primary: bool, fingerprint: u32, table: Box<dyn AnyTable>) -> Self {
        let (table, pending, revisions) = (TaggedTable::new(table), Vec::new(), Vec::new());
        Self { name, pattern, primary, simulated: true, fingerprint, table, pending, revisions, last_revision: 0 }
    }

    pub(crate) fn key_count(&self) -> usize {
        self.table.len()
    }

    /// The component that a primary index is declared on.
    pub(crate) fn column(&self) -> usize {
        self.pattern.required().next().expect("a declared index requires its component")
    }

    fn prepare(&mut self, number: usize, values: Option<Values<'_>>) {
        self.pending.push(number);
        self.table.prepare(values.filter(|values| self.pattern.test(|column| values(column).is_some())));
    }

    fn commit(&mut self, slots: &Slots) {
        self.table.commit(&self.pending, slots);
        (0..self.pending.len()).for_each(|at| self.revise(self.pending[at]));
    }

    #[inline]
    fn revise(&mut self, number: usize) {
        if number >= self.revisions.len() {
            rarely();
            self.revisions.resize(number + 1, 0);
        }
        self.last_revision += 1;
        self.revisions[number] = self.last_revision;
    }

    fn tidy(&mut self) {
        self.pending.clear();
        self.table.tidy();
    }
}

/// Two entities that would have one key in a primary index.
pub(crate) struct Conflict<'a> {
    pub(crate) index: &'a IndexEntry,
    /// The position, in the pending change, of the entity that came second.
    pub(crate) second: usize,
    pub(crate) holder: Holder,
}

impl Conflict<'_> {
    /// The handle of `holder` in `slots`, unless it is yet to be spawned.
    pub(crate) fn entity(&self, holder: Holder, slots: &Slots) -> Option<RawEntity> {
        let number = match holder {
            Holder::Other(number) => number,
            Holder::Pending(position) => self.index.pending[position],
        };
        (number != UNBORN).then(|| entity(slots, number))
    }
}

pub(crate) struct Indices {
    /// Those that components declare, in their order, and then those that were added.
    list: Vec<IndexEntry>,
    /// For each column, and last for an entity's existence: the positions of the indices that depend on it.
    by_column: Box<[Vec<usize>]>,
    /// The positions of those that have a change pending.
    changing: Vec<usize>,
    concerned: Vec<usize>,
}

impl Indices {
    /// The indices that the components declare.
    pub(crate) fn new(schema: &RawSchema) -> Self {
        let (mut list, mut by_column) = (Vec::new(), vec![Vec::new(); schema.components.len() + 1]);
        for (info, declared) in schema.components.iter().flat_map(|info| info.indices.iter().map(move |it| (info, it)))
        {
            let name = declared.field.map_or(info.name().to_owned(), |field| format!("{}.{field}", info.name()));
            let name = if declared.ordered { format!("ordered by {name}") } else { name };
            let table = (declared.make)(info.index(), declared.primary).downcast().expect("it makes a boxed table");
            by_column[info.index()].push(list.len());
            let entry = IndexEntry::new(name, Pattern::having(info.index()), declared.primary, 0, *table);
            list.push(IndexEntry { simulated: !info.is_transient(), ..entry });
        }
        Self { list, by_column: by_column.into(), changing: Vec::new(), concerned: Vec::new() }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &IndexEntry> {
        self.list.iter()
    }

    /// The index that a handle names, unless that is of another context.
    #[inline(always)]
    pub(super) fn table<T: 'static>(&self, position: usize, fingerprint: u32) -> Option<(&IndexEntry, &T)> {
        let entry = self.list.get(position).filter(|entry| entry.fingerprint == fingerprint)?;
        Some((entry, entry.table.downcast()?))
    }

    #[inline]
    pub(crate) fn depend_on(&self, column: usize) -> bool {
        !self.by_column[column].is_empty()
    }

    /// Whether a component declares one index, and no other depends on it.
    pub(crate) fn has_only_its_own(&self, info: &ComponentInfo) -> bool {
        info.indices.len() == 1 && self.by_column[info.index()].len() == 1
    }

    /// Prepares, checks and commits a new value for one entity, of a component that [has only its own
    /// index](Self::has_only_its_own). With a panic, or false for a clash of keys, nothing has changed. Otherwise
    /// `end_rekey` must follow.
    pub(crate) fn rekey(&mut self, position: usize, number: usize, value: ComponentRef<'_>, slots: &Slots) -> bool {
        let index = &mut self.list[position];
        // With one key, all user code has run before the table has anything to tidy.
        index.table.prepare(Some(&|_| Some(value)));
        if index.primary && index.table.conflict(&[number]).is_some() {
            index.table.tidy();
            return false;
        }
        index.table.commit(&[number], slots);
        index.revise(number);
        true
    }

    pub(crate) fn end_rekey(&mut self, position: usize) {
        self.list[position].table.tidy();
    }

    /// Like `rekey`, for [the usual case](crate::schema::component::MoveToKey), which needs no `end_rekey`.
    #[inline(always)]
    pub(crate) fn move_to_key<T: Component>(&mut self, position: usize, number: usize, value: &T) -> bool {
        let move_to_key = const { if let [only] = T::META.indices { only.move_to_key } else { None } };
        let index = &mut self.list[position];
        let moved = move_to_key.is_some_and(|move_to_key| move_to_key(&mut index.table, number, value));
        if moved {
            index.revise(number);
        }
        moved
    }

    /// Fills an index whose keys are computed from the members of `pattern`, and returns its position.
    pub(crate) fn add(
        &mut self,
        pattern: Pattern,
        fingerprint: u32,
        table: Box<dyn AnyTable>,
        storage: &Storage,
    ) -> usize {
        let components = storage.schema().components;
        let name = format!("over {}", pattern.describe(components));
        let mut index = IndexEntry::new(name, pattern.clone(), false, fingerprint, table);
        for slot in pattern.blocks(storage).flat_map(|(block, mask)| Slot::each(block, mask)) {
            index.prepare(storage.slots.entity(slot).number(), Some(&|column| storage.value(column, slot)));
            index.commit(&storage.slots);
            index.tidy();
        }
        let (position, named) = (self.list.len(), pattern.named());
        for info in components.iter().filter(|info| info.key || named.contains(&(info.index() as u16))) {
            self.by_column[info.index()].push(position);
            index.simulated &= !info.is_transient();
        }
        self.by_column[components.len()].extend(pattern.matches_empty().then_some(position));
        self.list.push(index);
        position
    }

    /// Adds an entity, or with `None` one that is yet to be spawned, to the pending change of each index that depends
    /// on one of `columns`. Without `values` it leaves them.
    #[inline]
    pub(crate) fn prepare(&mut self, number: Option<usize>, columns: &[usize], values: Option<Values<'_>>) {
        if self.list.is_empty() {
            return;
        }
        let mut concerned = core::mem::take(&mut self.concerned);
        concerned.clear();
        columns.iter().for_each(|&column| concerned.extend_from_slice(&self.by_column[column]));
        if columns.len() > 1 {
            concerned.sort_unstable();
            concerned.dedup();
        }
        concerned.iter().for_each(|&position| self.prepare_in(position, number.unwrap_or(UNBORN), values));
        self.concerned = concerned;
    }

    fn prepare_in(&mut self, position: usize, number: usize, values: Option<Values<'_>>) {
        if self.list[position].pending.is_empty() {
            self.changing.push(position);
        }
        self.list[position].prepare(number, values);
    }

    /// Prepares to go to another state of the context, with `numbers` handle numbers, for those entities whose keys
    /// may differ there. `revisions` are those of that state, if it is one of this context.
    pub(crate) fn prepare_restore(
        &mut self,
        revisions: Option<&Revisions>,
        numbers: usize,
        with_values: WithValues<'_>,
    ) {
        const STRIDE: usize = 16;
        for position in 0..self.list.len() {
            let saved =
                revisions.and_then(|revisions| revisions.0.get(position)).filter(|_| self.list[position].simulated);
            let len = self.list[position].revisions.len().max(saved.map_or(numbers, Vec::len));
            for first in (0..len).step_by(STRIDE) {
                let own = &self.list[position].revisions;
                let range = first..first + STRIDE;
                if saved.is_some_and(|saved| own.get(range.clone()).is_some_and(|own| Some(own) == saved.get(range))) {
                    continue;
                }
                for number in first..len.min(first + STRIDE) {
                    let revision = |list: &[u64]| list.get(number).copied().unwrap_or(0);
                    if saved.is_none_or(|saved| revision(saved) != revision(&self.list[position].revisions)) {
                        with_values(number, &mut |values| self.prepare_in(position, number, values));
                    }
                }
            }
        }
    }

    /// Adds an entity number to the pending change of every index. Without `values`, no entity has it afterwards.
    pub(crate) fn prepare_in_all(&mut self, number: usize, values: Option<Values<'_>>) {
        (0..self.list.len()).for_each(|position| self.prepare_in(position, number, values));
    }

    /// The first clash of primary keys among what has been prepared since the last call.
    #[inline]
    pub(crate) fn conflict(&mut self) -> Option<Conflict<'_>> {
        let (position, (second, holder)) = self.changing.iter().find_map(|&position| {
            let index = Some(&mut self.list[position]).filter(|index| index.primary)?;
            Some((position, index.table.conflict(&index.pending)?))
        })?;
        Some(Conflict { index: &self.list[position], second, holder })
    }

    /// Makes the pending change, which runs no user code. `spawned` is the entity that was yet to be spawned.
    #[inline]
    pub(crate) fn commit(&mut self, slots: &Slots, spawned: Option<RawEntity>) {
        for &position in &self.changing {
            let index = &mut self.list[position];
            if let (Some(spawned), [number]) = (spawned, &mut index.pending[..]) {
                *number = spawned.number();
            }
            index.commit(slots);
        }
    }

    /// Like `commit`, after `prepare_restore` with the same `revisions`.
    pub(crate) fn commit_restore(&mut self, slots: &Slots, revisions: Option<&Revisions>) {
        self.commit(slots, None);
        // Taking them on makes a second restore of the same snapshot cost only what has changed since the first.
        let saved = revisions.iter().flat_map(|revisions| &revisions.0);
        for (index, saved) in self.list.iter_mut().zip(saved).filter(|(index, _)| index.simulated) {
            index.pending.iter().for_each(|&number| index.revisions[number] = saved.get(number).copied().unwrap_or(0));
        }
    }

    /// Ends the pending change, made or not.
    #[inline]
    pub(crate) fn tidy(&mut self, panic: &DeferredPanic) {
        while let Some(position) = self.changing.pop() {
            panic.catch(|| self.list[position].tidy());
        }
    }

    pub(crate) fn copy_revisions(&self, revisions: &mut Revisions) {
        revisions.0.resize_with(self.list.len(), Vec::new);
        revisions.0.iter_mut().zip(&self.list).for_each(|(copy, index)| copy.clone_from(&index.revisions));
    }

    pub(crate) fn shrink_to_fit(&mut self, slots: &Slots) {
        for index in &mut self.list {
            index.table.shrink_to_fit();
            index.pending = Vec::new();
            // Beyond the end a revision is zero, which stands for no keys.
            let last = (0..index.revisions.len()).rfind(|&number| slots.entity_numbered(number).is_some());
            index.revisions.truncate(last.map_or(0, |last| last + 1));
            index.revisions.shrink_to_fit();
        }
    }
}
