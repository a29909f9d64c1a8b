//! What a collector or a reactive system reacts to.

use core::fmt;
use core::marker::PhantomData;

use crate::context::Context;
use crate::context::entity_ref::EntityRef;
use crate::context::untyped::Core;
use crate::matching::{Group, Matcher, Pattern, RawGroup, insert};
use crate::observe::{CollectorSpec, ENTERED, LEFT, UPDATED};
use crate::schema::{Component, Error, ErrorKind, Has, OrPanic, RawEntity, Schema};
use crate::util::prelude::*;

pub(super) enum Source {
    Matcher(Pattern),
    Group(RawGroup),
}

type Predicate = Box<dyn Fn(&Core, RawEntity) -> bool + Send + Sync>;

pub(super) enum Filter {
    Alive,
    Matching(Pattern),
    Custom(Predicate),
}

/// A [`Trigger`] without its kind of context.
pub(super) struct RawTrigger {
    pub(super) sources: Vec<(Source, u8)>,
    pub(super) filters: Vec<Filter>,
    pub(super) spec: CollectorSpec,
}

impl RawTrigger {
    pub(super) fn on(source: Source, changes: u8) -> Self {
        Self { sources: vec![(source, changes)], filters: Vec::new(), spec: CollectorSpec::default() }
    }

    fn or(&mut self, other: Self, context: &str) -> Result<(), Error> {
        if !(self.filters.is_empty() && other.filters.is_empty()) {
            let message = format!(
                "cannot join {context} triggers with `or` when one has a filter: it would apply to both. Put filters after `or`."
            );
            return Err(Error::new(ErrorKind::InvalidMatcher, message));
        }
        self.sources.extend(other.sources);
        let (spec, other) = (&mut self.spec, other.spec);
        other.keep.iter().for_each(|&column| insert(&mut spec.keep, column.into()));
        other.take_over.iter().for_each(|&column| insert(&mut spec.take_over, column.into()));
        spec.name = spec.name.take().or(other.name);
        spec.transient |= other.transient;
        Ok(())
    }
}

/// Which changes a [`Collector`](crate::Collector) or a [`Reactive`](crate::Reactive) system takes up.
///
/// Start from a matcher or a group, as in `Matcher::all_of::<Health>().added()`.
#[must_use = "a trigger does nothing until a collector or a reactive system is built from it"]
pub struct Trigger<C: Schema> {
    pub(super) raw: RawTrigger,
    schema: PhantomData<fn(C) -> C>,
}

impl<C: Schema> Trigger<C> {
    fn on(source: Source, changes: u8) -> Self {
        Self { raw: RawTrigger::on(source, changes), schema: PhantomData }
    }

    pub(crate) fn is_named(&self) -> bool {
        self.raw.spec.name.is_some()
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
        self.raw.or(other.raw, C::NAME)?;
        Ok(self)
    }

    /// Keeps in a batch only the entities for which `keep` holds when it is drained.
    ///
    /// It also sees entities that have died or lost components since, unless [`if_alive`](Self::if_alive) or
    /// [`if_matches`](Self::if_matches) drop them; those always run first.
    pub fn filter(mut self, keep: impl Fn(EntityRef<'_, C>) -> bool + Send + Sync + 'static) -> Self {
        let keep = move |core: &Core, entity: RawEntity| keep(Context::of(core).entity(entity.typed()));
        self.raw.filters.push(Filter::Custom(Box::new(keep)));
        self
    }

    /// A filter that drops the entities that have been destroyed.
    pub fn if_alive(mut self) -> Self {
        self.raw.filters.insert(0, Filter::Alive);
        self
    }

    /// A filter that keeps the entities that `matcher` selects when the batch is drained.
    pub fn if_matches(mut self, matcher: Matcher<C>) -> Self {
        self.raw.filters.insert(0, Filter::Matching(matcher.pattern));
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
        insert(&mut self.raw.spec.keep, C::INDEX);
        self
    }

    /// Receives each `T` that the context would drop, for [`Batch::take`](crate::Batch::take): a view
    /// can then fade out or go back to a pool. That makes the collector [`transient`](Self::transient).
    /// From a restore or a load it receives only the values of a transient `T`.
    pub fn take_over<T: Component>(mut self) -> Self
    where
        C: Has<T>,
    {
        insert(&mut self.raw.spec.take_over, C::INDEX);
        self.transient()
    }

    /// Marks the collector as part of a view. Snapshots and saves leave it out. A restore or a load
    /// leaves what it has pending, and adds the net change.
    pub fn transient(mut self) -> Self {
        self.raw.spec.transient = true;
        self
    }

    /// The name under which saves hold what is pending, and tools show it. Without one, a reactive
    /// system gives its own, and any other collector a description of its trigger.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.raw.spec.name = Some(name.into());
        self
    }
}

impl<C: Schema> fmt::Debug for Trigger<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let CollectorSpec { name, transient, .. } = &self.raw.spec;
        f.debug_struct("Trigger").field("name", name).field("transient", transient).finish_non_exhaustive()
    }
}

macro_rules! triggers {
    ($($(#[$doc:meta])* $name:ident = $changes:expr;)*) => {
        impl<C: Schema> Matcher<C> {
            $($(#[$doc])* pub fn $name(self) -> Trigger<C> {
                Trigger::on(Source::Matcher(self.pattern), $changes)
            })*
        }

        impl<C: Schema> Group<C> {
            $($(#[$doc])* pub fn $name(self) -> Trigger<C> {
                Trigger::on(Source::Group(self.raw), $changes)
            })*
        }

        /// The word for a set of changes.
        pub(super) fn describe(changes: u8) -> &'static str {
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
