//! The table, for a terminal or in Markdown.

use indexmap::IndexSet;

use super::{OURS, PORTABLE, Results, Row, spec_of, speed_up};
use crate::{Measure, Spec};

pub(crate) struct Table {
    /// Each has its heading first.
    columns: Vec<Vec<String>>,
}

impl Table {
    /// Columns with nothing in them are left out.
    pub fn new(results: &Results, specs: &[Spec]) -> Self {
        let mut columns = Vec::new();
        let mut column = |heading: &str, cell: &dyn Fn(&str, &Row) -> Option<String>| {
            let cells: Vec<_> = results.0.iter().map(|(workload, row)| cell(workload, row)).collect();
            if cells.iter().any(Option::is_some) {
                let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".to_owned()));
                columns.push([heading.to_owned()].into_iter().chain(cells).collect());
            }
        };
        column("workload", &|workload, _| Some(workload.to_owned()));
        column("unit", &|workload, _| Some(unit(spec_of(specs, workload))));
        let others = results.0.values().flat_map(Row::keys).map(String::as_str);
        for library in [OURS, PORTABLE].into_iter().chain(others).collect::<IndexSet<_>>() {
            column(library, &|_, row| row.get(library).copied().map(three_digits));
        }
        for (heading, library) in [("speed-up", OURS), ("portable", PORTABLE)] {
            column(heading, &|_, row| Some(format!("{:.2}", speed_up(row, library)?)));
        }
        column("target", &|workload, _| spec_of(specs, workload).map(target));
        column("met", &|workload, row| {
            Some(if is_met(spec_of(specs, workload)?, row)? { "yes" } else { "NO" }.to_owned())
        });
        Self { columns }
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
