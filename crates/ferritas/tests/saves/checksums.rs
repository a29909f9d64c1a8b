//! What a checksum depends on.

use std::collections::{BTreeSet, HashMap, HashSet};

use ferritas::prelude::*;
use ferritas::save::ErrorKind;
use ferritas::timeline::Timeline;
use serde::{Deserialize, Serialize, Serializer};

use crate::support::*;

/// Defines `$name`, which gives the checksum of a context with one value of `$type`.
macro_rules! checksum_of {
    ($name:ident: $type:ty) => {
        fn $name(value: $type) -> u64 {
            #[derive(Component, Serialize, Deserialize)]
            struct Held($type);
            context!(Lone: Held);
            let mut context = Context::<Lone>::new();
            context.spawn(Held(value));
            context.checksum()
        }
    };
}

#[track_caller]
fn assert_distinct(checksums: impl IntoIterator<Item = u64>) {
    let checksums: Vec<_> = checksums.into_iter().collect();
    assert_eq!(checksums.iter().collect::<BTreeSet<_>>().len(), checksums.len(), "{checksums:x?}");
}

#[test]
fn the_checksum_of_a_known_world_never_changes() {
    assert_eq!(format!("{:016x}", sample().0.checksum()), "46ed2fc51d7682ac");
}

#[test]
fn every_part_of_the_state_changes_the_checksum_and_shows_in_the_diff() {
    let changes: [fn(&mut World); 11] = [
        |_| (),
        |world| world.seed += 1,
        |world| world.game.replace(entity("0v1"), Health(8)),
        |world| world.game.remove::<Health>(entity("0v1")),
        |world| world.game.set::<Stunned>(entity("0v1"), true),
        |world| world.game.set::<Stunned>(entity("64v1"), true),
        |world| world.game.rename(entity("0v1"), "Zoe"),
        |world| _ = world.game.create(),
        |world| _ = world.input.create(),
        |world| {
            let brief = world.game.create();
            world.game.destroy(brief);
        },
        |world| {
            world.game.replace(entity("64v1"), Health(3));
            world.game.replace(entity("66v1"), Health(1));
        },
    ];
    let worlds = changes.map(|change| {
        let mut world = sample().0;
        change(&mut world);
        world
    });
    assert_distinct(worlds.iter().map(Persist::checksum));
    assert!(worlds[1..].iter().all(|world| !world.diff(&worlds[0]).is_empty()));
}

#[test]
fn values_swapped_between_entities_fields_components_or_contexts_count() {
    let position = |x, y| Position { x, y };
    let with = |positions: [Position; 2], (team, boss): (u8, u8), orders: [Order; 2]| {
        let (mut world, [own, other]) = (World::default(), orders);
        let entities = world.game.spawn_batch(positions);
        world.game.entity_mut(entities[0]).add(Team(team)).add(Boss(boss)).add(own);
        world.input.spawn(other);
        world.checksum()
    };
    let (first, second, follow) = (position(1.0, 2.0), position(3.0, 4.0), Order::Follow(entity("0v1")));
    assert_distinct([
        with([first, second], (1, 2), [Order::Wait, follow.clone()]),
        with([second, first], (1, 2), [Order::Wait, follow.clone()]),
        with([position(2.0, 1.0), second], (1, 2), [Order::Wait, follow.clone()]),
        with([position(3.0, 2.0), position(1.0, 4.0)], (1, 2), [Order::Wait, follow.clone()]),
        with([first, second], (2, 1), [Order::Wait, follow.clone()]),
        with([first, second], (1, 2), [follow, Order::Wait]),
    ]);
}

#[test]
fn changes_that_add_up_to_nothing_do_not_cancel() {
    let mut game = Context::<Game>::new();
    let entities = game.spawn_batch((0..4).map(|_| Health(0)));
    assert_distinct((0..12 * 12 * 12).map(|number| {
        let changes = [number % 12, number / 12 % 12, number / 144];
        let all = changes.into_iter().chain([-changes.iter().sum::<i32>()]);
        all.zip(&entities).for_each(|(health, &entity)| game.replace(entity, Health(health)));
        game.checksum()
    }));
}

#[test]
fn each_bit_of_a_value_changes_about_half_the_bits_of_the_checksum() {
    checksum_of!(of: (u64, u32));
    for bit in 0..96 {
        let value = |bits: u128| of((bits as u64, (bits >> 64) as u32));
        let changed: u32 = (0..32).map(|base| (value(base << 3) ^ value(base << 3 ^ 1 << bit)).count_ones()).sum();
        assert!((27 * 32..37 * 32).contains(&changed), "bit {bit}: {changed}");
    }
}

