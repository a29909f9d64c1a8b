//! The files in `fixtures` are each version of the formats. They must load for good: never write them anew.

use ferritas::prelude::*;
use ferritas::save::{Options, Preview};
use serde::{Deserialize, Serialize};

use crate::support::*;

pub const VERSION_1: [&[u8]; 2] = [include_bytes!("fixtures/version-1.json"), include_bytes!("fixtures/version-1.sav")];
const VERSION_2: [&[u8]; 2] = [include_bytes!("fixtures/version-2.json"), include_bytes!("fixtures/version-2.sav")];

/// It has every escape.
type Header = (f32, Option<Option<u8>>, std::collections::BTreeMap<(u8, u8), u128>);

fn header() -> Header {
    (f32::INFINITY, Some(None), [((1, 2), u128::MAX)].into())
}

#[test]
fn a_save_of_any_version_loads_with_its_handles_and_reactions() {
    for fixture in VERSION_1.into_iter().chain(VERSION_2) {
        let (mut world, mut wounds) = blank_sample();
        Options::new().version(3).load_bytes(&mut world, fixture).unwrap();
        let (hero, fallen) = (entity("0v1"), entity("65v1"));
        assert_eq!((world.game.len(), world.seed), (4, 12_345_678_901_234_567_890));
        assert_eq!(world.game.find_by_name("Zoë"), Some(hero));
        assert_eq!(world.game.get::<Position>(hero), Some(&Position { x: 0.1, y: -2.5 }));
        assert_eq!(world.game.get(entity("64v1")), Some(&Order::Share { among: [(hero, 1), (fallen, 2)].into() }));
        assert_eq!(world.game.get(entity("128v1")), Some(&Cargo([u64::MAX, 1, 2, 3, 4, 5, 6, 7, 8], "gold".into())));
        assert!(world.game.has_all::<(Boss, Stunned)>(entity("128v1")));
        assert_eq!(world.input.read::<&Order>().collect::<Vec<_>>(), [&Order::Follow(hero)]);

        let batch = wounds.drain(&mut world.game);
        assert_eq!(*batch, [hero, fallen]);
        assert_eq!((batch.previous(hero), batch.removed(fallen)), (Some(&Health(10)), Some(&Health(2))));
        let newcomers = world.game.spawn_batch((0..200).map(|_| (Health(1), Team(2))));
        assert!(!newcomers.contains(&fallen));
        assert_eq!(world.game.creation_index(newcomers[0]), Some(5));
    }
}

#[test]
fn a_save_of_any_version_has_a_preview() {
    for (fixtures, expected) in [(VERSION_1, (0, None)), (VERSION_2, (3, Some(header())))] {
        for preview in fixtures.map(|fixture| Preview::from_bytes(fixture).unwrap()) {
            assert_eq!((preview.version(), preview.header().unwrap()), expected);
        }
    }
}

#[test]
fn saving_gives_the_bytes_of_version_2() {
    let (world, _wounds) = sample();
    for (format, fixture) in FORMATS.into_iter().zip(VERSION_2) {
        let save = Options::new().format(format).version(3).header(&header()).to_bytes(&world).unwrap();
        assert_eq!(save.escape_ascii().to_string(), fixture.escape_ascii().to_string());
    }
}

#[test]
fn version_1_reserves_no_key_and_has_its_own_spelling_in_binary() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Unit;
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Odd(std::collections::BTreeMap<String, u8>, Unit, u128);
    context!(Game: Odd);
    let text =
        r#"{"ferritas": 1, "contexts": {"Game": {"entities": [{"components": {"Odd": [{"$map": 1}, null, 2]}}]}}}"#;
    let start = b"\x81\xa8contexts\x81\xa4Game\x83\xaacomponents\x91\xa3Odd\xabgenerations\x91\x01\xa8entities\x91\x93\0\0\x81\0";
    let binary = framed(1, &[start.as_slice(), b"\x93\x81\xa4$map\x01\x90\xc4\x10", &2u128.to_be_bytes()].concat());
    for save in [text.as_bytes(), &binary] {
        let game: Context<Game> = loaded(save);
        assert_eq!(game.read::<&Odd>().collect::<Vec<_>>(), [&Odd([("$map".into(), 1)].into(), Unit, 2)]);
    }
}
