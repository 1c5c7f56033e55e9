//! `long` in lanes: one vector of `int` while its range allows, and otherwise two vectors of two `f64`, since vectors
//! can neither divide integers nor take their roots.
//!
//! Below 2^51, sums and products of whole numbers are exact, and so are quotients and roots once rounded down.
//! A lane whose number may be larger is lost.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::F64X2;
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::ir::BinaryOp;

use super::super::arithmetic::test_of;
use super::super::translator::{Val, one};
use super::Wide;
use super::ranges::{Range, WIDEST};

/// Factors of this many bits leave room to add a few products, as lengths and dot products do.
const FACTOR: u32 = 24;

impl Wide<'_, '_> {
    pub fn long_number(&mut self, number: i64) -> Val {
        let range = Range(number, number);
        if !range.fits(WIDEST) {
            self.give_up();
        }
        if range.fits(31) || self.dead {
            return one(self.number(number));
        }
        let vector = self.real(number as f64);
        self.reals([vector; 2], range)
    }

    /// As `f64`.
    pub fn widen(&mut self, long: &[Value]) -> Val {
        let &[ints] = long else { return long.into() };
        let halves = match self.known(ints) {
            Some(known) => [self.real(known as f64); 2],
            None => [ints, self.pick([ints; 2], [2, 3, 2, 3])].map(|half| {
                let half = self.t.b.ins().swiden_low(half);
                self.t.b.ins().fcvt_from_sint(F64X2, half)
            }),
        };
        self.reals(halves, self.range(ints))
    }

    /// The low 32 bits. Adding 1.5 × 2^52 leaves them in the low word.
    pub fn narrow(&mut self, long: &[Value]) -> Value {
        let &[low, high] = long else { return long[0] };
        let shifter = self.real((3u64 << 51) as f64);
        let shifted = [low, high].map(|half| self.t.b.ins().fadd(half, shifter));
        let ints = self.low_words(shifted);
        self.ranges.insert(ints, Some(self.range(low)).filter(|range| range.fits(31)).unwrap_or(Range::of_bits(31)));
        self.narrowed.insert(ints, low);
        ints
    }

    pub fn long_arithmetic(&mut self, op: BinaryOp, left: &[Value], right: &[Value]) -> Val {
        let count = self.known(right[0]).map(|count| count as u32 & 63);
        match (op, count) {
            (BinaryOp::Add | BinaryOp::Sub, _) if left.len() + right.len() == 2 => {
                one(self.sum(op, left[0], right[0], true))
            }
            (BinaryOp::Add | BinaryOp::Sub, _) => {
                [left, right].into_iter().for_each(|side| self.limit_long(side, WIDEST - 1));
                let sign = if op == BinaryOp::Add { 1 } else { -1 };
                let range = self.range(left[0]).with(self.range(right[0]), |a, b| a + sign * b);
                self.pairwise(left, right, range, |this, a, b| {
                    if sign > 0 { this.t.b.ins().fadd(a, b) } else { this.t.b.ins().fsub(a, b) }
                })
            }
            (BinaryOp::Mul, _) => self.long_product(left, right),
            (BinaryOp::Shl, Some(count)) if count < WIDEST - 1 => {
                self.limit_long(left, WIDEST - 1 - count);
                self.times_power_of_two(left, count as i32)
            }
            (BinaryOp::Shr, Some(count)) => {
                self.require_not_negative(left);
                let (range, scaled) =
                    (self.range(left[0]).map(|n| n >> count), self.times_power_of_two(left, -(count as i32)));
                self.pairwise(&scaled, &scaled, range, |this, half, _| this.t.b.ins().floor(half))
            }
            (BinaryOp::Div, _) => self.long_quotient(left, right),
            (BinaryOp::Rem, _) => {
                let (quotient, range) = (self.long_quotient(left, right), self.range(left[0]).hull(Range(0, 0)));
                let whole = self.pairwise(&quotient, right, range, |this, a, b| this.t.b.ins().fmul(a, b));
                self.pairwise(left, &whole, range, |this, a, b| this.t.b.ins().fsub(a, b))
            }
            _ => {
                self.give_up();
                left.into()
            }
        }
    }

    pub fn long_test(&mut self, op: BinaryOp, left: &[Value], right: &[Value]) -> Value {
        // `int(n) == n` is how scripts ask whether a `long` fits.
        let same = self.narrowed.get(&left[0]) == Some(&right[0]) && self.range(right[0]).fits(31);
        let (a, b) = if same { (Range(0, 0), Range(0, 0)) } else { (self.range(left[0]), self.range(right[0])) };
        if let Some(answer) = self.foregone(test_of(op), a, b) {
            return answer;
        }
        if let ([left], [right]) = (left, right) {
            return self.test(test_of(op), *left, *right);
        }
        let test = match op {
            BinaryOp::Eq => FloatCC::Equal,
            BinaryOp::Ne => FloatCC::NotEqual,
            BinaryOp::Lt => FloatCC::LessThan,
            BinaryOp::Le => FloatCC::LessThanOrEqual,
            BinaryOp::Gt => FloatCC::GreaterThan,
            _ => FloatCC::GreaterThanOrEqual,
        };
        let (left, right) = (self.widen(left), self.widen(right));
        self.real_test(test, &left, &right)
    }

