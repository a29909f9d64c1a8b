//! Running a tick one system at a time.

use super::timing::Phase;
use super::tree::{MemberStep, Node, Part};
use super::{Feature, System};
use crate::context::Contexts;
use crate::util::prelude::*;

/// A part of a tick, after the inboxes have been applied.
pub(crate) enum Step {
    System(Leaf, Phase),
    Listeners,
    Cleanups,
}

/// A system that is no feature, or a part of a stage's run.
#[derive(Clone)]
pub(crate) struct Leaf {
    pub(crate) path: String,
    /// They lead from the root to the system, or to the stage.
    positions: Vec<usize>,
    member: Option<MemberStep>,
}

impl<W: Contexts> Feature<W> {
    /// The steps of the next tick, in order.
    pub(crate) fn steps(&mut self) -> Vec<Step> {
        let (mut leaves, name) = (Vec::new(), self.name().into_owned());
        list(self, &name, &[], &mut leaves);
        let executes = leaves.iter().map(|leaf| Step::System(leaf.clone(), Phase::Execute));
        let systems = leaves.iter().filter(|leaf| leaf.member.is_none());
        let cleanups = systems.map(|leaf| Step::System(leaf.clone(), Phase::Cleanup));
        executes.chain([Step::Listeners]).chain(cleanups).chain([Step::Cleanups]).collect()
    }

    #[track_caller]
    pub(crate) fn tick_step(&mut self, step: &Step, world: &mut W) {
        match step {
            Step::System(leaf, Phase::Cleanup) => Alone::new(self, leaf).root.cleanup(world),
            Step::System(leaf, _) => Alone::new(self, leaf).root.execute(world),
            Step::Listeners => world.notify_listeners(),
            Step::Cleanups => world.run_cleanups(),
        }
    }
}

/// Adds what is running beneath `node`.
fn list(node: &mut dyn Node, path: &str, positions: &[usize], leaves: &mut Vec<Leaf>) {
    for position in 0..node.child_count() {
        let (label, part) = node.child(position);
        let (path, positions) = (format!("{path}/{}", label.name), [positions, &[position]].concat());
        match part {
            _ if label.paused => {}
            Part::Feature(child) => list(child, &path, &positions, leaves),
            Part::Stage(stage) => list_members(stage, &path, &positions, leaves),
            _ => leaves.push(Leaf { path, positions, member: None }),
        }
    }
}

fn list_members(stage: &mut dyn Node, path: &str, positions: &[usize], leaves: &mut Vec<Leaf>) {
    for step in [MemberStep::Call, MemberStep::Edits] {
        for position in 0..stage.child_count() {
            let (label, _) = stage.child(position);
            if !label.paused {
                let path = format!("{path}/{}", label.name);
                leaves.push(Leaf { path, positions: positions.to_vec(), member: Some(step(position)) });
            }
        }
    }
}

/// Keeps all but one leaf from running until it is dropped. A nested feature may run on a part of the world, so only the
/// features above a system can call it.
struct Alone<'a, W> {
    root: &'a mut Feature<W>,
    positions: &'a [usize],
    were_paused: Vec<bool>,
}

impl<'a, W> Alone<'a, W> {
    fn new(root: &'a mut Feature<W>, Leaf { positions, member, .. }: &'a Leaf) -> Self {
        let mut were_paused = Vec::new();
        isolate(root, positions, *member, |paused| were_paused.push(core::mem::replace(paused, true)));
        Self { root, positions, were_paused }
    }
}

impl<W> Drop for Alone<'_, W> {
    fn drop(&mut self) {
        let mut were_paused = self.were_paused.iter();
        isolate(self.root, self.positions, None, |paused| *paused = were_paused.next() == Some(&true));
    }
}

/// Shows `visit` whether each system is paused that stands beside the way along `positions`, and restricts a stage at
/// its end to `member`.
fn isolate(mut node: &mut dyn Node, positions: &[usize], member: Option<MemberStep>, mut visit: impl FnMut(&mut bool)) {
    for &position in positions {
        for sibling in (0..node.child_count()).filter(|&sibling| sibling != position) {
            visit(&mut node.child(sibling).0.paused);
        }
        match node.child(position).1 {
            Part::Feature(child) => node = child,
            Part::Stage(stage) => return stage.restrict(member),
            _ => return,
        }
    }
}
