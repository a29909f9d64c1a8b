//! Games that gain, rename and drop contexts and state fields, and that migrate their saves.

use ferritas::prelude::*;
use ferritas::save::{Error, ErrorKind, Format, OldSave, Options, Preview};
use serde::{Deserialize, Serialize};

use crate::support::{self, FORMATS, Health, Order, Stunned, Team, assert_error, assert_refused, load, loaded, saved};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Column(f32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(alias = "Line")]
struct Row(f32);

context!(Game: Column, Row, Health, Team, Stunned);
context!(Commands: Order);
context!(Weather: Team);

/// The sample without its pending reactions, in each format.
fn old_saves() -> [Vec<u8>; 2] {
    let (mut world, wounds) = support::sample();
    wounds.clear(&mut world.game);
    FORMATS.map(|format| saved(&world, format))
}

#[test]
fn a_save_loads_after_contexts_and_state_fields_are_added_and_renamed() {
    #[derive(Contexts, Default)]
    struct Patched {
        game: Context<support::Game>,
        weather: Context<Weather>,
        #[contexts(alias = "Input")]
        commands: Context<Commands>,
        #[contexts(state, alias = "luck", alias = "seed")]
        dice: u64,
        #[contexts(state)]
        quest: Option<String>,
        #[contexts(state, default = 3)]
        lives: u8,
    }
    for save in old_saves() {
        let mut world =
            Patched { quest: Some("stale".into()), weather: Context::with_start_index(7), ..Patched::default() };
        world.weather.spawn(Team(1));
        load(&mut world, save).unwrap();
        assert_eq!((world.game.len(), world.weather.len(), world.commands.len()), (4, 0, 1));
        assert_eq!((world.dice, world.quest, world.lives), (12_345_678_901_234_567_890, None, 3));
        let cloud = world.weather.create();
        assert_eq!(world.weather.creation_index(cloud), Some(7));
    }
}

#[test]
fn a_new_state_field_without_a_default_is_refused_with_the_fix() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Dice(u64);
    #[derive(Contexts)]
    struct Patched(Context<Game>, #[contexts(state)] Dice);
    let save = saved(&Context::<Game>::new(), Format::Json);
    let phrases = ["lacks the state field `1`", "default = "];
    assert_refused(&mut Patched(Context::new(), Dice(1)), save, ErrorKind::WrongContexts, &phrases);
}

#[test]
fn dropped_contexts_and_state_fields_are_refused_unless_the_caller_skips_them() {
    let contexts = Options::new().skip_unknown_contexts(true);
    let both = contexts.clone().skip_unknown_state_fields(true);
    for save in old_saves() {
        let mut game = Context::<support::Game>::new();
        assert_refused(&mut game, &save, ErrorKind::WrongContexts, &["context `Input`", "skip_unknown_contexts"]);
        let error = contexts.load_bytes(&mut game, &save).unwrap_err();
        assert_error(&error, ErrorKind::WrongContexts, &["state field `seed`", "skip_unknown_state_fields"]);
        both.load_bytes(&mut game, &save).unwrap();
        assert_eq!(game.len(), 4);

        let error = both.load_bytes(&mut Context::<Weather>::new(), &save).unwrap_err();
        assert_error(&error, ErrorKind::WrongContexts, &["none of the contexts", "`Weather`"]);
    }
}

