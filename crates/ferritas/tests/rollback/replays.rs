use std::io::{self, Write};

use ferritas::prelude::*;
use ferritas::replay::{Error, ErrorKind, Recorder, Replay};

use crate::support::*;

const GAME: &str = "walk 1.0";

fn advance(world: &mut World, step: &i32) {
    world.game.query::<&mut Position>().for_each(|position| position.0 = position.0.wrapping_mul(3) + step);
}

fn start() -> World {
    let mut world = World::default();
    world.game.spawn(Position(1));
    world
}

/// The file, and the checksum of each frame.
fn recorded(frames: i32) -> (Vec<u8>, Vec<u64>) {
    let mut world = start();
    let (mut recorder, mut checksums) = (Recorder::new(Vec::new(), GAME, &world).unwrap(), vec![world.checksum()]);
    for step in 0..frames {
        advance(&mut world, &(step % 2));
        checksums.push(world.checksum());
        recorder.record(&(step % 2), checksums.last().copied()).unwrap();
    }
    (recorder.finish().unwrap(), checksums)
}

fn open(file: &[u8]) -> Result<(Replay<World, i32>, World), Error> {
    let mut world = World::default();
    Ok((Replay::from_bytes(file, GAME, &mut world)?, world))
}

#[test]
fn a_replay_plays_frame_by_frame_as_it_was_recorded() {
    let (file, checksums) = recorded(5);
    let (mut replay, mut world) = open(&file).unwrap();
    let mut played = vec![world.checksum()];
    while replay.step(&mut world, advance).unwrap() {
        played.push(world.checksum());
    }
    assert_eq!((played, replay.frame(), replay.is_finished()), (checksums, 5, true));
}

#[test]
fn a_seek_reaches_any_frame_and_plays_few_to_get_back_to_one() {
    let (file, checksums) = recorded(2000);
    let (mut replay, mut world) = open(&file).unwrap();
    replay.verify(&mut world, advance).unwrap();
    for frame in [1999, 0, 700, 701, 126, 125, 2000] {
        let mut played = 0;
        let count = |world: &mut World, step: &i32| {
            played += 1;
            advance(world, step);
        };
        replay.seek(&mut world, frame, count).unwrap();
        assert_eq!(world.checksum(), checksums[frame as usize]);
        assert!(played <= 2000 / 16, "{played}");
    }
    let error = replay.seek(&mut world, 2001, advance).unwrap_err();
    assert_eq!(error.to_string(), "cannot seek frame 2001 of the replay: it ends with frame 2000.");
}

#[test]
fn a_game_whose_rules_have_changed_fails_in_the_first_frame_that_differs() {
    let (mut replay, mut world) = open(&recorded(5).0).unwrap();
    let error = replay.verify(&mut world, |world, step| advance(world, &(step * 2))).unwrap_err();
    assert_eq!((error.kind(), error.frame(), replay.frame()), (ErrorKind::Desync, Some(2), 2));
}

#[test]
fn frames_without_a_checksum_are_played_unchecked() {
    let mut recorder = Recorder::new(Vec::new(), GAME, &start()).unwrap();
    recorder.record(&4, None).unwrap();
    let (mut replay, mut world) = open(&recorder.finish().unwrap()).unwrap();
    replay.verify(&mut world, advance).unwrap();
    assert_eq!(world.game.read::<&Position>().next(), Some(&Position(7)));
}

#[test]
fn a_file_cut_at_any_byte_plays_up_to_the_cut_also_if_zeros_follow() {
    let (file, checksums) = recorded(4);
    let mut frames = Vec::new();
    for length in 1..file.len() {
        match open(&file[..length]) {
            Ok((mut replay, mut world)) => {
                replay.verify(&mut world, advance).unwrap();
                assert!(!replay.is_finished() && world.checksum() == checksums[replay.frame() as usize]);
                frames.push(replay.last_frame());
                assert!(open(&[&file[..length], &[0; 100]].concat()).unwrap().0.last_frame() >= replay.last_frame());
            }
            Err(error) => assert!(error.kind() == ErrorKind::Truncated && frames.is_empty(), "{length}: {error}"),
        }
    }
    frames.dedup();
    assert_eq!(frames, [0, 1, 2, 3, 4]);
}

