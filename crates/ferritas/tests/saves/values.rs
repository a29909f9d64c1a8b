//! Which values the formats hold, and that they refuse the others when saving.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::IpAddr;

use ferritas::prelude::*;
use ferritas::save::{Error, ErrorKind, Format, Options};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

#[track_caller]
fn assert_unsavable<T: std::fmt::Debug>(outcome: Result<T, Error>, reason: &str) {
    let error = outcome.unwrap_err();
    assert_error(&error, ErrorKind::Unsavable, &["cannot save: Lone entity 0v1, Held: ", reason]);
    assert_eq!(error.component(), Some("Held"));
}

round_trip!(floats: (f32, f64));

proptest! {
    #[test]
    fn finite_floats_come_back_bit_for_bit(single in any::<u32>(), double in any::<u64>()) {
        let value = (f32::from_bits(single), f64::from_bits(double));
        prop_assume!(value.0.is_finite() && value.1.is_finite());
        for format in FORMATS {
            let back = floats(value, format).unwrap();
            prop_assert_eq!((back.0.to_bits(), back.1.to_bits()), (single, double));
        }
    }
}

#[test]
fn the_hardest_floats_come_back_from_json() {
    // 7.038531e-26 changes if it is read as an f64 and then rounded.
    for value in [(-0.0, -0.0), (7.038531e-26, 5e-324), (f32::MAX, f64::MAX), (1e-45, 2.2250738585072014e-308)] {
        let back = floats(value, Format::Json).unwrap();
        assert_eq!((back.0.to_bits(), back.1.to_bits()), (value.0.to_bits(), value.1.to_bits()));
    }
}

#[test]
fn a_value_that_its_type_changes_on_loading_is_saved() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(from = "glam::Vec2")]
    struct Direction(glam::Vec2);
    impl From<glam::Vec2> for Direction {
        fn from(vector: glam::Vec2) -> Self {
            Self(vector.normalize())
        }
    }
    round_trip!(direction: Direction);
    for (format, step) in FORMATS.into_iter().cycle().zip(0..100) {
        let value = Direction::from(glam::vec2(1.0, step as f32));
        assert_eq!(direction(value.clone(), format).unwrap(), Direction::from(value.0));
    }
}

#[test]
fn a_value_that_would_load_as_another_is_refused_on_request() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Number {
        Small(u8),
        Large(u32),
    }
    context!(Lone: Number);
    for format in FORMATS {
        let (mut lone, strict) = (Context::<Lone>::new(), Options::new().format(format).require_exact_values(true));
        lone.spawn(Number::Large(1000));
        strict.to_bytes(&lone).unwrap();
        lone.spawn(Number::Large(1));
        try_saved(&lone, format).unwrap();
        assert_error(&strict.to_bytes(&lone).unwrap_err(), ErrorKind::Unsavable, &["1v1, Number", "load as another"]);
    }
}

#[test]
fn a_tool_writes_and_reads_a_value_as_saves_spell_it() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn(Position { x: f32::INFINITY, y: 0.1 });
    let value = game.components_of(entity).next().unwrap();
    let text = serde_json::to_string(&value).unwrap();
    assert!(text.contains("$float") && json(&game).contains(&text), "{text}");
    let copy = value.info().deserialize(&mut serde_json::Deserializer::from_str(&text)).unwrap();
    assert_eq!(copy.downcast_ref(), game.get::<Position>(entity));
}

#[test]
fn both_formats_refuse_what_would_not_load() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Lopsided {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        items: Vec<u8>,
    }
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Clashing {
        level: u8,
        #[serde(flatten)]
        more: BTreeMap<String, u8>,
    }
    round_trip!(lopsided: Lopsided);
    round_trip!(clashing: Clashing);
    for format in FORMATS {
        assert_unsavable(lopsided(Lopsided { items: Vec::new() }, format), "missing field `items`");
        assert_unsavable(
            clashing(Clashing { level: 1, more: [("level".into(), 2)].into() }, format),
            "duplicate field `level`",
        );
    }
}

