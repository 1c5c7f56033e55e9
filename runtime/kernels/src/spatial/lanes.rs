//! Measuring sixteen points of a grid at once.

use std::ops::Range;

use fearless_simd::{i16x32, i32x16, i64x8, prelude::*, u32x16};

use super::grid::Grid;
use super::{Place, bits, distance2, square};

pub const LANES: usize = 8;
pub const WIDE: usize = 16;

/// A place to measure from, in 16-bit offsets. Those of far points saturate, and so stay far.
#[derive(Clone, Copy)]
pub struct Origin<'a, S: Simd> {
    pub simd: S,
    pub grid: &'a Grid,
    at: Place,
    /// Whether the low halves of coordinates are all there is to them, here and in the grid.
    short: bool,
}

/// Sixteen points as seen from an [`Origin`].
pub struct Offsets<S: Simd> {
    /// x and y by turns.
    pub pairs: i16x32<S>,
    /// The largest number in lanes that hold no point.
    pub distance2: u32x16<S>,
    pub tags: i32x16<S>,
}

/// The longest radius that offsets serve. Its square leaves 6 bits of a word free.
pub const MAX_RADIUS: u32 = 8191;

impl<'a, S: Simd> Origin<'a, S> {
    /// `None` when `radius` is too long, or so near the edge of the plane that offsets would wrap.
    #[inline(always)]
    pub fn new(simd: S, grid: &'a Grid, at: Place, radius: u32) -> Option<Self> {
        let short = grid.highs.is_empty() && is_short(at);
        let inland = || (at[0].unsigned_abs() | at[1].unsigned_abs()) < i32::MAX as u32 - u32::from(u16::MAX);
        ((short || inland()) && radius <= MAX_RADIUS).then_some(Self { simd, grid, at, short })
    }

    /// Runs one copy of `work` where coordinates are short and `usual` holds, and another elsewhere,
    /// which keeps those tests out of the first.
    #[inline(always)]
    pub fn specialised<T>(self, usual: bool, work: impl FnOnce(Self) -> T) -> T {
        if self.short && usual { work(Self { short: true, ..self }) } else { work(self) }
    }

    /// Offsets to the sixteen points from `start` on, x and y by turns, and their tags.
    #[inline(always)]
    pub fn sixteen(self, start: usize) -> (i16x32<S>, i32x16<S>) {
        let Self { simd, grid, at, short } = self;
        let (first, second) = bytemuck::cast_slice(&grid.points[start..start + WIDE]).split_at(WIDE);
        let (lows, tags) = i32x16::from_slice(simd, first).deinterleave(i32x16::from_slice(simd, second));
        let lows: i16x32<S> = lows.bitcast();
        if short {
            let origin = i32x16::splat(simd, bytemuck::cast([at[0] as i16, at[1] as i16]));
            return (lows.saturating_sub(origin.bitcast::<i16x32<S>>()), tags);
        }
        let highs = match grid.highs.get(start..start + WIDE) {
            Some(highs) => i16x32::from_slice(simd, highs.as_flattened()),
            None => lows >> 15,
        };
        let ((first, second), origin) = (lows.interleave(highs), i64x8::splat(simd, bytemuck::cast(at)));
        let origin: i32x16<S> = origin.bitcast();
        ((first.bitcast::<i32x16<S>>() - origin).saturating_narrow(second.bitcast::<i32x16<S>>() - origin), tags)
    }

    /// Offsets to the first sixteen points of `span`.
    #[inline(always)]
    pub fn offsets(self, span: Range<usize>) -> Offsets<S> {
        let (simd, (pairs, tags)) = (self.simd, self.sixteen(span.start));
        let beyond = (i32x16::splat(simd, (span.end - span.start) as i32 - 1) - lane_numbers(simd)) >> 31;
        Offsets { pairs, distance2: (pairs.pairwise_dot_product(pairs) | beyond).bitcast(), tags }
    }
}

/// Whether both coordinates fit an `i16`.
#[inline(always)]
fn is_short([x, y]: Place) -> bool {
    (x.wrapping_add(0x8000) | y.wrapping_add(0x8000)) as u32 <= 0xffff
}

#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> i32x16<S> {
    i32x16::from_fn(simd, |lane| lane as i32)
}

/// Negative in the lanes whose tags are in none of `groups`. Groups 32 apart pass for each other.
#[inline(always)]
pub fn outside_groups<S: Simd, Lanes: SimdInt<S, Element = i32>>(simd: S, tags: Lanes, groups: u64) -> Lanes {
    Lanes::splat(simd, !(groups | groups >> 32) as i32) << (!tags & 31)
}

/// Visits the position in the grid of each point of `span` within `radius` of `at`.
#[inline(always)]
pub fn each_within<S: Simd>(
    simd: S,
    grid: &Grid,
    mut span: Range<usize>,
    (at, radius): (Place, u32),
    mut visit: impl FnMut(usize),
) {
    let origin = Origin::new(simd, grid, at, radius);
    while !span.is_empty() {
        let (start, end) = (span.start, span.end.min(span.start + 64));
        let mut hits = 0;
        if let Some(origin) = origin {
            for from in (start..end).step_by(LANES) {
                hits |= origin.offsets(from..end).distance2.split().0.simd_le(radius * radius).to_bitmask()
                    << (from - start);
            }
        } else {
            for bit in 0..end - start {
                hits |= u64::from(distance2(at, grid.place(start + bit)) <= square(radius.into())) << bit;
            }
        }
        for bit in bits(hits) {
            visit(start + bit);
        }
        span.start = end;
    }
}
