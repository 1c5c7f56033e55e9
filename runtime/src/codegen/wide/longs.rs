//! `long` in lanes: one vector of `int` while its range allows, and otherwise two vectors of `f64`, since vectors
//! can neither divide integers nor take their roots.
//!
//! Below 2^51, sums and products of whole numbers are exact, and so are quotients and roots once rounded down.
//! A lane whose number may be larger is lost.

use ludic_compiler::ir::BinaryOp;

use super::ranges::{Range, WIDEST};
use super::tape::{Alu, Id, Step};
use super::{Lanes, Val, Wide};

/// Factors of this many bits leave room to add a few products, as lengths and dot products do.
const FACTOR: u32 = 24;

/// Adding 1.5 × 2^52 to a whole number leaves that number, as an integer, on top of this one's bits.
const SHIFTER: f64 = (3u64 << 51) as f64;

/// A reciprocal that is this much too large gives quotients that are never too small, and for a dividend of
/// `DIVIDEND` bits never a whole one too large.
const NUDGE: f64 = 1.0 + 1.0 / (1u64 << 50) as f64;
const DIVIDEND: u32 = 49;

const LOW_WORDS: Alu = Alu::Pick([0, 2, 0, 2]);
const HIGH_WORDS: Alu = Alu::Pick([1, 3, 1, 3]);

impl Val {
    /// The same `long`, known to be in a narrower range.
    pub fn within(self, range: Range) -> Self {
        match self {
            Val::Reals(halves, _) => Val::Reals(halves, range),
            _ => Val::One(Lanes { range, ..self.one() }),
        }
    }
}

