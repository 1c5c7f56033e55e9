//! The compiler's only view of the outside: named files and packages.

/// Paths are `/`-separated and relative to the root file's folder, or start with a folder from [`Files::package`].
pub trait Files: Sync {
    /// `Ok(None)` when there is no such file.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String>;

    /// The names of the files directly inside `folder`.
    fn list(&self, folder: &str) -> Vec<String>;

    /// The folder of an installed package.
    fn package(&self, name: &str) -> Option<String>;

    /// The names of the installed packages.
    fn packages(&self) -> Vec<String>;

    /// The shortest spelling of a path that leaves the root file's folder and comes back.
    fn shortest(&self, path: &str) -> String {
        path.to_owned()
    }

    /// Where to keep syntax trees, so that the next compilation parses only what has changed.
    fn trees(&self) -> Option<&super::Trees> {
        None
    }

    /// How messages spell one of the game's own paths.
    fn display(&self, path: &str) -> String {
        path.to_owned()
    }
}

/// The path that `relative` names from inside `folder`, without `.` or needless `..`.
pub fn join_path(folder: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The folder and the file name.
pub fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
