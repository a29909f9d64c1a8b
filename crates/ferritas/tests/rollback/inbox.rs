use ferritas::prelude::*;
use ferritas::save::{self, Format, Options};
use ferritas::timeline::Timeline;
use ferritas::{ErrorKind, Inbox};

use crate::support::*;

/// A hero with 100. In the first tick, a late system queues a blow of 10 for an early one.
fn ambush() -> (World, Feature<World>) {
    let mut world = World::default();
    let hero = world.game.spawn(Health(100));
    let hurt = move |game: &mut Context<Game>| {
        let blows: u32 = game.read::<(&Tag, &Dead)>().map(|(blow, _)| blow.0).sum();
        game.modify(hero, |health: &mut Health| health.0 -= blows as i32);
    };
    let strike = |world: &mut World| {
        world.log.push(0);
        if world.log.len() == 1 {
            world.game.inbox().spawn((Tag(10), Dead));
        }
    };
    (world, feature().with(hurt).with(strike))
}

fn health_after(ticks: usize, systems: &mut Feature<World>, world: &mut World) -> i32 {
    (0..ticks).for_each(|_| systems.tick(world));
    world.game.read::<&Health>().next().unwrap().0
}

#[test]
fn what_a_system_has_queued_comes_back_with_a_restore_to_just_after_it() {
    let (mut world, mut systems) = ambush();
    systems.tick(&mut world);
    let after = world.snapshot();
    for _ in 0..2 {
        assert_eq!(health_after(2, &mut systems, &mut world), 90);
        world.restore(&after);
    }
    world.restore(&after.clone());
    assert_eq!(health_after(2, &mut systems, &mut world), 90);
}

#[test]
fn what_a_system_has_queued_goes_with_a_restore_to_before_it() {
    let (mut world, mut systems) = ambush();
    let before = world.snapshot();
    systems.tick(&mut world);
    world.restore(&before);
    assert_eq!(health_after(3, &mut systems, &mut world), 90);
}

#[test]
fn what_a_system_has_queued_is_in_each_frame_of_a_timeline() {
    let (mut world, mut systems) = ambush();
    let mut timeline = Timeline::new(&mut world);
    systems.tick(&mut world);
    timeline.commit(&mut world);
    for frame in [0, 1, 1, 0] {
        timeline.seek(&mut world, frame);
        assert_eq!(health_after(3, &mut systems, &mut world), 90);
    }
}

#[test]
fn what_a_system_has_queued_is_saved() {
    for format in [Format::Json, Format::Binary] {
        let ((mut world, mut systems), (mut copy, mut other_systems)) = (ambush(), ambush());
        systems.tick(&mut world);
        Options::new().read(&mut copy, saved(&world, format).as_slice()).unwrap();
        assert_eq!(health_after(2, &mut other_systems, &mut copy), 90);
    }
}

/// Runs `queue` as a system.
fn in_tick(game: &mut Context<Game>, queue: impl Fn(Inbox<Game>) + 'static) {
    Feature::<Context<Game>>::new("game").with_fn("queue", move |game| queue(game.inbox())).tick(game);
}

fn describe(game: &Context<Game>) -> Vec<String> {
    let mut entities: Vec<_> = game.entities().map(|entity| format!("{:?}", game.entity(entity))).collect();
    entities.sort();
    entities
}

