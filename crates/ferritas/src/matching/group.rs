//! Groups: matchers that a context knows, and can announce changes of.

use core::fmt;
use core::hash::{BuildHasher, Hash, Hasher};
use core::marker::PhantomData;

use super::matcher::Matcher;
use super::pattern::Pattern;
use crate::schema::Schema;
use crate::util::prelude::*;

/// The entities of a context that a matcher selects, always current. Get one from
/// [`Context::group`](crate::Context::group).
///
/// A group keeps no list of its members, so one that nobody observes costs nothing on writes.
/// It belongs to the context that made it: another panics, unless it made the same groups in the same order.
pub struct Group<C> {
    pub(crate) raw: RawGroup,
    schema: PhantomData<fn() -> C>,
}

/// A group without its kind of context.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RawGroup {
    pub(crate) id: u32,
    /// Of the matcher, to tell a group of another context.
    fingerprint: u32,
}

impl RawGroup {
    #[inline]
    pub(crate) fn typed<C>(self) -> Group<C> {
        Group { raw: self, schema: PhantomData }
    }
}

impl<C> Clone for Group<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Group<C> {}

impl<C> PartialEq for Group<C> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl<C> Eq for Group<C> {}

impl<C> Hash for Group<C> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.raw.id.hash(state);
    }
}

impl<C: Schema> fmt::Debug for Group<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} group {}", C::NAME, self.raw.id)
    }
}

/// The groups of a context, in the order they were created.
pub struct Groups {
    context: &'static str,
    list: Vec<(RawGroup, Pattern)>,
    ids: HashMap<Pattern, u32>,
}

impl Groups {
    pub(crate) fn new(context: &'static str) -> Self {
        Self { context, list: Vec::new(), ids: HashMap::default() }
    }

    /// Also returns whether the group is new.
    pub(crate) fn get_or_create(&mut self, pattern: Pattern) -> (RawGroup, bool) {
        if let Some(&id) = self.ids.get(&pattern) {
            return (self.handle(id), false);
        }
        let fingerprint = foldhash::fast::FixedState::default().hash_one(&pattern) as u32;
        let group = RawGroup { id: self.list.len() as u32, fingerprint };
        self.ids.insert(pattern.clone(), group.id);
        self.list.push((group, pattern));
        (group, true)
    }

    #[inline]
    pub(crate) fn handle(&self, id: u32) -> RawGroup {
        self.list[id as usize].0
    }

    pub(crate) fn pattern(&self, id: u32) -> &Pattern {
        &self.list[id as usize].1
    }

    /// The pattern of a group that a user passed.
    #[track_caller]
    pub(crate) fn resolve(&self, group: RawGroup) -> &Pattern {
        match self.list.get(group.id as usize) {
            Some((own, pattern)) if *own == group => pattern,
            _ => panic!(
                "{0} group {1} belongs to another instance of {0}. Ask this one for it with `group`.",
                self.context, group.id
            ),
        }
    }

    pub(crate) fn handles(&self) -> impl ExactSizeIterator<Item = RawGroup> {
        self.list.iter().map(|entry| entry.0)
    }
}

pub trait Resolve<'a, C: Schema> {
    fn resolve<'b>(self, groups: &'b Groups) -> &'b Pattern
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
    fn resolve<'b>(self, groups: &'b Groups) -> &'b Pattern
    where
        'a: 'b,
    {
        groups.resolve(self.raw)
    }
}

impl<'a, C: Schema> Resolve<'a, C> for &'a Matcher<C> {
    fn resolve<'b>(self, _: &'b Groups) -> &'b Pattern
    where
        'a: 'b,
    {
        &self.pattern
    }
}

impl<C: Schema> Selection<'_, C> for Group<C> {}
impl<'a, C: Schema> Selection<'a, C> for &'a Matcher<C> {}
