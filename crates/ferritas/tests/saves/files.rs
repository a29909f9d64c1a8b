//! Saves on disk.

use std::error::Error as _;
use std::{fs, io};

use ferritas::prelude::*;
use ferritas::save::{ErrorKind, Format, Options};

use crate::support::*;

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn the_name_decides_the_format_of_a_save_and_the_content_that_of_a_load() {
    let (folder, (world, _wounds)) = (tempfile::tempdir().unwrap(), sample());
    for (name, format) in [("a.json", Format::Json), ("A.JSON", Format::Json), ("json", Format::Binary)] {
        let (path, renamed) = (folder.path().join(name), folder.path().join("renamed.json"));
        world.save(&path).unwrap();
        assert_eq!(fs::read(&path).unwrap(), saved(&world, format));
        fs::rename(path, &renamed).unwrap();
        let (mut copy, _wounds) = blank_sample();
        copy.load(renamed).unwrap();
        assert_eq!(copy.checksum(), world.checksum());
    }
    let path = folder.path().join("slot.sav");
    Options::new().format(Format::Json).save(&world, &path).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), json(&world));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_failed_save_leaves_the_old_file_and_no_other() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Context::<Game>::new());
    let path = folder.path().join("game.json");
    game.save(&path).unwrap();
    let old = fs::read(&path).unwrap();
    game.spawn(Health(1));
    assert_error(&Options::new().max_bytes(9).save(&game, &path).unwrap_err(), ErrorKind::TooLarge, &["game.json"]);
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (old, 1));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_missing_file_or_folder_is_an_io_error_that_names_the_path() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Context::<Game>::new());
    let path = folder.path().join("absent").join("game.sav");
    for error in [game.save(&path), game.load(&path)].map(Result::unwrap_err) {
        assert_error(&error, ErrorKind::Io, &["game.sav"]);
        assert_eq!(error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind(), io::ErrorKind::NotFound);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_save_replaces_neither_a_folder_nor_a_read_only_file() {
    let (folder, game) = (tempfile::tempdir().unwrap(), Context::<Game>::new());
    assert_error(&game.save(&folder).unwrap_err(), ErrorKind::Io, &["not a file"]);
    let path = folder.path().join("precious");
    fs::write(&path, "old").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_error(&game.save(&path).unwrap_err(), ErrorKind::Io, &["read-only"]);
    assert_eq!(fs::read(&path).unwrap(), b"old");
}

#[cfg(unix)]
#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_save_never_writes_into_the_old_file_and_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, game) = (tempfile::tempdir().unwrap(), Context::<Game>::new());
    let [target, link] = ["target", "link"].map(|name| folder.path().join(name));
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("target", &link).unwrap();
    let reader = fs::File::open(&target).unwrap();

    game.save(&link).unwrap();
    assert_eq!(io::read_to_string(reader).unwrap(), "old");
    assert!(link.is_symlink());
    assert_eq!(fs::read(&target).unwrap(), saved(&game, Format::Binary));
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_save_leaves_the_random_numbers_of_the_game_alone() {
    let folder = tempfile::tempdir().unwrap();
    fastrand::seed(7);
    Context::<Game>::new().save(folder.path().join("game.sav")).unwrap();
    assert_eq!(fastrand::u64(..), fastrand::Rng::with_seed(7).u64(..));
}

/// Only root can give a file away. For others it stays their own, before and after.
#[cfg(unix)]
#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_save_keeps_the_owner_of_the_old_file() {
    use std::os::unix::fs::{MetadataExt, chown};
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.sav");
    fs::write(&path, "old").unwrap();
    _ = chown(&path, Some(1234), Some(5678));
    let owner = || fs::metadata(&path).map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    Context::<Game>::new().save(&path).unwrap();
    assert_eq!(owner(), before);
}

/// The system kills a process that writes past its limit of file size.
#[cfg(target_os = "linux")]
#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_save_that_is_killed_while_it_writes_leaves_the_old_file_and_no_other() {
    use std::os::unix::process::ExitStatusExt;
    const VICTIM: &str = "FERRITAS_KILLED_SAVE";
    if let Some(path) = std::env::var_os(VICTIM) {
        let mut game = Context::<Game>::new();
        game.spawn_batch((0..2000).map(Health));
        return game.save(path).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.json");
    fs::write(&path, "old").unwrap();
    let mut child = std::process::Command::new("sh");
    child.args(["-c", r#"ulimit -c 0 && ulimit -f 8 && exec "$0" a_save_that_is_killed"#]);
    let status = child.arg(std::env::current_exe().unwrap()).env(VICTIM, &path).output().unwrap().status;
    assert!(status.signal().is_some(), "{status}");
    assert_eq!((fs::read_to_string(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), ("old".into(), 1));
}

#[test]
fn a_writer_that_fails_is_an_io_error() {
    let error = Options::new().write(&sample().0, [0; 10].as_mut_slice()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn the_limit_of_size_is_the_same_for_saving_and_loading() {
    let (folder, (mut world, _wounds)) = (tempfile::tempdir().unwrap(), sample());
    let (path, size) = (folder.path().join("game.sav"), saved(&world, Format::Binary).len() as u64);
    let [enough, too_few] = [size, size - 1].map(|bytes| Options::new().max_bytes(bytes));
    assert_error(&too_few.save(&world, &path).unwrap_err(), ErrorKind::TooLarge, &["max_bytes"]);
    assert!(!path.exists());
    enough.save(&world, &path).unwrap();
    enough.load(&mut world, &path).unwrap();
    assert_eq!(too_few.load(&mut world, &path).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(enough.read(&mut world, io::repeat(b' ')).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn the_limit_of_slots_is_the_same_for_saving_and_loading() {
    let (mut world, _wounds) = sample();
    let [enough, too_few] = [192, 191].map(|slots| Options::new().max_slots(slots));
    let save = enough.to_bytes(&world).unwrap();
    enough.load_bytes(&mut world, &save).unwrap();
    for error in [too_few.to_bytes(&world).unwrap_err(), too_few.load_bytes(&mut world, &save).unwrap_err()] {
        assert_error(&error, ErrorKind::TooLarge, &["context Game", "max_slots"]);
    }
}

#[test]
fn slots_that_were_used_once_take_next_to_no_room() {
    let mut game = Context::<Game>::new();
    game.spawn_batch((0..20_000).map(Health));
    game.destroy_all();
    for save in FORMATS.map(|format| saved(&game, format)) {
        assert!(save.len() < 500, "{}", save.len());
        assert_eq!(loaded::<Context<Game>>(save).checksum(), game.checksum());
    }
}

#[test]
fn the_binary_format_takes_less_than_half_the_room_of_json() {
    let mut game = Context::<Game>::new();
    game.spawn_batch((0..1000).map(|number| (Position { x: number as f32, y: 0.5 }, Health(number))));
    assert!(saved(&game, Format::Binary).len() * 2 < json(&game).len());
}
