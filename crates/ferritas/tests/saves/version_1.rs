//! The files in `fixtures` are version 1 of the formats. They must load for good: never write them anew.

use crate::support::*;

const FIXTURES: [&[u8]; 2] = [include_bytes!("fixtures/version-1.json"), include_bytes!("fixtures/version-1.sav")];

#[test]
fn a_save_of_version_1_loads_with_its_handles_and_reactions() {
    for fixture in FIXTURES {
        let (mut world, mut wounds) = blank_sample();
        load(&mut world, fixture).unwrap();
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
fn saving_gives_the_bytes_of_version_1() {
    let (world, _wounds) = sample();
    assert_eq!(json(&world).as_bytes(), FIXTURES[0]);
    assert_eq!(saved(&world, ferritas::save::Format::Binary), FIXTURES[1]);
}
