//! Keeps syntax trees from one compilation to the next, for an editor that checks on every keystroke.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ludic_syntax::{Diagnostic, FileId, ast};
use rustc_hash::FxHashMap;

use crate::SourceFile;

/// Offered through [`Files::trees`](super::Files::trees). It holds the latest text of each file, and never changes a result.
#[derive(Default)]
pub struct Trees(Mutex<ByFile>);

pub type Parsed = (Arc<ast::File>, Vec<Diagnostic>);

/// A tree's spans name its file by id, so the id is part of the key.
type ByFile = FxHashMap<(FileId, String), (String, Parsed)>;

pub fn parse(id: FileId, file: &SourceFile, trees: Option<&Trees>) -> Parsed {
    let afresh = || {
        let (tree, errors) = ludic_syntax::parse(id, &file.text);
        (Arc::new(tree), errors)
    };
    let Some(trees) = trees else { return afresh() };
    let key = (id, file.path.clone());
    if let Some((_, parsed)) = trees.lock().get(&key).filter(|(text, _)| *text == file.text) {
        return parsed.clone();
    }
    let parsed = afresh();
    let outdated = trees.lock().insert(key, (file.text.clone(), parsed.clone()));
    rayon::spawn(move || drop(outdated));
    parsed
}

impl Trees {
    fn lock(&self) -> MutexGuard<'_, ByFile> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
