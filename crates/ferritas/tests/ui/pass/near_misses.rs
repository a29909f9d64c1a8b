//! What looks like the refused cases, but is right.

use ferritas::prelude::*;

#[derive(Component, Clone)]
struct Position(u8);

#[derive(Component, Clone)]
struct Velocity(u8);

#[derive(Component)]
#[component(transient)]
struct Sprite(#[expect(dead_code)] std::rc::Rc<str>);

context!(local Game: Position, Velocity, Sprite);

/// Whether this aliases is known only once the types are.
fn count_pairs<C: Has<A> + Has<B>, A: ferritas::Writable, B: Component>(context: &mut Context<C>) -> usize {
    context.query::<(&mut A, &B)>().iter().count()
}

fn main() {
    let mut game = Context::<Game>::new();
    game.spawn((Position(1), Velocity(2)));
    let snapshot = game.snapshot();
    game.query::<(&mut Position, &Velocity, &Velocity)>().with::<Position>().for_each(|(it, a, b)| it.0 = a.0 * b.0);
    assert_eq!(game.read::<&Position>().next().unwrap().0, 4);
    game.restore(&snapshot);
    assert_eq!(count_pairs::<_, Position, Velocity>(&mut game), 1);
}
