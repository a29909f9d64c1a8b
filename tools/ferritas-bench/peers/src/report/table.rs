//! The table, for a terminal or in Markdown.

use indexmap::IndexSet;

use super::{OURS, PORTABLE, Results, Row, rival, spec_of, speed_up};
use crate::{Measure, Spec};

pub(crate) struct Table {
    /// Each has its heading first.
    columns: Vec<Vec<String>>,
}

impl Table {
    /// Every figure, and whether each row meets its target.
    pub fn full(results: &Results, specs: &[Spec]) -> Self {
        let mut table = Self::of_workloads(results, specs);
        let others = results.0.values().flat_map(Row::keys).map(String::as_str);
        for library in [OURS, PORTABLE].into_iter().chain(others).collect::<IndexSet<_>>() {
            table.add(results, library, |_, row| row.get(library).copied().map(three_digits));
        }
        table.add_speed_ups(results);
        table.add(results, "target", |workload, _| spec_of(specs, workload).map(target));
        table.add(results, "met", |workload, row| {
            Some(if is_met(spec_of(specs, workload)?, row)? { "yes" } else { "NO" }.to_owned())
        });
        table
    }

    /// What the manual shows: ferritas beside its best rival.
    pub fn summary(results: &Results, specs: &[Spec]) -> Self {
        let mut table = Self::of_workloads(results, specs);
        table.add(results, OURS, |_, row| row.get(OURS).copied().map(three_digits));
        table.add(results, "against", |_, row| {
            rival(row).map(|(name, figure)| format!("{name} {}", three_digits(figure)))
        });
        table.add_speed_ups(results);
        table
    }

    fn of_workloads(results: &Results, specs: &[Spec]) -> Self {
        let mut table = Self { columns: Vec::new() };
        table.add(results, "workload", |workload, _| Some(workload.to_owned()));
        table.add(results, "unit", |workload, _| Some(unit(spec_of(specs, workload))));
        table
    }

    fn add_speed_ups(&mut self, results: &Results) {
        for (heading, library) in [("speed-up", OURS), ("portable", PORTABLE)] {
            self.add(results, heading, |_, row| Some(format!("{:.2}", speed_up(row, library)?)));
        }
    }

    /// Adds a column, unless it would have nothing in it.
    fn add(&mut self, results: &Results, heading: &str, cell: impl Fn(&str, &Row) -> Option<String>) {
        let cells: Vec<_> = results.0.iter().map(|(workload, row)| cell(workload, row)).collect();
        if cells.iter().any(Option::is_some) {
            let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".to_owned()));
            self.columns.push([heading.to_owned()].into_iter().chain(cells).collect());
        }
    }

    pub fn to_text(&self) -> String {
        self.lines().iter().map(|cells| cells.join("  ") + "\n").collect()
    }

    pub fn to_markdown(&self) -> String {
        let mut lines = self.lines();
        if let Some(headings) = lines.first() {
            let rule = |(column, heading): (usize, &String)| {
                "-".repeat(heading.len() - 1) + if is_text(column) { "-" } else { ":" }
            };
            lines.insert(1, headings.iter().enumerate().map(rule).collect());
        }
        lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
    }

    /// The cells of each line, padded to the width of their column.
    fn lines(&self) -> Vec<Vec<String>> {
        let mut lines = vec![Vec::new(); self.columns.first().map_or(0, Vec::len)];
        for (column, cells) in self.columns.iter().enumerate() {
            let width = cells.iter().map(String::len).fold(3, usize::max);
            for (line, cell) in lines.iter_mut().zip(cells) {
                line.push(if is_text(column) { format!("{cell:<width$}") } else { format!("{cell:>width$}") });
            }
        }
        lines
    }
}

fn is_text(column: usize) -> bool {
    column < 2
}

/// The rows of a scaling run have no spec of their own.
fn unit(spec: Option<&Spec>) -> String {
    match spec {
        Some(spec) if spec.measure == Measure::Time => format!("ns/{}", spec.unit),
        Some(spec) => format!("bytes/{}", spec.unit),
        None => "ns".to_owned(),
    }
}

fn target(spec: &Spec) -> String {
    match spec.portable_target {
        Some(portable) => format!("{:.2}, {portable:.2}", spec.target),
        None => format!("{:.2}", spec.target),
    }
}

fn is_met(spec: &Spec, row: &Row) -> Option<bool> {
    let portable = spec.portable_target.zip(speed_up(row, PORTABLE));
    Some(speed_up(row, OURS)? >= spec.target && portable.is_none_or(|(target, reached)| reached >= target))
}

fn three_digits(figure: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&bound| figure < bound).count();
    format!("{figure:.decimals$}")
}
