//! Results, and their forms: JSON, a table and a chart.

mod chart;
mod table;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

pub(crate) use table::Table;

use crate::harness::{Figure, median};
use crate::{BASELINE, Spec};

pub(crate) const OURS: &str = "ferritas";
const PORTABLE: &str = "ferritas_portable";

/// The figures of one workload, by library.
type Row = IndexMap<String, f64>;

#[derive(Default)]
pub(crate) struct Results(IndexMap<String, Row>);

impl Results {
    /// Records a figure, unless the library has a better one from another way.
    pub fn keep_best(&mut self, workload: &str, library: &str, figure: f64) {
        let row = self.0.entry(workload.to_owned()).or_default();
        let best = row.entry(library.to_owned()).or_insert(figure);
        *best = best.min(figure);
    }

    /// Records the figures of the case in which our speed-up is least.
    pub fn keep_worst_case(&mut self, workload: &str, cases: &[Vec<Figure>]) {
        let rows = cases.iter().filter_map(|figures| {
            let mut case = Self::default();
            figures.iter().for_each(|figure| case.keep_best(workload, figure.library, figure.value));
            case.0.pop()
        });
        let speed_up = |(_, row): &(String, Row)| speed_up(row, OURS).unwrap_or(f64::INFINITY);
        self.0.extend(rows.min_by(|left, right| speed_up(left).total_cmp(&speed_up(right))));
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.0).expect("maps with string keys are valid JSON")
    }

    fn from_json(text: &str) -> Result<Self> {
        let rows: IndexMap<String, Row> = serde_json::from_str(text).context("it is not the output of --json")?;
        for (workload, row) in &rows {
            ensure!(row.values().all(|&figure| figure > 0.0), "{workload} has a figure that is not positive");
        }
        Ok(Self(rows))
    }

    /// Each cell's median over the runs that have it.
    fn median_of(runs: &[Self]) -> Self {
        let mut cells = IndexMap::<_, Vec<f64>>::new();
        for (workload, row) in runs.iter().flat_map(|run| &run.0) {
            for (library, &figure) in row {
                cells.entry((workload, library)).or_default().push(figure);
            }
        }
        let mut results = Self::default();
        for ((workload, library), figures) in cells {
            results.keep_best(workload, library, median(figures));
        }
        results
    }
}

/// The row's baseline, or else its fastest peer.
fn rival(row: &Row) -> Option<(&str, f64)> {
    let peers = row.iter().filter(|(name, _)| ![OURS, PORTABLE].contains(&name.as_str()));
    let (name, &figure) =
        row.get_key_value(BASELINE).or_else(|| peers.min_by(|left, right| left.1.total_cmp(right.1)))?;
    Some((name, figure))
}

fn speed_up(row: &Row, library: &str) -> Option<f64> {
    Some(rival(row)?.1 / row.get(library)?)
}

fn spec_of<'a>(specs: &'a [Spec], workload: &str) -> Option<&'a Spec> {
    specs.iter().find(|spec| spec.name == workload)
}

/// Writes the table and the chart of the median of the runs in `files`.
pub(crate) fn publish(files: &[PathBuf], specs: &[Spec], svg: Option<&Path>, markdown: Option<&Path>) -> Result<()> {
    let read = |file: &PathBuf| Results::from_json(&fs::read_to_string(file)?);
    let runs = files.iter().map(|file| read(file).with_context(|| format!("cannot read {}", file.display())));
    let results = Results::median_of(&runs.collect::<Result<Vec<_>>>()?);
    let write =
        |file: &Path, text: String| fs::write(file, text).with_context(|| format!("cannot write {}", file.display()));
    if let Some(file) = svg {
        write(file, chart::draw(&results)?)?;
    }
    let table = Table::summary(&results, specs).to_markdown();
    match markdown {
        Some(file) => write(file, table)?,
        None => print!("{table}"),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(row: &str) -> Results {
        Results::from_json(&format!(r#"{{"move": {{{row}}}}}"#)).unwrap()
    }

    #[test]
    fn each_cell_takes_its_own_median() {
        let runs = [r#""a": 1, "b": 9"#, r#""a": 2, "b": 1"#, r#""a": 8, "b": 4"#].map(results);
        assert_eq!(Results::median_of(&runs).0, results(r#""a": 2, "b": 4"#).0);
    }

    #[test]
    fn the_speed_up_is_against_the_fastest_peer_and_never_our_own_portable_path() {
        let results = results(r#""ferritas": 2, "ferritas_portable": 1, "a": 8, "b": 6"#);
        assert_eq!(speed_up(&results.0["move"], OURS), Some(3.0));
    }

    #[test]
    fn a_row_of_several_cases_reports_the_one_with_the_least_speed_up() {
        let figure = |library, value| Figure { library, way: "", value, checksum: 0 };
        let cases =
            [(1.0, 3.0), (2.0, 2.5), (9.0, 18.0)].map(|(ours, peer)| vec![figure(OURS, ours), figure("a", peer)]);
        let mut kept = Results::default();
        kept.keep_worst_case("move", &cases);
        assert_eq!(kept.0, results(r#""ferritas": 2, "a": 2.5"#).0);
    }

    #[test]
    fn a_row_misses_its_target_if_either_path_does() {
        let spec = Spec { portable_target: Some(0.8), ..Spec::new("move", "move", 1, 1, 2.0) };
        let met = |row| Table::full(&results(row), &[spec]).to_text().ends_with("yes\n");
        assert!(met(r#""ferritas": 1, "ferritas_portable": 2, "a": 2"#));
        assert!(!met(r#""ferritas": 1.1, "ferritas_portable": 2, "a": 2"#));
        assert!(!met(r#""ferritas": 1, "ferritas_portable": 3, "a": 2"#));
    }
}
