//! Turns Ludic source into a checked, scheduled [`ir::Program`]. It does no I/O and knows nothing of native code.

mod check;
pub mod effects;
pub mod ir;
mod load;
mod render;
mod schedule;
mod sources;
mod suggest;

pub use load::{Files, PRELUDE, join_path};
pub use ludic_syntax::{self as syntax, Diagnostic, FileId, Span};
pub use render::render;
pub use sources::{Location, Origin, SourceFile, Sources};
pub use suggest::{did_you_mean, nearest_names};

/// How to compile.
#[derive(Debug, Default, Clone)]
pub struct Settings {
    /// Keeps the calls to `@Trace` functions.
    pub trace: bool,
}

/// What a compilation produced. The program is there exactly when there are no diagnostics.
pub struct Compilation {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub program: Option<ir::Program>,
}

/// Compiles the file `root` and everything that it imports.
pub fn compile(root: &str, files: &dyn Files, settings: &Settings) -> Compilation {
    let mut diagnostics = Vec::new();
    let loaded = load::load(root, files, &mut diagnostics);
    let mut program = None;
    // A missing import would make every name in it an error of its own.
    if loaded.complete {
        let mut checked = check::check(&loaded, settings, &mut diagnostics);
        effects::infer(&mut checked);
        effects::enforce(&checked, &loaded.sources, &mut diagnostics);
        program = diagnostics.is_empty().then_some(checked);
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup_by(|a, b| a.span == b.span);
    Compilation { sources: loaded.sources, diagnostics, program }
}

/// Runs one level of a recursive walk, on a new stack segment when the current one is nearly full.
pub fn with_stack<R>(walk: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 8 << 20, walk)
}
