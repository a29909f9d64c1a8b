//! Writes the public API of the published crates to `api/`, or with `--check` compares it with what is there.

mod listing;
mod reserved_names;

use std::collections::HashSet;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

const CRATES: [&str; 3] = ["ferritas", "ferritas-ggrs", "ferritas-inspector"];

fn main() -> ExitCode {
    // Returning the error would bury it under a backtrace.
    run().inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let check = match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => bail!("usage: ferritas-api [--check]"),
    };
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;

    for name in CRATES {
        let (path, listing) = (format!("api/{name}.txt"), listing::of(name)?);
        if check {
            let committed = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
            print_lines_only_in(&committed, &listing, '-');
            print_lines_only_in(&listing, &committed, '+');
            ensure!(
                committed.lines().eq(listing.lines()),
                "the public API differs from {path}. If that is meant, run `cargo run -p ferritas-api` and commit it."
            );
        } else {
            fs::write(&path, &listing).with_context(|| format!("cannot write {path}"))?;
        }
        println!("{path}: {} items", listing.lines().count());
    }
    reserved_names::check(&fs::read_to_string("api/ferritas.txt")?)
}

fn print_lines_only_in(text: &str, other: &str, sign: char) {
    let other: HashSet<_> = other.lines().collect();
    text.lines().filter(|line| !other.contains(line)).for_each(|line| println!("{sign} {line}"));
}
