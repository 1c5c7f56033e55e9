//! Runs one case under each seed, and says how it went.

use ludic::{MemorySlots, Options, Program, RuntimeError, Sim};

use super::Args;
use super::expectations::Expectations;
use crate::run::printed;
use crate::simulate::{self, DEFAULT_FRAMES};
use crate::terminal::Stream;

pub struct Case<'c> {
    pub file: &'c str,
    /// An index into the program's tests. Without one, the case is the program itself.
    pub test: Option<usize>,
    pub expectations: &'c Expectations,
}

#[derive(Default)]
pub struct Outcome {
    pub file: String,
    /// The name of a `test` block.
    pub name: Option<String>,
    /// It passed when there are none. Under several seeds, these are from the first that failed.
    pub faults: Vec<String>,
    /// What a failed case printed.
    pub output: Vec<String>,
    /// Only under `--seeds`.
    pub failed_seeds: Vec<u64>,
}

impl Args {
    /// Cases run side by side, so each has one thread unless the user says otherwise.
    pub(super) fn options(&self, seed: u64) -> Options {
        let mut options = self.sim.options();
        (options.seed, options.threads) = (seed, self.sim.engine.threads.unwrap_or(1));
        options
    }

    pub(super) fn color(&self) -> bool {
        !self.json && Stream::Out.has_color()
    }
}

impl Case<'_> {
    pub fn run(&self, program: &Program, args: &Args) -> Outcome {
        let name = self.test.map(|index| program.ir().tests[index].name.clone());
        let seeds = (0..args.seeds.map_or(1, u32::from)).map(|offset| args.sim.seed.wrapping_add(offset.into()));
        let failures = args.map(seeds, |seed| {
            let (output, error) = self.simulate(program, args.options(seed));
            let faults = self.expectations.judge_run(self.file, &output, error.as_ref(), args.color());
            (!faults.is_empty()).then_some((seed, faults, output))
        });
        let failed_seeds =
            failures.iter().flatten().map(|failure| failure.0).filter(|_| args.seeds.is_some()).collect();
        let (_, faults, output) = failures.into_iter().flatten().next().unwrap_or_default();
        Outcome { file: self.file.to_owned(), name, faults, output, failed_seeds }
    }

    fn simulate(&self, program: &Program, options: Options) -> (Vec<String>, Option<RuntimeError>) {
        let mut sim = match Sim::new(program, options) {
            Ok(sim) => sim,
            Err(error) => return (Vec::new(), Some(error)),
        };
        sim.use_slots(MemorySlots::default());
        let result = match self.test {
            Some(index) => sim.run_test(index),
            None => simulate::play(&mut sim, DEFAULT_FRAMES).and_then(|()| sim.finish()),
        };
        (sim.take_output().into_iter().filter_map(printed).collect(), result.err())
    }
}