#[test]
fn one_change_to_many_entities_never_changes_the_checksum_by_the_same_amount() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Wide(u64);
    context!(Many: Wide);
    let mut many = Context::<Many>::new();
    let entities = many.spawn_batch((0..64).map(|_| Wide(0)));
    let unchanged = many.checksum();
    assert_distinct((0..64 * 64).flat_map(|number| {
        many.replace(entities[number / 64], Wide(1 << (number % 64)));
        let changed = many.checksum();
        many.replace(entities[number / 64], Wide(0));
        [changed.wrapping_sub(unchanged), unchanged.wrapping_sub(changed)]
    }));
}

#[test]
fn a_value_has_the_same_hash_in_a_full_block_as_alone() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Body(f32, f64, i8, Option<u16>);
    context!(Crowd: Body);
    let body = |float: f32| Body(float, float.into(), float as i8, (float > 0.0).then_some(7));
    let mut crowd = Context::<Crowd>::new();
    let entities = crowd.spawn_batch((0..128).map(|number| body(number as f32)));
    // It hashes only what has changed.
    let mut timeline = Timeline::new(&mut crowd).with_checksums();
    for (&entity, float) in entities.iter().step_by(20).zip([f32::NAN, -f32::NAN, f32::INFINITY, -0.0, -1.5]) {
        crowd.replace(entity, body(float));
        timeline.commit(&mut crowd);
        assert_eq!(timeline.checksum(timeline.frame()), Some(crowd.checksum()));
    }
}

