//! The range that each vector's numbers are in. Most checks follow from ranges and cost nothing.
//!
//! Where one would not, it is cheaper to lose the few lanes whose operands are large, once, than to check every result.

use super::tape::{Alu, Id, Step};
use super::{Lanes, Val, Wide};

/// The least and the greatest.
#[derive(Clone, Copy, PartialEq)]
pub struct Range(pub i64, pub i64);

/// The bits, beside the sign, of a `long` that lanes can hold.
pub const WIDEST: u32 = 51;

impl Range {
    pub const WORD: Self = Self::of_bits(31);
    pub const MASK: Self = Self::of_bits(0);

    /// What `bits` bits and a sign can hold.
    pub const fn of_bits(bits: u32) -> Self {
        Self(-1 << bits, (1 << bits) - 1)
    }

    pub fn fits(self, bits: u32) -> bool {
        self.hull(Self::of_bits(bits)) == Self::of_bits(bits)
    }

    pub fn bits(self) -> u32 {
        64 - (!self.0).max(self.1).max(0).leading_zeros()
    }

    pub fn hull(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    /// The results of an operation whose extremes come at the extremes of its operands.
    pub fn with(self, other: Self, operation: impl Fn(i64, i64) -> i64) -> Self {
        let corners = [(self.0, other.0), (self.0, other.1), (self.1, other.0), (self.1, other.1)];
        corners.map(|(a, b)| operation(a, b)).into_iter().fold(Self(i64::MAX, i64::MIN), |all, n| all.hull(Self(n, n)))
    }

    pub fn map(self, operation: impl Fn(i64) -> i64) -> Self {
        self.with(self, |number, _| operation(number))
    }

    /// Every number that is no further from zero.
    pub fn either_sign(self) -> Self {
        self.hull(self.map(i64::saturating_neg))
    }

    /// What is left of these numbers after division by those.
    pub fn remainder(self, divisors: Self) -> Self {
        let most = (divisors.either_sign().1 - 1).max(0);
        self.hull(Self(0, 0)).within(Self(-most, most))
    }

    pub fn has_zero(self) -> bool {
        self.0 <= 0 && 0 <= self.1
    }

    pub fn only(self) -> Option<i64> {
        (self.0 == self.1).then_some(self.0)
    }

    fn within(self, other: Self) -> Self {
        self.map(|number| number.clamp(other.0, other.1))
    }
}

impl Wide<'_> {
    pub fn range(&self, lanes: Lanes) -> Range {
        self.narrowest(lanes.id, lanes.range)
    }

    pub fn long_range(&self, long: Val) -> Range {
        match long {
            Val::Reals([first, _], range) => self.narrowest(first, range),
            _ => self.range(long.one()),
        }
    }

    pub fn known(&self, lanes: Lanes) -> Option<i64> {
        self.range(lanes).only()
    }

    /// The value with what is assumed of it here, for use after the assumptions have been retracted.
    pub fn settled(&self, value: Val) -> Val {
        let settled = |lanes: Lanes| Lanes { range: self.range(lanes), ..lanes };
        match value {
            Val::One(lanes) => Val::One(settled(lanes)),
            Val::Pair(pair) => Val::Pair(pair.map(settled)),
            Val::Reals(halves, _) => Val::Reals(halves, self.long_range(value)),
        }
    }

    /// Loses the lanes that need more than `bits` bits and a sign.
    pub fn limit(&mut self, lanes: Lanes, bits: u32) {
        if !self.range(lanes).fits(bits) {
            let from_least = self.with_number(Alu::Add, lanes, 1 << bits, Range::WORD);
            let excess = self.with_number(Alu::And, from_least, -2 << bits, Range::WORD);
            self.lose(excess);
            self.assume(lanes.id, Range::of_bits(bits));
        }
    }

    /// Narrows a range until the end of the current branch. Of a pair of reals, the first stands for both.
    pub fn assume(&mut self, id: Id, range: Range) {
        let range = self.narrowest(id, range);
        self.assumptions.push((id, self.assumed.insert(id, range)));
    }

    /// Takes all of a value's bits to be set, or none, along with what follows for the values that it is made of.
    pub fn assume_mask(&mut self, mask: Id, holds: bool) {
        let mut waiting = vec![(mask, holds)];
        while let Some((mask, holds)) = waiting.pop() {
            if self.assumed.contains_key(&mask) || matches!(self.tape.steps[mask.0], Step::Table(_)) {
                continue;
            }
            self.assume(mask, Range(-i64::from(holds), -i64::from(holds)));
            match (&self.tape.steps[mask.0], holds) {
                _ if let Some(opposite) = self.opposite(mask) => waiting.push((opposite, !holds)),
                (&Step::Alu(Alu::And, a, b), true) | (&Step::Alu(Alu::Or, a, b), false) => {
                    waiting.extend([(a, holds), (b, holds)]);
                }
                (&Step::Alu(Alu::AndNot, a, b), true) => waiting.extend([(a, false), (b, true)]),
                _ => {}
            }
        }
    }

    /// Keeps only the first `count` assumptions.
    pub fn retract(&mut self, count: usize) {
        for (id, before) in self.assumptions.drain(count..).rev() {
            match before {
                Some(range) => self.assumed.insert(id, range),
                None => self.assumed.remove(&id),
            };
        }
    }

    fn narrowest(&self, id: Id, range: Range) -> Range {
        self.assumed.get(&id).map_or(range, |&assumed| range.within(assumed))
    }
}
