//! `int` and `fixed` arithmetic in lanes. It gives what `arithmetic` gives, or loses the lane.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32X4, I32X4};
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::ir::{BinaryOp, Type};

use super::Wide;
use super::ranges::Range;

/// A `fixed` of this many bits is below 4,096, and a few sums of them cannot overflow.
const ROOMY: u32 = 28;

impl Wide<'_, '_> {
    pub fn arithmetic(&mut self, op: BinaryOp, [left, right]: [Value; 2], fixed: [bool; 2]) -> Value {
        if fixed.contains(&true) && matches!(op, BinaryOp::Mul | BinaryOp::Div) {
            [left, right].into_iter().zip(fixed).filter(|(_, fixed)| !fixed).for_each(|(int, _)| self.limit(int, 15));
        }
        let (a, b) = (self.range(left), self.range(right));
        let (result, range) = match (op, fixed) {
            (BinaryOp::Add | BinaryOp::Sub, _) => return self.sum(op, left, right, fixed[0]),
            (BinaryOp::Mul, [true, true]) => return self.fixed_product(left, right),
            (BinaryOp::Mul, _) => return self.product(left, right, fixed.contains(&true)),
            (BinaryOp::Div, [false, false]) => return self.quotient(left, right),
            (BinaryOp::Div, [true, false]) if b.0 > 0 => return self.quotient(left, right),
            (BinaryOp::Div, _) => {
                return self.fixed_quotient(left, right, 16 * (1 + i32::from(fixed[1]) - i32::from(fixed[0])));
            }
            (BinaryOp::Rem, _) => {
                let quotient = self.quotient(left, right);
                let whole = self.t.b.ins().imul(quotient, right);
                (self.t.b.ins().isub(left, whole), b.either_sign())
            }
            (BinaryOp::Shl, _) if b.0 == b.1 => (self.t.b.ins().ishl_imm_u(left, b.0 & 31), a.map(|n| n << (b.0 & 31))),
            (BinaryOp::Shr, _) if b.0 == b.1 => {
                let unsigned = if a.0 < 0 { Range(0, u32::MAX.into()) } else { a };
                (self.t.b.ins().ushr_imm_u(left, b.0 & 31), unsigned.map(|n| n >> (b.0 & 31)))
            }
            (BinaryOp::Shl, _) if let Some(&count) = self.uniform.get(&right) => {
                return self.t.b.ins().ishl(left, count);
            }
            (BinaryOp::Shr, _) if let Some(&count) = self.uniform.get(&right) => {
                return self.t.b.ins().ushr(left, count);
            }
            (BinaryOp::BitAnd, _) if b.0 >= 0 => (self.t.b.ins().band(left, right), Range(0, b.1)),
            (BinaryOp::BitAnd, _) => return self.t.b.ins().band(left, right),
            (BinaryOp::BitOr, _) => (self.t.b.ins().bor(left, right), Range::of_bits(a.hull(b).bits())),
            (BinaryOp::BitXor, _) => (self.t.b.ins().bxor(left, right), Range::of_bits(a.hull(b).bits())),
            _ => {
                self.give_up();
                return left;
            }
        };
        self.ranged(result, range)
    }

    pub fn extreme(&mut self, greatest: bool, left: Value, right: Value) -> Value {
        let range = self.range(left).with(self.range(right), if greatest { i64::max } else { i64::min });
        let result = if greatest { self.t.b.ins().smax(left, right) } else { self.t.b.ins().smin(left, right) };
        self.ranged(result, range)
    }

    /// Between the types that take one lane.
    pub fn convert(&mut self, value: Value, from: &Type, to: &Type) -> Value {
        let (result, range) = match (from, to) {
            _ if from == to => return value,
            (Type::Bool, _) => {
                let int = self.t.b.ins().ushr_imm_u(value, 31);
                let int = self.ranged(int, Range(0, 1));
                return self.convert(int, &Type::Int, to);
            }
            (_, Type::Bool) => {
                let zero = self.is_zero(value);
                return self.not(zero);
            }
            (Type::Fixed, _) => (self.t.b.ins().sshr_imm_u(value, 16), self.range(value).map(|n| n >> 16)),
            (_, Type::Fixed) => {
                self.limit(value, 15);
                (self.t.b.ins().ishl_imm_u(value, 16), self.range(value).map(|n| n << 16))
            }
            _ => return value,
        };
        self.ranged(result, range)
    }

