//! `.packages`: the installed copy of each package, from which the compiler reads.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ludic::Folder;

use super::contents::Contents;
use crate::Fault;

/// Holds the hash that a copy had when it was installed, which tells an edited copy from an outdated one.
const STAMP: &str = ".sha256";

pub struct Shelf {
    folder: PathBuf,
    /// Keeps a second `x` waiting until this one is done.
    _lock: File,
}

impl Shelf {
    pub fn open(project: &Path) -> Result<Self> {
        let folder = project.join(Folder::INSTALLED);
        let open = || {
            let ignore = folder.join(".gitignore");
            if !ignore.exists() {
                fs::create_dir_all(&folder)?;
                fs::write(&ignore, "*\n")?;
            }
            let lock = File::open(ignore)?;
            lock.lock().map(|()| lock)
        };
        let lock = open().with_context(|| format!("cannot use `{}`", folder.display()))?;
        Ok(Self { folder, _lock: lock })
    }

    /// The installed copy, if there is one. It is an error if somebody has edited it.
    pub fn get(&self, name: &str) -> Result<Option<Contents>> {
        let folder = self.folder.join(name);
        if !folder.exists() {
            return Ok(None);
        }
        let stamp = fs::read_to_string(folder.join(STAMP)).ok();
        let contents = Contents::read(&folder).ok().filter(|contents| Some(contents.hash()) == stamp);
        let edited = format!(
            "the hash of `{}` has changed since it was installed; save any edits elsewhere, then delete that folder \
             to fetch it again",
            folder.display()
        );
        ensure!(contents.is_some(), Fault(edited));
        Ok(contents)
    }

    pub fn put(&self, name: &str, contents: &Contents) -> Result<()> {
        let staging = tempfile::tempdir_in(&self.folder)?;
        let staged = staging.path().join(name);
        contents.write(&staged)?;
        fs::write(staged.join(STAMP), contents.hash())?;
        self.remove(name)?;
        Ok(fs::rename(staged, self.folder.join(name))?)
    }

    /// Removes the packages that are no longer wanted.
    pub fn retain(&self, wanted: impl Fn(&str) -> bool) -> Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if !name.starts_with('.') && !wanted(&name) {
                self.remove(&name)?;
            }
        }
        Ok(())
    }

    fn remove(&self, name: &str) -> Result<()> {
        if self.get(name)?.is_some() {
            fs::remove_dir_all(self.folder.join(name))?;
        }
        Ok(())
    }
}
