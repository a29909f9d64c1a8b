//! The rules. They know nothing of the screen.

use ferritas::prelude::*;
use rand::RngExt;

use crate::board::{self, HEIGHT, WIDTH};
use crate::components::*;
use crate::{Random, World};

const GEMS: [Piece; 5] = [Piece::Red, Piece::Yellow, Piece::Green, Piece::Blue, Piece::Purple];
/// One new piece in this many is a blocker.
const BLOCKER_RARITY: u32 = 16;
const POINTS_PER_PIECE: u64 = 10;

/// A system hears of what a later one did in the next frame. So swapping, clearing and falling each take
/// a frame, which a view can stretch into an animation.
pub fn systems(World { game, input, state, .. }: &mut World) -> Feature<World> {
    Feature::new("tiles")
        .with(on_initialize(new_game))
        .with(come_to_rest)
        .with(Reactive::new(game, Matcher::all_of::<(Position, Piece)>().added(), clear_lines))
        .with(Reactive::new(game, Matcher::all_of::<Cleared>().entered(), break_blockers))
        .with(Reactive::new(game, Matcher::all_of::<Cleared>().entered(), score))
        .with(Reactive::new(game, Matcher::all_of::<(Position, Piece)>().left(), fall))
        .with(Reactive::new(game, Matcher::all_of::<(Position, Piece)>().left(), refill))
        .with(Reactive::new(input, Matcher::all_of::<Swap>().added(), swap))
        .with(Reactive::new(input, Matcher::all_of::<Restart>().added(), restart))
        .with(look_for_a_move)
        .with(Reactive::new(state, Matcher::all_of::<Stuck>().added(), deal_again))
}

fn new_game(world: &mut World) {
    world.state.replace_score(0).replace_moves(0).replace_combo(0);
    deal(world);
}

fn restart(world: &mut World, _: Batch<Input>) {
    new_game(world);
}

/// Lays out a board that has no line, but a move.
fn deal(World { game, state, random, .. }: &mut World) {
    loop {
        game.destroy_all();
        for cell in board::cells() {
            let mut piece = random_piece(random);
            while board::lines_up(game, piece, cell, cell) {
                piece = random_piece(random);
            }
            game.spawn((cell, piece));
        }
        if board::find_move(game).is_some() {
            break;
        }
    }
    state.set_busy(true);
}

fn random_piece(random: &mut Random) -> Piece {
    if random.random_ratio(1, BLOCKER_RARITY) { Piece::Blocker } else { GEMS[random.random_range(0..GEMS.len())] }
}

fn come_to_rest(state: &mut Context<State>) {
    state.set_busy(false);
}

fn swap(World { game, input, state, .. }: &mut World, requests: Batch<Input>) {
    for &swap in input.read_each::<&Swap>(&requests) {
        let Some(first) = game.entity_with_position(&swap.from) else { continue };
        let Some(second) = game.entity_with_position(&swap.to) else { continue };
        if !state.is_busy() && board::is_legal(game, swap) {
            game.swap::<Position>(first, second);
            state.modify_moves(|moves| moves.0 = moves.0.saturating_add(1)).replace_combo(0).set_busy(true);
        } else {
            game.entity_mut(first).set_refused(true);
            game.entity_mut(second).set_refused(true);
        }
    }
}

fn clear_lines(game: &mut Context<Game>, _moved: Batch<Game>) {
    for piece in board::matches(game) {
        game.entity_mut(piece).set_cleared(true);
    }
}

fn break_blockers(game: &mut Context<Game>, cleared: Batch<Game>) {
    for piece in cleared {
        let Some(position) = game.get::<Position>(piece) else { continue };
        for cell in position.neighbours() {
            if let Some(neighbour) = game.entity_with_position(&cell)
                && game.get(neighbour) == Some(&Piece::Blocker)
            {
                game.entity_mut(neighbour).set_cleared(true);
            }
        }
    }
}

fn score(World { state, .. }: &mut World, cleared: Batch<Game>) {
    let combo = state.combo().0.saturating_add(1);
    let points = combo.saturating_mul(cleared.len() as u64 * POINTS_PER_PIECE);
    state.modify_score(|score| score.0 = score.0.saturating_add(points)).replace_combo(combo).set_busy(true);
}

fn fall(game: &mut Context<Game>, _gone: Batch<Game>) {
    for x in 0..WIDTH {
        let mut floor = HEIGHT - 1;
        for y in (0..HEIGHT).rev() {
            let Some(piece) = game.entity_with_position(&Position { x, y }) else { continue };
            if y != floor {
                game.entity_mut(piece).replace_position(x, floor);
            }
            floor -= 1;
        }
    }
}

fn refill(World { game, state, random, .. }: &mut World, _gone: Batch<Game>) {
    for cell in board::cells() {
        if game.entity_with_position(&cell).is_none() {
            game.spawn((cell, random_piece(random)));
            state.set_busy(true);
        }
    }
}

fn look_for_a_move(World { game, state, .. }: &mut World) {
    if !state.is_busy() && board::find_move(game).is_none() {
        state.set_stuck(true);
    }
}

fn deal_again(world: &mut World, _: Batch<State>) {
    deal(world);
}
