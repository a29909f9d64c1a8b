//! Hierarchies, as a relation.

use ferritas::Relation;
use ferritas::prelude::*;
use ferritas_bench_peers::trees::{self, Forest};
use ferritas_bench_peers::{Vec3, Workload};

#[derive(Component, Clone, Copy)]
#[component(relation(acyclic, on_target_destroyed = destroy))]
struct ChildOf(Entity<Scene>);

#[derive(Component)]
struct Offset(Vec3);

#[derive(Component)]
struct Position(Vec3);

context!(Scene: ChildOf, Offset, Position);

struct Game(Context<Scene>);

pub fn all() -> [Box<dyn Workload>; 3] {
    trees::rows(|job| job.way("relation", || Game(Context::new())))
}

impl Forest for Game {
    type Entity = Entity<Scene>;

    fn spawn(&mut self, offset: Vec3, parent: Option<Self::Entity>) -> Self::Entity {
        let node = (Offset(offset), Position(Vec3::default()));
        match parent {
            Some(parent) => self.0.spawn((node, ChildOf(parent))),
            None => self.0.spawn(node),
        }
    }

    fn destroy(&mut self, root: Self::Entity) {
        self.0.destroy(root);
    }

    fn reparent(&mut self, moves: &[(Self::Entity, Self::Entity)]) {
        moves.iter().for_each(|&(child, parent)| self.0.replace(child, ChildOf(parent)));
    }

    fn propagate(&mut self) {
        ChildOf::propagate::<Position, &Offset>(&mut self.0, |parent, position, offset| {
            position.0 = parent.map_or(Vec3::default(), |parent| parent.0);
            position.0 += offset.0;
        });
    }

    fn position(&self, entity: Self::Entity) -> Vec3 {
        self.0.entity(entity).position().0
    }

    fn parent_offset(&self, entity: Self::Entity) -> Option<Vec3> {
        Some(self.0.entity(ChildOf::target(&self.0, entity)?).offset().0)
    }

    fn count(&mut self) -> usize {
        self.0.len()
    }
}
