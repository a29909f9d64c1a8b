use ferritas::Messages;
use ferritas::prelude::*;
use ferritas::save::{Format, Options};

use crate::support::*;

/// Sends 1, 2, 3 and so on, one in each tick.
fn send(world: &mut World) {
    let sent = world.game.len() as u32;
    world.game.create();
    world.hits.send(sent + 1);
}

fn reader(name: &'static str, factor: u32) -> impl FnMut(&mut World) {
    move |world| world.log.extend(world.hits.read(name).iter().map(|hit| hit * factor))
}

fn both_sides() -> Feature<World> {
    feature().with(reader("early", 100)).with(send).with(reader("late", 1))
}

/// How many messages the queue keeps.
fn kept(world: &World) -> usize {
    world.hits.clone().read("newcomer").len()
}

#[test]
fn readers_before_and_after_the_sender_get_each_message_once() {
    let (mut world, mut systems) = (World::default(), both_sides());
    (0..3).for_each(|_| systems.tick(&mut world));
    assert_eq!(world.log, [1, 100, 2, 200, 3]);
}

#[test]
fn a_message_under_way_survives_a_restore_a_replay_and_a_save() {
    let (mut world, mut systems) = (World::default(), both_sides());
    let before = world.snapshot();
    systems.tick(&mut world);
    let (after, files) = (world.snapshot(), [Format::Json, Format::Binary].map(|format| saved(&world, format)));
    systems.tick(&mut world);

    world.restore(&after);
    systems.tick(&mut world);
    assert_eq!(world.log, [1, 100, 2]);

    world.restore(&before);
    (0..2).for_each(|_| systems.tick(&mut world));
    assert_eq!(world.log, [1, 100, 2]);

    for file in files {
        let mut copy = World::default();
        Options::new().read(&mut copy, file.as_slice()).unwrap();
        both_sides().tick(&mut copy);
        assert_eq!(copy.checksum(), world.checksum());
    }
}

#[test]
fn the_checksum_knows_messages_and_what_was_read_but_not_who_read_first() {
    let checksum = |hit, readers: &[&'static str]| {
        let mut world = World::default();
        world.hits.send(hit);
        readers.iter().for_each(|reader| _ = world.hits.read(reader));
        world.checksum()
    };
    assert_ne!(checksum(1, &[]), checksum(2, &[]));
    assert_ne!(checksum(1, &["a"]), checksum(1, &["b"]));
    assert_eq!(checksum(1, &["a", "b"]), checksum(1, &["b", "a"]));
}

#[test]
fn messages_that_nobody_waits_for_are_dropped() {
    for mut systems in [feature().with(send), both_sides()] {
        let mut world = World::default();
        (0..100).for_each(|_| systems.tick(&mut world));
        assert_eq!(kept(&world), 1);
    }
}

#[test]
fn a_paused_reader_gets_all_that_it_missed() {
    let (mut world, mut systems) = (World::default(), feature().with(send).with(reader("a", 1).named("reader")));
    for paused in [false, true, true, true, true, false] {
        systems.set_paused("reader", paused);
        systems.tick(&mut world);
    }
    assert_eq!(world.log, [1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_reader_that_never_comes_back_holds_messages_only_as_long_as_the_patience_lasts() {
    let (mut world, mut systems) = (World::default(), feature().with(send));
    world.hits = Messages::new().with_patience(10);
    world.hits.read("gone");
    let sizes = [(); 30].map(|()| {
        systems.tick(&mut world);
        kept(&world)
    });
    assert_eq!((sizes.iter().max(), sizes[29]), (Some(&11), 1));
}

#[test]
fn a_reader_is_not_forgotten_while_there_is_nothing_to_read() {
    let mut hits = Messages::new().with_patience(5);
    hits.read("rare");
    (0..100).for_each(|_| hits.end_tick());
    hits.send(7);
    (0..5).for_each(|_| hits.end_tick());
    assert_eq!(hits.read("rare"), [7]);
}

#[test]
fn positions_past_the_end_of_an_edited_queue_do_no_harm() {
    let edited = r#"{"queue": [1], "dropped": 18446744073709551615, "old": 9, "patience": 1,
        "readers": [{"name": "a", "read": 9, "overdue": 4294967295}]}"#;
    let mut hits: Messages<u32> = serde_json::from_str(edited).unwrap();
    hits.end_tick();
    assert!(hits.read("a").is_empty());
    hits.send(2);
    assert_eq!(hits.read("a"), [2]);
}

#[test]
fn a_steady_stream_of_messages_allocates_nothing_in_a_frame_or_its_snapshot() {
    let mut systems = feature().with_fn("read", |world| _ = world.hits.read("a")).with_fn("send", |world| {
        world.hits.extend(0..50);
    });
    let (mut world, mut snapshot) = Default::default();
    let mut frame = || {
        systems.tick(&mut world);
        world.snapshot_into(&mut snapshot);
    };
    (0..4).for_each(|_| frame());
    assert_eq!(allocation_counter::measure(frame).count_total, 0);
}
