//! The counting sort that fills a grid. It is stable, so threads do not change its result.

use fearless_simd::{Level, dispatch, i32x8, prelude::*, u32x8};
use rayon::prelude::*;

use super::columns::{Columns, Tag};
use super::grid::{Cells, Grid};
use super::lanes::{LANES, WIDE};
use super::{Place, bits};

/// Below this many points, waking a thread costs more than it saves.
pub const WORTH_THREADS: usize = 24_000;

/// Every part reads all the points, so more parts than this gain little.
const MAX_PARTS: usize = 8;

impl Grid {
    /// Refills the grid. `tag` names the point at an index of the columns.
    pub fn sort(
        &mut self,
        level: Level,
        columns: Columns,
        shifts: [u32; 2],
        threads: bool,
        tag: impl Fn(usize) -> Tag + Sync,
    ) {
        let cells = Cells::new(shifts, columns.len);
        (self.cells, self.len) = (cells, columns.len);
        self.starts.resize(cells.mask as usize + 2, 0);
        self.places.resize(columns.len + 2 * WIDE, [0; 2]);
        self.tags.resize(columns.len + 2 * WIDE, Tag::default());

        let threads = if threads && columns.len >= WORTH_THREADS { rayon::current_num_threads() } else { 1 };
        let share = (cells.mask as usize + 1) >> threads.min(MAX_PARTS).ilog2();
        let mut parts: [Part; MAX_PARTS] = Default::default();
        let mut used = 0;
        for (part, cursors) in parts.iter_mut().zip(self.starts[1..].chunks_mut(share)) {
            (part.first, part.cursors) = ((used * share) as u32, cursors);
            used += 1;
        }
        let parts = &mut parts[..used];
        each(parts, |part| dispatch!(level, simd => part.count(simd, cells, columns)));

        let (mut places, mut tags, mut before) = (&mut self.places[..], &mut self.tags[..], 0);
        for part in parts.iter_mut() {
            (part.places, places) = places.split_at_mut(part.len);
            (part.tags, tags) = tags.split_at_mut(part.len);
            part.before = before;
            before += part.len as u32;
        }
        each(parts, |part| dispatch!(level, simd => part.fill(simd, cells, columns, &tag)));
        self.fullest = parts.iter().map(|part| part.fullest).max().unwrap_or(0);
    }
}

/// A stretch of buckets, and the points that fall in it.
#[derive(Default)]
struct Part<'a> {
    first: u32,
    /// Each bucket's size, then its start, and in the end its end.
    cursors: &'a mut [u32],
    places: &'a mut [Place],
    tags: &'a mut [Tag],
    len: usize,
    before: u32,
    fullest: usize,
}

fn each(parts: &mut [Part], work: impl Fn(&mut Part) + Send + Sync) {
    match parts {
        [only] => work(only),
        _ => parts.par_iter_mut().for_each(work),
    }
}

impl Part<'_> {
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, cells: Cells, columns: Columns) {
        let cursors = &mut *self.cursors;
        cursors.fill(0);
        walk(
            simd,
            cells,
            columns,
            (self.first, cursors.len()),
            #[inline(always)]
            |bucket, _, _| cursors[bucket] += 1,
        );
        let zero = u32x8::splat(simd, 0);
        let (mut total, mut fullest) = (zero, zero);
        for chunk in cursors.as_chunks_mut::<LANES>().0 {
            let sizes = u32x8::from_slice(simd, chunk);
            let mut sums = sizes + zero.slide_within_blocks::<3>(sizes);
            sums += zero.slide_within_blocks::<2>(sums);
            sums += zero.slide::<4>(u32x8::splat(simd, sums[3]));
            (total + sums - sizes).store_slice(chunk);
            total += sums[LANES - 1];
            fullest = fullest.max(sizes);
        }
        (self.len, self.fullest) = (total[0] as usize, fullest.reduce_max() as usize);
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, cells: Cells, columns: Columns, tag: &impl Fn(usize) -> Tag) {
        let (cursors, places) = (&mut *self.cursors, &mut *self.places);
        let tags = &mut self.tags[..places.len()];
        walk(
            simd,
            cells,
            columns,
            (self.first, cursors.len()),
            #[inline(always)]
            |bucket, index, place| {
                let at = cursors[bucket] as usize;
                cursors[bucket] += 1;
                (places[at], tags[at]) = (place, tag(index));
            },
        );
        if self.before > 0 {
            cursors.iter_mut().for_each(|end| *end += self.before);
        }
    }
}

/// Visits each point in `count` buckets from `first` on, with its bucket among those and its index.
#[inline(always)]
fn walk<S: Simd>(
    simd: S,
    cells: Cells,
    columns: Columns,
    (first, count): (u32, usize),
    mut visit: impl FnMut(usize, usize, Place),
) {
    let mut buckets = [0; 64];
    for (block, ((&present, xs), ys)) in columns.present.iter().zip(columns.x).zip(columns.y).enumerate() {
        if present == 0 {
            continue;
        }
        let mut mine = 0;
        for at in (0..64).step_by(LANES) {
            let column = i32x8::from_slice(simd, &xs[at..at + LANES]) >> cells.shifts[0];
            let row = i32x8::from_slice(simd, &ys[at..at + LANES]) >> cells.shifts[1];
            let bucket = ((row * cells.stride as i32 + column).bitcast::<u32x8<S>>() & cells.mask) - first;
            bucket.store_slice(&mut buckets[at..at + LANES]);
            mine |= bucket.simd_lt(count as u32).to_bitmask() << at;
        }
        if present & mine == u64::MAX {
            for bit in 0..64 {
                visit(buckets[bit] as usize, block * 64 + bit, [xs[bit], ys[bit]]);
            }
        } else {
            for bit in bits(present & mine) {
                visit(buckets[bit] as usize, block * 64 + bit, [xs[bit], ys[bit]]);
            }
        }
    }
}
