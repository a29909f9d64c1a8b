//! The rows of the indices: `near` and `index_move`.

use std::hint::black_box;

use ferritas::prelude::*;
use ferritas::spatial::SpatialIndex;
use ferritas_bench_peers::places::{Field, Moves, Point, index_move_baseline, near_baselines};
use ferritas_bench_peers::{BASELINE, Entrants, Library, Run, Scale, Spec, Way, Workload};

#[derive(Component)]
struct Position(Point);

#[derive(Component)]
struct Velocity(Point);

#[derive(Component, Clone)]
struct Cell(#[component(index)] u32);

context!(Game: Position, Velocity, Cell);

struct Row(Spec, fn(usize) -> Entrants);

impl Workload for Row {
    fn spec(&self) -> Spec {
        self.0
    }

    fn entrants(&self, scale: Scale, _: &[Box<dyn Library>]) -> Entrants {
        self.1(scale.entities)
    }
}

pub fn all() -> [Box<dyn Workload>; 2] {
    [
        Box::new(Row(Spec::new("near", "circle", 100_000, 3, 0.8), near)),
        Box::new(Row(Spec::new("index_move", "move", 100_000, 10, 0.5), index_move)),
    ]
}

struct Near {
    field: Field,
    game: Context<Game>,
    places: SpatialIndex<Game, Position, f32>,
}

impl Run for Near {
    fn step(&mut self) {
        let Self { field, game, places } = self;
        game.query::<(&mut Position, &mut Velocity)>().for_each(|(at, speed)| field.advance(&mut at.0, &mut speed.0));
        field.search(|centre| {
            let found = places.within(game, centre, Field::RADIUS).entities();
            found.iter().for_each(|&entity| _ = black_box(entity));
            found.len()
        });
    }

    fn checksum(&mut self) -> u64 {
        self.field.checksum
    }
}

fn near(entities: usize) -> Entrants {
    let ours = Way::new("spatial index", move || {
        let ((field, points, velocities), mut game) = (Field::new(entities), Context::new());
        let places = SpatialIndex::new(&mut game, |position: &Position| position.0);
        let (moving, still) = points.split_at(velocities.len());
        game.spawn_batch(moving.iter().zip(velocities).map(|(&at, speed)| (Position(at), Velocity(speed))));
        game.spawn_batch(still.iter().copied().map(Position));
        Near { field, game, places }
    });
    let baselines = near_baselines(entities).map(|way| (BASELINE, way));
    Entrants { units: Field::circles(entities), ways: [("ferritas", ours)].into_iter().chain(baselines).collect() }
}

struct IndexMove {
    moves: Moves,
    game: Context<Game>,
    entities: Vec<Entity<Game>>,
}

impl Run for IndexMove {
    fn step(&mut self) {
        self.moves.step(|number, key| self.game.replace(self.entities[number], Cell(key)));
    }

    fn checksum(&mut self) -> u64 {
        self.moves.checksum(|key| self.game.entities_with_cell(&key).len())
    }
}

fn index_move(count: usize) -> Entrants {
    let ours = Way::new("replace", move || {
        let (mut moves, mut game) = (Moves::new(count), Context::new());
        let entities = (0..count).map(|_| game.spawn(Cell(moves.key()))).collect();
        IndexMove { moves, game, entities }
    });
    Entrants { units: count / 10, ways: vec![("ferritas", ours), (BASELINE, index_move_baseline(count))] }
}
