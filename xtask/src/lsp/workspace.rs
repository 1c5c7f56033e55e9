//! The open documents, and the programs that they are part of.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use lsp_types::{Location, TextDocumentPositionParams, Url};
use ludic::Folder;
use ludic_compiler::{Analysis, FileId, Span, Trees};
use tempfile::TempDir;

use super::lines::Lines;
use crate::discover::{self, Reach, identity};
use crate::overlay::{self, Texts};

pub struct Workspace {
    folders: Vec<PathBuf>,
    /// By [`identity`].
    documents: BTreeMap<PathBuf, Document>,
    /// The root of the program that speaks for a file.
    hosts: BTreeMap<PathBuf, PathBuf>,
    /// By root.
    checked: BTreeMap<PathBuf, Rc<Checked>>,
    trees: Trees,
    /// Read-only copies of the embedded packages' files, since an editor can only open real ones.
    library: TempDir,
}

pub struct Document {
    pub uri: Url,
    pub text: String,
    pub version: i32,
}

/// A program, and where each of its files is.
pub struct Checked {
    pub root: PathBuf,
    pub analysis: Analysis,
    /// By [`FileId`].
    pub paths: Vec<PathBuf>,
}

/// A place in an open document.
pub struct Cursor {
    pub program: Rc<Checked>,
    pub file: FileId,
    pub offset: u32,
}

impl Workspace {
    pub fn new(folders: impl Iterator<Item = PathBuf>) -> Result<Self> {
        let library = TempDir::with_prefix("ludic-library-").context("cannot make a temporary folder")?;
        let folders = folders.map(|folder| identity(&folder)).collect();
        Ok(Self {
            folders,
            documents: BTreeMap::new(),
            hosts: BTreeMap::new(),
            checked: BTreeMap::new(),
            trees: Trees::default(),
            library,
        })
    }

    pub fn edit(&mut self, uri: Url, mut text: String, version: i32) {
        let path = self.path_of(&uri);
        // The compiler would drop a byte-order mark, which the editor counts as a column.
        if text.starts_with('\u{feff}') {
            text.replace_range(..'\u{feff}'.len_utf8(), " ");
        }
        self.checked.retain(|_, program| program.file(&path).is_none());
        if path.file_name().is_none_or(|name| name != Folder::MANIFEST) {
            self.documents.insert(path, Document { uri, text, version });
        }
    }

    pub fn close(&mut self, uri: &Url) {
        self.documents.remove(&self.path_of(uri));
        self.trees = Trees::default();
        self.reread();
    }

    /// Forgets whatever was learnt from the disk.
    pub fn reread(&mut self) {
        self.hosts.clear();
        self.checked.clear();
    }

    pub fn document(&self, uri: &Url) -> Option<&Document> {
        self.documents.get(&self.path_of(uri))
    }

    pub fn open_uris(&self) -> impl Iterator<Item = &Url> {
        self.documents.values().map(|document| &document.uri)
    }

    pub fn open_paths(&self) -> Vec<PathBuf> {
        self.documents.keys().cloned().collect()
    }

    pub fn cursor(&mut self, at: &TextDocumentPositionParams) -> Option<Cursor> {
        let path = self.path_of(&at.text_document.uri);
        let offset = Lines::new(&self.documents.get(&path)?.text).offset(at.position);
        let program = self.host(&path);
        Some(Cursor { file: program.file(&path)?, program, offset })
    }

    /// The program that speaks for `file`, since a fragment's errors on its own mean nothing.
    pub fn host(&mut self, file: &Path) -> Rc<Checked> {
        if let Some(root) = self.hosts.get(file).cloned()
            && let known = self.program(&root)
            && known.file(file).is_some()
        {
            return known;
        }
        let programs = self.programs_with(file);
        let reach =
            |program: &Rc<Checked>| Reach::new(&program.analysis.sources, program.analysis.diagnostics.is_empty());
        let reaches: Vec<_> = programs.iter().map(reach).collect();
        let host = programs[discover::host_of(file, reaches.iter().enumerate()).unwrap_or(0)].clone();
        self.hosts.insert(file.to_owned(), host.root.clone());
        host
    }

    /// The program that starts at `file`, and then each one in its project that imports it.
    pub fn programs_with(&mut self, file: &Path) -> Vec<Rc<Checked>> {
        let mut programs = vec![self.program(file)];
        let importers = self.possible_importers(file).into_iter().map(|root| self.program(&root));
        programs.extend(importers.filter(|program| program.file(file).is_some()));
        programs
    }

    /// Checks `program` again with other texts for some files, without remembering it.
    pub fn try_out(&self, program: &Checked, changes: Texts, cursor: Option<(&str, u32)>) -> Checked {
        self.check(&program.root, changes, cursor)
    }

