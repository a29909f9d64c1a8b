//! Mutates saves at random. `FERRITAS_FUZZ_CASES` sets how many, and `FERRITAS_FUZZ_SEED` the first.

use std::panic::catch_unwind;

use fastrand::Rng;
use ferritas::prelude::*;
use ferritas::save::{ErrorKind, Format, Options, Preview};
use serde_json::{Value, json};

use crate::fixtures::VERSION_1;
use crate::script::{Op, Simulation};
use crate::support::*;

const OPS: [Op; 7] = [
    Op::Spawn { kind: 2, count: 3 },
    Op::Spawn { kind: 0, count: 4 },
    Op::Edit { kind: 2, nth: 1 },
    Op::Destroy { first: 1, step: 3, count: 3 },
    Op::Spawn { kind: 1, count: 2 },
    Op::Edit { kind: 4, nth: 2 },
    Op::Move { forget: true },
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

fn mutate_bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..bytes.len());
    let end = bytes.len().min(at + rng.usize(1..40));
    match rng.u8(..6) {
        0 => bytes[at] ^= 1 << rng.u8(..8),
        1 => bytes[at] = rng.u8(..),
        2 => bytes[at] = rng.choice(*b"\x00\x01\x40\x7f\x80\x90\xc0\xc1\xc7\xce\xcf\xdd\xdf\xff\"\\{}[],:9v").unwrap(),
        3 => drop(bytes.drain(at + 1..end)),
        4 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        _ => bytes[at] = bytes[rng.usize(..bytes.len())],
    }
}

fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Object(entries) => {
            entries.iter().for_each(|(key, value)| pointers(value, format!("{path}/{key}"), found))
        }
        // A few items stand for a long list of numbers.
        Value::Array(items) => (items.iter().enumerate().filter(|(nth, item)| !item.is_number() || nth % 64 < 3))
            .for_each(|(nth, item)| pointers(item, format!("{path}/{nth}"), found)),
        _ => {}
    }
    found.push(path);
}

/// Keeps the syntax right, so that the mutation reaches the checks behind it.
fn mutate_tree(tree: &mut Value, rng: &mut Rng) {
    let mut paths = Vec::new();
    pointers(tree, String::new(), &mut paths);
    let other = tree.pointer(rng.choice(&paths).unwrap()).unwrap().clone();
    let number = rng.choice([0, 1, 2, 63, 64, 65, 4000, (1 << 31) - 1, 1 << 31, 1 << 32, 1 << 63, u64::MAX]).unwrap();
    match tree.pointer_mut(rng.choice(&paths).unwrap()).unwrap() {
        value if rng.u8(..8) == 0 => *value = other,
        Value::Object(entries) => match (rng.choice(entries.keys()).cloned(), rng.bool()) {
            (Some(key), true) => drop(entries.remove(&key)),
            _ => drop(entries.insert(
                rng.choice(["Boss", "Badge", "Health", "index", "current", "$float", "$some", "$map"]).unwrap().into(),
                json!(number),
            )),
        },
        Value::Array(items) if items.is_empty() => items.push(other),
        Value::Array(items) => match (rng.usize(..items.len()), rng.u8(..4)) {
            (nth, 0) => drop(items.remove(nth)),
            (nth, 1) => items.push(items[nth].clone()),
            (nth, 2) => items.truncate(nth),
            _ => rng.shuffle(items),
        },
        Value::String(text) => *text = format!("{number}v{}", rng.choice([1, 1, 2, i32::MAX]).unwrap()),
        value => *value = json!(number),
    }
}

/// `saves` are JSON and binary.
fn mutated(version: u32, saves: [&[u8]; 2], rng: &mut Rng) -> Vec<u8> {
    let rounds = 0..rng.u8(1..4);
    match rng.u8(..5) {
        0 => rounds.fold(saves[0].to_vec(), |mut text, _| {
            mutate_bytes(&mut text, rng);
            text
        }),
        // With a new frame, or the hash would catch everything.
        1 | 2 => framed(
            version,
            &rounds.fold(body(saves[1]).to_vec(), |mut body, _| {
                mutate_bytes(&mut body, rng);
                body
            }),
        ),
        _ => {
            let mut tree = serde_json::from_slice(saves[0]).unwrap();
            rounds.for_each(|_| mutate_tree(&mut tree, rng));
            tree.to_string().into()
        }
    }
}

