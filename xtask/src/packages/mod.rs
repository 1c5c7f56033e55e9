//! A game's dependencies: the manifest lists them, the lock file pins them, and `.packages` holds a copy of each.

mod contents;
mod git;
mod lines;
mod lock;
mod manifest;
mod resolve;
mod shelf;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use ludic::Folder;

pub use git::newest_version;
pub use manifest::{Manifest, Request, Source};
pub use resolve::Resolver;

/// Installs whatever the game around `file` depends on and lacks, and checks all of it against the lock file.
pub fn prepare(file: &Path) -> Result<()> {
    static READY: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let Some(project) = Folder::project_of(file) else { return Ok(()) };
    let mut ready = READY.lock().expect("resolving does not panic");
    // An installed package's own needs were met along with its game's.
    let is_installed = project.parent().is_some_and(|shelf| shelf.ends_with(Folder::INSTALLED));
    if !is_installed && !ready.contains(&project) {
        let manifest = Manifest::read(&project)?;
        if !manifest.dependencies.is_empty() || project.join(lock::FILE).exists() {
            Resolver::new(&project)?.install(&manifest)?;
        }
        ready.insert(project);
    }
    Ok(())
}
