//! Named lists of systems.

use alloc::borrow::Cow;
use alloc::sync::Weak;
use core::fmt;
use core::marker::PhantomData;

use super::function::IntoSystem;
use super::probe::{Activity, Probe, if_debugging};
use super::timing::Phase;
use super::tree::{Label, Life, Node, Part, attach_system, find};
use super::{System, forward_phases};
use crate::context::{Contexts, Includes, TickScope};
use crate::schema::{Error, OrPanic};
use crate::util::prelude::*;

/// A named list of systems that run on a `W`, in the order added. It is a [`System`] itself, so features nest.
///
/// Call [`tick`](Self::tick) once a frame, or drive the phases by hand through the methods of `System`.
/// `activate`, `deactivate` and `clear` reach every reactive system beneath it.
/// It times its systems only while a [`Debugger`](crate::inspect::Debugger) is attached.
/// Its systems need not be `Send`, so it is not: build it on the thread that runs it.
///
/// ```
/// # use ferritas::prelude::*;
/// #[derive(Component)]
/// struct Age(u32);
/// context!(Game: Age);
///
/// fn grow(game: &mut Context<Game>) {
///     game.query::<&mut Age>().for_each(|age| age.0 += 1);
/// }
///
/// let mut game = Context::<Game>::new();
/// let cat = game.spawn(Age(0));
/// let mut systems = Feature::<Context<Game>>::new("game").with(grow);
/// systems.tick(&mut game);
/// assert_eq!(game.get::<Age>(cat).unwrap().0, 1);
/// ```
pub struct Feature<W> {
    name: String,
    entries: Vec<Entry<W>>,
    probe: Weak<Probe>,
}

struct Entry<W> {
    label: Label,
    system: Box<dyn System<W>>,
    is_feature: bool,
}

impl<W> Entry<W> {
    #[inline(always)]
    fn run(&mut self, phase: Phase, probe: Option<&Probe>, world: &mut W) {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = self.label.name, phase = phase.name()).entered();
        match probe {
            None => self.call(phase, world),
            Some(probe) => self.call_timed(phase, probe, world),
        }
    }

    #[inline(always)]
    fn call(&mut self, phase: Phase, world: &mut W) {
        match phase {
            Phase::Initialize => self.system.initialize(world),
            Phase::Execute => self.system.execute(world),
            Phase::Cleanup => self.system.cleanup(world),
            Phase::TearDown => self.system.tear_down(world),
        }
    }

    #[cold]
    fn call_timed(&mut self, phase: Phase, probe: &Probe, world: &mut W) {
        let time = probe.during(Activity::System(self.label.id), &mut || self.call(phase, world));
        self.label.add_time(phase, time);
    }
}

/// A system of `V` in a feature of something that includes a `V`.
struct OnPart<S, V>(S, PhantomData<fn(V)>);

impl<W: Includes<V>, V, S: System<V>> System<W> for OnPart<S, V> {
    forward_phases!(|this, world, phase| phase(&mut this.0, world.part_mut()));

    fn as_part(&mut self) -> Part<'_> {
        self.0.as_part()
    }
}

impl<W> Feature<W> {
    /// An empty list.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), entries: Vec::new(), probe: Weak::new() }
    }

    /// Adds a system, a function or a feature that runs on `W` or on one of its contexts.
    #[must_use]
    pub fn with<V: 'static, Marker>(mut self, system: impl IntoSystem<V, Marker>) -> Self
    where
        W: Includes<V>,
    {
        self.add(system);
        self
    }

    /// Adds a closure that executes in every frame. Unlike with [`with`](Self::with), its argument needs no type.
    #[must_use]
    pub fn with_fn(self, name: impl Into<String>, closure: impl FnMut(&mut W) + 'static) -> Self
    where
        W: 'static,
    {
        self.with::<W, _>(closure.named(name))
    }

    /// Like [`with`](Self::with), in place. The next [`tick`](Self::tick) initializes the system.
    pub fn add<V: 'static, Marker>(&mut self, system: impl IntoSystem<V, Marker>)
    where
        W: Includes<V>,
    {
        let system = system.into_system();
        self.insert(Label::new(system.name(), system.priority()), Box::new(OnPart(system, PhantomData)));
    }

    fn insert(&mut self, mut label: Label, mut system: Box<dyn System<W>>) {
        if let Some(probe) = if_debugging(&mut self.probe) {
            attach_system(&mut label, system.as_part(), &probe);
        }
        let position = self.entries.partition_point(|entry| entry.label.priority <= label.priority);
        let is_feature = matches!(system.as_part(), Part::Feature(_));
        self.entries.insert(position, Entry { label, system, is_feature });
    }

    fn find(&mut self, name: &str) -> Result<(&mut dyn Node, usize), Error> {
        let root = self.name.clone();
        find(self, &root, name)
    }

    /// Drops the system or feature called `name`, at any depth, without tearing it down.
    ///
    /// Where names repeat, give the end of a path: `"physics/movement"`.
    ///
    /// # Panics
    ///
    /// Unless exactly one has that name.
    #[track_caller]
    pub fn remove(&mut self, name: &str) {
        self.try_remove(name).or_panic();
    }

    /// Like [`remove`](Self::remove), but returns the error.
    pub fn try_remove(&mut self, name: &str) -> Result<(), Error> {
        self.find(name).map(|(parent, position)| parent.remove_child(position))
    }

    /// Stops running a system or feature, found as by [`remove`](Self::remove), or resumes it.
    ///
    /// A paused reactive system keeps collecting, and gets it all when it resumes.
    #[track_caller]
    pub fn set_paused(&mut self, name: &str, paused: bool) {
        self.try_set_paused(name, paused).or_panic();
    }

    /// Like [`set_paused`](Self::set_paused), but returns the error.
    pub fn try_set_paused(&mut self, name: &str, paused: bool) -> Result<(), Error> {
        self.find(name).map(|(parent, position)| parent.child(position).0.paused = paused)
    }

    #[inline(always)]
    fn run_phase(&mut self, phase: Phase, world: &mut W) {
        let probe = if_debugging(&mut self.probe);
        for entry in &mut self.entries {
            if !entry.label.paused {
                entry.run(phase, probe.as_deref(), world);
            }
        }
    }

    /// Runs a part of the frame that belongs to no system.
    #[inline]
    fn run_step(
        &mut self,
        activity: Activity,
        world: &mut W,
        step: fn(&mut W) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(probe) = if_debugging(&mut self.probe) else { return step(world) };
        let mut outcome = Ok(());
        probe.during(activity, &mut || outcome = step(world));
        outcome
    }
}

