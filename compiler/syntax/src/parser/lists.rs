//! Lists and brackets: the places where parsing resumes after an error.

use chumsky::prelude::*;

use super::context::Context;
use super::hints;
use super::primitives::{Input, Parse, Rule, with};
use crate::token::Kind;

/// What stands between the elements of a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    Comma,
    /// A comma, a `;` or nothing.
    Optional,
    /// A line break or `;`, or nothing after a `}`.
    Statement,
    /// As for statements, or a comma.
    Arm,
    /// As for statements, or nothing before a word that starts a declaration.
    Declaration,
}

/// Makes a stand-in for an element that failed, whose tokens run from `Context::first` to the current position.
pub type Salvage<T> = fn(&Context) -> Option<T>;

/// Elements between `open` and its closer. Fails, in silence, only when `open` is not next.
pub fn list<'a, T: 'a>(open: Kind, separator: Separator, element: impl Parse<'a, T>) -> Rule<'a, Vec<T>> {
    salvaging_list(open, separator, element.boxed(), |_| None)
}

/// A [`list`] that keeps a stand-in for each broken element.
pub fn salvaging_list<'a, T: 'a>(
    open: Kind,
    separator: Separator,
    element: Rule<'a, T>,
    salvage: Salvage<T>,
) -> Rule<'a, Vec<T>> {
    custom(move |input| {
        with(input, |cx| cx.eat(open)).ok_or_else(EmptyErr::default)?;
        let elements = elements(input, separator, &element, salvage);
        with(input, Context::bump);
        Ok(elements)
    })
    .boxed()
}

/// Elements up to the closer of the current bracket, or the end of the file.
pub fn elements<'a, T>(
    input: &mut Input<'a, '_>,
    separator: Separator,
    element: &Rule<'a, T>,
    salvage: Salvage<T>,
) -> Vec<T> {
    let (was_quiet, outer) = (input.state().quiet, input.state().first);
    let mut elements = Vec::new();
    while let Some(first) = with(input, |cx| start_element(cx, separator)) {
        match input.parse(element) {
            Ok(parsed) => {
                elements.push(parsed);
                with(input, |cx| end_element(cx, separator, first));
            }
            Err(_) => elements.extend(with(input, |cx| {
                skip_element(cx, separator, first);
                salvage(cx)
            })),
        }
    }
    let cx = input.state();
    cx.first = outer;
    if separator != Separator::Comma {
        cx.quiet = was_quiet;
    }
    elements
}

/// One `inner` between `open` and its closer, or `None` if it is broken. Fails only when `open` is not next.
pub fn enclosed<'a, T: 'a>(open: Kind, closer: &'static str, inner: Rule<'a, T>) -> Rule<'a, Option<T>> {
    custom(move |input| {
        let opener = with(input, |cx| cx.eat(open)).ok_or_else(EmptyErr::default)?;
        let parsed = input.parse(&inner).ok();
        with(input, |cx| {
            if !cx.peek().kind.is_closer() {
                cx.expected(closer, "");
            }
            while cx.peek().depth > opener.depth {
                cx.bump();
            }
        });
        Ok(parsed)
    })
    .boxed()
}

fn separates(separator: Separator, kind: Kind) -> bool {
    match kind {
        Kind::Comma => matches!(separator, Separator::Comma | Separator::Optional | Separator::Arm),
        Kind::Semicolon => separator != Separator::Comma,
        _ => false,
    }
}

/// The index of the next element's first token, if there is one more.
fn start_element(cx: &mut Context, separator: Separator) -> Option<usize> {
    // Elements in braces are independent, and each may have its own error; a list in `( )` is part of a statement.
    if separator != Separator::Comma {
        while cx.eat(Kind::Semicolon).is_some() {}
        cx.quiet = false;
        cx.first = cx.at;
    }
    (!cx.peek().kind.is_closer()).then_some(cx.at)
}

fn end_element(cx: &mut Context, separator: Separator, first: usize) {
    let next = cx.peek();
    if separates(separator, next.kind) {
        cx.bump();
        return;
    }
    let stands_apart = next.breaks || cx.previous().kind == Kind::BraceClose;
    let is_complete = next.kind.is_closer()
        || match separator {
            Separator::Comma => false,
            _ if cx.quiet => false,
            Separator::Optional => true,
            Separator::Statement | Separator::Arm => stands_apart,
            Separator::Declaration => stands_apart || hints::starts_declaration(cx),
        };
    if is_complete {
        return;
    }
    if separator == Separator::Comma {
        let closer = cx.tokens[cx.at..].iter().take(256).find(|t| t.depth == next.depth && t.kind.is_closer());
        let what = match closer.map(|closer| closer.kind) {
            Some(Kind::ParenClose) => "`,` or `)`",
            Some(Kind::BracketClose) => "`,` or `]`",
            _ => "`,`",
        };
        cx.expected(what, "put a comma between one and the next");
    } else if !cx.quiet {
        cx.expected("the end of the statement", "start a new line, or put `;` between statements on one line");
    }
    skip_element(cx, separator, first);
}

/// Moves past what is left of a broken element, and its separator.
fn skip_element(cx: &mut Context, separator: Separator, first: usize) {
    let depth = cx.token(first).depth;
    loop {
        let next = cx.peek();
        if next.depth == depth {
            if next.kind.is_closer() {
                return;
            }
            if separates(separator, next.kind) && cx.at >= cx.stuck {
                cx.bump();
                return;
            }
            let carries_on = matches!(next.kind, Kind::Else | Kind::BraceOpen | Kind::Dot)
                || (cx.at > cx.stuck && cx.previous().kind.wants_operand() && !hints::starts_statement(next.kind));
            if next.breaks && !carries_on && cx.at > first && cx.at >= cx.stuck {
                return;
            }
        }
        cx.bump();
    }
}
