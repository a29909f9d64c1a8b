//! The components and helpers that the tests share.

use std::sync::{Arc, Mutex};

pub use ferritas::prelude::*;
pub use ferritas::{ErrorKind, Relation};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation(acyclic, on_target_destroyed = destroy))]
pub struct ChildOf(pub Entity<Game>);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = unlink))]
pub struct MemberOf(pub Vec<Entity<Game>>);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = unlink))]
pub struct Follows {
    pub leader: Entity<Game>,
    pub distance: i32,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = unlink))]
pub struct Aim {
    #[component(target)]
    pub at: Option<Entity<Game>>,
    pub before: Option<Entity<Game>>,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = leave))]
pub struct FiredBy(pub Entity<Game>, pub i32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = destroy))]
pub struct Joins(pub [Entity<Game>; 2]);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation(acyclic, on_target_destroyed = unlink))]
pub struct Needs(pub Vec<(Entity<Game>, u8)>);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offset(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(pub i32);

context!(pub Game: ChildOf, MemberOf, Follows, Aim, FiredBy, Joins, Needs, Offset, Position);

pub fn world<const N: usize>() -> (Context<Game>, [Entity<Game>; N]) {
    let mut game = Context::new();
    let entities = [(); N].map(|()| game.create());
    (game, entities)
}

/// A root and its children.
pub fn family<const N: usize>() -> (Context<Game>, Entity<Game>, [Entity<Game>; N]) {
    let (mut game, [root]) = world();
    let children = [(); N].map(|()| game.spawn(ChildOf(root)));
    (game, root, children)
}

pub fn sources<R: Relation<Game>>(game: &Context<Game>, target: Entity<Game>) -> Vec<Entity<Game>>
where
    Game: Has<R>,
{
    let forwards: Vec<_> = R::sources(game, target).collect();
    assert!(R::sources(game, target).rev().eq(forwards.iter().rev().copied()));
    assert_eq!(R::sources(game, target).len(), forwards.len());
    forwards
}

pub fn children(game: &Context<Game>, parent: Entity<Game>) -> Vec<Entity<Game>> {
    sources::<ChildOf>(game, parent)
}

pub type Log = Arc<Mutex<Vec<(&'static str, Entity<Game>)>>>;

/// Logs each of `events` under its word.
pub fn record<const N: usize>(game: &mut Context<Game>, events: [(&'static str, On<Game>); N]) -> Log {
    let log = Log::default();
    for (word, event) in events {
        let log = Arc::clone(&log);
        game.on(event, move |_, event, _| log.lock().unwrap().push((word, event.entity())));
    }
    log
}
