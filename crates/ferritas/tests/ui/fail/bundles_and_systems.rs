//! What is passed for a bundle or a system, but is none.

use ferritas::prelude::*;

#[derive(Component)]
struct Position(u8);

#[derive(Component)]
struct Click;

struct Underived;

context!(Game: Position);
context!(Input: Click);

#[derive(Contexts)]
struct World {
    game: Context<Game>,
}

fn spawn(game: &mut Context<Game>) {
    game.spawn(Underived);
    game.spawn((Position(0), Underived));
    game.spawn((Position(0), "orc"));
}

fn read_input(_: &mut Context<Input>) {}

fn react(_: &mut Context<Game>, _: Batch<Game>) {}

fn main() {
    _ = Feature::<Context<Game>>::new("game").with(read_input);
    _ = Feature::<World>::new("world").with(read_input);
    _ = Feature::<Context<Game>>::new("game").with(react);
    _ = Feature::<World>::new("world").with(react);
}
