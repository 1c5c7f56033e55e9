//! The front end of Ludic: source text in, syntax tree and errors out.
//!
//! Text becomes tokens (`lexer`), the tokens are made to nest properly (`brackets`), and the grammar (`parser`) builds
//! the tree. Every stage carries on after an error, so that half-typed code still gives a tree. The formatter (`format`)
//! lays the same tokens out again.

pub mod ast;
mod brackets;
mod diagnostic;
mod format;
mod lexer;
mod literal;
mod parser;
mod source;
mod token;

pub use diagnostic::{Diagnostic, FileId, Span};

use source::Source;
use token::{Kind, Token};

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
    let mut source = Source::new(file, text);
    let tokens = tokens(&mut source);
    let (mut tree, mut source) = parser::file(&tokens, source);
    tree.comments = std::mem::take(&mut source.comments);
    (tree, source.into_errors())
}

/// The text in the standard layout, with the same tokens and comments.
///
/// Text that does not parse gives its errors instead, located in `FileId(0)`.
///
/// ```
/// let tidy = ludic_syntax::format("entry{print( 1+2 )}   # three").unwrap();
/// assert_eq!(tidy, "entry { print(1 + 2) } # three\n");
/// ```
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut source = Source::new(FileId::default(), text);
    let tokens = tokens(&mut source);
    let (_, source) = parser::file(&tokens, source);
    if source.has_errors() { Err(source.into_errors()) } else { Ok(format::layout(&tokens, &source)) }
}

/// Tokens whose brackets nest. A file past a limit reads as empty, with that one error.
fn tokens(source: &mut Source) -> Vec<Token> {
    let tokens = if source.text.len() > MAX_SOURCE_BYTES {
        let error = Diagnostic::new(source.span(0..0), "this file is larger than 16 MiB", "the file is not read");
        Err(Box::new(error.help("split it into files that `import` each other")))
    } else {
        brackets::nest(&lexer::tokens(source), source)
    };
    tokens.unwrap_or_else(|refusal| {
        *source = Source::new(source.file, source.text);
        source.report(*refusal);
        vec![Token::new(Kind::End, 0..0)]
    })
}
