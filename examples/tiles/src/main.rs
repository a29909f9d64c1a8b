//! Plays tiles in the terminal, or lets a bot play it.

mod terminal;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, UNIX_EPOCH};

use clap::Parser;
use ferritas::prelude::*;
use ferritas_inspector::Inspector;
use tiles::components::*;
use tiles::{Session, board};

const FRAME: Duration = Duration::from_millis(25);

type Outcome = Result<(), Box<dyn Error>>;

/// A match-three game: swap two neighbouring gems to line up three or more.
#[derive(Parser)]
struct Options {
    /// Let a bot play, then print the board and the score.
    #[arg(long)]
    headless: bool,
    /// The number of moves that the bot makes.
    #[arg(long, value_name = "N", default_value_t = 100, requires = "headless")]
    moves: u32,
    /// The number of moves that the bot then takes back.
    #[arg(long, value_name = "N", default_value_t = 0, requires = "headless")]
    undo: u32,
    /// The seed of a new game [default: 1 for the bot, else from the clock].
    #[arg(long)]
    seed: Option<u64>,
    /// Go on from a saved game, with its random numbers.
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Save the game at the end, as JSON if the name ends in .json.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Serve the inspector to a browser. With --headless, do so after the bot's moves, until stopped.
    #[arg(long)]
    inspect: bool,
}

impl Options {
    fn save(&self, session: &Session) -> Outcome {
        Ok(self.save.iter().try_for_each(|path| session.world.save(path))?)
    }
}

fn run(options: &Options) -> Outcome {
    let clock = || UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    let mut session = match &options.load {
        Some(path) => Session::load(path)?,
        None => Session::new(options.seed.unwrap_or(if options.headless { 1 } else { clock() })),
    };
    if !options.headless {
        return terminal::play(&mut session, options);
    }
    let_the_bot_play(&mut session, options)?;
    if options.inspect {
        let mut inspector = Inspector::start()?;
        loop {
            if inspector.poll(&mut session.systems, &mut session.world) {
                session.tick();
            }
            std::thread::sleep(FRAME);
        }
    }
    Ok(())
}

fn let_the_bot_play(session: &mut Session, options: &Options) -> Outcome {
    (0..options.moves).for_each(|_| session.play_a_move());
    if let Some(undone) = (0..options.undo).find(|_| !session.undo()) {
        return Err(format!("cannot take back {} moves: only {undone} can be undone.", options.undo).into());
    }
    let saved = options.save(session);
    let (board, state) = (board::to_text(&session.world.game), &session.world.state);
    match writeln!(io::stdout(), "{board}moves: {}\nscore: {}", state.moves().0, state.score().0) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot print the board: {error}").into())
        }
        _ => saved,
    }
}

fn main() -> ExitCode {
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    // Unlike `eprintln!`, this does not panic when the terminal has gone.
    _ = writeln!(io::stderr(), "error: {error}");
    ExitCode::FAILURE
}
