//! Prints results as Markdown tables.

use crate::timing::Samples;
use comfy_table::{CellAlignment, Table, presets};

/// One side's result.
pub struct Row {
    pub side: &'static str,
    /// Milliseconds, a sample for each round.
    pub times: Samples,
    /// The cells under the suite's own headings.
    pub details: Vec<String>,
}

/// Prints `rows`, with each time also as a multiple of the first row's.
pub fn print(title: &str, details: &[&str], rows: &[Row]) {
    let Some(first) = rows.first() else { return };
    let lines = rows.iter().map(|Row { side, times, details }| {
        let cells = [
            side.to_string(),
            format!("{:.3}", times.median()),
            percent(times.spread()),
            ratio(times.median() / first.times.median()),
        ];
        [&cells[..], details].concat()
    });
    table(title, &[&["side", "median ms", "spread", "time / first"], details].concat(), lines);
}

/// The median time of the quickest side whose name starts with `side`, if any ran.
pub fn time_of(rows: &[Row], side: &str) -> Option<f64> {
    rows.iter().filter(|row| row.side.starts_with(side)).map(|row| row.times.median()).reduce(f64::min)
}

/// Prints any cells, if there are some.
pub fn table(title: &str, headings: &[&str], lines: impl IntoIterator<Item = Vec<String>>) {
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header(headings).add_rows(lines);
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    if !table.is_empty() {
        println!("## {title}\n\n{table}\n");
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub fn ratio(times: f64) -> String {
    format!("{times:.2}×")
}
