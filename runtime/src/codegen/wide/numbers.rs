//! `int` and `fixed` arithmetic in lanes. It gives what `arithmetic` gives, or loses the lane.

use ludic_compiler::ir::{BinaryOp, Type};

use super::ranges::Range;
use super::tape::Alu;
use super::{Lanes, Val, Wide};

/// A `fixed` of this many bits is below 4,096, and a few sums of them cannot overflow.
const ROOMY: u32 = 28;

/// An `f32` quotient of a dividend of this many bits is right once rounded toward zero.
const SINGLE_DIVIDEND: u32 = 23;

impl Wide<'_> {
    pub fn arithmetic(&mut self, op: BinaryOp, [left, right]: [Lanes; 2], fixed: [bool; 2]) -> Option<Lanes> {
        if fixed.contains(&true) && matches!(op, BinaryOp::Mul | BinaryOp::Div) {
            [left, right].into_iter().zip(fixed).filter(|(_, fixed)| !fixed).for_each(|(int, _)| self.limit(int, 15));
        }
        let (a, b) = (self.range(left), self.range(right));
        Some(match (op, fixed) {
            (BinaryOp::Add | BinaryOp::Sub, _) => self.sum(op, left, right, fixed[0]),
            (BinaryOp::Mul, [true, true]) => self.fixed_product(left, right),
            (BinaryOp::Mul, _) => self.product(left, right, fixed.contains(&true)),
            (BinaryOp::Div, [false, false]) => self.quotient(left, right),
            (BinaryOp::Div, [true, false]) if b.0 > 0 => self.quotient(left, right),
            (BinaryOp::Div, _) => {
                self.fixed_quotient(left, right, 16 * (1 + i32::from(fixed[1]) - i32::from(fixed[0])))
            }
            (BinaryOp::Rem, _) => {
                let quotient = self.quotient(left, right);
                let whole = self.alu(Alu::Mul, quotient, right, Range::WORD);
                self.alu(Alu::Sub, left, whole, a.remainder(b))
            }
            (BinaryOp::Shl | BinaryOp::Shr, _) => {
                let bits = self.number(31);
                let count = self.and(right, bits);
                let counts = self.range(count);
                match op {
                    BinaryOp::Shl => self.alu(Alu::ShiftLeft, left, count, a.with(counts, |n, count| n << count)),
                    _ => {
                        let unsigned = if a.0 < 0 { Range(0, u32::MAX.into()) } else { a };
                        self.alu(Alu::ShiftRight, left, count, unsigned.with(counts, |n, count| n >> count))
                    }
                }
            }
            (BinaryOp::BitAnd, _) => self.and(left, right),
            (BinaryOp::BitOr, _) => self.or(left, right),
            (BinaryOp::BitXor, _) => self.alu(Alu::Xor, left, right, Range::of_bits(a.hull(b).bits())),
            _ => return None,
        })
    }

    pub fn extreme(&mut self, greatest: bool, left: Lanes, right: Lanes) -> Lanes {
        let (a, b) = (self.range(left), self.range(right));
        match greatest {
            _ if a.1 <= b.0 || b.1 <= a.0 => [left, right][usize::from((a.1 <= b.0) == greatest)],
            true => self.alu(Alu::Max, left, right, a.with(b, i64::max)),
            false => self.alu(Alu::Min, left, right, a.with(b, i64::min)),
        }
    }

    /// Between the types that take one word.
    pub fn convert(&mut self, value: Lanes, from: &Type, to: &Type) -> Lanes {
        match (from, to) {
            _ if from == to => value,
            (Type::Bool, _) => {
                let int = self.flag_of(value);
                self.convert(int, &Type::Int, to)
            }
            (_, Type::Bool) => {
                let zero = self.is_zero(value);
                self.not(zero)
            }
            (Type::Fixed, _) => self.with_number(Alu::SignedShiftRight, value, 16, self.range(value).map(|n| n >> 16)),
            (_, Type::Fixed) => {
                self.limit(value, 15);
                self.with_number(Alu::ShiftLeft, value, 16, self.range(value).map(|n| n << 16))
            }
            _ => value,
        }
    }

    /// With `exact`, the lanes that could wrap are lost.
    pub fn sum(&mut self, op: BinaryOp, left: Lanes, right: Lanes, exact: bool) -> Lanes {
        let (alu, sign) = if op == BinaryOp::Add { (Alu::Add, 1) } else { (Alu::Sub, -1) };
        let range = |this: &Self| this.range(left).with(this.range(right), |a, b| a + sign * b);
        for side in [left, right] {
            if exact && !range(self).fits(31) && !self.range(side).fits(30) {
                self.limit(side, ROOMY);
            }
        }
        self.alu(alu, left, right, range(self))
    }

    fn fixed_product(&mut self, left: Lanes, right: Lanes) -> Lanes {
        let whole = self.range(left).with(self.range(right), |a, b| a * b);
        let mut range = whole.map(|n| n >> 16);
        if let Some(share @ 1..=0x1_0000) = self.known(right).filter(|share| share.count_ones() == 1) {
            return self.with_number(Alu::SignedShiftRight, left, (16 - share.ilog2()).into(), range);
        }
        if whole.fits(31) {
            let product = self.alu(Alu::Mul, left, right, whole);
            return self.with_number(Alu::SignedShiftRight, product, 16, range);
        }
        let [left, right] =
            [left, right].map(|Lanes { id, .. }| if self.tape.is_uniform(id) { [id; 2] } else { self.zip(id, id) });
        let products = [0, 1].map(|half| self.raw(Alu::EvenProducts, left[half], right[half]));
        let [low, high] = self.unzip(products);
        if !range.fits(31) {
            self.limit(high, ROOMY - 16);
            range = Range::of_bits(ROOMY);
        }
        let low = self.with_number(Alu::ShiftRight, low, 16, Range::WORD);
        let high = self.with_number(Alu::ShiftLeft, high, 16, Range::WORD);
        self.alu(Alu::Or, low, high, range)
    }

    fn product(&mut self, left: Lanes, right: Lanes, exact: bool) -> Lanes {
        let mut range = self.range(left).with(self.range(right), |a, b| a * b);
        if exact && !range.fits(31) {
            // A rough product tells which exact ones are safely small. Positive singles order as their bits do.
            let [a, b] = [left, right].map(|side| self.raw(Alu::ToSingle, side.id, side.id));
            let rough = Lanes::any(self.raw(Alu::SingleMul, a, b));
            let size = self.with_number(Alu::And, rough, i32::MAX.into(), Range::WORD);
            let most = self.number((0.99 * (1 << ROOMY) as f32).to_bits().into());
            let large = self.test(BinaryOp::Gt, size, most);
            self.lose(large);
            range = Range::of_bits(ROOMY);
        }
        self.alu(Alu::Mul, left, right, range)
    }

    fn quotient(&mut self, left: Lanes, right: Lanes) -> Lanes {
        let (a, b) = (self.range(left), self.range(right));
        if let Some(divisor) = b.only().filter(|&divisor| divisor > 0 && divisor.count_ones() == 1) {
            let sign = self.with_number(Alu::SignedShiftRight, left, 31, a.map(|n| n >> 31));
            let spare = self.number(divisor - 1);
            let toward_zero = self.and(sign, spare);
            let nudged = self.alu(Alu::Add, left, toward_zero, Range::WORD);
            return self.with_number(Alu::SignedShiftRight, nudged, divisor.ilog2().into(), a.map(|n| n / divisor));
        }
        if a.fits(SINGLE_DIVIDEND) && !b.has_zero() {
            let [left, right] = [left, right].map(|side| self.raw(Alu::ToSingle, side.id, side.id));
            let exact = self.raw(Alu::SingleDiv, left, right);
            return Lanes { id: self.raw(Alu::FromSingle, exact, exact), range: a.with(b, |a, b| a / b) };
        }
        let quotient = self.long_quotient(Val::One(left), Val::One(right));
        self.narrow(quotient)
    }

    fn fixed_quotient(&mut self, left: Lanes, right: Lanes, shift: i32) -> Lanes {
        self.limit(left, 31.min(47 - shift as u32));
        let dividend = self.times_power_of_two(Val::One(left), shift);
        let quotient = self.long_quotient(dividend, Val::One(right));
        self.limit_long(quotient, if self.long_range(quotient).fits(31) { 31 } else { ROOMY });
        self.narrow(quotient)
    }
}
