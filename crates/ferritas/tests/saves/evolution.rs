//! Saves of an earlier version of a game.

use ferritas::prelude::*;
use ferritas::save::{ErrorKind, Format, Options};
use serde::{Deserialize, Serialize};

use crate::support::{self, FORMATS, assert_refused, entity, game_with, load, loaded, saved};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Position {
    #[serde(default)]
    z: f32,
    y: f32,
    x: f32,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(alias = "Health")]
struct Vigour(i64);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(name = "Team")]
struct Faction(#[component(index)] u8);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stunned {
    #[serde(default)]
    turns: u8,
}

#[derive(Component)]
struct Flying;

context!(Game: Flying, Stunned, Faction, Vigour, Position);

fn old_game() -> Context<support::Game> {
    let mut old = Context::new();
    old.spawn((support::Position { x: 1.0, y: 2.0 }, support::Health(3), support::Team(4), support::Stunned));
    old
}

fn first() -> Entity<Game> {
    "0v1".parse().unwrap()
}

#[test]
fn a_save_loads_after_components_are_reordered_added_renamed_or_gain_a_field() {
    for format in FORMATS {
        let game: Context<Game> = loaded(saved(&old_game(), format));
        let expected = (&Position { x: 1.0, y: 2.0, z: 0.0 }, &Vigour(3), &Stunned { turns: 0 });
        assert_eq!(game.read::<(&Position, &Vigour, &Stunned)>().collect::<Vec<_>>(), [expected]);
        assert_eq!(game.entity_with::<Faction>(&4), Some(first()));
    }
}

#[test]
fn entities_spawned_after_a_rename_still_share_blocks_with_the_loaded_ones() {
    for format in FORMATS {
        let mut game: Context<Game> = loaded(saved(&old_game(), format));
        let next = game.spawn((Position { x: 0.0, y: 0.0, z: 0.0 }, Vigour(1), Faction(1), Stunned { turns: 1 }));
        assert_eq!(next.to_string(), "1v1");
    }
}

#[test]
fn a_component_that_is_gone_is_refused_unless_the_caller_skips_it() {
    let mut old = old_game();
    let trigger = Matcher::all_of::<support::Badge>().added().keep::<support::Badge>().named("awards");
    let _awards = Collector::new(&mut old, trigger);
    old.add(entity("0v1"), support::Badge(1));
    for save in FORMATS.map(|format| saved(&old, format)) {
        let mut game = Context::<Game>::new();
        let awards = Collector::new(&mut game, Matcher::all_of::<Flying>().added().named("awards"));
        assert_refused(&mut game, &save, ErrorKind::UnknownComponent, &["Badge"]);
        Options::new().skip_unknown_components(true).read(&mut game, save.as_slice()).unwrap();
        assert_eq!((game.get::<Vigour>(first()), awards.pending(&game)), (Some(&Vigour(3)), 1));
    }
}

