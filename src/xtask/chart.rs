//! `cargo xtask chart`: draws the ruby-bench table of docs/performance.md, so that its figures are written only there.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, ensure};

use crate::project;

const ROW_HEIGHT: usize = 20;
const PANEL_WIDTH: usize = 440;
const LABEL_WIDTH: usize = 150;
/// The scale is logarithmic, and a bar starts at YJIT's speed.
const PIXELS_PER_DOUBLING: f64 = 70.0;

pub fn run(arguments: &[String]) -> Result<()> {
    ensure!(arguments.is_empty() || arguments == ["--check"], "usage: cargo xtask chart [--check]");
    let docs = project::root().join("docs");
    let (chart, path) = (draw(&fs::read_to_string(docs.join("performance.md"))?)?, docs.join("performance.svg"));
    if arguments == ["--check"] {
        ensure!(fs::read_to_string(path)? == chart, "docs/performance.svg is stale: run `cargo xtask chart`");
        return Ok(());
    }
    Ok(fs::write(path, chart)?)
}

fn draw(page: &str) -> Result<String> {
    let table = page.lines().skip_while(|line| !line.starts_with("| CPU set")).take_while(|line| line.starts_with('|'));
    let rows: Vec<Vec<&str>> = table.map(|line| line.split('|').map(str::trim).collect()).collect();
    let (headings, rows) = rows.split_first().context("docs/performance.md has no ruby-bench table")?;
    let (width, height) = (2 * PANEL_WIDTH, ROW_HEIGHT * (rows.len() + 1));
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n"
    );
    for (panel, column) in [1, 3].into_iter().enumerate() {
        // The rule under the headings and the row of means hold no plain number.
        let mut bars: Vec<(&str, f64)> =
            rows.iter().filter_map(|row| Some((*row.get(column)?, row.get(column + 1)?.parse().ok()?))).collect();
        bars.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (axis, heading) = (panel * PANEL_WIDTH + LABEL_WIDTH, headings[column]);
        writeln!(svg, "<text x='{axis}' y='20' font-weight='bold'>{heading}: times YJIT's speed, log scale</text>")?;
        for (index, (name, ratio)) in bars.iter().enumerate() {
            let (top, length) = (ROW_HEIGHT * index + 32, PIXELS_PER_DOUBLING * ratio.log2());
            let (start, end, baseline) = (axis as f64 + length.min(0.0), axis as f64 + length.max(0.0), top + 12);
            writeln!(svg, "<text x='{:.0}' y='{baseline}' text-anchor='end'>{name}</text>", start - 6.0)?;
            writeln!(svg, "<rect x='{start:.0}' y='{top}' width='{:.0}' height='15' fill='#b5284b'/>", end - start)?;
            writeln!(svg, "<text x='{:.0}' y='{baseline}'>{ratio:.1}</text>", end + 4.0)?;
        }
        writeln!(svg, "<path d='M{axis} 28v{}' stroke='black'/>", ROW_HEIGHT * bars.len() + 4)?;
    }
    Ok(svg + "</svg>\n")
}
