//! The swarm in hecs, drawing the same random numbers. The wounded go on a plain list, which is the
//! cheapest stand-in for a collector.

use fastrand::Rng;
use hecs::{Entity, World};
use swarm::components::{Health, Position, Seat, Velocity};

#[derive(Default)]
struct Side {
    world: World,
    seats: Vec<Entity>,
    hurt: Vec<Entity>,
}

impl Side {
    fn new(count: usize, rng: &mut Rng) -> Self {
        let mut side = Self::default();
        side.seats = (0..count as u32).map(|seat| hatch(&mut side.world, rng, seat)).collect();
        side
    }

    fn wound(&mut self, rng: &mut Rng) {
        let (entity, damage) = (self.seats[rng.u32(0..self.seats.len() as u32) as usize], rng.i32(1..=40));
        if let Ok(health) = self.world.query_one_mut::<&mut Health>(entity) {
            health.0 -= damage;
            self.hurt.push(entity);
        }
    }

    /// Returns the number of deaths.
    fn live(&mut self, rng: &mut Rng) -> usize {
        for (position, velocity) in self.world.query_mut::<(&mut Position, &Velocity)>() {
            position.x += velocity.x;
            position.y += velocity.y;
        }
        let mut deaths = 0;
        for entity in self.hurt.drain(..) {
            if let Ok((&Health(..=0), &Seat(seat))) = self.world.query_one_mut::<(&Health, &Seat)>(entity) {
                self.seats[seat as usize] = hatch(&mut self.world, rng, seat);
                deaths += usize::from(self.world.despawn(entity).is_ok());
            }
        }
        deaths
    }
}

fn hatch(world: &mut World, rng: &mut Rng, seat: u32) -> Entity {
    let position = Position { x: rng.f32() * 1000.0, y: rng.f32() * 1000.0 };
    let velocity = Velocity { x: rng.f32() - 0.5, y: rng.f32() - 0.5 };
    world.spawn((position, velocity, Health(rng.i32(1..=100)), Seat(seat)))
}

pub struct Swarm {
    sides: [Side; 2],
    fights: usize,
    rng: Rng,
    pub deaths: usize,
}

impl Swarm {
    pub fn new(population: usize, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let sides = [population - population / 4, population / 4].map(|count| Side::new(count, &mut rng));
        Self { sides, fights: population.div_ceil(200), rng, deaths: 0 }
    }

    pub fn frame(&mut self) {
        for _ in 0..self.fights {
            self.sides.iter_mut().for_each(|side| side.wound(&mut self.rng));
        }
        self.deaths += self.sides.iter_mut().map(|side| side.live(&mut self.rng)).sum::<usize>();
    }
}
