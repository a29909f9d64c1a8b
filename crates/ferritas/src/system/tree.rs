//! The tree of features, seen without the types that its systems run on.

use std::sync::Weak;

use super::debugger::Probe;
use super::info::{CollectorId, SystemId, Timings};
use crate::error::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Life {
    New,
    Initialized,
    TornDown,
}

/// What a feature knows of one of its systems.
#[derive(Debug)]
pub struct Label {
    pub(super) name: String,
    pub(super) priority: i32,
    pub(super) paused: bool,
    pub(super) life: Life,
    /// Given by the debugger that was attached last.
    pub(super) id: SystemId,
    pub(super) timings: Option<Box<Timings>>,
}

/// What a feature can reach of one of its systems.
#[derive(Debug)]
pub enum Part<'a> {
    Plain,
    Feature(&'a mut dyn Node),
    Reactive(&'a mut Reactions),
}

/// What a debugger needs of a reactive system.
#[derive(Debug, Default)]
pub struct Reactions {
    pub(super) probe: Weak<Probe>,
    /// One for each monitor.
    pub(super) collectors: Vec<CollectorId>,
}

/// A feature, whatever it runs on.
pub trait Node: std::fmt::Debug {
    fn child_count(&self) -> usize;

    fn child(&mut self, position: usize) -> (&mut Label, Part<'_>);

    fn remove_child(&mut self, position: usize);

    fn probe(&mut self) -> &mut Weak<Probe>;
}

/// Collects the positions, from the root down, of each system whose path ends with `wanted`.
fn search(node: &mut dyn Node, wanted: &str, path: &str, positions: &[usize], found: &mut Vec<(String, Vec<usize>)>) {
    for position in 0..node.child_count() {
        let (label, child) = node.child(position);
        let (path, positions) = (format!("{path}/{}", label.name), [positions, &[position]].concat());
        if let Part::Feature(child) = child {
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
                let Part::Feature(child) = node.child(position).1 else { unreachable!("the search came this way") };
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
