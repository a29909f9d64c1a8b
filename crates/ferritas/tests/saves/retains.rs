//! A restore undoes what systems retained and released, and nothing that views did.

use ferritas::prelude::*;

use crate::support::*;

fn tick(game: &mut Context<Game>, system: impl FnMut(&mut Context<Game>) + 'static) {
    Feature::new("game").with_fn("system", system).tick(game);
}

fn owners(game: &Context<Game>, entity: Entity<Game>) -> Vec<&str> {
    game.owners(entity).collect()
}

#[test]
fn a_replayed_retain_has_one_owner() {
    let mut game = Context::<Game>::new();
    let hero = game.spawn(Health(1));
    let before = game.snapshot();
    for _ in 0..2 {
        game.restore(&before);
        assert_eq!(owners(&game, hero), [""; 0]);
        tick(&mut game, move |game| game.retain(hero, "quest"));
        assert_eq!(owners(&game, hero), ["quest"]);
    }
}

#[test]
fn a_release_by_a_system_can_be_replayed_whoever_retained() {
    let mut game = Context::<Game>::new();
    let hero = game.spawn(Health(1));
    game.retain(hero, "setup");
    tick(&mut game, move |game| game.retain(hero, "quest"));
    let before = game.snapshot();
    for _ in 0..2 {
        tick(&mut game, move |game| ["setup", "quest"].into_iter().for_each(|owner| game.release(hero, owner)));
        assert_eq!(owners(&game, hero), [""; 0]);
        game.restore(&before);
        assert_eq!(owners(&game, hero), ["setup", "quest"]);
    }
}

#[test]
fn what_listeners_and_code_between_ticks_did_stands() {
    let mut game = Context::<Game>::new();
    let hero = game.spawn(Health(1));
    game.retain(hero, "camera");
    tick(&mut game, move |game| game.retain(hero, "quest"));
    let before = game.snapshot();
    game.listen::<Health>().added(|game: &mut Context<Game>, entity, _| game.retain(entity, "label"));
    tick(&mut game, move |game| game.replace(hero, Health(2)));
    game.release(hero, "camera");
    game.release(hero, "quest");
    game.restore(&before);
    assert_eq!(owners(&game, hero), ["label"]);
}

#[test]
fn another_instance_gets_only_what_systems_retained() {
    let (mut game, mut other) = (Context::<Game>::new(), Context::<Game>::new());
    let hero = game.spawn(Health(1));
    game.retain(hero, "camera");
    tick(&mut game, move |game| game.retain(hero, "quest"));
    other.restore(&game.snapshot());
    assert_eq!(owners(&other, hero), ["quest"]);
}

#[test]
fn a_save_has_what_systems_retained_in_order_also_of_the_dead() {
    use ferritas::save::{Format, Options};

    let mut game = Context::<Game>::new();
    let hero = game.spawn(Health(1));
    game.retain(hero, "camera");
    tick(&mut game, move |game| {
        ["quest", "boss"].into_iter().for_each(|owner| game.retain(hero, owner));
        game.destroy(hero);
    });
    for format in [Format::Json, Format::Binary] {
        let mut copy = Context::<Game>::new();
        Options::new().load_bytes(&mut copy, &Options::new().format(format).to_bytes(&game).unwrap()).unwrap();
        assert_eq!((owners(&copy, hero), copy.retained_entities()), (vec!["quest", "boss"], vec![hero]));
    }
}
