//! Where source and maps come from: a folder on disk or a bundle in memory, and then the standard packages.
//!
//! A package's files are known as `@name/file` wherever they are stored, so that a replay can carry them to another
//! machine under the same paths.

#![allow(clippy::disallowed_methods, reason = "this module is the runtime's one way to the file system")]

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, iter};

use ludic_compiler::syntax::MAX_SOURCE_BYTES;
use ludic_compiler::{Files, entry_file};

/// A game on disk. Its packages are looked for in the folders that `LUDIC_PACKAGES` names, then among those that
/// `x add` installed for the game, then among the standard ones.
#[derive(Debug, Clone)]
pub struct Folder {
    folder: PathBuf,
    root: String,
    packages: BTreeMap<String, PathBuf>,
}

/// A game in memory, by path. The standard packages supply any package that it does not hold itself.
#[derive(Debug, Clone, Default)]
pub struct Bundle {
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Folder {
    /// The file that marks the top folder of a game or package.
    pub const MANIFEST: &str = "package.ludic";
    /// The folder, beside the manifest, that holds a folder for each installed package.
    pub const INSTALLED: &str = ".packages";
    /// A larger map file is refused.
    pub const MAX_MAP_BYTES: usize = 256 << 20;

    /// The files around `root_file`, and the path by which they know it.
    pub fn of(root_file: &Path) -> (Self, String) {
        let shelves = env::var_os("LUDIC_PACKAGES").unwrap_or_default();
        let installed = Self::project_of(root_file).map(|project| project.join(Self::INSTALLED));
        let mut packages = BTreeMap::new();
        for shelf in env::split_paths(&shelves).filter(|shelf| shelf.is_dir()).chain(installed) {
            for name in names_in(&shelf, Path::is_dir).into_iter().filter(|name| !name.starts_with('.')) {
                packages.entry(name).or_insert_with_key(|name| shelf.join(name));
            }
        }
        let folder = root_file.parent().unwrap_or(Path::new("")).to_owned();
        let root = root_file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        (Self { folder, root: root.clone(), packages }, root)
    }

    /// The nearest folder at or above `path` that has a manifest.
    pub fn project_of(path: &Path) -> Option<PathBuf> {
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok()?;
        path.ancestors().find(|folder| folder.join(Self::MANIFEST).is_file()).map(Path::to_owned)
    }

    /// Where `path` is on disk, unless it belongs to an embedded package.
    pub fn on_disk(&self, path: &str) -> Option<PathBuf> {
        match in_package(path) {
            Some((name, inside)) if self.packages.contains_key(name) => Some(self.packages[name].join(inside)),
            Some((name, _)) if Standard.package(name).is_some() => None,
            _ => Some(self.folder.join(path)),
        }
    }

    fn escapes_its_package(&self, path: &str, file: &Path) -> bool {
        let Some(folder) = in_package(path).and_then(|(name, _)| self.packages.get(name)) else { return false };
        !fs::canonicalize(folder).and_then(|folder| Ok(fs::canonicalize(file)?.starts_with(folder))).unwrap_or(false)
    }
}

impl Files for Folder {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let Some(file) = self.on_disk(path) else { return Standard.read(path) };
        let size = match fs::metadata(&file) {
            Ok(found) if found.is_file() => found.len(),
            Ok(found) if found.is_dir() => return Ok(None),
            // A pipe or a device may never end.
            Ok(_) => return Err("it is not a regular file".into()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            Err(error) => return Err(error.to_string()),
        };
        let is_source = path == self.root || path.ends_with(".ludic");
        let (limit, kind) = if is_source { (MAX_SOURCE_BYTES, "source") } else { (Self::MAX_MAP_BYTES, "map") };
        if size > limit as u64 {
            return Err(format!("it is larger than the limit of {} MiB a {kind} file", limit >> 20));
        }
        if self.escapes_its_package(path, &file) {
            return Err("it is a link that leads out of the package's folder".into());
        }
        fs::read(file).map(Some).map_err(|error| error.to_string())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        match self.on_disk(folder) {
            Some(folder) => names_in(&Path::new(".").join(folder), Path::is_file),
            None => Standard.list(folder),
        }
    }

    fn package(&self, name: &str) -> Option<String> {
        self.packages.contains_key(name).then(|| package_folder(name)).or_else(|| Standard.package(name))
    }

