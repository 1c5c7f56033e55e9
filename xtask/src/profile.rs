//! Times each item of the schedule, for `x run --profile`.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ludic::{Program, Sim};
use ludic_compiler::ir::Scheduled;
use serde_json::{Value, json};

use crate::terminal::{HEADING, Stream};

/// By place in the schedule.
pub struct Profile(Arc<Mutex<Vec<Timing>>>);

#[derive(Clone, Copy, Default)]
struct Timing {
    runs: u64,
    total: Duration,
    longest: Duration,
}

impl Profile {
    pub fn watch(program: &Program, sim: &mut Sim) -> Self {
        // Otherwise an item's first run would include generating its code.
        program.warm_up();
        let timings = Arc::new(Mutex::new(vec![Timing::default(); program.ir().schedule.len()]));
        let profile = Self(timings.clone());
        let mut running: Option<(usize, Instant)> = None;
        sim.watch_systems(move |next| {
            if let Some((item, took)) = running.map(|(item, since)| (item, since.elapsed())) {
                let timing = &mut timings.lock().expect("timing does not panic")[item];
                *timing =
                    Timing { runs: timing.runs + 1, total: timing.total + took, longest: timing.longest.max(took) };
            }
            running = next.map(|item| (item, Instant::now()));
        });
        profile
    }

    pub fn print(&self, program: &Program, frames: i32) {
        let rows = self.slowest_first(program);
        let all: Duration = rows.iter().map(|(_, timing)| timing.total).sum();
        let width = rows.iter().map(|(item, _)| item.name.chars().count()).fold("total".len(), usize::max);
        let heading = format!("{:width$}  {:11}  share   total ms   µs a frame   longest µs", "item", "phase");
        say!("{}", Stream::Out.paint(HEADING, heading));
        let figures = |total: Duration| {
            let share = 100.0 * total.div_duration_f64(all.max(Duration::from_nanos(1)));
            format!("{share:4.0}% {:10.2} {:12.1}", micros(total) / 1000.0, micros(total) / f64::from(frames.max(1)))
        };
        for (item, timing) in rows {
            say!("{:width$}  {:11}  {} {:12.1}", item.name, item.phase, figures(timing.total), micros(timing.longest));
        }
        say!("{:width$}  {:11}  {}", "total", "", figures(all));
    }

    pub fn json(&self, program: &Program) -> Value {
        let row = |(item, timing): (&Scheduled, Timing)| {
            json!({
                "name": item.name,
                "phase": item.phase.to_string(),
                "runs": timing.runs,
                "total_us": micros(timing.total),
                "longest_us": micros(timing.longest),
            })
        };
        self.slowest_first(program).into_iter().map(row).collect()
    }

    fn slowest_first<'p>(&self, program: &'p Program) -> Vec<(&'p Scheduled, Timing)> {
        let timings = self.0.lock().expect("timing does not panic").clone();
        let mut rows: Vec<_> = program.ir().schedule.iter().zip(timings).filter(|row| row.1.runs > 0).collect();
        rows.sort_by_key(|(_, timing)| Reverse(timing.total));
        rows
    }
}

fn micros(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1000.0
}
