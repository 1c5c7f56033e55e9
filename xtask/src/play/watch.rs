//! Compiles a game again, on another thread, whenever one of its own files is saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use ludic::{CompileError, Folder, Program};
use ludic_compiler::{Files, join_path};

pub struct Watcher(Receiver<Change>);

pub struct Change {
    pub program: Result<Program, CompileError>,
    /// When it was first noticed.
    pub at: Instant,
}

/// Each file's bytes, if it can be read.
type Contents = BTreeMap<String, Option<Vec<u8>>>;

const POLL: Duration = Duration::from_millis(25);
/// An editor may take several writes to save, so the files must read the same twice, this far apart.
const SETTLE: Duration = Duration::from_millis(10);

impl Watcher {
    pub fn start(game: &Path, program: &Program) -> Self {
        let ((folder, root), settings, (sender, receiver)) = (Folder::of(game), program.settings().clone(), channel());
        let mut paths: BTreeSet<_> = own_paths(program.source().files.keys()).collect();
        let mut known = read(&folder, &paths);
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(POLL);
                let (now, at) = (read(&folder, &paths), Instant::now());
                if now == known || is_half_saved(&known, &now, &root) {
                    continue;
                }
                std::thread::sleep(SETTLE);
                if read(&folder, &paths) != now {
                    continue;
                }
                let program = Program::compile(&root, &folder, &settings);
                match &program {
                    Ok(program) => paths.extend(own_paths(program.source().files.keys())),
                    Err(error) => paths.extend(own_paths(error.sources.iter().map(|(_, file)| &file.path))),
                }
                known = read(&folder, &paths);
                // A save during the compile has yet to be noticed.
                known.extend(now);
                if sender.send(Change { program, at }).is_err() {
                    return;
                }
            }
        });
        Self(receiver)
    }

    /// The latest change since the last call.
    pub fn take(&self) -> Option<Change> {
        self.0.try_iter().last()
    }
}

/// The paths of packages start with `@`.
fn own_paths<'p>(paths: impl Iterator<Item = &'p String>) -> impl Iterator<Item = String> {
    paths.filter(|path| !path.starts_with('@')).cloned()
}

/// The source files beside them count too, since a new one may be what an import is waiting for.
fn read(folder: &Folder, paths: &BTreeSet<String>) -> Contents {
    let folders: BTreeSet<_> = paths.iter().map(|path| path.rsplit_once('/').map_or("", |split| split.0)).collect();
    let beside =
        folders.into_iter().flat_map(|name| folder.list(name).into_iter().map(move |file| join_path(name, &file)));
    let mut contents: Contents = beside.filter(|path| path.ends_with(".ludic")).map(|path| (path, None)).collect();
    contents.extend(paths.iter().map(|path| (path.clone(), folder.read(path).ok().flatten())));
    contents
}

/// Editors empty a file, or move it away, before they write it. An empty file compiles, and would drop its part of the
/// world.
fn is_half_saved(before: &Contents, now: &Contents, root: &str) -> bool {
    let is_emptied = |(path, bytes): (&String, &Option<Vec<u8>>)| {
        bytes.as_ref().is_some_and(Vec::is_empty)
            && before.get(path).is_some_and(|old| old.as_ref().is_some_and(|old| !old.is_empty()))
    };
    now.get(root).is_none_or(Option::is_none) || now.iter().any(is_emptied)
}
