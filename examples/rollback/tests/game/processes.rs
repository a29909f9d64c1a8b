use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use ferritas::prelude::*;
use rollback::App;

use crate::relay::Relay;

const PAUSE: Duration = Duration::from_millis(2);
/// At least three minutes, for games of a few seconds.
const MOST_PAUSES: usize = 90_000;

/// A running game, which is killed if its test fails.
struct Process(Child);

#[derive(Debug)]
struct Ending {
    code: Option<i32>,
    output: String,
    errors: String,
}

impl Process {
    fn start(arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rollback"));
        Self(command.args(arguments.split_whitespace()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    fn wait(mut self, mut meanwhile: impl FnMut()) -> Ending {
        for _ in 0..MOST_PAUSES {
            if let Some(status) = self.0.try_wait().unwrap() {
                let output = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
                let errors = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
                return Ending { code: status.code(), output, errors };
            }
            meanwhile();
            std::thread::sleep(PAUSE);
        }
        panic!("the game does not end");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Ending {
    #[track_caller]
    fn number(&self, name: &str) -> u64 {
        self.output.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap().parse().unwrap()
    }

    #[track_caller]
    fn last_line(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.output.lines().last().unwrap()
    }

    fn failed_with(&self, text: &str) -> bool {
        self.code == Some(1) && self.errors.contains(text) && !self.output.contains("checksum")
    }
}

fn run(arguments: &str) -> Ending {
    Process::start(arguments).wait(|| {})
}

fn start_player(relay: &Relay, end: usize, arguments: &str) -> Process {
    Process::start(&format!("--player {} --port 0 --peer {} --timeout 60 {arguments}", end + 1, relay.address(end)))
}

#[test]
fn the_sync_test_ends_with_a_checksum_that_the_seed_decides() {
    let [first, again, other] = [1, 1, 2].map(|seed| run(&format!("--synctest --frames 50 --seed {seed}")));
    assert!(u64::from_str_radix(first.last_line().strip_prefix("checksum: ").unwrap(), 16).is_ok());
    assert_eq!(first.number("rollbacks"), 50 - 8);
    assert_eq!(first.last_line(), again.last_line());
    assert_ne!(first.last_line(), other.last_line());
}

#[test]
fn two_processes_on_a_slow_and_lossy_network_mispredict_and_still_agree() {
    let mut relay = Relay::new();
    // The views are also checked after every frame; a difference is an error.
    let players = [0, 1].map(|end| start_player(&relay, end, "--frames 450"));
    let endings = players.map(|player| player.wait(|| relay.pump()));
    let alone = run("--synctest --frames 450");
    for ending in &endings {
        assert_eq!(ending.last_line(), alone.last_line());
        assert!(ending.output.contains("listens on 127.0.0.1:"));
        assert_eq!(
            (ending.number("views"), ending.number("entities")),
            (alone.number("entities"), alone.number("views"))
        );
        assert!(ending.number("views faded out") > 0);
        assert!(ending.number("views made") < alone.number("views made") * 3 / 2, "{ending:?}");

        // Each explosion that really happened was shown exactly once, and each other one was cancelled.
        let [shown, cancelled, confirmed, traced] =
            ["shown", "cancelled", "confirmed", "traced"].map(|what| ending.number(&format!("explosions {what}")));
        assert!(confirmed > 0);
        assert_eq!([shown - cancelled, confirmed], [alone.number("explosions shown"); 2]);
        assert_eq!(traced, alone.number("explosions traced"));
    }
    // Summed, since a process that lags far behind the other has nothing to predict.
    for name in ["mispredicted spawns", "mispredicted deaths"] {
        assert!(endings.iter().map(|ending| ending.number(name)).sum::<u64>() > 0, "no {name} in {endings:?}");
    }
    assert!(relay.lost() > 0);
}

#[test]
fn players_with_different_seeds_both_fail_even_in_five_frames_and_save_the_frame_that_differs() {
    let (mut relay, folder) = (Relay::new(), tempfile::tempdir().unwrap());
    let paths = [0, 1].map(|end| folder.path().join(format!("{end}.sav")));
    let arguments = |end: usize| format!("--frames 5 --seed {end} --save-desync {}", paths[end].display());
    let players = [0, 1].map(|end| start_player(&relay, end, &arguments(end)));
    for ending in players.map(|player| player.wait(|| relay.pump())) {
        assert!(ending.failed_with("another game at frame 0. Give both the same --seed"), "{ending:?}");
    }
    let [first, second] = paths.map(|path| {
        let mut world = App::new(7, 0).world;
        world.load(path).unwrap();
        world
    });
    assert_eq!(first.diff(&second).differences()[0].part(), "random");
}

#[test]
fn a_missing_peer_is_an_error_that_names_its_address() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let peer = silent.local_addr().unwrap();
    let ending = run(&format!("--player 1 --port 0 --peer {peer} --timeout 1"));
    assert!(ending.failed_with(&format!("no answer from the peer at {peer}")), "{ending:?}");
}

#[test]
fn two_processes_that_are_the_same_player_do_not_connect() {
    let mut relay = Relay::new();
    let start = |end| Process::start(&format!("--player 1 --port 0 --peer {} --timeout 3", relay.address(end)));
    for ending in [0, 1].map(start).map(|player| player.wait(|| relay.pump())) {
        assert!(ending.failed_with("the other --player"), "{ending:?}");
    }
}

#[test]
fn a_port_in_use_is_an_error_that_names_it() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let taken = socket.local_addr().unwrap();
    let ending = run(&format!("--player 1 --port {} --peer {taken}", taken.port()));
    assert!(ending.failed_with(&format!("cannot listen on {taken}")), "{ending:?}");
}
