//! Systems that run only on what has changed.

use alloc::borrow::Cow;
use core::fmt;

use super::System;
use super::probe::{BatchInfo, Probe, if_debugging};
use super::tree::{Part, Reactions};
use crate::context::{Batch, Collector, CollectorId, Context, Includes, Trigger};
use crate::schema::{Entity, Error, OrPanic, RawEntity, Schema};
use crate::util::prelude::*;
use crate::util::short_name;

/// A system that collects the entities for which a [`Trigger`] fires, and passes them to a function
/// in one [`Batch`] when it executes. With none, the function is not called.
///
/// It collects from the moment it is built. What it changes itself triggers it in the next frame.
///
/// It can have several *monitors*, each a trigger with its function, on one context or on several of
/// `W`; they run in the order added. They can share a state `S` that also plays the other roles of a [`System`].
///
/// ```
/// # use ferritas::prelude::*;
/// #[derive(Component)]
/// struct Health(i32);
/// context!(Game: Health);
///
/// fn die(game: &mut Context<Game>, hurt: Batch<Game>) {
///     for entity in hurt {
///         if game.get::<Health>(entity).is_some_and(|health| health.0 <= 0) {
///             game.destroy(entity);
///         }
///     }
/// }
///
/// let mut game = Context::<Game>::new();
/// let mut system = Reactive::new(&mut game, Matcher::all_of::<Health>().added(), die);
/// game.spawn(Health(0));
/// system.execute(&mut game);
/// assert!(game.is_empty());
/// ```
pub struct Reactive<W, S = Stateless> {
    name: String,
    priority: Option<i32>,
    state: S,
    monitors: Vec<Box<dyn AnyMonitor<W, S>>>,
    reactions: Reactions,
}

/// The state of a [`Reactive`] system that has none of its own.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stateless;

impl<W> System<W> for Stateless {}

#[derive(Clone, Copy)]
pub(crate) enum Control {
    Activate,
    Deactivate,
    Clear,
}

impl Control {
    pub(crate) fn apply<C: Schema>(self, collector: &Collector<C>, context: &mut Context<C>, probe: Option<&Probe>) {
        match self {
            Self::Activate => collector.activate(context),
            Self::Deactivate => collector.deactivate(context),
            Self::Clear => collector.clear(context),
        }
        if probe.is_some() && collector.pending(context) == 0 {
            report_batch(probe, collector.id(context), &[]);
        }
    }
}

trait AnyMonitor<W, S> {
    fn run(&mut self, state: &mut S, world: &mut W, probe: Option<&Probe>);

    fn control(&mut self, world: &mut W, control: Control, probe: Option<&Probe>);

    fn rename(&mut self, name: &str);
}

struct Monitor<C: Schema, F> {
    collector: Collector<C>,
    id: CollectorId,
    /// Whether the trigger gave the collector a name.
    named: bool,
    react: F,
}

#[inline]
pub(crate) fn report_batch(probe: Option<&Probe>, collector: CollectorId, entities: &[RawEntity]) {
    if let Some(observer) = probe.and_then(|probe| probe.on_batch.as_ref()) {
        observer(BatchInfo { collector, len: entities.len(), bits_at: &|position| entities[position].to_bits() });
    }
}

impl<W: Includes<Context<C>>, S, C: Schema, F: FnMut(&mut S, &mut W, Batch<'_, C>)> AnyMonitor<W, S> for Monitor<C, F> {
    fn run(&mut self, state: &mut S, world: &mut W, probe: Option<&Probe>) {
        let batch = self.collector.drain(world.part_mut());
        report_batch(probe, self.id, Entity::raw_slice(&batch));
        if !batch.is_idle() {
            (self.react)(state, world, batch);
        }
    }

    fn control(&mut self, world: &mut W, control: Control, probe: Option<&Probe>) {
        control.apply(&self.collector, world.part_mut(), probe);
    }

    fn rename(&mut self, name: &str) {
        if !self.named {
            self.collector.rename(name);
        }
    }
}

