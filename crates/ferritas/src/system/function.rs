//! Functions and closures as systems.

use alloc::borrow::Cow;

use super::tree::Part;
use super::{System, forward_phases};
use crate::context::{Context, Includes};
use crate::matching::Matcher;
use crate::schema::{Entity, Schema};
use crate::util::prelude::*;
use crate::util::short_name;

/// Something that a [`Feature`](super::Feature) takes: a [`System`], or a function of `&mut W`, which
/// executes in every frame. `Marker` only tells those two apart, and is inferred.
#[diagnostic::on_unimplemented(
    message = "this is not a system that the feature can run",
    label = "expected a `System`, or a function of one `&mut`: what the feature runs on, or a context of that",
    note = "if it takes another context, put both in a `#[derive(Contexts)]` struct, and make a `Feature` of that",
    note = "if it also takes a `Batch`, it needs a trigger: `Reactive::new(&mut game, trigger, function)`",
    note = "annotate a closure's argument, or add it with `with_fn`"
)]
pub trait IntoSystem<W, Marker>: Convert<W, Marker> {
    /// The same system under another name.
    fn named(self, name: impl Into<String>) -> impl System<W> + 'static {
        Configured { system: self.into_system(), name: Some(name.into()), priority: None }
    }

    /// The same system with another [priority](System::priority).
    fn with_priority(self, priority: i32) -> impl System<W> + 'static {
        Configured { system: self.into_system(), name: None, priority: Some(priority) }
    }
}

pub trait Convert<W, Marker>: Sized {
    type System: System<W> + 'static;

    fn into_system(self) -> Self::System;
}

#[derive(Debug)]
pub struct IsSystem;

#[derive(Debug)]
pub struct IsFunction;

impl<W, S: System<W> + 'static> IntoSystem<W, IsSystem> for S {}

impl<W, S: System<W> + 'static> Convert<W, IsSystem> for S {
    type System = S;

    fn into_system(self) -> S {
        self
    }
}

impl<W, F: FnMut(&mut W) + 'static> IntoSystem<W, IsFunction> for F {}

impl<W, F: FnMut(&mut W) + 'static> Convert<W, IsFunction> for F {
    type System = Execute<F>;

    fn into_system(self) -> Execute<F> {
        Execute(self)
    }
}

macro_rules! one_phase {
    ($($system:ident $phase:ident),*) => {$(
        #[derive(Debug)]
        pub struct $system<F>(F);

        impl<W, F: FnMut(&mut W)> System<W> for $system<F> {
            fn name(&self) -> Cow<'_, str> {
                short_name::<F>().into()
            }

            #[inline]
            fn $phase(&mut self, world: &mut W) {
                self.0(world);
            }
        }
    )*};
}
one_phase!(Initialize initialize, Execute execute, Cleanup cleanup, TearDown tear_down);

/// A system that calls `function` once, before the first frame.
pub fn on_initialize<W>(function: impl FnMut(&mut W)) -> impl System<W> {
    Initialize(function)
}

/// A system that calls `function` at the end of every frame.
pub fn on_cleanup<W>(function: impl FnMut(&mut W)) -> impl System<W> {
    Cleanup(function)
}

/// A system that calls `function` once, at the end.
pub fn on_tear_down<W>(function: impl FnMut(&mut W)) -> impl System<W> {
    TearDown(function)
}

/// A system that in every frame calls `function` for each member of `matcher`, as [`Context::walk`] does.
pub fn for_each_member<W: Includes<Context<C>>, C: Schema>(
    matcher: Matcher<C>,
    function: impl FnMut(&mut W, Entity<C>),
) -> impl System<W> {
    EachMember { matcher, function }
}

struct EachMember<C, F> {
    matcher: Matcher<C>,
    function: F,
}

impl<W: Includes<Context<C>>, C: Schema, F: FnMut(&mut W, Entity<C>)> System<W> for EachMember<C, F> {
    fn name(&self) -> Cow<'_, str> {
        short_name::<F>().into()
    }

    fn execute(&mut self, world: &mut W) {
        let members = world.part_mut().core_mut().begin_walk(&self.matcher.pattern);
        for &entity in Entity::typed_slice(&members) {
            if W::part(world).contains(entity) {
                (self.function)(world, entity);
            }
        }
        world.part_mut().core_mut().end_walk(members);
    }
}

struct Configured<S> {
    system: S,
    name: Option<String>,
    priority: Option<i32>,
}

impl<W, S: System<W>> System<W> for Configured<S> {
    fn name(&self) -> Cow<'_, str> {
        self.name.as_deref().map_or_else(|| self.system.name(), Cow::Borrowed)
    }

    fn priority(&self) -> i32 {
        self.priority.unwrap_or_else(|| self.system.priority())
    }

    forward_phases!(|this, world, phase| phase(&mut this.system, world));

    fn as_part(&mut self) -> Part<'_> {
        self.system.as_part()
    }
}
