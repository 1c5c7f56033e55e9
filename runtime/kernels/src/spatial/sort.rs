//! The counting sort that fills a grid. It is stable, so threads do not change its result.

use fearless_simd::{Level, dispatch, i32x16, prelude::*, u32x8};
use micropool::iter::*;

use super::bits;
use super::columns::{Columns, Tag};
use super::grid::{Cells, Grid, Point};
use super::lanes::{LANES, WIDE};

/// Below this many points, waking a thread costs more than it saves.
pub const WORTH_THREADS: usize = 24_000;

/// Every part reads all the points, so more parts than this gain little.
const MAX_PARTS: usize = 8;

impl Grid {
    /// Refills the grid. `tags` names the points of a block of the columns.
    pub fn sort(
        &mut self,
        level: Level,
        columns: Columns,
        cells: Cells,
        threads: bool,
        tags: impl Fn(usize) -> [Tag; 64] + Sync,
    ) {
        (self.cells, self.len) = (cells, columns.len);
        self.starts.resize(cells.mask as usize + 2, 0);
        self.points.resize(columns.len + 64 + WIDE, Point::default());

        let threads = if threads && columns.len >= WORTH_THREADS { micropool::num_threads() + 1 } else { 1 };
        let share = (cells.mask as usize + 1) >> threads.min(MAX_PARTS).ilog2();
        let mut parts: [Part; MAX_PARTS] = Default::default();
        let mut used = 0;
        for (part, cursors) in parts.iter_mut().zip(self.starts[1..].chunks_mut(share)) {
            (part.first, part.cursors) = ((used * share) as u32, cursors);
            used += 1;
        }
        let parts = &mut parts[..used];
        each(parts, |part| dispatch!(level, simd => part.count(simd, cells, columns)));

        let any_high = parts[0].any_high;
        self.highs.resize(if any_high { self.points.len() } else { 0 }, [0; 2]);
        let (mut points, mut highs, mut before) = (&mut self.points[..], &mut self.highs[..], 0);
        for part in parts.iter_mut() {
            (part.points, points) = points.split_at_mut(part.len);
            (part.highs, highs) = highs.split_at_mut(if any_high { part.len } else { 0 });
            part.before = before;
            before += part.len as u32;
        }
        each(parts, |part| dispatch!(level, simd => part.fill(simd, cells, columns, &tags)));
        self.fullest = parts.iter().map(|part| part.fullest).max().unwrap_or(0);
    }
}

/// A stretch of buckets, and the points that fall in it.
#[derive(Default)]
struct Part<'a> {
    first: u32,
    /// Each bucket's size, then its start, and in the end its end.
    cursors: &'a mut [u32],
    points: &'a mut [Point],
    highs: &'a mut [[i16; 2]],
    /// Whether any point, of this part or another, has a coordinate that does not fit an `i16`.
    any_high: bool,
    len: usize,
    before: u32,
    fullest: usize,
}

fn each(parts: &mut [Part], work: impl Fn(&mut Part) + Send + Sync) {
    match parts {
        [only] => work(only),
        _ => parts.par_iter_mut().with_thread_pool(micropool::split_per_item()).for_each(work),
    }
}

impl Part<'_> {
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, cells: Cells, columns: Columns) {
        let (cursors, mut buckets) = (&mut *self.cursors, [0; 64]);
        cursors.fill(0);
        for (_, present, xs, ys) in columns.blocks() {
            let mine = present & find_buckets(simd, cells, (self.first, cursors.len()), [xs, ys], &mut buckets);
            let last = cursors.len() - 1;
            each_bit(mine, |bit| cursors[buckets[bit] as usize & last] += 1);
            self.any_high = self.any_high || present & too_long(simd, [xs, ys]) != 0;
        }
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
    fn fill<S: Simd>(&mut self, simd: S, cells: Cells, columns: Columns, tags: &impl Fn(usize) -> [Tag; 64]) {
        let (cursors, points, highs) = (&mut *self.cursors, &mut *self.points, &mut *self.highs);
        // Writing in order brings memory into the cache far sooner than scattered writes do.
        points.fill(Point::default());
        let (mut buckets, mut made) = ([0; 64], [Point::default(); 64]);
        for (block, present, xs, ys) in columns.blocks() {
            let mine = present & find_buckets(simd, cells, (self.first, cursors.len()), [xs, ys], &mut buckets);
            make_points(simd, [xs, ys], &tags(block), &mut made);
            let last = cursors.len() - 1;
            each_bit(mine, |bit| {
                let cursor = &mut cursors[buckets[bit] as usize & last];
                buckets[bit] = *cursor;
                *cursor += 1;
                points[buckets[bit] as usize] = made[bit];
            });
            if !highs.is_empty() {
                each_bit(mine, |bit| highs[buckets[bit] as usize] = [xs[bit], ys[bit]].map(|part| (part >> 16) as i16));
            }
        }
        if self.before > 0 {
            cursors.iter_mut().for_each(|end| *end += self.before);
        }
    }
}

/// The x and y of 64 points.
type Block<'a> = [&'a [i32; 64]; 2];

#[inline(always)]
fn load<S: Simd>(simd: S, [xs, ys]: Block, at: usize) -> [i32x16<S>; 2] {
    [i32x16::from_slice(simd, &xs[at..at + WIDE]), i32x16::from_slice(simd, &ys[at..at + WIDE])]
}

/// Numbers the points' buckets from `first`, and gives a bit for each that is among the `count` from there on.
#[inline(always)]
fn find_buckets<S: Simd>(
    simd: S,
    cells: Cells,
    (first, count): (u32, usize),
    block: Block,
    out: &mut [u32; 64],
) -> u64 {
    let mut mine = 0;
    for at in (0..64).step_by(WIDE) {
        let [x, y] = load(simd, block, at);
        let unwound = (y >> cells.shifts[1]) * cells.stride as i32 + (x >> cells.shifts[0]);
        let buckets = (unwound.cast_unsigned() & cells.mask) - first;
        buckets.store_slice(&mut out[at..at + WIDE]);
        mine |= buckets.simd_lt(count as u32).to_bitmask() << at;
    }
    mine
}

/// A bit for each point with a coordinate that does not fit an `i16`.
#[inline(always)]
fn too_long<S: Simd>(simd: S, block: Block) -> u64 {
    let mut long = 0;
    for at in (0..64).step_by(WIDE) {
        let [x, y] = load(simd, block, at);
        long |= ((x + 0x8000) | (y + 0x8000)).cast_unsigned().simd_gt(0xffff).to_bitmask() << at;
    }
    long
}

#[inline(always)]
fn make_points<S: Simd>(simd: S, block: Block, tags: &[Tag; 64], out: &mut [Point; 64]) {
    for at in (0..64).step_by(WIDE) {
        let [x, y] = load(simd, block, at);
        let tags = i32x16::from_slice(simd, bytemuck::cast_slice(&tags[at..at + WIDE]));
        let (first, second) = ((x & 0xffff) | (y << 16)).interleave(tags);
        let (low, high) = bytemuck::cast_slice_mut(&mut out[at..at + WIDE]).split_at_mut(WIDE);
        first.store_slice(low);
        second.store_slice(high);
    }
}

#[inline(always)]
fn each_bit(word: u64, mut visit: impl FnMut(usize)) {
    if word == u64::MAX {
        for eight in (0..64).step_by(8) {
            for bit in 0..8 {
                visit(eight + bit);
            }
        }
    } else {
        for bit in bits(word) {
            visit(bit);
        }
    }
}