    pub fn long_select(&mut self, mask: Value, yes: &[Value], no: &[Value]) -> Val {
        if let ([yes], [no]) = (yes, no) {
            return one(self.select(mask, *yes, *no));
        }
        let (yes, no) = (self.widen(yes), self.widen(no));
        let masks = [[0, 0, 1, 1], [2, 2, 3, 3]].map(|lanes| self.pick([mask; 2], lanes));
        (0..2).map(|half| self.select(masks[half], yes[half], no[half])).collect()
    }

    pub fn long_root(&mut self, square: &[Value]) -> Val {
        self.require_not_negative(square);
        self.pairwise(square, square, self.range(square[0]).map(|n| n.max(0).isqrt()), |this, half, _| {
            let root = this.t.b.ins().sqrt(half);
            this.t.b.ins().floor(root)
        })
    }

    /// Toward zero.
    pub fn long_quotient(&mut self, left: &[Value], right: &[Value]) -> Val {
        let (a, b, zero) = (self.range(left[0]), self.range(right[0]), one(self.number(0)));
        let by_zero = self.long_test(BinaryOp::Eq, right, &zero);
        self.lose(by_zero);
        self.limit_long(left, WIDEST - 1);
        let range = if b.has_zero() { a.either_sign() } else { a.with(b, |a, b| a / b) };
        self.pairwise(left, right, range, |this, a, b| {
            let exact = this.t.b.ins().fdiv(a, b);
            this.t.b.ins().trunc(exact)
        })
    }

    pub fn times_power_of_two(&mut self, long: &[Value], power: i32) -> Val {
        let factor = self.real(f64::from_bits(((1023 + power) as u64) << 52));
        let range = self.range(long[0]).map(|n| n << power.max(0));
        self.pairwise(long, long, range, |this, half, _| this.t.b.ins().fmul(half, factor))
    }

    /// Loses the lanes that need more than `bits` bits and a sign.
    pub fn limit_long(&mut self, long: &[Value], bits: u32) {
        if long.len() == 1 {
            self.limit(long[0], bits.min(31));
        } else if !self.range(long[0]).fits(bits) {
            let (sizes, limit) = ([0, 1].map(|half| self.size_of(long[half])), self.real((1u64 << bits) as f64));
            let large = self.real_test(FloatCC::GreaterThanOrEqual, &sizes, &[limit; 2]);
            self.lose(large);
            self.assume(long[0], Range::of_bits(bits));
        }
    }

    fn long_product(&mut self, left: &[Value], right: &[Value]) -> Val {
        for (side, other) in [(left, right), (right, left)] {
            let room = (2 * FACTOR).saturating_sub(self.range(other[0]).bits());
            self.limit_long(side, room.max(FACTOR));
        }
        let mut range = self.range(left[0]).with(self.range(right[0]), |a, b| a * b);
        if left == right {
            range.0 = range.0.max(0);
        }
        if let ([left], [right], true) = (left, right, range.fits(31)) {
            let product = self.t.b.ins().imul(*left, *right);
            return one(self.ranged(product, range));
        }
        self.pairwise(left, right, range, |this, a, b| this.t.b.ins().fmul(a, b))
    }

    fn require_not_negative(&mut self, long: &[Value]) {
        let zero = one(self.number(0));
        let negative = self.long_test(BinaryOp::Lt, long, &zero);
        self.lose(negative);
        self.assume(long[0], Range(0, i64::MAX));
    }

    fn pairwise(
        &mut self,
        left: &[Value],
        right: &[Value],
        range: Range,
        each: impl Fn(&mut Self, Value, Value) -> Value,
    ) -> Val {
        let (left, right) = (self.widen(left), self.widen(right));
        let halves = [0, 1].map(|half| each(self, left[half], right[half]));
        self.reals(halves, range)
    }

    fn real_test(&mut self, test: FloatCC, left: &[Value], right: &[Value]) -> Value {
        let masks = [0, 1].map(|half| self.t.b.ins().fcmp(test, left[half], right[half]));
        self.low_words(masks)
    }

    /// The first half's entry stands for both.
    fn reals(&mut self, halves: [Value; 2], range: Range) -> Val {
        self.ranged(halves[0], range);
        halves.into()
    }

    fn real(&mut self, number: f64) -> Value {
        self.table(F64X2, bytemuck::bytes_of(&[number; 2]))
    }
}
