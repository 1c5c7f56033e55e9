//! The parser and the formatter, through their public functions.

mod damage;
mod format;
mod limits;
mod mistakes;
mod tree;

use std::path::{Path, PathBuf};

use ludic_syntax::{Diagnostic, FileId, ast};

fn parse(text: &str) -> (ast::File, Vec<Diagnostic>) {
    ludic_syntax::parse(FileId(0), text)
}

#[track_caller]
fn valid(text: &str) -> ast::File {
    let (tree, errors) = parse(text);
    assert_eq!(errors, [], "in:\n{text}");
    tree
}

/// Every Ludic source file of the repository, in a fixed order.
#[expect(clippy::disallowed_methods, reason = "the test is the host here")]
fn repository() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let is_ours = |entry: &walkdir::DirEntry| {
        !["target", "node_modules", ".git", "package.ludic"].iter().any(|name| entry.file_name() == *name)
    };
    let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_ours);
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let sources = paths.filter(|path| path.is_file() && path.extension().is_some_and(|end| end == "ludic"));
    let files: Vec<_> = sources.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect();
    assert!(files.len() > 20, "found only {} files", files.len());
    files
}

/// The tree with its documentation, and without its positions.
fn meaning(text: &str) -> String {
    let dump = format!("{:?}", valid(text));
    let mut pieces = dump.split("Span { file");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |kept, piece| kept + piece.split_once('}').unwrap().1)
}

/// Formats `text`, and checks all that the formatter promises of any text.
#[track_caller]
fn formatted(text: &str) -> String {
    let once = ludic_syntax::format(text).unwrap_or_else(|errors| panic!("{errors:?} in:\n{text}"));
    let ink = |text: &str| text.replace([' ', '\t', '\r', '\n', '\u{c}', '\u{feff}'], "");
    assert_eq!(ink(&once), ink(text));
    assert!(meaning(&once) == meaning(text), "the tree changed between:\n{text}\nand:\n{once}");
    assert_eq!(ludic_syntax::format(&once).unwrap(), once, "not stable for:\n{text}");
    once
}
