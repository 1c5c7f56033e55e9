//! Differences as a table for people, and as JSON.

use std::collections::HashMap;

use ludic_replay::Difference;
use serde_json::{Value, json};

use crate::terminal::count;

#[derive(clap::Args, Default)]
pub struct Listing {
    /// List every difference, not just the first 20
    #[arg(long)]
    pub all: bool,
    /// Print the result as one JSON object, with every difference
    #[arg(long)]
    pub json: bool,
}

const SHOWN: usize = 20;
const KINDS_SHOWN: usize = 10;

impl Listing {
    /// A row for each difference, under the two sides' names. Past the first few it counts them by kind.
    pub fn table(&self, differences: &[Difference], names: [&str; 2]) -> Vec<String> {
        let (shown, rest) = differences.split_at(differences.len().min(if self.all { usize::MAX } else { SHOWN }));
        let writer = if shown.iter().any(|it| it.system.is_some()) { "written by" } else { "" };
        let row = |it: &Difference| {
            let [left, right] = it.values.clone();
            [
                it.subject() + if it.is_private { " (private)" } else { "" },
                left,
                right,
                it.system.clone().unwrap_or_default(),
            ]
        };
        let heading = ["", names[0], names[1], writer].map(String::from);
        let mut lines = aligned(std::iter::once(heading).chain(shown.iter().map(row)).collect());
        if !rest.is_empty() {
            lines.push(format!("and {} more, which `--all` lists:", rest.len()));
            lines.extend(summary(rest));
        }
        lines
    }
}

pub fn difference_json(difference: &Difference) -> Value {
    let Difference { entity, model, place, values: [a, b], system, is_private, .. } = difference;
    json!({ "entity": entity, "model": model, "place": place, "a": a, "b": b, "system": system, "private": is_private })
}

fn summary(differences: &[Difference]) -> Vec<String> {
    let mut kinds: HashMap<_, (usize, usize)> = HashMap::new();
    for (at, difference) in differences.iter().enumerate() {
        let kind = match difference.place.split(['[', '(']).next().unwrap_or_default().trim_end() {
            "" => "entities on one side only",
            place => place,
        };
        kinds.entry((kind, difference.system.as_deref())).or_insert((at, 0)).1 += 1;
    }
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    kinds.sort_by_key(|(_, (first, _))| *first);
    let rows = kinds
        .iter()
        .take(KINDS_SHOWN)
        .map(|&((kind, system), (_, number))| [kind.into(), number.to_string(), system.unwrap_or_default().into()]);
    let mut lines = aligned(rows.collect());
    lines.extend(
        (kinds.len() > KINDS_SHOWN).then(|| format!("  in {}", count(kinds.len() - KINDS_SHOWN, "other place"))),
    );
    lines
}

/// One very long cell pushes only its own row out of line.
fn aligned<const N: usize>(rows: Vec<[String; N]>) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).filter(|&it| it <= 60).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        row.iter().zip(widths).fold(String::new(), |line, (cell, width)| format!("{line}  {cell:width$}"))
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect()
}
