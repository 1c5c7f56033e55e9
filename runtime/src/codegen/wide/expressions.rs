//! Expressions in lanes.

use std::mem::offset_of;

use ludic_compiler::ir::{BinaryOp, Expr, ExprKind, Op, Stmt, Type, UnaryOp};
use ludic_compiler::with_stack;

use super::super::turns::{RUN_BITS, SINGLE_SLOTS};
use super::ranges::Range;
use super::tape::Alu;
use super::{Lanes, Val, Wide};
use crate::world::Header;

impl<'t> Wide<'t> {
    pub fn expr(&mut self, expr: &'t Expr) -> Val {
        if !self.goes_on(1) {
            return self.zero(&expr.ty);
        }
        let value = with_stack(|| match &expr.kind {
            ExprKind::Const(bits) => Some(self.literal(&expr.ty, *bits)),
            ExprKind::Text(id) => Some(self.literal(&expr.ty, self.layout.texts[id.0].into())),
            ExprKind::Read(place) => self.read_place(place, &expr.ty),
            ExprKind::Op(Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), operands) => {
                Some(Val::One(self.logic(*op, operands)))
            }
            ExprKind::Op(op, operands) => {
                let values: Vec<_> = operands.iter().map(|operand| self.expr(operand)).collect();
                let types: Vec<_> = operands.iter().map(|operand| &operand.ty).collect();
                if self.state.dead { None } else { self.operation(*op, &values, &types, &expr.ty) }
            }
            ExprKind::Call(id, args) => self.call(*id, args),
            ExprKind::After(stmts, value) => Some(self.after(stmts, value)),
            ExprKind::Function(_) | ExprKind::CallValue(_) => None,
        });
        value.filter(|_| !self.state.dead).unwrap_or_else(|| {
            self.give_up();
            self.zero(&expr.ty)
        })
    }

    pub fn zero(&mut self, ty: &Type) -> Val {
        self.literal(ty, 0)
    }

    fn literal(&mut self, ty: &Type, bits: i64) -> Val {
        match ty {
            Type::Long => self.long_number(bits),
            Type::Bool => Val::One(self.number(-bits)),
            _ if ty.size() == 8 => Val::Pair([bits, bits >> 32].map(|word| self.number(word))),
            _ => Val::One(self.number(bits)),
        }
    }

    fn after(&mut self, stmts: &'t [Stmt], value: &'t Expr) -> Val {
        self.block(stmts);
        self.lose_unless(self.state.going);
        self.state.going = self.number(-1);
        self.expr(value)
    }

    fn logic(&mut self, op: BinaryOp, operands: &'t [Expr]) -> Lanes {
        let left = self.expr(&operands[0]).one();
        let mut right = left;
        self.branch(left, |this, holds| {
            if holds == (op == BinaryOp::And) {
                let value = this.expr(&operands[1]);
                right = this.settled(value).one();
            }
        });
        if op == BinaryOp::And { self.and(left, right) } else { self.or(left, right) }
    }

    fn operation(&mut self, op: Op, values: &[Val], types: &[&Type], ty: &Type) -> Option<Val> {
        let (from, arg) = (types.first().map_or(&Type::Void, |first| first), |index: usize| values[index].one());
        Some(Val::One(match op {
            Op::Binary(op) if op.is_comparison() => self.comparison(op, from, values[0], values[1])?,
            Op::Binary(op) if *from == Type::Long => return self.long_arithmetic(op, values[0], values[1]),
            Op::Binary(op) => self.arithmetic(op, [arg(0), arg(1)], [0, 1].map(|side| *types[side] == Type::Fixed))?,
            Op::Unary(UnaryOp::Negate) => {
                let zero = self.zero(ty);
                return self.operation(Op::Binary(BinaryOp::Sub), &[zero, values[0]], &[from, from], ty);
            }
            Op::Unary(_) if *from == Type::Long => return None,
            Op::Unary(UnaryOp::Not) if *from != Type::Bool => self.is_zero(arg(0)),
            Op::Unary(_) => self.not(arg(0)),
            Op::Convert | Op::Retype if from == ty => return Some(values[0]),
            Op::Convert if *from == Type::Long => {
                if *ty != Type::Int {
                    self.limit_long(values[0], 31);
                }
                let int = self.narrow(values[0]);
                self.convert(int, &Type::Int, ty)
            }
            Op::Convert if *ty == Type::Long => self.convert(arg(0), from, &Type::Int),
            Op::Convert => self.convert(arg(0), from, ty),
            Op::Retype if *from == Type::Bool && ty.size() == 4 => self.flag_of(arg(0)),
            Op::Retype if from.size() == ty.size() && ![from, ty].contains(&&Type::Long) => return Some(values[0]),
            Op::Min | Op::Max if matches!(values, [Val::Reals(..), _] | [_, Val::Reals(..)]) => {
                let first =
                    self.long_test(if op == Op::Min { BinaryOp::Lt } else { BinaryOp::Gt }, values[0], values[1]);
                let [a, b] = [0, 1].map(|side| self.long_range(values[side]));
                let chosen = self.merge(first, values[0], values[1]);
                return Some(chosen.within(a.with(b, if op == Op::Min { i64::min } else { i64::max })));
            }
            Op::Min | Op::Max if *ty != Type::Bool => self.extreme(op == Op::Max, arg(0), arg(1)),
            Op::Root if *ty == Type::Long && from == ty => return Some(self.long_root(values[0])),
            Op::Pair => {
                let part = |part: usize| values.get(part).map_or_else(|| self.number(0), |value| value.one());
                return Some(Val::Pair([0, 1].map(part)));
            }
            Op::Lane(part) => values[0].pair()[part],
            Op::Frame => self.header(offset_of!(Header, frame)),
            Op::MapWidth => self.header(offset_of!(Header, map_width)),
            Op::MapHeight => self.header(offset_of!(Header, map_height)),
            Op::Count => self.count(arg(0))?,
            Op::Due | Op::DueInRuns => self.due(op == Op::DueInRuns, arg(0), arg(1))?,
            Op::Len => self.length(arg(0), from),
            Op::Alive => self.has(arg(0), None),
            Op::Has(property) => self.has(arg(0), Some(property)),
            Op::View(property) => {
                let has = self.has(arg(0), Some(property));
                self.lose_unless(has);
                arg(0)
            }
            Op::Tile => self.tile(arg(0), arg(1)),
            Op::CrowdAdd | Op::CrowdCarry | Op::CrowdRead => return self.crowd(op, values),
            _ => return None,
        }))
    }

    pub fn comparison(&mut self, op: BinaryOp, ty: &Type, left: Val, right: Val) -> Option<Lanes> {
        let equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let equal = match (ty, left, right) {
            (Type::String | Type::Bool, ..) if !equality => return None,
            (_, Val::Pair(left), Val::Pair(right)) => {
                let [x, y] = [0, 1].map(|part| self.test(BinaryOp::Eq, left[part], right[part]));
                self.and(x, y)
            }
            // Different handles may be equal strings, unless one is the empty string's.
            (Type::String, Val::One(left), Val::One(right)) if self.known(left).or(self.known(right)) != Some(0) => {
                let equal = self.test(BinaryOp::Eq, left, right);
                self.lose_unless(equal);
                equal
            }
            _ => return Some(self.long_test(op, left, right)),
        };
        Some(if op == BinaryOp::Eq { equal } else { self.not(equal) })
    }

    fn due(&mut self, in_runs: bool, period: Lanes, entities: Lanes) -> Option<Lanes> {
        let (frame, mut place) = (self.header(offset_of!(Header, frame)), self.slots(entities));
        if in_runs {
            let singles = self.number(SINGLE_SLOTS);
            let single = self.test(BinaryOp::Lt, place, singles);
            let run =
                self.with_number(Alu::ShiftRight, place, RUN_BITS, self.range(place).map(|slot| slot >> RUN_BITS));
            place = self.select(single, place, run);
        }
        let late = self.with_number(Alu::ShiftRight, frame, 30, Range::WORD);
        self.lose(late);
        let (turn, least) = (self.alu(Alu::Add, frame, place, Range(0, i32::MAX.into())), self.number(1));
        let period = self.extreme(true, period, least);
        let rest = self.arithmetic(BinaryOp::Rem, [turn, period], [false; 2])?;
        Some(self.is_zero(rest))
    }
}