#[test]
fn a_changed_byte_is_refused_unless_it_is_in_the_mark_of_the_end() {
    let (file, _) = recorded(4);
    for position in 0..file.len() {
        let mut damaged = file.clone();
        damaged[position] ^= 0x10;
        match open(&damaged) {
            Ok((replay, _)) => assert!(position >= file.len() - 12 && replay.last_frame() == 4, "{position}"),
            Err(error) => {
                let expected = [ErrorKind::NotAReplay, ErrorKind::NewerVersion, ErrorKind::Damaged];
                assert!(expected.contains(&error.kind()), "{position}: {error}");
            }
        }
    }
}

#[test]
fn damage_in_the_middle_of_an_unfinished_file_is_not_taken_for_a_cut() {
    let (mut file, _) = recorded(4);
    file.truncate(file.len() - 12);
    let in_third_frame = file.len() - 18 - 6;
    file[in_third_frame] ^= 1;
    assert_eq!(open(&file).err().unwrap().kind(), ErrorKind::Damaged);
}

#[test]
fn a_file_of_another_game_version_or_kind_says_so_and_changes_nothing() {
    let (file, mut world) = (recorded(1).0, World::default());
    let mut refusal = |file: &[u8], game| Replay::<_, i32>::from_bytes(file, game, &mut world).unwrap_err().to_string();
    assert_eq!(refusal(&file, "walk 1.1"), r#"cannot play the replay: it is of "walk 1.0", and this is "walk 1.1"."#);
    assert_eq!(refusal(b"", GAME), "cannot play the replay: it is empty.");
    assert_eq!(refusal(b"{\"ferritas\": 1}", GAME), "cannot play the replay: it is no replay.");
    let mut newer = file.clone();
    newer[20] = 2;
    assert!(refusal(&newer, GAME).contains("it has format 2, and this program reads format 1"));
    assert!(world.game.is_empty());
}

#[test]
fn an_input_of_another_type_is_an_error_that_names_its_frame() {
    let mut world = World::default();
    let mut replay = Replay::<_, String>::from_bytes(recorded(1).0, GAME, &mut world).unwrap();
    let error = replay.step(&mut world, |_, _| ()).unwrap_err();
    assert_eq!((error.kind(), error.frame(), replay.frame()), (ErrorKind::Input, Some(1), 0));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_file_holds_each_frame_as_soon_as_it_is_recorded() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), start());
    let path = folder.path().join("walk.replay");
    assert!(Replay::<_, i32>::open(&path, GAME, &mut world).unwrap_err().to_string().contains("walk.replay"));
    let mut recorder = Recorder::create(&path, GAME, &world).unwrap();
    recorder.record(&1, None).unwrap();
    assert_eq!(Replay::<_, i32>::open(&path, GAME, &mut world).unwrap().last_frame(), 1);
}

#[test]
fn after_a_failed_write_nothing_more_is_written() {
    struct FailsOnce(usize);

    impl Write for FailsOnce {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += 1;
            if self.0 == 2 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(bytes.len()) }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut recorder = Recorder::new(FailsOnce(0), GAME, &start()).unwrap();
    assert_eq!(recorder.record(&1, None).unwrap_err().kind(), ErrorKind::Io);
    assert!(recorder.record(&1, None).unwrap_err().to_string().contains("an earlier write failed"));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_seek_that_panics_does_not_leave_listeners_withheld() {
    let (mut replay, mut world) = open(&recorded(1).0).unwrap();
    world.game.listen::<Health>().added(|world: &mut World, _, _| world.log.push(1));
    let seek = std::panic::AssertUnwindSafe(|| replay.seek(&mut world, 1, |_, _| panic!()));
    assert!(std::panic::catch_unwind(seek).is_err());
    world.game.spawn(Health(1));
    world.notify_listeners();
    assert_eq!(world.log, [1]);
}
