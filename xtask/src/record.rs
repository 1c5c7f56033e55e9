//! A replay that is being written to a file.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ludic::Sim;
use ludic_replay::Recorder;

pub struct Recording {
    recorder: Recorder<File>,
    path: PathBuf,
}

impl Recording {
    /// Begins before the game starts, or between any two frames.
    pub fn create(path: &Path, sim: &mut Sim) -> Result<Self> {
        let recorder = File::create(path).map_err(Into::into).and_then(|file| Recorder::new(file, sim));
        Ok(Self { recorder: recorder.with_context(|| unwritable(path))?, path: path.to_owned() })
    }

    /// Writes every step so far.
    pub fn write(&mut self, sim: &mut Sim) -> Result<()> {
        self.recorder.write(sim).with_context(|| unwritable(&self.path))
    }

    /// Writes the frames before `frame`. A restore takes back later ones without a trace.
    #[cfg(feature = "window")]
    pub fn write_confirmed(&mut self, sim: &mut Sim, frame: i32) -> Result<()> {
        self.recorder.write_confirmed(sim, frame).with_context(|| unwritable(&self.path))
    }

    pub fn finish(self, sim: &mut Sim) -> Result<()> {
        self.recorder.finish(sim).map(drop).with_context(|| unwritable(&self.path))
    }
}

fn unwritable(path: &Path) -> String {
    format!("cannot write `{}`", path.display())
}
