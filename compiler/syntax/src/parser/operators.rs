//! Builds operator trees: precedence, the combinations that Ludic refuses, and the limits on height.

use chumsky::pratt::{infix, left};
use chumsky::prelude::*;

use super::context::Context;
use super::primitives::{Parse, Rule, parsed, step};
use crate::ast::{Arg, BinaryOp, Expr, ExprKind, Name, UnaryOp};
use crate::brackets::too_deep;
use crate::source::excerpt;
use crate::token::{Kind, Token};
use crate::{Diagnostic, MAX_NESTING, MAX_OPERATORS, Span};

/// Prefix and postfix operators on one path down an expression: several for each level of brackets.
const MAX_AFFIXES: usize = 5 * MAX_NESTING;

/// A bound on the operators along any one path down an expression. Walking or dropping the tree recurses that deep.
#[derive(Clone, Copy, Default)]
pub struct Height {
    binary: usize,
    affixes: usize,
}

pub enum Postfix {
    Member(Name),
    Call(Vec<Arg>),
    Index(Box<Expr>, Option<Box<Expr>>),
}

/// An `atom` with its prefix and postfix operators.
pub fn operand<'a>(atom: Rule<'a, Expr>, postfix: impl Parse<'a, Postfix>) -> Rule<'a, Expr> {
    let prefix = step(|cx| {
        let op = match cx.peek().kind {
            Kind::Minus => UnaryOp::Negate,
            Kind::Tilde => UnaryOp::Complement,
            Kind::Not if cx.ahead(1).kind != Kind::Assign => UnaryOp::Not,
            _ => return None,
        };
        let token = cx.bump();
        if op != UnaryOp::Not {
            cx.attach_next();
        }
        Some((op, token))
    });
    let prefixes = prefix.repeated().at_most(MAX_NESTING + 1).collect::<Vec<_>>().map_with(|prefixes, extra| {
        if let Some(&(_, excess)) = prefixes.get(MAX_NESTING) {
            let (cx, _) = parsed(extra);
            cx.fail(too_deep(cx.span(excess), "operators are"));
        }
        prefixes
    });
    let postfix = postfix.map_with(|postfix, extra| (postfix, parsed(extra).1));
    let postfixes = postfix.repeated().at_most(MAX_NESTING + 1).collect::<Vec<_>>();
    group((prefixes, atom, postfixes))
        .map_with(|(prefixes, atom, postfixes), extra| {
            if prefixes.is_empty() && postfixes.is_empty() {
                return atom;
            }
            apply(parsed(extra).0, prefixes, atom, postfixes)
        })
        .boxed()
}

/// Operands joined by binary operators.
pub fn chain<'a>(operand: Rule<'a, Expr>) -> Rule<'a, Expr> {
    let level = |power| {
        let operator = step(move |cx| {
            let next = cx.peek();
            let op = next.kind.binary_op().filter(|&op| binding_power(op) == power && !next.breaks)?;
            // `n--` is left for the statement to report.
            let is_decrement = op == BinaryOp::Sub && cx.ahead(1).kind == Kind::Minus && cx.ahead(2).ends_statement();
            (!is_decrement).then(|| (op, cx.bump()))
        });
        infix(left(power), operator, |left, (op, token), right, extra| join(parsed(extra).0, left, op, token, right))
    };
    let chain = operand.pratt([1, 2, 3, 4, 5].map(level).to_vec());
    custom(move |input| {
        let cx: &mut SimpleContext = input.state();
        let outer = (std::mem::take(&mut cx.own), std::mem::take(&mut cx.inner));
        let expr = input.parse(&chain);
        let cx: &mut SimpleContext = input.state();
        let mut height = Height { binary: cx.own.binary + cx.inner.binary, affixes: cx.own.affixes + cx.inner.affixes };
        let expr = expr.map(|expr| {
            if height.binary <= MAX_OPERATORS && height.affixes <= MAX_AFFIXES {
                return expr;
            }
            height = Height::default();
            too_long(cx, expr.span)
        });
        cx.own = outer.0;
        cx.inner = Height { binary: outer.1.binary.max(height.binary), affixes: outer.1.affixes.max(height.affixes) };
        expr
    })
    .boxed()
}

