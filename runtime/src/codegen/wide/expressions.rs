//! Expressions in lanes. A pair is two vectors.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::ir::{BinaryOp, Expr, ExprKind, Op, Stmt, Type, UnaryOp};
use ludic_compiler::with_stack;

use super::super::arithmetic::test_of;
use super::super::translator::{Val, lanes, one};
use super::Wide;
use crate::world::Header;

impl<'t> Wide<'_, 't> {
    pub fn expr(&mut self, expr: &'t Expr) -> Val {
        if self.dead {
            return self.zero(&expr.ty);
        }
        self.nodes += 1;
        let value = with_stack(|| match &expr.kind {
            ExprKind::Const(bits) => Some(self.literal(&expr.ty, *bits)),
            ExprKind::Text(id) => Some(self.literal(&expr.ty, self.t.layout.texts[id.0].into())),
            ExprKind::Read(place) => self.read_place(place, &expr.ty),
            ExprKind::Op(Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), operands) => {
                Some(one(self.logic(*op, operands)))
            }
            ExprKind::Op(op @ (Op::CrowdAdd | Op::CrowdCarry | Op::CrowdRead), operands) => self.crowd(*op, operands),
            ExprKind::Op(op, operands) => {
                let values: Vec<_> = operands.iter().map(|operand| self.expr(operand)).collect();
                if self.dead { None } else { self.operation(*op, &values, operands, &expr.ty) }
            }
            ExprKind::Call(id, args) => Some(self.call(*id, args)),
            ExprKind::After(stmts, value) => Some(self.after(stmts, value)),
            ExprKind::Function(_) | ExprKind::CallValue(_) => None,
        });
        value.filter(|_| !self.dead).unwrap_or_else(|| {
            self.give_up();
            self.zero(&expr.ty)
        })
    }

    pub fn zero(&mut self, ty: &Type) -> Val {
        self.literal(ty, 0)
    }

    /// One entity's worth of scalars, in every lane.
    pub fn spread(&mut self, ty: &Type, scalars: &[Value]) -> Val {
        match ty {
            Type::Long => {
                self.give_up();
                self.zero(ty)
            }
            // Its address stays whole.
            Type::Crowd => {
                let stand_in = self.number(0);
                self.uniform.insert(stand_in, scalars[0]);
                one(stand_in)
            }
            Type::Bool => {
                let flag = self.t.resize(scalars[0], I32, false);
                let mask = self.t.b.ins().ineg(flag);
                one(self.broadcast(mask))
            }
            _ => scalars.iter().map(|&scalar| self.broadcast(scalar)).collect(),
        }
    }

    pub fn merge(&mut self, ty: &Type, mask: Value, yes: &[Value], no: &[Value]) -> Val {
        match ty {
            Type::Long => self.long_select(mask, yes, no),
            _ => yes.iter().zip(no).map(|(&yes, &no)| self.select(mask, yes, no)).collect(),
        }
    }

    fn literal(&mut self, ty: &Type, bits: i64) -> Val {
        match ty {
            Type::Long => self.long_number(bits),
            Type::Bool => one(self.number(-bits)),
            _ => (0..lanes(ty)).map(|lane| self.number(bits >> (32 * lane))).collect(),
        }
    }

    fn after(&mut self, stmts: &'t [Stmt], value: &'t Expr) -> Val {
        let departures = self.departures;
        self.block(stmts);
        // What followed a departure may have been jumped over, and its locals with it.
        if self.departures != departures {
            self.give_up();
        }
        self.expr(value)
    }

    fn logic(&mut self, op: BinaryOp, operands: &'t [Expr]) -> Value {
        let left = self.expr(&operands[0])[0];
        if self.dead {
            return left;
        }
        let undecided = if op == BinaryOp::And { left } else { self.not(left) };
        let right = self.only_where(undecided, &operands[1]);
        if op == BinaryOp::And { self.and(left, right) } else { self.or(left, right) }
    }

    fn operation(&mut self, op: Op, values: &[Val], operands: &[Expr], ty: &Type) -> Option<Val> {
        let (from, arg) = (operands.first().map_or(&Type::Void, |first| &first.ty), |index: usize| values[index][0]);
        Some(one(match op {
            Op::Binary(op) if op.is_comparison() => self.comparison(op, from, &values[0], &values[1])?,
            Op::Binary(op) if *from == Type::Long => return Some(self.long_arithmetic(op, &values[0], &values[1])),
            Op::Binary(op) => {
                self.arithmetic(op, [arg(0), arg(1)], [0, 1].map(|side| operands[side].ty == Type::Fixed))
            }
            Op::Unary(UnaryOp::Negate) => {
                let zero = self.zero(ty);
                let operands = [operands[0].ty.clone(), ty.clone()].map(|ty| Expr::zero(&ty, operands[0].span));
                return self.operation(Op::Binary(BinaryOp::Sub), &[zero, values[0].clone()], &operands, ty);
            }
            Op::Unary(UnaryOp::Not) if *from != Type::Bool => self.is_zero(arg(0)),
            Op::Unary(_) if *ty != Type::Long => self.not(arg(0)),
            Op::Convert | Op::Retype if from == ty => return Some(values[0].clone()),
            Op::Convert if *from == Type::Long => {
                if *ty != Type::Int {
                    self.limit_long(&values[0], 31);
                }
                let int = self.narrow(&values[0]);
                self.convert(int, &Type::Int, ty)
            }
            Op::Convert if *ty == Type::Long => self.convert(arg(0), from, &Type::Int),
            Op::Convert => self.convert(arg(0), from, ty),
            Op::Retype if *from == Type::Bool && ty.size() == 4 => self.convert(arg(0), from, &Type::Int),
            Op::Retype if from.size() == ty.size() && lanes(from) == lanes(ty) => return Some(values[0].clone()),
            Op::Min | Op::Max if *ty == Type::Long && values[0].len() + values[1].len() > 2 => {
                let first = self.comparison(
                    if op == Op::Min { BinaryOp::Lt } else { BinaryOp::Gt },
                    ty,
                    &values[0],
                    &values[1],
                )?;
                return Some(self.merge(ty, first, &values[0], &values[1]));
            }
            Op::Min | Op::Max if *ty != Type::Bool => self.extreme(op == Op::Max, arg(0), arg(1)),
            Op::Root if *ty == Type::Long && from == ty => return Some(self.long_root(&values[0])),
            Op::Pair => {
                return Some(
                    (0..2).map(|lane| values.get(lane).map_or_else(|| self.number(0), |value| value[0])).collect(),
                );
            }
            Op::Lane(lane) => values[0][lane],
            Op::Frame => {
                let frame = self.t.load_constant(I32, self.t.in_world(offset_of!(Header, frame)));
                self.broadcast(frame)
            }
            Op::Len => self.length(arg(0), from),
            Op::Alive => self.has(arg(0), None),
            Op::Has(property) => self.has(arg(0), Some(property)),
            Op::View(property) => {
                let has = self.has(arg(0), Some(property));
                self.lose_unless(has);
                self.viewed.insert(arg(0));
                arg(0)
            }
            Op::Tile => self.tile(arg(0), arg(1)),
            _ => return None,
        }))
    }

    fn comparison(&mut self, op: BinaryOp, ty: &Type, left: &[Value], right: &[Value]) -> Option<Value> {
        let equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        match ty {
            Type::Long => return Some(self.long_test(op, left, right)),
            Type::Crowd => return None,
            Type::String | Type::Bool if !equality => return None,
            _ if !equality => return Some(self.test(test_of(op), left[0], right[0])),
            _ => {}
        }
        let lanes: Val = left.iter().zip(right).map(|(&left, &right)| self.test(IntCC::Equal, left, right)).collect();
        let equal = lanes.into_iter().reduce(|x, y| self.and(x, y))?;
        // Different handles may be equal strings, unless one is the empty string's.
        if *ty == Type::String && ![left, right].iter().any(|side| self.known(side[0]) == Some(0)) {
            self.lose_unless(equal);
        }
        Some(if op == BinaryOp::Eq { equal } else { self.not(equal) })
    }
}
