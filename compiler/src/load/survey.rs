//! Finds the package that a game forgot to import.

use ludic_syntax::ast::ItemKind;
use ludic_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::{Files, Loaded, Loader, UnitId};

/// For each error about one of the `unknown` names that an installed package declares, says to import that.
pub fn suggest_imports(unknown: &[Span], loaded: &Loaded, files: &dyn Files, diagnostics: &mut [Diagnostic]) {
    let is_loaded = |name: &String| loaded.units.iter().any(|unit| unit.name == *name);
    let others: Vec<_> = unknown
        .first()
        .map(|_| files.packages())
        .unwrap_or_default()
        .into_iter()
        .filter(|name| !is_loaded(name))
        .collect();
    if others.is_empty() {
        return;
    }
    let mut ignored = Vec::new();
    let mut loader = Loader::new(files, &mut ignored);
    // A package that cannot be read has nothing to suggest.
    others.iter().for_each(|name| drop(loader.import_package(name, None, None)));
    loader.parse_all();
    let mut homes = FxHashMap::default();
    for file in loader.loaded.files.iter().filter(|file| file.unit != UnitId::GAME) {
        let package = &loader.loaded.units[file.unit.0].name;
        let public = file.tree.items.iter().filter(|item| item.visibility != ludic_syntax::ast::Visibility::Internal);
        for item in public.filter(|_| !is_loaded(package)) {
            if let ItemKind::Property { name, .. }
            | ItemKind::Model { name, .. }
            | ItemKind::Enum { name, .. }
            | ItemKind::Event { name, .. }
            | ItemKind::Namespace { name, .. } = &item.kind
            {
                homes.entry(name.text.as_str()).or_insert(package);
            }
        }
    }
    for error in diagnostics.iter_mut().filter(|error| unknown.contains(&error.span)) {
        if let Some(package) = homes.get(loaded.sources.text(error.span)) {
            error.help = Some(format!("it is in a package: add `import \"{package}\"`"));
        }
    }
}
