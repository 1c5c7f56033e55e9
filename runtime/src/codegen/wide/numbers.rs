//! `int` and `fixed` arithmetic in lanes. It gives what `arithmetic` gives, or loses the lane.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32X4, I32X4};
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::ir::{BinaryOp, Type};

use super::Wide;

impl Wide<'_, '_> {
    pub fn arithmetic(&mut self, op: BinaryOp, [left, right]: [Value; 2], fixed: [bool; 2]) -> Value {
        if fixed.contains(&true) && matches!(op, BinaryOp::Mul | BinaryOp::Div) {
            [left, right]
                .into_iter()
                .zip(fixed)
                .filter(|(_, fixed)| !fixed)
                .for_each(|(int, _)| _ = self.fixed_from(int));
        }
        match (op, fixed) {
            (BinaryOp::Add | BinaryOp::Sub, _) => self.sum(op, left, right, fixed[0]),
            (BinaryOp::Mul, [true, true]) => self.fixed_product(left, right),
            (BinaryOp::Mul, [false, false]) => self.t.b.ins().imul(left, right),
            (BinaryOp::Mul, _) => self.checked_product(left, right),
            (BinaryOp::Div, [false, false]) => self.quotient(left, right),
            (BinaryOp::Div, [true, false]) if self.known(right).is_some_and(|divisor| divisor > 0) => {
                self.quotient(left, right)
            }
            (BinaryOp::Div, _) => {
                self.fixed_quotient(left, right, 16 * (1 + u32::from(fixed[1]) - u32::from(fixed[0])))
            }
            (BinaryOp::Rem, _) => {
                let quotient = self.quotient(left, right);
                let whole = self.t.b.ins().imul(quotient, right);
                self.t.b.ins().isub(left, whole)
            }
            (BinaryOp::Shl, _) if let Some(count) = self.known(right) => self.t.b.ins().ishl_imm_u(left, count & 31),
            (BinaryOp::Shr, _) if let Some(count) = self.known(right) => self.t.b.ins().ushr_imm_u(left, count & 31),
            (BinaryOp::Shl | BinaryOp::Shr, _) if let Some(&count) = self.uniform.get(&right) => {
                if op == BinaryOp::Shl { self.t.b.ins().ishl(left, count) } else { self.t.b.ins().ushr(left, count) }
            }
            (BinaryOp::BitAnd, _) => self.and(left, right),
            (BinaryOp::BitOr, _) => self.or(left, right),
            (BinaryOp::BitXor, _) => self.t.b.ins().bxor(left, right),
            _ => {
                self.give_up();
                left
            }
        }
    }

    /// Between the types that take one lane.
    pub fn convert(&mut self, value: Value, from: &Type, to: &Type) -> Value {
        match (from, to) {
            _ if from == to => value,
            (Type::Bool, _) => {
                let int = self.t.b.ins().ushr_imm_u(value, 31);
                self.convert(int, &Type::Int, to)
            }
            (_, Type::Bool) => {
                let zero = self.is_zero(value);
                self.not(zero)
            }
            (Type::Fixed, _) => self.t.b.ins().sshr_imm_u(value, 16),
            (_, Type::Fixed) => self.fixed_from(value),
            _ => value,
        }
    }

    fn fixed_from(&mut self, int: Value) -> Value {
        if let Some(known) = self.known(int).filter(|&known| i16::try_from(known).is_ok()) {
            return self.number(known << 16);
        }
        let fixed = self.t.b.ins().ishl_imm_u(int, 16);
        let back = self.t.b.ins().sshr_imm_u(fixed, 16);
        let fits = self.test(IntCC::Equal, back, int);
        self.lose_unless(fits);
        fixed
    }

    fn sum(&mut self, op: BinaryOp, left: Value, right: Value, checked: bool) -> Value {
        let result =
            if op == BinaryOp::Add { self.t.b.ins().iadd(left, right) } else { self.t.b.ins().isub(left, right) };
        if checked {
            let flipped = self.t.b.ins().bxor(left, result);
            let could_not_flip = self.t.b.ins().bxor(right, if op == BinaryOp::Add { result } else { left });
            let overflow = self.t.b.ins().band(flipped, could_not_flip);
            self.lose(overflow);
        }
        result
    }

    fn fixed_product(&mut self, left: Value, right: Value) -> Value {
        let [left, right] =
            [left, right].map(|side| [self.t.b.ins().swiden_low(side), self.t.b.ins().swiden_high(side)]);
        let products = [0, 1].map(|half| self.t.b.ins().imul(left[half], right[half]));
        let (low, high) = (self.low_words(products), self.pick(products, [1, 3, 5, 7]));
        let (fraction, whole) = (self.t.b.ins().ushr_imm_u(low, 16), self.t.b.ins().ishl_imm_u(high, 16));
        let back = self.t.b.ins().sshr_imm_u(whole, 16);
        let fits = self.test(IntCC::Equal, back, high);
        self.lose_unless(fits);
        self.t.b.ins().bor(fraction, whole)
    }

    /// A rough product tells which exact ones are safely inside 32 bits.
    fn checked_product(&mut self, left: Value, right: Value) -> Value {
        let [a, b] = [left, right].map(|side| self.t.b.ins().fcvt_from_sint(F32X4, side));
        let rough = self.t.b.ins().fmul(a, b);
        let (size, most) = (self.t.b.ins().fabs(rough), self.table(F32X4, bytemuck::bytes_of(&[2.1e9f32; 4])));
        let large = self.t.b.ins().fcmp(FloatCC::GreaterThan, size, most);
        let large = self.cast(I32X4, large);
        self.lose(large);
        self.t.b.ins().imul(left, right)
    }

    fn quotient(&mut self, left: Value, right: Value) -> Value {
        if let Some(divisor) = self.known(right).filter(|&divisor| divisor > 1 && divisor.count_ones() == 1) {
            let (sign, bits) = (self.t.b.ins().sshr_imm_u(left, 31), i64::from(divisor.ilog2()));
            let toward_zero = self.t.b.ins().ushr_imm_u(sign, 32 - bits);
            let nudged = self.t.b.ins().iadd(left, toward_zero);
            return self.t.b.ins().sshr_imm_u(nudged, bits);
        }
        let zero = self.is_zero(right);
        self.lose(zero);
        let [left, right] = [left, right].map(|side| self.widen(side));
        let quotient = self.long_quotient(left, right);
        self.narrow(quotient)
    }

    fn fixed_quotient(&mut self, left: Value, right: Value, shift: u32) -> Value {
        let [left, right] = [left, right].map(|side| self.widen(side));
        let dividend = self.times_power_of_two(left, shift as i32);
        // Division by zero gives no number, which does not fit either.
        let quotient = self.long_quotient(dividend, right);
        self.require_width(quotient, 31);
        self.narrow(quotient)
    }
}