#[test]
fn a_state_field_under_both_its_names_is_refused() {
    #[derive(Contexts, Default)]
    struct Patched(Context<Game>, #[contexts(state, alias = "old")] u8);
    let save = r#"{"ferritas": 2, "state": {"old": 1, "1": 2}, "contexts": {"Game": {"entities": []}}}"#;
    assert_refused(&mut Patched::default(), save, ErrorKind::Malformed, &["twice"]);
}

fn split_position(save: &mut OldSave) -> Result<(), Error> {
    save.for_each_entity("Game", |entity| {
        if let Some(support::Position { x, y }) = entity.get("Position")? {
            entity.remove("Position");
            entity.set("Column", x)?;
            entity.set("Line", y)?;
            entity.set("Stunned", ())?;
        }
        Ok(())
    })
}

/// Given out of order, and such that their order shows.
fn three_versions_later() -> Options {
    Options::new()
        .migration(3, |save| save.convert("Game", "Health", |health: i32| health + 1))
        .migration(1, split_position)
        .migration(2, |save| {
            save.convert("Game", "Row", |metres: f32| metres * 100.0)?;
            save.convert("Game", "Health", |Health(hearts)| Health(hearts * 10))
        })
}

fn old_game() -> (Context<support::Game>, Collector<support::Game>) {
    let mut old = Context::new();
    let hero = old.spawn((support::Position { x: 1.0, y: f32::INFINITY }, Health(3)));
    old.spawn((support::Position { x: 0.0, y: 2.0 }, Health(1)));
    let trigger = Matcher::all_of::<Health>().updated().keep::<Health>().keep::<support::Position>();
    let wounds = Collector::new(&mut old, trigger.named("wounds"));
    old.replace(hero, Health(2));
    old.replace(hero, support::Position { x: 1.0, y: f32::INFINITY });
    (old, wounds)
}

#[test]
fn migrations_split_a_component_and_change_a_unit_in_the_order_of_their_versions() {
    for format in FORMATS {
        let mut game = Context::<Game>::new();
        let mut wounds =
            Collector::new(&mut game, Matcher::all_of::<Health>().updated().keep::<Health>().named("wounds"));
        three_versions_later().load_bytes(&mut game, &saved(&old_game().0, format)).unwrap();
        let expected = [(&Column(1.0), &Row(f32::INFINITY), &Health(21)), (&Column(0.0), &Row(200.0), &Health(11))];
        assert_eq!(game.read::<(&Column, &Row, &Health)>().collect::<Vec<_>>(), expected);
        let batch = wounds.drain(&mut game);
        assert_eq!(batch.previous(batch[0]), Some(&Health(31)));
        assert_eq!(game.spawn((Column(0.0), Row(0.0), Health(0), Stunned)).to_string(), "2v1");
    }
}

#[test]
fn a_save_gets_only_the_migrations_after_its_version() {
    let mut game = Context::<Game>::new();
    let hero = game.spawn(Health(2));
    for (version, health) in [(0, 21), (1, 21), (2, 3), (3, 2)] {
        let (save, mut copy) = (Options::new().version(version).to_bytes(&game).unwrap(), Context::<Game>::new());
        three_versions_later().load_bytes(&mut copy, &save).unwrap();
        assert_eq!(copy.get(hero), Some(&Health(health)));
    }
}

#[test]
fn a_migration_renames_a_lone_context_and_reworks_state_fields() {
    #[derive(Contexts, Default)]
    struct Patched(Context<Commands>, #[contexts(state)] String);
    let options = Options::new().skip_unknown_contexts(true).migration(1, |save| {
        save.rename_context("Input", "Commands");
        let seed: Option<u64> = save.take_state("seed")?;
        save.set_state("1", format!("{seed:?}"))
    });
    for save in old_saves() {
        let mut world = Patched::default();
        options.load_bytes(&mut world, &save).unwrap();
        assert_eq!((world.0.len(), world.1.as_str()), (1, "Some(12345678901234567890)"));
    }
}

#[test]
fn a_migration_that_fails_is_named_and_changes_nothing() {
    let check = |migrate, kind, phrases: &[&str]| {
        for format in FORMATS {
            let mut game = Context::<support::Game>::new();
            let options = Options::new().skip_unknown_collectors(true).migration(4, migrate);
            assert_error(&options.load_bytes(&mut game, &saved(&old_game().0, format)).unwrap_err(), kind, phrases);
            assert!(game.is_empty());
        }
    };
    let place = "migration to version 4, Game entity 0v1, Health";
    check(|save| save.convert("Game", "Health", |text: String| text), ErrorKind::InvalidValue, &[place, "a string"]);
    check(|save| save.convert("game", "Health", |health: u8| health), ErrorKind::WrongContexts, &["context `game`"]);
    check(|_| Err(Error::custom("too old")), ErrorKind::InvalidValue, &["version 4: too old"]);
    check(|save| save.convert("Game", "Health", |_: i32| [1]), ErrorKind::InvalidValue, &["0v1, Health", "migration"]);
}

#[test]
fn a_save_from_a_newer_game_is_refused_with_both_versions() {
    for format in FORMATS {
        let save = Options::new().format(format).version(4).to_bytes(&support::sample().0).unwrap();
        let error = three_versions_later().load_bytes(&mut Context::<Game>::new(), &save).unwrap_err();
        assert_error(&error, ErrorKind::NewerGame, &["from version 4", "up to version 3"]);
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Menu {
    chapter: String,
    best_time: f32,
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_preview_has_the_version_and_the_header_which_a_load_passes_over() {
    let (folder, menu) = (tempfile::tempdir().unwrap(), Menu { chapter: "Zoë".into(), best_time: f32::INFINITY });
    let (options, mut game) = (Options::new().version(2).header(&menu), Context::<Game>::new());
    game.spawn(Health(1));
    for path in ["slot.json", "slot.sav"].map(|name| folder.path().join(name)) {
        options.save(&game, &path).unwrap();
        let preview = Preview::load(&path).unwrap();
        assert_eq!((preview.version(), preview.header().unwrap().as_ref()), (2, Some(&menu)));
        assert_error(&preview.header::<u8>().unwrap_err(), ErrorKind::InvalidValue, &["cannot read the header: "]);
        let mut copy = Context::<Game>::new();
        options.load(&mut copy, &path).unwrap();
        assert_eq!(copy.checksum(), game.checksum());
    }
}

#[test]
fn a_preview_needs_only_the_start_of_a_binary_save() {
    let save = Options::new().version(2).header(&7u8).to_bytes(&support::sample().0).unwrap();
    assert_eq!(Preview::from_bytes(&save[..60]).unwrap().header().unwrap(), Some(7u8));
    for length in 0..39 {
        assert_error(&Preview::from_bytes(&save[..length]).unwrap_err(), ErrorKind::Truncated, &["cannot preview"]);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_header_has_at_most_one_mebibyte() {
    let (folder, game) = (tempfile::tempdir().unwrap(), Context::<Game>::new());
    let (path, largest) = (folder.path().join("slot.sav"), "x".repeat((1 << 20) - 5));
    Options::new().header(&largest).save(&game, &path).unwrap();
    assert!(Preview::load(&path).unwrap().header::<String>().unwrap().as_ref() == Some(&largest));
    let error = Options::new().header(&(largest + "x")).to_bytes(&game).unwrap_err();
    assert_error(&error, ErrorKind::TooLarge, &["the header", "1 MiB"]);
}

#[test]
fn a_flag_may_be_null_or_an_empty_object_in_a_save_and_for_a_tool() {
    let info = Game::components().iter().find(|info| info.is_flag()).unwrap();
    for text in ["null", "{}"] {
        let save = support::game_with(&format!(r#""entities": [{{"components": {{"Stunned": {text}}}}}]"#));
        assert_eq!(loaded::<Context<Game>>(save).read::<&Stunned>().count(), 1);
        assert!(info.deserialize(&mut serde_json::Deserializer::from_str(text)).unwrap().is::<Stunned>());
    }
    assert!(info.deserialize(&mut serde_json::Deserializer::from_str("false")).is_err());
}
