//! The simulation. It depends on nothing but the world and the players' buttons.

use ferritas::prelude::*;
use ferritas::{Index, Messages};
use rand::RngExt;

use crate::World;
use crate::components::*;

pub const WIDTH: i32 = 40;
pub const HEIGHT: i32 = 16;
const RELOAD_FRAMES: i32 = 6;
/// An invader appears in one frame of this many.
const INVADER_RARITY: u32 = 8;

/// Hands the world the players' buttons. One who has left presses none.
pub fn enter(world: &mut World, buttons: &[Option<Buttons>]) {
    for (player, buttons) in buttons.iter().enumerate() {
        world.input.spawn((Owner(player), buttons.unwrap_or_default()));
    }
}

pub fn systems(World { game, input, .. }: &mut World) -> Feature<World> {
    let hulls = game.add_multi_index(Matcher::all_of::<(Position, Hull)>().none_of::<Dead>(), |hull| {
        let &Position { x, y } = hull.position();
        [x - 1, x, x + 1].map(|x| Position { x, y })
    });
    Feature::new("simulation")
        .with(on_initialize(new_round))
        .with(Reactive::new(input, Matcher::all_of::<Buttons>().added(), steer))
        .with(invade)
        // Bullets and invaders move in turn, so that they cannot pass through each other.
        .with_fn("bullets", move |world| advance(world, Kind::Bullet, hulls))
        .with_fn("invaders", move |world| advance(world, Kind::Invader, hulls))
        .with(restart)
        .with_fn("clock", |world| world.frame += 1)
}

fn new_round(World { game, frame, .. }: &mut World) {
    game.destroy_all();
    game.set_score([0, 0]);
    for (player, x) in [WIDTH / 3, WIDTH * 2 / 3].into_iter().enumerate() {
        game.spawn((Kind::Ship, Position { x, y: HEIGHT - 1 }, Owner(player), Born(*frame), Reloading(0)));
    }
}

fn ship_of(game: &Context<Game>, player: usize) -> Option<Entity<Game>> {
    let mut owned = game.read::<(Entity<Game>, &Kind, &Owner)>();
    owned.find(|&(_, &kind, owner)| kind == Kind::Ship && owner.0 == player).map(|(ship, ..)| ship)
}

fn steer(World { game, input, frame, .. }: &mut World, pads: Batch<Input>) {
    for (&owner, buttons) in input.read_each::<(&Owner, &Buttons)>(&pads) {
        let Some(ship) = ship_of(game, owner.0) else { continue };
        let mut ship = game.entity_mut(ship);
        let &Position { x, y } = ship.position();
        let x = (x + i32::from(buttons.right) - i32::from(buttons.left)).clamp(1, WIDTH - 2);
        ship.replace_position(x, y);
        if buttons.fire && ship.reloading().0 <= *frame {
            ship.replace_reloading(frame.saturating_add(RELOAD_FRAMES));
            game.spawn((Kind::Bullet, Position { x, y }, Velocity { y: -1, period: 1 }, owner, Born(*frame)));
        }
    }
}

fn invade(World { game, random, frame, .. }: &mut World) {
    if random.random_ratio(1, INVADER_RARITY) {
        let (x, period) = (random.random_range(1..WIDTH - 1), random.random_range(6..14));
        game.spawn((Kind::Invader, Position { x, y: 0 }, Velocity { y: 1, period }, Hull, Born(*frame)));
    }
}

fn advance(World { game, frame, explosions, .. }: &mut World, kind: Kind, hulls: Index<Game, Position>) {
    game.walk(&Matcher::all_of::<Velocity>(), |game, entity| {
        let mut mover = game.entity_mut(entity);
        let &Velocity { y, period } = mover.velocity();
        if *mover.kind() == kind && *frame % period == 0 {
            mover.modify_position(|position| position.y += y);
            if !(0..HEIGHT).contains(&mover.position().y) {
                mover.set_dead(true);
            }
        }
    });
    collide(game, hulls, explosions);
}

/// An invader dies with the bullet or the ship whose cell it covers.
fn collide(game: &mut Context<Game>, hulls: Index<Game, Position>, explosions: &mut Messages<Explosion>) {
    game.walk(&Matcher::all_of::<Owner>().none_of::<Dead>(), |game, entity| {
        let own = game.entity(entity);
        if let Some(invader) = game.lookup(hulls, own.position()).next() {
            let player = own.owner().0;
            explosions.send(Explosion(*game.entity(invader).position()));
            game.entity_mut(invader).set_dead(true);
            game.entity_mut(entity).set_dead(true);
            game.modify_score(|score| score.0[player] += 1);
        }
    });
}

/// When a player asks for it, or both have lost their ships.
fn restart(world: &mut World) {
    let World { game, input, .. } = world;
    if input.read::<&Buttons>().any(|buttons| buttons.restart) || (0..2).all(|player| ship_of(game, player).is_none()) {
        new_round(world);
    }
}
