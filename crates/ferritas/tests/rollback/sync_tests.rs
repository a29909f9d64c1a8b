use std::collections::HashMap;

use ferritas::prelude::*;
use ferritas::stage::{Commands, Query, Sender, Stage, named};
use ferritas::sync_test::{Desync, SyncTest};
use ferritas::timeline::Timeline;

use crate::support::*;

fn first_desync<W: Contexts>(mut systems: Feature<W>, world: &mut W) -> Desync {
    let mut test = SyncTest::new(world);
    (0..10).try_for_each(|_| test.tick(&mut systems, world)).unwrap_err()
}

/// Has nested features, a paused system, a reactive one, messages and cleanups.
fn sound_game(world: &mut World) -> Feature<World> {
    let note = |world: &mut World, moved: Batch<Game>| world.log.push(moved.len() as u32);
    let physics = Feature::<Context<Game>>::new("physics")
        .with(on_initialize(|game: &mut Context<Game>| _ = game.spawn(Position(0))))
        .with_fn("move", |game| game.query::<&mut Position>().for_each(|position| position.0 += 1))
        .with_fn("paused", Context::destroy_all)
        .with_fn("spawn", |game| _ = game.spawn_batch([Position(0)]));
    let mut systems = feature()
        .with(Reactive::new(&mut world.game, Matcher::all_of::<Position>().added(), note))
        .with(on_cleanup(|world: &mut World| world.log.extend(world.hits.read("log"))))
        .with(physics)
        .with_fn("send", |world| world.hits.send(world.game.spawn(Dead).to_bits() as u32));
    systems.set_paused("paused", true);
    systems
}

#[test]
fn a_deterministic_game_passes_and_ends_as_it_does_with_plain_ticks() {
    for with_snapshots in [false, true] {
        let (mut tested, mut plain) = (World::default(), World::default());
        let [mut tested_systems, mut plain_systems] = [&mut tested, &mut plain].map(sound_game);
        let mut test = SyncTest::new(&mut tested);
        test = if with_snapshots { test.with_snapshots() } else { test };
        for tag in 0..10 {
            [&tested, &plain].iter().for_each(|world| world.game.inbox().spawn(Tag(tag)));
            test.tick(&mut tested_systems, &mut tested).unwrap();
            plain_systems.tick(&mut plain);
        }
        assert!(tested.diff(&plain).is_empty() && tested.game.len() == 21, "{}", tested.diff(&plain));
    }
}

#[test]
fn a_world_under_test_can_be_on_a_timeline_as_well() {
    let mut world = World::default();
    let mut systems = sound_game(&mut world);
    let (mut timeline, mut test) = (Timeline::new(&mut world), SyncTest::new(&mut world));
    let checksums = [(); 4].map(|()| {
        test.tick(&mut systems, &mut world).unwrap();
        timeline.commit(&mut world);
        world.checksum()
    });
    timeline.seek(&mut world, 2);
    test.tick(&mut systems, &mut world).unwrap();
    assert_eq!(world.checksum(), checksums[2]);
}

#[test]
fn a_counter_in_a_closure_is_named_with_the_entity_the_component_and_both_values() {
    let (mut world, mut calls) = (World::default(), 0);
    let hero = world.game.spawn(Health(0));
    let rules = Feature::<Context<Game>>::new("rules").with_fn("innocent", |game| _ = game.create()).with_fn(
        "count",
        move |game| {
            calls += 1;
            game.replace(hero, Health(calls.max(3)));
        },
    );
    let victim = move |world: &mut World| world.log.push(world.game.entity(hero).health().0 as u32);
    let desync = first_desync(feature().with(rules).with(victim), &mut world);

    assert_eq!((desync.tick(), desync.system()), (2, Some("game/rules/count")));
    let [difference] = desync.diff().unwrap().differences() else { panic!("{desync}") };
    assert_eq!((difference.entity(), difference.component()), (Some(hero), Some("Health")));
    let text = "tick 2 failed the sync test: `execute` of the system `game/rules/count` wrote something else when it ran \
                again.\nGame entity 0v1, Health: Health(3) != Health(4)\n";
    assert!(desync.to_string().starts_with(text), "{desync}");
    assert_eq!(world.log, [3, 4]);
}

#[test]
fn iterating_a_hash_map_that_a_system_builds_is_named() {
    let spawn = |world: &mut World| {
        let tags: HashMap<u32, Tag> = (0..30).map(|tag| (tag, Tag(tag))).collect();
        world.game.spawn_batch(tags.into_values());
    };
    let desync = first_desync(feature().with(spawn.named("spawn")), &mut World::default());
    assert_eq!(desync.system(), Some("game/spawn"));
    assert_eq!(desync.diff().unwrap().differences()[0].component(), Some("Tag"));
}

#[test]
fn iterating_a_hash_map_that_is_state_is_named() {
    #[derive(Contexts)]
    struct Mapped {
        game: Context<Game>,
        #[contexts(state)]
        tags: HashMap<u32, Tag>,
    }

    let mut world = Mapped { game: Context::new(), tags: (0..30).map(|tag| (tag, Tag(tag))).collect() };
    let spawn = |world: &mut Mapped| _ = world.game.spawn_batch(world.tags.values().copied());
    assert_eq!(first_desync(Feature::new("game").with(spawn.named("spawn")), &mut world).system(), Some("game/spawn"));
}