#[test]
fn every_kind_of_edit_has_the_same_effect_from_outside_from_a_system_after_a_restore_and_after_a_load() {
    let start = || {
        let mut game = Context::<Game>::new();
        let entities = [0, 1].map(|tag| game.spawn((Tag(tag), Position(0))));
        (game, entities)
    };
    let (mut outside, [hero, orc]) = start();
    let queue = move |inbox: Inbox<Game>| {
        inbox.add(hero, Health(1));
        inbox.replace(hero, Health(2));
        inbox.set::<Shield>(hero, true);
        inbox.set::<Shield>(hero, true);
        inbox.set::<Dead>(hero, false);
        inbox.remove::<Tag>(hero);
        inbox.remove_if_present::<Position>(hero);
        inbox.remove_if_present::<Position>(hero);
        inbox.destroy(orc);
        inbox.add(orc, Health(3));
        inbox.spawn((Shield, Position(4)));
        inbox.spawn(());
    };
    queue(outside.inbox());
    outside.apply_inbox();
    assert_eq!(describe(&outside)[0], "Game entity 0 [Health(2), Shield]");

    let mut inside = start().0;
    in_tick(&mut inside, queue);
    let mut copies = [(); 3].map(|()| Context::<Game>::new());
    copies[0].restore(&inside.snapshot());
    Options::new().read(&mut copies[1], saved(&inside, Format::Json).as_slice()).unwrap();
    Options::new().read(&mut copies[2], saved(&inside, Format::Binary).as_slice()).unwrap();
    for mut game in copies.into_iter().chain([inside]) {
        game.apply_inbox();
        assert!(game.diff(&outside).is_empty(), "{}", game.diff(&outside));
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn what_other_threads_and_callbacks_queue_is_no_state_and_a_restore_keeps_it() {
    let mut game = Context::<Game>::new();
    let before = game.snapshot();
    in_tick(&mut game, |inbox| std::thread::spawn(move || inbox.spawn(Tag(1))).join().unwrap());
    game.inbox().run(|game| _ = game.spawn(Tag(2)));
    let waiting = game.snapshot();

    game.restore(&before);
    game.apply_inbox();
    assert_eq!(describe(&game), ["Game entity 0 [Tag(1)]", "Game entity 1 [Tag(2)]"]);
    game.restore(&waiting);
    game.apply_inbox();
    assert!(game.is_empty());
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn edits_of_systems_and_of_others_run_in_the_order_queued() {
    let mut game = Context::<Game>::new();
    in_tick(&mut game, |inbox| {
        inbox.spawn(Tag(0));
        std::thread::scope(|scope| _ = scope.spawn(|| inbox.spawn(Tag(1))));
        inbox.spawn(Tag(2));
    });
    game.apply_inbox();
    assert_eq!(describe(&game), [0, 1, 2].map(|n| format!("Game entity {n} [Tag({n})]")));
}

#[test]
fn a_closure_that_a_system_has_queued_runs_but_a_restore_and_a_save_say_that_they_lack_it() {
    let mut game = Context::<Game>::new();
    let (hero, before) = (game.spawn(Health(100)), game.snapshot());
    let queue = move |inbox: Inbox<Game>| inbox.modify(hero, |health: &mut Health| health.0 -= 10);
    in_tick(&mut game, queue);

    let (restore, save) = (game.try_restore(&game.snapshot()), Options::new().write(&game, Vec::new()));
    let (restore, save) = (restore.unwrap_err(), save.unwrap_err());
    assert_eq!((restore.kind(), save.kind()), (ErrorKind::QueuedClosure, save::ErrorKind::Unsavable));
    for text in [restore.to_string(), save.to_string()] {
        assert!(text.contains("queued a closure in the inbox, at ") && text.contains("inbox.rs:"), "{text}");
    }

    game.restore(&before);
    in_tick(&mut game, queue);
    game.apply_inbox();
    assert_eq!(game.entity(hero).health().0, 90);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn after_a_tick_that_panicked_edits_come_from_outside_again() {
    let mut game = Context::<Game>::new();
    let tick = std::panic::AssertUnwindSafe(|| in_tick(&mut game, |_| panic!("a system fails")));
    assert!(std::panic::catch_unwind(tick).is_err());
    let before = game.snapshot();
    game.inbox().spawn(Shield);
    game.restore(&before);
    game.apply_inbox();
    assert_eq!(game.len(), 1);
}

#[test]
fn the_transient_parts_of_an_edit_are_no_state() {
    #[derive(Component)]
    #[component(transient)]
    struct Sprite;
    context!(Scene: Tag, Sprite);

    let mut scene = Context::<Scene>::new();
    let hero = scene.create();
    let mut systems = Feature::<Context<Scene>>::new("scene").with_fn("queue", move |scene| {
        scene.inbox().add(hero, Sprite);
        scene.inbox().spawn((Tag(1), Sprite));
    });
    systems.tick(&mut scene);
    scene.restore(&scene.snapshot());
    scene.apply_inbox();
    assert_eq!(scene.read::<&Tag>().count(), 1);
    assert_eq!(scene.read::<(Entity<Scene>, &Sprite)>().map(|(entity, _)| entity).collect::<Vec<_>>(), [hero]);
}

#[test]
fn a_handler_can_queue_the_removal_of_what_may_be_gone() {
    let mut game = Context::<Game>::new();
    game.on(On::Created, |_, event, edits| (0..2).for_each(|_| edits.remove_if_present::<Tag>(event.entity())));
    game.spawn((Tag(1), Shield));
    assert_eq!(describe(&game), ["Game entity 0 [Shield]"]);
}

#[test]
fn a_system_that_queues_in_every_frame_allocates_nothing_nor_does_a_snapshot_of_that() {
    let (mut game, mut snapshot) = (Context::<Game>::new(), Default::default());
    let hero = game.create();
    let mut systems = Feature::<Context<Game>>::new("game").with_fn("queue", move |game| {
        game.inbox().spawn((Tag(1), Dead));
        game.inbox().replace(hero, Health(1));
        game.inbox().set::<Shield>(hero, true);
    });
    let mut frame = || {
        systems.tick(&mut game);
        game.snapshot_into(&mut snapshot);
    };
    (0..6).for_each(|_| frame());
    assert_eq!(allocation_counter::measure(frame).count_total, 0);
}

/// Loads a save whose inbox is `edits`, applies that, and describes the result.
fn load_inbox(edits: &str, options: &Options) -> Result<Vec<String>, save::Error> {
    let entities = r#"[{"id": "0v1", "components": {}}]"#;
    let file = format!(r#"{{"ferritas": 2, "contexts": {{"Game": {{"entities": {entities}, "inbox": [{edits}]}}}}}}"#);
    let mut game = Context::<Game>::new();
    options.load_bytes(&mut game, file.as_bytes())?;
    game.apply_inbox();
    Ok(describe(&game))
}

#[test]
fn a_saved_edit_that_makes_no_sense_is_refused() {
    for edit in [
        r#"{"edit": "explode", "id": "0v1"}"#,
        r#"{"edit": "add", "id": "0v1"}"#,
        r#"{"edit": "add", "id": "0v1", "components": {"Tag": 1, "Health": 1}}"#,
        r#"{"edit": "set", "id": "0v1", "component": "Health"}"#,
        r#"{"edit": "destroy"}"#,
        r#"{"id": "0v1"}"#,
    ] {
        assert_eq!(load_inbox(edit, &Options::new()).unwrap_err().kind(), save::ErrorKind::Malformed, "{edit}");
    }
}

#[test]
fn saved_edits_are_migrated_and_lose_the_components_that_are_skipped() {
    let edits = r#"{"edit": "add", "id": "0v1", "components": {"Gone": 1}},
        {"edit": "remove", "id": "0v1", "component": "Gone"},
        {"edit": "spawn", "components": {"Gone": 1, "Health": "many"}}"#;
    let options =
        Options::new().version(1).migration(1, |old| old.convert("Game", "Health", |text: String| text.len()));
    assert_eq!(load_inbox(edits, &options).unwrap_err().kind(), save::ErrorKind::UnknownComponent);
    let loaded = load_inbox(edits, &options.skip_unknown_components(true)).unwrap();
    assert_eq!(loaded, ["Game entity 0 []", "Game entity 1 [Health(4)]"]);
}
