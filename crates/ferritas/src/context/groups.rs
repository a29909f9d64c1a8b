//! Making groups, and listing the members of a group or a matcher.

use core::fmt;

use super::Context;
use super::untyped::Core;
use crate::fetch::Iter;
use crate::index::only;
use crate::matching::{Group, Matcher, Pattern, RawGroup, Selection};
use crate::schema::{Entity, Error, OrPanic, RawEntity, Schema};
use crate::storage::{Slot, TypedStorage};
use crate::util::prelude::*;

impl<C: Schema> Context<C> {
    /// The group of `matcher`. The same matcher always gives the same group.
    #[track_caller]
    pub fn group(&mut self, matcher: Matcher<C>) -> Group<C> {
        self.try_group(matcher).or_panic()
    }

    /// Like [`group`](Self::group), but returns the error if an edit that a handler queues is refused.
    pub fn try_group(&mut self, matcher: Matcher<C>) -> Result<Group<C>, Error> {
        self.core.group(matcher.pattern).map(RawGroup::typed)
    }

    /// Every group, in the order created.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Group<C>> {
        self.core.groups.handles().map(RawGroup::typed)
    }

    /// The entities that a group or a matcher selects: to count, list, test or get the single one.
    #[inline]
    #[track_caller]
    pub fn members<'a>(&'a self, selection: impl Selection<'a, C>) -> Members<'a, C> {
        Members { storage: self.typed_storage(), matcher: Matcher::from_ref(selection.resolve(&self.core.groups)) }
    }

    /// Calls `visit` for each member of a group or a matcher, and lets it change anything.
    ///
    /// It visits the members that there were at the start, but skips those destroyed since.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component, Clone)] struct Health(i32);
    /// # context!(Game: Health);
    /// # let mut game = Context::<Game>::new();
    /// # game.spawn_batch([Health(0), Health(3)]);
    /// game.walk(&Matcher::all_of::<Health>(), |game, entity| {
    ///     if game.entity(entity).health().0 <= 0 {
    ///         game.destroy(entity);
    ///     }
    /// });
    /// # assert_eq!(game.len(), 1);
    /// ```
    #[track_caller]
    pub fn walk<'s>(&mut self, selection: impl Selection<'s, C>, mut visit: impl FnMut(&mut Self, Entity<C>)) {
        let pattern = selection.resolve(&self.core.groups).clone();
        let members = self.core.begin_walk(&pattern);
        for &entity in Entity::typed_slice(&members) {
            if self.contains(entity) {
                visit(self, entity);
            }
        }
        self.core.end_walk(members);
    }
}

impl Core {
    pub(super) fn group(&mut self, pattern: Pattern) -> Result<RawGroup, Error> {
        self.call(|call| {
            let (group, new) = call.core.groups.get_or_create(pattern);
            if new {
                call.tell_of_group(group);
            }
            Ok(group)
        })
    }

    /// Lists the members of `pattern`, in a buffer that [`end_walk`](Self::end_walk) takes back.
    pub(crate) fn begin_walk(&mut self, pattern: &Pattern) -> Vec<RawEntity> {
        let (mut members, slots) = (self.scratch.walks.pop().unwrap_or_default(), &self.storage.slots);
        members.clear();
        for (block, mask) in pattern.blocks(&self.storage) {
            Slot::each(block, mask).for_each(|slot| members.push(slots.entity(slot)));
        }
        members
    }

    pub(crate) fn end_walk(&mut self, members: Vec<RawEntity>) {
        self.scratch.walks.push(members);
    }
}

/// The entities that a group or a matcher selects now; see [`Context::members`].
pub struct Members<'a, C: Schema> {
    storage: &'a TypedStorage<C>,
    matcher: &'a Matcher<C>,
}

impl<'a, C: Schema> Members<'a, C> {
    /// The matcher that selects them.
    pub fn matcher(&self) -> &'a Matcher<C> {
        self.matcher
    }

    /// Their number. It counts 64 slots at a time, and skips blocks that lack a required component.
    pub fn len(&self) -> usize {
        self.matcher.pattern.count(self.storage)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Whether `entity` is one of them.
    pub fn contains(&self, entity: Entity<C>) -> bool {
        self.matcher.pattern.contains(self.storage, entity.raw)
    }

    /// Lists them, in an order that depends only on the calls made to the context.
    pub fn iter(&self) -> Iter<'a, C, Entity<C>> {
        Iter::reading(self.storage, Some(&self.matcher.pattern))
    }

    /// Lists them oldest first, which takes a sort.
    pub fn in_creation_order(&self) -> Vec<Entity<C>> {
        let mut entities: Vec<_> = self.iter().collect();
        entities.sort_unstable_by_key(|entity| self.storage.slots.creation_index(entity.raw));
        entities
    }

    /// The only one, or `None` if there is none.
    ///
    /// # Panics
    ///
    /// If there are several.
    #[track_caller]
    pub fn single(&self) -> Option<Entity<C>> {
        self.try_single().or_panic()
    }

    /// Like [`single`](Self::single), but returns the error.
    pub fn try_single(&self) -> Result<Option<Entity<C>>, Error> {
        only(self.iter(), || format!("match {}", self.matcher))
    }
}

impl<'a, C: Schema> IntoIterator for Members<'a, C> {
    type Item = Entity<C>;
    type IntoIter = Iter<'a, C, Entity<C>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<C: Schema> fmt::Debug for Members<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
