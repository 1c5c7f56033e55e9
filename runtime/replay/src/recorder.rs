//! Writes a `Sim`'s journal as a replay, a step at a time.

use std::io::Write;

use ludic::container::{self, Format, Writer};
use ludic::{Ending, Entry, Options, Program, Sim};

use crate::file::{Header, kind, rules};
use crate::{Error, Player, Replay};

/// Each step reaches the output whole, in one write, so whatever has been written plays.
pub struct Recorder<W> {
    writer: Writer<W>,
    /// Whether the last chunk was a step, which a keyframe may follow.
    after_step: bool,
}

/// Five seconds of play. A seek re-simulates at most this many frames.
const KEYFRAME_PERIOD: u32 = 300;
/// A step of more bytes than this is worth compressing.
const LARGEST_PLAIN_STEP: usize = 256;

impl<W: Write> Recorder<W> {
    /// Begins before [`Sim::start`], or between any two frames.
    pub fn new(out: W, sim: &mut Sim) -> Result<Self, Error> {
        let header = Header {
            release: env!("CARGO_PKG_VERSION").into(),
            rules: rules(),
            seed: sim.seed(),
            first_frame: sim.frame(),
            source: sim.program().source().clone(),
        };
        let mut writer = Writer::new(out, Format::Replay)?;
        writer.chunk(kind::HEADER, &container::pack(&header))?;
        sim.open_journal(KEYFRAME_PERIOD)?;
        Ok(Self { writer, after_step: false })
    }

    /// Writes every step so far.
    pub fn write(&mut self, sim: &mut Sim) -> Result<(), Error> {
        std::iter::from_fn(|| sim.take_entry(None)).try_for_each(|entry| self.entry(entry))
    }

    /// Writes the frames before `frame`. A restore takes back later ones without a trace.
    pub fn write_confirmed(&mut self, sim: &mut Sim, frame: i32) -> Result<(), Error> {
        std::iter::from_fn(|| sim.take_entry(Some(frame))).try_for_each(|entry| self.entry(entry))
    }

    /// Writes every step that is left, confirmed or not, then the final world and the end mark.
    pub fn finish(mut self, sim: &mut Sim) -> Result<W, Error> {
        let last = sim.save().ok().filter(|_| !sim.has_unjournalled_actions());
        sim.close_journal().into_iter().try_for_each(|entry| self.entry(entry))?;
        if let (true, Some(save)) = (self.after_step, last) {
            self.writer.chunk(kind::KEYFRAME, &save)?;
        }
        self.writer.chunk(kind::END, &[])?;
        Ok(self.writer.into_inner())
    }

    fn entry(&mut self, entry: Entry) -> Result<(), Error> {
        match container::encode(&entry.step) {
            plain if plain.len() <= LARGEST_PLAIN_STEP => self.writer.chunk(kind::STEP, &plain)?,
            _ => self.writer.chunk(kind::PACKED_STEP, &container::pack(&entry.step))?,
        };
        self.after_step = entry.keyframe.is_none();
        if let Some(save) = entry.keyframe {
            self.writer.chunk(kind::KEYFRAME, &save)?;
        }
        Ok(())
    }
}

/// A new replay of the same seed and inputs under `program`. It stops early if the game quits.
///
/// A runtime error is recorded only if the old replay ended in one too.
pub fn rerecord(replay: &Replay, program: &Program, options: Options) -> Result<Vec<u8>, Error> {
    let mut player = Player::with_program(replay, program, options)?;
    player.seek_if_resumed()?;
    let mut recorder = Recorder::new(Vec::new(), player.sim_mut())?;
    while let Some(played) = player.step()? {
        recorder.write(player.sim_mut())?;
        match played.error {
            Some(error) if !matches!(replay.ending(), Some(Ending::Failed { .. })) => return Err(error.into()),
            None if !player.sim().has_quit() => {}
            _ => break,
        }
    }
    recorder.finish(player.sim_mut())
}
