//! The pieces that declarations, statements and expressions share: parts, query terms and annotations.

use chumsky::prelude::*;

use super::expr::{condition, optional_braces};
use super::lists::{Separator, enclosed, list};
use super::primitives::{Rule, attached, before, expect, label, missing, name, parsed, snug, step, token, when};
use crate::Diagnostic;
use crate::ast::{Annotation, AnnotationArgs, Expr, FieldValue, Name, Part, Term, TermKind};
use crate::token::Kind;

/// `{ field: value }`
pub fn values<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Vec<FieldValue>> {
    let colon = expect(Kind::Colon, "`:`", "give a field its value like this: `Position { x: 10 }`");
    let value = label("a field").then_ignore(colon).then(expr.clone());
    list(Kind::BraceOpen, Separator::Optional, value.map(|(name, value)| FieldValue { name, value }))
}

/// `{ Property { field: value }, Other }`
pub fn parts<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Part>> {
    let no_field = step(|cx| {
        if cx.peek().kind != Kind::Colon {
            return Some(());
        }
        let (span, field) = (cx.span(cx.previous()), cx.text(cx.previous()));
        let error = Diagnostic::new(span, "expected a property, found a field", "which property is this in?");
        cx.fail(error.help(format!("fields go inside their property: `Property {{ {field}: … }}`")));
        None
    });
    let part = name("a property").then_ignore(no_field).then(values(expr).or_not());
    let part = part.map(|(property, values)| Part { property, values: values.unwrap_or_default() });
    list(Kind::BraceOpen, Separator::Optional, part)
}

/// `P on e`, as `attach` and `detach` take it.
pub fn property_on<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, (Name, Expr)> {
    let on = expect(Kind::On, "`on`", "write `attach Property on e` or `detach Property on e`");
    name("a property").then_ignore(on).then(expr.clone()).boxed()
}

/// The values after `attach P on e`.
pub fn optional_values<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Vec<FieldValue>> {
    optional_braces(values(expr)).boxed()
}

/// `[A, B{x > 0}, {Tag}, not C]`
pub fn terms<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Term>> {
    let subject = || name("a property or model");
    let plain = |kind| move |name| Term { kind, name, filter: None };
    let filter = when(|cx| cx.peek().kind != Kind::BraceClose).ignore_then(condition(expr));
    let filter =
        attached(snug(enclosed(Kind::BraceOpen, "`and` or `}`", filter.boxed()))).or_not().map(Option::flatten);
    let tag = step(|cx| {
        cx.first = cx.at;
        Some(())
    });
    let tag = snug(enclosed(Kind::BraceOpen, "`}`", tag.ignore_then(subject()).boxed()));
    let term = choice((
        token(Kind::Not).ignore_then(subject()).map(plain(TermKind::Not)),
        tag.filter_map(move |name| name.map(plain(TermKind::Braced))),
        subject().then(filter).map(|(name, filter)| Term { kind: TermKind::Bare, name, filter }),
    ));
    list(Kind::BracketOpen, Separator::Comma, term)
        .or(missing("`[`", "list the properties in square brackets: `[Position, Stats]`"))
        .boxed()
}

/// Any number of annotations, on any lines.
pub fn annotations<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Annotation>> {
    let is_queries = |cx: &super::Context| cx.text(cx.previous()) == "Queries";
    let values = list(Kind::ParenOpen, Separator::Comma, expr.clone()).map(AnnotationArgs::List);
    let args = before(Kind::ParenOpen).ignore_then(attached(when(is_queries).ignore_then(queries(expr)).or(values)));
    let annotation = token(Kind::At).ignore_then(label("the name of an annotation")).then(args.or_not());
    let annotation = annotation.map_with(|(name, args), extra| Annotation {
        name,
        args: args.unwrap_or(AnnotationArgs::List(Vec::new())),
        span: parsed(extra).1,
    });
    annotation.boxed().repeated().collect().boxed()
}

enum QueriesArg {
    These(Vec<Term>),
    On(Name),
}

fn queries<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, AnnotationArgs> {
    let key = |key: &'static str| {
        step(move |cx| {
            let is_key = cx.text(cx.peek()) == key && cx.ahead(1).kind == Kind::Colon;
            let name = is_key.then(|| cx.bump())?;
            cx.bump();
            Some(cx.name(name))
        })
    };
    let arg = choice((
        key("these").then(terms(expr).map(QueriesArg::These)),
        key("on").then(name("a model").map(QueriesArg::On)),
        missing("`these:` or `on:`", "write it like `@Queries(these: [Position, Stats], on: Grunt)`"),
    ));
    list(Kind::ParenOpen, Separator::Comma, arg)
        .map_with(|args, extra| {
            let (mut these, mut on) = (None, None);
            for (key, arg) in args {
                let is_repeat = match arg {
                    QueriesArg::These(terms) => these.replace(terms).is_some(),
                    QueriesArg::On(model) => on.replace(model).is_some(),
                };
                if is_repeat {
                    let message = format!("`{}` is given twice", key.text);
                    parsed(extra).0.object(Diagnostic::new(key.span, message, "remove one of them"));
                }
            }
            AnnotationArgs::Queries { these: these.unwrap_or_default(), on }
        })
        .boxed()
}
