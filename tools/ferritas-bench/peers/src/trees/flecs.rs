//! Flecs' `ChildOf`, which has a table for each parent, and a relationship that does not fragment tables.
//!
//! The version that the Rust binding wraps has no `Parent` component. An exclusive `DontFragment` relationship is the
//! nearest that it has. No query can cascade along that, so it sits out propagation.

use flecs_ecs::prelude::*;

use super::{Forest, TreeJob, TreeTask};
use crate::{Vec3, Way};

#[derive(Component, Clone, Default)]
struct Offset(Vec3);

#[derive(Component, Clone, Default)]
struct Position(Vec3);

struct Game {
    /// Made on first use, since a cached query slows down the making of tables.
    cascade: Option<Query<(&'static Offset, Option<&'static Position>, &'static mut Position)>>,
    relationship: Entity,
    /// Whether siblings are spawned in one call, straight into their table.
    bulk: bool,
    world: World,
}

pub(super) fn ways(job: TreeJob) -> Vec<Way> {
    let mut ways = vec![job.way("ChildOf", Game::new)];
    if job.task == TreeTask::Build {
        ways.push(job.way("ChildOf, bulk", || Game { bulk: true, ..Game::new() }));
    }
    // Its destroys take time in the square of the world's size, and would make a run of the full size last many minutes.
    if job.task == TreeTask::Reparent || job.task == TreeTask::Build && job.scale.entities <= 10_000 {
        ways.push(job.way("DontFragment", Game::without_fragments));
    }
    ways
}

impl Game {
    fn new() -> Self {
        Self { cascade: None, relationship: flecs::ChildOf::ID.into(), bulk: false, world: World::new() }
    }

    fn without_fragments() -> Self {
        let game = Self::new();
        let relationship = game.world.entity().add(flecs::DontFragment::ID).add(flecs::Exclusive::ID);
        Self { relationship: relationship.add((flecs::OnDeleteTarget::ID, flecs::Delete::ID)).id(), ..game }
    }

    fn spawn_siblings<const N: usize>(&self, offset: Vec3, parent: Option<Entity>) -> Vec<Entity> {
        let (offsets, positions) = ([(); N].map(|()| Offset(offset)), [(); N].map(|()| Position::default()));
        let mut siblings = self.world.entity_bulk(N as u32);
        if let Some(parent) = parent {
            siblings.add_id((self.relationship, parent));
        }
        siblings.set(&offsets).set(&positions).build()
    }
}

impl Forest for Game {
    type Entity = Entity;

    fn spawn(&mut self, offset: Vec3, parent: Option<Entity>) -> Entity {
        // Linked last, so that the parent gets one table and not three.
        let entity = self.world.entity().set(Offset(offset)).set(Position::default());
        parent.map_or(entity, |parent| entity.add((self.relationship, parent))).id()
    }

    fn spawn_tree(&mut self, offset: Vec3) -> Entity {
        if !self.bulk {
            return super::spawn_one_by_one(self, offset);
        }
        let root = self.spawn_siblings::<1>(offset, None)[0];
        for child in self.spawn_siblings::<3>(offset, Some(root)) {
            self.spawn_siblings::<2>(offset, Some(child));
        }
        root
    }

    fn destroy(&mut self, root: Entity) {
        self.world.entity_from_id(root).destruct();
    }

    fn reparent(&mut self, moves: &[(Entity, Entity)]) {
        for &(child, parent) in moves {
            self.world.entity_from_id(child).add((self.relationship, parent));
        }
    }

    fn propagate(&mut self) {
        let cascade = self.cascade.get_or_insert_with(|| {
            let mut query = self.world.query::<(&Offset, Option<&Position>, &mut Position)>();
            query.term_at(1).parent().cascade().set_cached().build()
        });
        cascade.run(|mut table| {
            while table.next() {
                let above = table.get_field::<Position>(1).map_or(Vec3::default(), |parent| parent[0].0);
                let (offsets, mut positions) = (table.field::<Offset>(0), table.field_mut::<Position>(2));
                for (position, offset) in positions.as_mut_slice().iter_mut().zip(offsets.as_slice()) {
                    position.0 = above;
                    position.0 += offset.0;
                }
            }
        });
    }

    fn position(&self, entity: Entity) -> Vec3 {
        self.world.entity_from_id(entity).cloned::<&Position>().0
    }

    fn parent_offset(&self, entity: Entity) -> Option<Vec3> {
        Some(self.world.entity_from_id(entity).target(self.relationship, 0)?.cloned::<&Offset>().0)
    }

    fn count(&mut self) -> usize {
        self.world.count(Position::id()) as usize
    }
}
