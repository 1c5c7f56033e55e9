//! A quick proof that a search finds nobody. A short search mostly does not, and two rows of the
//! grid show that without a branch.

use fearless_simd::{prelude::*, u32x16};

use super::cone::Cone;
use super::grid::{Cells, Grid, Point};
use super::lanes::{MAX_RADIUS, Origin, WIDE, outside_groups};
use super::{Place, Search, prefetch};

/// The first and last rows of the grid under a search's circle.
#[derive(Clone, Copy, Default)]
pub struct Sift {
    starts: [u32; 2],
    radius: u32,
    /// The number of points in the longer row, or many if there are more than two rows.
    len: u32,
}

impl Sift {
    /// Finds the rows, in a grid that is not empty.
    #[inline(always)]
    pub fn new(cells: Cells, starts: &[u32], [x, y]: Place, reach: u64) -> Self {
        let radius = reach.min(u64::from(MAX_RADIUS) + 1) as i32;
        // A circle that wraps round the plane has no `Origin`, and so is never ruled out.
        let [left, top] = cells.of([x.wrapping_sub(radius), y.wrapping_sub(radius)]);
        let [right, bottom] = cells.of([x.wrapping_add(radius), y.wrapping_add(radius)]);
        let len = (bottom.wrapping_sub(top) as u32 / 2).wrapping_mul(2 * WIDE as u32);
        let mut sift = Self { starts: [0; 2], radius: radius as u32, len };
        for (row, start) in [top, bottom].into_iter().zip(&mut sift.starts) {
            let first = cells.bucket([left, row]) as usize;
            let Some(end) = starts.get(first + right.wrapping_sub(left) as u32 as usize + 1) else {
                return Self { len: u32::MAX, ..sift };
            };
            *start = starts[first];
            sift.len = sift.len.max(end - *start);
        }
        sift
    }

    /// Whether sixteen points from each start hold all those in the circle.
    #[inline(always)]
    pub fn is_whole(&self) -> bool {
        self.len <= WIDE as u32
    }

    #[inline(always)]
    pub fn prefetch(&self, points: &[Point]) {
        for start in self.starts {
            (0..3).for_each(|line| prefetch(points, start as isize + 8 * line));
        }
    }

    /// True only if nobody in the rows passes the search.
    #[inline(always)]
    pub fn rules_out<S: Simd>(&self, simd: S, grid: &Grid, search: &Search) -> bool {
        let Some(origin) = Origin::new(simd, grid, search.at, self.radius) else { return false };
        let (cone, except) = (Cone::new(search.facing, search.fov), search.except.unwrap_or(u32::MAX));
        origin.specialised(
            !cone.is_wide(),
            #[inline(always)]
            |origin| {
                let mut least = u32x16::splat(simd, u32::MAX);
                for start in self.starts {
                    let (pairs, tags) = origin.sixteen(start as usize);
                    let out = (cone.excludes(simd, pairs) | outside_groups(simd, tags, search.groups)) & i32::MIN;
                    let distance2 = (pairs.pairwise_dot_product(pairs) | out).cast_unsigned();
                    least = (tags.cast_unsigned() >> 6).simd_ne(except).select(least.min(distance2), least);
                }
                !least.simd_le(self.radius * self.radius).any_true()
            },
        )
    }
}
