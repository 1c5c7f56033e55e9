//! The first try of every search for the nearest point: three short rows of the grid, ranked
//! together without a branch. Most searches end here.

use fearless_simd::{i16x32, i32x16, prelude::*, u32x16};

use super::grid::{Grid, Window};
use super::lanes::{WIDE, wide_numbers};
use super::nearest::{Best, Wanted};
use super::{Place, prefetch};

/// A word for each point of a grid: the low 12 bits of its x and y, and the low 4 of its group.
/// Points that only look near or wanted in this form are dropped when they are offered.
#[derive(Default)]
pub struct Sketches(Vec<i32>);

const GROUP_BITS: u32 = 4;
const MAX_RADIUS: u32 = i16::MAX as u32 >> GROUP_BITS;
const ROWS: usize = 3;
const ROW: usize = 2 * WIDE;
/// A key is a distance² and then this many bits that tell the row and the lane.
const LANE_BITS: u32 = 7;

impl Sketches {
    #[inline(always)]
    pub fn redraw<S: Simd>(&mut self, simd: S, grid: &Grid) {
        self.0.resize(grid.places.len(), 0);
        let points = grid.places.as_chunks::<WIDE>().0.iter().zip(grid.tags.as_chunks::<WIDE>().0);
        for (sketches, (places, tags)) in self.0.as_chunks_mut::<WIDE>().0.iter_mut().zip(points) {
            let (low, high) = places.as_flattened().split_at(WIDE);
            let pairs = i32x16::from_slice(simd, low).narrow(i32x16::from_slice(simd, high)) << GROUP_BITS;
            let groups = i32x16::from_slice(simd, bytemuck::cast_slice(tags)) & ((1 << GROUP_BITS) - 1);
            (pairs.bitcast::<i32x16<S>>() | groups).store_slice(sketches);
        }
    }

    /// Offers the nearest points to `best`, and gives the radius that it has thereby searched.
    #[inline(always)]
    pub fn glance<S: Simd, W: Wanted>(&self, simd: S, grid: &Grid, best: &mut Best<W>) -> Option<u32> {
        let mut radius = best.reach.min(MAX_RADIUS.into()) as u32;
        let mut cells = grid.cells.under(best.cone.window(best.at, radius));
        if cells.max[1] - cells.min[1] >= ROWS as i32 || radius >> grid.cells.shifts[1] > 1 {
            radius = 1 << grid.cells.shifts[1];
            cells = grid.cells.under(best.cone.window(best.at, radius));
        }
        let starts = row_starts(grid, cells)?;
        let own = grid.starts[grid.cells.bucket(grid.cells.of(best.at)) as usize] as isize;
        prefetch(&grid.places, own - 3);
        prefetch(&grid.places, own + 5);
        prefetch(&grid.tags, own);

        let origin: i16x32<S> = i32x16::splat(simd, sketch(best.at)).bitcast();
        let groups = (0..4).fold(0, |groups, part| groups | (best.groups >> (16 * part)) as u16);
        let unwanted = i32x16::splat(simd, bytemuck::cast([!groups.reverse_bits(); 2]));
        let mut keys = [u32x16::splat(simd, 0); 2 * ROWS];
        for (nth, keys) in keys.iter_mut().enumerate() {
            let sketches = i32x16::from_slice(simd, &self.0[starts[nth / 2]..][..ROW][nth % 2 * WIDE..][..WIDE]);
            let pairs = (sketches.bitcast::<i16x32<S>>() - origin) >> GROUP_BITS;
            let out = (best.cone.excludes(simd, pairs) | (unwanted << (sketches & 31))) & i32::MIN;
            let lanes = wide_numbers(simd) + (nth * WIDE) as i32;
            *keys = (out | (pairs.pairwise_dot_product(pairs) << LANE_BITS) | lanes).bitcast();
        }

        let mut limit = best.bound.distance2().min((radius * radius).into()) as u32;
        let mut key = least_from(&keys, 0);
        while key >> LANE_BITS <= limit {
            let (at, seen) = (starts[key as usize / ROW % 4] + key as usize % ROW, key >> LANE_BITS);
            key = least_from(&keys, key + 1);
            let place = place_of(self.0[at], best.at);
            if at < grid.len && place == grid.places[at] && best.offer_in_cone(place, grid.tags[at]) {
                limit = seen;
            }
        }
        Some(radius)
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

#[inline(always)]
fn sketch([x, y]: Place) -> i32 {
    bytemuck::cast([(x << GROUP_BITS) as i16, (y << GROUP_BITS) as i16])
}

/// The place nearest to `near` that has this sketch.
#[inline(always)]
fn place_of(sketch: i32, near: Place) -> Place {
    let [x, y]: [i16; 2] = bytemuck::cast(sketch);
    let part =
        |part: i16, near: i32| near.wrapping_add((part.wrapping_sub((near << GROUP_BITS) as i16) >> GROUP_BITS).into());
    [part(x, near[0]), part(y, near[1])]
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
