//! The rows on hierarchies. Every entity has an offset from its parent, and a position.

mod bevy;
mod flecs;

use crate::{Entrants, Library, Run, Scale, Spec, Vec3, Way, Workload};

/// A world of hierarchies in one library.
pub trait Forest: 'static {
    type Entity: Copy;

    /// Spawns an entity with that offset, and a position of zero.
    fn spawn(&mut self, offset: Vec3, parent: Option<Self::Entity>) -> Self::Entity;
    /// Destroys an entity and its descendants.
    fn destroy(&mut self, root: Self::Entity);
    /// Gives each first entity the second as its parent.
    fn reparent(&mut self, moves: &[(Self::Entity, Self::Entity)]);
    /// Makes each position that of the parent, if there is one, plus the offset.
    fn propagate(&mut self);
    fn position(&self, entity: Self::Entity) -> Vec3;
    fn parent_offset(&self, entity: Self::Entity) -> Option<Vec3>;
    fn count(&mut self) -> usize;

    /// Spawns a root with three children, which have two each. All have this offset. Returns the root.
    fn spawn_tree(&mut self, offset: Vec3) -> Self::Entity {
        spawn_one_by_one(self, offset)
    }
}

fn spawn_one_by_one<F: Forest + ?Sized>(forest: &mut F, offset: Vec3) -> F::Entity {
    let root = forest.spawn(offset, None);
    for _ in 0..3 {
        let child = forest.spawn(offset, Some(root));
        (0..2).for_each(|_| _ = forest.spawn(offset, Some(child)));
    }
    root
}

/// What one step does.
#[derive(Clone, Copy, PartialEq)]
enum TreeTask {
    /// Spawns trees of ten, and then destroys their roots.
    Build,
    /// Propagates down one tree, in which each parent has four children.
    Propagate,
    /// Gives one child in a hundred another parent. There is a parent for each hundred children.
    Reparent,
}

/// A task at a size.
#[derive(Clone, Copy)]
pub struct TreeJob {
    task: TreeTask,
    scale: Scale,
}

impl TreeJob {
    /// The way of doing it in the world that `new` makes.
    pub fn way<F: Forest>(self, name: &'static str, new: fn() -> F) -> Way {
        Way::new(name, move || Grown::new(new(), self))
    }

    fn parents(self) -> usize {
        (self.scale.entities / 100).max(2)
    }
}

struct Row {
    spec: Spec,
    task: TreeTask,
    ours: fn(TreeJob) -> Way,
}

impl Workload for Row {
    fn spec(&self) -> Spec {
        self.spec
    }

    fn entrants(&self, scale: Scale, _: &[Box<dyn Library>]) -> Entrants {
        let job = TreeJob { task: self.task, scale };
        let mut ways = vec![("ferritas", (self.ours)(job))];
        ways.extend(bevy::ways(job).into_iter().map(|way| ("bevy_ecs", way)));
        ways.extend(flecs::ways(job).into_iter().map(|way| ("flecs_ecs", way)));
        Entrants { units: if self.task == TreeTask::Reparent { job.parents() } else { scale.entities }, ways }
    }
}

/// `ours` is the way of ferritas.
pub fn rows(ours: fn(TreeJob) -> Way) -> [Box<dyn Workload>; 3] {
    [
        (Spec::new("tree_build", "entity", 100_000, 1, 1.5), TreeTask::Build),
        (Spec::new("tree_propagate", "entity", 100_000, 10, 1.5), TreeTask::Propagate),
        (Spec::new("reparent", "move", 100_000, 20, 1.2), TreeTask::Reparent),
    ]
    .map(|(spec, task)| Box::new(Row { spec, task, ours }) as Box<dyn Workload>)
}

/// Small whole numbers, so that sums are exact in any order.
fn offset(number: usize) -> Vec3 {
    Vec3 { x: (number % 1024) as f32, y: 1.0, z: (number % 7) as f32 }
}

struct Grown<F: Forest> {
    forest: F,
    job: TreeJob,
    entities: Vec<F::Entity>,
    /// For each step, children and their new parents.
    moves: std::vec::IntoIter<Vec<(F::Entity, F::Entity)>>,
}

impl<F: Forest> Grown<F> {
    fn new(mut forest: F, job: TreeJob) -> Self {
        let (count, parents, mut entities) = (job.scale.entities, job.parents(), Vec::new());
        let mut parent_of: Vec<Option<usize>> = match job.task {
            TreeTask::Build => Vec::new(),
            TreeTask::Propagate => (0..count).map(|number| Some(number.checked_sub(1)? / 4)).collect(),
            TreeTask::Reparent => {
                (0..parents + count).map(|number| Some(number.checked_sub(parents)? % parents)).collect()
            }
        };
        for (number, parent) in parent_of.iter().enumerate() {
            entities.push(forest.spawn(offset(number), parent.map(|parent| entities[parent])));
        }
        let mut random = fastrand::Rng::with_seed(1);
        let mut pick = |_| {
            let child = parents + random.usize(..count);
            let parent = (parent_of[child].unwrap() + random.usize(1..parents)) % parents;
            parent_of[child] = Some(parent);
            (entities[child], entities[parent])
        };
        let steps = if job.task == TreeTask::Reparent { job.scale.steps } else { 0 };
        let moves: Vec<Vec<_>> = (0..steps).map(|_| (0..parents).map(&mut pick).collect()).collect();
        Self { forest, job, entities, moves: moves.into_iter() }
    }

    fn spawn_trees(&mut self) {
        self.entities.extend((0..self.job.scale.entities / 10).map(|tree| self.forest.spawn_tree(offset(tree))));
    }

    fn destroy_trees(&mut self) {
        self.entities.drain(..).for_each(|root| self.forest.destroy(root));
    }
}

impl<F: Forest> Run for Grown<F> {
    fn step(&mut self) {
        match self.job.task {
            TreeTask::Build => {
                self.spawn_trees();
                self.destroy_trees();
            }
            TreeTask::Propagate => self.forest.propagate(),
            TreeTask::Reparent => self.forest.reparent(&self.moves.next().expect("there are moves for each step")),
        }
    }

    /// The counts show what a step spawns and what it leaves, and offsets who is whose parent.
    fn checksum(&mut self) -> u64 {
        let mut spawned = 0;
        if self.job.task == TreeTask::Build {
            self.spawn_trees();
            spawned = self.forest.count();
            self.destroy_trees();
        }
        let counts = (spawned as u64) << 32 | self.forest.count() as u64;
        let values = |&entity| [Some(self.forest.position(entity)), self.forest.parent_offset(entity)];
        let digests = self.entities.iter().flat_map(values).flatten().map(Vec3::digest);
        digests.fold(counts, |sum, digest| sum.wrapping_mul(31).wrapping_add(digest))
    }
}