#[test]
fn both_formats_hold_the_rest_of_what_serde_can_describe() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Marker;
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Peer {
        Local(Entity<Game>),
        Remote { address: IpAddr },
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Everything {
        wide: (u128, i128, u64, i64),
        text: (char, String, std::ffi::CString),
        peers: Vec<Peer>,
        seen: HashSet<Entity<Game>>,
        keyed: (HashMap<i32, Option<u8>>, BTreeMap<bool, Marker>),
        orders: Vec<Order>,
        #[serde(flatten)]
        more: BTreeMap<String, ()>,
    }
    round_trip!(everything: Everything);
    let value = Everything {
        wide: (u128::MAX, i128::MIN, u64::MAX, i64::MIN),
        text: ('🦀', "\"\\\n\0\u{2028} at line 1 column 2".into(), c"bytes".into()),
        peers: vec![Peer::Local(Entity::DANGLING), Peer::Remote { address: [192, 0, 2, 1].into() }],
        seen: (0..50).map(|slot| entity(&format!("{slot}v2"))).collect(),
        keyed: ([(-1, None), (1, Some(1))].into(), [(true, Marker)].into()),
        orders: vec![Order::Wait, Order::Follow(entity("1v1")), Order::Share { among: [(entity("2v9"), 1)].into() }],
        more: [(String::new(), ())].into(),
    };
    for format in FORMATS {
        assert_eq!(everything(value.clone(), format).unwrap(), value);
    }
}