    fn packages(&self) -> Vec<String> {
        let importable = self.packages.iter().filter(|(name, folder)| folder.join(entry_file(name)).is_file());
        with_standard_packages(importable.map(|(name, _)| name.as_str()))
    }

    fn display(&self, path: &str) -> String {
        match in_package(path) {
            Some((name, _)) if self.package(name).is_some() => Standard.display(path),
            _ => self.folder.join(path).display().to_string(),
        }
    }

    fn shortest(&self, path: &str) -> String {
        let place = |path: &str| fs::canonicalize(self.folder.join(path)).ok();
        let same = shortcuts(path).filter(|short| place(short).is_some_and(|short| Some(short) == place(path)));
        same.last().unwrap_or_else(|| path.to_owned())
    }
}

impl Bundle {
    fn own_packages(&self) -> impl Iterator<Item = &str> {
        self.files.keys().filter_map(|path| Some(in_package(path)?.0))
    }

    /// A package comes whole from one place, never as a mix of two versions.
    fn holds(&self, path: &str) -> bool {
        in_package(path).is_none_or(|(name, _)| self.own_packages().any(|own| own == name))
    }
}

impl Files for Bundle {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        if self.holds(path) { Ok(self.files.get(path).cloned()) } else { Standard.read(path) }
    }

    fn list(&self, folder: &str) -> Vec<String> {
        if !self.holds(folder) {
            return Standard.list(folder);
        }
        let list = |folder: String| children(&folder, self.files.keys().map(String::as_str));
        let spellings = iter::once(folder.to_owned()).chain(shortcuts(folder));
        spellings.map(list).find(|names| !names.is_empty()).unwrap_or_default()
    }

    fn package(&self, name: &str) -> Option<String> {
        Some(package_folder(name)).filter(|folder| self.holds(folder)).or_else(|| Standard.package(name))
    }

    fn packages(&self) -> Vec<String> {
        with_standard_packages(self.own_packages())
    }

    fn display(&self, path: &str) -> String {
        Standard.display(path)
    }

    /// A bundle holds each file under its shortest path, and does not know what the folders above it were called.
    fn shortest(&self, path: &str) -> String {
        let mut spellings = iter::once(path.to_owned()).chain(shortcuts(path));
        spellings.find(|path| self.files.contains_key(path)).unwrap_or_else(|| path.to_owned())
    }
}

/// The embedded packages.
struct Standard;

impl Files for Standard {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(path.strip_prefix('@').and_then(ludic_stdlib::read).map(Vec::from))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        children(folder.trim_start_matches('@'), ludic_stdlib::FILES.iter().map(|file| file.0))
    }

    fn package(&self, name: &str) -> Option<String> {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(ludic_stdlib::packages);
        NAMES.contains(&name).then(|| package_folder(name))
    }

    fn packages(&self) -> Vec<String> {
        ludic_stdlib::packages().into_iter().map(String::from).collect()
    }

    fn display(&self, path: &str) -> String {
        path.strip_prefix('@').unwrap_or(path).to_owned()
    }
}

fn package_folder(name: &str) -> String {
    format!("@{name}")
}

/// The package that `path` names, and the rest of the path.
fn in_package(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix('@').map(|path| path.split_once('/').unwrap_or((path, "")))
}

/// What `path` would shorten to if each step down led back toward the root: `../../a/b/c` to `../b/c`, and then `c`.
fn shortcuts(path: &str) -> impl Iterator<Item = String> {
    let parts: Vec<_> = path.split('/').collect();
    let up = parts.iter().take_while(|part| **part == "..").count();
    (1..=up.min(parts.len() - up)).map(move |back| [&parts[..up - back], &parts[up + back..]].concat().join("/"))
}

fn with_standard_packages<'n>(own: impl Iterator<Item = &'n str>) -> Vec<String> {
    let mut names: Vec<_> = own.map(String::from).chain(Standard.packages()).collect();
    names.sort();
    names.dedup();
    names
}

fn children<'p>(folder: &str, paths: impl Iterator<Item = &'p str>) -> Vec<String> {
    let split = paths.map(|path| path.rsplit_once('/').unwrap_or(("", path)));
    split.filter(|(parent, _)| *parent == folder).map(|(_, name)| name.to_owned()).collect()
}

fn names_in(folder: &Path, wanted: fn(&Path) -> bool) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| wanted(&entry.path()));
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}
