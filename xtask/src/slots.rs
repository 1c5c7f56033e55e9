//! Save files on disk: those that the user names, and the game's own slots.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use ludic::{Drops, LoadError, RuntimeError, Sim, Slots};

use crate::{Fault, disk, terminal};

/// Keeps each slot as `SLOT.save` in one folder.
pub struct SaveFolder(pub PathBuf);

impl SaveFolder {
    /// The folder `saves` beside a game's main file.
    pub fn beside(game: &Path) -> Self {
        Self(game.with_file_name("saves"))
    }

    fn file(&self, slot: &str) -> PathBuf {
        self.0.join(format!("{slot}.save"))
    }
}

impl Slots for SaveFolder {
    fn write(&mut self, slot: &str, save: Vec<u8>) -> Result<(), String> {
        let made = fs::create_dir_all(&self.0).with_context(|| format!("cannot create `{}`", self.0.display()));
        made.and_then(|()| disk::replace_file(&self.file(slot), save)).map_err(|error| format!("{error:#}"))
    }

    fn read(&mut self, slot: &str) -> Result<Option<Vec<u8>>, String> {
        let file = self.file(slot);
        if let Ok(false) = file.try_exists() {
            terminal::note(format_args!("the game loaded slot {slot:?}, but there is no `{}`", file.display()));
            return Ok(None);
        }
        disk::read_file(&file).map(Some).map_err(|error| format!("{error:#}"))
    }
}

/// Loads the save at `path`, and notes what was dropped. The inner error is the game's own.
pub fn load(sim: &mut Sim, path: &Path, drops: Drops) -> Result<Result<(), RuntimeError>> {
    let refusal = |error| format!("cannot load `{}`: {error}", path.display());
    match sim.load(&disk::read_file(path)?, drops) {
        Ok(losses) => losses.iter().for_each(|loss| terminal::note(format_args!("dropped {loss}"))),
        Err(LoadError::Runtime(error)) => return Ok(Err(error)),
        Err(error @ LoadError::Format(_)) => return Err(anyhow!(refusal(error))),
        Err(error) => return Err(Fault(refusal(error) + "\n`--drop` loads it without them").into()),
    }
    Ok(Ok(()))
}
