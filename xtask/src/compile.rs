//! Compiles the file that the user named.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ludic::{CompileError, Folder, Program, Settings};

use crate::packages;
use crate::terminal::{self, Stream};

/// The files that `path` can import, and its name among them. It first installs any package that is missing.
pub fn open(path: &Path) -> Result<(Folder, String)> {
    let unreadable = || format!("cannot read `{}`", path.display());
    let kind = fs::metadata(path).with_context(unreadable)?;
    ensure!(!kind.is_dir(), "`{}` is a folder; name the game's main `.ludic` file", path.display());
    ensure!(kind.is_file(), "`{}` is not a regular file", path.display());
    File::open(path).with_context(unreadable)?;
    packages::prepare(path)?;
    Ok(Folder::of(path))
}

/// The program in `path`, or `None` once its errors have been reported.
pub fn program(path: &Path, settings: &Settings) -> Result<Option<Program>> {
    let (files, root) = open(path)?;
    Ok(Program::compile(&root, &files, settings).map_err(|error| report(&error)).ok())
}

pub fn report(error: &CompileError) {
    terminal::report(&error.render(Stream::Err.has_color()));
}