    /// With `exact`, the lanes that could wrap are lost.
    pub fn sum(&mut self, op: BinaryOp, left: Value, right: Value, exact: bool) -> Value {
        let adds = op == BinaryOp::Add;
        let range = |this: &Self| this.range(left).with(this.range(right), |a, b| if adds { a + b } else { a - b });
        for side in [left, right] {
            if exact && !range(self).fits(31) && !self.range(side).fits(30) {
                self.limit(side, ROOMY);
            }
        }
        let result = if adds { self.t.b.ins().iadd(left, right) } else { self.t.b.ins().isub(left, right) };
        self.ranged(result, range(self))
    }

    fn fixed_product(&mut self, left: Value, right: Value) -> Value {
        let whole = self.range(left).with(self.range(right), |a, b| a * b);
        let range = whole.map(|n| n >> 16);
        if whole.fits(31) {
            let product = self.t.b.ins().imul(left, right);
            let result = self.t.b.ins().sshr_imm_u(product, 16);
            return self.ranged(result, range);
        }
        let [left, right] =
            [left, right].map(|side| [self.t.b.ins().swiden_low(side), self.t.b.ins().swiden_high(side)]);
        let products = [0, 1].map(|half| self.t.b.ins().imul(left[half], right[half]));
        if !range.fits(31) {
            let high = self.pick(products, [1, 3, 5, 7]);
            self.limit(high, ROOMY - 16);
        }
        let shifted = products.map(|half| self.t.b.ins().ushr_imm_u(half, 16));
        let result = self.low_words(shifted);
        self.ranged(result, if range.fits(31) { range } else { Range::of_bits(ROOMY) })
    }

    fn product(&mut self, left: Value, right: Value, exact: bool) -> Value {
        let mut range = self.range(left).with(self.range(right), |a, b| a * b);
        if exact && !range.fits(31) {
            // A rough product tells which exact ones are safely small.
            let [a, b] = [left, right].map(|side| self.t.b.ins().fcvt_from_sint(F32X4, side));
            let rough = self.t.b.ins().fmul(a, b);
            let most = self.table(F32X4, bytemuck::bytes_of(&[0.99 * (1 << ROOMY) as f32; 4]));
            let size = self.size_of(rough);
            let large = self.t.b.ins().fcmp(FloatCC::GreaterThan, size, most);
            let large = self.cast(I32X4, large);
            self.lose(large);
            range = Range::of_bits(ROOMY);
        }
        let result = self.t.b.ins().imul(left, right);
        self.ranged(result, range)
    }

    fn quotient(&mut self, left: Value, right: Value) -> Value {
        if let Some(divisor) = self.known(right).filter(|&divisor| divisor > 1 && divisor.count_ones() == 1) {
            let (sign, bits) = (self.t.b.ins().sshr_imm_u(left, 31), i64::from(divisor.ilog2()));
            let toward_zero = self.t.b.ins().ushr_imm_u(sign, 32 - bits);
            let nudged = self.t.b.ins().iadd(left, toward_zero);
            let result = self.t.b.ins().sshr_imm_u(nudged, bits);
            return self.ranged(result, self.range(left).map(|n| n / divisor));
        }
        let quotient = self.long_quotient(&[left], &[right]);
        self.narrow(&quotient)
    }

    fn fixed_quotient(&mut self, left: Value, right: Value, shift: i32) -> Value {
        self.limit(left, 31.min(50 - shift as u32));
        let dividend = self.times_power_of_two(&[left], shift);
        let quotient = self.long_quotient(&dividend, &[right]);
        self.limit_long(&quotient, if self.range(quotient[0]).fits(31) { 31 } else { ROOMY });
        self.narrow(&quotient)
    }
}
