//! Finds the source files under the paths that the user named, and the programs that fragments belong to.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use ludic::Folder;
use ludic_compiler::{FileId, Origin, Sources};
use walkdir::{DirEntry, WalkDir};

/// The files named, and the `.ludic` files in the folders named, each once and in a stable order.
///
/// With no path it searches the current folder. It leaves out manifests, hidden names and build caches.
pub fn source_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let here = [PathBuf::from(".")];
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for path in if paths.is_empty() { &here } else { paths } {
        fs::metadata(path).with_context(|| format!("cannot read `{}`", path.display()))?;
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
            let entry = entry.map_err(|error| anyhow!("cannot search `{}`: {error}", path.display()))?;
            let is_source = entry.depth() == 0 || entry.path().extension().is_some_and(|it| it == "ludic");
            let wanted = is_source && entry.file_name() != Folder::MANIFEST && !entry.path().is_dir();
            if wanted && seen.insert(identity(entry.path())) {
                files.push(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned());
            }
        }
    }
    Ok(files)
}

/// One path for a file, however it was reached.
pub fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The [`identity`] of a compiled file, if it is one of the game's own.
pub fn identity_in(sources: &Sources, file: FileId) -> Option<PathBuf> {
    let file = sources.file(file);
    (file.origin == Origin::Game).then(|| identity(Path::new(&file.name)))
}

/// The game's own files that compiling one of them drew in.
pub struct Reach {
    files: HashSet<PathBuf>,
    pub compiled: bool,
}

impl Reach {
    pub fn new(sources: &Sources, compiled: bool) -> Self {
        Self { files: sources.iter().filter_map(|(file, _)| identity_in(sources, file)).collect(), compiled }
    }
}

/// Which of `programs` speaks for `file`: one that compiles if there is one, and then the largest, and then the first.
///
/// A fragment may use names that only its importer declares, so its errors on its own mean nothing.
pub fn host_of<'r>(file: &Path, programs: impl IntoIterator<Item = (usize, &'r Reach)>) -> Option<usize> {
    let hosts = programs.into_iter().filter(|(_, reach)| reach.files.contains(file));
    hosts.max_by_key(|(index, reach)| (reach.compiled, reach.files.len(), Reverse(*index))).map(|(index, _)| index)
}

/// Whether a walk should take in this entry: anything but hidden names and build caches.
pub fn is_searched(entry: &DirEntry) -> bool {
    let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    let cache = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
    entry.depth() == 0 || !(hidden || cache())
}

/// Fails if writing to `path` would replace one of the program's source files.
pub fn refuse_source(program: &ludic::Program, path: &Path) -> Result<()> {
    let is_source = program.sources().iter().any(|(_, file)| identity(file.name.as_ref()) == identity(path));
    anyhow::ensure!(!is_source, "`{}` is one of the game's own files; write somewhere else", path.display());
    Ok(())
}
