//! Re-simulates a replay, from its start or from any frame.

use ludic::image::Image;
use ludic::{Drops, Ending, HostAction, Options, Program, Run, RuntimeError, Settings, Sim, Source, Step};

use crate::file::{Found, Keyframe, Steps, reload_in};
use crate::{Error, Moment, Replay, differences};

pub struct Player {
    replay: Replay,
    options: Options,
    /// What the replay starts under.
    program: Program,
    check: Check,
    sim: Sim,
    steps: Steps,
    /// The next step, when it has been read ahead.
    next: Option<Found>,
    frame: i32,
    reloaded_at: Option<u64>,
}

/// A step that has been done again.
pub struct Played {
    pub at: Moment,
    /// As it was recorded.
    pub step: Step,
    /// How it ended this time.
    pub ending: Ending,
    pub error: Option<RuntimeError>,
    pub(crate) keyframe: Option<Keyframe>,
}

/// What a step is held against.
#[derive(Clone, Copy, PartialEq)]
enum Check {
    Checksums,
    /// Another release recorded the replay, and its checksums are not this one's.
    Keyframes,
    /// The program is not the recorded one.
    Nothing,
}

impl Player {
    /// Compiles the replay's own source. The seed in `options` gives way to the recorded one.
    pub fn new(replay: &Replay, settings: &Settings, options: Options) -> Result<Self, Error> {
        Self::build(replay, replay.compile(None, settings)?, options, Check::Checksums)
    }

    /// Feeds the replay's inputs to another program, and checks nothing. Recorded reloads are left out.
    pub fn with_program(replay: &Replay, program: &Program, options: Options) -> Result<Self, Error> {
        // A game can tell which events its host listens to, so that is one of its inputs.
        let events = &replay.source().events;
        let program = if program.source().events == *events {
            program.clone()
        } else {
            let source = Source { events: events.clone(), ..program.source().clone() };
            source
                .compile(program.settings())
                .map_err(|error| Error::Action { at: Moment::Before(replay.frames().start), cause: error.into() })?
        };
        Self::build(replay, program, options, Check::Nothing)
    }

    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The frame that runs next.
    pub fn frame(&self) -> i32 {
        self.frame
    }

    /// A seek may replace it with a new one.
    pub fn sim(&self) -> &Sim {
        &self.sim
    }

    pub fn sim_mut(&mut self) -> &mut Sim {
        &mut self.sim
    }

    /// Whether frames are checked only at keyframes, by name, because this release's checksums are not the recorded
    /// release's.
    pub fn checks_only_keyframes(&self) -> bool {
        self.check == Check::Keyframes
    }

    /// Plays and checks the next step: at first the boot, and then a frame. `None` at the end.
    pub fn step(&mut self) -> Result<Option<Played>, Error> {
        let Some((at, found, error)) = self.advance()? else { return Ok(None) };
        self.judge(at, found, error).map(Some)
    }

    /// Goes to just before `frame`, or with one past the last frame, to the end. Output on the way is dropped.
    pub fn seek(&mut self, frame: i32) -> Result<(), Error> {
        let frames = self.replay.frames();
        if !(frames.start..=frames.end).contains(&frame) {
            return Err(Error::NoSuchFrame { frame, frames });
        }
        match self.replay.keyframe_for(frame).filter(|_| self.check != Check::Nothing).cloned() {
            Some(keyframe) if frame < self.frame || keyframe.frame > self.frame => self.jump(&keyframe)?,
            None if frame < self.frame => self.restart()?,
            _ => {}
        }
        let mut last = None;
        while self.frame < frame || self.peek()?.is_some_and(|step| step.run != Run::Frame) {
            last = self.advance()?;
            self.sim.take_output();
        }
        last.map_or(Ok(()), |(at, found, error)| self.judge(at, found, error).map(drop))
    }

    /// Goes back to before the boot.
    pub fn restart(&mut self) -> Result<(), Error> {
        *self = Self::build(&self.replay, self.program.clone(), self.options.clone(), self.check)?;
        Ok(())
    }

    /// Plays the first step if it only loads a save.
    pub(crate) fn seek_if_resumed(&mut self) -> Result<(), Error> {
        if self.peek()?.is_some_and(|step| step.run == Run::Resume) { self.step().map(drop) } else { Ok(()) }
    }

