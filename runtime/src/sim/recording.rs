//! Keeps a journal of a `Sim`, and does what a journal says.

use std::collections::VecDeque;

use super::journal::{Log, Position};
use super::{Context, Drops, Ending, Entry, HostAction, LoadError, Run, Sim, Step};
use crate::image::Image;
use crate::{CompileError, RuntimeError, Snapshot};

/// Why an action could not be done.
#[derive(Debug, thiserror::Error)]
pub enum ActionError {
    /// It names something that the program or the world does not have.
    #[error("{0}")]
    Unfit(String),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// It ran the game's code, which failed.
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}

/// Is shown the world after each thing that can change it, with that thing's name.
pub type Observer = Box<dyn FnMut(&str, Image) + Send>;

impl Sim {
    /// Starts a journal, with a keyframe every `keyframe_period` steps, or none for 0. If the game has already begun,
    /// the first step loads the world as it is now.
    pub fn open_journal(&mut self, keyframe_period: u32) -> Result<(), RuntimeError> {
        let has_begun = self.context.machine().journal.has_begun;
        let save = has_begun.then(|| self.save()).transpose()?;
        let journal = &mut self.context.machine_mut().journal;
        let early = std::mem::take(&mut journal.early);
        let pending = save.map_or(early, |save| vec![HostAction::Load { save: save.into() }]);
        journal.log = Some(Log { keyframe_period, entries: VecDeque::new(), taken: Position::default(), pending });
        if has_begun { self.advance(Run::Resume) } else { Ok(()) }
    }

    /// The oldest step in the journal, if it began before frame `before`. A restore can no longer take it back.
    pub fn take_entry(&mut self, before: Option<i32>) -> Option<Entry> {
        let log = self.context.machine_mut().journal.log.as_mut()?;
        let oldest = log.entries.front()?;
        let confirmed = oldest.step.run != Run::Frame || before.is_none_or(|before| oldest.frame < before);
        confirmed.then(|| log.take())?
    }

    /// Stops the journal, and gives the steps left in it. The last has a keyframe, unless the world has moved on.
    pub fn close_journal(&mut self) -> Vec<Entry> {
        if self.failure.is_some() {
            // An error in one of the host's own actions still needs a step to belong to.
            let _ = self.advance(Run::Frame);
        }
        self.context.machine_mut().journal.log.take().map_or_else(Vec::new, |log| log.entries.into())
    }

    /// Whether the host has changed the world since the journal's last step.
    pub fn has_unjournalled_actions(&self) -> bool {
        self.context.machine().journal.log.as_ref().is_some_and(|log| !log.pending.is_empty())
    }

    /// Does one action as the host did.
    pub fn apply(&mut self, action: &HostAction) -> Result<(), ActionError> {
        match action {
            &HostAction::Key { player, key, down } => self.set_key(player as usize, key, down),
            &HostAction::Pointer { player, x, y } => self.set_pointer(player as usize, x, y),
            HostAction::Load { save } => drop(self.load(save, Drops::Allow)?),
            HostAction::Reload { source } => drop(self.reload(&source.compile(self.program().settings())?)?),
            _ => self.apply_change(action)?,
        }
        Ok(())
    }

    /// Does a recorded step again, and gives the runtime error that it ended in. Nothing reaches the host's `extern`
    /// functions or slots.
    pub fn replay(&mut self, step: &Step) -> Result<Option<RuntimeError>, ActionError> {
        let answers = step.actions.iter().filter(|action| action.is_answer()).cloned().collect();
        self.context.machine_mut().journal.answers = Some(answers);
        let acted = step.actions.iter().filter(|action| !action.is_answer()).try_for_each(|action| {
            // The error stays with the `Sim`, and so ends the step.
            self.apply(action).or_else(|error| if self.failure.is_some() { Ok(()) } else { Err(error) })
        });
        self.context.observe("the host");
        let outcome = acted.map(|()| self.advance(step.run).err());
        self.context.machine_mut().journal.answers = None;
        outcome
    }

    /// Shows `observer` the world after each system, with the system's name. It makes frames many times slower.
    pub fn observe_systems(&mut self, observer: Option<Observer>) {
        self.context.machine_mut().observer = observer;
    }

    /// How the last step ended.
    pub fn ending(&mut self) -> Ending {
        match &self.failure {
            Some(error) => Ending::Failed { message: error.message.clone() },
            None => Ending::Done { checksum: self.checksum(), quit: self.has_quit() },
        }
    }

    /// Runs a step, and ends it in the journal.
    pub(super) fn advance(&mut self, run: Run) -> Result<(), RuntimeError> {
        let (frame, entry) = (self.frame(), self.program().ir().entry);
        let already_journalled = self.failure.is_some() && !self.has_unjournalled_actions();
        let outcome = self.run(|context| match (run, entry) {
            (Run::Start, _) => context.boot().and_then(|()| context.start()),
            (Run::Entry, Some(entry)) => context.script(entry),
            (Run::Entry | Run::Resume, _) => Ok(()),
            (Run::Frame, _) => context.frame(true),
        });
        let outcome = outcome.and_then(|()| self.run(Context::serve_slots));
        let Some(log) = self.context.machine().journal.log.as_ref().filter(|_| !already_journalled) else {
            return outcome;
        };
        let due = log.position().steps.checked_rem(log.keyframe_period.into()) == Some(0);
        let (ending, keyframe) = (self.ending(), due.then(|| self.save().ok()).flatten());
        let log = self.context.machine_mut().journal.log.as_mut().expect("it was there a moment ago");
        let step = Step { actions: std::mem::take(&mut log.pending), run, ending };
        log.entries.push_back(Entry { frame, step, keyframe });
        outcome
    }

    /// Follows a restore. One that the journal cannot take back is noted as the loading of a save.
    pub(super) fn rewind_journal(&mut self, to: &Snapshot) {
        let machine = self.context.machine_mut();
        machine.slots.requests.clear();
        machine.journal.has_begun = true;
        let Some(log) = &mut machine.journal.log else { return };
        if !to.mark.as_ref().is_some_and(|mark| log.rewind(mark)) {
            let save = self.image().to_save().into();
            self.context.machine_mut().journal.note(|| HostAction::Load { save });
        }
    }
}

impl Context {
    #[inline]
    pub(super) fn observe(&mut self, cause: &str) {
        if let Some(mut observer) = self.machine_mut().observer.take() {
            observer(cause, self.image());
            self.machine_mut().observer = Some(observer);
        }
    }
}
