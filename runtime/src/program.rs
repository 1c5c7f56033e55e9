//! A compiled game, shared by every simulation of it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use ludic_compiler::{Diagnostic, Files, Sources, ir};
use ludic_maps::MapFile;

use crate::codegen::Code;
use crate::source::{Source, Witness};
use crate::world::{Layout, Shape};
use crate::{Bundle, CompileError, Folder};

/// A checked game. Clones share it. Each function becomes native code when it is first called, or in
/// [`Program::warm_up`].
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub shape: Arc<Shape>,
    pub sources: Arc<Sources>,
    pub maps: Vec<MapFile>,
    pub code: Code,
    source: Source,
    settings: Settings,
    fingerprint: OnceLock<u64>,
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// Keeps the calls to `@Trace` functions.
    pub trace: bool,
    /// Off, the code is slower and gives the same results.
    pub optimise: bool,
    /// The events that are handed to the host as [`crate::Output::Event`]. Each counts as having a listener.
    pub events: Vec<String>,
}

/// A game without native code.
pub struct Checked {
    pub ir: ir::Program,
    pub sources: Sources,
    /// The files named in `Map.load`.
    pub maps: Vec<MapFile>,
}

/// A field of a property, looked up once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Field(pub ir::FieldId);

/// Checks the file `root`, everything that it imports, and its maps.
pub fn check(root: &str, files: &dyn Files, settings: &Settings) -> Result<Checked, CompileError> {
    let options = ludic_compiler::Settings { trace: settings.trace, events: settings.events.clone() };
    let ludic_compiler::Compilation { sources, mut diagnostics, program, .. } =
        ludic_compiler::compile(root, files, &options);
    let Some(ir) = program else { return Err(CompileError { sources, diagnostics }) };
    let mut maps = Vec::new();
    for (path, span) in &ir.maps {
        match ludic_maps::read(path, &|path| files.read(path)) {
            Ok(map) => maps.push(map),
            Err(error) => diagnostics.push(Diagnostic::new(*span, error.to_string(), "this map cannot be loaded")),
        }
    }
    if diagnostics.is_empty() { Ok(Checked { ir, sources, maps }) } else { Err(CompileError { sources, diagnostics }) }
}

impl Program {
    /// Compiles a game from its main file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, CompileError> {
        Self::load_with(path, &Settings::default())
    }

    pub fn load_with(path: impl AsRef<Path>, settings: &Settings) -> Result<Self, CompileError> {
        let (folder, root) = Folder::of(path.as_ref());
        Self::compile(&root, &folder, settings)
    }

    /// Compiles a game of one file, which may import the standard packages.
    pub fn from_source(name: &str, text: &str) -> Result<Self, CompileError> {
        Self::from_source_with(name, text, &Settings::default())
    }

    pub fn from_source_with(name: &str, text: &str, settings: &Settings) -> Result<Self, CompileError> {
        Self::compile(name, &Bundle { files: [(name.to_owned(), text.into())].into() }, settings)
    }

    pub fn compile(root: &str, files: &dyn Files, settings: &Settings) -> Result<Self, CompileError> {
        let witness = Witness::new(files);
        let Checked { ir, sources, maps } = check(root, &witness, settings)?;
        let (source, settings, fingerprint) = (witness.into_source(root, settings), settings.clone(), OnceLock::new());
        let shape = Arc::new(Shape { layout: Layout::of(&ir), ir });
        let code = Code::new(shape.clone(), &sources, settings.optimise);
        Ok(Self(Arc::new(Compiled { shape, sources: Arc::new(sources), maps, code, source, settings, fingerprint })))
    }

    /// Optimises, now, all the code that a frame could call.
    pub fn warm_up(&self) {
        self.0.code.claim_warm_up();
        self.0.code.warm_up(|| true);
    }

    /// Does the same on another thread, for as long as anybody else holds the program.
    pub(crate) fn warm_up_in_background(&self) {
        if self.0.code.claim_warm_up() {
            let program = self.0.clone();
            std::thread::spawn(move || program.code.warm_up(|| Arc::strong_count(&program) > 1));
        }
    }

    pub fn ir(&self) -> &ir::Program {
        &self.0.shape.ir
    }

    /// The files that it was compiled from.
    pub fn source(&self) -> &Source {
        &self.0.source
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        *self.0.fingerprint.get_or_init(|| self.0.source.fingerprint())
    }

    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { trace: false, optimise: true, events: Vec::new() }
    }
}
