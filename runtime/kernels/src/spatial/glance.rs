//! The first try of every search for the nearest point: three short rows of the grid, ranked
//! together without a branch. Most searches end here.

use fearless_simd::{prelude::*, u32x16};

use super::Place;
use super::cone::Cone;
use super::grid::{Grid, Window};
use super::lanes::{Origin, WIDE, lane_numbers, outside_groups};
use super::nearest::{Best, Wanted};

const ROWS: usize = 3;
const ROW: usize = 2 * WIDE;
/// A key is a distance² and then this many bits that tell the row and the lane.
const LANE_BITS: u32 = 7;
const FAR: u32 = u32::MAX >> LANE_BITS;
const MAX_RADIUS: u32 = FAR.isqrt();

/// The points in the rows, ranked.
pub struct Glance<S: Simd> {
    keys: [u32x16<S>; 2 * ROWS],
    least: u32,
    starts: [usize; 4],
    /// The rows hold every point of the cone up to here.
    pub radius: u32,
}

impl<S: Simd> Glance<S> {
    /// `None` where the rows are too long.
    #[inline(always)]
    pub fn new(simd: S, grid: &Grid, at: Place, reach: u64, cone: Cone, groups: u64) -> Option<Self> {
        let mut radius = reach.min(MAX_RADIUS.into()) as u32;
        let mut cells = grid.cells.under(cone.window(at, radius));
        if cells.max[1] - cells.min[1] >= ROWS as i32 || radius >> grid.cells.shifts[1] > 1 {
            radius = MAX_RADIUS.min(1 << grid.cells.shifts[1]);
            cells = grid.cells.under(cone.window(at, radius));
        }
        let starts = row_starts(grid, cells)?;
        let mut keys = [u32x16::splat(simd, 0); 2 * ROWS];
        Origin::new(simd, grid, at, radius)?.specialised(
            !cone.is_wide(),
            #[inline(always)]
            |origin| {
                for (nth, keys) in keys.iter_mut().enumerate() {
                    let (pairs, tags) = origin.sixteen(starts[nth / 2] + nth % 2 * WIDE);
                    let out = (cone.excludes(simd, pairs) | outside_groups(simd, tags, groups)) & i32::MIN;
                    let distance2 = (pairs.pairwise_dot_product(pairs) | out).cast_unsigned().min(FAR);
                    *keys = distance2 << LANE_BITS | (lane_numbers(simd) + (nth * WIDE) as i32).cast_unsigned();
                }
            },
        );
        Some(Self { keys, least: least_from(&keys, 0), starts, radius })
    }

    /// Offers the nearest points within the radius to `best`.
    #[inline(always)]
    pub fn offer<W: Wanted>(&self, grid: &Grid, best: &mut Best<W>) {
        let (mut key, mut limit) = (self.least, best.bound.distance2().min((self.radius * self.radius).into()) as u32);
        while key >> LANE_BITS <= limit {
            let (at, seen) = (self.starts[key as usize / ROW % 4] + key as usize % ROW, key >> LANE_BITS);
            key = least_from(&self.keys, key + 1);
            if at < grid.len && best.offer_in_cone(grid.place(at), grid.tag(at)) {
                limit = seen;
            }
        }
    }
}

/// Where each row of `cells` starts, if they are all short.
#[inline(always)]
fn row_starts(grid: &Grid, cells: Window) -> Option<[usize; 4]> {
    let columns = cells.max[0].abs_diff(cells.min[0]) + 1;
    let mut starts = [0; 4];
    for (row, start) in (cells.min[1]..).zip(&mut starts[..ROWS]) {
        let first = grid.cells.bucket([cells.min[0], row]) as usize;
        let end = *grid.starts.get(first + columns as usize)? as usize;
        *start = grid.starts[first] as usize;
        if end - *start > ROW {
            return None;
        }
    }
    Some(starts)
}

/// The least key from `floor` on. Keys below it wrap round to the top.
#[inline(always)]
fn least_from<S: Simd>(keys: &[u32x16<S>; 2 * ROWS], floor: u32) -> u32 {
    let mut least = u32x16::splat(keys[0].simd, u32::MAX - floor);
    for &keys in keys {
        least = least.min(keys - floor);
    }
    least.reduce_min() + floor
}
