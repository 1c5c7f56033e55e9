//! Turns Ludic source into a checked, scheduled [`ir::Program`]. It does no I/O and knows nothing of native code.

mod check;
pub mod effects;
pub mod index;
pub mod ir;
mod load;
mod render;
mod schedule;
mod sources;
mod suggest;

pub use check::annotation_examples;
pub use load::{Files, PRELUDE, Trees, entry_file, join_path};
pub use ludic_syntax::{self as syntax, Diagnostic, FileId, Span};
pub use render::render;
pub use sources::{Location, Origin, SourceFile, Sources};
pub use suggest::{did_you_mean, nearest_names};

/// How to compile.
#[derive(Debug, Default, Clone)]
pub struct Settings {
    /// Keeps the calls to `@Trace` functions.
    pub trace: bool,
    /// The events that the host listens to.
    pub events: Vec<String>,
}

/// What a compilation produced. The program is there exactly when there are no diagnostics.
pub struct Compilation {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub program: Option<ir::Program>,
}

/// What an editor needs. The index holds whatever could be understood despite the errors.
pub struct Analysis {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub index: index::Index,
}

/// Compiles the file `root` and everything that it imports.
pub fn compile(root: &str, files: &dyn Files, settings: &Settings) -> Compilation {
    let mut diagnostics = Vec::new();
    let loaded = load::load(root, files, &mut diagnostics);
    // A missing import would make every name in it an error of its own.
    let program = loaded.complete.then(|| check_loaded(&loaded, files, settings, None, &mut diagnostics).program);
    Compilation {
        program: program.filter(|_| diagnostics.is_empty()),
        sources: loaded.into_sources(),
        diagnostics: tidy(diagnostics),
    }
}

/// Checks `root` for an editor, with the `entry` blocks of the game's imported files too.
///
/// `cursor` is a file's path, as `files` knows it, and a byte offset in that file. With one, the question is what
/// fits there, and the errors that follow from effects are not looked for.
pub fn analyse(root: &str, files: &dyn Files, cursor: Option<(&str, u32)>) -> Analysis {
    let (mut diagnostics, mut knock_on) = (Vec::new(), Vec::new());
    let loaded = load::load(root, files, &mut diagnostics);
    let cursor = cursor.and_then(|(path, offset)| {
        let (file, _) = loaded.sources.iter().find(|(_, file)| file.path == path)?;
        Some(Span { file, start: offset, end: offset })
    });
    let errors = if loaded.complete { &mut diagnostics } else { &mut knock_on };
    let check = || {
        let checked = check_loaded(&loaded, files, &Settings::default(), Some(check::Editor { cursor }), errors);
        // Nobody needs to wait while it is freed.
        rayon::spawn(move || drop(checked.program));
        checked.index
    };
    let mut index = (!loaded.files.is_empty()).then(check).flatten().unwrap_or_default();
    // They come in long runs that are in order, which a stable sort is quick to merge.
    index.references.sort();
    index.references.dedup();
    Analysis { sources: loaded.into_sources(), diagnostics: tidy(diagnostics), index }
}

fn check_loaded(
    loaded: &load::Loaded,
    files: &dyn Files,
    settings: &Settings,
    editor: Option<check::Editor>,
    diagnostics: &mut Vec<Diagnostic>,
) -> check::Checked {
    let mut checked = check::check(loaded, settings, editor, diagnostics);
    if editor.is_none_or(|editor| editor.cursor.is_none()) {
        effects::infer(&mut checked.program);
        effects::enforce(&checked.program, &loaded.sources, diagnostics);
        load::suggest_imports(&checked.unknown_types, loaded, files, diagnostics);
    }
    checked
}

/// In source order, and only the first for each place: code that is checked twice is wrong twice.
fn tidy(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup_by_key(|diagnostic| diagnostic.span);
    diagnostics
}

/// Runs one level of a recursive walk, on a new stack segment when the current one is nearly full.
pub fn with_stack<R>(walk: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 8 << 20, walk)
}
