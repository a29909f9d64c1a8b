//! What only `cargo build` refuses: `cargo check` does not evaluate these assertions.

use ferritas::prelude::*;

#[derive(Component, Clone)]
struct Position(u8);

#[derive(Component)]
struct Socket(u8);

#[derive(Component)]
#[component(unique, transient)]
struct Camera(u8);

#[derive(Component, Clone)]
struct Seat {
    #[component(index)]
    row: u8,
    #[component(index)]
    number: u8,
}

context!(Game: Position, Socket, Camera, Seat);
context!(Small: Position);

fn main() {
    let mut game = Context::<Game>::new();
    let hero = game.create();
    game.query::<(&mut Position, &Position)>().for_each(|_| ());
    game.query::<(Tracked<Position>, (&Socket, Option<&mut Position>))>().for_each(|_| ());
    game.modify_many::<(&mut Socket, &mut Socket), 1, _>([hero], |_| ());
    game.modify_each::<(&Socket, &mut Socket)>(&[hero], |_| ());
    game.query::<&mut Position>().split().1.get::<Position>(hero);
    game.query::<&mut Position>().split().1.read::<(&Socket, &Position)>().count();
    game.spawn((Position(0), Socket(0), Position(1)));
    game.set_unique(Camera(0));
    game.entities_with::<Seat>(&0).count();
    game.snapshot();
    Context::<Small>::new().checksum();
    _ = Matcher::<Game>::any_of::<()>();
    let places = ferritas::spatial::SpatialIndex::new(&mut game, |socket: &Socket| [socket.0; 2]);
    places.around(&game.query::<&mut Socket>().split().1, [0, 0]).nearest();
    ferritas::spatial::SpatialIndex::new(&mut game, |socket: &Socket| [socket.0; 4]);
}