impl<W> Reactive<W> {
    /// A system that calls `react` with what `trigger` collects in `context`. It takes the function's name.
    ///
    /// # Panics
    ///
    /// If the trigger [takes over](Trigger::take_over) a component that another collector takes over.
    #[track_caller]
    pub fn new<C: Schema, F>(context: &mut Context<C>, trigger: Trigger<C>, react: F) -> Self
    where
        W: Includes<Context<C>>,
        F: FnMut(&mut W, Batch<'_, C>) + 'static,
    {
        Self::try_new(context, trigger, react).or_panic()
    }

    /// Like [`new`](Self::new), but returns the error.
    #[track_caller]
    pub fn try_new<C: Schema, F>(context: &mut Context<C>, trigger: Trigger<C>, react: F) -> Result<Self, Error>
    where
        W: Includes<Context<C>>,
        F: FnMut(&mut W, Batch<'_, C>) + 'static,
    {
        Self::with_state(Stateless).named(short_name::<F>()).try_and(context, trigger, react)
    }

    /// Adds another monitor. It panics as [`new`](Self::new) does.
    #[must_use]
    #[track_caller]
    pub fn and<C: Schema>(
        self,
        context: &mut Context<C>,
        trigger: Trigger<C>,
        react: impl FnMut(&mut W, Batch<'_, C>) + 'static,
    ) -> Self
    where
        W: Includes<Context<C>>,
    {
        self.try_and(context, trigger, react).or_panic()
    }

    /// Like [`and`](Self::and), but returns the error, and then drops the system.
    #[track_caller]
    pub fn try_and<C: Schema>(
        self,
        context: &mut Context<C>,
        trigger: Trigger<C>,
        mut react: impl FnMut(&mut W, Batch<'_, C>) + 'static,
    ) -> Result<Self, Error>
    where
        W: Includes<Context<C>>,
    {
        self.try_on(context, trigger, move |_, world, batch| react(world, batch))
    }
}

impl<W, S: System<W>> Reactive<W, S> {
    /// Gives the system `state` a reactive role; add its monitors with [`on`](Self::on).
    ///
    /// They run just before its own `execute`.
    pub fn with_state(state: S) -> Self {
        Self {
            name: state.name().into_owned(),
            priority: None,
            state,
            monitors: Vec::new(),
            reactions: Reactions::default(),
        }
    }

    /// Adds a monitor whose function also gets the state, so it can be a method of `S`.
    /// It panics as [`new`](Reactive::new) does.
    #[must_use]
    #[track_caller]
    pub fn on<C: Schema>(
        self,
        context: &mut Context<C>,
        trigger: Trigger<C>,
        react: impl FnMut(&mut S, &mut W, Batch<'_, C>) + 'static,
    ) -> Self
    where
        W: Includes<Context<C>>,
    {
        self.try_on(context, trigger, react).or_panic()
    }

    /// Like [`on`](Self::on), but returns the error, and then drops the system.
    #[track_caller]
    pub fn try_on<C: Schema>(
        mut self,
        context: &mut Context<C>,
        trigger: Trigger<C>,
        react: impl FnMut(&mut S, &mut W, Batch<'_, C>) + 'static,
    ) -> Result<Self, Error>
    where
        W: Includes<Context<C>>,
    {
        let named = trigger.is_named();
        let collector = Collector::try_new(context, trigger)?;
        let mut monitor = Monitor { id: collector.id(context), collector, named, react };
        self.reactions.collectors.push(monitor.id);
        monitor.rename(&self.name);
        self.monitors.push(Box::new(monitor));
        Ok(self)
    }

    /// Renames the system. Saves hold what it has pending under that name.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self.monitors.iter_mut().for_each(|monitor| monitor.rename(&self.name));
        self
    }

    /// The same system with another [priority](System::priority).
    #[must_use]
    pub fn with_priority(mut self, priority: i32) -> Self {
        self.priority = Some(priority);
        self
    }

    fn control(&mut self, world: &mut W, control: Control) {
        let probe = if_debugging(&mut self.reactions.probe);
        self.monitors.iter_mut().for_each(|monitor| monitor.control(world, control, probe.as_deref()));
    }
}

impl<W, S: System<W>> System<W> for Reactive<W, S> {
    fn name(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.name)
    }

    fn priority(&self) -> i32 {
        self.priority.unwrap_or_else(|| self.state.priority())
    }

    fn initialize(&mut self, world: &mut W) {
        self.state.initialize(world);
    }

    fn execute(&mut self, world: &mut W) {
        let probe = if_debugging(&mut self.reactions.probe);
        self.monitors.iter_mut().for_each(|monitor| monitor.run(&mut self.state, world, probe.as_deref()));
        self.state.execute(world);
    }

    fn cleanup(&mut self, world: &mut W) {
        self.state.cleanup(world);
    }

    fn tear_down(&mut self, world: &mut W) {
        self.state.tear_down(world);
    }

    fn activate(&mut self, world: &mut W) {
        self.control(world, Control::Activate);
        self.state.activate(world);
    }

    fn deactivate(&mut self, world: &mut W) {
        self.control(world, Control::Deactivate);
        self.state.deactivate(world);
    }

    fn clear(&mut self, world: &mut W) {
        self.control(world, Control::Clear);
        self.state.clear(world);
    }

    fn as_part(&mut self) -> Part<'_> {
        Part::Reactive(&mut self.reactions)
    }
}

impl<W, S> fmt::Debug for Reactive<W, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reactive").field("name", &self.name).field("monitors", &self.monitors.len()).finish()
    }
}
