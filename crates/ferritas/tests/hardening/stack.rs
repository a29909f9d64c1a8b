//! Large components on a small stack. A debug build has a copy of a value for every call that it is passed through.

use ferritas::prelude::*;

/// That of the main thread on Windows.
const STACK: usize = 1 << 20;
const TILES: usize = 64 << 10;

#[derive(Component, Clone)]
struct Map([u8; TILES]);

#[derive(Component, Clone)]
#[component(unique)]
struct Atlas([u8; TILES]);

#[derive(Component, Clone)]
struct Id(#[component(primary_index)] u32);

#[derive(Component, Clone)]
#[expect(dead_code, reason = "it is only ever stored")]
struct Depth(u32);

#[derive(Component, Clone)]
struct Lit;

context!(Level: Map, Atlas, Id, Depth, Lit);

type Game = Context<Level>;

/// Runs `scene` with and without a watcher, and expects it to leave one map, full of sevens.
fn assert_fits(scene: fn(&mut Game)) {
    for watched in [false, true] {
        let mut game = Game::new();
        let _keeper = watched.then(|| Collector::new(&mut game, Matcher::all_of::<Map>().added().keep::<Map>()));
        std::thread::scope(|scope| {
            std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || scene(&mut game)).unwrap();
        });
        let last_tiles: Vec<_> = game.read::<&Map>().map(|map| map.0[TILES - 1]).collect();
        assert_eq!(last_tiles, [7]);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_large_component_is_spawned_with_small_ones() {
    assert_fits(|game| _ = game.spawn((Map([7; TILES]), Depth(1), Lit)));
    assert_fits(|game| _ = game.spawn((Depth(1), Id(1), Lit, Map([7; TILES]))));
    assert_fits(|game| _ = game.spawn((Id(1), (Lit, (Map([7; TILES]), Depth(1))))));
    assert_fits(|game| _ = game.build().with(Depth(1)).with_map([7; TILES]).spawn());
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_large_component_is_spawned_in_a_batch() {
    assert_fits(|game| _ = game.spawn_batch((0..1).map(|depth| (Map([7; TILES]), Depth(depth), Lit))));
    assert_fits(|game| _ = game.spawn_batch((0..1).map(|id| (Map([7; TILES]), Id(id), Depth(1), Lit))));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_large_component_is_added_and_replaced() {
    assert_fits(|game| {
        let level = game.create();
        game.add(level, Map([1; TILES]));
        game.replace(level, Map([7; TILES]));
    });
    assert_fits(|game| {
        let level = game.create();
        game.entity_mut(level).replace_map([7; TILES]);
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_large_component_is_taken_and_removed() {
    assert_fits(|game| {
        let levels = [1, 7].map(|tile| game.spawn(Map([tile; TILES])));
        assert_eq!(game.take::<Map>(levels[0]).0[0], 1);
    });
    assert_fits(|game| {
        let levels = [1, 7].map(|tile| game.spawn(Map([tile; TILES])));
        game.remove::<Map>(levels[0]);
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_large_unique_component_is_set_and_replaced() {
    assert_fits(|game| {
        let [_, level] = [1, 7].map(|tile| game.replace_unique(Atlas([tile; TILES])));
        let mut unfold = || game.add(level, Map(game.unique::<Atlas>().unwrap().0));
        unfold();
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_large_component_is_queued_in_the_inbox() {
    assert_fits(|game| {
        game.inbox().spawn((Map([7; TILES]), Id(1), Depth(1), Lit));
        game.apply_inbox();
    });
    assert_fits(|game| {
        let level = game.create();
        game.inbox().replace(level, Map([7; TILES]));
        game.apply_inbox();
    });
    assert_fits(|game| {
        let queue = |game: &mut Game| game.inbox().spawn((Map([7; TILES]), Id(1), Depth(1), Lit));
        Feature::new("game").with_fn("queue", queue).tick(game);
        game.apply_inbox();
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_large_component_is_queued_by_a_handler() {
    assert_fits(|game| {
        let lit = game.group(Matcher::all_of::<Lit>().none_of::<Map>());
        game.on(On::Entered(lit), |_, _, edits| edits.spawn((Map([7; TILES]), Id(1), Depth(1), Lit)));
        game.spawn(Lit);
    });
    assert_fits(|game| {
        let lit = game.group(Matcher::all_of::<Lit>());
        game.on(On::Entered(lit), |_, event, edits| edits.replace(event.entity(), Map([7; TILES])));
        game.spawn((Map([1; TILES]), Depth(1), Lit));
    });
}
