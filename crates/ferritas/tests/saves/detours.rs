//! Any operations, a restore or a load, and more operations equal the run without that detour.

use ferritas::prelude::*;
use ferritas::save::Format;
use proptest::prelude::*;

use crate::script::{Op, Simulation, ops};
use crate::support::*;

/// `None` goes back by a snapshot.
const WAYS: [Option<Format>; 3] = [None, Some(Format::Json), Some(Format::Binary)];

/// With `worn`, slots are a few uses from retiring, and creation indices from wrapping around.
pub fn start(watched: bool, worn: bool) -> Simulation {
    let mut simulation = Simulation::new(watched);
    if worn {
        let generations: Vec<u32> =
            (0..256).map(|slot| i32::MAX as u32 - if slot < 64 { 1 } else { slot % 4 }).collect();
        let index = u64::MAX - 100;
        let game = format!(r#""entities": [], "generations": {generations:?}, "start_index": {index}"#);
        let contexts = format!(r#""Game": {{{game}}}, "Input": {{"entities": []}}"#);
        let save = format!(r#"{{"ferritas": 1, "state": {{"seed": 1}}, "contexts": {{{contexts}}}}}"#);
        load(&mut simulation.world, save).unwrap();
    }
    simulation
}

pub fn rest_of(mut simulation: Simulation, after: &[Op]) -> Vec<String> {
    simulation.log.clear();
    simulation.play(after);
    simulation.conclude();
    simulation.log
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_detour_leaves_no_trace(
        (before, astray, further, after) in (ops(), ops(), ops(), ops()),
        way in proptest::sample::select(WAYS.as_slice()),
        (elsewhere, watched, worn, through_the_start) in any::<(bool, bool, bool, bool)>(),
    ) {
        let mut straight = start(false, worn);
        straight.play(&before);

        let mut simulation = start(watched, worn);
        let beginning = simulation.world.snapshot();
        simulation.play(&before);
        let (snapshot, save) = (simulation.world.snapshot(), way.map(|format| saved(&simulation.world, format)));
        if elsewhere {
            simulation = Simulation::new(watched);
        }
        simulation.play(&astray);
        if through_the_start {
            simulation.world.restore(&beginning);
            simulation.play(&further);
        }
        match save {
            Some(save) => load(&mut simulation.world, save).unwrap(),
            None => simulation.world.restore(&snapshot),
        }

        prop_assert!(simulation.world.diff(&straight.world).is_empty(), "{}", simulation.world.diff(&straight.world));
        let (found, expected) = (rest_of(simulation, &after), rest_of(straight, &after));
        prop_assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None);
        prop_assert_eq!(found.len(), expected.len());
    }
}

#[test]
fn blocks_are_refilled_in_the_same_order_after_a_load() {
    // Eight blocks of one shape, opened out of order and to different depths.
    let mut ops = vec![Op::Spawn { kind: 3, count: 128 }; 4];
    let holes = [(200, 3), (10, 3), (130, 30), (70, 3), (240, 30)];
    ops.extend(holes.map(|(first, count)| Op::Destroy { first, step: 1, count }));
    let aged = || {
        let mut simulation = Simulation::new(false);
        simulation.play(&ops);
        simulation
    };
    for format in FORMATS {
        let mut copy = Simulation::new(false);
        load(&mut copy.world, saved(&aged().world, format)).unwrap();
        assert_eq!(saved(&copy.world, format), saved(&aged().world, format));
        assert_eq!(rest_of(copy, &[]), rest_of(aged(), &[]));
    }
}

#[test]
fn a_saved_and_a_loaded_world_create_the_same_handles_and_creation_indices() {
    for format in FORMATS {
        let mut game = Context::<Game>::with_start_index(40);
        let entities = game.spawn_batch((0..100).map(Health));
        entities.iter().step_by(3).for_each(|&entity| game.destroy(entity));
        let mut copy: Context<Game> = loaded(saved(&game, format));
        for number in 0..100 {
            let [original, again] = [&mut game, &mut copy].map(|game| {
                let entity = game.spawn(Health(0));
                (entity, game.creation_index(entity))
            });
            assert_eq!((again, again.1), (original, Some(140 + number)));
        }
        copy.reset();
        let first = copy.create();
        assert_eq!(copy.creation_index(first), Some(40));
    }
}

#[test]
fn writes_of_a_forgotten_query_are_still_collected_after_a_restore_or_a_load() {
    for way in WAYS {
        let mut game = Context::<Game>::new();
        let hero = game.spawn(Health(1));
        let mut hurt = Collector::new(&mut game, Matcher::all_of::<Health>().updated());
        let mut query = game.query::<&mut Health>();
        query.for_each(|health| health.0 = 0);
        std::mem::forget(query);
        let (snapshot, save) = (game.snapshot(), way.map(|format| saved(&game, format)));
        hurt.clear(&mut game);
        match save {
            Some(save) => load(&mut game, save).unwrap(),
            None => game.restore(&snapshot),
        }
        assert_eq!(*hurt.drain(&mut game), [hero]);
    }
}
