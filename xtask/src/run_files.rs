//! The files that `x run` reads and writes beside the game: input, replays and saves.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ludic::{Drops, RuntimeError, Sim};

use crate::keys::InputFile;
use crate::record::Recording;
use crate::slots::{self, SaveFolder};
use crate::{discover, disk, simulate};

#[derive(clap::Args)]
pub struct RunFiles {
    /// A text file of key presses by frame, such as `30 press Left`
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Write a replay as the game runs
    #[arg(long, value_name = "OUT")]
    record: Option<PathBuf>,
    /// Save the world after the last frame
    #[arg(long, value_name = "OUT")]
    save: Option<PathBuf>,
    /// Go on from a save, with its seed; `--frames` then counts from there
    #[arg(long, value_name = "IN")]
    load: Option<PathBuf>,
    /// Drop whatever in that save the program no longer has a place for
    #[arg(long, requires = "load")]
    drop: bool,
    /// The folder for the game's `save(slot)` and `load(slot)` [default: `saves` beside the game]
    #[arg(long, value_name = "DIR")]
    saves: Option<PathBuf>,
}

impl RunFiles {
    /// Like [`simulate::play`], with these files. The inner error is the game's own.
    pub fn play(
        &self,
        game: &Path,
        sim: &mut Sim,
        frames: usize,
        mut after_frame: impl FnMut(&mut Sim),
    ) -> Result<Result<(), RuntimeError>> {
        self.check(sim)?;
        let input = InputFile::read(self.input.as_deref(), sim.program())?;
        sim.use_slots(self.saves.clone().map_or_else(|| SaveFolder::beside(game), SaveFolder));
        let drops = if self.drop { Drops::Allow } else { Drops::Refuse };
        if let Some(Err(error)) = self.load.as_ref().map(|path| slots::load(sim, path, drops)).transpose()? {
            return Ok(Err(error));
        }
        let mut recording = self.record.as_ref().map(|path| Recording::create(path, sim)).transpose()?;
        let first = sim.frame();
        let mut outcome = if self.load.is_some() { Ok(()) } else { simulate::boot(sim) };
        for done in 0..frames {
            recording.iter_mut().try_for_each(|recording| recording.write(sim))?;
            if outcome.is_err() || !simulate::goes_on(sim) {
                break;
            }
            input.feed(first.wrapping_add(done as i32), sim);
            outcome = sim.step();
            after_frame(sim);
        }
        recording.map(|recording| recording.finish(sim)).transpose()?;
        if let Some((path, Ok(save))) = self.save.as_ref().map(|path| (path, sim.save())) {
            disk::replace_file(path, save)?;
        }
        Ok(outcome)
    }

    fn check(&self, sim: &Sim) -> Result<()> {
        let steps_itself = sim.program().ir().entry.is_some();
        for (flag, given) in [("--input", &self.input), ("--load", &self.load)] {
            ensure!(!steps_itself || given.is_none(), "`{flag}` needs the frame loop, but this program has an `entry`");
        }
        let sources = sim.program().sources().iter().map(|(_, file)| Path::new(&file.name));
        let kept: Vec<_> = sources.chain(self.input.as_deref()).map(discover::identity).collect();
        let [record, save, load] =
            [&self.record, &self.save, &self.load].map(|it| it.as_deref().map(discover::identity));
        for path in record.iter().chain(&save) {
            ensure!(!kept.contains(path), "`{}` is one of the game's own files; write somewhere else", path.display());
        }
        ensure!(record.is_none() || (record != save && record != load), "a replay and a save cannot share one file");
        Ok(())
    }
}