#[test]
fn the_generations_of_free_numbers_count_one_by_one() {
    let with = |generations: &str| {
        loaded::<Context<Game>>(game_with(&format!(r#""entities": [], "generations": {generations}"#))).checksum()
    };
    assert_eq!(with("[[64, 0]]"), with("[]"));
    assert_distinct(
        ["[]", "[1, 2]", "[2, 1]", "[1, 0, 0, 1]", "[0, 1, 1]", "[[64, 1]]", "[[64, 0], [64, 1]]"].map(with),
    );
}

#[test]
fn a_hash_map_that_serializes_as_a_list_differs_only_in_order_unless_it_brings_its_own_hash() {
    #[derive(Component, Clone, Debug, Serialize, Deserialize)]
    struct Plain(Vec<(u8, u8)>);
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(checksum = Own::checksum)]
    struct Own(Vec<(u8, u8)>);
    impl Own {
        fn checksum(&self) -> u64 {
            self.0.iter().map(ferritas::save::hash).fold(0, u64::wrapping_add)
        }
    }
    context!(Shop: Plain, Own);
    #[derive(Contexts)]
    struct Town(Context<Shop>, #[contexts(state, checksum = Own::checksum)] Own);
    let town = |plain: [(u8, u8); 2], own: [(u8, u8); 2], state: [(u8, u8); 2]| {
        let mut town = Town(Context::new(), Own(state.into()));
        town.0.spawn((Plain(plain.into()), Own(own.into())));
        town
    };
    let (stock, reversed, other) = ([(1, 2), (3, 4)], [(3, 4), (1, 2)], [(1, 2), (3, 5)]);
    let (left, same) = (town(stock, stock, stock), town(stock, reversed, reversed));
    assert_eq!((left.checksum(), left.diff(&same).is_empty()), (same.checksum(), true));
    let others =
        [town(reversed, stock, stock), town(other, stock, stock), town(stock, other, stock), town(stock, stock, other)];
    assert_distinct(others.iter().chain([&left]).map(Persist::checksum));
    let diffs = others.map(|right| left.diff(&right).differences()[0].to_string());
    assert!(diffs[0].contains("Plain: differs only in order") && diffs[0].contains("#[component(checksum = "));
    assert!(diffs[1..].iter().all(|diff| !diff.contains("order")), "{diffs:?}");
}

#[test]
fn collectors_views_services_and_capacity_do_not_count() {
    let (mut world, mut wounds) = sample();
    wounds.drain(&mut world.game);
    world.game.add(entity("64v1"), Sprite(5));
    world.game.retain(entity("64v1"), "camera");
    world.game.reserve::<Position>(1000);
    world.volume = 3;
    assert_eq!(world.checksum(), sample().0.checksum());
    assert!(world.diff(&sample().0).is_empty());
}

#[test]
fn the_order_of_declaration_and_unused_components_do_not_count() {
    let mut game = Context::<Game>::new();
    game.spawn((Health(1), Team(2), Sprite(3)));
    let checksum = game.checksum();
    {
        context!(Game: Team, Health);
        let mut server = Context::<Game>::new();
        server.spawn((Team(2), Health(1)));
        assert_eq!(server.checksum(), checksum);
    }
}

#[test]
fn all_nans_are_one_value_and_the_two_zeros_are_two() {
    checksum_of!(of: (f32, f64));
    assert_eq!(of((f32::NAN, f64::NAN)), of((f32::from_bits(0xffc0_0001), -f64::NAN)));
    assert_distinct([(f32::NAN, 0.0), (f32::INFINITY, 0.0), (0.0, 0.0), (-0.0, 0.0), (0.0, -0.0)].map(of));
}

#[test]
fn a_usize_counts_as_64_bits_on_every_machine() {
    checksum_of!(native: (usize, isize));
    checksum_of!(wide: (u64, i64));
    assert_eq!(native((7, -7)), wide((7, -7)));
}

#[test]
fn the_order_within_a_hash_map_does_not_count_but_the_pairs_do() {
    checksum_of!(of: HashMap<u32, u32>);
    let squares = |number: u32| (number, number * number);
    assert_eq!(of((0..100).map(squares).collect()), of((0..100).rev().map(squares).collect()));
    assert_distinct([of([(1, 2), (3, 4)].into()), of([(1, 4), (3, 2)].into()), of([(2, 1), (4, 3)].into())]);
}

#[test]
fn the_order_within_a_hash_set_does_not_count_wherever_the_set_is() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Seen {
        Rooms { nested: Vec<Option<HashSet<u32>>> },
    }
    #[derive(Serialize, Deserialize)]
    struct Mapped(#[serde(serialize_with = "copied")] HashSet<u32>);
    fn copied<S: Serializer>(set: &HashSet<u32>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(set.iter().copied())
    }
    checksum_of!(of: (HashSet<u32>, Seen, Mapped));
    let set = |end: u32| (0..end).collect::<HashSet<_>>();
    let all = |end| of((set(end), Seen::Rooms { nested: vec![Some(set(end))] }, Mapped(set(end))));
    assert_eq!(all(100), all(100));
    assert_ne!(all(100), all(101));
}

#[test]
fn the_order_within_a_list_counts_also_if_it_is_a_list_of_hash_sets() {
    checksum_of!(of: Vec<HashSet<u8>>);
    assert_ne!(of(vec![[1].into(), [2].into()]), of(vec![[2].into(), [1].into()]));
}

#[test]
fn the_order_within_a_boxed_slice_of_hash_maps_counts() {
    checksum_of!(of: Box<[HashMap<String, u32>]>);
    let map = |number| HashMap::from([("key".to_owned(), number)]);
    assert_ne!(of([map(1), map(2)].into()), of([map(2), map(1)].into()));
}

#[test]
fn the_order_within_an_index_map_or_an_index_set_counts() {
    checksum_of!(maps: indexmap::IndexMap<u8, u8>);
    checksum_of!(sets: indexmap::IndexSet<u8>);
    assert_ne!(maps([(1, 0), (2, 0)].into()), maps([(2, 0), (1, 0)].into()));
    assert_ne!(sets([1, 2].into()), sets([2, 1].into()));
}

#[test]
fn values_that_differ_only_in_their_boundaries_differ() {
    #[derive(Serialize, Deserialize)]
    struct Sparse(#[serde(skip_serializing_if = "Option::is_none")] Option<u8>, Vec<Vec<u8>>);
    #[derive(Serialize, Deserialize)]
    struct Pair {
        #[serde(skip_serializing_if = "Option::is_none")]
        left: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        right: Option<u8>,
    }
    checksum_of!(texts: (String, String));
    checksum_of!(lists: Sparse);
    checksum_of!(options: Option<Option<Result<u8, u8>>>);
    checksum_of!(pairs: Pair);
    assert_ne!(texts(("ab".into(), "c".into())), texts(("a".into(), "bc".into())));
    assert_ne!(lists(Sparse(None, vec![vec![1], vec![]])), lists(Sparse(None, vec![vec![], vec![1]])));
    assert_distinct([None, Some(None), Some(Some(Ok(1))), Some(Some(Err(1)))].map(options));
    assert_ne!(pairs(Pair { left: Some(1), right: None }), pairs(Pair { left: None, right: Some(1) }));
}

#[test]
fn a_value_that_fails_to_serialize_is_named_and_equals_nothing() {
    #[derive(Component, Serialize, Deserialize)]
    enum Link {
        #[serde(skip)]
        Open,
    }
    context!(Net: Link);
    let mut net = Context::<Net>::new();
    net.spawn(Link::Open);
    let error = net.try_checksum().unwrap_err();
    assert_error(&error, ErrorKind::Unsavable, &["cannot take a checksum: Net entity 0v1, Link: ", "Link::Open"]);
    assert_eq!((error.component(), net.diff(&net).differences().len()), (Some("Link"), 1));
}
