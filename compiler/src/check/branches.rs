//! `if` and `match`.

use ludic_syntax::ast::{self, Arm, BinaryOp, Block};
use rustc_hash::FxHashMap;

use super::convert::convert;
use super::{Checker, broken, fold, listed};
use crate::ir::{Expr, ExprKind, Op, Stmt, Type};

/// Each constant that an arm lists, with its place. A string counts as its index among the texts.
type Listed = FxHashMap<i64, ludic_syntax::Span>;

impl<'a> Checker<'a> {
    pub(super) fn conditional(
        &mut self,
        branches: &'a [(ast::Expr, Block)],
        otherwise: Option<&'a Block>,
        out: &mut Vec<Stmt>,
    ) {
        let branches = branches.iter().map(|(condition, body)| (self.condition(condition), self.block(body))).collect();
        choose(branches, otherwise.map(|block| self.block(block)).unwrap_or_default(), out);
    }

    pub(super) fn match_stmt(&mut self, written: &'a ast::Expr, arms: &'a [Arm], out: &mut Vec<Stmt>) {
        let value = self.typed_value(written);
        let value = self.body.copy(value, out);
        let (mut listed, mut cases, mut otherwise) = (Listed::default(), Vec::new(), None);
        for arm in arms {
            let patterns: Vec<_> =
                arm.patterns.iter().map(|pattern| self.pattern(pattern, &value.ty, &mut listed)).collect();
            let body = self.block(&arm.body);
            if let Some((first, _)) = otherwise {
                let error = error!(arm.span, "this arm can never run", "it comes after `_`");
                self.report(error.related(first, "this takes every value").help("make `_` the last arm"));
            } else if patterns.is_empty() {
                otherwise = Some((arm.span, body));
            } else {
                cases.push((patterns, body));
            }
        }
        let patterns = || cases.iter().flat_map(|case| &case.0);
        let otherwise = match otherwise {
            Some((_, body)) => body,
            None if value.ty == Type::Error || patterns().any(|pattern| pattern.ty == Type::Error) => {
                vec![Stmt::Fail(broken(written.span), written.span)]
            }
            None => self.unmatched(&value, &listed),
        };
        if value.ty.as_number() == Some(Type::Int) && patterns().all(|pattern| pattern.bits().is_some()) {
            let numbers =
                |patterns: Vec<Expr>| patterns.iter().filter_map(Expr::bits).map(|bits| bits as i32).collect();
            let arms = cases.into_iter().map(|(patterns, body)| (numbers(patterns), body)).collect();
            return out.push(Stmt::Switch { value: convert(value, &Type::Int), arms, otherwise });
        }
        let branches = cases.into_iter().map(|(patterns, body)| (self.equals_any(&value, &patterns), body)).collect();
        choose(branches, otherwise, out);
    }

    /// A balanced tree, since an arm may list very many values.
    fn equals_any(&mut self, value: &Expr, patterns: &[Expr]) -> Expr {
        if let [pattern] = patterns {
            return self.operate(BinaryOp::Eq, value.clone(), pattern.clone(), pattern.span);
        }
        let (first, second) = patterns.split_at(patterns.len() / 2);
        fold::binary(BinaryOp::Or, self.equals_any(value, first), self.equals_any(value, second), value.span)
    }

    fn pattern(&mut self, written: &'a ast::Expr, ty: &Type, listed: &mut Listed) -> Expr {
        let pattern = self.value_of(written, ty);
        let key = match pattern.kind {
            ExprKind::Const(bits) if pattern.ty != Type::Error => bits,
            ExprKind::Text(text) => text.0 as i64,
            _ => return pattern,
        };
        if let Some(first) = listed.insert(key, written.span) {
            let text = self.quoted(written.span);
            self.report(
                error!(written.span, "`{text}` is matched twice", "never reached").related(first, "first matched here"),
            );
        }
        pattern
    }

    /// What a `match` without `_` does with a value that it does not list.
    fn unmatched(&mut self, value: &Expr, known: &Listed) -> Vec<Stmt> {
        let span = value.span;
        match value.ty {
            Type::Enum(id) => {
                self.number_variants(id);
                let missing = self.program[id].variants.iter().filter(|variant| !known.contains_key(&variant.1.into()));
                let missing = listed(missing.map(|variant| variant.0.as_str()));
                if !missing.is_empty() {
                    let name = &self.program[id].name;
                    let error = error!(span, "this `match` does not cover {missing}", "this is `{name}`");
                    self.report(error.help("add an arm for each, or end with `_ => { }`"));
                }
            }
            Type::Bool if known.len() == 2 => {}
            _ => return Vec::new(),
        }
        let start = self.text(&format!("this `match` has no arm for the `{}` value ", self.type_name(&value.ty)), span);
        vec![Stmt::Fail(self.join(vec![start, value.clone()], span), span)]
    }
}

/// An `if` chain without the branches that constants rule out.
pub fn choose(branches: Vec<(Expr, Vec<Stmt>)>, mut otherwise: Vec<Stmt>, out: &mut Vec<Stmt>) {
    let mut kept = Vec::new();
    for (condition, body) in branches {
        match condition.bits().filter(|_| condition.ty == Type::Bool) {
            Some(0) => {}
            Some(_) => {
                otherwise = body;
                break;
            }
            None if ends_in_false(&condition) => kept.push((condition, Vec::new())),
            None => kept.push((condition, body)),
        }
    }
    if kept.is_empty() { out.extend(otherwise) } else { out.push(Stmt::If(kept, otherwise)) }
}

/// `ready and Events.heard(E)` never holds when nobody listens, though `ready` is still worked out.
fn ends_in_false(mut condition: &Expr) -> bool {
    while let ExprKind::Op(Op::Binary(BinaryOp::And), operands) = &condition.kind {
        if operands[1].bits() == Some(0) {
            return true;
        }
        condition = &operands[0];
    }
    false
}
