//! Parallel loops that queue edits or reduce.

use ferritas::ErrorKind;
use ferritas::prelude::*;

use crate::support::*;

fn heat_sum(game: &Context<Game>) -> u32 {
    game.read::<&Heat>().par_fold(|| 0.0, |sum, heat| sum + heat.0, |left, right| left + right).to_bits()
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_sum_of_floats_has_the_same_bits_on_any_number_of_threads_and_without_the_feature() {
    let mut game = Context::<Game>::new();
    let heats: Vec<_> = (0..64 * 37).map(|number| 1.0 / (number + 1) as f32).collect();
    game.spawn_batch(heats.iter().map(|&heat| Heat(heat)));
    let mut sums: Vec<f32> = heats.chunks(64).map(|run| run.iter().sum()).collect();
    while sums.len() > 1 {
        sums = sums.chunks(2).map(|pair| pair.iter().sum()).collect();
    }
    assert_ne!(sums[0], heats.iter().sum::<f32>(), "the order should matter");
    for &threads in THREAD_COUNTS {
        assert_eq!(on_threads(threads, || heat_sum(&game)), sums[0].to_bits(), "{threads} threads");
    }
}

#[test]
fn a_reduction_does_not_depend_on_how_large_the_world_is_or_once_was() {
    let mut world = populated(3000);
    let before = heat_sum(&world.game);
    world.game.spawn_batch((0..20_000).map(Position));
    assert_eq!(heat_sum(&world.game), before);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_reduction_keeps_the_order_of_the_items_also_of_an_iterator_that_has_begun() {
    let world = populated(3000);
    let expected: Vec<_> = world.game.read::<(Entity<Game>, &Heat)>().map(|(entity, _)| entity).skip(5).collect();
    for &threads in THREAD_COUNTS {
        let listed = on_threads(threads, || {
            let mut hot = world.game.read::<(Entity<Game>, &Heat)>();
            hot.nth(4);
            hot.par_fold(
                Vec::new,
                |list, (entity, _)| [list, vec![entity]].concat(),
                |left, right| [left, right].concat(),
            )
        });
        assert_eq!(listed, expected, "{threads} threads");
    }
}

#[test]
fn a_reduction_of_nothing_is_its_initial_value() {
    assert_eq!(Context::<Game>::new().query::<&mut Heat>().par_fold(|| 7, |_, _| 0, |_, _| 0), 7);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn queued_edits_give_the_handles_and_batches_of_a_loop_on_one_thread() {
    let play = |threads: Option<usize>| {
        let game = &mut populated(3000).game;
        let mut changed = Collector::new(game, Matcher::all_of::<Health>().added());
        let wound = |health: &mut Health| {
            health.0 -= 1;
            health.0 < 3
        };
        if let Some(threads) = threads {
            on_threads(threads, || {
                game.query::<(Entity<Game>, &mut Health)>().par_for_each_queued(|(entity, health), edits| {
                    if wound(health) {
                        edits.destroy(entity);
                        edits.spawn(Health(entity.to_bits() as i32));
                    }
                });
            });
        } else {
            let mut dying = Vec::new();
            game.query::<(Entity<Game>, &mut Health)>()
                .for_each(|(entity, health)| dying.extend(wound(health).then_some(entity)));
            for entity in dying {
                game.destroy(entity);
                game.spawn(Health(entity.to_bits() as i32));
            }
        }
        let healths: Vec<_> =
            game.read::<(Entity<Game>, &Health)>().map(|(entity, health)| (entity, *health)).collect();
        (healths, changed.drain(game).to_vec())
    };
    let expected = play(None);
    THREAD_COUNTS.iter().for_each(|&threads| assert!(play(Some(threads)) == expected, "{threads} threads"));
}

#[test]
fn a_refused_edit_ends_the_queue_of_a_loop_and_the_next_loop_starts_afresh() {
    let mut game = Context::<Game>::new();
    let entities = [1, 2, 3].map(|number| game.spawn(Position(number)));
    game.add(entities[1], Health(0));
    let error =
        game.query::<Entity<Game>>().try_par_for_each_queued(|entity, edits| edits.add(entity, Health(5))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::QueuedEdit);
    assert!(
        error.to_string().starts_with("an edit queued by a parallel loop was refused: cannot add Health"),
        "{error}"
    );
    game.query::<Entity<Game>>().par_for_each_queued(|_, _| ());
    assert_eq!(entities.map(|entity| game.get(entity).copied()), [Some(Health(5)), Some(Health(0)), None]);
}