impl<W: Contexts> Feature<W> {
    /// Runs one frame: it initializes the systems that are new and applies the inboxes, and then runs
    /// execute systems, listeners, cleanup systems and the components' declared cleanups, in that order.
    ///
    /// # Panics
    ///
    /// If an edit from an [`Inbox`](crate::Inbox) is refused.
    #[track_caller]
    pub fn tick(&mut self, world: &mut W) {
        self.try_tick(world).or_panic();
    }

    /// Like [`tick`](Self::tick), but returns the error, which ends the frame there.
    pub fn try_tick(&mut self, world: &mut W) -> Result<(), Error> {
        let scope = TickScope::enter(world);
        let world = &mut *scope.0;
        self.initialize(world);
        self.run_step(Activity::Inbox, world, W::try_apply_inbox)?;
        self.execute(world);
        self.run_step(Activity::Listeners, world, |world| {
            world.notify_listeners();
            Ok(())
        })?;
        self.cleanup(world);
        self.run_step(Activity::Cleanups, world, W::try_run_cleanups)
    }
}

impl<W> System<W> for Feature<W> {
    fn name(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.name)
    }

    /// Initializes each system that has not been, or has been torn down since.
    fn initialize(&mut self, world: &mut W) {
        let probe = if_debugging(&mut self.probe);
        for entry in self.entries.iter_mut().filter(|entry| !entry.label.paused) {
            if core::mem::replace(&mut entry.label.life, Life::Initialized) != Life::Initialized {
                entry.run(Phase::Initialize, probe.as_deref(), world);
            } else if entry.is_feature {
                // One of its systems may have been paused until now.
                entry.system.initialize(world);
            }
        }
    }

    fn execute(&mut self, world: &mut W) {
        self.run_phase(Phase::Execute, world);
    }

    fn cleanup(&mut self, world: &mut W) {
        self.run_phase(Phase::Cleanup, world);
    }

    /// Tears down every system once, until it is initialized again. It leaves out those that were paused
    /// before they were initialized.
    fn tear_down(&mut self, world: &mut W) {
        let probe = if_debugging(&mut self.probe);
        for entry in &mut self.entries {
            if entry.label.life == Life::Initialized || entry.label.life == Life::New && !entry.label.paused {
                entry.label.life = Life::TornDown;
                entry.run(Phase::TearDown, probe.as_deref(), world);
            }
        }
    }

    fn activate(&mut self, world: &mut W) {
        self.entries.iter_mut().for_each(|entry| entry.system.activate(world));
    }

    fn deactivate(&mut self, world: &mut W) {
        self.entries.iter_mut().for_each(|entry| entry.system.deactivate(world));
    }

    fn clear(&mut self, world: &mut W) {
        self.entries.iter_mut().for_each(|entry| entry.system.clear(world));
    }

    fn as_part(&mut self) -> Part<'_> {
        Part::Feature(self)
    }
}

impl<W> Node for Feature<W> {
    fn child_count(&self) -> usize {
        self.entries.len()
    }

    fn child(&mut self, position: usize) -> (&mut Label, Part<'_>) {
        let entry = &mut self.entries[position];
        (&mut entry.label, entry.system.as_part())
    }

    fn remove_child(&mut self, position: usize) {
        self.entries.remove(position);
    }

    fn probe(&mut self) -> &mut Weak<Probe> {
        &mut self.probe
    }
}

impl<W> fmt::Debug for Feature<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Feature {:?} ", self.name)?;
        f.debug_list().entries(self.entries.iter().map(|entry| &entry.label.name)).finish()
    }
}
