//! The grammar.
//!
//! A token or two of lookahead picks each alternative, so nothing is parsed twice. A parser that does not apply fails
//! in silence; one that is committed reports to the [`Context`] first. chumsky's own errors therefore carry nothing and
//! cost nothing. Failure stops at the nearest list or bracket, which skips the broken part and goes on.

mod context;
mod expr;
mod hints;
mod item;
mod lists;
mod operators;
mod parts;
mod primitives;
mod stmt;
mod types;

use chumsky::Parser;
use chumsky::extra::SimpleState;

use crate::ast::File;
use crate::source::Source;
use crate::token::Token;
use context::Context;

/// Parses tokens whose brackets nest, and hands the source back with what was found in it.
pub fn file<'a>(tokens: &'a [Token], source: Source<'a>) -> (File, Source<'a>) {
    let mut state = SimpleState(Context::new(tokens, source));
    let file = item::file().lazy().parse_with_state(tokens, &mut state).into_output().unwrap_or_default();
    (file, state.0.source)
}
