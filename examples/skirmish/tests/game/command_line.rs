//! The program, as its users run it.

use std::fs;
use std::process::{Command, Output};

use skirmish::{Battle, Data};
use tempfile::TempDir;

use crate::data::edited;
use crate::play;

fn skirmish(folder: &TempDir, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_skirmish"));
    command.current_dir(folder).env_remove("DISPLAY").args(arguments.split_whitespace()).output().unwrap()
}

fn report(folder: &TempDir, arguments: &str) -> String {
    let output = skirmish(folder, arguments);
    assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn checksum(folder: &TempDir, arguments: &str) -> u64 {
    let report = report(folder, arguments);
    let hex = report.lines().last().and_then(|line| line.strip_prefix("checksum: ")).expect(&report);
    u64::from_str_radix(hex, 16).unwrap()
}

fn assert_fails(folder: &TempDir, arguments: &str, code: i32, reason: &str) {
    let Output { status, stdout, stderr } = skirmish(folder, arguments);
    let message = String::from_utf8(stderr).unwrap();
    assert!(status.code() == Some(code) && stdout.is_empty() && message.contains(reason), "{arguments}: {message}");
}

#[test]
fn one_game_has_one_checksum_in_every_mode() {
    let mut battle = Battle::new(&Data::built_in(), 7, 24);
    play(&mut battle, 240);
    let folder = edited(&[("\n", "\r\n")]);
    report(&folder, "--seed 7 --units 24 --frames 200 --save half.bin --record half.replay");
    report(&folder, "--headless --replay half.replay --save half.json");
    for arguments in [
        "--headless --seed 7 --units 24 --frames 240 --threads 1 --record all.replay",
        "--seed 7 --units 24 --frames 240 --threads 5 --data .",
        "--headless --replay all.replay",
        "--load half.bin --frames 40 --synctest",
        "--load half.json --frames 40",
    ] {
        assert_eq!(checksum(&folder, arguments), battle.checksum(), "{arguments}");
    }
    assert_eq!(Some(checksum(&folder, "--replay all.replay --frames 9")), battle.timeline.checksum(9));

    let inspected = report(&folder, "--seed 7 --units 24 --frames 3 --inspect");
    assert!(inspected.starts_with("inspector: http://127.0.0.1:"));
    assert!(inspected.ends_with(&format!("{:016x}\n", battle.timeline.checksum(3).unwrap())));
}

#[test]
fn a_large_game_has_one_checksum_on_any_number_of_threads() {
    let folder = TempDir::new().unwrap();
    let [one, two, many] = [1, 2, 7].map(|n| checksum(&folder, &format!("--units 1000 --frames 20 --threads {n}")));
    assert_eq!([two, many], [one; 2]);
}

#[test]
fn the_checksum_changes_with_the_seed_the_units_the_frames_and_the_data() {
    let (folder, usual) = (edited(&[("Speed: 15", "Speed: 16")]), "--seed 7 --units 8 --frames 5");
    let first = checksum(&folder, usual);
    for (old, new) in [("7", "6"), ("8", "9"), ("5", "4"), ("5", "5 --data .")] {
        assert_ne!(checksum(&folder, &usual.replace(old, new)), first, "with {new} for {old}");
    }
}

#[test]
fn a_load_without_frames_prints_what_was_saved() {
    let folder = TempDir::new().unwrap();
    let saved = report(&folder, "--units 10 --frames 12 --save game.bin");
    assert!(saved.starts_with("frame: 12\n") && saved.contains("\nRed: units "));
    assert_eq!(report(&folder, "--load game.bin --frames 0"), saved);
}

#[test]
fn a_bad_file_ends_with_1_and_the_reason() {
    let folder = edited(&[("Speed: 15", "Speed: 16")]);
    report(&folder, "--units 4 --frames 2 --save game.bin --record game.replay");
    let mut damaged = fs::read(folder.path().join("game.replay")).unwrap();
    damaged[200] ^= 1;
    fs::write(folder.path().join("damaged.replay"), damaged).unwrap();
    for (arguments, reason) in [
        ("--replay game.replay --data .", "recorded with other data"),
        ("--load game.bin --data .", "made with other data"),
        ("--replay game.replay --frames 3", "it ends with frame 2"),
        ("--replay damaged.replay", "it is damaged"),
        ("--replay game.bin", "game.bin: cannot play the replay: it is no replay"),
        ("--load game.replay", "game.replay: cannot load"),
        ("--load missing.bin", "cannot read missing.bin"),
        ("--data missing", "missing"),
        ("--frames 0 --save missing/game.bin", "missing/game.bin"),
        ("--frames 0 --record missing/game.replay", "cannot write missing/game.replay"),
    ] {
        assert_fails(&folder, &format!("--headless {arguments}"), 1, reason);
    }
}

#[test]
fn a_bad_flag_ends_with_2_and_is_named() {
    let folder = TempDir::new().unwrap();
    for arguments in
        ["--units 1000001", "--frames many", "--threads 0", "--seed 1 --load a", "--replay a --load b", "--speed"]
    {
        assert_fails(&folder, arguments, 2, arguments.split(' ').next().unwrap());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_it_suggests_to_do_without_a_window() {
    assert_fails(&TempDir::new().unwrap(), "", 1, "--headless");
}
