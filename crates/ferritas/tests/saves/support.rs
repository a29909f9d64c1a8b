//! The world that most tests use, and short forms of saving and loading.

use std::collections::BTreeMap;

use ferritas::prelude::*;
use ferritas::save::{Error, ErrorKind, Format, Options};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(event)]
pub struct Health(pub i32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Team(#[component(index)] pub u8);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Badge(#[component(primary_index)] pub u32);

#[derive(Component)]
pub struct Stunned;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(unique)]
pub struct Boss(pub u8);

/// Large enough for its pages to be packed.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cargo(pub [u64; 9], pub String);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Wait,
    Follow(Entity<Game>),
    Share { among: BTreeMap<Entity<Game>, u8> },
}

/// Neither `Clone` nor serializable.
#[derive(Component, Debug, PartialEq)]
#[component(transient)]
pub struct Sprite(pub u32);

context!(pub Game: Position, Health, Team, Badge, Stunned, Boss, Cargo, Order, Sprite);
context!(pub Input: Order);

#[derive(Contexts, Default)]
pub struct World {
    pub game: Context<Game>,
    pub input: Context<Input>,
    #[contexts(state)]
    pub seed: u64,
    #[contexts(skip)]
    pub volume: u8,
}

pub const FORMATS: [Format; 2] = [Format::Json, Format::Binary];

pub fn try_saved(world: &impl Contexts, format: Format) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    Options::new().format(format).write(world, &mut bytes).map(|()| bytes)
}

pub fn saved(world: &impl Contexts, format: Format) -> Vec<u8> {
    try_saved(world, format).unwrap()
}

pub fn json(world: &impl Contexts) -> String {
    String::from_utf8(saved(world, Format::Json)).unwrap()
}

pub fn load(world: &mut impl Contexts, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    Options::new().read(world, bytes.as_ref())
}

#[track_caller]
pub fn loaded<W: Contexts + Default>(bytes: impl AsRef<[u8]>) -> W {
    let mut world = W::default();
    load(&mut world, bytes).unwrap();
    world
}

/// Defines `$name`, which saves and loads a context with one value of `$type`.
macro_rules! round_trip {
    ($name:ident: $type:ty) => {
        fn $name(value: $type, format: ferritas::save::Format) -> Result<$type, ferritas::save::Error> {
            #[derive(Component, Clone, Serialize, Deserialize)]
            struct Held($type);
            context!(Lone: Held);
            let mut context = Context::<Lone>::new();
            let entity = context.spawn(Held(value));
            Ok(loaded::<Context<Lone>>(try_saved(&context, format)?).take::<Held>(entity).0)
        }
    };
}
pub(crate) use round_trip;

/// A save of a `Context<Game>` with these members in the object of the context.
pub fn game_with(members: &str) -> String {
    format!(r#"{{"ferritas": 2, "contexts": {{"Game": {{{members}}}}}}}"#)
}

/// Replaces text that must be there.
#[track_caller]
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "`{from}` is not in {text}");
    text.replacen(from, to, 1)
}

#[track_caller]
pub fn assert_error(error: &Error, kind: ErrorKind, phrases: &[&str]) {
    assert_eq!(error.kind(), kind, "{error}");
    for phrase in phrases {
        assert!(error.to_string().contains(phrase), "`{phrase}` is not in: {error}");
    }
}

/// Asserts that loading `bytes` fails in this way, and changes nothing.
#[track_caller]
pub fn assert_refused(world: &mut impl Contexts, bytes: impl AsRef<[u8]>, kind: ErrorKind, phrases: &[&str]) {
    let before = saved(world, Format::Binary);
    assert_error(&load(world, bytes).unwrap_err(), kind, phrases);
    assert!(saved(world, Format::Binary) == before, "the failed load changed the state");
}

const HEADER: usize = 21;

/// The MessagePack within a binary save.
pub fn body(file: &[u8]) -> &[u8] {
    &file[HEADER..file.len() - 8]
}

/// A binary save around `body`, as the manual describes it.
pub fn framed(version: u32, body: &[u8]) -> Vec<u8> {
    let length = (HEADER + body.len() + 8) as u64;
    let mut file = [b"\x89ferritas".as_slice(), &version.to_le_bytes(), &length.to_le_bytes(), body].concat();
    file.extend(twox_hash::XxHash64::oneshot(0, &file).to_le_bytes());
    file
}

/// A small world that has every part of the format, and its collector.
pub fn sample() -> (World, Collector<Game>) {
    let (mut world, wounds) = blank_sample();
    let game = &mut world.game;
    let hero = game.spawn((Position { x: 0.1, y: -2.5 }, Health(10), Team(1), Badge(7), Sprite(1)));
    game.rename(hero, "Zoë");
    let orcs = game.spawn_batch((1..=3).map(|health| (Health(health), Team(2))));
    game.spawn((Boss(3), Stunned, Cargo([u64::MAX, 1, 2, 3, 4, 5, 6, 7, 8], "gold".into())));
    wounds.clear(game);
    game.replace(hero, Health(9));
    game.destroy(orcs[1]);
    game.add(orcs[0], Order::Share { among: [(hero, 1), (orcs[1], 2)].into() });
    game.add(orcs[2], Order::Wait);
    world.input.spawn(Order::Follow(hero));
    world.seed = 12_345_678_901_234_567_890;
    (world, wounds)
}

/// What [`sample`] can be loaded into.
pub fn blank_sample() -> (World, Collector<Game>) {
    let mut world = World::default();
    let trigger = Matcher::all_of::<Health>().added_or_removed().keep::<Health>().named("wounds");
    let wounds = Collector::new(&mut world.game, trigger);
    (world, wounds)
}

pub fn entity(handle: &str) -> Entity<Game> {
    handle.parse().unwrap()
}
