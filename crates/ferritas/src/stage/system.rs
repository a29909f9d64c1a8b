//! The stage, as a system.

use alloc::borrow::Cow;
use alloc::sync::Weak;
use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;
use core::time::Duration;

use super::declaration::Declaration;
use super::function::{Convert, IntoMember};
use super::member::{Member, Run};
use super::monitor::MonitorOf;
use super::usage::{Extent, Mode, Usage};
use super::waves::Waves;
use crate::context::{Collector, Context, Contexts, Fields, Includes, Trigger, catch_up_all};
use crate::schema::{Error, OrPanic, Schema};
use crate::system::{Control, Label, MemberStep, Node, Part, Probe, Reactions, System, if_debugging};
use crate::util::platform::resume_unwind;
use crate::util::prelude::*;
use crate::util::threads;

/// About what it takes to wake rayon's threads and to be woken by them.
const DEFAULT_THRESHOLD: Duration = Duration::from_micros(50);

/// A stage that does without threads reads the clock in one run of this many.
const RUNS_PER_MEASUREMENT: u32 = 32;

/// Functions that run side by side where their [parameters](super::Param) allow it, as one system of a
/// [`Feature`](crate::Feature). See the [module](super) for an example.
///
/// The result is always that of running its members one by one in the order written, and then their
/// [`Commands`](super::Commands) in that order. That includes handles, batches and what handlers see, and holds on any
/// number of threads and without the `parallel` feature.
///
/// It uses rayon's current pool, and only for members that have lately taken long enough to
/// [gain from that](Self::with_threshold). Its feature can pause and remove its members by name.
///
/// # Panics
///
/// If a member panics, what it has written, sent and queued until then stands, and the other members run all the same.
/// The stage then ends with the panic of the first such member in the order written.
pub struct Stage<W> {
    name: String,
    waves: Waves,
    threshold: Duration,
    /// How many more runs go one by one without being timed.
    untimed: u32,
    /// Set while a sync test takes it step by step.
    only: Option<MemberStep>,
    probe: Weak<Probe>,
    world: PhantomData<fn(&mut W)>,
}

impl<W: Contexts> Stage<W> {
    /// A stage without members.
    pub fn new(name: impl Into<String>) -> Self {
        let (waves, probe) = Default::default();
        Self {
            name: name.into(),
            waves,
            threshold: DEFAULT_THRESHOLD,
            untimed: 0,
            only: None,
            probe,
            world: PhantomData,
        }
    }

    /// Adds a member that runs in every frame. It has the name of its function, unless it is [`named`](super::named).
    ///
    /// # Panics
    ///
    /// If the world has no field of a type that it takes, or several. If it borrows one field mutably and again, or a
    /// context mutably. If it takes a [`Batch`](crate::Batch).
    #[must_use]
    #[track_caller]
    pub fn with<Params, M: IntoMember<W, Params>>(self, member: M) -> Self {
        let () = M::UNALIASED;
        self.try_with(member).or_panic()
    }

    /// Like [`with`](Self::with), but returns the error, and then drops the stage.
    pub fn try_with<Params, M: IntoMember<W, Params>>(mut self, member: M) -> Result<Self, Error> {
        let () = M::UNALIASED;
        let mut declaration = self.declaration(&member);
        let function = member.declare(&mut declaration)?;
        if !declaration.batches.is_empty() {
            return Err(declaration.refuse("it takes a `Batch`. Add it with `on`, which takes a trigger."));
        }
        let member = Member::new(declaration, function, Reactions::default());
        self.waves.push(member);
        Ok(self)
    }

    /// Adds a member that takes the [`Batch`](crate::Batch) which `trigger` collects in `context`, and like a
    /// [`Reactive`](crate::Reactive) system runs only if there is something in it.
    ///
    /// The batch has what earlier members have written in this frame. What they have queued comes in the next.
    ///
    /// # Panics
    ///
    /// Unless it takes one `Batch<C>`; and as [`with`](Self::with) and [`Collector::new`] do.
    #[must_use]
    #[track_caller]
    pub fn on<C: Schema, Params, M: IntoMember<W, Params>>(
        self,
        context: &mut Context<C>,
        trigger: Trigger<C>,
        member: M,
    ) -> Self
    where
        W: Includes<Context<C>>,
        Collector<C>: Send,
    {
        let () = M::UNALIASED;
        self.try_on(context, trigger, member).or_panic()
    }

