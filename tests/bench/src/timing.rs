//! Clocks work, lets sides take turns, and sums up the samples.

use anyhow::Result;
use std::time::Instant;

/// Runs `work` and gives its result with the milliseconds it took.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    let result = work()?;
    Ok((result, start.elapsed().as_secs_f64() * 1e3))
}

/// Gives each side `rounds` turns, one side after another, so that a slow spell of the machine falls on all of them.
/// The results are by side, then by round.
pub fn take_turns<S, T>(
    sides: &mut [S],
    rounds: u32,
    mut turn: impl FnMut(&mut S) -> Result<T>,
) -> Result<Vec<Vec<T>>> {
    let mut results: Vec<Vec<T>> = sides.iter().map(|_| Vec::new()).collect();
    for _ in 0..rounds {
        for (side, results) in sides.iter_mut().zip(&mut results) {
            results.push(turn(side)?);
        }
    }
    Ok(results)
}

/// At least one measurement, in ascending order.
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    /// By nearest rank.
    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }

    /// The gap between the least and the greatest, as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.percentile(100) - self.0[0]) / self.median()
    }
}

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(samples: I) -> Self {
        let mut samples = Vec::from_iter(samples);
        samples.sort_by(f64::total_cmp);
        Self(samples)
    }
}
