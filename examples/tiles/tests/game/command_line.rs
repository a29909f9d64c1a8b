use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use tempfile::TempDir;

/// A folder in which to run the program.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn run(&self, arguments: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_tiles"))
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    #[track_caller]
    fn prints(&self, arguments: &str) -> String {
        let output = self.run(&format!("--headless {arguments}"));
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }
}

#[test]
fn a_seed_gives_the_same_game_on_every_machine() {
    let folder = Folder::new();
    let expected = "\
R Y Y P R Y P Y
G P # G B G G #
P Y G G Y P Y #
P G Y Y G R P Y
G Y B P G Y R R
G R G R P P G B
B G P G G P P G
moves: 20
score: 3210
";
    assert_eq!(folder.prints("--moves 20 --seed 7"), expected);
    assert_ne!(folder.prints("--moves 20 --seed 8"), expected);
}

#[test]
fn a_loaded_game_prints_and_continues_as_the_saved_one() {
    let folder = Folder::new();
    for name in ["game.json", "game.sav"] {
        let saved = folder.prints(&format!("--moves 10 --seed 3 --save {name}"));
        assert_eq!(folder.prints(&format!("--moves 0 --load {name}")), saved);
        assert_eq!(folder.prints(&format!("--moves 15 --load {name}")), folder.prints("--moves 25 --seed 3"));
        let file = fs::read(folder.0.path().join(name)).unwrap();
        assert_eq!(file.starts_with(b"{"), name.ends_with(".json"));
    }
}

#[test]
fn the_bot_can_take_back_the_moves_it_made_and_no_more() {
    let folder = Folder::new();
    assert_eq!(folder.prints("--moves 10 --undo 4"), folder.prints("--moves 6"));
    assert!(folder.refuses("--headless --moves 2 --undo 3").contains("only 2"));
}

#[test]
fn a_bad_file_is_named_in_an_error_and_left_as_it_was() {
    let folder = Folder::new();
    for name in ["game.json", "game.sav"] {
        folder.prints(&format!("--moves 1 --save {name}"));
        let path = folder.0.path().join(name);
        let whole = fs::read(&path).unwrap();
        for bad in [&whole[..whole.len() / 2], b"", b"{}", b"\xff\x00 not a save"] {
            fs::write(&path, bad).unwrap();
            assert!(folder.refuses(&format!("--headless --load {name} --save {name}")).contains(name));
            assert_eq!(fs::read(&path).unwrap(), bad);
        }
    }
    assert!(folder.refuses("--headless --load missing.json").contains("missing.json"));
}

#[test]
fn a_save_that_cannot_be_written_is_an_error() {
    assert!(Folder::new().refuses("--headless --moves 1 --save nowhere/game.json").contains("game.json"));
}

#[test]
fn without_a_terminal_it_points_to_the_headless_mode() {
    assert!(Folder::new().refuses("").contains("--headless"));
}

#[test]
fn a_save_whose_random_numbers_are_stuck_at_zero_is_refused() {
    let folder = Folder::new();
    folder.prints("--moves 0 --save game.json");
    let path = folder.0.path().join("game.json");
    let text = fs::read_to_string(&path).unwrap();
    let (before, rest) = text.split_once("\"s\":").unwrap();
    fs::write(&path, format!("{before}\"s\":[0,0,0,0]{}", rest.split_once(']').unwrap().1)).unwrap();
    assert!(folder.refuses("--headless --moves 0 --load game.json").contains("random numbers"));
}

#[test]
fn the_inspector_lists_the_systems_of_the_running_game() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tiles"));
    let mut game = command.args(["--headless", "--moves", "1", "--inspect"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(game.stdout.take().unwrap()).lines().map_while(Result::ok);
    let url = lines.find_map(|line| Some(line.strip_prefix("inspector: http://")?.to_owned()));
    let answer = url.as_deref().and_then(|url| url.split_once('/')).map(|(host, path)| -> std::io::Result<String> {
        let (mut stream, mut answer, body) = (TcpStream::connect(host)?, String::new(), r#"{"ask":"systems"}"#);
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        write!(stream, "POST /{path}api HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n")?;
        write!(stream, "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
        stream.read_to_string(&mut answer).map(|_| answer)
    });
    game.kill().unwrap();
    game.wait().unwrap();
    let answer = answer.expect("it prints a URL").unwrap();
    assert!(answer.contains("break_blockers"), "{answer}");
}
