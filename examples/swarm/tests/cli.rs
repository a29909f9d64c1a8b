//! The program, as its users run it.

use std::process::{Command, Output};

fn swarm(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_swarm")).args(arguments.split(' ')).output().unwrap()
}

/// What a successful run prints. Without a terminal it shows no progress.
fn report(arguments: &str) -> String {
    let output = swarm(arguments);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn checksum(arguments: &str) -> u64 {
    let report = report(arguments);
    let hex = report.lines().last().and_then(|line| line.strip_prefix("checksum: ")).expect(&report);
    u64::from_str_radix(hex, 16).unwrap()
}

const RUN: &str = "--entities 500 --frames 100 --seed 7";

#[test]
fn every_process_and_the_library_give_one_checksum_for_the_same_entities_frames_and_seed() {
    use ferritas::System;
    let mut world = swarm::World::new(500, 7);
    world.drones.force_portable(true);
    world.hornets.force_portable(true);
    let mut systems = swarm::systems(&mut world);
    (0..100).for_each(|_| systems.tick(&mut world));
    assert_eq!(world.drones.len() + world.hornets.len(), 500);
    systems.tear_down(&mut world);
    assert!(world.arena.deaths > 0);
    assert_eq!([checksum(RUN), checksum("--seed 7 --frames 100 --entities 500")], [world.arena.checksum; 2]);
}

#[test]
fn the_checksum_changes_with_each_of_entities_frames_and_seed() {
    let usual = checksum(RUN);
    for (old, new) in [("500", "501"), ("100", "101"), ("7", "8")] {
        assert_ne!(checksum(&RUN.replace(old, new)), usual, "with {new} for {old}");
    }
}

#[test]
fn it_runs_with_no_entity_with_one_and_with_no_frame() {
    let none = checksum("--entities 0 --frames 20");
    assert_ne!(checksum("--entities 1 --frames 20"), none);
    assert_ne!(checksum("--entities 1 --frames 0"), none);
}

#[test]
fn frame_times_are_reported_if_there_were_frames() {
    assert!(report("--entities 10 --frames 1").contains("\nframe time: median "));
    assert!(!report("--entities 10 --frames 0").contains("frame time"));
}

#[test]
fn a_bad_flag_ends_with_2_and_is_named() {
    for (arguments, named) in [
        ("--entities many", "--entities"),
        ("--entities 200000001", "--entities"),
        ("--frames=-1", "--frames"),
        ("--seed", "--seed"),
        ("--speed 1", "--speed"),
    ] {
        let Output { status, stdout, stderr } = swarm(arguments);
        let message = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(2) && stdout.is_empty() && message.contains(named), "{arguments}: {message}");
    }
}
