//! A world costs what it holds, however many shapes it has and however large it once was.

use allocation_counter::measure;
use ferritas::EntityBuilder;
use ferritas::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Body([u32; 16]);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Number(u32);

macro_rules! crowd {
    ($($flag:ident $value:ident)*) => {
        $(
            #[derive(Component, Clone, Copy)]
            #[component(no_accessors)]
            struct $flag;

            #[derive(Component, Clone, Copy)]
            #[component(no_accessors)]
            #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
            #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "it is only ever stored"))]
            struct $value(u8);
        )*
        context!(Crowd: Body, Number, $($flag, $value),*);

        const FLAGS: &[Part] = &[$(|builder| builder.with($flag)),*];
        const VALUES: &[Part] = &[$(|builder| builder.with($value(1))),*];
    };
}
crowd!(F0 V0 F1 V1 F2 V2 F3 V3 F4 V4 F5 V5 F6 V6 F7 V7 F8 V8 F9 V9 F10 V10 F11 V11 F12 V12 F13 V13 F14 V14 F15 V15);

type Game = Context<Crowd>;
type Part = for<'a> fn(EntityBuilder<'a, Crowd>) -> EntityBuilder<'a, Crowd>;

/// Spawns entities that each have a random subset of `parts`.
fn spawn_varied(game: &mut Game, count: usize, parts: &[Part], seed: u64) -> Vec<Entity<Crowd>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let spawn = |_| {
        let chosen = parts.iter().filter(|_| random.bool());
        chosen.fold(game.build().with(Body([0; 16])), |builder, part| part(builder)).spawn()
    };
    (0..count).map(spawn).collect()
}

#[test]
fn rare_shapes_share_blocks_before_and_after_a_pack() {
    for (parts, spare_blocks) in [(FLAGS, 100), (VALUES, 200)] {
        let mut game = Game::new();
        spawn_varied(&mut game, 12_800, parts, 1);
        assert!(game.inspect().occupancy().blocks() < 200 + spare_blocks, "{:?}", game.inspect().occupancy());
        (0..50).for_each(|_| _ = ferritas::pack_some(&mut game, 50));
        ferritas::pack(&mut game);
        assert!(game.inspect().occupancy().blocks() < 200 + spare_blocks, "{:?}", game.inspect().occupancy());
        assert_eq!(ferritas::pack(&mut game), 0);
    }
}

#[test]
fn a_common_shape_that_comes_after_many_rare_ones_keeps_to_its_own_blocks() {
    let mut game = Game::new();
    spawn_varied(&mut game, 1_000, FLAGS, 1);
    for round in 0..640 {
        spawn_varied(&mut game, 1, FLAGS, round);
        game.spawn_batch([Number(0); 10]);
    }
    assert_eq!(game.inspect().occupancy_of(&Matcher::all_of::<Number>()).blocks(), 100);
}

#[test]
fn rare_shapes_get_the_same_handles_after_a_restore_or_a_load() {
    let mut game = Game::new();
    let first = spawn_varied(&mut game, 1_000, VALUES, 1);
    first.iter().step_by(3).for_each(|&entity| game.destroy(entity));
    let snapshot = game.snapshot();
    let expected = spawn_varied(&mut game, 1_000, VALUES, 2);
    game.restore(&snapshot);
    #[cfg(feature = "serde")]
    assert_eq!(spawn_varied(&mut reloaded(&game).0, 1_000, VALUES, 2), expected);
    assert_eq!(spawn_varied(&mut game, 1_000, VALUES, 2), expected);
}

/// A copy by way of a save, and the size of that.
#[cfg(feature = "serde")]
fn reloaded(game: &Game) -> (Game, usize) {
    let (options, mut copy) = (ferritas::save::Options::new(), Game::new());
    let bytes = options.to_bytes(game).unwrap();
    options.read(&mut copy, &bytes[..]).unwrap();
    (copy, bytes.len())
}

const BLOCKS: usize = 2_000;
/// A block that is in use takes over 1,000.
const BYTES_PER_EMPTY_BLOCK: usize = 40;

