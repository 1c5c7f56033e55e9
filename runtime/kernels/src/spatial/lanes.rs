//! Measuring eight points of a grid at once.

use std::ops::Range;

use fearless_simd::{i16x16, i16x32, i32x8, i32x16, prelude::*, u32x8};

use super::grid::Grid;
use super::{Place, bits, distance2, square};

pub const LANES: usize = 8;
pub const WIDE: usize = 16;

/// A place to measure from, in 16-bit offsets. Those of far points saturate, and so stay far.
#[derive(Clone, Copy)]
pub struct Origin<S: Simd>(i32x8<S>);

/// Eight points as seen from an [`Origin`].
pub struct Offsets<S: Simd> {
    /// x and y by turns.
    pub pairs: i16x16<S>,
    /// The largest number in lanes that hold no point.
    pub distance2: u32x8<S>,
}

impl<S: Simd> Origin<S> {
    /// The longest radius that offsets serve. Its square leaves 6 bits of a word free.
    pub const MAX_RADIUS: u32 = 8191;

    /// `None` when `radius` is too long, or so near the edge of the plane that offsets would wrap.
    #[inline(always)]
    pub fn new(simd: S, at: Place, radius: u32) -> Option<Self> {
        let inland = (at[0].unsigned_abs() | at[1].unsigned_abs()) < i32::MAX as u32 - u32::from(u16::MAX);
        (inland && radius <= Self::MAX_RADIUS).then(|| Self::inland(simd, at))
    }

    #[inline(always)]
    pub fn inland(simd: S, at: Place) -> Self {
        Self(fearless_simd::i64x4::splat(simd, bytemuck::cast(at)).bitcast())
    }

    /// Offsets to the sixteen points from `start` on, x and y by turns.
    #[inline(always)]
    pub fn wide_pairs(self, grid: &Grid, start: usize) -> i16x32<S> {
        let (simd, origin) = (self.0.simd, self.0.combine(self.0));
        let (low, high) = grid.places[start..start + WIDE].as_flattened().split_at(WIDE);
        (i32x16::from_slice(simd, low) - origin).saturating_narrow(i32x16::from_slice(simd, high) - origin)
    }

    /// Offsets to the first eight points of `span`.
    #[inline(always)]
    pub fn offsets(self, grid: &Grid, span: Range<usize>) -> Offsets<S> {
        let simd = self.0.simd;
        let (low, high) = grid.places[span.start..span.start + LANES].as_flattened().split_at(LANES);
        let pairs = (i32x8::from_slice(simd, low) - self.0).saturating_narrow(i32x8::from_slice(simd, high) - self.0);
        let beyond = (i32x8::splat(simd, (span.end - span.start) as i32) - lane_numbers(simd) - 1) >> 31;
        Offsets { pairs, distance2: (pairs.pairwise_dot_product(pairs) | beyond).bitcast() }
    }
}

#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> i32x8<S> {
    i32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7])
}

#[inline(always)]
pub fn wide_numbers<S: Simd>(simd: S) -> i32x16<S> {
    lane_numbers(simd).combine(lane_numbers(simd) + LANES as i32)
}

/// Visits the position in the grid of each point of `span` within `radius` of `at`.
#[inline(always)]
pub fn each_within<S: Simd>(
    simd: S,
    grid: &Grid,
    mut span: Range<usize>,
    (at, radius): (Place, u32),
    visit: &mut impl FnMut(usize),
) {
    let origin = Origin::new(simd, at, radius);
    while !span.is_empty() {
        let (start, end) = (span.start, span.end.min(span.start + 64));
        let mut hits = 0;
        if let Some(origin) = origin {
            for from in (start..end).step_by(LANES) {
                hits |=
                    origin.offsets(grid, from..end).distance2.simd_le(radius * radius).to_bitmask() << (from - start);
            }
        } else {
            for (bit, &place) in grid.places[start..end].iter().enumerate() {
                hits |= u64::from(distance2(at, place) <= square(radius.into())) << bit;
            }
        }
        for bit in bits(hits) {
            visit(start + bit);
        }
        span.start = end;
    }
}
