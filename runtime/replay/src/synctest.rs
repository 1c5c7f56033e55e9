//! Checks that a game's frames depend on the world alone, by running each in several ways that must agree.

use std::collections::VecDeque;
use std::fmt;

use ludic::{ActionError, Drops, HostAction, Options, Program, Run, Sim, Snapshot, Step};

use crate::compare::unequal_endings;
use crate::player::new_sim;
use crate::{Difference, Error, Moment, differences};

/// Follows a `Sim` that is run straight through. Call [`Self::check`] after its boot and after each of its frames.
pub struct SyncTest {
    program: Program,
    options: Options,
    rolled: Sim,
    threaded: Sim,
    /// The latest steps, each with `rolled`'s world before it.
    history: VecDeque<(Snapshot, Step)>,
    /// The straight run's world after its last step.
    save: Option<Vec<u8>>,
    steps: usize,
    fault: Option<(Trial, i32)>,
}

/// A way to run a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trial {
    /// Again, after going back one to four frames.
    Rollback,
    /// In a new `Sim`, from the bytes of a save.
    Save,
    /// At another thread count.
    Threads,
}

/// A trial that did not agree with the straight run.
#[derive(Debug, Clone)]
pub struct Desync {
    pub trial: Trial,
    pub at: Moment,
    /// The straight run is on the left.
    pub differences: Vec<Difference>,
}

const DEEPEST_ROLLBACK: usize = 4;
const OTHER_THREADS: usize = 4;

impl SyncTest {
    /// `straight` must not have started, and was made with `options`.
    pub fn new(straight: &mut Sim, options: Options) -> Result<Self, Error> {
        straight.open_journal(1)?;
        let program = straight.program().clone();
        let mut other = options.clone();
        other.threads = if options.threads == 1 { OTHER_THREADS } else { 1 };
        let (rolled, threaded) = (new_sim(&program, &options)?, new_sim(&program, &other)?);
        Ok(Self { program, options, rolled, threaded, history: VecDeque::new(), save: None, steps: 0, fault: None })
    }

    /// Gives one trial, on one frame, a key press that the straight run never had. The test must then fail.
    pub fn plant_fault(&mut self, trial: Trial, frame: i32) {
        self.fault = Some((trial, frame));
    }

    /// Tries the step that `straight` has just run.
    pub fn check(&mut self, straight: &mut Sim) -> Result<Option<Desync>, Error> {
        let Some(entry) = straight.take_entry(None) else { return Ok(None) };
        let at = if entry.step.run == Run::Frame { Moment::During(entry.frame) } else { Moment::Before(entry.frame) };
        for trial in [Trial::Rollback, Trial::Save, Trial::Threads] {
            let mut step = entry.step.clone();
            if self.fault.is_some_and(|fault| (fault.0, Moment::During(fault.1)) == (trial, at)) {
                step.actions.push(HostAction::Key { player: 99, key: '!' as i32, down: true });
            }
            let mut fresh = None;
            let sim = self.run(trial, step, &mut fresh).map_err(|cause| Error::Action { at, cause })?;
            let ending = sim.ending();
            sim.take_output();
            if ending != entry.step.ending {
                let mut differences = differences(&straight.image(), &sim.image());
                differences.splice(..0, unequal_endings(&entry.step.ending, &ending));
                return Ok(Some(Desync { trial, at, differences }));
            }
        }
        (self.save, self.steps) = (entry.keyframe, self.steps + 1);
        Ok(None)
    }

    fn run<'s>(&'s mut self, trial: Trial, step: Step, fresh: &'s mut Option<Sim>) -> Result<&'s mut Sim, ActionError> {
        let sim = match trial {
            Trial::Rollback => return self.roll_back(step),
            Trial::Threads => &mut self.threaded,
            Trial::Save => {
                let sim = fresh.insert(new_sim(&self.program, &self.options)?);
                self.save.iter().try_for_each(|save| sim.load(save, Drops::Refuse).map(drop))?;
                sim
            }
        };
        sim.replay(&step)?;
        Ok(sim)
    }

    fn roll_back(&mut self, step: Step) -> Result<&mut Sim, ActionError> {
        if self.history.len() == DEEPEST_ROLLBACK {
            self.history.pop_front();
        }
        let before = self.rolled.snapshot();
        self.rolled.replay(&step)?;
        self.history.push_back((before, step));
        let first = self.history.len().saturating_sub(1 + self.steps % DEEPEST_ROLLBACK);
        self.rolled.restore(&self.history[first].0);
        self.history.range(first..).try_for_each(|(_, step)| self.rolled.replay(step).map(drop))?;
        Ok(&mut self.rolled)
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Rollback => "after a rollback",
            Self::Save => "after a save and a load",
            Self::Threads => "at another thread count",
        })
    }
}
