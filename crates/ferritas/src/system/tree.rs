//! The tree of features, seen without the types that its systems run on.

use alloc::borrow::Cow;
use alloc::sync::{Arc, Weak};
use core::time::Duration;

use super::probe::{Probe, SystemId};
use super::timing::{Phase, Timings};
use super::wait::Wait;
use crate::context::CollectorId;
use crate::schema::{Error, ErrorKind};
use crate::util::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Life {
    New,
    Initialized,
    TornDown,
}

/// What a feature knows of one of its systems.
#[derive(Debug)]
pub struct Label {
    pub(crate) name: String,
    pub(super) priority: i32,
    pub(crate) paused: bool,
    pub(super) life: Life,
    /// Given by the debugger that was attached last.
    pub(crate) id: SystemId,
    pub(super) timings: Option<Box<Timings>>,
    /// For a member of a stage, unless it is paused.
    pub(crate) wave: Option<usize>,
    /// Whether that was last given to the threads.
    pub(crate) on_threads: bool,
    pub(crate) wait: Option<Box<Wait>>,
}

impl Label {
    pub(crate) fn new(name: Cow<'_, str>, priority: i32) -> Self {
        Self {
            name: name.into_owned(),
            priority,
            paused: false,
            life: Life::New,
            id: SystemId(0),
            timings: None,
            wave: None,
            on_threads: false,
            wait: None,
        }
    }

    pub(crate) fn add_time(&mut self, phase: Phase, time: Duration) {
        self.timings.get_or_insert_default()[phase as usize].add(time);
    }
}

/// What a feature can reach of one of its systems.
#[derive(Debug)]
pub enum Part<'a> {
    Plain,
    Feature(&'a mut dyn Node),
    /// Unlike the systems of a feature, its members run apart only by [`Node::restrict`].
    Stage(&'a mut dyn Node),
    Reactive(&'a mut Reactions),
}

/// What a debugger needs of a reactive system.
#[derive(Debug, Default)]
pub struct Reactions {
    pub(super) probe: Weak<Probe>,
    /// One for each monitor.
    pub(crate) collectors: Vec<CollectorId>,
}

/// A feature or a stage, whatever it runs on.
pub trait Node: core::fmt::Debug {
    fn child_count(&self) -> usize;

    fn child(&mut self, position: usize) -> (&mut Label, Part<'_>);

    fn remove_child(&mut self, position: usize);

    fn probe(&mut self) -> &mut Weak<Probe>;

    /// Has a stage do only this part of its work when it executes, or all of it again.
    fn restrict(&mut self, _: Option<MemberStep>) {}
}

/// A part of a stage's run, with the position of its member. A run is all the calls, and then all the edits.
#[derive(Clone, Copy, Debug)]
pub enum MemberStep {
    Call(usize),
    Edits(usize),
}

pub(super) fn attach_node(node: &mut dyn Node, probe: &Arc<Probe>) {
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
        Part::Feature(node) | Part::Stage(node) => attach_node(node, probe),
        Part::Reactive(reactions) => reactions.probe = Arc::downgrade(probe),
    }
}

/// Collects the positions, from the root down, of each system whose path ends with `wanted`.
fn search(node: &mut dyn Node, wanted: &str, path: &str, positions: &[usize], found: &mut Vec<(String, Vec<usize>)>) {
    for position in 0..node.child_count() {
        let (label, child) = node.child(position);
        let (path, positions) = (format!("{path}/{}", label.name), [positions, &[position]].concat());
        if let Part::Feature(child) | Part::Stage(child) = child {
            search(child, wanted, &path, &positions, found);
        }
        if path.ends_with(wanted) {
            found.push((path, positions));
        }
    }
}

/// The feature that holds the one system called `name`, and that system's position in it.
pub(super) fn find<'a>(mut node: &'a mut dyn Node, root: &str, name: &str) -> Result<(&'a mut dyn Node, usize), Error> {
    let mut found = Vec::new();
    search(node, &format!("/{name}"), &format!("/{root}"), &[], &mut found);
    let why = match &found[..] {
        [(_, positions)] => {
            let (&last, parents) = positions.split_last().expect("a path has at least one step");
            for &position in parents {
                let (Part::Feature(child) | Part::Stage(child)) = node.child(position).1 else {
                    unreachable!("the search came this way")
                };
                node = child;
            }
            return Ok((node, last));
        }
        [] => "none has that name. Give it one with `named`.".to_owned(),
        several => {
            let paths: Vec<_> = several.iter().map(|(path, _)| &path[1..]).collect();
            format!("it could be {}. Use a longer path, or tell them apart with `named`.", paths.join(" or "))
        }
    };
    Err(Error::new(ErrorKind::UnknownSystem, format!("cannot find the system `{name}` in the feature `{root}`: {why}")))
}
