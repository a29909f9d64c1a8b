//! The chart of speed-ups: bars from 1 on a log scale, so half as fast is as long as twice as fast.

use std::fmt::Write;

use anyhow::{Result, ensure};

use super::{OURS, Results, speed_up};

const WIDTH: f64 = 820.0;
const PLOT_LEFT: f64 = 230.0;
const PLOT_RIGHT: f64 = 730.0;
const PLOT_TOP: f64 = 76.0;
const ROW_HEIGHT: f64 = 20.0;

/// The chart paints its own background, so it stays readable on a page of the other theme.
/// It uses no CSS variables, which viewers other than browsers draw as black.
const STYLE: &str = "text{font:13px sans-serif;fill:#1f2328}.paper{fill:#fff}.grid{stroke:#d8dee4}\
.ink{stroke:#1f2328;stroke-width:2}.win{fill:#2f7fd1}.loss{fill:#d9730d}\
@media(prefers-color-scheme:dark){text{fill:#e6edf3}.paper{fill:#0d1117}.grid{stroke:#30363d}.ink{stroke:#e6edf3}}";

pub(super) fn draw(results: &Results) -> Result<String> {
    let bars: Vec<_> = results.0.iter().filter_map(|(name, row)| Some((name, speed_up(row, OURS)?))).collect();
    ensure!(!bars.is_empty(), "there is nothing to chart: no row has both {OURS} and a peer or baseline");

    let ratios = bars.iter().map(|&(_, ratio)| ratio);
    let (least, most) = ratios.fold((0.5_f64, 2.0_f64), |(least, most), ratio| (least.min(ratio), most.max(ratio)));
    let (low, high) = (least.log2().floor(), most.log2().ceil());
    let x = |ratio: f64| PLOT_LEFT + (ratio.log2() - low) / (high - low) * (PLOT_RIGHT - PLOT_LEFT);
    let bottom = PLOT_TOP + ROW_HEIGHT * bars.len() as f64;
    let height = bottom + 12.0;

    let mut svg = String::new();
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">"#
    )?;
    writeln!(svg, "<title>Speed-up of {OURS} on each workload</title><style>{STYLE}</style>")?;
    writeln!(svg, r#"<rect class="paper" width="{WIDTH}" height="{height}"/>"#)?;
    svg += &text(12.0, 22.0, "start", "Speed-up of ferritas over the fastest peer or the baseline (log scale)");
    svg += &text(12.0, 42.0, "start", "Left of 1× is a loss, right of it a win.");
    for power in low as i32..=high as i32 {
        let ratio = 2.0_f64.powi(power);
        let label = if power < 0 { format!("1/{}×", ratio.recip()) } else { format!("{ratio}×") };
        svg += &text(x(ratio), PLOT_TOP - 8.0, "middle", &label);
        svg += &upright(if power == 0 { "ink" } else { "grid" }, x(ratio), PLOT_TOP, bottom);
    }
    for (row, (name, ratio)) in bars.into_iter().enumerate() {
        let top = PLOT_TOP + ROW_HEIGHT * row as f64;
        let class = if ratio < 1.0 { "loss" } else { "win" };
        let (left, width) = (x(ratio.min(1.0)), (x(ratio) - x(1.0)).abs());
        writeln!(svg, r#"<rect class="{class}" x="{left:.1}" y="{}" width="{width:.1}" height="12"/>"#, top + 4.0)?;
        svg += &text(PLOT_LEFT - 14.0, top + 14.0, "end", name);
        svg += &text(WIDTH - 16.0, top + 14.0, "end", &format!("{ratio:.2}×"));
    }
    Ok(svg + "</svg>\n")
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x=\"{x:.1}\" y=\"{y}\" text-anchor=\"{anchor}\">{words}</text>\n")
}

fn upright(class: &str, x: f64, top: f64, bottom: f64) -> String {
    format!("<path class=\"{class}\" d=\"M{x:.1} {top}V{bottom}\"/>\n")
}
