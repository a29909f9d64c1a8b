//! Components, entities and systems used with a context that does not have them.

use ferritas::prelude::*;

#[derive(Component)]
struct Position(u8);

#[derive(Component)]
struct Click(u8);

#[derive(Component)]
struct Health(u8);

context!(Game: Position, Health);
context!(Input: Click);

fn read_input(_: &mut Context<Input>) {}

fn main() {
    let (mut game, mut input) = (Context::<Game>::new(), Context::<Input>::new());
    let hero = game.spawn(Position(0));
    game.add(hero, Click(0));
    game.get::<Click>(hero);
    game.entity_mut(hero).add_click(0);
    game.entity(hero).click();
    game.spawn((Position(0), Click(0)));
    game.read::<(&Position, &Click)>();
    game.group(Matcher::all_of::<Click>());
    input.destroy(hero);
    Feature::<Context<Game>>::new("game").add(read_input);
}
