//! Reads and parses the root file and everything that it imports.

mod files;
mod imports;
mod order;
mod survey;
mod trees;

use std::sync::Arc;

use ludic_syntax::ast::{self, ItemKind};
use ludic_syntax::{Diagnostic, FileId, MAX_SOURCE_BYTES, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use files::{Files, join_path, split_path};
pub use imports::entry_file;
pub use survey::suggest_imports;
pub use trees::Trees;

use crate::{Origin, SourceFile, Sources};

/// The package that every file sees without importing it.
pub const PRELUDE: &str = "ludic.prelude";

/// The game, or one package: a group of files that share their private names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnitId(pub usize);

impl UnitId {
    pub const GAME: Self = Self(0);
    pub const PRELUDE: Self = Self(1);
}

pub struct Unit {
    pub name: String,
    pub folder: String,
    /// The packages that it imports, directly or not.
    pub sees: Vec<UnitId>,
    /// Greater than that of every package it imports, cycles aside.
    pub rank: usize,
}

#[derive(Default)]
pub struct Loaded {
    pub sources: Sources,
    pub units: Vec<Unit>,
    /// By [`FileId`]; the root file is first.
    pub files: Vec<ParsedFile>,
    /// Each declaration as its file and its place in it, in source order with imports expanded.
    pub order: Vec<(FileId, usize)>,
    pub complete: bool,
}

pub struct ParsedFile {
    pub tree: Arc<ast::File>,
    pub unit: UnitId,
    /// The files that each import names, with the import's place among the items.
    imports: Vec<(usize, FileId)>,
}

pub fn load(root: &str, files: &dyn Files, diagnostics: &mut Vec<Diagnostic>) -> Loaded {
    let mut loader = Loader::new(files, diagnostics);
    match loader.open(root, UnitId::GAME) {
        Ok(Some(_)) => loader.follow_imports(),
        failure => {
            loader.add(root, String::new(), UnitId::GAME);
            let cause = failure.err().unwrap_or_else(|| "there is no such file".into());
            loader.fail(Diagnostic::new(Span::default(), format!("cannot read this file: {cause}"), ""));
        }
    }
    loader.loaded
}

impl Loaded {
    /// Freeing the trees takes a tenth of a compilation, and nobody needs to wait for it.
    pub fn into_sources(self) -> Sources {
        rayon::spawn(move || drop(self.files));
        self.sources
    }

    /// Whether the files of `unit` may name `path`: a package never reaches outside its own folder.
    pub fn may_read(&self, unit: UnitId, path: &str) -> bool {
        let inside = |rest: &str| rest.starts_with('/');
        unit == UnitId::GAME || path.strip_prefix(&self.units[unit.0].folder).is_some_and(inside)
    }
}

struct Loader<'l> {
    files: &'l dyn Files,
    diagnostics: &'l mut Vec<Diagnostic>,
    loaded: Loaded,
    known: FxHashMap<String, FileId>,
    /// The unit of every opened file, parsed or not.
    units: Vec<UnitId>,
}

impl<'l> Loader<'l> {
    fn new(files: &'l dyn Files, diagnostics: &'l mut Vec<Diagnostic>) -> Self {
        let loaded = Loaded { complete: true, ..Loaded::default() };
        let mut loader = Self { files, diagnostics, loaded, known: FxHashMap::default(), units: Vec::new() };
        loader.unit("", "");
        loader
    }

    fn follow_imports(&mut self) {
        let prelude = self.import_package(PRELUDE, None, None).expect("the prelude is always installed");
        self.parse_all();
        order::arrange(&mut self.loaded, prelude[0]);
    }

    /// Parses the opened files, and those that they import.
    fn parse_all(&mut self) {
        while self.loaded.files.len() < self.units.len() {
            let first = self.loaded.files.len();
            self.parse_from(first);
            for index in first..self.loaded.files.len() {
                self.resolve_imports(FileId(index as u32));
            }
        }
    }

    fn parse_from(&mut self, first: usize) {
        let waiting: Vec<_> = self.loaded.sources.iter().skip(first).collect();
        let parsed: Vec<_> = waiting.par_iter().map(|(id, file)| trees::parse(*id, file, self.files.trees())).collect();
        for ((tree, errors), &unit) in parsed.into_iter().zip(&self.units[first..]) {
            self.diagnostics.extend(errors);
            self.loaded.files.push(ParsedFile { tree, unit, imports: Vec::new() });
        }
    }

    fn resolve_imports(&mut self, file: FileId) {
        let items = self.loaded.files[file.0 as usize].tree.items.iter().enumerate();
        let import = |(place, item): (usize, &ast::Item)| match &item.kind {
            ItemKind::Import(path) => Some((place, path.clone())),
            _ => None,
        };
        for (place, path) in items.filter_map(import).collect::<Vec<_>>() {
            match self.import(file, &path) {
                Ok(found) => self.loaded.files[file.0 as usize].imports.extend(found.iter().map(|&id| (place, id))),
                Err(error) => self.fail(*error),
            }
        }
    }

    fn open(&mut self, path: &str, unit: UnitId) -> Result<Option<FileId>, String> {
        let path = &self.files.shortest(path);
        if let Some(&id) = self.known.get(path) {
            return Ok(Some(id));
        }
        let Some(bytes) = self.files.read(path)? else { return Ok(None) };
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err("it is larger than the limit of 16 MiB a source file".into());
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            format!("line {} is not UTF-8 text; save the file as UTF-8", valid.split(|&byte| byte == b'\n').count())
        })?;
        Ok(Some(self.add(path, text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned(), unit)))
    }

    fn add(&mut self, path: &str, text: String, unit: UnitId) -> FileId {
        let origin = match unit {
            UnitId::GAME => Origin::Game,
            UnitId::PRELUDE => Origin::Prelude,
            _ => Origin::Package,
        };
        let name = self.files.display(path);
        let id = self.loaded.sources.add(SourceFile { path: path.to_owned(), name, text, origin });
        self.known.insert(path.to_owned(), id);
        self.units.push(unit);
        id
    }

    fn unit(&mut self, name: &str, folder: &str) -> UnitId {
        let units = &mut self.loaded.units;
        UnitId(units.iter().position(|unit| unit.folder == folder).unwrap_or_else(|| {
            units.push(Unit { name: name.to_owned(), folder: folder.to_owned(), sees: Vec::new(), rank: 0 });
            units.len() - 1
        }))
    }

    fn fail(&mut self, error: Diagnostic) {
        self.loaded.complete = false;
        self.diagnostics.push(error);
    }
}