#[test]
fn the_same_writes_in_another_order_are_named_if_a_reactive_system_will_see_that() {
    let mut world = World::default();
    let units = world.game.spawn_batch((0..30).map(Health));
    let heal = move |world: &mut World| {
        let shuffled: HashMap<_, _> = units.iter().map(|&unit| (unit, Health(1))).collect();
        shuffled.into_iter().for_each(|(unit, health)| world.game.replace(unit, health));
    };
    let react = Reactive::new(&mut world.game, Matcher::all_of::<Health>().added(), |_: &mut World, _| ());
    let desync = first_desync(feature().with(react.named("react")).with(heal.named("heal")), &mut world);
    assert_eq!(desync.system(), Some("game/heal"));
    assert!(desync.to_string().contains("Game collector `react`, pending entity number"), "{desync}");
}

#[test]
fn a_system_that_queues_another_edit_is_named() {
    let mut calls = 0;
    let queue = move |game: &mut Context<Game>| {
        calls += 1;
        game.inbox().spawn(Tag(calls));
    };
    let desync = first_desync(feature().with(queue.named("queue")), &mut World::default());
    assert_eq!(desync.system(), Some("game/queue"));
    assert!(desync.to_string().contains("Game inbox, edit number 1: spawn [Tag(1)] != spawn [Tag(2)]"), "{desync}");
}

#[test]
fn systems_that_retain_release_and_queue_pass() {
    let mut world = World::default();
    let hero = world.game.create();
    world.game.retain(hero, "setup");
    let mut systems = feature().with_fn("pass on", move |World { game, .. }| {
        let [old, new] = if game.owners(hero).eq(["setup"]) { ["setup", "quest"] } else { ["quest", "setup"] };
        game.release(hero, old);
        game.retain(hero, new);
        game.inbox().spawn(Shield);
    });
    let mut test = SyncTest::new(&mut world);
    (0..3).for_each(|_| test.tick(&mut systems, &mut world).unwrap());
    assert_eq!((world.game.owners(hero).collect::<Vec<_>>(), world.game.len()), (vec!["quest"], 3));
}

#[test]
fn a_listener_that_changes_the_simulation_is_found() {
    let mut world = World::default();
    world.game.listen::<Health>().added(|world: &mut World, hero, _| world.game.set::<Shield>(hero, true));
    let desync = first_desync(feature().with_fn("spawn", |world| _ = world.game.spawn(Health(1))), &mut world);
    assert_eq!(desync.system(), None);
    assert!(desync.to_string().contains("a listener changed the simulation"), "{desync}");
}

#[test]
fn a_cleanup_system_is_named_with_its_phase() {
    let mut calls = 0;
    let count = on_cleanup(move |world: &mut World| {
        calls += 1;
        world.log.push(calls);
    });
    let desync = first_desync(feature().with(count.named("count")), &mut World::default());
    assert!(desync.to_string().contains("`cleanup` of the system `game/count`"), "{desync}");
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_system_that_panics_leaves_the_others_running() {
    let (mut world, mut armed) = (World::default(), true);
    let mut systems = feature()
        .with_fn("panic", move |_| assert!(!std::mem::take(&mut armed)))
        .with_fn("log", |world| world.log.push(1));
    let mut test = SyncTest::new(&mut world);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test.tick(&mut systems, &mut world))).is_err());
    systems.tick(&mut world);
    assert_eq!(world.log, [1]);
}

/// Each member counts its calls if its number is `faulty`, and else does the same every time.
fn staged(faulty: Option<usize>) -> Feature<World> {
    let counter = |member| {
        let mut calls = 0;
        move || {
            calls += i32::from(faulty == Some(member));
            calls
        }
    };
    let [mut spawns, mut moves, mut sends] = [0, 1, 2].map(counter);
    let stage = Stage::<World>::new("stage")
        .with(named("spawn", move |mut commands: Commands<Game>| commands.spawn(Position(spawns()))))
        .with(named("paused", |mut commands: Commands<Game>| commands.spawn(Shield)))
        .with(named("move", move |mut all: Query<Game, &mut Position>| {
            let step = moves() + 1;
            all.for_each(|position| position.0 += step);
        }))
        .with(named("send", move |mut hits: Sender<u32>| hits.send(sends() as u32)));
    let mut systems = feature().with(stage).with_fn("log", |world| world.log.extend(world.hits.read("log")));
    systems.set_paused("paused", true);
    systems
}

#[test]
fn the_member_of_a_stage_is_named_for_what_it_queues_writes_or_sends() {
    for (member, name) in ["spawn", "move", "send"].into_iter().enumerate() {
        let desync = first_desync(staged(Some(member)), &mut World::default());
        assert_eq!(desync.system(), Some(&*format!("game/stage/{name}")));
    }
}

#[test]
fn a_stage_does_the_same_under_test_as_in_plain_ticks_and_runs_whole_afterwards() {
    let [(mut tested, mut tested_systems), (mut plain, mut plain_systems)] =
        [(); 2].map(|()| (World::default(), staged(None)));
    let mut test = SyncTest::new(&mut tested);
    (0..3).for_each(|_| test.tick(&mut tested_systems, &mut tested).unwrap());
    tested_systems.tick(&mut tested);
    (0..4).for_each(|_| plain_systems.tick(&mut plain));
    assert_eq!((tested.checksum(), tested.game.len()), (plain.checksum(), 4));
}
