//! What is on the screen. Only listeners change it, so it follows an undo or a load as it follows a move.

use std::collections::BTreeMap;

use ferritas::prelude::*;

use crate::World;
use crate::components::*;

const CELLS_PER_SECOND: f32 = 11.0;
/// How long a piece takes to burst or to shake, in seconds.
const EFFECT_TIME: f32 = 0.3;

#[derive(Default)]
pub struct View {
    pub sprites: BTreeMap<Entity<Game>, Sprite>,
    /// The sprites of pieces that are gone.
    pub bursting: Vec<Sprite>,
    pub score: u64,
    pub moves: u64,
    pub combo: u64,
    /// Whether a board without a move was replaced since the last move.
    pub dealt_again: bool,
}

pub struct Sprite {
    pub piece: Piece,
    /// Where it is now, in cells, on its way to `cell`.
    pub x: f32,
    pub y: f32,
    pub cell: Position,
    /// What is left of its burst or shake, from 1 to 0.
    pub effect: f32,
}

pub fn listen(World { game, state, .. }: &mut World) {
    game.listen::<Position>().removed(hide);
    game.listen::<Piece>().removed(hide);
    game.listen::<Position>().with_current().added(|world, entity, _| show(world, entity));
    game.listen::<Piece>().added(|world, entity, _| show(world, entity));
    game.listen::<Refused>().added(|world, entity, _| shake(world, entity));
    state.listen::<Score>().with_current().added(|World { view, .. }, _, score| view.score = score.0);
    state.listen::<Combo>().with_current().added(|World { view, .. }, _, combo| view.combo = combo.0);
    state.listen::<Moves>().with_current().added(|World { view, .. }, _, moves| {
        view.moves = moves.0;
        view.dealt_again = false;
    });
    state.listen::<Stuck>().added(|World { view, .. }, _, _| view.dealt_again = true);
}

fn show(World { game, view, .. }: &mut World, entity: Entity<Game>) {
    let (Some(&cell), Some(&piece)) = (game.get::<Position>(entity), game.get(entity)) else { return };
    // A new piece queues up above its column.
    let column = view.sprites.values().filter(|sprite| sprite.cell.x == cell.x);
    let y = column.fold(0.0, |top, sprite| sprite.y.min(top)) - 1.0;
    let sprite = view.sprites.entry(entity).or_insert(Sprite { piece, x: cell.x.into(), y, cell, effect: 0.0 });
    (sprite.piece, sprite.cell) = (piece, cell);
}

fn hide(World { view, .. }: &mut World, entity: Entity<Game>) {
    view.bursting.extend(view.sprites.remove(&entity).map(|sprite| Sprite { effect: 1.0, ..sprite }));
}

fn shake(World { view, .. }: &mut World, entity: Entity<Game>) {
    view.sprites.entry(entity).and_modify(|sprite| sprite.effect = 1.0);
}

impl View {
    /// Lets time pass. Returns whether anything still moves.
    pub fn animate(&mut self, seconds: f32) -> bool {
        for sprite in self.sprites.values_mut().chain(&mut self.bursting) {
            sprite.effect = (sprite.effect - seconds / EFFECT_TIME).max(0.0);
        }
        self.bursting.retain(|sprite| sprite.effect > 0.0);
        // Nothing falls into a cell before its piece has burst.
        if !self.bursting.is_empty() {
            return true;
        }
        let (reach, mut moving) = (seconds * CELLS_PER_SECOND, false);
        for sprite in self.sprites.values_mut() {
            let (x, y) = (f32::from(sprite.cell.x), f32::from(sprite.cell.y));
            sprite.x = x.clamp(sprite.x - reach, sprite.x + reach);
            sprite.y = y.clamp(sprite.y - reach, sprite.y + reach);
            moving |= (sprite.x, sprite.y) != (x, y);
        }
        moving
    }
}