#[test]
fn a_value_saves_and_loads_up_to_100_levels_deep_even_where_a_collector_keeps_it() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    enum Chain {
        End,
        Link(Box<Chain>),
    }
    context!(Deep: Chain);
    let chain = |depth| (0..depth).fold(Chain::End, |rest, _| Chain::Link(Box::new(rest)));
    for format in FORMATS {
        let mut deep = Context::<Deep>::new();
        let entity = deep.spawn(chain(100));
        let _keeper = Collector::new(&mut deep, Matcher::all_of::<Chain>().updated().keep::<Chain>());
        deep.replace(entity, chain(100));
        let save = saved(&deep, format);
        load(&mut deep, save).unwrap();

        deep.replace(entity, chain(101));
        let error = try_saved(&deep, format).unwrap_err();
        assert_error(&error, ErrorKind::TooLarge, &["Deep entity 0v1, Chain", "more than 100 levels"]);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn the_deepest_value_with_the_longest_escapes_comes_back_within_a_small_stack() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Rooms(Option<BTreeMap<Option<u8>, Rooms>>);
    round_trip!(rooms: Rooms);
    let test = || {
        let value = (0..100).fold(Rooms(None), |inner, _| Rooms(Some([(None, inner)].into())));
        FORMATS.into_iter().for_each(|format| assert!(rooms(value.clone(), format).unwrap() == value));
    };
    // Debug info, which CI turns off, enlarges every unoptimised frame.
    let has_large_frames = cfg!(debug_assertions) && option_env!("CARGO_PROFILE_DEV_DEBUG") != Some("0");
    std::thread::Builder::new()
        .stack_size(if has_large_frames { 2 << 20 } else { 1 << 20 })
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_value_that_is_30_000_levels_deep_is_refused_within_a_small_stack() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Bare(Option<Box<Bare>>);
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Listed(Vec<Listed>);
    context!(Deep: Bare, Listed);
    let test = || {
        let mut worlds = [(); 2].map(|()| Context::<Deep>::new());
        worlds[0].spawn((0..30_000).fold(Bare(None), |rest, _| Bare(Some(Box::new(rest)))));
        worlds[1].spawn((0..30_000).fold(Listed(Vec::new()), |rest, _| Listed(vec![rest])));
        for world in &worlds {
            let errors = FORMATS.map(|format| try_saved(world, format).unwrap_err());
            for error in errors.into_iter().chain(world.try_checksum().err()) {
                assert_error(&error, ErrorKind::TooLarge, &["Deep entity 0v1", "levels deep"]);
            }
        }
        // Dropping them would overflow the stack.
        std::mem::forget(worlds);
        let endless = r#"{"ferritas": 2, "contexts": {"Deep": {"entities": [{"components": {"Bare": 1}}]}}}"#;
        let error = load(&mut Context::<Deep>::new(), endless).unwrap_err();
        assert!(error.to_string().contains("levels deep"), "{error}");
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn an_unsavable_state_field_or_kept_value_is_named() {
    #[derive(Component, Clone, Default, Serialize, Deserialize)]
    enum Link {
        #[default]
        Closed,
        #[serde(skip)]
        Open,
    }
    context!(Net: Link);
    #[derive(Contexts, Default)]
    struct Online {
        net: Context<Net>,
        #[contexts(state)]
        server: Link,
    }
    let mut online = Online { server: Link::Open, ..Online::default() };
    let error = try_saved(&online, Format::Json).unwrap_err();
    assert_error(&error, ErrorKind::Unsavable, &["state field `server`", "Link::Open"]);

    online.server = Link::Closed;
    let lost = online.net.spawn(Link::Open);
    let _trail = Collector::new(&mut online.net, Matcher::all_of::<Link>().left().keep::<Link>().named("trail"));
    online.net.destroy(lost);
    let place = "Net collector `trail`, kept for entity 0v1, Link";
    assert_error(&try_saved(&online, Format::Json).unwrap_err(), ErrorKind::Unsavable, &[place]);
}

#[test]
fn two_kinds_of_context_with_one_name_are_refused_when_saving() {
    mod other {
        ferritas::context!(pub Game: super::Health);
    }
    #[derive(Contexts, Default)]
    struct Twins {
        first: Context<Game>,
        second: Context<other::Game>,
    }
    let error = try_saved(&Twins::default(), Format::Binary).unwrap_err();
    assert_error(&error, ErrorKind::Unsavable, &["two kinds of context are called Game"]);
}

#[test]
fn creation_indices_that_have_counted_past_what_a_load_takes_are_refused_when_saving() {
    let mut game: Context<Game> = loaded(game_with(r#""entities": [], "next_index": 9223372036854775807"#));
    game.create();
    assert_eq!(loaded::<Context<Game>>(json(&game)).len(), 1);
    game.create();
    assert_error(&try_saved(&game, Format::Json).unwrap_err(), ErrorKind::TooLarge, &["creation index of Game"]);
}

#[test]
fn a_handler_cannot_save_an_entity_that_is_half_destroyed() {
    let (mut game, (sender, outcomes)) = (Context::<Game>::new(), std::sync::mpsc::channel());
    let doomed = game.spawn((Health(1), Team(1)));
    game.on(On::ComponentRemoved(doomed), move |game, _, _| sender.send(try_saved(game, Format::Binary)).unwrap());
    game.destroy(doomed);
    assert_error(&outcomes.recv().unwrap().unwrap_err(), ErrorKind::Unsettled, &["half destroyed"]);
}

#[test]
fn long_texts_lists_and_maps_come_back_from_the_binary_format() {
    #[derive(Component, Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Bulk(String, Vec<u8>, std::collections::BTreeMap<u32, bool>);
    context!(Store: Bulk);
    // MessagePack writes lengths from 2^8 and from 2^16 on in two and in four bytes.
    for len in [300, 70_000] {
        let bulk = Bulk("x".repeat(len), vec![7; len], (0..len as u32).map(|key| (key, true)).collect());
        let mut store = Context::<Store>::new();
        let entity = store.spawn(bulk.clone());
        assert!(loaded::<Context<Store>>(saved(&store, Format::Binary)).get(entity) == Some(&bulk));
    }
}

#[test]
fn a_tool_serializes_a_flag_as_nothing_and_is_told_which_component_lacks_serde() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn((Health(3), Stunned, Sprite(1)));
    let texts =
        game.components_of(entity).map(|value| serde_json::to_string(&value).unwrap_or_else(|it| it.to_string()));
    let refusal = "Sprite is not serializable. Derive `Serialize` and `Deserialize` for it.";
    assert_eq!(texts.collect::<Vec<_>>(), ["3", "null", refusal]);
}

#[test]
fn a_hash_set_that_serializes_as_a_plain_list_can_be_saved() {
    #[derive(Component, Clone, Debug, PartialEq, serde::Deserialize)]
    #[serde(transparent)]
    struct Seen(std::collections::HashSet<u32>);
    impl serde::Serialize for Seen {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            use serde::ser::SerializeSeq;
            let mut list = serializer.serialize_seq(Some(self.0.len()))?;
            self.0.iter().try_for_each(|number| list.serialize_element(number))?;
            list.end()
        }
    }
    context!(Memory: Seen);
    let (mut memory, seen) = (Context::<Memory>::new(), Seen((0..100).collect()));
    let entity = memory.spawn(seen.clone());
    assert_eq!(loaded::<Context<Memory>>(json(&memory)).get(entity), Some(&seen));
}

#[test]
fn a_load_knows_no_creation_index_of_the_dead_and_keeps_those_of_the_living() {
    let mut game = Context::<Game>::new();
    let entities = game.spawn_batch((0..200).map(Health));
    game.destroy(entities[150]);
    let game: Context<Game> = loaded(json(&game));
    let indices = [100, 150].map(|position| game.creation_index(entities[position]));
    assert_eq!(indices, [Some(100), None]);
}
