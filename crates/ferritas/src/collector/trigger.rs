//! What a collector or a reactive system reacts to.

use std::fmt;

use crate::component::Component;
use crate::context::EntityRef;
use crate::error::{Error, ErrorKind, OrPanic};
use crate::group::Group;
use crate::matcher::Matcher;
use crate::pattern::{IndexSet, insert};
use crate::storage::{Has, Schema};

// What can happen to an entity in a group, as bits.
pub(crate) const ENTERED: u8 = 1;
pub(crate) const UPDATED: u8 = 2;
pub(crate) const LEFT: u8 = 4;

pub(crate) enum Source<C> {
    Matcher(Matcher<C>),
    Group(Group<C>),
}

type Predicate<C> = Box<dyn Fn(EntityRef<'_, C>) -> bool + Send + Sync>;

pub(super) enum Filter<C: Schema> {
    Alive,
    Matching(Matcher<C>),
    Custom(Predicate<C>),
}

/// Which changes a [`Collector`](crate::Collector) or a [`Reactive`](crate::Reactive) system takes up.
///
/// Start from a matcher or a group, as in `Matcher::all_of::<Health>().added()`.
#[must_use = "a trigger does nothing until a collector or a reactive system is built from it"]
pub struct Trigger<C: Schema> {
    pub(crate) sources: Vec<(Source<C>, u8)>,
    pub(super) filters: Vec<Filter<C>>,
    pub(crate) keep: IndexSet,
    pub(crate) take_over: IndexSet,
    pub(crate) name: Option<String>,
    pub(crate) transient: bool,
}

impl<C: Schema> Trigger<C> {
    fn on(source: Source<C>, changes: u8) -> Self {
        Self {
            sources: vec![(source, changes)],
            filters: Vec::new(),
            keep: IndexSet::new(),
            take_over: IndexSet::new(),
            name: None,
            transient: false,
        }
    }

    /// Fires whenever either does; an entity is collected once all the same. What either keeps or
    /// takes over, and its name, apply to the whole.
    ///
    /// # Panics
    ///
    /// If either has a filter: filters apply to the whole batch, so they come after `or`.
    #[track_caller]
    pub fn or(self, other: Self) -> Self {
        self.try_or(other).or_panic()
    }

    /// Like [`or`](Self::or), but returns the error.
    pub fn try_or(mut self, other: Self) -> Result<Self, Error> {
        if !(self.filters.is_empty() && other.filters.is_empty()) {
            let message = format!(
                "cannot join {} triggers with `or` when one has a filter: it would apply to both. Put filters after `or`.",
                C::NAME
            );
            return Err(Error::new(ErrorKind::InvalidMatcher, message));
        }
        self.sources.extend(other.sources);

        other.keep.iter().for_each(|&index| insert(&mut self.keep, index.into()));
        other.take_over.iter().for_each(|&index| insert(&mut self.take_over, index.into()));
        self.name = self.name.or(other.name);
        self.transient |= other.transient;
        Ok(self)
    }

    /// Keeps in a batch only the entities for which `keep` holds when it is drained.
    ///
    /// It also sees entities that have died or lost components since, unless [`if_alive`](Self::if_alive) or
    /// [`if_matches`](Self::if_matches) drop them; those always run first.
    pub fn filter(mut self, keep: impl Fn(EntityRef<'_, C>) -> bool + Send + Sync + 'static) -> Self {
        self.filters.push(Filter::Custom(Box::new(keep)));
        self
    }

    /// A filter that drops the entities that have been destroyed.
    pub fn if_alive(mut self) -> Self {
        self.filters.insert(0, Filter::Alive);
        self
    }

    /// A filter that keeps the entities that `matcher` selects when the batch is drained.
    pub fn if_matches(mut self, matcher: Matcher<C>) -> Self {
        self.filters.insert(0, Filter::Matching(matcher));
        self
    }

    /// Keeps copies of the values of `T` that changes overwrite or remove, for
    /// [`Batch::previous`](crate::Batch::previous) and [`Batch::removed`](crate::Batch::removed).
    ///
    /// A query that writes `T` then copies the value of each entity that it matches beforehand. What a
    /// restore or a load overwrites is not kept.
    pub fn keep<T: Component + Clone>(mut self) -> Self
    where
        C: Has<T>,
    {
        insert(&mut self.keep, C::INDEX);
        self
    }

    /// Receives each `T` that the context would drop, for [`Batch::take`](crate::Batch::take): a view
    /// can then fade out or go back to a pool. That makes the collector [`transient`](Self::transient).
    /// From a restore or a load it receives only the values of a transient `T`.
    pub fn take_over<T: Component>(mut self) -> Self
    where
        C: Has<T>,
    {
        insert(&mut self.take_over, C::INDEX);
        self.transient()
    }

    /// Marks the collector as part of a view. Snapshots and saves leave it out. A restore or a load
    /// leaves what it has pending, and adds the net change.
    pub fn transient(mut self) -> Self {
        self.transient = true;
        self
    }

    /// The name under which saves hold what is pending, and tools show it. Without one, a reactive
    /// system gives its own, and any other collector a description of its trigger.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }
}

impl<C: Schema> fmt::Debug for Trigger<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trigger").field("name", &self.name).field("transient", &self.transient).finish_non_exhaustive()
    }
}

macro_rules! triggers {
    ($($(#[$doc:meta])* $name:ident = $changes:expr;)*) => {
        impl<C: Schema> Matcher<C> {
            $($(#[$doc])* pub fn $name(self) -> Trigger<C> {
                Trigger::on(Source::Matcher(self), $changes)
            })*
        }

        impl<C: Schema> Group<C> {
            $($(#[$doc])* pub fn $name(self) -> Trigger<C> {
                Trigger::on(Source::Group(self), $changes)
            })*
        }

        /// The word for a set of changes.
        pub(crate) fn describe(changes: u8) -> &'static str {
            $(if changes == $changes {
                return stringify!($name);
            })*
            unreachable!("every trigger is made by one of the methods above")
        }
    };
}

triggers! {
    /// Fires when an entity enters, and when a member's component that the matcher names is replaced.
    added = ENTERED | UPDATED;
    /// Fires when an entity leaves, and when a member's component that the matcher names is replaced.
    removed = LEFT | UPDATED;
    /// Fires when either [`added`](Self::added) or [`removed`](Self::removed) does.
    added_or_removed = ENTERED | UPDATED | LEFT;
    /// Fires only when an entity starts to match.
    entered = ENTERED;
    /// Fires only when a member's component that the matcher names is replaced.
    updated = UPDATED;
    /// Fires only when an entity stops matching, or a member is destroyed.
    left = LEFT;
}
