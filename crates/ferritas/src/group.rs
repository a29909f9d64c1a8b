//! Groups: matchers that a context knows, and can announce changes of.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::marker::PhantomData;

use foldhash::HashMap;

use crate::bits::locate;
use crate::context::Context;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, OrPanic};
use crate::matcher::Matcher;
use crate::pattern::Pattern;
use crate::query::Iter;
use crate::storage::{Schema, Storage};

/// The entities of a context that a matcher selects, always current. Get one from [`Context::group`].
///
/// A group keeps no list of its members, so one that nobody observes costs nothing on writes.
/// It belongs to the context that made it: another panics, unless it made the same groups in the same order.
pub struct Group<C> {
    pub(crate) id: u32,
    /// Of the matcher, to tell a group of another context.
    fingerprint: u32,
    schema: PhantomData<fn() -> C>,
}

impl<C> Clone for Group<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Group<C> {}

impl<C> PartialEq for Group<C> {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.fingerprint) == (other.id, other.fingerprint)
    }
}

impl<C> Eq for Group<C> {}

impl<C> Hash for Group<C> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl<C: Schema> fmt::Debug for Group<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} group {}", C::NAME, self.id)
    }
}

/// The groups of a context, in the order they were created.
pub(crate) struct Groups<C> {
    list: Vec<(Group<C>, Matcher<C>)>,
    ids: HashMap<Matcher<C>, u32>,
}

impl<C: Schema> Groups<C> {
    pub(crate) fn new() -> Self {
        Self { list: Vec::new(), ids: HashMap::default() }
    }

    /// Also returns whether the group is new.
    pub(crate) fn get_or_create(&mut self, matcher: Matcher<C>) -> (Group<C>, bool) {
        if let Some(&id) = self.ids.get(&matcher) {
            return (self.handle(id), false);
        }
        let fingerprint = foldhash::fast::FixedState::default().hash_one(&matcher) as u32;
        let group = Group { id: self.list.len() as u32, fingerprint, schema: PhantomData };
        self.ids.insert(matcher.clone(), group.id);
        self.list.push((group, matcher));
        (group, true)
    }

    pub(crate) fn handle(&self, id: u32) -> Group<C> {
        self.list[id as usize].0
    }

    pub(crate) fn pattern(&self, id: u32) -> &Pattern {
        &self.list[id as usize].1.pattern
    }

    #[track_caller]
    pub(crate) fn matcher(&self, group: Group<C>) -> &Matcher<C> {
        match self.list.get(group.id as usize) {
            Some((own, matcher)) if *own == group => matcher,
            _ => panic!("{group:?} belongs to another instance of {}. Ask this one for it with `group`.", C::NAME),
        }
    }

    pub(crate) fn handles(&self) -> impl ExactSizeIterator<Item = Group<C>> {
        self.list.iter().map(|entry| entry.0)
    }
}

pub trait Resolve<'a, C: Schema> {
    fn resolve<'b>(self, context: &'b Context<C>) -> &'b Matcher<C>
    where
        'a: 'b;
}

/// A [`Group`] or a reference to a [`Matcher`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not select entities of the context `{C}`",
    note = "pass a `Group<{C}>` or a `&Matcher<{C}>`"
)]
pub trait Selection<'a, C: Schema>: Resolve<'a, C> {}

impl<'a, C: Schema> Resolve<'a, C> for Group<C> {
    #[track_caller]
    fn resolve<'b>(self, context: &'b Context<C>) -> &'b Matcher<C>
    where
        'a: 'b,
    {
        context.groups.matcher(self)
    }
}

impl<'a, C: Schema> Resolve<'a, C> for &'a Matcher<C> {
    fn resolve<'b>(self, _: &'b Context<C>) -> &'b Matcher<C>
    where
        'a: 'b,
    {
        self
    }
}

impl<C: Schema> Selection<'_, C> for Group<C> {}
impl<'a, C: Schema> Selection<'a, C> for &'a Matcher<C> {}

/// The entities that a group or a matcher selects now; see [`Context::members`].
pub struct Members<'a, C: Schema> {
    pub(crate) storage: &'a Storage<C>,
    pub(crate) matcher: &'a Matcher<C>,
}

impl<'a, C: Schema> Members<'a, C> {
    /// The matcher that selects them.
    pub fn matcher(&self) -> &'a Matcher<C> {
        self.matcher
    }

    /// Their number. It counts 64 slots at a time, and skips blocks that lack a required component.
    pub fn len(&self) -> usize {
        self.matcher.pattern.blocks(self.storage).map(|(_, mask)| mask.count_ones() as usize).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Whether `entity` is one of them.
    pub fn contains(&self, entity: Entity<C>) -> bool {
        let (block, bit) = locate(entity.slot());
        self.storage.slots.contains(entity.raw) && self.matcher.pattern.members(self.storage, block) & bit != 0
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

/// The one entity of `entities`, if any. `condition` says what they have in common.
#[inline]
pub(crate) fn only<C: Schema>(
    mut entities: impl Iterator<Item = Entity<C>>,
    condition: impl FnOnce() -> String,
) -> Result<Option<Entity<C>>, Error> {
    let first = entities.next();
    if entities.next().is_none() {
        return Ok(first);
    }
    let (name, count) = (C::NAME, entities.count() + 2);
    let message =
        format!("cannot get a single {name} entity: {count} entities {}. Iterate over them instead.", condition());
    Err(Error::new(ErrorKind::SeveralEntities, message))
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
