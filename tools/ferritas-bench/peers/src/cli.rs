//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, Subcommand};

use crate::harness::{Figure, Plan, measure};
use crate::report::{self, OURS, Results};
use crate::{Library, Measure, Scale, Spec, Workload};

/// The rows of `--scaling`: the name it prints, and the workload that it resizes.
const SCALING_ROWS: [(&str, &str); 5] = [
    ("iterate", "iterate_1m"),
    ("random_get", "random_get"),
    ("spawn_despawn", "spawn_despawn"),
    ("add_remove", "add_remove"),
    ("react_sparse", "react_sparse"),
];
const SCALING_SIZES: [usize; 4] = [10_000, 100_000, 1_000_000, 10_000_000];
const CHECK_ENTITIES: usize = 3_000;

/// Times ferritas beside other entity component systems. Build it with --release.
#[derive(Parser)]
#[command(name = "ferritas-bench", args_conflicts_with_subcommands = true)]
struct Options {
    /// Workloads to run, by name or by the start of a name [default: all]
    workloads: Vec<String>,
    /// Print {"WORKLOAD": {"LIBRARY": figure}}, in nanoseconds or bytes a unit
    #[arg(long)]
    json: bool,
    /// Run at a small size and only compare checksums
    #[arg(long, conflicts_with_all = ["json", "scaling", "ways", "rounds", "steps", "warm_ups"])]
    check: bool,
    /// Run a few workloads from 10,000 to 10,000,000 entities, for ferritas and hecs
    #[arg(long, conflicts_with = "entities")]
    scaling: bool,
    /// Run only these libraries
    #[arg(long, value_delimiter = ',', value_name = "LIBRARY,...")]
    only: Vec<String>,
    /// The size of the world [default: each workload's own]
    #[arg(long, global = true, value_parser = clap::value_parser!(u32).range(100..=100_000_000))]
    entities: Option<u32>,
    /// How many timings a figure is the median of
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u16).range(15..))]
    rounds: u16,
    /// Steps in each timing. With few, rows that touch 1% of the world run from cold caches [default: each workload's own]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    steps: Option<u16>,
    /// Untimed steps before each timing
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    warm_ups: u16,
    /// Also print every way that each library tried, on standard error
    #[arg(long)]
    ways: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Turn the output of --json into a Markdown table and a chart, taking each cell's median
    Chart {
        #[arg(required = true)]
        results: Vec<PathBuf>,
        /// Where to write the chart of speed-ups
        #[arg(long)]
        svg: Option<PathBuf>,
        /// Where to write the table [default: standard output]
        #[arg(long)]
        markdown: Option<PathBuf>,
    },
    /// Run one workload for one library without timing it, for callgrind or perf
    ///
    /// The steps, and nothing else, run inside a function named `profiled_steps`.
    Profile {
        workload: String,
        library: String,
        #[arg(long, default_value_t = 100)]
        steps: usize,
        /// Which of the library's ways [default: its first]
        #[arg(long)]
        way: Option<String>,
    },
}

/// Parses the process's arguments and does what they ask.
pub fn main(workloads: &[Box<dyn Workload>], libraries: &[Box<dyn Library>]) -> ExitCode {
    let bench = Bench { options: Options::parse(), workloads, libraries };
    match bench.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

struct Bench<'a> {
    options: Options,
    workloads: &'a [Box<dyn Workload>],
    libraries: &'a [Box<dyn Library>],
}

