//! Watching a feature run.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use super::Feature;
use super::info::{BatchInfo, SystemId, SystemInfo};
use super::tree::{Label, Node, Part};
use crate::fault::lock;

/// What the features of a [`Debugger`] are busy with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// Nothing: the program is between frames or phases.
    #[default]
    Idle,
    /// This system is running. Among nested features, it is the innermost.
    System(SystemId),
    /// [`Feature::tick`] is applying the inboxes.
    Inbox,
    /// [`Feature::tick`] is notifying the listeners.
    Listeners,
    /// [`Feature::tick`] is running the cleanups that components declare.
    Cleanups,
}

/// Switches debugging on for the features it is [attached](Self::attach) to, until it is dropped.
///
/// Meanwhile they time their systems and say which one is running. Otherwise they read no clock.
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

type BatchObserver = Box<dyn Fn(BatchInfo<'_>) + Send + Sync>;

/// What a debugger shares with its features.
#[derive(Default)]
pub struct Probe {
    state: Mutex<State>,
    pub(super) on_batch: Option<BatchObserver>,
}

#[derive(Default)]
struct State {
    activity: Activity,
    busy: Duration,
    systems: u64,
}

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
        Self(Arc::new(Probe { state: Mutex::default(), on_batch: Some(Box::new(observer)) }))
    }

    /// Starts debugging `feature` and all that is or comes to be beneath it, in place of any other debugger.
    /// Repeating it costs one comparison.
    pub fn attach<W>(&self, feature: &mut Feature<W>) {
        if !std::ptr::eq(feature.probe().as_ptr(), Arc::as_ptr(&self.0)) {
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
        lock(&self.0.state).activity
    }

    /// The time that all finished activities have taken so far.
    pub fn busy_time(&self) -> Duration {
        lock(&self.0.state).busy
    }
}

impl fmt::Debug for Debugger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Debugger").field("activity", &self.activity()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Probe").finish_non_exhaustive()
    }
}

fn attach_node(node: &mut dyn Node, probe: &Arc<Probe>) {
    *node.probe() = Arc::downgrade(probe);
    for position in 0..node.child_count() {
        let (label, part) = node.child(position);
        attach_system(label, part, probe);
    }
}

pub(super) fn attach_system(label: &mut Label, part: Part<'_>, probe: &Arc<Probe>) {
    label.id = probe.next_id();
    match part {
        Part::Plain => {}
        Part::Feature(node) => attach_node(node, probe),
        Part::Reactive(reactions) => reactions.probe = Arc::downgrade(probe),
    }
}

fn walk(node: &mut dyn Node, depth: usize, visit: &mut dyn FnMut(SystemInfo<'_>)) {
    for position in 0..node.child_count() {
        let (label, part) = node.child(position);
        let info = SystemInfo { label, depth, is_feature: false, collectors: &[] };
        match part {
            Part::Plain => visit(info),
            Part::Reactive(reactions) => visit(SystemInfo { collectors: &reactions.collectors, ..info }),
            Part::Feature(node) => {
                visit(SystemInfo { is_feature: true, ..info });
                walk(node, depth + 1, visit);
            }
        }
    }
}

/// The probe behind `link`, while debugging is on.
#[inline]
pub(super) fn if_debugging(link: &mut Weak<Probe>) -> Option<Arc<Probe>> {
    let probe = link.upgrade();
    if probe.is_none() {
        // Frees what a dropped debugger left.
        *link = Weak::new();
    }
    probe
}

impl Probe {
    fn next_id(&self) -> SystemId {
        let mut state = lock(&self.state);
        state.systems += 1;
        SystemId(state.systems)
    }

    /// Runs `work` as `activity`, and also returns how long it took.
    #[cold]
    pub(super) fn during<R>(&self, activity: Activity, work: impl FnOnce() -> R) -> (R, Duration) {
        /// Goes back to the outer activity, after a panic too.
        struct Resume<'a>(&'a Probe, Activity);

        impl Drop for Resume<'_> {
            fn drop(&mut self) {
                lock(&self.0.state).activity = self.1;
            }
        }

        let outer = Resume(self, std::mem::replace(&mut lock(&self.state).activity, activity));
        let start = Instant::now();
        let result = work();
        let time = start.elapsed();
        if outer.1 == Activity::Idle {
            lock(&self.state).busy += time;
        }
        (result, time)
    }
}