type SimpleContext<'a> = chumsky::extra::SimpleState<Context<'a>>;

fn binding_power(op: BinaryOp) -> u16 {
    use BinaryOp::*;
    match op {
        Or => 1,
        And => 2,
        Eq | Ne | Lt | Le | Gt | Ge => 3,
        Add | Sub | BitOr | BitXor => 4,
        Mul | Div | Rem | Shl | Shr | BitAnd => 5,
    }
}

fn apply(cx: &mut Context, prefixes: Vec<(UnaryOp, Token)>, mut expr: Expr, postfixes: Vec<(Postfix, Span)>) -> Expr {
    if let Some(&(_, span)) = postfixes.get(MAX_NESTING) {
        cx.fail(too_deep(span, "operators are"));
        return Expr { kind: ExprKind::Error, span };
    }
    cx.own.affixes = cx.own.affixes.max(prefixes.len() + postfixes.len());
    for (postfix, end) in postfixes {
        let (span, value) = (expr.span.to(end), Box::new(expr));
        let kind = match postfix {
            Postfix::Member(name) => ExprKind::Member(value, name),
            Postfix::Call(args) => ExprKind::Call(value, args),
            Postfix::Index(index, None) => ExprKind::Index(value, index),
            Postfix::Index(from, Some(to)) => ExprKind::Slice { value, from, to },
        };
        expr = Expr { kind, span };
    }
    for (op, token) in prefixes.into_iter().rev() {
        expr = Expr { span: cx.span(token).to(expr.span), kind: ExprKind::Unary(op, Box::new(expr)) };
    }
    expr
}

fn join(cx: &mut Context, left: Expr, op: BinaryOp, token: Token, right: Expr) -> Expr {
    let span = left.span.to(right.span);
    cx.own.binary += 1;
    if cx.own.binary > MAX_OPERATORS {
        return Expr { kind: ExprKind::Error, span };
    }
    if op.is_comparison()
        && let Some(error) = misread_comparison(cx, &left, token, &right)
    {
        cx.object(error);
        return Expr { kind: ExprKind::Error, span };
    }
    Expr { kind: ExprKind::Binary(op, Box::new(left), Box::new(right)), span }
}

/// The error for a comparison that readers would take in different ways.
fn misread_comparison(cx: &Context, left: &Expr, token: Token, right: &Expr) -> Option<Diagnostic> {
    let quote = |expr: &Expr| excerpt(&cx.source.text[expr.span.range()]);
    let op = cx.text(token);
    match &left.kind {
        ExprKind::Binary(first, _, middle) if first.is_comparison() => Some(
            Diagnostic::new(cx.span(token), "comparisons cannot be chained", "this is the second comparison")
                .help(format!("write `{} and {} {op} {}`", quote(left), quote(middle), quote(right))),
        ),
        ExprKind::Unary(UnaryOp::Not, value) => {
            let (a, b) = (quote(value), quote(right));
            let message = "`not` before a comparison needs parentheses";
            let error = Diagnostic::new(left.span, message, format!("`not` would apply to `{a}` alone"));
            Some(error.help(format!("write `not ({a} {op} {b})`, or `(not {a}) {op} {b}` if you mean that")))
        }
        _ => None,
    }
}

fn too_long(cx: &mut Context, span: Span) -> Expr {
    let message = format!(
        "this expression is too long: the limit is {MAX_OPERATORS} operators, and {MAX_AFFIXES} calls or fields within one another"
    );
    let first = cx.tokens[cx.tokens.partition_point(|token| token.start < span.start)];
    cx.fail(Diagnostic::new(cx.span(first), message, "it starts here").help("split it over several variables"));
    Expr { kind: ExprKind::Error, span }
}
