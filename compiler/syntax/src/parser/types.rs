//! Types, and the things that are declared with one: variables, fields and parameters.

use chumsky::prelude::*;

use super::context::Context;
use super::lists::{Separator, enclosed, list};
use super::primitives::{
    Input, Parse, Rule, attached, before, doc, expect, inline, label, missing, name, parsed, step, token, when, with,
};
use crate::ast::{Annotation, Binding, BindingKind, Expr, Field, Name, Type, TypeKind};
use crate::brackets::too_deep;
use crate::token::Kind;
use crate::{Diagnostic, MAX_NESTING};

pub fn ty<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Type> {
    recursive(|ty| {
        let ty = ty.boxed();
        let inner = ty.clone().map(Box::new);
        let named = when(|cx| cx.peek().kind.is_variable_name()).ignore_then(name("a type")).map(TypeKind::Named);
        let is_list = |cx: &Context| cx.ahead(1).kind == Kind::BracketClose;
        let list_of = group((when(is_list), token(Kind::BracketOpen), token(Kind::BracketClose)))
            .ignore_then(attached(inner.clone()))
            .map(TypeKind::List);
        let help = "a list is written `[]int`, and an array of fixed length `[int; 4]`";
        let sized = inner.clone().then_ignore(expect(Kind::Semicolon, "`;` and a length", help)).then(expr.clone());
        let array = when(move |cx| !is_list(cx))
            .ignore_then(enclosed(Kind::BracketOpen, "`]`", sized.boxed()))
            .filter_map(|sized| sized.map(|(element, length)| TypeKind::Array(element, Box::new(length))));
        let params = list(Kind::ParenOpen, Separator::Comma, ty)
            .or(missing("`(`", "the type of a function is written like `fn(int) -> bool`"));
        let function = token(Kind::Fn)
            .ignore_then(attached(params))
            .then(inline(Kind::Arrow).ignore_then(inner).or_not())
            .map(|(params, result)| TypeKind::Function { params, result });
        let absent = missing("a type", "such as `int`, `fixed`, `bool`, `string`, `entity` or `[]int`");
        let ty = choice((named, list_of, array, function, absent));
        limit_depth(ty.map_with(|kind, extra| Type { kind, span: parsed(extra).1 }).boxed())
    })
    .boxed()
}

/// `let`, `var` or `const`, with all that follows.
pub fn binding<'a>(expr: &Rule<'a, Expr>, ty: &Rule<'a, Type>) -> Rule<'a, Binding> {
    let kind = choice((
        token(Kind::Let).to(BindingKind::Let),
        token(Kind::Var).to(BindingKind::Var),
        token(Kind::Const).to(BindingKind::Const),
    ));
    group((kind, name("a name"), type_and_value(expr, ty)))
        .map_with(|(kind, name, (ty, mut value)), extra| {
            if value.is_none() && !(kind == BindingKind::Var && ty.is_some()) {
                let (cx, _) = parsed(extra);
                cx.expected("`=` and a value", "only a `var` with a type can start without one: `var count: int`");
                value = Some(cx.gap());
            }
            Binding { kind, name, ty, value }
        })
        .boxed()
}

/// The fields of a property or event in `{ }`, or the parameters of a function in `( )`.
pub fn fields<'a>(
    open: Kind,
    expr: &Rule<'a, Expr>,
    ty: &Rule<'a, Type>,
    annotations: &Rule<'a, Vec<Annotation>>,
) -> Rule<'a, Vec<Field>> {
    let (separator, name) = match open {
        Kind::ParenOpen => (Separator::Comma, name("a parameter").boxed()),
        _ => (Separator::Optional, label("a field").boxed()),
    };
    let internal = step(move |cx| {
        let applies = open == Kind::BraceOpen && cx.ahead(1).continues_with_word();
        Some(applies && cx.eat(Kind::Internal).is_some())
    });
    let field = group((doc(), annotations.clone(), internal, name, type_and_value(expr, ty))).map_with(
        |(doc, annotations, internal, name, (ty, mut default)), extra| {
            if ty.is_none() && default.is_none() {
                let (cx, _) = parsed(extra);
                cx.fail(untyped(cx, &name));
                default = Some(cx.gap());
            }
            Field { doc, annotations, internal, name, ty, default }
        },
    );
    list(open, separator, field)
}

/// An optional `: type`, then an optional `= value`. A broken type gives an `Error` value in place of both.
fn type_and_value<'a>(expr: &Rule<'a, Expr>, ty: &Rule<'a, Type>) -> Rule<'a, (Option<Type>, Option<Expr>)> {
    let value = inline(Kind::Assign).ignore_then(expr.clone()).or_not();
    let typed = inline(Kind::Colon).ignore_then(ty.clone()).map(Some).then(value.clone());
    let broken = before(Kind::Colon).ignore_then(step(|cx| Some((None, Some(cx.gap())))));
    choice((typed, broken, value.map(|value| (None, value)))).boxed()
}

fn untyped(cx: &Context, name: &Name) -> Diagnostic {
    let (next, first) = (cx.peek(), &name.text);
    if next.continues_with_word() && !matches!(cx.ahead(1).kind, Kind::Colon) {
        let span = name.span.to(cx.span(next));
        return Diagnostic::new(span, "a name comes first, then a colon and its type", "no colon here")
            .help("write it like `speed: int`");
    }
    if matches!(first.as_str(), "var" | "let" | "const") {
        return Diagnostic::new(name.span, format!("a field is declared without `{first}`"), "remove this");
    }
    Diagnostic::new(name.span, format!("`{first}` has no type"), "needs a type or a default")
        .help(format!("write it like `{first}: int` or `{first} = 0`"))
}

fn limit_depth<'a>(ty: Rule<'a, Type>) -> impl Parse<'a, Type> {
    custom(move |input: &mut Input<'a, '_>| {
        if input.state().type_depth > MAX_NESTING {
            with(input, |cx| cx.fail(too_deep(cx.span(cx.previous()), "types are")));
            return Err(EmptyErr::default());
        }
        input.state().type_depth += 1;
        let parsed = input.parse(&ty);
        input.state().type_depth -= 1;
        parsed
    })
}
