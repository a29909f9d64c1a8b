//! The `cleanup` attribute.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn at_the_end_of_a_frame_components_are_removed_and_entities_destroyed_with_the_usual_events() {
    on_every_path(|game| {
        let (hit, dead) = (game.spawn((Health(1), Damage(1))), game.spawn((Health(2), Damage(1), Dead)));
        let mut left = Collector::new(game, Matcher::all_of::<Damage>().left());
        Feature::new("empty").tick(game);
        assert_eq!((healths(game), game.has::<Damage>(hit)), (vec![1], false));
        assert_eq!(drain(&mut left, game), [hit, dead]);
    });
}

#[test]
fn an_earlier_system_gets_what_a_later_one_set_for_cleanup_in_the_next_frame_with_the_value_if_it_keeps_it() {
    on_every_path(|game| {
        let (entity, log) = (game.spawn(Health(1)), Log::new());
        let (plain, entities) = batches(game, Matcher::all_of::<Damage>().added());
        let (trigger, writer) = (Matcher::all_of::<Damage>().added().keep::<Damage>(), log.clone());
        let keeping = Reactive::new(game, trigger, move |game: &mut Context<Game>, batch| {
            writer.push((game.has::<Damage>(batch[0]), batch.removed::<Damage>(batch[0]).cloned()));
        });
        let mut systems =
            Feature::new("game").with(plain).with(keeping).with_fn("hit", move |game: &mut Context<Game>| {
                game.add(entity, Damage(7));
            });
        systems.tick(game);
        assert!(entities.take().is_empty());
        systems.tick(game);
        assert_eq!((entities.take(), log.take()), (vec![vec![entity]], vec![(false, Some(Damage(7)))]));
    });
}

#[test]
fn an_entity_that_is_cleaned_up_reaches_an_earlier_system_in_the_next_frame_with_its_values() {
    on_every_path(|game| {
        let mut deaths = Collector::new(game, Matcher::all_of::<Dead>().added().keep::<Speed>());
        let entity = game.spawn((Speed(4), Dead));
        game.run_cleanups();
        let batch = deaths.drain(game);
        assert_eq!((&*batch, batch.removed(entity)), (&[entity][..], Some(&Speed(4))));
    });
}

#[test]
fn tick_cleans_up_every_context() {
    let mut world = World::default();
    world.game.spawn(Dead);
    world.input.spawn(Dead);
    Feature::new("empty").tick(&mut world);
    assert_eq!((world.game.len(), world.input.len()), (0, 0));
}
