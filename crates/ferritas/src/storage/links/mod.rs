//! Reading and writing the hidden columns of a relation.

mod walks;

use core::slice;

use super::Storage;
use super::column::Column;
use super::slot::Slot;
use super::slots::Slots;
use crate::schema::links::{END, Hidden, Link, Links, SourceList};
use crate::schema::{ComponentInfo, RawEntity, Role};

impl Column {
    #[inline(always)]
    fn expect_hidden<T: Hidden>(&self) {
        assert!(self.info().role() == T::ROLE, "a hidden column is used as its own type");
    }

    #[inline(always)]
    fn hidden<T: Hidden>(&self, slot: Slot) -> Option<&T> {
        self.expect_hidden::<T>();
        // SAFETY: the role says that the column holds `T`, and `find` returns only initialised values.
        self.find(slot, size_of::<T>()).map(|value| unsafe { &*value.cast() })
    }
}

impl Storage {
    #[inline(always)]
    pub(crate) fn hidden_mut<T: Hidden>(&mut self, column: usize, slot: Slot) -> Option<&mut T> {
        let column = &mut self.columns[column];
        column.expect_hidden::<T>();
        // SAFETY: as in `Column::hidden`, and `self` is borrowed exclusively.
        column.find(slot, size_of::<T>()).map(|value| unsafe { &mut *value.cast() })
    }

    /// Does nothing if `slot` has a value.
    #[inline(always)]
    pub(crate) fn insert_hidden<T: Hidden>(&mut self, column: usize, slot: Slot, value: T) {
        self.columns[column].expect_hidden::<T>();
        // SAFETY: the role says that the column holds `T`, and the place is filled at once.
        if let Some((place, _)) = unsafe { self.columns[column].occupy(slot, size_of::<T>()) } {
            // SAFETY: `occupy` returned room for one `T`.
            unsafe { place.cast::<T>().write(value) };
            self.usage.insert(slot.block(), column);
        }
    }

    /// The links of the relation in `column`.
    #[inline(always)]
    pub(crate) fn graph(&self, column: usize) -> Graph<'_> {
        Graph::new(&self.slots, self.column(column).info(), |column| self.column(column))
    }
}

impl Slots {
    /// The slot of the entity that a link names.
    #[inline(always)]
    pub(crate) fn linked(&self, number: u32) -> Slot {
        self.slot_numbered(number as usize)
    }
}

/// The links of one relation, in a storage or a copy of one.
#[derive(Clone, Copy)]
pub(crate) struct Graph<'a> {
    slots: &'a Slots,
    links: &'a Column,
    lists: &'a Column,
    /// Whether no walk can reach an entity twice.
    is_forest: bool,
}

impl<'a> Graph<'a> {
    #[inline(always)]
    pub(crate) fn new(slots: &'a Slots, relation: &ComponentInfo, column: impl Fn(usize) -> &'a Column) -> Self {
        let is_forest = relation.relation.expect("only a relation has links").is_hierarchy();
        Self { slots, links: column(relation.links_column()), lists: column(relation.lists_column()), is_forest }
    }

    /// The links of a source, by target.
    #[inline(always)]
    pub(crate) fn links(self, source: Slot) -> &'a [Link] {
        match self.links.info().role() {
            Role::Link => self.links.hidden(source).map_or(&[], slice::from_ref),
            _ => self.links.hidden::<Links>(source).map_or(&[], |links| &links.0),
        }
    }

    #[inline]
    pub(crate) fn link(self, source: Slot, target: u32) -> Option<Link> {
        let links = self.links(source);
        links.binary_search_by_key(&target, |link| link.target).ok().map(|position| links[position])
    }

    /// The target of a source that has at most one.
    #[inline(always)]
    pub(crate) fn parent(self, source: Slot) -> Option<Slot> {
        self.links.hidden::<Link>(source).map(|link| self.slots.linked(link.target))
    }

    #[inline(always)]
    pub(crate) fn list(self, target: Slot) -> SourceList {
        self.lists.hidden(target).copied().unwrap_or(SourceList::EMPTY)
    }

    #[inline]
    pub(crate) fn entity(self, number: u32) -> RawEntity {
        self.slots.entity(self.slots.linked(number))
    }

    /// The link of an entity that is in the list of `target`.
    #[inline]
    fn listed(self, source: u32, target: u32) -> Link {
        self.link(self.slots.linked(source), target).expect("an entity in a list has a link to its target")
    }

    /// The entities that have sources.
    #[cfg(feature = "persist")]
    pub(crate) fn targets(self) -> impl Iterator<Item = Slot> {
        self.lists.slots()
    }

    /// None, if `target` is dead.
    #[inline]
    pub(crate) fn sources(self, target: RawEntity) -> Sources<'a> {
        let rest = self.slots.find(target).map_or(SourceList::EMPTY, |slot| self.list(slot));
        Sources { graph: self, target: target.number, rest }
    }
}

/// The sources of one target, in their order.
#[derive(Clone)]
pub(crate) struct Sources<'a> {
    graph: Graph<'a>,
    target: u32,
    rest: SourceList,
}

impl Iterator for Sources<'_> {
    type Item = RawEntity;

    #[inline]
    fn next(&mut self) -> Option<RawEntity> {
        self.rest.len = self.rest.len.checked_sub(1)?;
        let source = self.rest.first;
        self.rest.first = if self.rest.len == 0 { END } else { self.graph.listed(source, self.target).next };
        Some(self.graph.entity(source))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rest.len as usize, Some(self.rest.len as usize))
    }
}

impl DoubleEndedIterator for Sources<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<RawEntity> {
        self.rest.len = self.rest.len.checked_sub(1)?;
        let source = self.rest.last;
        self.rest.last = self.graph.listed(source, self.target).previous;
        Some(self.graph.entity(source))
    }
}

impl ExactSizeIterator for Sources<'_> {}
