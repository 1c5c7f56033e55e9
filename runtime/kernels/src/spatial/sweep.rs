//! Sums pushes for 64 members, in squads of eight that each meet four candidates at a time.
//!
//! Members that follow each other in the grid share their candidates: those in the same stretch of
//! buckets, and the near edges of the stretches one row up and one row down. The work goes in
//! stages, so that the branches that are hard to predict have little to wait for.

use std::ops::Range;

use fearless_simd::{i16x32, i32x8, i32x16, i64x8, prelude::*, u8x16, u8x64, u16x32, u32x16};

use super::grid::Grid;
use super::lanes::{LANES, Origin, WIDE};
use super::neighbours::SAMPLE;

/// The longest radius whose square fits 15 bits.
const MAX_RADIUS: i32 = 181;
/// Members farther than this from the first could mistake a saturated offset for a neighbour.
const MAX_OFFSET: i16 = 32_000;
const SQUADS: usize = 64 / LANES;
const AT_ONCE: usize = 4;

/// Room for candidates, as pairs of 16-bit offsets.
pub struct Sweep([i32; SQUADS * 3 * SAMPLE + WIDE]);

/// Sums for 64 members.
pub struct Swept<const N: usize> {
    pub sums: [[i32; 64]; N],
    /// A bit for each member whose sums are the whole story.
    pub done: u64,
    pub nonzero: u64,
}

impl Default for Sweep {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Sweep {
    /// The sums of `d · (r² − d²)` for the members from `first` on, but where the crowd is too thick or too thin.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, grid: &Grid, first: usize, radii: &[i32; 64]) -> Option<Swept<2>> {
        let row_bits = Some(grid.cells.shifts[1]).filter(|&bits| bits < 15)?;
        let [x, y] = grid.place(first);
        // From the top of a row, the low bits of an offset tell a point's depth in its own row.
        let origin = Origin::new(simd, grid, [x, y >> row_bits << row_bits], 0)?;
        let (mut own, mut near) = ([0; 64], 0);
        for at in (0..64).step_by(WIDE) {
            let pairs = origin.sixteen(first + at).0;
            let (clamped, pairs) = (pairs.clamp(-MAX_OFFSET, MAX_OFFSET), pairs.bitcast::<i32x16<S>>());
            pairs.store_slice(&mut own[at..at + WIDE]);
            near |= clamped.bitcast::<i32x16<S>>().simd_eq(pairs).to_bitmask() << at;
        }
        if near.count_ones() < WIDE as u32 {
            return None;
        }
        let mut longest = i32x16::splat(simd, 0);
        for radii in radii.as_chunks::<WIDE>().0 {
            longest = longest.max(i32x16::from_slice(simd, radii));
        }
        let longest = longest.reduce_max().min(MAX_RADIUS).min(1 << grid.cells.shifts[0]);
        let bounds = origin.specialised(
            true,
            #[inline(always)]
            |origin| self.gather(origin, first, longest as u32),
        );

        let mut totals = [[i32x16::splat(simd, 0); 3]; SQUADS];
        for (squad, totals) in totals.iter_mut().enumerate() {
            let lanes = squad * LANES..(squad + 1) * LANES;
            let (own, radii) = (i32x8::from_slice(simd, &own[lanes.clone()]), i32x8::from_slice(simd, &radii[lanes]));
            *totals = sum(own, radii, self.0[bounds[squad]..bounds[squad + 1]].as_chunks().0);
        }

        let mut swept = Swept { sums: [[0; 64]; 2], done: 0, nonzero: 0 };
        for (at, [low, high]) in (0..).step_by(WIDE).zip(totals.as_chunks().0) {
            let (x, y) = (add_pairs(low[0], high[0]), add_pairs(low[1], high[1]));
            x.store_slice(&mut swept.sums[0][at..at + WIDE]);
            y.store_slice(&mut swept.sums[1][at..at + WIDE]);
            let radii = i32x16::from_slice(simd, &radii[at..at + WIDE]);
            let alone = add_pairs(low[2], high[2]).simd_eq(1);
            swept.done |= (alone & radii.simd_gt(0) & radii.simd_le(longest)).to_bitmask() << at;
            swept.nonzero |= (x | y).simd_ne(0).to_bitmask() << at;
        }
        swept.done &= near;
        Some(swept)
    }