    /// Gives the places of `spans`, which are all in `program`.
    pub fn locate(&self, program: &Checked, spans: impl IntoIterator<Item = Span>) -> Vec<Option<Location>> {
        let mut files = BTreeMap::new();
        let locate = |span: Span| {
            let (path, text) = (program.path(span), program.text(span));
            let (uri, lines) = files.entry(span.file).or_insert_with(|| (self.uri_of(path, text), Lines::new(text)));
            Some(Location::new(uri.clone()?, lines.range(span.start, span.end)))
        };
        spans.into_iter().map(locate).collect()
    }

    fn program(&mut self, root: &Path) -> Rc<Checked> {
        if !self.checked.contains_key(root) {
            self.checked.insert(root.to_owned(), Rc::new(self.check(root, Texts::new(), None)));
        }
        self.checked[root].clone()
    }

    fn check(&self, root: &Path, changes: Texts, cursor: Option<(&str, u32)>) -> Checked {
        let library = identity(self.library.path());
        let mut texts: Texts =
            self.documents.iter().map(|(path, document)| (path.as_path(), document.text.as_str())).collect();
        texts.extend(changes);
        let analysis = match root.strip_prefix(&library).ok().and_then(|inside| inside.parent()?.iter().next()) {
            Some(package) => overlay::analyse_packages(&library, &[package.to_string_lossy().into_owned()]),
            None => overlay::analyse_file(root, &texts, Some(&self.trees), cursor),
        };
        let (folder, _) = Folder::of(root);
        let path = |path: &str| {
            folder.on_disk(path).map_or_else(|| library.join(path.trim_start_matches('@')), |file| identity(&file))
        };
        let paths = analysis.sources.iter().map(|(_, file)| path(&file.path)).collect();
        Checked { root: root.to_owned(), analysis, paths }
    }

    /// Checking every file of a project would be slow, so this follows the lines that could be imports of `file`.
    fn possible_importers(&self, file: &Path) -> BTreeSet<PathBuf> {
        let in_workspace = || self.folders.iter().find(|folder| file.starts_with(folder)).cloned();
        let project =
            Folder::project_of(file).or_else(in_workspace).filter(|_| !file.starts_with(identity(self.library.path())));
        let on_disk = match project {
            Some(project) => discover::source_files(&[project]).unwrap_or_default(),
            None => neighbours(file),
        };
        let import_lines = |path: PathBuf| {
            let text = self
                .documents
                .get(&path)
                .map(|document| document.text.clone())
                .or_else(|| fs::read_to_string(&path).ok())?;
            Some((path, text.lines().filter(|line| line.contains("import")).collect::<String>()))
        };
        let all: BTreeSet<_> = on_disk.iter().map(|path| identity(path)).chain(self.open_paths()).collect();
        let mut others: Vec<_> = all.into_iter().filter(|path| path != file).filter_map(import_lines).collect();
        let (mut found, mut waiting) = (BTreeSet::new(), vec![file.to_owned()]);
        while let Some(imported) = waiting.pop() {
            let name = imported.file_name().unwrap_or_default().to_string_lossy().into_owned();
            for (importer, _) in others.extract_if(.., |(_, imports)| imports.contains(&name) || imports.contains('*'))
            {
                found.insert(importer.clone());
                waiting.push(importer);
            }
        }
        found
    }

    /// A buffer that was never saved gets a path beside the library's packages, where there is no other file.
    fn path_of(&self, uri: &Url) -> PathBuf {
        let unsaved =
            |()| identity(self.library.path()).join(uri.as_str().replace(|c: char| !c.is_alphanumeric(), "-"));
        uri.to_file_path().map_or_else(unsaved, |path| identity(&path))
    }

    fn uri_of(&self, path: &Path, text: &str) -> Option<Url> {
        if let Some(document) = self.documents.get(path) {
            return Some(document.uri.clone());
        }
        if path.starts_with(identity(self.library.path())) && !path.exists() {
            fs::create_dir_all(path.parent()?).and_then(|()| fs::write(path, text)).ok()?;
            let mut permissions = fs::metadata(path).ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(path, permissions).ok()?;
        }
        Url::from_file_path(path).ok()
    }
}

impl Checked {
    pub fn file(&self, path: &Path) -> Option<FileId> {
        self.paths.iter().position(|known| known == path).map(|index| FileId(index as u32))
    }

    pub fn path(&self, span: Span) -> &Path {
        &self.paths[span.file.0 as usize]
    }

    /// The whole text of the file that `span` is in.
    pub fn text(&self, span: Span) -> &str {
        &self.analysis.sources.file(span.file).text
    }
}

impl Cursor {
    /// The name here, and the name in its declaration.
    pub fn name(&self) -> Option<(Span, Span)> {
        self.program.analysis.index.name_at(self.file, self.offset)
    }
}

/// Outside any project, the files beside `file` and in the folder above. A whole home folder is too much to search.
fn neighbours(file: &Path) -> Vec<PathBuf> {
    let entries = file.ancestors().skip(1).take(2).flat_map(fs::read_dir).flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|it| it == "ludic") && path.is_file())
        .collect()
}