#[test]
fn a_component_under_both_its_names_is_refused() {
    let save = game_with(r#""entities": [{"components": {"Health": 1, "Vigour": 2}}]"#);
    assert_refused(&mut Context::<Game>::new(), save, ErrorKind::Malformed, &["Vigour", "twice"]);
}

#[test]
fn an_unnamed_collector_keeps_its_reactions_and_values_when_its_components_are_renamed() {
    let mut old = old_game();
    let trigger = Matcher::all_of::<(support::Health, support::Team)>().updated().keep::<support::Health>();
    let _hurt = Collector::new(&mut old, trigger);
    old.replace(entity("0v1"), support::Health(1));

    let mut game = Context::<Game>::new();
    let other = Collector::new(&mut game, Matcher::all_of::<(Faction, Vigour)>().left());
    let mut hurt = Collector::new(&mut game, Matcher::all_of::<(Faction, Vigour)>().updated().keep::<Vigour>());
    load(&mut game, saved(&old, Format::Binary)).unwrap();
    let batch = hurt.drain(&mut game);
    assert_eq!((&*batch, batch.previous::<Vigour>(first())), ([first()].as_slice(), Some(&Vigour(3))));
    assert_eq!(other.pending(&game), 0);
}

#[test]
fn pending_reactions_go_to_the_system_of_their_name_in_whatever_order_systems_are_built() {
    fn heal(game: &mut Context<Game>, batch: Batch<'_, Game>) {
        batch.iter().for_each(|entity| game.replace(entity, Vigour(100)));
    }
    fn ground(game: &mut Context<Game>, batch: Batch<'_, Game>) {
        batch.iter().for_each(|entity| game.destroy(entity));
    }
    let mut before = Context::<Game>::new();
    let _heal: Reactive<Context<Game>> = Reactive::new(&mut before, Matcher::all_of::<Vigour>().entered(), heal);
    before.spawn(Vigour(1));

    let mut game = Context::<Game>::new();
    let mut systems = Feature::<Context<Game>>::new("game")
        .with(Reactive::new(&mut game, Matcher::all_of::<Flying>().entered(), ground))
        .with(Reactive::new(&mut game, Matcher::all_of::<Vigour>().entered(), heal));
    load(&mut game, saved(&before, Format::Json)).unwrap();
    systems.tick(&mut game);
    assert_eq!(game.get::<Vigour>(first()), Some(&Vigour(100)));
}

/// Collectors of one name, as closures of one function have, for these of three triggers.
fn with_collectors_of_one_name(triggers: &[usize]) -> (Context<Game>, Vec<Collector<Game>>) {
    let mut game = Context::new();
    let build = |&nth: &usize| {
        let matcher = match nth {
            0 => Matcher::all_of::<Vigour>(),
            1 => Matcher::all_of::<Flying>(),
            _ => Matcher::all_of::<Faction>(),
        };
        Collector::new(&mut game, matcher.entered().named("build{closure}"))
    };
    let collectors = triggers.iter().map(build).collect();
    (game, collectors)
}

/// How many entities each of the `new` has pending after a restore and after a load, if both succeed.
fn pending_after_update(old: &[usize], new: &[usize]) -> Option<Vec<usize>> {
    let (mut before, _collectors) = with_collectors_of_one_name(old);
    before.spawn(Vigour(1));
    before.spawn_batch([Flying, Flying]);
    let [restored, loaded] = [true, false].map(|by_snapshot| {
        let (mut game, collectors) = with_collectors_of_one_name(new);
        let outcome = match by_snapshot {
            true => game.try_restore(&before.snapshot()).map_err(|error| error.to_string()),
            false => load(&mut game, saved(&before, Format::Binary)).map_err(|error| error.to_string()),
        };
        let outcome = outcome.map_err(|error| assert!(error.contains("and the trigger `all("), "{error}"));
        outcome.ok().map(|()| collectors.iter().map(|collector| collector.pending(&game)).collect())
    });
    assert_eq!(restored, loaded);
    loaded
}

#[test]
fn collectors_of_one_name_are_told_apart_by_their_triggers_when_they_are_reordered_or_joined_by_another() {
    assert_eq!(pending_after_update(&[0, 1], &[1, 0]), Some(vec![2, 1]));
    assert_eq!(pending_after_update(&[0], &[2, 0, 0]), Some(vec![0, 1, 0]));
    assert_eq!(pending_after_update(&[2, 1], &[1]), Some(vec![2]));
}

#[test]
fn pending_reactions_never_go_to_a_collector_of_the_same_name_with_another_trigger() {
    assert_eq!(pending_after_update(&[0, 1], &[0, 2]), None);
    assert_eq!(pending_after_update(&[0, 2], &[1]), None);
    assert_eq!(pending_after_update(&[0], &[1, 2]), None);
}

#[test]
fn the_sole_holder_of_a_name_may_change_its_trigger() {
    assert_eq!(pending_after_update(&[1], &[2]), Some(vec![2]));
}

#[test]
fn systems_that_were_initialized_before_a_load_do_not_build_the_level_again() {
    let start = || {
        let build_level = on_initialize(|game: &mut Context<Game>| _ = game.spawn(Flying));
        let (mut game, mut systems) = (Context::new(), Feature::<Context<Game>>::new("game").with(build_level));
        systems.initialize(&mut game);
        (game, systems)
    };
    let (mut game, mut systems) = start();
    load(&mut game, saved(&start().0, Format::Binary)).unwrap();
    systems.tick(&mut game);
    assert_eq!(game.len(), 1);
}