impl Wide<'_> {
    pub fn long_number(&mut self, number: i64) -> Val {
        let range = Range(number, number);
        if !range.fits(WIDEST) {
            self.give_up();
        }
        if range.fits(31) || self.state.dead {
            return Val::One(self.number(number));
        }
        Val::Reals([self.real(number as f64); 2], range)
    }

    /// The words of two vectors by turns, as two vectors of 64-bit lanes.
    pub fn zip(&mut self, low: Id, high: Id) -> [Id; 2] {
        let alike = self.tape.is_uniform(low) && self.tape.is_uniform(high);
        [Alu::ZipLow, if alike { Alu::ZipLow } else { Alu::ZipHigh }].map(|alu| self.raw(alu, low, high))
    }

    pub fn unzip(&mut self, [first, second]: [Id; 2]) -> [Lanes; 2] {
        [LOW_WORDS, HIGH_WORDS].map(|alu| Lanes::any(self.raw(alu, first, second)))
    }

    pub fn long_of(&mut self, [low, high]: [Lanes; 2]) -> Val {
        self.limit(high, WIDEST - 32);
        let high = self.with_number(Alu::Add, high, (SHIFTER.to_bits() >> 32) as i64, Range::WORD);
        let (shifted, shifter) = (self.zip(low.id, high.id), self.real(SHIFTER));
        Val::Reals(shifted.map(|half| self.raw(Alu::RealSub, half, shifter)), Range::of_bits(WIDEST))
    }

    pub fn words_of(&mut self, long: Val) -> [Lanes; 2] {
        let Val::Reals(halves, _) = long else {
            return [long.one(), self.with_number(Alu::SignedShiftRight, long.one(), 31, Range::MASK)];
        };
        let shifter = self.real(SHIFTER);
        let integers = halves.map(|half| {
            let shifted = self.raw(Alu::RealAdd, half, shifter);
            self.raw(Alu::LongSub, shifted, shifter)
        });
        self.unzip(integers)
    }

    /// The low 32 bits.
    pub fn narrow(&mut self, long: Val) -> Lanes {
        let Val::Reals(halves, _) = long else { return long.one() };
        let shifter = self.real(SHIFTER);
        let shifted = halves.map(|half| self.raw(Alu::RealAdd, half, shifter));
        let ([low, _], range) = (self.unzip(shifted), self.long_range(long));
        self.narrowed.insert(low.id, halves);
        if range.fits(31) { Lanes { range, ..low } } else { low }
    }

    pub fn long_arithmetic(&mut self, op: BinaryOp, left: Val, right: Val) -> Option<Val> {
        let count = self.long_range(right).only().map(|count| count as u32 & 63);
        Some(match (op, left, right) {
            (BinaryOp::Add | BinaryOp::Sub, Val::One(left), Val::One(right)) => {
                Val::One(self.sum(op, left, right, true))
            }
            (BinaryOp::Add | BinaryOp::Sub, ..) => {
                let (alu, sign) = if op == BinaryOp::Add { (Alu::RealAdd, 1) } else { (Alu::RealSub, -1) };
                let range = |this: &Self| this.long_range(left).with(this.long_range(right), |a, b| a + sign * b);
                if !range(self).fits(WIDEST) {
                    [left, right].into_iter().for_each(|side| self.limit_long(side, WIDEST - 2));
                }
                self.pairwise(alu, left, right, range(self))
            }
            (BinaryOp::Mul, ..) => self.long_product(left, right),
            (BinaryOp::Shl, ..) => {
                let count = count.filter(|&count| count < WIDEST - 1)?;
                self.limit_long(left, WIDEST - 1 - count);
                self.times_power_of_two(left, count as i32)
            }
            (BinaryOp::Shr, ..) => {
                let count = count?;
                self.require_not_negative(left);
                let (range, scaled) = (self.long_range(left), self.times_power_of_two(left, -(count as i32)));
                self.pairwise(Alu::RealWhole, scaled, scaled, range.map(|n| n >> count))
            }
            (BinaryOp::Div, ..) => self.long_quotient(left, right),
            (BinaryOp::Rem, ..) => {
                let quotient = self.long_quotient(left, right);
                let range = self.long_range(left).remainder(self.long_range(right));
                let whole = self.pairwise(Alu::RealMul, quotient, right, Range::of_bits(WIDEST));
                let rest = self.pairwise(Alu::RealSub, left, whole, range);
                if range.fits(31) { Val::One(self.narrow(rest)) } else { rest }
            }
            _ => return None,
        })
    }

    /// It also compares any two values of one word.
    pub fn long_test(&mut self, op: BinaryOp, left: Val, right: Val) -> Lanes {
        let mut ranges = [left, right].map(|side| self.long_range(side));
        match (left, right) {
            (Val::One(left), Val::One(right)) => return self.test(op, left, right),
            // `int(n) == n` is how scripts ask whether a `long` fits.
            (Val::One(int), Val::Reals(halves, _))
                if self.narrowed.get(&int.id) == Some(&halves) && ranges[1].fits(31) =>
            {
                ranges = [Range(0, 0); 2];
            }
            _ => {}
        }
        self.comparison_by(op, ranges, |this, equality, swapped| {
            let [first, second] = if swapped { [right, left] } else { [left, right] }.map(|side| this.widen(side));
            let alu = if equality { Alu::RealEqual } else { Alu::RealLess };
            let [low, high] = [0, 1].map(|half| this.raw(alu, first[half], second[half]));
            this.raw(LOW_WORDS, low, high)
        })
    }

    pub fn long_select(&mut self, mask: Lanes, yes: Val, no: Val) -> Val {
        let range = self.long_range(yes).hull(self.long_range(no));
        let (masks, yes, no) = (self.zip(mask.id, mask.id), self.widen(yes), self.widen(no));
        Val::Reals([0, 1].map(|half| self.raw_select(masks[half], yes[half], no[half])), range)
    }

    pub fn long_root(&mut self, square: Val) -> Val {
        self.require_not_negative(square);
        let range = self.long_range(square).map(|n| n.max(0).isqrt());
        let root = self.pairwise(Alu::RealRoot, square, square, range);
        self.pairwise(Alu::RealWhole, root, root, range)
    }

    /// Toward zero. Quotients with one divisor share its reciprocal.
    pub fn long_quotient(&mut self, left: Val, right: Val) -> Val {
        let zero = Val::One(self.number(0));
        let by_zero = self.long_test(BinaryOp::Eq, right, zero);
        self.lose(by_zero);
        self.limit_long(left, DIVIDEND);
        let (a, b) = (self.long_range(left), self.long_range(right));
        let range = if b.has_zero() { a.either_sign() } else { a.with(b, |a, b| a / b) };
        let reciprocal = match b.only() {
            Some(divisor) => [self.real(NUDGE / divisor as f64); 2],
            None => {
                let nudge = self.real(NUDGE);
                self.widen(right).map(|half| self.raw(Alu::RealDiv, nudge, half))
            }
        };
        let left = self.widen(left);
        let halves = [0, 1].map(|half| {
            let rough = self.raw(Alu::RealMul, left[half], reciprocal[half]);
            self.raw(Alu::RealWhole, rough, rough)
        });
        Val::Reals(halves, range)
    }

    pub fn times_power_of_two(&mut self, long: Val, power: i32) -> Val {
        let factor = self.real(f64::from_bits(((1023 + power) as u64) << 52));
        let halves = self.widen(long).map(|half| self.raw(Alu::RealMul, half, factor));
        Val::Reals(halves, self.long_range(long).map(|n| n << power.max(0)))
    }

    /// Loses the lanes that need more than `bits` bits and a sign.
    pub fn limit_long(&mut self, long: Val, bits: u32) {
        match long {
            Val::Reals(halves, _) if !self.long_range(long).fits(bits) => {
                // The high word of a real holds its exponent.
                let [_, high] = self.unzip(halves);
                let size = self.with_number(Alu::And, high, i32::MAX.into(), Range::WORD);
                let most = self.number(((1023 + i64::from(bits)) << 20) - 1);
                let large = self.test(BinaryOp::Gt, size, most);
                self.lose(large);
                self.assume(halves[0], Range::of_bits(bits));
            }
            Val::One(int) => self.limit(int, bits.min(31)),
            _ => {}
        }
    }

    fn widen(&mut self, long: Val) -> [Id; 2] {
        let range = self.long_range(long);
        match (long, range.only()) {
            (_, Some(number)) => [self.real(number as f64); 2],
            (Val::Reals(halves, _), _) => halves,
            _ => {
                let bias = if range.0 < 0 { 1 << 31 } else { 0 };
                let unsigned = self.with_number(Alu::Xor, long.one(), bias, Range::WORD);
                let (top, origin) = (self.number((SHIFTER.to_bits() >> 32) as i64), self.real(SHIFTER + bias as f64));
                self.zip(unsigned.id, top.id).map(|half| self.raw(Alu::RealSub, half, origin))
            }
        }
    }

    fn long_product(&mut self, left: Val, right: Val) -> Val {
        for (side, other) in [(left, right), (right, left)] {
            let room = (2 * FACTOR).saturating_sub(self.long_range(other).bits());
            self.limit_long(side, room.max(FACTOR));
        }
        let mut range = self.long_range(left).with(self.long_range(right), i64::saturating_mul);
        if left == right {
            range.0 = range.0.max(0);
        }
        match (left, right) {
            _ if !range.fits(WIDEST) => self.long_number(i64::MAX),
            (Val::One(left), Val::One(right)) if range.fits(31) => Val::One(self.alu(Alu::Mul, left, right, range)),
            _ => self.pairwise(Alu::RealMul, left, right, range),
        }
    }

    fn require_not_negative(&mut self, long: Val) {
        let zero = Val::One(self.number(0));
        let negative = self.long_test(BinaryOp::Lt, long, zero);
        self.lose(negative);
        let id = if let Val::Reals([first, _], _) = long { first } else { long.one().id };
        self.assume(id, Range(0, i64::MAX));
    }

    fn pairwise(&mut self, alu: Alu, left: Val, right: Val, range: Range) -> Val {
        let is_unary = matches!(alu, Alu::RealRoot | Alu::RealWhole);
        let [left, right] = match left {
            // What is about to be rounded is not the whole number that its range speaks of.
            Val::Reals(halves, _) if is_unary => [halves; 2],
            _ => [left, right].map(|side| self.widen(side)),
        };
        Val::Reals([0, 1].map(|half| self.raw(alu, left[half], right[half])), range)
    }

    fn real(&mut self, number: f64) -> Id {
        self.tape.value(Step::Table(bytemuck::cast([number; 8])))
    }
}
