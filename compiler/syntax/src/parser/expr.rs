//! Expressions. Their parsers never fail: a value that is missing or broken becomes an `Error` node.

use chumsky::prelude::*;

use super::context::Context;
use super::lists::{Separator, enclosed, list};
use super::operators::{self, Postfix};
use super::primitives::{Parse, Rule, attached, before, inline, label, name, parsed, step, token, when};
use super::{hints, parts, types};
use crate::ast::{Arg, Expr, ExprKind, Name};
use crate::token::{Kind, Placement, Token};
use crate::{Diagnostic, literal};

pub fn expr<'a>() -> Rule<'a, Expr> {
    recursive(|expr| {
        let expr = expr.boxed();
        let args = args(&expr);
        operators::chain(operators::operand(atom(&expr, &args), postfix(&expr, &args)))
    })
    .boxed()
}

/// An expression that a block follows, so that a `{` after it is not its own.
pub fn header<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Expr> {
    let enter = step(|cx| {
        cx.header = Some(cx.peek().depth);
        Some(())
    });
    let leave = step(|cx| {
        cx.header = None;
        Some(())
    });
    enter.ignore_then(condition(expr)).then_ignore(leave).boxed()
}

/// An expression in which `=` can only be a slip for `==`.
pub fn condition<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Expr> {
    let slip = step(|cx| {
        let assign = cx.peek().continues_with(Kind::Assign).then(|| cx.bump())?;
        cx.object(hints::assignment_as_value(cx, assign));
        Some(())
    });
    let slips = slip.ignore_then(expr.clone()).repeated();
    expr.clone().foldl(slips, |left, right| Expr { kind: ExprKind::Error, span: left.span.to(right.span) }).boxed()
}

fn atom<'a>(expr: &Rule<'a, Expr>, args: &Rule<'a, Vec<Arg>>) -> Rule<'a, Expr> {
    let single = step(|cx| {
        let next = cx.peek();
        let kind = match next.kind {
            kind if kind.is_variable_name() => ExprKind::Name(cx.name(next)),
            kind if kind.is_literal() || kind == Kind::Invalid => literal::value(&mut cx.source, next),
            _ => return None,
        };
        cx.bump();
        Some(Expr { kind, span: cx.span(next) })
    });
    let paren = enclosed(Kind::ParenOpen, "`)`", expr.clone())
        .map(|inner| inner.map_or(ExprKind::Error, |inner| ExprKind::Paren(Box::new(inner))));
    let items = list(Kind::BracketOpen, Separator::Comma, expr.clone()).map(ExprKind::List);
    let compound = choice((paren, items, template(expr), keyword_form(expr, args)))
        .map_with(|kind, extra| Expr { kind, span: parsed(extra).1 })
        .boxed();
    let absent = step(|cx| {
        cx.expected("a value", "");
        Some(cx.gap())
    });
    choice((single, compound, absent)).boxed()
}

fn template<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let text = step(|cx| {
        let text = cx.eat(Kind::TemplateText)?;
        Some(Expr { kind: literal::value(&mut cx.source, text), span: cx.span(text) })
    });
    let hole = enclosed(Kind::HoleOpen, "`}`", expr.clone())
        .map_with(|value, extra| value.unwrap_or_else(|| parsed(extra).0.gap()));
    let pieces = text.or(hole).repeated().collect();
    pieces.delimited_by(token(Kind::TemplateOpen), token(Kind::TemplateClose)).map(ExprKind::Template).boxed()
}

