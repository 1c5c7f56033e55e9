//! The files that a program was compiled from, kept so that a replay can carry them.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Mutex;

use ludic_compiler::{Files, PRELUDE, join_path};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use twox_hash::XxHash3_64;

use crate::{Bundle, CompileError, Program, Settings};

/// A game's source and maps, and those of every package that it imports. The prelude is part of the language, and so
/// is left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub root: String,
    pub files: BTreeMap<String, ByteBuf>,
    /// The events that the host listened to, which `Events.heard` can tell.
    pub events: Vec<String>,
}

/// Passes reads on to `files`, and keeps what they gave.
pub(crate) struct Witness<'f> {
    files: &'f dyn Files,
    seen: Mutex<BTreeMap<String, ByteBuf>>,
}

impl Source {
    pub fn compile(&self, settings: &Settings) -> Result<Program, CompileError> {
        let files = self.files.iter().map(|(path, bytes)| (path.clone(), bytes.to_vec())).collect();
        Program::compile(&self.root, &Bundle { files }, &Settings { events: self.events.clone(), ..settings.clone() })
    }

    /// Equal for the same text, whatever its files are called and however their lines end.
    pub(crate) fn fingerprint(&self) -> u64 {
        let files = self.files.values().filter(|bytes| !bytes.is_empty());
        files.map(|bytes| text_hash(bytes)).fold(prelude_fingerprint(), u64::wrapping_add)
    }
}

/// Changes whenever the built-in part of the language does.
pub fn prelude_fingerprint() -> u64 {
    let files = ludic_stdlib::FILES.iter().filter(|(path, _)| path.starts_with(PRELUDE));
    files.map(|(_, text)| text_hash(text.as_bytes())).fold(0, u64::wrapping_add)
}

impl<'f> Witness<'f> {
    pub fn new(files: &'f dyn Files) -> Self {
        Self { files, seen: Mutex::default() }
    }

    pub fn into_source(self, root: &str, settings: &Settings) -> Source {
        let mut files = self.seen.into_inner().expect("nothing panics under this lock");
        let prelude = format!("@{PRELUDE}/");
        files.retain(|path, _| !path.starts_with(&prelude));
        Source { root: root.to_owned(), files, events: settings.events.clone() }
    }

    fn seen(&self) -> std::sync::MutexGuard<'_, BTreeMap<String, ByteBuf>> {
        self.seen.lock().expect("nothing panics under this lock")
    }
}

impl Files for Witness<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let bytes = self.files.read(path)?;
        self.seen().extend(bytes.clone().map(|bytes| (path.to_owned(), bytes.into())));
        Ok(bytes)
    }

    /// The names in a folder tell whether it is a package, so those that are never read are kept as empty files.
    fn list(&self, folder: &str) -> Vec<String> {
        let names = self.files.list(folder);
        for name in names.iter().filter(|name| name.ends_with(".ludic")) {
            self.seen().entry(join_path(folder, name)).or_default();
        }
        names
    }

    fn package(&self, name: &str) -> Option<String> {
        self.files.package(name)
    }

    fn packages(&self) -> Vec<String> {
        self.files.packages()
    }

    fn display(&self, path: &str) -> String {
        self.files.display(path)
    }

    fn shortest(&self, path: &str) -> String {
        self.files.shortest(path)
    }
}

fn text_hash(bytes: &[u8]) -> u64 {
    let mut hasher = XxHash3_64::new();
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    text.split(|&byte| byte == b'\r').for_each(|piece| hasher.write(piece));
    hasher.finish()
}
