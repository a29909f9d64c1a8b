//! Plays traces of operations against ferritas, and prints or checks the answers.
//!
//! The format is described in this crate's README.

mod components;
mod names;
mod player;
mod systems;
mod watch;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use player::Player;

/// Plays traces against ferritas, and prints each line as `command -> answer`.
#[derive(Parser)]
struct Options {
    /// Compare with the recorded answers instead, and exit with 1 at the first difference.
    #[arg(long)]
    check: bool,
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

enum Failure {
    Differs(String),
    BadInput(String),
    Output(io::Error),
}

/// Returns the number of commands.
fn play(path: &Path, check: bool, output: &mut impl Write) -> Result<usize, Failure> {
    let text = std::fs::read_to_string(path)
        .map_err(|error| Failure::BadInput(format!("cannot read {}: {error}", path.display())))?;
    let (mut player, mut commands) = (None, 0);
    for (number, line) in text.trim_start_matches('\u{feff}').lines().map(str::trim).enumerate() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (command, recorded) =
            line.split_once("->").map_or((line, None), |(command, answer)| (command.trim(), Some(answer.trim())));
        let place = || format!("{}:{}: `{command}`", path.display(), number + 1);
        let answer =
            Player::answer(&mut player, command).map_err(|why| Failure::BadInput(format!("{}: {why}", place())))?;
        commands += 1;
        match recorded {
            _ if !check => writeln!(output, "{command} -> {answer}").map_err(Failure::Output)?,
            Some(recorded) if recorded == answer => {}
            Some(recorded) => {
                return Err(Failure::Differs(format!("{}\n  recorded: {recorded}\n  ferritas: {answer}", place())));
            }
            None => return Err(Failure::Differs(format!("{} has no recorded answer to check", place()))),
        }
    }
    if commands == 0 { Err(Failure::BadInput(format!("{} has no commands", path.display()))) } else { Ok(commands) }
}

fn run(options: &Options) -> Result<(), Failure> {
    let mut output = io::BufWriter::new(io::stdout().lock());
    for path in &options.files {
        let commands = play(path, options.check, &mut output)?;
        if options.check {
            writeln!(output, "{}: all {commands} answers agree", path.display()).map_err(Failure::Output)?;
        }
    }
    output.flush().map_err(Failure::Output)
}

fn main() -> ExitCode {
    let (message, code) = match run(&Options::parse()) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Err(Failure::Differs(message)) => (message, 1),
        Err(Failure::BadInput(message)) => (message, 2),
        Err(Failure::Output(error)) => (format!("cannot write the answers: {error}"), 2),
    };
    eprintln!("{message}");
    ExitCode::from(code)
}