    /// Whether the recorded checksums speak for this player.
    pub(crate) fn is_faithful(&self) -> bool {
        self.check == Check::Checksums
    }

    pub(crate) fn keyframe_image(&self, keyframe: &Keyframe) -> Result<Image, Error> {
        Ok(Image::from_save(&self.replay.save_in(keyframe)?)?)
    }

    fn build(replay: &Replay, program: Program, mut options: Options, check: Check) -> Result<Self, Error> {
        options.seed = replay.seed();
        let (sim, steps, frame) = (new_sim(&program, &options)?, replay.steps(None), replay.frames().start);
        Ok(Self { replay: replay.clone(), options, program, check, sim, steps, next: None, frame, reloaded_at: None })
    }

    fn peek(&mut self) -> Result<Option<&Step>, Error> {
        if self.next.is_none() {
            self.next = self.steps.next()?;
        }
        Ok(self.next.as_ref().map(|found| &found.step))
    }

    fn advance(&mut self) -> Result<Option<(Moment, Found, Option<RuntimeError>)>, Error> {
        self.peek()?;
        let Some(mut found) = self.next.take() else { return Ok(None) };
        if self.check == Check::Nothing {
            found.step.actions.retain(|action| !matches!(action, HostAction::Reload { .. }));
        }
        let is_frame = found.step.run == Run::Frame;
        let at = if is_frame { Moment::During(self.frame) } else { Moment::Before(self.frame) };
        let error = self.sim.replay(&found.step).map_err(|cause| Error::Action { at, cause })?;
        self.frame += i32::from(is_frame);
        self.replay.report_progress(self.frame);
        self.reloaded_at = reload_in(&found.step).map(|_| found.offset).or(self.reloaded_at);
        Ok(Some((at, found, error)))
    }

    fn judge(&mut self, at: Moment, found: Found, error: Option<RuntimeError>) -> Result<Played, Error> {
        let (Found { step, keyframe, .. }, ending) = (found, self.sim.ending());
        if self.check == Check::Checksums && ending != step.ending && self.replay.has_other_rules() {
            self.check = Check::Keyframes;
        }
        let same_kind = std::mem::discriminant(&ending) == std::mem::discriminant(&step.ending);
        let detail = match (self.check, &keyframe) {
            (Check::Nothing, _) => None,
            (Check::Keyframes, Some(keyframe)) if same_kind => {
                let found = differences(&self.keyframe_image(keyframe)?, &self.sim.image());
                found.first().map(|it| format!("by now {} is {}, not {}", it.subject(), it.values[1], it.values[0]))
            }
            (Check::Keyframes, None) if same_kind => None,
            _ => (ending != step.ending)
                .then(|| format!("now it {}; as recorded it {}", told(&ending), told(&step.ending))),
        };
        match detail {
            Some(detail) => Err(Error::Diverged { at, release: self.replay.release().to_owned(), detail }),
            None => Ok(Played { at, step, ending, error, keyframe }),
        }
    }

    fn jump(&mut self, keyframe: &Keyframe) -> Result<(), Error> {
        if keyframe.reloaded_at != self.reloaded_at {
            let program = match keyframe.reloaded_at {
                None => self.program.clone(),
                at => self.replay.compile(at, self.program.settings())?,
            };
            (self.sim, self.reloaded_at) = (new_sim(&program, &self.options)?, keyframe.reloaded_at);
        }
        let loaded = self.sim.load(&self.replay.save_in(keyframe)?, Drops::Allow);
        loaded.map_err(|cause| Error::Action { at: Moment::Before(keyframe.frame), cause: cause.into() })?;
        (self.steps, self.next, self.frame) = (self.replay.steps(Some(keyframe)), None, keyframe.frame);
        Ok(())
    }
}

/// A `Sim` that will be given recorded steps, and so needs nothing from a host.
pub(crate) fn new_sim(program: &Program, options: &Options) -> Result<Sim, RuntimeError> {
    Sim::with_externs(program, options.clone(), ludic::Externs::recorded())
}

fn told(ending: &Ending) -> String {
    match ending {
        Ending::Done { checksum, quit: false } => format!("has checksum {checksum}"),
        Ending::Done { checksum, quit: true } => format!("quits with checksum {checksum}"),
        Ending::Failed { message } => format!("fails with \"{message}\""),
    }
}
