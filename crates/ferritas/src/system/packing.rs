//! Bringing entities with the same components together.

use alloc::borrow::Cow;
use core::fmt;
use core::marker::PhantomData;

use super::System;
use crate::context::Context;
use crate::schema::{OrPanic, Schema};
use crate::util::prelude::*;

/// Moves entities so that those with the same components are side by side, which makes queries faster. Then it
/// [gives back](Context::shrink_to_fit) the memory that is left over. Returns the number of moves.
///
/// Handles stay valid, nothing fires, and the checksum stays the same. The order of queries and the handles of later
/// spawns change, so a pack is part of the simulation: every peer must make it at the same point.
///
/// It takes time in proportion to the entities, as for a loading screen. During play, use [`Packing`].
///
/// ```
/// # use ferritas::prelude::*;
/// # #[derive(Component, Debug, PartialEq)] struct Health(u32);
/// # context!(Game: Health);
/// let mut game = Context::<Game>::new();
/// let army = game.spawn_batch((0..6_400).map(Health));
/// army.iter().enumerate().filter(|(nth, _)| nth % 100 != 0).for_each(|(_, &fallen)| game.destroy(fallen));
/// assert_eq!(game.inspect().occupancy().blocks(), 64);
///
/// ferritas::pack(&mut game);
/// assert_eq!(game.inspect().occupancy().blocks(), 1);
/// assert_eq!(game.get(army[6_300]), Some(&Health(6_300)));
/// ```
#[track_caller]
pub fn pack<C: Schema>(context: &mut Context<C>) -> usize {
    context.core_mut().pack(None).or_panic()
}

/// Does part of a [`pack`]: at most `moves` moves, each of one entity. Returns how many it made.
///
/// The next call goes on where this one stopped. Besides the moves, it takes a glance at every block of 64 entities.
/// It gives back no memory.
#[track_caller]
pub fn pack_some<C: Schema>(context: &mut Context<C>, moves: usize) -> usize {
    context.core_mut().pack(Some(moves)).or_panic()
}

/// A system that calls [`pack_some`] on the context of kind `C` in every frame.
///
/// It runs after the systems that were added before it, so add it last, or just before those that iterate most.
///
/// ```
/// # use ferritas::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// # context!(Game: Health);
/// # let mut game = Context::<Game>::new();
/// let mut systems = Feature::new("game").with(ferritas::Packing::<Game>::new(200));
/// systems.tick(&mut game);
/// ```
pub struct Packing<C> {
    moves: usize,
    schema: PhantomData<fn() -> C>,
}

impl<C: Schema> Packing<C> {
    /// One that makes at most `moves` moves a frame.
    pub fn new(moves: usize) -> Self {
        Self { moves, schema: PhantomData }
    }
}

impl<C: Schema> System<Context<C>> for Packing<C> {
    fn name(&self) -> Cow<'_, str> {
        format!("pack {}", C::NAME).into()
    }

    fn execute(&mut self, context: &mut Context<C>) {
        pack_some(context, self.moves);
    }
}

impl<C: Schema> fmt::Debug for Packing<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packing").field("context", &C::NAME).field("moves", &self.moves).finish()
    }
}
