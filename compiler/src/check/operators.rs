//! Unary and binary operators, and the joining of text.

use ludic_syntax::Span;
use ludic_syntax::ast::{self, BinaryOp, UnaryOp};

use super::body::is_local;
use super::convert::{common_type, convert};
use super::{Checker, broken, fold};
use crate::ir::{Expr, ExprKind, Op, Stmt, Type};
use crate::load::UnitId;

/// Constants that double each other would otherwise fill the memory.
const LONGEST_FOLDED_TEXT: usize = 1 << 16;

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'a ast::Expr, span: Span) -> Expr {
        if op == UnaryOp::Not {
            return Expr { span, ..fold::not(self.condition(operand)) };
        }
        let value = self.value(operand, None);
        let apply = |value: Expr, ty: Type| fold::op(Op::Unary(op), vec![convert(value, &ty)], ty, span);
        match (value.ty.as_number(), value.ty.lane()) {
            _ if value.ty == Type::Error => broken(span),
            (Some(ty), _) if op == UnaryOp::Negate || ty != Type::Fixed => apply(value, ty),
            (_, Some(lane)) if op == UnaryOp::Negate => {
                let (ty, mut before) = (value.ty.clone(), Vec::new());
                let lanes = self.lanes(value, &mut before).map(|value| apply(value, lane.clone()));
                Expr::after(before, fold::op(Op::Pair, lanes.into(), ty, span))
            }
            _ => {
                let (symbol, found) = (if op == UnaryOp::Negate { "-" } else { "~" }, self.type_name(&value.ty));
                self.fail(error!(span, "`{symbol}` does not work on `{found}`", "this is `{found}`"))
            }
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &'a ast::Expr, right: &'a ast::Expr, span: Span) -> Expr {
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            let (left, right) = (self.condition(left), self.condition(right));
            let sound = left.ty == Type::Bool && right.ty == Type::Bool;
            return if sound { fold::binary(op, left, right, span) } else { broken(span) };
        }
        let left = self.value(left, None);
        let right = self.value(right, Some(&left.ty));
        self.operate(op, left, right, span)
    }

    pub(super) fn operate(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
        let (a, b) = (left.ty.clone(), right.ty.clone());
        if a == Type::Error || b == Type::Error {
            return broken(span);
        }
        let places = (left.span, right.span);
        let result = match (&a, &b) {
            _ if op.is_comparison() => self.compare(op, left, right, span),
            (Type::String, Type::String) if op == BinaryOp::Add => Some(self.join(vec![left, right], span)),
            _ if a.lane().is_some() || b.lane().is_some() => self.pair_arithmetic(op, left, right, span),
            _ => arithmetic(op, left, right, span),
        };
        result.unwrap_or_else(|| self.bad_operands(op, (&a, &b), places, span))
    }

    fn compare(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        let equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        // A function that tests its record for `null` may be given a view instead.
        if let (Type::View(_), Type::Null, true) | (Type::Null, Type::View(_), true) = (&left.ty, &right.ty, equality) {
            return Some(Expr::after(vec![Stmt::Eval(left), Stmt::Eval(right)], Expr::bool(op == BinaryOp::Ne, span)));
        }
        if let (ExprKind::Text(a), ExprKind::Text(b)) = (&left.kind, &right.kind) {
            return Some(Expr::bool(fold::holds(op, self.program.text(*a).cmp(self.program.text(*b))), span));
        }
        let ty = match common_type(&left.ty, &right.ty)? {
            Type::Snapshot | Type::Crowd => return None,
            ty if equality || ty == Type::String => ty,
            ty => ty.as_number()?,
        };
        Some(fold::binary(op, convert(left, &ty), convert(right, &ty), span))
    }

    fn pair_arithmetic(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        let (pair, other) = if left.ty.lane().is_some() { (&left.ty, &right.ty) } else { (&right.ty, &left.ty) };
        let scales = pair.lane().is_some_and(|lane| *other == lane || *other == Type::Int);
        let fits = match op {
            BinaryOp::Add | BinaryOp::Sub => pair == other,
            BinaryOp::Mul => scales,
            BinaryOp::Div => scales && left.ty == *pair,
            _ => false,
        };
        let (ty, mut before) = (fits.then(|| pair.clone())?, Vec::new());
        let lanes = self.lanes(left, &mut before).into_iter().zip(self.lanes(right, &mut before));
        let lanes = lanes.map(|(left, right)| arithmetic(op, left, right, span)).collect::<Option<_>>()?;
        Some(Expr::after(before, fold::op(Op::Pair, lanes, ty, span)))
    }

    /// A pair's `x` and `y`, or a scalar twice.
    fn lanes(&mut self, value: Expr, before: &mut Vec<Stmt>) -> [Expr; 2] {
        let value = self.body.pin(value, before);
        [0, 1].map(|index| match value.ty.lane() {
            Some(lane) => fold::op(Op::Lane(index), vec![value.clone()], lane, value.span),
            None => value.clone(),
        })
    }

    fn bad_operands(&mut self, op: BinaryOp, types: (&Type, &Type), places: (Span, Span), span: Span) -> Expr {
        let (symbol, a, b) = (op.symbol(), self.type_name(types.0), self.type_name(types.1));
        let mut error = error!(span, "`{symbol}` does not work on `{a}` and `{b}`", "these do not go together");
        if places.0 != span && places.0.end <= places.1.start {
            error = error!(places.0, "`{symbol}` does not work on `{a}` and `{b}`", "this is `{a}`");
            error = error.related(places.1, format!("this is `{b}`"));
        }
        let either = |first: fn(&Type) -> bool, second: fn(&Type) -> bool| {
            (first(types.0) && second(types.1)) || (first(types.1) && second(types.0))
        };
        let help = match op {
            BinaryOp::Add if either(|ty| *ty == Type::String, |_| true) => {
                "interpolate, as in `hp {hp}` between backticks, or use `string(…)`"
            }
            _ if either(|ty| *ty == Type::Entity, |ty| *ty == Type::Null) => "no entity is written `none`",
            _ if either(|ty| *ty == Type::String, |ty| *ty == Type::Null) => {
                "a string is never `null`; the empty one is `\"\"`"
            }
            _ if either(|ty| *ty == Type::Long, |ty| *ty == Type::Fixed) => {
                "convert one side, with `fixed(…)` or `floor(…)`"
            }
            _ if either(|ty| *ty == Type::IVec2, |ty| matches!(ty, Type::Vector | Type::Fixed)) => {
                "convert with `IVec2.to_vector(…)`"
            }
            BinaryOp::Mul if either(|ty| *ty == Type::Vector, |ty| *ty == Type::Vector) => {
                "the dot product is `Vector.dot(a, b)`"
            }
            _ if either(|ty| matches!(ty, Type::Enum(_)), |ty| matches!(ty, Type::Enum(_) | Type::Entity)) => {
                "they never mix; if the numbers are meant, write `int(…)`"
            }
            _ => return self.fail(error),
        };
        self.fail(error.help(help))
    }

    pub(super) fn join(&mut self, parts: Vec<Expr>, span: Span) -> Expr {
        const JOIN: Op = Op::Join { quoted: false };
        let mut pieces: Vec<Expr> = Vec::new();
        for part in parts {
            match part.kind {
                _ if !self.is_printable(&part.ty) => {
                    let found = self.type_name(&part.ty);
                    let error = error!(part.span, "`{found}` cannot be shown as text", "this is `{found}`");
                    pieces.push(self.fail(if let Type::View(_) = part.ty {
                        error.help("show its fields one by one")
                    } else {
                        error
                    }));
                }
                ExprKind::Op(JOIN, inner) if pieces.is_empty() => pieces = inner,
                _ => pieces.push(part),
            }
        }
        let known = |piece: &Expr| match (&piece.kind, &piece.ty) {
            (ExprKind::Text(text), _) => Some(self.program.text(*text).to_owned()),
            (ExprKind::Const(number), Type::Int | Type::Long) => Some(number.to_string()),
            _ => None,
        };
        if pieces.iter().all(Expr::is_constant)
            && let Some(text) =
                pieces.iter().map(known).collect::<Option<String>>().filter(|text| text.len() <= LONGEST_FOLDED_TEXT)
        {
            return self.text(&text, span);
        }
        match pieces.as_slice() {
            [only] if only.ty == Type::String => pieces.remove(0),
            _ => Expr::op(JOIN, pieces, Type::String, span),
        }
    }

    pub(super) fn is_printable(&self, ty: &Type) -> bool {
        match ty {
            Type::List(element) => self.is_printable(element),
            Type::Record(property) => self.properties[property.0].unit != UnitId::PRELUDE,
            Type::Function(_) | Type::Null => false,
            _ => !ty.is_transient(),
        }
    }
}

fn arithmetic(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
    if matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
        let whole = |value: &Expr| value.ty.as_number().filter(|ty| *ty != Type::Fixed);
        let (ty, _) = (whole(&left)?, whole(&right)?);
        return Some(fold::binary(op, convert(left, &ty), convert(right, &Type::Int), span));
    }
    let ty = common_type(&left.ty, &right.ty)?.as_number()?;
    let swaps = left.is_constant() || right.is_constant() || is_local(&left) || is_local(&right);
    let (left, right) = match (op, &left.ty, &right.ty) {
        (BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor, ..) if ty == Type::Fixed => return None,
        // Scaling by an `int` is cheaper than converting it first.
        (BinaryOp::Mul | BinaryOp::Div, Type::Fixed, Type::Int) => (left, right),
        (BinaryOp::Mul, Type::Int, Type::Fixed) if swaps => (right, left),
        _ => (convert(left, &ty), convert(right, &ty)),
    };
    Some(fold::binary(op, left, right, span))
}