impl Bench<'_> {
    fn run(&self) -> Result<()> {
        let specs: Vec<_> = self.workloads.iter().map(|workload| workload.spec()).collect();
        match &self.options.command {
            Some(Command::Chart { results, svg, markdown }) => {
                report::publish(results, &specs, svg.as_deref(), markdown.as_deref())
            }
            Some(Command::Profile { workload, library, steps, way }) => {
                self.profile(workload, library, *steps, way.as_deref())
            }
            None => self.compare(&specs),
        }
    }

    fn compare(&self, specs: &[Spec]) -> Result<()> {
        let options = &self.options;
        let known: Vec<_> = self.libraries.iter().map(|library| library.name()).collect();
        if let Some(unknown) = options.only.iter().find(|name| !known.contains(&name.as_str())) {
            bail!("there is no library `{unknown}`. Choose from: {}", known.join(", "));
        }
        if cfg!(debug_assertions) && !options.check {
            eprintln!("warning: this is a debug build, so its timings mean little. Add --release.");
        }

        let mut results = Results::default();
        for (label, workload, entities) in self.rows(specs)? {
            let cases = self.measure_row(workload, entities).with_context(|| label.clone())?;
            if options.check {
                println!(
                    "{label}: {}",
                    match cases.iter().map(Vec::len).sum() {
                        0 | 1 => "nothing to compare".to_owned(),
                        ways => format!("{ways} checksums agree"),
                    }
                );
            }
            for Figure { library, way, value, .. } in cases.iter().flatten().filter(|_| options.ways) {
                eprintln!("{label:22} {library:18} {way:26} {value:10.3}");
            }
            results.keep_worst_case(&label, &cases);
        }
        if options.json {
            println!("{}", results.to_json());
        } else if !options.check {
            print!("{}", report::Table::full(&results, specs).to_text());
        }
        Ok(())
    }

    /// The label, workload and size of each row asked for.
    fn rows(&self, specs: &[Spec]) -> Result<Vec<(String, &dyn Workload, usize)>> {
        let options = &self.options;
        let mut rows = Vec::new();
        if options.scaling {
            for row in select(&SCALING_ROWS.map(|(label, _)| label), &options.workloads)? {
                let (label, name) = SCALING_ROWS[row];
                let workload = self.workload(name)?;
                rows.extend(SCALING_SIZES.map(|size| (format!("{label}/{size}"), workload, size)));
            }
        } else {
            let names: Vec<_> = specs.iter().map(|spec| spec.name).collect();
            for row in select(&names, &options.workloads)? {
                rows.push((names[row].to_owned(), &*self.workloads[row], self.entities(specs[row])));
            }
        }
        Ok(rows)
    }

    fn workload(&self, name: &str) -> Result<&dyn Workload> {
        let names: Vec<_> = self.workloads.iter().map(|workload| workload.spec().name).collect();
        match select(&names, &[name.to_owned()])?[..] {
            [row] => Ok(&*self.workloads[row]),
            _ => bail!("several workloads start with `{name}`. Give a whole name."),
        }
    }

    fn entities(&self, spec: Spec) -> usize {
        let default = if self.options.check { CHECK_ENTITIES } else { spec.entities };
        self.options.entities.map_or(default, |entities| entities as usize)
    }

    fn is_chosen(&self, library: &str) -> bool {
        if self.options.only.is_empty() {
            !self.options.scaling || [OURS, "hecs"].contains(&library)
        } else {
            self.options.only.iter().any(|name| name == library)
        }
    }

    fn measure_row(&self, workload: &dyn Workload, entities: usize) -> Result<Vec<Vec<Figure>>> {
        let spec = workload.spec();
        let plan = if self.options.check {
            Plan { rounds: 3, warm_ups: 1, steps: 3 }
        } else {
            Plan {
                rounds: self.options.rounds.into(),
                warm_ups: self.options.warm_ups.into(),
                // A timing lasts about as long at any size.
                steps: self.options.steps.map_or((spec.steps * spec.entities / entities).clamp(1, 200), usize::from),
            }
        };
        let total = if spec.measure == Measure::Time { plan.rounds * (plan.warm_ups + plan.steps) } else { 1 };
        let cases = workload.cases(Scale { entities, steps: total }, self.libraries).into_iter();
        let measured = cases.map(|mut entrants| {
            entrants.ways.retain(|(library, _)| self.is_chosen(library));
            measure(entrants, spec.measure, plan)
        });
        measured.collect()
    }

    fn profile(&self, workload: &str, library: &str, steps: usize, way: Option<&str>) -> Result<()> {
        let workload = self.workload(workload)?;
        let spec = workload.spec();
        ensure!(spec.measure == Measure::Time || steps == 1, "{} has a single step. Add --steps 1.", spec.name);
        let scale = Scale { entities: self.entities(spec), steps };
        let ways = workload.entrants(scale, self.libraries).ways;
        let known: Vec<_> = ways.iter().map(|(library, way)| format!("{library} --way '{}'", way.name)).collect();
        let (_, chosen) = ways
            .into_iter()
            .find(|(name, candidate)| *name == library && way.is_none_or(|way| way == candidate.name))
            .with_context(|| {
                format!("{} has no such library or way. Choose from:\n  {}", spec.name, known.join("\n  "))
            })?;
        let mut run = (chosen.build)();
        profiled_steps(&mut *run, steps);
        println!("checksum {:016x}", run.checksum());
        Ok(())
    }
}

#[inline(never)]
fn profiled_steps(run: &mut dyn crate::Run, steps: usize) {
    for _ in 0..steps {
        run.step();
    }
}

/// The positions of the names asked for. A whole name means that one alone; nothing means all.
fn select(names: &[&str], asked: &[String]) -> Result<Vec<usize>> {
    let matches = |name: &str, word: &str| {
        if names.contains(&word) { name == word } else { name.starts_with(word) }
    };
    if let Some(unknown) = asked.iter().find(|word| !names.iter().any(|name| matches(name, word))) {
        bail!("no workload starts with `{unknown}`. Choose from: {}", names.join(", "));
    }
    Ok((0..names.len()).filter(|&row| asked.is_empty() || asked.iter().any(|word| matches(names[row], word))).collect())
}

#[cfg(test)]
mod tests {
    use super::select;

    const NAMES: [&str; 3] = ["scattered_50", "scattered_5", "frame"];

    #[test]
    fn a_prefix_selects_all_that_start_with_it_but_a_whole_name_only_itself() {
        assert_eq!(select(&NAMES, &["scat".into()]).unwrap(), [0, 1]);
        assert_eq!(select(&NAMES, &["scattered_5".into()]).unwrap(), [1]);
    }

    #[test]
    fn an_unknown_name_is_an_error_that_lists_the_known_ones() {
        let error = select(&NAMES, &["frame".into(), "x".into()]).unwrap_err();
        assert_eq!(error.to_string(), "no workload starts with `x`. Choose from: scattered_50, scattered_5, frame");
    }
}
