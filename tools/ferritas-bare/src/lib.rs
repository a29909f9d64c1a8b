//! A game without `std`. It has a panic handler of its own, so it fails to build if anything pulls `std` in.
//!
//! It is empty on other targets, where it shares its dependencies with crates that turn `std` on.
#![cfg(target_family = "wasm")]
#![no_std]

use ferritas::prefab::Prefabs;
use ferritas::prelude::*;
use ferritas::save::Options;
use ferritas::stage::{Query, Stage};
use ferritas::timeline::Timeline;
use serde::{Deserialize, Serialize};

#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Fuse(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation(acyclic, on_target_destroyed = destroy))]
struct ChildOf(Entity<Game>);

#[derive(Component)]
#[component(cleanup = destroy)]
struct Exploded;

context!(Game: Fuse, ChildOf, Exploded);

fn burn(mut fuses: Query<Game, &mut Fuse>) {
    fuses.for_each(|fuse| fuse.0 -= 1);
}

fn explode(game: &mut Context<Game>, burnt: Batch<Game>) {
    burnt.walk(game, |game, bomb| {
        let is_due = game.entity(bomb).fuse().0 == 0;
        game.entity_mut(bomb).set_exploded(is_due);
    });
}

#[allow(unsafe_code, reason = "the host calls it by this name")]
#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let mut game = Context::<Game>::new();
    let mut systems = Feature::new("game").with(Stage::<Context<Game>>::new("fuses").with(burn)).with(Reactive::new(
        &mut game,
        Matcher::all_of::<Fuse>().updated(),
        explode,
    ));
    let mut prefabs = Prefabs::new().with_children(ChildOf);
    prefabs.load_bytes("bombs", "{ bomb: { Fuse: 2, children: [{ Fuse: 9 }] } }").expect("the prefab is valid");
    prefabs.spawn(&mut game, "bomb");

    let mut timeline = Timeline::new(&mut game).with_checksums();
    for _ in 0..2 {
        systems.tick(&mut game);
        timeline.commit(&mut game);
    }
    assert!(game.is_empty());
    let save = Options::new().to_bytes(&game).expect("the game can be saved");

    timeline.seek(&mut game, 1);
    assert_eq!((game.len(), Some(game.checksum())), (2, timeline.checksum(1)));
    Options::new().load_bytes(&mut game, &save).expect("the save loads");
    assert_eq!(Some(game.checksum()), timeline.checksum(2));
    0
}