    /// Collects each squad's candidates in fours, each as four x and then four y, and gives their bounds.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, origin: Origin<S>, first: usize, radius: u32) -> [usize; SQUADS + 1] {
        let (simd, grid, mut rows) = (origin.simd, origin.grid, [const { [0..0, 0..0, 0..0] }; SQUADS]);
        for (rows, first) in rows.iter_mut().zip((first..grid.len.saturating_sub(LANES - 1)).step_by(LANES)) {
            *rows = stretches(grid, first).unwrap_or_default();
        }
        let (mut bounds, mut count) = ([0; SQUADS + 1], 0);
        let (shift, edge) = (16 - grid.cells.shifts[1], radius << (32 - grid.cells.shifts[1]));
        for ([above, own, below], bound) in rows.into_iter().zip(&mut bounds[1..]) {
            self.take(
                origin,
                own,
                &mut count,
                #[inline(always)]
                |pairs| (pairs, u64::MAX),
            );
            self.take(
                origin,
                above,
                &mut count,
                #[inline(always)]
                |pairs| {
                    let near = (pairs << shift).simd_ge(edge.wrapping_neg());
                    (pairs.compress(near), near.to_bitmask())
                },
            );
            self.take(
                origin,
                below,
                &mut count,
                #[inline(always)]
                |pairs| {
                    let near = (pairs << shift).simd_lt(edge);
                    (pairs.compress(near), near.to_bitmask())
                },
            );
            self.0[count..count + AT_ONCE].fill(i16::MAX.into());
            count = count.next_multiple_of(AT_ONCE);
            *bound = count;
        }
        let order =
            u8x64::block_splat(u8x16::from_slice(simd, &[0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15]));
        for pairs in self.0[..count.next_multiple_of(WIDE)].as_chunks_mut::<WIDE>().0 {
            i32x16::from_slice(simd, pairs).swizzle_dyn_within_blocks(order).store_slice(pairs);
        }
        bounds
    }

    /// Appends the points of a stretch that `pick` moves to the front and gives a bit for.
    #[inline(always)]
    fn take<S: Simd>(
        &mut self,
        origin: Origin<S>,
        stretch: Range<u32>,
        count: &mut usize,
        pick: impl Fn(u32x16<S>) -> (u32x16<S>, u64),
    ) {
        let (mut start, mut inside) = (stretch.start as usize, (1u64 << (stretch.end - stretch.start)) - 1);
        loop {
            let (pairs, picked) = pick(origin.sixteen(start).0.bitcast());
            pairs.cast_signed().store_slice(&mut self.0[*count..*count + WIDE]);
            *count += ((picked & inside) as u16).count_ones() as usize;
            (start, inside) = (start + WIDE, inside >> WIDE);
            if inside == 0 {
                break;
            }
        }
    }
}

/// The points above, around and below the squad from `first` on, if none of them is sampled.
#[inline(always)]
fn stretches(grid: &Grid, first: usize) -> Option<[Range<u32>; 3]> {
    let cells = grid.cells;
    let low = cells.bucket(cells.of(grid.place(first)));
    let buckets = cells.bucket(cells.of(grid.place(first + LANES - 1))) - low + 3;
    let stretch = |step: u32| {
        let from = (low.wrapping_add(step).wrapping_sub(1) & cells.mask) as usize;
        let (end, start) = (*grid.starts.get(from + buckets as usize)?, grid.starts[from]);
        (end - start < SAMPLE as u32).then_some(start..end)
    };
    // The three stretches start over a fifth of the table apart, and must not overlap.
    (buckets <= cells.mask / 5).then_some([stretch(cells.stride.wrapping_neg())?, stretch(0)?, stretch(cells.stride)?])
}

/// For each of a squad, in two lanes: its two sums, and the number of candidates on its very point.
#[inline(always)]
fn sum<S: Simd>(own: i32x8<S>, radii: i32x8<S>, candidates: &[[i32; AT_ONCE]]) -> [i32x16<S>; 3] {
    let simd = own.simd;
    let (own_x, own_y, radii) = (fourfold(own), fourfold(own >> 16), fourfold(radii).cast_unsigned());
    let radius2 = radii * radii;
    let (mut x, mut y) = (i32x16::splat(simd, 0), i32x16::splat(simd, 0));
    let mut on_the_spot = u16x32::splat(simd, candidates.len() as u16);
    for &others in candidates {
        let [xs, ys]: [i64; 2] = bytemuck::cast(others);
        let dx = i64x8::splat(simd, xs).bitcast::<i16x32<S>>().saturating_sub(own_x);
        let dy = i64x8::splat(simd, ys).bitcast::<i16x32<S>>().saturating_sub(own_y);
        let (across, down) = (dx.unsigned_abs().min(radii), dy.unsigned_abs().min(radii));
        let distance2 = across * across + down * down;
        let weights = radius2.saturating_sub(distance2).cast_signed();
        x += dx.pairwise_dot_product(weights);
        y += dy.pairwise_dot_product(weights);
        on_the_spot -= distance2.min(1);
    }
    [x, y, on_the_spot.cast_signed().pairwise_widening_add()]
}

/// Each lane's low half, four times over.
#[inline(always)]
fn fourfold<S: Simd>(lanes: i32x8<S>) -> i16x32<S> {
    let twice = (lanes & 0xffff) | (lanes << 16);
    twice.zip_low(twice).combine(twice.zip_high(twice)).bitcast()
}

#[inline(always)]
fn add_pairs<S: Simd>(low: i32x16<S>, high: i32x16<S>) -> i32x16<S> {
    low.unzip_low(high) + low.unzip_high(high)
}
