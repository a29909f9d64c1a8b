//! Watching a feature run.

use alloc::sync::Arc;
use core::fmt;
use core::time::Duration;

use super::feature::Feature;
use super::probe::{Activity, BatchInfo, Probe, SystemId};
use super::timing::{Phase, Timing};
use super::tree::{Label, Node, Part, attach_node};
use super::wait::Wait;
use crate::context::CollectorId;
use crate::util::prelude::*;

/// Switches debugging on for the features it is [attached](Self::attach) to, until it is dropped.
///
/// Meanwhile they time their systems and say which one is running. Otherwise only a stage reads the clock.
///
/// ```
/// use ferritas::inspect::{Debugger, Phase};
/// use ferritas::prelude::*;
///
/// #[derive(Component)]
/// struct Dead;
/// context!(Game: Dead);
///
/// let mut game = Context::<Game>::new();
/// let mut systems = Feature::<Context<Game>>::new("game").with_fn("idle", |_| ());
/// let debugger = Debugger::new();
/// debugger.attach(&mut systems);
/// systems.tick(&mut game);
/// debugger.for_each_system(&mut systems, |system| assert_eq!(system.timing(Phase::Execute).runs(), 1));
/// ```
#[derive(Default)]
pub struct Debugger(Arc<Probe>);

impl Debugger {
    /// A debugger that is attached to nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Like [`new`](Self::new), and shows `observer` each batch just before a reactive system gets it.
    ///
    /// An empty batch says that what was collected is gone without a call: it was filtered out or
    /// cleared, or there was nothing.
    pub fn observing_batches(observer: impl Fn(BatchInfo<'_>) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Probe::observing(Box::new(observer))))
    }

    /// Starts debugging `feature` and all that is or comes to be beneath it, in place of any other debugger.
    /// Repeating it costs one comparison.
    pub fn attach<W>(&self, feature: &mut Feature<W>) {
        if !core::ptr::eq(feature.probe().as_ptr(), Arc::as_ptr(&self.0)) {
            attach_node(feature, &self.0);
        }
    }

    /// [Attaches](Self::attach) `feature`, and shows `visit` what is beneath it in running order, each
    /// nested feature just before its own systems.
    pub fn for_each_system<W>(&self, feature: &mut Feature<W>, mut visit: impl FnMut(SystemInfo<'_>)) {
        self.attach(feature);
        walk(feature, 0, &mut visit);
    }

    /// What is running now. A handler can ask it to learn who made a change.
    pub fn activity(&self) -> Activity {
        self.0.activity()
    }

    /// The time that all finished activities have taken so far.
    pub fn busy_time(&self) -> Duration {
        self.0.busy_time()
    }
}

impl fmt::Debug for Debugger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Debugger").field("activity", &self.activity()).finish_non_exhaustive()
    }
}

fn walk(node: &mut dyn Node, depth: usize, visit: &mut dyn FnMut(SystemInfo<'_>)) {
    for position in 0..node.child_count() {
        let (label, part) = node.child(position);
        let info = SystemInfo { label, depth, is_feature: false, collectors: &[] };
        match part {
            Part::Plain => visit(info),
            Part::Reactive(reactions) => visit(SystemInfo { collectors: &reactions.collectors, ..info }),
            Part::Feature(node) | Part::Stage(node) => {
                visit(SystemInfo { is_feature: true, ..info });
                walk(node, depth + 1, visit);
            }
        }
    }
}

/// A system or a nested feature; see [`Debugger::for_each_system`].
pub struct SystemInfo<'a> {
    label: &'a mut Label,
    depth: usize,
    is_feature: bool,
    collectors: &'a [CollectorId],
}

impl SystemInfo<'_> {
    /// What [`Activity::System`] says while it runs.
    pub fn id(&self) -> SystemId {
        self.label.id
    }

    /// Its name when it was added.
    pub fn name(&self) -> &str {
        &self.label.name
    }

    /// The number of features between it and the outermost.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether it is a feature or a [stage](crate::stage::Stage). Its times then cover those of its systems.
    pub fn is_feature(&self) -> bool {
        self.is_feature
    }

    /// The collector of each of its monitors, if it is [reactive](super::Reactive).
    pub fn collectors(&self) -> impl ExactSizeIterator<Item = CollectorId> {
        self.collectors.iter().copied()
    }

    /// For a member of a [stage](crate::stage::Stage) that is not paused: its wave in the last run, from 0. Members of
    /// one wave run side by side, if their work is worth threads.
    pub fn wave(&self) -> Option<usize> {
        self.label.wave
    }

    /// Whether the last run gave its [wave](Self::wave) to the threads.
    pub fn ran_on_threads(&self) -> bool {
        self.label.on_threads && self.label.wave.is_some()
    }

    /// For a member of a stage that is not in the first [wave](Self::wave): why it is not in the wave before.
    pub fn wait(&self) -> Option<&Wait> {
        self.label.wait.as_deref()
    }

    /// Whether it is paused itself, whatever the features above it are.
    pub fn is_paused(&self) -> bool {
        self.label.paused
    }

    /// As [`Feature::set_paused`].
    pub fn set_paused(&mut self, paused: bool) {
        self.label.paused = paused;
    }

    /// The times of a phase. They outlast the debugger that gathered them.
    pub fn timing(&self, phase: Phase) -> Timing {
        self.label.timings.as_ref().map_or_else(Timing::default, |timings| timings[phase as usize])
    }

    /// Forgets the times of every phase.
    pub fn reset_timings(&mut self) {
        self.label.timings = None;
    }
}

impl fmt::Debug for SystemInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SystemInfo").field("id", &self.id()).field("name", &self.name()).finish_non_exhaustive()
    }
}
