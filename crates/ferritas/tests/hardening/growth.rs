//! Ten times the observers take about ten times the work, and what nobody will read is not kept.

use allocation_counter::measure;
use ferritas::Subscription;
use ferritas::prelude::*;

#[derive(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(event)]
struct Health(u32);

#[derive(Component, Clone)]
#[component(cleanup = destroy)]
struct Doomed;

context!(Arena: Health, Doomed);

type Game = Context<Arena>;

/// A step that rebuilds a list of all observers shows in the bytes that it allocates.
fn assert_linear(count: usize, scene: impl Fn(usize)) {
    let [few, many] = [count, 10 * count].map(|count| measure(|| scene(count)).bytes_total);
    assert!(many < 20 * few, "{count} take {few} bytes, and ten times as many take {many}");
}

fn collectors(game: &mut Game, count: usize) -> Vec<Collector<Arena>> {
    (0..count).map(|_| Collector::new(game, Matcher::all_of::<Health>().added())).collect()
}

#[test]
fn collectors_are_built_and_dropped_in_linear_work() {
    assert_linear(300, |count| {
        let mut game = Game::new();
        drop(collectors(&mut game, count));
        game.spawn(Health(1));
        assert_eq!(game.inspect().collectors().count(), 0);
    });
}

#[cfg(feature = "serde")]
#[test]
fn collectors_are_loaded_in_linear_work() {
    assert_linear(300, |count| {
        let (mut saved, mut loaded, mut bytes) = (Game::new(), Game::new(), Vec::new());
        let (_theirs, own) = (collectors(&mut saved, count), collectors(&mut loaded, count));
        saved.spawn(Health(1));
        ferritas::save::Options::new().write(&saved, &mut bytes).unwrap();
        ferritas::save::Options::new().read(&mut loaded, &bytes[..]).unwrap();
        assert!(own.iter().all(|collector| collector.pending(&loaded) == 1));
    });
}

#[test]
fn handlers_and_listeners_are_unsubscribed_in_linear_work() {
    let ways: [fn(&mut Game, Entity<Arena>) -> Subscription; 4] = [
        |game, _| {
            let group = game.group(Matcher::all_of::<Health>());
            game.on(On::Updated(group), |_, _, _| ())
        },
        |game, hero| game.on(On::EntityDestroyed(hero), |_, _, _| ()),
        |game, _| game.listen::<Health>().added(|_: &mut Game, _, _: &Health| ()),
        |game, hero| game.listen::<Health>().of(hero).added(|_: &mut Game, _, _: &Health| ()),
    ];
    for subscribe in ways {
        assert_linear(300, |count| {
            let mut game = Game::new();
            let hero = game.spawn(Health(1));
            let subscriptions: Vec<_> = (0..count).map(|_| subscribe(&mut game, hero)).collect();
            for subscription in subscriptions.iter().step_by(2) {
                subscription.unsubscribe();
                game.replace(hero, Health(2));
            }
            assert_eq!(subscriptions.iter().filter(|it| it.is_active()).count(), count / 2);
        });
    }
}

#[test]
fn a_cleanup_component_that_nobody_has_makes_no_list_of_entities() {
    let (mut game, mut systems) = (Game::new(), Feature::new("game"));
    let entities = game.spawn_batch((0..10_000).map(Health));
    game.set::<Doomed>(entities[9_999], true);
    systems.tick(&mut game);
    game.shrink_to_fit();
    assert_eq!((measure(|| systems.tick(&mut game)).count_total, game.len()), (0, 9_999));
}

fn come_and_go(game: &mut Game, count: u32) {
    for health in 0..count {
        let entity = game.spawn(Health(health));
        game.destroy(entity);
    }
}

#[test]
fn a_collector_that_passes_on_only_the_living_does_not_pile_up_the_dead() {
    let health = || Matcher::all_of::<Health>();
    let triggers = [
        health().added().if_alive(),
        health().added().if_matches(health()),
        health().added_or_removed().keep::<Health>().if_alive(),
    ];
    for trigger in triggers {
        let mut game = Game::new();
        let hero = game.spawn(Health(1));
        let mut paused = Collector::new(&mut game, trigger);
        game.replace(hero, Health(2));
        come_and_go(&mut game, 3_000);
        let latecomer = game.spawn(Health(3));
        let grown = measure(|| come_and_go(&mut game, 50_000)).bytes_current;
        assert!(grown < 100_000, "it grew by {grown} bytes");
        assert_eq!(*paused.drain(&mut game), [hero, latecomer]);
    }
}

#[test]
fn the_kept_values_of_the_living_outlast_those_of_the_dead() {
    let mut game = Game::new();
    let heroes = game.spawn_batch([Health(1), Health(2)]);
    let trigger = Matcher::all_of::<Health>().added_or_removed().keep::<Health>().if_alive();
    let mut paused = Collector::new(&mut game, trigger);
    come_and_go(&mut game, 10);
    game.replace(heroes[0], Health(3));
    come_and_go(&mut game, 10);
    game.replace(heroes[1], Health(4));
    game.remove::<Health>(heroes[1]);
    come_and_go(&mut game, 3_000);
    let batch = paused.drain(&mut game);
    assert_eq!([batch.previous(heroes[0]), batch.previous(heroes[1])], [Some(&Health(1)), Some(&Health(2))]);
    assert_eq!(batch.removed(heroes[1]), Some(&Health(4)));
}

#[test]
fn a_view_keeps_its_dead_for_the_restore_that_brings_them_back() {
    let mut game = Game::new();
    let heroes = game.spawn_batch((0..3_000).map(Health));
    let mut view = Collector::new(&mut game, Matcher::all_of::<Health>().left().if_alive().transient());
    heroes.iter().for_each(|&hero| game.remove::<Health>(hero));
    let snapshot = game.snapshot();
    game.destroy_all();
    game.restore(&snapshot);
    assert_eq!(*view.drain(&mut game), heroes);
}

#[test]
fn the_dead_are_forgotten_at_the_same_moment_after_a_restore() {
    let mut game = Game::new();
    let paused = Collector::new(&mut game, Matcher::all_of::<Health>().added().if_alive());
    come_and_go(&mut game, 700);
    let snapshot = game.snapshot();
    let pending = [(); 2].map(|()| {
        game.restore(&snapshot);
        come_and_go(&mut game, 700);
        paused.pending(&game)
    });
    let mut unbroken = Game::new();
    let reference = Collector::new(&mut unbroken, Matcher::all_of::<Health>().added().if_alive());
    come_and_go(&mut unbroken, 1_400);
    assert_eq!(pending, [reference.pending(&unbroken); 2]);
}
