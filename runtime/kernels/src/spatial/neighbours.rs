//! Runs a sum over every member's neighbours, on grids whose cells suit the members' radii.

use std::ops::Range;
use std::sync::atomic::{AtomicI32, Ordering};

use fearless_simd::{Level, dispatch, prelude::*};
use micropool::iter::*;

use super::columns::Tag;
use super::grid::{Cells, Grid, Point, Window};
use super::sort::WORTH_THREADS;
use super::sweep::{Sweep, Swept};
use super::{Members, Place, bits};

/// The most members of one cell that count towards a sum.
pub const SAMPLE: usize = 64;

/// `N` numbers to work out for each member from its neighbours.
pub trait Sum<const N: usize>: Copy + Sync {
    fn of<S: Simd>(&mut self, simd: S, member: Member) -> [i32; N];

    /// A short cut for the 64 members from `first` on.
    #[inline(always)]
    fn sweep<S: Simd>(_: S, _: &mut Sweep, _: &Grid, _first: usize, _radii: &[i32; 64]) -> Option<Swept<N>> {
        None
    }
}

/// A member, as the centre of a sum.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub grid: &'a Grid,
    /// Its position in the grid.
    pub index: usize,
    pub place: Place,
    pub tag: Tag,
    /// At least 1.
    pub radius: u32,
}

#[derive(Default)]
pub struct Neighbours {
    pub grid: Grid,
    pile: Vec<(Place, u32, Point, Option<[i16; 2]>)>,
}

impl Neighbours {
    /// Writes `sum` by slot for every member; zero for those whose radius is not positive.
    pub fn sum<const N: usize>(
        &mut self,
        level: Level,
        members: &Members,
        sum: impl Sum<N>,
        mut out: [&mut [i32]; N],
        threads: bool,
    ) {
        let columns = members.columns();
        let threads = threads && columns.len >= WORTH_THREADS && micropool::num_threads() > 0;
        let (mut waiting, radius) = dispatch!(level, _ => census(members));
        let mut first = true;
        while let Some(class) = (0..CLASSES).filter(|&class| waiting[class] > 0).max_by_key(|&class| waiting[class]) {
            let cells = Cells::new([class as u32, class as u32 + 1], columns.len);
            self.grid.sort(level, columns, cells, threads, members.tagger());
            self.shuffle_piles();
            let served = self.take_served(class, &mut waiting);
            if first {
                dispatch!(level, _ => out.iter_mut().for_each(|column| clear(column, members.present)));
            }
            let out = out.each_mut().map(|column| shared(column));
            let job = Job { grid: &self.grid, radii: members.radius, radius, served, sweeps: first, out };
            let run = |span: Range<usize>| dispatch!(level, simd => job.run(simd, sum, span));
            if threads {
                const CHUNK: usize = 2048;
                let chunks = (0..columns.len.div_ceil(CHUNK)).into_par_iter().with_thread_pool(micropool::split_by(64));
                chunks.for_each(|chunk| run(chunk * CHUNK..columns.len.min((chunk + 1) * CHUNK)));
            } else {
                run(0..columns.len);
            }
            first = false;
        }
    }

    /// The classes that need no grid but this one: smaller radii while no cell is sampled, and
    /// somewhat larger ones while they are few. A bit for each.
    fn take_served(&self, own: usize, waiting: &mut [usize; CLASSES]) -> u32 {
        let mut served = 0;
        for (class, count) in waiting.iter_mut().enumerate() {
            let suits = match class.checked_sub(own) {
                None => self.grid.fullest <= SAMPLE,
                // Any wider, and a window could meet one bucket twice.
                Some(wider) => wider <= 3 && *count << wider <= self.grid.len,
            };
            if suits && std::mem::take(count) > 0 {
                served |= 1 << class;
            }
        }
        served
    }

    /// Orders each overfull bucket by cell and then by a hash, so that any stretch of a cell is a
    /// fair sample of it.
    fn shuffle_piles(&mut self) {
        let grid = &mut self.grid;
        if grid.fullest <= SAMPLE {
            return;
        }
        for bucket in 0..=grid.cells.mask {
            let span = grid.span(bucket, 1);
            if span.len() > SAMPLE {
                self.pile.clear();
                self.pile.extend(span.clone().map(|at| {
                    let point = grid.points[at];
                    (grid.cells.of(grid.place(at)), scramble(point.tag.slot()), point, grid.highs.get(at).copied())
                }));
                self.pile.sort_unstable_by_key(|&(cell, hash, ..)| (cell, hash));
                for (at, &(.., point, high)) in span.zip(&self.pile) {
                    grid.points[at] = point;
                    high.into_iter().for_each(|high| grid.highs[at] = high);
                }
            }
        }
    }
}

