//! Damaged files. `FERRITAS_FUZZ_CASES` says how many, and `FERRITAS_FUZZ_SEED` where to start.

use std::panic::catch_unwind;

use fastrand::Rng;
use ferritas::prelude::*;

use crate::support::*;

const MORE: &str = r#"heavy: {
    extends: "tank", remove: ["Speed"], Badge: 1, Threats: { "@turret": 1 }, Shape: { radius: 1 },
    Armour: { front: { thickness: 1 }, against: { fire: 2 }, spares: [1] },
    Odd: { far: { $float: "inf" }, maybe: { $some: null }, grid: { $map: [[[1, 2], 3]] }, slots: { 1: "\u00e9" } },
    children: { radio: null, turret: { extends: "gun", Seat: ["@", 0], Weapon: { type: "Homing", target: "@" } } },
  },
  map: {"#;

/// Whole values and entries, which keep a file well-formed more often than bytes do.
const VALUES: &[&str] = &[
    "null",
    "{}",
    "[]",
    "[{}]",
    "-1",
    "1e39",
    "NaN",
    "0x100000000000000000",
    "'@'",
    "'@turret'",
    "'@turret/barrel'",
    "'@radio'",
    "'@flag'",
    "'4294967295v1'",
    "'unit'",
    "'gun'",
    "'tank'",
    "'heavy'",
    "'map'",
    "{ extends: 'gun' }",
];
const ENTRIES: &[&str] = &[
    "extends: 'gun',",
    "extends: 'unit',",
    "part: 'turret',",
    "barrel: null,",
    "turret: null,",
    "remove: ['ChildOf'],",
    "remove: ['InScene'],",
    "children: [{}],",
    "children: { barrel: null },",
    "entities: { a: { extends: 'gun' } },",
    "ChildOf: '@',",
    "ChildOf: '@turret',",
    "InScene: '@',",
    "Leader: {},",
    "Badge: 1,",
    "Script: '',",
    "$some: 1,",
];

fn damage(file: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..=file.len());
    let next =
        |wanted: &[u8], from: usize| (from..file.len()).find(|&at| wanted.contains(&file[at])).unwrap_or(file.len());
    let after = |wanted: &[u8]| (next(wanted, at) + 1).min(file.len());
    let (range, new): (_, Vec<u8>) = match rng.u8(..10) {
        0 => (at..(at + rng.usize(..4)).min(file.len()), vec![rng.u8(..)]),
        1 => (at..at, vec![*rng.choice(b"{}[],:'\"\\/*@\n\r0.-ex").unwrap()]),
        2 => (at..at, file[rng.usize(..=at)..at].to_vec()),
        3 => (after(b"\n")..next(b"\n", after(b"\n")), vec![]),
        4..7 => (after(b":")..next(b",}", after(b":")), rng.choice(VALUES).unwrap().as_bytes().into()),
        _ => (after(b"{")..after(b"{"), rng.choice(ENTRIES).unwrap().as_bytes().into()),
    };
    file.splice(range, new);
}

/// Returns whether the file loaded.
fn check(seed: u64) -> bool {
    let (mut rng, clean) = (Rng::with_seed(seed), UNITS.replace("map: {", MORE));
    let (mut file, mut prefabs) = (clean.clone().into_bytes(), loaded(&clean));
    (0..rng.u8(1..4)).for_each(|_| damage(&mut file, &mut rng));
    let before = prefabs.checksum();
    if let Err(error) = prefabs.load_bytes("test.json5", &file) {
        assert!(error.file() == Some("test.json5") && error.line().is_some(), "{error}");
        assert_eq!(prefabs.checksum(), before);
        return false;
    }
    for name in prefabs.names() {
        let mut game = Context::<Game>::new();
        match prefabs.try_spawn(&mut game, name) {
            Ok(root) => {
                check_links(&game);
                check_written(&game, root);
            }
            Err(_) => assert!(game.is_empty()),
        }
    }
    true
}

fn check_links(game: &Context<Game>) {
    let parents = game.read::<&ChildOf>().map(|parent| parent.0);
    let mut targets = parents.chain(game.read::<&Aim>().map(|aim| aim.at));
    assert!(targets.all(|target| game.contains(target) || target == Entity::DANGLING));
}

/// What is written loads, and spawns as many entities as a copy has.
fn check_written(game: &Context<Game>, root: Entity<Game>) {
    let (text, mut again) = (empty().write(game, root, "it").unwrap(), Context::new());
    loaded(&text).spawn(&mut again, "it");
    let copy = empty().copy_into(&mut Context::new(), game, root).spawn_instance();
    assert_eq!(again.len(), copy.entities().len(), "{text}");
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_damaged_file_loads_and_spawns_or_is_refused_with_its_line() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (first, cases) = (setting("FERRITAS_FUZZ_SEED", 0), setting("FERRITAS_FUZZ_CASES", 1000));
    let outcome = |seed: u64| catch_unwind(|| check(seed)).unwrap_or_else(|_| panic!("FERRITAS_FUZZ_SEED={seed}"));
    let loads = (first..first + cases).filter(|&seed| outcome(seed)).count() as u64;
    assert!(cases < 1000 || (cases / 50..cases * 9 / 10).contains(&loads), "{loads} of {cases} loaded");
}
