//! Seeded, library-neutral scripts, and what a library implements to run them.

mod frame;
pub(crate) mod history;
mod scene;
mod task;

use std::rc::Rc;

pub use frame::Frame;
pub use task::Task;

use crate::{Part, Scale, Shape, Vec3, Way, values};
use history::History;
use scene::Scene;

/// A column of the table.
pub trait Library {
    fn name(&self) -> &'static str;

    /// Each plausible way to do the job; none to sit it out.
    fn ways(&self, job: &Job) -> Vec<Way>;
}

/// How the harness replays a history on a library, and checks the outcome.
pub trait World: 'static {
    type Entity: Copy;

    /// Spawns in one call: see [`with_shape!`].
    fn spawn(&mut self, shape: Shape, slot: u32) -> Self::Entity;
    /// Adds one component: see [`with_part!`].
    fn add(&mut self, entity: Self::Entity, part: Part, slot: u32);
    fn destroy(&mut self, entity: Self::Entity);

    fn position(&self, entity: Self::Entity) -> Option<Vec3>;
    fn health(&self, entity: Self::Entity) -> Option<i32>;
    fn has_flag(&self, entity: Self::Entity, flag: u8) -> bool;
    /// The number of entities with a Position.
    fn count(&mut self) -> usize;
}

/// The input of one step.
pub struct Step<'a, E> {
    /// Counts from 0.
    pub index: usize,
    /// The entities to hit, looked up beforehand.
    pub picks: &'a [E],
    /// Every entity's handle, by slot.
    pub entities: &'a mut [E],
}

impl<'a, E> Step<'a, E> {
    /// The two halves of the picks.
    pub fn halves(&self) -> (&'a [E], &'a [E]) {
        self.picks.split_at(self.picks.len() / 2)
    }

    /// Each pick with the Position that this step gives it.
    #[inline]
    pub fn replacements(&self) -> impl Iterator<Item = (E, Vec3)> + use<'a, E>
    where
        E: Copy,
    {
        let index = self.index;
        self.picks.iter().enumerate().map(move |(pick, &entity)| (entity, values::replacement(index, pick)))
    }
}

/// A world's history, and a task to repeat on it.
pub struct Job {
    pub task: Task,
    /// How many units one step handles.
    pub units: usize,
    /// Whether a library may rearrange its world, untimed, before the first step.
    pub packed: bool,
    script: Rc<Script>,
}

struct Script {
    history: History,
    /// The slots that each step hits, in a cycle. Never empty.
    picks: Vec<Vec<u32>>,
}

impl Job {
    /// Enough lists of picks that neither caches nor branch predictors learn them.
    const PICK_CYCLE: usize = 512;

    pub(crate) fn new(task: Task, units: usize, history: History) -> Self {
        Self::with_picks(task, units, history, vec![Vec::new()])
    }

    pub(crate) fn with_picks(task: Task, units: usize, history: History, picks: Vec<Vec<u32>>) -> Self {
        Self { task, units, packed: false, script: Rc::new(Script { history, picks }) }
    }

    pub(crate) fn after_a_pack(self) -> Self {
        Self { packed: true, ..self }
    }

    /// A job whose steps each hit fresh picks, one unit each.
    pub(crate) fn picking(
        task: Task,
        scale: Scale,
        mut history: History,
        mut pick: impl FnMut(&mut History) -> Vec<u32>,
    ) -> Self {
        let picks: Vec<_> = (0..scale.steps.clamp(1, Self::PICK_CYCLE)).map(|_| pick(&mut history)).collect();
        Self::with_picks(task, picks[0].len(), history, picks)
    }

    /// Whether the history adds flags, so that how they are stored matters to any task.
    pub fn has_flags(&self) -> bool {
        self.script.history.has_flags()
    }

    /// A way that replays the history on `new()`, then times `step`.
    pub fn way<W: World>(
        &self,
        name: &'static str,
        new: impl FnOnce() -> W + 'static,
        step: impl FnMut(&mut W, Step<'_, W::Entity>) -> u64 + 'static,
    ) -> Way {
        self.way_with(name, new, |_, _| step)
    }

    /// Like [`way`](Self::way), with an untimed `setup` after the history. It is given the handles
    /// by slot and returns the step, which can so own cached queries, systems and buffers.
    pub fn way_with<W: World, S>(
        &self,
        name: &'static str,
        new: impl FnOnce() -> W + 'static,
        setup: impl FnOnce(&mut W, &[W::Entity]) -> S + 'static,
    ) -> Way
    where
        S: FnMut(&mut W, Step<'_, W::Entity>) -> u64 + 'static,
    {
        let script = Rc::clone(&self.script);
        Way::new(name, move || Scene::new(script, new(), setup))
    }
}