/// Leaves those for which `survives` says so of `BLOCKS` full blocks. Returns every handle.
fn collapse(game: &mut Game, survives: fn(usize) -> bool) -> Vec<Entity<Crowd>> {
    let entities = game.spawn_batch((0..BLOCKS as u32 * 64).map(Number));
    entities.iter().enumerate().filter(|&(nth, _)| !survives(nth)).for_each(|(_, &entity)| game.destroy(entity));
    entities
}

fn bytes_of<T>(make: impl FnOnce() -> T) -> (T, usize) {
    let (mut make, mut made) = (Some(make), None);
    let bytes = measure(|| made = make.take().map(|make| make())).bytes_current;
    (made.unwrap(), bytes as usize)
}

#[test]
fn empty_blocks_cost_a_few_bytes_in_a_shrunk_world_its_snapshots_and_its_saves() {
    let survivors: [fn(usize) -> bool; 3] = [|nth| nth < 10, |nth| nth % 12_800 == 7, |nth| nth >= BLOCKS * 64 - 10];
    for survives in survivors {
        let limit = BLOCKS * BYTES_PER_EMPTY_BLOCK + 30_000;
        let ((game, entities), bytes) = bytes_of(|| {
            let mut game = Game::new();
            let entities = collapse(&mut game, survives);
            game.shrink_to_fit();
            (game, entities)
        });
        let empty = bytes_of(Game::new).1;
        assert!(bytes - size_of_val(&entities[..]) - empty < limit, "{bytes}");
        assert!(bytes_of(|| game.snapshot()).1 < limit);
        #[cfg(feature = "serde")]
        {
            let ((copy, file), bytes) = bytes_of(|| reloaded(&game));
            assert!(file < 1_000 && bytes - empty < 2 * limit, "{file} {bytes}");
            assert_eq!(copy.checksum(), game.checksum());
        }
        for (nth, &entity) in entities.iter().enumerate() {
            assert_eq!(game.get(entity), survives(nth).then_some(&Number(nth as u32)));
        }
    }
}

#[test]
fn a_shrink_changes_no_checksum_and_no_later_handle_and_old_ones_stay_dead() {
    let [shrunk, plain] = [true, false].map(|shrinks| {
        let (mut game, mut random, mut issued) = (Game::new(), fastrand::Rng::with_seed(1), Vec::new());
        for round in 0..12 {
            issued.extend(game.spawn_batch((0..random.u32(..3_000)).map(Number)));
            let spared = random.usize(1..400);
            let entities: Vec<_> = game.entities().collect();
            entities.into_iter().filter(|_| random.usize(..spared) != 0).for_each(|entity| game.destroy(entity));
            if round > 6 {
                ferritas::pack_some(&mut game, 20);
            }
            if shrinks {
                game.shrink_to_fit();
            }
        }
        let alive: Vec<_> = issued.iter().filter(|&&entity| game.contains(entity)).collect();
        assert_eq!((alive.len(), std::collections::BTreeSet::from_iter(&issued).len()), (game.len(), issued.len()));
        (game, issued)
    });
    assert_eq!(shrunk.1, plain.1);
    #[cfg(feature = "serde")]
    assert_eq!(shrunk.0.checksum(), plain.0.checksum());
}

#[test]
fn a_pack_gives_back_the_blocks_that_a_few_survivors_hold() {
    let ((game, entities), bytes) = bytes_of(|| {
        let mut game = Game::new();
        let entities = collapse(&mut game, |nth| nth % 64 == 0);
        #[cfg(feature = "serde")]
        let checksum = game.checksum();
        ferritas::pack(&mut game);
        #[cfg(feature = "serde")]
        assert_eq!(game.checksum(), checksum);
        (game, entities)
    });
    let bytes = bytes - size_of_val(&entities[..]);
    assert!(bytes < game.len() * 200, "{bytes}");
    assert!(entities.iter().enumerate().all(|(nth, &entity)| game.contains(entity) == (nth % 64 == 0)));
}
