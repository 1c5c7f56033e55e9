//! The source of the standard packages, embedded so that a game needs nothing installed beside the runtime.

/// Every file as its path, such as `ludic.core/move.ludic`, and its text. A package's files are adjacent.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The text of one of [`FILES`].
pub fn read(path: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == path).map(|file| file.1)
}

/// The names of the standard packages, sorted.
pub fn packages() -> Vec<&'static str> {
    let mut names: Vec<_> = FILES.iter().filter_map(|file| Some(file.0.split_once('/')?.0)).collect();
    names.dedup();
    names
}
