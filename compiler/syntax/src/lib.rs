//! The front end of Ludic: source text in, syntax tree and errors out.
//!
//! Text becomes tokens (`lexer`), the tokens are made to nest properly (`brackets`), and the grammar (`parser`) builds
//! the tree. Every stage carries on after an error, so that half-typed code still gives a tree.

pub mod ast;
mod brackets;
mod diagnostic;
mod lexer;
mod literal;
mod parser;
mod source;
mod token;

pub use diagnostic::{Diagnostic, FileId, Span};

use source::Source;
use token::Token;

/// A longer file is refused.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;
/// How deep brackets and types may nest, and how many prefix or postfix operators one value may carry.
pub const MAX_NESTING: usize = 200;
/// How many binary operators one expression may chain, counting those of the deepest expression inside it.
pub const MAX_OPERATORS: usize = 2_000;
/// Errors in one file past this many are replaced by a single note.
pub const MAX_ERRORS: usize = 100;

/// Parses one file. The errors are in source order, and the tree holds whatever could be understood despite them.
pub fn parse(file: FileId, text: &str) -> (ast::File, Vec<Diagnostic>) {
    let (_, tree, errors) = read(file, text);
    (tree, errors)
}

fn read(file: FileId, text: &str) -> (Vec<Token>, ast::File, Vec<Diagnostic>) {
    let mut source = Source::new(file, text);
    if text.len() > MAX_SOURCE_BYTES {
        let error = Diagnostic::new(source.span(0..0), "this file is larger than 16 MiB", "the file is not read");
        return (Vec::new(), ast::File::default(), vec![error.help("split it into files that `import` each other")]);
    }
    let tokens = lexer::tokens(&mut source);
    match brackets::nest(&tokens, &mut source) {
        Ok(tokens) => {
            let (tree, errors) = parser::file(&tokens, source);
            (tokens, tree, errors)
        }
        Err(too_deep) => (Vec::new(), ast::File::default(), vec![*too_deep]),
    }
}
