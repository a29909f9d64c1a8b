//! A relation of each shape, and the calls on them by position.

use std::ops::RangeInclusive;

use ferritas::prelude::*;
use ferritas::{Error, Relation, Trigger};
use serde::{Deserialize, Serialize};

pub type Handle = Entity<Linked>;
pub type Game = Context<Linked>;

#[derive(Clone, Copy)]
pub enum Policy {
    Destroy,
    Unlink,
    Leave,
}

pub struct Kind {
    pub policy: Policy,
    pub acyclic: bool,
    /// How many handles a value holds.
    pub sizes: RangeInclusive<usize>,
    pub survives_unlinking: bool,
    pub spawn: fn(&mut Game, &[Handle]) -> Result<Handle, Error>,
    pub replace: fn(&mut Game, Handle, &[Handle]) -> Result<(), Error>,
    pub swap: fn(&mut Game, Handle, Handle) -> Result<(), Error>,
    pub value: fn(&Game, Handle) -> Option<Vec<Handle>>,
    /// Sources, sources from the back, targets, ancestors and descendants.
    pub lookups: fn(&Game, Handle) -> [Vec<Handle>; 5],
    pub move_before: fn(&mut Game, Handle, Handle, Option<Handle>) -> Result<(), Error>,
    pub sort_by_handle: fn(&mut Game, Handle),
    pub sources_changed: fn() -> Trigger<Linked>,
}

macro_rules! kinds {
    ($($name:ident($field:ty): $choice:ident $(+ $acyclic:ident)?, $policy:ident, $sizes:expr, $make:expr, $list:expr;)*) => {
        $(
            #[derive(Component, Clone, Serialize, Deserialize)]
            #[component(no_accessors, relation($($acyclic,)? on_target_destroyed = $choice))]
            pub struct $name($field);

            impl $name {
                const MAKE: fn(&[Handle]) -> $field = $make;
                const LIST: fn(&$field) -> Vec<Handle> = $list;
            }
        )*

        context!(pub Linked: $($name,)* Depth);

        pub const KINDS: &[Kind] = &[$(Kind {
            policy: Policy::$policy,
            acyclic: !stringify!($($acyclic)?).is_empty(),
            sizes: $sizes,
            survives_unlinking: *$sizes.start() == 0,
            spawn: |game, targets| game.try_spawn(($name($name::MAKE(targets)), Depth(0))),
            replace: |game, source, targets| game.try_replace(source, $name($name::MAKE(targets))),
            swap: |game, first, second| game.try_swap::<$name>(first, second),
            value: |game, source| game.get::<$name>(source).map(|value| $name::LIST(&value.0)),
            lookups: |game, entity| [
                $name::sources(game, entity).collect(),
                $name::sources(game, entity).rev().collect(),
                $name::targets(game, entity).collect(),
                $name::ancestors(game, entity).collect(),
                $name::descendants(game, entity).collect(),
            ],
            move_before: $name::try_move_before,
            sort_by_handle: |game, target| $name::sort_sources_by_key(game, target, |source| source.handle()),
            sources_changed: $name::sources_changed,
        }),*];
    };
}

kinds! {
    ChildOf(Handle): destroy + acyclic, Destroy, 1..=1, |it| it[0], |it| vec![*it];
    Follows(Handle): unlink, Unlink, 1..=1, |it| it[0], |it| vec![*it];
    Aims(Option<Handle>): unlink, Unlink, 0..=1, |it| it.first().copied(), |it| it.as_slice().to_vec();
    Joins([Handle; 2]): destroy, Destroy, 2..=2, |it| [it[0], it[1]], |it| it.to_vec();
    Needs(Vec<Handle>): unlink + acyclic, Unlink, 0..=4, |it| it.to_vec(), |it| it.clone();
    FiredBy(Handle): leave, Leave, 1..=1, |it| it[0], |it| vec![*it];
    Knows(Vec<Handle>): leave, Leave, 0..=4, |it| it.to_vec(), |it| it.clone();
}

/// How many ancestors an entity has by the first relation, as [`count_depths`] last found.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Depth(pub usize);

pub fn count_depths(game: &mut Game) {
    ChildOf::propagate::<Depth, Handle>(game, |parent, depth, _| depth.0 = parent.map_or(0, |parent| parent.0 + 1));
}
