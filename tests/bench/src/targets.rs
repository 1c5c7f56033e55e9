//! What Ludic sets out to reach, beside what was measured.

use crate::report::{self, Row};

pub struct Target {
    work: String,
    measured: f64,
    goal: Goal,
}

#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

/// Ten times the work may take this many times as long.
pub const TENFOLD: Goal = Goal::AtMost(20.0);

impl Target {
    pub fn new(work: impl Into<String>, measured: f64, goal: Goal) -> Self {
        Self { work: work.into(), measured, goal }
    }

    /// The time of one side over that of another, if both ran.
    pub fn ratio(title: &str, rows: &[Row], [above, below]: [&str; 2], goal: Goal) -> Option<Self> {
        let measured = report::time_of(rows, above)? / report::time_of(rows, below)?;
        Some(Self::new(format!("{title}: {above} / {below}"), measured, goal))
    }
}

pub fn print<'a>(targets: impl Iterator<Item = &'a Target>) {
    let lines = targets.map(|Target { work, measured, goal }| {
        // Judged as it is printed.
        let measured = (measured * 100.0).round() / 100.0;
        let (goal, met) = match *goal {
            Goal::AtLeast(least) => (format!("≥ {least}"), measured >= least),
            Goal::AtMost(most) => (format!("≤ {most}"), measured <= most),
        };
        vec![work.clone(), format!("{measured:.2}"), goal, if met { "met" } else { "SHORT" }.into()]
    });
    report::table("Targets", &["work", "measured", "target", ""], lines);
}