/// The expressions that start with `spawn`, `new`, `emit` or `fn`.
fn keyword_form<'a>(expr: &Rule<'a, Expr>, args: &Rule<'a, Vec<Arg>>) -> Rule<'a, ExprKind> {
    let keyword = |kind| {
        step(move |cx| {
            let (keyword, next) = (cx.eat(kind)?, cx.peek());
            let takes_braces = matches!(kind, Kind::Spawn | Kind::New);
            if !(next.kind.is_word() || takes_braces && matches!(next.kind, Kind::BraceOpen | Kind::BracketOpen)) {
                cx.fail(hints::misused_keyword(cx, keyword));
                return None;
            }
            if takes_braces && cx.header == Some(keyword.depth) {
                let word = cx.text(keyword);
                let message = format!("`{word}` needs parentheses here");
                let error = Diagnostic::new(cx.span(keyword), message, "its braces would be mistaken for the block");
                cx.object(error.help(format!("write `({word} …)`, or give it a name with `let` on the line before")));
            }
            Some(())
        })
    };
    let model = when(|cx| cx.peek().continues_with_word()).ignore_then(name("a model")).map(Some);
    let parts = parts::parts(expr);
    let spawn = keyword(Kind::Spawn)
        .ignore_then(model.then(optional_braces(parts.clone())).or(parts.map(|parts| (None, parts))))
        .map(|(model, parts)| ExprKind::Spawn { model, parts });
    let new = keyword(Kind::New)
        .ignore_then(types::ty(expr))
        .then(optional_braces(parts::values(expr)))
        .map(|(ty, values)| ExprKind::New(ty, values));
    let emit = keyword(Kind::Emit)
        .ignore_then(name("the name of an event"))
        .then(before(Kind::ParenOpen).ignore_then(attached(args.clone())).or_not())
        .map(|(event, args)| ExprKind::Emit(event, args.unwrap_or_default()));
    let function =
        keyword(Kind::Fn).ignore_then(name("the name of a function")).then(member().or_not()).map(|(first, member)| {
            let first = Box::new(Expr { span: first.span, kind: ExprKind::Name(first) });
            ExprKind::FunctionValue(match member {
                Some(name) => Box::new(Expr { span: first.span.to(name.span), kind: ExprKind::Member(first, name) }),
                None => first,
            })
        });
    choice((spawn.boxed(), new.boxed(), emit.boxed(), function.boxed())).boxed()
}

/// A braced list that may be left out, and so has to start on the same line.
pub fn optional_braces<'a, T: 'a>(list: Rule<'a, Vec<T>>) -> impl Parse<'a, Vec<T>> {
    let is_own = |cx: &Context| {
        // In a header, which is already reported, the last pair of braces is the block.
        let is_block = |after: Token| after.ends_statement() || after.kind == Kind::Else;
        let next = cx.peek();
        next.continues_with(Kind::BraceOpen) && !(cx.header == Some(next.depth) && is_block(cx.token(cx.past(cx.at))))
    };
    when(is_own).ignore_then(list).or_not().map(Option::unwrap_or_default)
}

fn postfix<'a>(expr: &Rule<'a, Expr>, args: &Rule<'a, Vec<Arg>>) -> impl Parse<'a, Postfix> + use<'a> {
    let bound = expr.clone().map(Box::new);
    let bounds = bound.clone().then(token(Kind::Range).then(bound).or_not()).map_with(|(from, rest), extra| {
        let Some((dots, to)) = rest else { return (from, None) };
        // `s[a..b]`, but `s[a + 1 .. b]`.
        if ![&from, &to].iter().any(|bound| matches!(bound.kind, ExprKind::Binary(..))) {
            let attached = [dots.start, to.span.start].map(|start| (start, Placement::Attached));
            extra.state().source.placements.extend(attached);
        }
        (from, Some(to))
    });
    let index = enclosed(Kind::BracketOpen, "`]`", bounds.boxed())
        .filter_map(|bounds| bounds.map(|(from, to)| Postfix::Index(from, to)));
    let follows = when(|cx| {
        let next = cx.peek();
        matches!(next.kind, Kind::Dot | Kind::ParenOpen | Kind::BracketOpen) && !next.breaks
    });
    let brackets = attached(args.clone().map(Postfix::Call).or(index));
    follows.ignore_then(member().map(Postfix::Member).or(brackets).boxed())
}

/// A dot and any word after it. The name is empty when the word is missing.
fn member<'a>() -> impl Parse<'a, Name> {
    inline(Kind::Dot).ignore_then(step(|cx| {
        let next = cx.peek();
        if next.continues_with_word() {
            if !next.kind.is_variable_name() {
                cx.attach_next();
            }
            cx.bump();
            return Some(cx.name(next));
        }
        cx.expected("a name", "write a field, function or variant after the dot, on the same line");
        Some(Name { text: String::new(), span: cx.gap().span })
    }))
}

fn args<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Arg>> {
    let is_named = when(|cx| cx.ahead(1).kind == Kind::Colon && cx.peek().kind.is_word());
    let name = is_named.ignore_then(label("a name")).then_ignore(token(Kind::Colon));
    list(Kind::ParenOpen, Separator::Comma, name.or_not().then(expr.clone()).map(|(name, value)| Arg { name, value }))
}
