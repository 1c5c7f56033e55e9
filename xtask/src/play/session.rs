//! The running game, its last few seconds, and its recording. It knows nothing of the window.

use std::collections::VecDeque;

use anyhow::Result;
use ludic::trace::Traced;
use ludic::{Draw, Entity, HostAction, RuntimeError, Sim, Snapshot};

use super::watch::Change;
use crate::record::Recording;
use crate::story::Stories;
use crate::terminal::{self, Stream};

pub struct Session {
    pub sim: Sim,
    /// Frames played, less those rewound. The last is `frame - 1` in a recording.
    pub frame: i32,
    pub selected: Option<Entity>,
    /// The game stands still until a reload or a rewind.
    pub failure: Option<RuntimeError>,
    /// Why the saved source is not what is running.
    pub refusal: Option<String>,
    /// What the last reload or edit came to, until somebody shows it.
    pub news: Option<String>,
    /// Goes up whenever the world changes.
    pub version: u64,
    /// Never empty. The last is the present.
    past: VecDeque<Moment>,
    recording: Option<Recording>,
}

/// The game between two frames.
pub struct Moment {
    snapshot: Snapshot,
    pub draws: Vec<Draw>,
    pub stories: Stories,
}

/// How far a rewind can go: ten seconds, or less in a very large world.
const MOST_MOMENTS: usize = 600;
const MOST_BYTES: usize = 256 << 20;
/// In a larger world only the selected entity is traced, so its notes come with its next think.
const MOST_TRACED: usize = 150;

impl Session {
    pub fn start(mut sim: Sim, recording: Option<Recording>) -> Self {
        let failure = sim.start().err();
        let past = [Moment { snapshot: sim.snapshot(), draws: Vec::new(), stories: Stories::default() }].into();
        Self { sim, frame: 0, selected: None, failure, refusal: None, news: None, version: 0, past, recording }
    }

    pub fn present(&self) -> &Moment {
        self.past.back().expect("there is always a present")
    }

    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    /// The error is the recording's. The game's own becomes `failure`.
    pub fn step(&mut self) -> Result<()> {
        if self.failure.is_some() {
            return Ok(());
        }
        let living: Vec<_> = self.sim.roll_call().into_iter().map(|(entity, _)| entity).collect();
        let traced = if living.len() <= MOST_TRACED {
            Traced::Everybody
        } else {
            Traced::Only(self.selected.into_iter().collect())
        };
        let mut stories = self.present().stories.clone();
        stories.retain(|entity| traced.includes(entity) && living.contains(&entity));
        self.sim.trace(traced);
        let (outcome, records) = (self.sim.step(), self.sim.take_trace());
        self.version += 1;
        if let Err(error) = outcome {
            terminal::report(&error.render(Stream::Err.has_color()));
            self.failure = Some(error);
            return Ok(());
        }
        stories.add(self.frame, records);
        self.frame += 1;
        let snapshot = self.sim.snapshot();
        let kept = (MOST_BYTES / snapshot.size().max(1)).clamp(1, MOST_MOMENTS);
        self.past.drain(..self.past.len().saturating_sub(kept));
        self.past.push_back(Moment { snapshot, draws: self.sim.draw_list().to_vec(), stories });
        let oldest = self.past[0].snapshot.frame();
        self.recording.iter_mut().try_for_each(|recording| recording.write_confirmed(&mut self.sim, oldest))
    }

    /// Takes back one frame, or the one that failed.
    pub fn rewind(&mut self) {
        if self.failure.is_none() {
            // Before the first frame nothing has been drawn.
            if self.past.len() == 1 || self.frame == 1 {
                self.news = Some("This is as far back as it goes".into());
                return;
            }
            self.past.pop_back();
            self.frame -= 1;
        }
        self.sim.restore(&self.past[self.past.len() - 1].snapshot);
        self.failure = None;
        self.version += 1;
    }

    pub fn reload(&mut self, Change { program, at }: Change) {
        let program = match program {
            Ok(program) => program,
            Err(error) => return self.refuse(error.render(Stream::Err.has_color()), error.render(false)),
        };
        if self.failure.is_some() {
            self.rewind();
        }
        let losses = match self.sim.reload(&program) {
            Ok(losses) => losses,
            Err(error) => return self.refuse(error.to_string(), error.to_string()),
        };
        // The old program's snapshots do not fit the new one.
        self.past.drain(..self.past.len() - 1);
        self.past[0].snapshot = self.sim.snapshot();
        let dropped: String = losses.iter().map(|loss| format!("; {loss}")).collect();
        let news = format!("reloaded in {} ms{dropped}", at.elapsed().as_millis());
        terminal::note(&news);
        (self.refusal, self.news) = (None, Some(news));
        self.version += 1;
    }

    pub fn edit(&mut self, action: &HostAction) -> Result<(), String> {
        if self.failure.is_some() {
            self.rewind();
        }
        self.version += 1;
        self.sim.apply(action).map_err(|error| error.to_string())
    }

    /// Ends the recording and the game. The inner error is the game's own.
    pub fn finish(mut self) -> Result<Result<(), RuntimeError>> {
        self.recording.map(|recording| recording.finish(&mut self.sim)).transpose()?;
        Ok(self.sim.finish())
    }

    fn refuse(&mut self, for_terminal: String, for_window: String) {
        terminal::report(&for_terminal);
        self.refusal = Some(for_window);
    }
}

#[cfg(test)]
mod tests {
    use ludic::{Options, Program};

    use super::*;

    #[test]
    fn a_rewind_stops_at_the_first_picture() {
        let program = Program::from_source("game.ludic", "handler Draw phase Render { Screen.clear(1) }").unwrap();
        let mut session = Session::start(Sim::new(&program, Options::default()).unwrap(), None);
        (0..3).for_each(|_| session.step().unwrap());
        (0..5).for_each(|_| session.rewind());
        assert_eq!((session.frame, session.present().draws.len()), (1, 1));
    }
}