    /// Like [`on`](Self::on), but returns the error, and then drops the stage.
    #[track_caller]
    pub fn try_on<C: Schema, Params, M: IntoMember<W, Params>>(
        mut self,
        context: &mut Context<C>,
        trigger: Trigger<C>,
        member: M,
    ) -> Result<Self, Error>
    where
        W: Includes<Context<C>>,
        Collector<C>: Send,
    {
        let () = M::UNALIASED;
        let mut declaration = self.declaration(&member);
        let (function, field) = (member.declare(&mut declaration)?, declaration.context::<C>()?.field);
        if declaration.batches != [TypeId::of::<C>()] {
            return Err(declaration.refuse(&format!("it has a trigger, so it must take one `Batch<{}>`.", C::NAME)));
        }
        let trigger = if trigger.is_named() { trigger } else { trigger.named(declaration.member.clone()) };
        let collector = Collector::try_new(context, trigger)?;
        // A drain is over before the member starts, so these cannot alias its parameters.
        let (whole, sources) = (declaration.whole(field, Mode::Read), collector.sources(context));
        let column = |column: usize, mode| Usage {
            extent: Extent::Column(column),
            name: C::components()[column].name(),
            mode,
            ..whole
        };
        declaration.usages.push(Usage { extent: Extent::Collector, mode: Mode::React, ..whole });
        declaration.usages.extend(sources.triggering.iter().map(|&index| column(index.into(), Mode::React)));
        declaration.usages.extend(sources.kept.iter().map(|&index| column(index.into(), Mode::Read)));
        declaration.usages.extend(sources.has_custom_filter.then_some(whole));

        let (id, mut reactions) = (collector.id(context), Reactions::default());
        reactions.collectors.push(id);
        declaration.buffers.monitor = Some(Box::new(MonitorOf { field, collector, id }));
        let member = Member::new(declaration, function, reactions);
        self.waves.push(member);
        Ok(self)
    }

    /// How much time threads must save, by the members' last measured times, for a wave to use them. The default is
    /// 50 µs. With zero they are always used, and with [`Duration::MAX`] never. It changes no result.
    #[must_use]
    pub fn with_threshold(self, threshold: Duration) -> Self {
        Self { threshold, untimed: 0, ..self }
    }

    fn declaration<Params>(&self, member: &impl Convert<Params>) -> Declaration<'_> {
        Declaration::new(&self.name, member.name(), W::FIELDS.types)
    }

    fn control(&mut self, world: &mut W, control: Control) {
        let (probe, mut fields) = (if_debugging(&mut self.probe), Fields::default());
        (W::FIELDS.lend)(world, &mut fields);
        self.waves.members_mut().iter_mut().for_each(|member| member.control(&mut fields, control, probe.as_deref()));
    }
}

fn run_members(waves: &mut Waves, run: &mut Run<'_>, threshold: Duration, untimed: &mut u32) {
    let planned = *untimed == 0 || run.probe.is_some();
    run.timed = planned && cfg!(feature = "parallel") || run.probe.is_some();
    if planned {
        waves.review_from(0, &mut run.fields);
    }
    // Asking for the number of threads starts them.
    if planned && waves.any_gains(threshold) && threads::count() > 1 {
        waves.run(run, threshold);
    } else {
        for member in waves.members_mut().iter_mut().filter(|member| !member.label.paused) {
            member.label.on_threads = false;
            member.run_alone(run);
        }
    }
    *untimed = match planned {
        true if waves.any_gains(threshold) => 0,
        true => RUNS_PER_MEASUREMENT - 1,
        false => *untimed - 1,
    };
    finish(waves.members_mut(), run);
}

#[cold]
fn run_step(members: &mut [Member], run: &mut Run<'_>, step: MemberStep) {
    let (MemberStep::Call(position) | MemberStep::Edits(position)) = step;
    let member = &mut members[position];
    match step {
        MemberStep::Call(_) => member.run_alone(run),
        MemberStep::Edits(_) => member.apply_edits(run),
    }
    // No more steps follow a panic, and edits must not be left for the next frame.
    if member.panic.is_some() {
        finish(members, run);
    }
}

/// Applies the members' edits, and ends with the first of their panics.
fn finish(members: &mut [Member], run: &mut Run<'_>) {
    let mut first_panic = None;
    for member in members {
        member.apply_edits(run);
        if let Some(panic) = member.panic.take() {
            first_panic.get_or_insert(panic);
        }
    }
    if let Some(panic) = first_panic {
        resume_unwind(panic);
    }
}

impl<W: Contexts> System<W> for Stage<W> {
    fn name(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.name)
    }

    fn execute(&mut self, world: &mut W) {
        catch_up_all(world).or_panic();
        let probe = if_debugging(&mut self.probe);
        let mut run = Run { fields: Fields::default(), probe: probe.as_deref(), timed: false };
        (W::FIELDS.lend)(world, &mut run.fields);
        match self.only {
            None => run_members(&mut self.waves, &mut run, self.threshold, &mut self.untimed),
            Some(step) => run_step(self.waves.members_mut(), &mut run, step),
        }
    }

    fn activate(&mut self, world: &mut W) {
        self.control(world, Control::Activate);
    }

    fn deactivate(&mut self, world: &mut W) {
        self.control(world, Control::Deactivate);
    }

    fn clear(&mut self, world: &mut W) {
        self.control(world, Control::Clear);
    }

    fn as_part(&mut self) -> Part<'_> {
        Part::Stage(self)
    }
}

impl<W> Node for Stage<W> {
    fn child_count(&self) -> usize {
        self.waves.members().len()
    }

    fn child(&mut self, position: usize) -> (&mut Label, Part<'_>) {
        self.waves.members_mut()[position].as_child()
    }

    fn remove_child(&mut self, position: usize) {
        self.waves.remove(position);
    }

    fn probe(&mut self) -> &mut Weak<Probe> {
        &mut self.probe
    }

    fn restrict(&mut self, step: Option<MemberStep>) {
        self.only = step;
    }
}

impl<W> fmt::Debug for Stage<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stage {:?} ", self.name)?;
        f.debug_list().entries(self.waves.members().iter().map(|member| &member.label.name)).finish()
    }
}
