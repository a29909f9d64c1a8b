//! Measures the entrants of one row and compares their checksums.

use std::time::Instant;

use anyhow::{Result, bail};

use super::{Entrants, Measure, Run, Way, heap};

/// What one way cost, for each unit.
#[derive(Debug)]
pub(crate) struct Figure {
    pub library: &'static str,
    pub way: &'static str,
    pub value: f64,
    pub checksum: u64,
}

/// A timed figure is the median of `rounds` timings of `steps` steps, each after `warm_ups` more.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub rounds: usize,
    pub warm_ups: usize,
    pub steps: usize,
}

pub(crate) fn measure(entrants: Entrants, what: Measure, plan: Plan) -> Result<Vec<Figure>> {
    let names: Vec<_> = entrants.ways.iter().map(|(library, way)| (*library, way.name)).collect();
    let ways = entrants.ways.into_iter().map(|(_, way)| way);
    let results = match what {
        Measure::Time => time(ways.map(|way| (way.build)()).collect(), plan),
        Measure::Heap | Measure::HeapGrowth => ways.map(|way| weigh(way, what)).collect(),
    };
    let units = entrants.units.max(1) as f64;
    let figures: Vec<_> = names
        .into_iter()
        .zip(results)
        .map(|((library, way), (total, checksum))| Figure { library, way, value: total / units, checksum })
        .collect();

    if figures.windows(2).any(|pair| pair[0].checksum != pair[1].checksum) {
        let lines: Vec<_> = figures
            .iter()
            .map(|figure| format!("  {:016x}  {} ({})", figure.checksum, figure.library, figure.way))
            .collect();
        bail!("the checksums differ, so not all did the same work:\n{}", lines.join("\n"));
    }
    Ok(figures)
}

fn time(mut runs: Vec<Box<dyn Run>>, plan: Plan) -> Vec<(f64, u64)> {
    let Plan { rounds, warm_ups, steps } = plan;
    let mut samples = vec![Vec::with_capacity(rounds); runs.len()];
    let mut order: Vec<_> = (0..runs.len()).collect();
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..rounds {
        // Nobody always inherits the caches from the same neighbour.
        random.shuffle(&mut order);
        for &turn in &order {
            let run = &mut runs[turn];
            for _ in 0..warm_ups {
                run.step();
            }
            let start = Instant::now();
            for _ in 0..steps {
                run.step();
            }
            samples[turn].push(start.elapsed().as_nanos() as f64 / steps as f64);
        }
    }
    samples.into_iter().zip(runs).map(|(samples, mut run)| (median(samples), run.checksum())).collect()
}

fn weigh(way: Way, what: Measure) -> (f64, u64) {
    let (mut run, built) = heap::growth(way.build);
    let ((), grown) = heap::growth(|| run.step());
    let bytes = if what == Measure::Heap { built + grown } else { grown };
    (bytes as f64, run.checksum())
}

/// Panics if there are no values.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: Plan = Plan { rounds: 3, warm_ups: 2, steps: 4 };

    struct Counter {
        total: u64,
        stride: u64,
    }

    impl Run for Counter {
        fn step(&mut self) {
            self.total += self.stride;
        }

        fn checksum(&mut self) -> u64 {
            self.total
        }
    }

    fn counters(strides: [u64; 2]) -> Entrants {
        let way = |stride| Way::new("counter", move || Counter { total: 0, stride });
        Entrants { units: 1, ways: vec![("first", way(strides[0])), ("second", way(strides[1]))] }
    }

    #[test]
    fn every_round_runs_the_warm_ups_and_the_timed_steps() {
        let figures = measure(counters([1, 1]), Measure::Time, PLAN).unwrap();
        assert_eq!(figures[1].checksum, 18);
    }

    #[test]
    fn differing_checksums_are_an_error_that_names_the_libraries() {
        let error = measure(counters([1, 2]), Measure::Time, PLAN).unwrap_err();
        assert!(error.to_string().contains("0000000000000024  second (counter)"));
    }
}
