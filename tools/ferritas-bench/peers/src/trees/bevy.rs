//! Bevy's `ChildOf`.

use bevy_ecs::prelude::*;

use super::{Forest, TreeJob, TreeTask};
use crate::{Vec3, Way};

#[derive(Component)]
struct Offset(Vec3);

#[derive(Component)]
struct Position(Vec3);

type Node = (&'static Offset, &'static mut Position, Option<&'static Children>);

/// With `BATCHED`, it spawns a tree as one bundle, reparents with one call, and propagates level by level.
struct Game<const BATCHED: bool> {
    world: World,
    roots: QueryState<Entity, (With<Position>, Without<ChildOf>)>,
    nodes: QueryState<Node>,
    /// The entities to write, with the positions of their parents.
    waiting: Vec<(Entity, Vec3)>,
}

pub(super) fn ways(job: TreeJob) -> Vec<Way> {
    let (plain, batched) = match job.task {
        TreeTask::Build => ("one by one", "children!"),
        TreeTask::Propagate => ("depth first", "breadth first"),
        TreeTask::Reparent => ("insert", "insert_batch"),
    };
    vec![job.way(plain, Game::<false>::new), job.way(batched, Game::<true>::new)]
}

fn node(offset: Vec3) -> (Offset, Position) {
    (Offset(offset), Position(Vec3::default()))
}

impl<const BATCHED: bool> Game<BATCHED> {
    fn new() -> Self {
        let mut world = World::new();
        Self { roots: world.query_filtered(), nodes: world.query(), world, waiting: Vec::new() }
    }
}

impl<const BATCHED: bool> Forest for Game<BATCHED> {
    type Entity = Entity;

    fn spawn(&mut self, offset: Vec3, parent: Option<Entity>) -> Entity {
        match parent {
            Some(parent) => self.world.spawn((node(offset), ChildOf(parent))).id(),
            None => self.world.spawn(node(offset)).id(),
        }
    }

    fn spawn_tree(&mut self, offset: Vec3) -> Entity {
        if !BATCHED {
            return super::spawn_one_by_one(self, offset);
        }
        let branch = || (node(offset), children![node(offset), node(offset)]);
        self.world.spawn((node(offset), children![branch(), branch(), branch()])).id()
    }

    fn destroy(&mut self, root: Entity) {
        self.world.despawn(root);
    }

    fn reparent(&mut self, moves: &[(Entity, Entity)]) {
        let links = moves.iter().map(|&(child, parent)| (child, ChildOf(parent)));
        if BATCHED {
            self.world.insert_batch(links);
            self.world.flush();
        } else {
            links.for_each(|(child, link)| _ = self.world.entity_mut(child).insert(link));
        }
    }

    fn propagate(&mut self) {
        let (waiting, mut done) = (&mut self.waiting, 0);
        waiting.clear();
        waiting.extend(self.roots.iter(&self.world).map(|root| (root, Vec3::default())));
        let mut nodes = self.nodes.query_mut(&mut self.world);
        while let Some((entity, mut sum)) = if BATCHED { waiting.get(done).copied() } else { waiting.pop() } {
            done += 1;
            let (offset, mut position, children) = nodes.get_mut(entity).unwrap();
            sum += offset.0;
            position.bypass_change_detection().0 = sum;
            if let Some(children) = children {
                waiting.extend(children.iter().map(|child| (child, sum)));
            }
        }
    }

    fn position(&self, entity: Entity) -> Vec3 {
        self.world.get::<Position>(entity).unwrap().0
    }

    fn parent_offset(&self, entity: Entity) -> Option<Vec3> {
        Some(self.world.get::<Offset>(self.world.get::<ChildOf>(entity)?.parent())?.0)
    }

    fn count(&mut self) -> usize {
        self.nodes.iter(&self.world).count()
    }
}