impl Member<'_> {
    /// Visits stretches of the grid that hold each of the member's neighbours once, or a sample of
    /// those in a pile. The member itself is among them.
    #[inline(always)]
    pub fn spans(self, mut visit: impl FnMut(Range<usize>)) {
        let Self { grid, place, radius, .. } = self;
        let Window { min, max } = grid.cells.under(Window::around(place, radius));
        let columns = max[0].abs_diff(min[0]) + 1;
        for row in min[1]..max[1] + 1 {
            let first = grid.cells.bucket([min[0], row]);
            let whole = (first + columns <= grid.cells.mask + 1).then(|| grid.span(first, columns));
            match whole.filter(|span| span.len() <= SAMPLE) {
                Some(span) => visit(span),
                None => {
                    for column in min[0]..=max[0] {
                        visit(self.sample([column, row]));
                    }
                }
            }
        }
    }

    /// A stretch that holds the members of one cell, or a sample of them.
    pub fn sample(self, cell: Place) -> Range<usize> {
        let grid = self.grid;
        let bucket = grid.span(grid.cells.bucket(cell), 1);
        if bucket.len() <= SAMPLE {
            return bucket;
        }
        let Range { mut start, mut end } = bucket;
        let cell_at = |at: usize| grid.cells.of(grid.place(at));
        if cell_at(start) != cell || cell_at(end - 1) != cell {
            end = partition_point(start..end, |at| cell_at(at) <= cell);
            start = partition_point(start..end, |at| cell_at(at) < cell);
        }
        if end - start <= SAMPLE {
            return start..end;
        }
        // In its own cell a member takes the stretch that it is in, so most pushes are mutual.
        let stretch = self.index.abs_diff(start) % (end - start) / SAMPLE;
        let start = (start + stretch * SAMPLE).min(end - SAMPLE);
        start..start + SAMPLE
    }
}

/// The first index that is not `before`.
fn partition_point(Range { mut start, mut end }: Range<usize>, before: impl Fn(usize) -> bool) -> usize {
    while start < end {
        let middle = start.midpoint(end);
        (start, end) = if before(middle) { (middle + 1, end) } else { (start, middle) };
    }
    start
}

/// A one-to-one hash.
#[inline(always)]
pub fn scramble(bits: u32) -> u32 {
    let bits = bits.wrapping_mul(0x9e37_79b9);
    (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b)
}

struct Job<'a, const N: usize> {
    grid: &'a Grid,
    radii: &'a [i32],
    /// Everyone's radius, if they are all alike.
    radius: Option<i32>,
    served: u32,
    /// Only the first grid takes short cuts, since they serve every class and skip results of zero.
    sweeps: bool,
    out: [&'a [AtomicI32]; N],
}

impl<const N: usize> Job<'_, N> {
    #[inline(always)]
    fn run<S: Simd, T: Sum<N>>(&self, simd: S, mut sum: T, span: Range<usize>) {
        let Self { grid, served, .. } = *self;
        let (mut sweep, mut radii) = (Sweep::default(), [self.radius.unwrap_or(0); 64]);
        for first in span.clone().step_by(64) {
            let points = &grid.points[first..span.end.min(first + 64)];
            let mut left = u64::MAX >> (64 - points.len());
            if self.radius.is_none() {
                for (radius, point) in radii.iter_mut().zip(points) {
                    *radius = self.radii[point.tag.slot() as usize];
                }
            }
            if self.sweeps
                && let Some(swept) = T::sweep(simd, &mut sweep, grid, first, &radii)
            {
                for lane in bits(left & swept.done & swept.nonzero) {
                    self.store(points[lane].tag, std::array::from_fn(|part| swept.sums[part][lane]));
                }
                left &= !swept.done;
            }
            for lane in bits(left) {
                let (index, radius) = (first + lane, radii[lane]);
                let (place, tag) = (grid.place(index), grid.tag(index));
                if served >> class(radius) & 1 != 0 {
                    let member = Member { grid, index, place, tag, radius: radius as u32 };
                    self.store(tag, if radius > 0 { sum.of(simd, member) } else { [0; N] });
                }
            }
        }
    }

    #[inline(always)]
    fn store(&self, tag: Tag, sums: [i32; N]) {
        for (column, value) in self.out.iter().zip(sums) {
            column[tag.slot() as usize].store(value, Ordering::Relaxed);
        }
    }
}

const CLASSES: usize = 32;

/// The logarithm of a radius, rounded up.
#[inline(always)]
fn class(radius: i32) -> usize {
    (u32::BITS - (radius.max(1) - 1).leading_zeros()) as usize
}

/// How many members each class has, and their radius if they are all alike.
#[inline(always)]
fn census(members: &Members) -> ([usize; CLASSES], Option<i32>) {
    let (mut counts, mut least, mut most) = ([0; CLASSES], i32::MAX, i32::MIN);
    let mut add = |radius: i32, count: u32| {
        counts[class(radius)] += count as usize;
        (least, most) = (least.min(radius), most.max(radius));
    };
    for (&present, radii) in members.present.iter().zip(members.radius.as_chunks::<64>().0) {
        if present != 0 && radii.iter().fold(0, |differs, radius| differs | radius ^ radii[0]) == 0 {
            add(radii[0], present.count_ones());
        } else {
            bits(present).for_each(|bit| add(radii[bit], 1));
        }
    }
    (counts, (least == most).then_some(least))
}

/// Zeroes the slots that are present.
#[inline(always)]
fn clear(column: &mut [i32], present: &[u64]) {
    for (block, &present) in column.as_chunks_mut::<64>().0.iter_mut().zip(present) {
        match present {
            u64::MAX => *block = [0; 64],
            _ => bits(present).for_each(|bit| block[bit] = 0),
        }
    }
}

/// Lets threads write scattered slots of one column.
fn shared(column: &mut [i32]) -> &[AtomicI32] {
    const { assert!(align_of::<AtomicI32>() == align_of::<i32>()) };
    // SAFETY: the two types have the same size, alignment and valid bits, and the borrow is
    // exclusive, so nothing reads the column in another way while the result lives.
    unsafe { &*(std::ptr::from_mut(column) as *const [AtomicI32]) }
}
