//! The smallest parsers, from which the rest of the grammar is combined.

use std::ops::Range;

use chumsky::extra::{Full, SimpleState};
use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::*;

use super::context::Context;
use super::hints;
use crate::Span;
use crate::ast::Name;
use crate::literal;
use crate::token::{Kind, Placement, Token};

pub type Extra<'a> = Full<EmptyErr, SimpleState<Context<'a>>, ()>;
pub type Input<'a, 'p> = InputRef<'a, 'p, &'a [Token], Extra<'a>>;
/// A finished rule. Boxing keeps its type, and so the time to compile it, small.
pub type Rule<'a, T> = Boxed<'a, 'a, &'a [Token], T, Extra<'a>>;

/// Any parser of Ludic tokens.
pub trait Parse<'a, T>: Parser<'a, &'a [Token], T, Extra<'a>> + Clone + 'a {}
impl<'a, T, P: Parser<'a, &'a [Token], T, Extra<'a>> + Clone + 'a> Parse<'a, T> for P {}

/// Runs `action` at the input's position, and moves the input past the tokens that it takes.
#[inline]
pub fn with<'a, T>(input: &mut Input<'a, '_>, action: impl FnOnce(&mut Context<'a>) -> T) -> T {
    let start = *input.cursor().inner();
    input.state().at = start;
    let result = action(input.state());
    for _ in start..input.state().at {
        input.skip();
    }
    result
}

/// The context as a `map_with` sees it, and the span of what was just parsed.
pub fn parsed<'a, 'e>(extra: &'e mut MapExtra<'a, '_, &'a [Token], Extra<'a>>) -> (&'e mut Context<'a>, Span) {
    let indices = extra.span().into_range();
    let cx = &mut extra.state().0;
    cx.at = indices.end;
    let span = cx.covering(indices);
    (cx, span)
}

/// A parser written against the context. It fails by giving `None`.
pub fn step<'a, T: 'a>(action: impl Fn(&mut Context<'a>) -> Option<T> + Clone + 'a) -> impl Parse<'a, T> {
    custom(move |input| with(input, &action).ok_or_else(EmptyErr::default))
}

/// Succeeds, taking nothing, where `test` holds.
pub fn when<'a>(test: impl Fn(&Context<'a>) -> bool + Clone + 'a) -> impl Parse<'a, ()> {
    step(move |cx| test(cx).then_some(()))
}

pub fn token<'a>(kind: Kind) -> impl Parse<'a, Token> {
    step(move |cx| cx.eat(kind))
}

/// A token that does not start a new statement.
pub fn inline<'a>(kind: Kind) -> impl Parse<'a, Token> {
    step(move |cx| cx.peek().continues_with(kind).then(|| cx.bump()))
}

/// Succeeds, taking nothing, before a token that does not start a new statement.
pub fn before<'a>(kind: Kind) -> impl Parse<'a, ()> {
    when(move |cx| cx.peek().continues_with(kind))
}

/// `inner`, which is written with no space before it.
pub fn attached<'a, T: 'a>(inner: impl Parse<'a, T>) -> impl Parse<'a, T> {
    placed(inner, Placement::Attached, |tokens| [tokens.start])
}

/// `inner`, which is a pair of brackets written with no space inside them.
pub fn snug<'a, T: 'a>(inner: impl Parse<'a, T>) -> impl Parse<'a, T> {
    placed(inner, Placement::Attached, |tokens| [tokens.start + 1, tokens.end - 1])
}

/// A keyword in the middle of a header, on any line.
pub fn clause<'a>(kind: Kind) -> impl Parse<'a, Token> {
    placed(token(kind), Placement::Clause, |tokens| [tokens.start])
}

/// Reports that `what` is missing, and fails.
pub fn missing<'a, T: 'a>(what: &'static str, help: &'static str) -> impl Parse<'a, T> {
    step(move |cx| {
        cx.expected(what, help);
        None
    })
}

pub fn expect<'a>(kind: Kind, what: &'static str, help: &'static str) -> impl Parse<'a, Token> {
    token(kind).or(missing(what, help))
}

/// A name that code can use by itself: of a variable, a function, a property and so on.
pub fn name<'a>(what: &'static str) -> impl Parse<'a, Name> {
    word(what, Kind::is_variable_name)
}

/// The name of a field, a variant or a state, which more keywords can be.
pub fn label<'a>(what: &'static str) -> impl Parse<'a, Name> {
    word(what, Kind::is_field_name)
}

/// The name of a function. In a namespace it will stand after a dot, where no word is reserved.
pub fn function_name<'a>() -> impl Parse<'a, Name> {
    let what = "the name of the function";
    when(|cx| cx.in_namespace).ignore_then(word(what, Kind::is_word)).or(name(what))
}

/// A string whose text names something.
pub fn quoted<'a>(what: &'static str, help: &'static str) -> impl Parse<'a, Name> {
    expect(Kind::String, what, help).map_with(|token, extra| {
        let (cx, span) = parsed(extra);
        Name { text: literal::text(&mut cx.source, token), span }
    })
}

/// The documentation of whatever comes next.
pub fn doc<'a>() -> impl Parse<'a, String> {
    step(|cx| Some(cx.source.doc_above(cx.peek())))
}

/// Once `inner` is parsed, gives a placement to the tokens that `pick` takes from its range.
fn placed<'a, T: 'a, const N: usize>(
    inner: impl Parse<'a, T>,
    placement: Placement,
    pick: fn(Range<usize>) -> [usize; N],
) -> impl Parse<'a, T> {
    // Unlike `map_with`, this also runs where the output is ignored.
    inner.try_map_with(move |parsed, extra| {
        for index in pick(extra.span().into_range()) {
            extra.state().place(index, placement);
        }
        Ok(parsed)
    })
}

fn word<'a>(what: &'static str, allowed: fn(Kind) -> bool) -> impl Parse<'a, Name> {
    step(move |cx| {
        let next = cx.peek();
        // After a keyword at the end of a line, the next line is more likely the next statement than the name.
        let is_cut_off = next.breaks && cx.at > cx.first && cx.token(cx.first).kind != Kind::At;
        if !next.kind.is_word() || is_cut_off {
            cx.expected(what, "");
            return None;
        }
        if !allowed(next.kind) {
            cx.object(hints::reserved(cx, next));
        }
        cx.bump();
        Some(cx.name(next))
    })
}
