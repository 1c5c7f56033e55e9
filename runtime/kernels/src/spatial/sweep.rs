//! Sums pushes for eight members at once, one in each lane.
//!
//! Members that follow each other in the grid share their candidates: those in the same stretch of
//! buckets, and in the stretches one row up and one row down. Gathering these once leaves a single
//! loop, whose end is the only branch that is hard to predict.

use std::ops::Range;

use fearless_simd::{i16x16, i32x8, i32x16, prelude::*, u32x8};

use super::grid::Grid;
use super::lanes::{LANES, Origin, WIDE, wide_numbers};
use super::neighbours::SAMPLE;

/// The longest radius whose square fits 15 bits.
const MAX_RADIUS: i32 = 181;
/// Members farther than this from the first could mistake a saturated offset for a neighbour.
const MAX_OFFSET: i16 = 32_000;
const UNROLL: usize = 4;

/// Room for the candidates of eight members, as pairs of 16-bit offsets.
#[derive(Clone, Copy)]
pub struct Sweep([i32; 3 * SAMPLE + WIDE]);

/// For each lane, the sums of `d · (r² − d²)`.
pub struct Swept<S: Simd> {
    pub sums: [i32x8<S>; 2],
    /// A bit for each lane whose sums are the whole story.
    pub done: u8,
}

impl Default for Sweep {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Sweep {
    /// Sums for the eight members from `first` on. `None` where the crowd is too thick or too thin.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, grid: &Grid, first: usize, radii: i32x8<S>) -> Option<Swept<S>> {
        let simd = radii.simd;
        let origin = Origin::new(simd, grid.places[first], 0)?;
        let longest = MAX_RADIUS.min(1 << grid.cells.shifts[0].min(8));
        let count = self.gather(origin, grid, first, radii.reduce_max().clamp(0, longest))?;

        let (own, radius2) = (origin.offsets(grid, first..first + LANES).pairs, (radii * radii).bitcast::<u32x8<S>>());
        let zero = i32x8::splat(simd, 0);
        let (mut x, mut y, mut apart) = (zero, zero, u32x8::splat(simd, 0));
        let candidates = self.0[..count.next_multiple_of(UNROLL)].as_chunks::<UNROLL>().0;
        for others in candidates {
            for &other in others {
                let pairs = i32x8::splat(simd, other).bitcast::<i16x16<S>>().saturating_sub(own);
                let distance2: u32x8<S> = pairs.pairwise_dot_product(pairs).bitcast();
                let weights = radius2 - distance2.min(radius2);
                x += pairs.pairwise_dot_product(weights.bitcast::<i16x16<S>>());
                y += pairs.pairwise_dot_product((weights << 16).bitcast::<i16x16<S>>());
                apart += distance2.min(1);
            }
        }
        let alone = apart.simd_eq((UNROLL * candidates.len()) as u32 - 1);
        let near = own.clamp(-MAX_OFFSET, MAX_OFFSET).bitcast::<i32x8<S>>().simd_eq(own.bitcast::<i32x8<S>>());
        let done = alone & near & radii.simd_gt(0) & radii.simd_le(longest);
        Some(Swept { sums: [x, y], done: done.to_bitmask() as u8 })
    }

    /// Collects the candidates, follows them with far ones, and gives their number.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, origin: Origin<S>, grid: &Grid, first: usize, radius: i32) -> Option<usize> {
        let cells = grid.cells;
        let low = cells.bucket(cells.of(grid.places[first]));
        let buckets = cells.bucket(cells.of(grid.places[first + LANES - 1])) - low + 3;
        // The three stretches start over a fifth of the table apart, and must not overlap.
        if buckets > cells.mask / 5 {
            return None;
        }
        let (height, top) = (1 << cells.shifts[1].min(16), grid.places[first][1]);
        let rows = [(cells.stride.wrapping_neg(), height - radius..height), (0, 0..height), (cells.stride, 0..radius)];
        let mut count = 0;
        for (step, depths) in rows {
            let from = low.wrapping_add(step).wrapping_sub(1) & cells.mask;
            if from + buckets > cells.mask + 1 {
                return None;
            }
            let Range { mut start, end } = grid.span(from, buckets);
            if end - start > SAMPLE {
                return None;
            }
            loop {
                let pairs: i32x16<S> = origin.wide_pairs(grid, start).bitcast();
                let depth = ((pairs >> 16) + top) & (height - 1);
                let inside = wide_numbers(pairs.simd).simd_lt((end - start) as i32);
                let wanted = inside & depth.simd_ge(depths.start) & depth.simd_lt(depths.end);
                pairs.compress(wanted).store_slice(&mut self.0[count..count + WIDE]);
                count += wanted.to_bitmask().count_ones() as usize;
                start += WIDE;
                if start >= end {
                    break;
                }
            }
        }
        self.0[count..count + UNROLL].fill(i16::MAX.into());
        Some(count)
    }
}