/// It passes every value of two components through a migration.
fn lenient() -> Options {
    let options = Options::new().skip_unknown_components(true).skip_unknown_collectors(true);
    options.skip_unknown_contexts(true).skip_unknown_state_fields(true).migration(1, |save| {
        save.convert("Game", "Health", |health: i32| health)?;
        save.for_each_entity("Game", |entity| {
            entity.get::<Order>("Order")?.map_or(Ok(()), |it| entity.set("Order", it))
        })
    })
}

/// Returns whether it loaded. If so, the world must work, and if not, it must be as it was.
fn try_one(file: &[u8], options: Options) -> bool {
    let mut simulation = Simulation::new(true);
    simulation.play(&OPS[..2]);
    let before = saved(&simulation.world, Format::Binary);
    let options = options.max_slots(8192);
    let preview = Preview::from_bytes(file).and_then(|preview| preview.header::<Value>());
    let mut outcome = Ok(());
    let memory = allocation_counter::measure(|| outcome = options.read(&mut simulation.world, file));
    assert!(memory.bytes_max < 1 << 20, "{memory:?}");
    if let Err(error) = outcome {
        assert!(error.to_string().starts_with("cannot load: "));
        assert!(saved(&simulation.world, Format::Binary) == before, "changed despite: {error}");
        return false;
    }
    assert!(preview.is_ok() || file[0] != b'{' || preview.is_err_and(|it| it.kind() == ErrorKind::InvalidValue));
    simulation.play(&OPS);
    let mut copy = Simulation::new(false);
    match try_saved(&simulation.world, Format::Binary) {
        Ok(save) => load(&mut copy.world, save).unwrap(),
        // It was loaded at the very limit, and has spawned since.
        Err(error) if error.to_string().contains("more than 2^63 after") => return true,
        Err(error) => panic!("{error}"),
    }
    let [first, second] = [simulation, copy].map(|mut simulation| {
        simulation.log.clear();
        simulation.conclude();
        simulation.world.reset();
        assert_eq!(simulation.world.game.read::<&Cargo>().count() + simulation.world.game.len(), 0);
        simulation.log
    });
    assert_eq!(first, second);
    true
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_mutated_save_gives_a_working_world_or_an_error_and_no_change() {
    let mut simulation = Simulation::new(false);
    let (world, _wounds) = sample();
    load(&mut simulation.world, json(&world)).unwrap();
    simulation.play(&OPS);
    simulation.world.game.spawn(Position { x: f32::INFINITY, y: f32::NAN });
    let options =
        Options::new().header(&(Some(None::<u8>), std::collections::BTreeMap::from([("$map".to_owned(), 1)])));
    let saves = FORMATS.map(|format| options.clone().format(format).to_bytes(&simulation.world).unwrap());

    let (first, cases) = (setting("FERRITAS_FUZZ_SEED", 0), setting("FERRITAS_FUZZ_CASES", 400));
    let loads = (first..first + cases).filter(|&seed| {
        let mut rng = Rng::with_seed(seed);
        let (version, saves) = if rng.u8(..4) == 0 { (1, VERSION_1) } else { (2, [&*saves[0], &saves[1]]) };
        let (file, options) = (mutated(version, saves, &mut rng), if rng.bool() { lenient() } else { Options::new() });
        catch_unwind(|| try_one(&file, options)).unwrap_or_else(|_| panic!("FERRITAS_FUZZ_SEED={seed} fails"))
    });
    let loads = loads.count() as u64;
    println!("{loads} of {cases} loaded");
    assert!(cases < 100 || (cases / 10..cases * 9 / 10).contains(&loads), "the mutations should reach both outcomes");
}
