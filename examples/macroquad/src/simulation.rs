//! The game itself. It knows nothing of macroquad, and advances only in fixed steps.

use ferritas::prelude::*;

/// The seconds that one step simulates. So few steps a second show what interpolation is for.
pub const STEP: f32 = 1.0 / 30.0;
pub const WIDTH: f32 = 800.0;
pub const HEIGHT: f32 = 450.0;
pub const RADIUS: f32 = 6.0;

const GRAVITY: f32 = 500.0;
const BOUNCE: f32 = 0.8;
const BALLS_PER_CLICK: usize = 40;

#[derive(Component, Clone, Copy)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

/// The position before the last step.
#[derive(Component)]
pub struct Previous(pub Position);

#[derive(Component)]
pub struct Velocity {
    pub x: f32,
    pub y: f32,
}

#[derive(Component)]
pub struct SecondsLeft(pub f32);

#[derive(Component)]
#[component(cleanup = destroy)]
pub struct Expired;

#[derive(Component)]
#[component(cleanup = destroy)]
pub struct Click(pub Position);

context!(pub Game: Position, Previous, Velocity, SecondsLeft, Expired);
context!(pub Input: Click);

#[derive(Contexts)]
pub struct World {
    pub game: Context<Game>,
    pub input: Context<Input>,
    #[contexts(state)]
    rng: fastrand::Rng,
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self { game: Context::new(), input: Context::new(), rng: fastrand::Rng::with_seed(seed) }
    }
}

pub fn systems(world: &mut World) -> Feature<World> {
    Feature::new("simulation")
        .with(Reactive::new(&mut world.input, Matcher::all_of::<Click>().added(), throw_balls))
        .with(fly)
        .with(for_each_member(Matcher::all_of::<SecondsLeft>(), age))
}

fn throw_balls(World { game, input, rng }: &mut World, clicks: Batch<Input>) {
    for click in clicks {
        let at = input.entity(click).click().0;
        for _ in 0..BALLS_PER_CLICK {
            let velocity = Velocity { x: 500.0 * (rng.f32() - 0.5), y: -400.0 * rng.f32() };
            game.spawn((at, Previous(at), velocity, SecondsLeft(6.0 + 4.0 * rng.f32())));
        }
    }
}

fn fly(game: &mut Context<Game>) {
    game.query::<(&mut Position, &mut Previous, &mut Velocity)>().for_each(|(position, previous, velocity)| {
        previous.0 = *position;
        velocity.y += GRAVITY * STEP;
        move_between_walls(&mut position.x, &mut velocity.x, WIDTH);
        move_between_walls(&mut position.y, &mut velocity.y, HEIGHT);
    });
}

fn move_between_walls(position: &mut f32, velocity: &mut f32, size: f32) {
    let unhindered = *position + *velocity * STEP;
    *position = unhindered.clamp(RADIUS, size - RADIUS);
    if *position != unhindered {
        *velocity *= -BOUNCE;
    }
}

fn age(game: &mut Context<Game>, ball: Entity<Game>) {
    let mut ball = game.entity_mut(ball);
    let left = ball.seconds_left().0 - STEP;
    ball.replace_seconds_left(left).set_expired(left <= 0.0);
}
