//! The push that keeps members apart.

use std::ops::Range;

use fearless_simd::{f32x16, i16x32, i32x16, prelude::*, u32x16};

use super::grid::Grid;
use super::lanes::{Offsets, Origin, WIDE, each_within};
use super::neighbours::{Member, Sum, scramble};
use super::sweep::{Sweep, Swept};
use super::{distance2, square};
use crate::math::from_degrees;

/// Sums `d · (r² − d²)` and scales it once, so that a pair costs no root and no division.
#[derive(Clone, Copy, Default)]
pub struct Pushes {
    /// The radius that the other fields were worked out for.
    radius: u32,
    /// The bits dropped from `r² − d²` to fit it in 15.
    shift: u32,
    /// From a sum to fixed bits. IEEE 754 rounds it and its products alike on every machine.
    factor: f32,
}

/// One over the peak of `t · (1 − t²)`, which is √27 / 2, as fixed bits. Pushes point away.
const GAIN: f32 = -170_268.0;

/// Up to this radius a sum of 32 bits holds every neighbour that a window can have.
const MAX_LANE_RADIUS: u32 = 256;

impl Sum<2> for Pushes {
    #[inline(always)]
    fn of<S: Simd>(&mut self, simd: S, member: Member) -> [i32; 2] {
        if member.radius != self.radius {
            self.set_radius(member.radius);
        }
        let Some(origin) = Origin::new(simd, member.grid, member.place, 0).filter(|_| member.radius <= MAX_LANE_RADIUS)
        else {
            return parted(simd, member, self.one_by_one(member));
        };
        let totals = origin.specialised(
            true,
            #[inline(always)]
            |origin| {
                let mut totals = Totals::new(simd, origin, self);
                member.spans(
                    #[inline(always)]
                    |span| {
                        for start in span.clone().step_by(WIDE) {
                            totals.add(start..span.end);
                        }
                    },
                );
                totals
            },
        );
        let push = self.scaled([totals.x.reduce_sum().into(), totals.y.reduce_sum().into()]);
        if totals.on_the_spot > 1 { parted(simd, member, push) } else { push }
    }

    #[inline(always)]
    fn sweep<S: Simd>(simd: S, sweep: &mut Sweep, grid: &Grid, first: usize, radii: &[i32; 64]) -> Option<Swept<2>> {
        let mut swept = sweep.run(simd, grid, first, radii)?;
        for at in (0..64).step_by(WIDE) {
            let radii = i32x16::from_slice(simd, &radii[at..at + WIDE]);
            let factors = f32x16::splat(simd, GAIN) / (radii * radii * radii).to_float::<f32x16<S>>();
            for sums in &mut swept.sums {
                let scaled = i32x16::from_slice(simd, &sums[at..at + WIDE]).to_float::<f32x16<S>>() * factors;
                scaled.to_int::<i32x16<S>>().store_slice(&mut sums[at..at + WIDE]);
            }
        }
        Some(swept)
    }
}

impl Pushes {
    fn set_radius(&mut self, radius: u32) {
        let radius2 = u64::from(radius).pow(2);
        (self.radius, self.shift) = (radius, radius2.ilog2().saturating_sub(14));
        self.factor = GAIN / (u64::from(radius) * (radius2 >> self.shift)) as f32;
    }

    #[inline(always)]
    fn scaled(&self, sums: [i64; 2]) -> [i32; 2] {
        sums.map(|sum| (sum as f32 * self.factor) as i32)
    }

    #[inline(never)]
    fn one_by_one(&self, member: Member) -> [i32; 2] {
        let mut sums = [0; 2];
        member.spans(|span| {
            for place in span.map(|at| member.grid.place(at)) {
                let weight = square(self.radius.into()).saturating_sub(distance2(member.place, place)) >> self.shift;
                for axis in 0..2 {
                    sums[axis] += (i64::from(place[axis]) - i64::from(member.place[axis])) * weight as i64;
                }
            }
        });
        self.scaled(sums)
    }
}

struct Totals<'a, S: Simd> {
    origin: Origin<'a, S>,
    radius2: u32x16<S>,
    shift: u32,
    x: i32x16<S>,
    y: i32x16<S>,
    on_the_spot: u32,
}

impl<'a, S: Simd> Totals<'a, S> {
    #[inline(always)]
    fn new(simd: S, origin: Origin<'a, S>, pushes: &Pushes) -> Self {
        let (zero, radius2) = (i32x16::splat(simd, 0), u32x16::splat(simd, pushes.radius * pushes.radius));
        Self { origin, radius2, shift: pushes.shift, x: zero, y: zero, on_the_spot: 0 }
    }

    #[inline(always)]
    fn add(&mut self, span: Range<usize>) {
        let Offsets { pairs, distance2, .. } = self.origin.offsets(span);
        let weights = (self.radius2 - distance2.min(self.radius2)) >> self.shift;
        self.x += pairs.pairwise_dot_product(weights.bitcast::<i16x32<S>>());
        self.y += pairs.pairwise_dot_product((weights << 16).bitcast::<i16x32<S>>());
        self.on_the_spot += distance2.simd_eq(0).to_bitmask().count_ones();
    }
}

/// Adds the pushes from others on the member's very point, along a line that each pair's slots pick.
#[inline(always)]
fn parted<S: Simd>(simd: S, member: Member, mut push: [i32; 2]) -> [i32; 2] {
    let (grid, own) = (member.grid, member.tag.slot());
    each_within(
        simd,
        grid,
        member.sample(grid.cells.of(member.place)),
        (member.place, 0),
        #[inline(always)]
        |at| {
            let other = grid.tag(at).slot();
            let pair = scramble(scramble(own.min(other)) ^ own.max(other));
            let direction = from_degrees(((u64::from(pair) * 360) >> 32) as i32);
            for axis in 0..2 {
                push[axis] += direction[axis].to_bits() * own.cmp(&other) as i32;
            }
        },
    );
    push
}
