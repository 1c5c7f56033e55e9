//! The range that each vector's numbers are in. Most checks follow from ranges and cost nothing.
//!
//! Where one would not, it is cheaper to lose the few lanes whose operands are large, once, than to check every result.

use cranelift_codegen::ir::types::I32X4;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::Wide;

/// The least and the greatest.
#[derive(Clone, Copy, PartialEq)]
pub struct Range(pub i64, pub i64);

/// The bits, beside the sign, of a `long` that lanes can hold.
pub const WIDEST: u32 = 51;

impl Range {
    /// What `bits` bits and a sign can hold.
    pub fn of_bits(bits: u32) -> Self {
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

    pub fn has_zero(self) -> bool {
        self.0 <= 0 && 0 <= self.1
    }
}

impl Wide<'_, '_> {
    /// It holds for the running lanes that are not lost.
    pub fn range(&self, vector: Value) -> Range {
        self.ranges.get(&vector).copied().unwrap_or_else(|| self.any_value(vector))
    }

    pub fn known(&self, vector: Value) -> Option<i64> {
        Some(self.range(vector)).filter(|range| range.0 == range.1).map(|range| range.0)
    }

    /// Notes the range of a new vector. One that does not fit has wrapped, and says nothing.
    pub fn ranged(&mut self, vector: Value, range: Range) -> Value {
        if range.hull(self.any_value(vector)) == self.any_value(vector) {
            self.ranges.entry(vector).or_insert(range);
        }
        vector
    }

    /// Loses the lanes that need more than `bits` bits and a sign.
    pub fn limit(&mut self, vector: Value, bits: u32) {
        if !self.range(vector).fits(bits) {
            let half = self.number(1 << bits);
            let from_least = self.t.b.ins().iadd(vector, half);
            let excess = self.t.b.ins().ushr_imm_u(from_least, i64::from(bits) + 1);
            self.lose(excess);
            self.assume(vector, Range::of_bits(bits));
        }
    }

    /// Narrows a range until the end of the current branch.
    pub fn assume(&mut self, vector: Value, within: Range) {
        let before = self.range(vector);
        self.assumptions.push((vector, before));
        self.ranges.insert(vector, before.map(|number| number.clamp(within.0, within.1)));
    }

    /// Keeps only the first `count` assumptions.
    pub fn retract(&mut self, count: usize) {
        self.ranges.extend(self.assumptions.drain(count..).rev());
    }

    fn any_value(&self, vector: Value) -> Range {
        Range::of_bits(if self.t.type_of(vector) == I32X4 { 31 } else { WIDEST })
    }
}
