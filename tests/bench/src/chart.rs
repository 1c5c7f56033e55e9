//! Draws comparisons as bars, a panel for each.

use crate::report::Row;
use anyhow::{Context, Result};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::path::Path;

const WIDTH: u32 = 720;
const ROW_HEIGHT: u32 = 22;
const OURS: RGBColor = RGBColor(0x1f, 0x6f, 0xc4);
const THEIRS: RGBColor = RGBColor(0xa8, 0xaf, 0xb8);

/// Writes an SVG. Each panel has a title and a scale of its own.
pub fn draw(path: &Path, panels: &[(String, Vec<Row>)]) -> Result<()> {
    let rows: usize = panels.iter().map(|(_, rows)| rows.len() + 2).sum();
    let page = SVGBackend::new(path, (WIDTH, rows as u32 * ROW_HEIGHT)).into_drawing_area();
    page.fill(&WHITE)?;
    for (area, (title, rows)) in page.split_evenly((panels.len(), 1)).iter().zip(panels) {
        draw_panel(area, title, rows)?;
    }
    page.present().with_context(|| format!("cannot write {}", path.display()))
}

fn draw_panel(area: &DrawingArea<SVGBackend, Shift>, title: &str, rows: &[Row]) -> Result<()> {
    let slowest = rows.iter().map(|row| row.times.median()).fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(area)
        .caption(format!("{title}: milliseconds a frame"), ("sans-serif", 19))
        .margin(8)
        .build_cartesian_2d(-0.32 * slowest..1.12 * slowest, rows.len() as f64..0.0)?;
    let label = |side| TextStyle::from(("sans-serif", 16)).pos(Pos::new(side, VPos::Center));
    for (top, row) in (0..).map(f64::from).zip(rows) {
        let (time, gap, middle) = (row.times.median(), slowest / 80.0, top + 0.5);
        let color = if row.side.starts_with("Ludic") { OURS } else { THEIRS };
        chart.draw_series([Rectangle::new([(0.0, top + 0.12), (time, top + 0.88)], color.filled())])?;
        chart.draw_series([
            Text::new(row.side.to_owned(), (-gap, middle), label(HPos::Right)),
            Text::new(format!("{time:.3}"), (time + gap, middle), label(HPos::Left)),
        ])?;
    }
    Ok(())
}
