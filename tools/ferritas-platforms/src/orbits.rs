//! A game with floats, in which any difference in rounding or in the order of a sum grows.

use ferritas::prelude::*;
use ferritas::save::Options;
use ferritas::spatial::SpatialIndex;
use ferritas::stage::{Query, Stage};
use serde::{Deserialize, Serialize};

use crate::{Played, SEQUEL, saves};

const BODIES: u16 = 600;
const FRAMES: usize = 40;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Position([f32; 3]);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Velocity([f32; 3]);
/// Goes through the subnormal numbers to zero, to infinity, and to NaN, whose bits differ between processors.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Extremes {
    fading: f32,
    growing: f32,
    product: f32,
}

context!(Space: Position, Velocity, Extremes);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Energy(f64);

#[derive(Contexts, Default)]
struct World {
    space: Context<Space>,
    #[contexts(state)]
    energy: Energy,
}

fn square(vector: [f32; 3]) -> f32 {
    vector.iter().map(|part| part * part).sum()
}

fn fly(mut bodies: Query<Space, (&mut Position, &Velocity)>) {
    bodies.for_each(|(position, velocity)| (0..3).for_each(|axis| position.0[axis] += velocity.0[axis] * 0.37));
}

fn age(mut bodies: Query<Space, &mut Extremes>) {
    bodies.for_each(|it| {
        *it = Extremes { fading: it.fading / 37.0, growing: it.growing * 37.0, product: it.fading * it.growing }
    });
}

fn measure(bodies: Query<Space, &Velocity>, energy: &mut Energy) {
    energy.0 =
        bodies.iter().par_fold(|| 0.0, |sum, velocity| sum + f64::from(square(velocity.0)), |left, right| left + right);
}

/// Pulls each body towards its nearest neighbour.
fn attract(space: &mut Context<Space>, places: SpatialIndex<Space, Position, f32, 3>) {
    let mut query = space.query::<(Entity<Space>, &Position, &mut Velocity)>();
    let (bodies, others) = query.split();
    bodies.for_each(|(body, own, velocity)| {
        let nearest = places.around(&others, own.0).filter(|other| other != body).nearest();
        let other = others.get::<Position>(nearest.expect("there are other bodies")).expect("it was found by place");
        let offset = [0, 1, 2].map(|axis| other.0[axis] - own.0[axis]);
        (0..3).for_each(|axis| velocity.0[axis] += offset[axis] / (square(offset).sqrt() + 0.1));
    });
}

fn empty() -> (World, Feature<World>) {
    let mut world = World::default();
    let places = SpatialIndex::new(&mut world.space, |position: &Position| position.0);
    let systems = Feature::<World>::new("orbits")
        .with_fn("attract", move |world: &mut World| attract(&mut world.space, places))
        .with(Stage::<World>::new("motion").with(fly).with(age).with(measure));
    (world, systems)
}

fn run(world: &mut World, systems: &mut Feature<World>, frames: usize) -> Vec<u64> {
    let step = |_| {
        systems.tick(world);
        world.checksum()
    };
    (0..frames).map(step).collect()
}

pub fn play() -> Played {
    let (mut world, mut systems) = empty();
    for number in (1..=BODIES).map(f32::from) {
        let position = Position([7.31, 3.17, 5.93].map(|stride| number * stride % 41.0));
        world.space.spawn((position, Velocity([0.0; 3]), Extremes { fading: number, growing: -number, product: 0.0 }));
    }
    let mut checksums = run(&mut world, &mut systems, FRAMES);
    assert!(world.energy.0 > 0.0 && world.space.read::<&Extremes>().all(|it| it.product.is_nan()));
    let saves = saves(&world);
    checksums.extend(run(&mut world, &mut systems, SEQUEL));
    Played { checksums, saves }
}

pub fn sequel(save: &[u8]) -> Vec<u64> {
    let (mut world, mut systems) = empty();
    Options::new().load_bytes(&mut world, save).expect("the save loads");
    run(&mut world, &mut systems, SEQUEL)
}
