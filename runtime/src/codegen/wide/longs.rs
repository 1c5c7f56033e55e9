//! `long` in lanes, as two vectors of two `f64`, since vectors can neither divide integers nor take their roots.
//!
//! Below 2^51, sums and products of whole numbers are exact, and so are quotients and roots once rounded down.
//! A lane whose number may be larger is lost.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::F64X2;
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::ir::BinaryOp;

use super::Wide;

pub type Long = [Value; 2];

const WIDEST: u32 = 51;

impl Wide<'_, '_> {
    pub fn long_number(&mut self, number: i64) -> Long {
        let width = 64 - number.unsigned_abs().leading_zeros();
        if width > WIDEST {
            self.give_up();
        }
        let vector = self.real(number as f64);
        self.constants.insert(vector, number);
        self.sized([vector; 2], width.min(WIDEST))
    }

    pub fn widen(&mut self, ints: Value) -> Long {
        if let Some(known) = self.known(ints) {
            return self.long_number(known);
        }
        let halves = [ints, self.pick([ints; 2], [2, 3, 2, 3])].map(|half| {
            let half = self.t.b.ins().swiden_low(half);
            self.t.b.ins().fcvt_from_sint(F64X2, half)
        });
        self.sized(halves, 31)
    }

    /// The low 32 bits. Adding 1.5 × 2^52 leaves them in the low word.
    pub fn narrow(&mut self, long: Long) -> Value {
        let shifter = self.real((3u64 << 51) as f64);
        let shifted = long.map(|half| self.t.b.ins().fadd(half, shifter));
        self.low_words(shifted)
    }

    pub fn long_arithmetic(&mut self, op: BinaryOp, left: Long, right: Long) -> Long {
        let (a, b) = (self.width(left), self.width(right));
        let count = self.known(right[0]).map(|count| count as i32 & 63);
        let (result, width) = match (op, count) {
            (BinaryOp::Add, _) => ([0, 1].map(|half| self.t.b.ins().fadd(left[half], right[half])), a.max(b) + 1),
            (BinaryOp::Sub, _) => ([0, 1].map(|half| self.t.b.ins().fsub(left[half], right[half])), a.max(b) + 1),
            (BinaryOp::Mul, _) => ([0, 1].map(|half| self.t.b.ins().fmul(left[half], right[half])), a + b),
            (BinaryOp::Shl, Some(count)) => (self.times_power_of_two(left, count), a + count as u32),
            (BinaryOp::Shr, Some(count)) => {
                self.require_not_negative(left);
                (self.times_power_of_two(left, -count).map(|half| self.t.b.ins().floor(half)), a)
            }
            (BinaryOp::Div, _) => {
                let zero = self.long_number(0);
                let by_zero = self.long_test(BinaryOp::Eq, right, zero);
                self.lose(by_zero);
                (self.long_quotient(left, right), a)
            }
            (BinaryOp::Rem, _) => {
                let quotient = self.long_arithmetic(BinaryOp::Div, left, right);
                let whole = [0, 1].map(|half| self.t.b.ins().fmul(quotient[half], right[half]));
                ([0, 1].map(|half| self.t.b.ins().fsub(left[half], whole[half])), b)
            }
            _ => {
                self.give_up();
                return left;
            }
        };
        if width > WIDEST {
            self.require_width(result, WIDEST);
        }
        self.sized(result, width.min(WIDEST))
    }

    pub fn long_test(&mut self, op: BinaryOp, left: Long, right: Long) -> Value {
        let test = match op {
            BinaryOp::Eq => FloatCC::Equal,
            BinaryOp::Ne => FloatCC::NotEqual,
            BinaryOp::Lt => FloatCC::LessThan,
            BinaryOp::Le => FloatCC::LessThanOrEqual,
            BinaryOp::Gt => FloatCC::GreaterThan,
            _ => FloatCC::GreaterThanOrEqual,
        };
        let masks = [0, 1].map(|half| self.t.b.ins().fcmp(test, left[half], right[half]));
        self.low_words(masks)
    }

    pub fn long_select(&mut self, mask: Value, yes: Long, no: Long) -> Long {
        let masks = [[0, 0, 1, 1], [2, 2, 3, 3]].map(|lanes| self.pick([mask; 2], lanes));
        let chosen = [0, 1].map(|half| self.select(masks[half], yes[half], no[half]));
        self.sized(chosen, self.width(yes).max(self.width(no)))
    }

    pub fn long_root(&mut self, square: Long) -> Long {
        self.require_not_negative(square);
        let root = square.map(|half| {
            let root = self.t.b.ins().sqrt(half);
            self.t.b.ins().floor(root)
        });
        self.sized(root, self.width(square).div_ceil(2))
    }

    /// Toward zero.
    pub fn long_quotient(&mut self, left: Long, right: Long) -> Long {
        [0, 1].map(|half| {
            let exact = self.t.b.ins().fdiv(left[half], right[half]);
            self.t.b.ins().trunc(exact)
        })
    }

    pub fn times_power_of_two(&mut self, long: Long, power: i32) -> Long {
        let factor = self.real(f64::from_bits(((1023 + power) as u64) << 52));
        long.map(|half| self.t.b.ins().fmul(half, factor))
    }

    /// Loses the lanes whose size is not below `2^bits`.
    pub fn require_width(&mut self, long: Long, bits: u32) {
        let (sizes, limit) = (long.map(|half| self.t.b.ins().fabs(half)), self.real((1u64 << bits) as f64));
        let fits = self.long_test(BinaryOp::Lt, sizes, [limit; 2]);
        self.lose_unless(fits);
    }

    fn require_not_negative(&mut self, long: Long) {
        let zero = self.long_number(0);
        let negative = self.long_test(BinaryOp::Lt, long, zero);
        self.lose(negative);
    }

    /// The number's size is at most 2 to this power.
    fn width(&self, long: Long) -> u32 {
        self.widths.get(&long[0]).copied().unwrap_or(WIDEST)
    }

    fn sized(&mut self, long: Long, width: u32) -> Long {
        self.widths.insert(long[0], width);
        long
    }

    fn real(&mut self, number: f64) -> Value {
        self.table(F64X2, bytemuck::bytes_of(&[number; 2]))
    }
}
