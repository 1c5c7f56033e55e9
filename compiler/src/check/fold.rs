//! Builds operations, and works out those on constants. One that would fail is left to fail at run time.

use ludic_syntax::Span;

use crate::ir::{BinaryOp, Expr, Op, Type, UnaryOp};

const FRACTION_BITS: u32 = 16;

pub fn op(op: Op, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
    match evaluate(op, &operands, &ty).and_then(|bits| fit(bits, &ty)) {
        Some(bits) => Expr::constant(bits, ty, span),
        None => Expr::op(op, operands, ty, span),
    }
}

/// The result is a `bool` or has the left operand's type.
pub fn binary(operator: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
    match (operator, left.bits()) {
        (BinaryOp::And, Some(0)) | (BinaryOp::Or, Some(1)) => Expr { span, ..left },
        (BinaryOp::And | BinaryOp::Or, Some(_)) => right,
        _ => {
            let ty = if operator.is_comparison() { Type::Bool } else { left.ty.clone() };
            op(Op::Binary(operator), vec![left, right], ty, span)
        }
    }
}

pub fn not(condition: Expr) -> Expr {
    let (ty, span) = (condition.ty.clone(), condition.span);
    op(Op::Unary(UnaryOp::Not), vec![condition], ty, span)
}

/// Whether a comparison holds for this ordering.
pub fn holds(operator: BinaryOp, ordering: std::cmp::Ordering) -> bool {
    match operator {
        BinaryOp::Eq => ordering.is_eq(),
        BinaryOp::Ne => ordering.is_ne(),
        BinaryOp::Lt => ordering.is_lt(),
        BinaryOp::Le => ordering.is_le(),
        BinaryOp::Gt => ordering.is_gt(),
        _ => ordering.is_ge(),
    }
}

/// Integers wrap, and a `fixed` must fit.
fn fit(bits: i64, ty: &Type) -> Option<i64> {
    match ty {
        Type::Fixed => i32::try_from(bits).ok().map(i64::from),
        Type::Long | Type::Vector | Type::IVec2 => Some(bits),
        _ => Some((bits as i32).into()),
    }
}

fn evaluate(op: Op, operands: &[Expr], ty: &Type) -> Option<i64> {
    let bits = |index: usize| operands.get(index).map_or(Some(0), Expr::bits);
    let (a, b) = (bits(0)?, bits(1)?);
    Some(match op {
        Op::Unary(UnaryOp::Negate) => a.wrapping_neg(),
        Op::Unary(UnaryOp::Complement) => !a,
        Op::Unary(UnaryOp::Not) => (a == 0).into(),
        Op::Binary(operator) if operator.is_comparison() => holds(operator, a.cmp(&b)).into(),
        Op::Binary(operator) if (ty, &operands[1].ty) == (&Type::Fixed, &Type::Int) => {
            arithmetic(operator, a, fit(b << FRACTION_BITS, ty)?, ty)?
        }
        Op::Binary(operator) => arithmetic(operator, a, b, ty)?,
        Op::Convert if *ty == Type::Fixed => a.checked_mul(1 << FRACTION_BITS)?,
        Op::Convert if operands[0].ty == Type::Fixed => a >> FRACTION_BITS,
        Op::Convert | Op::Retype => a,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Pair => (a & 0xffff_ffff) | (b << 32),
        Op::Lane(lane) => ((a >> (32 * lane)) as i32).into(),
        _ => return None,
    })
}

fn arithmetic(operator: BinaryOp, a: i64, b: i64, ty: &Type) -> Option<i64> {
    Some(match (operator, ty) {
        (BinaryOp::Div | BinaryOp::Rem, _) if b == 0 => return None,
        (BinaryOp::Mul, Type::Fixed) => (a * b) >> FRACTION_BITS,
        (BinaryOp::Div, Type::Fixed) => (a << FRACTION_BITS) / b,
        (BinaryOp::Mul, _) => a.wrapping_mul(b),
        (BinaryOp::Div, _) => a.wrapping_div(b),
        (BinaryOp::Rem, _) => a.wrapping_rem(b),
        (BinaryOp::Add, _) => a.wrapping_add(b),
        (BinaryOp::Sub, _) => a.wrapping_sub(b),
        (BinaryOp::Shl, Type::Long) => a.wrapping_shl(b as u32),
        (BinaryOp::Shr, Type::Long) => (a as u64).wrapping_shr(b as u32) as i64,
        (BinaryOp::Shl, _) => (a as u32).wrapping_shl(b as u32).into(),
        (BinaryOp::Shr, _) => (a as u32).wrapping_shr(b as u32).into(),
        (BinaryOp::BitAnd, _) => a & b,
        (BinaryOp::BitOr, _) => a | b,
        (BinaryOp::BitXor, _) => a ^ b,
        _ => return None,
    })
}
