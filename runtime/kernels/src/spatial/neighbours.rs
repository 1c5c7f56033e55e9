//! Runs a sum over every member's neighbours, on grids whose cells suit the members' radii.

use std::ops::Range;
use std::sync::atomic::{AtomicI32, Ordering};

use fearless_simd::{Level, dispatch, i32x8, prelude::*};
use rayon::prelude::*;

use super::columns::Tag;
use super::grid::{Grid, Window};
use super::lanes::LANES;
use super::sort::WORTH_THREADS;
use super::{Members, Place, bits};

/// The most members of one cell that count towards a sum.
pub const SAMPLE: usize = 64;

/// `N` numbers to work out for each member from its neighbours.
pub trait Sum<const N: usize>: Copy + Sync {
    fn of<S: Simd>(&mut self, simd: S, member: Member) -> [i32; N];

    /// A short cut for the eight members from `first` on, with a bit for each that it has served.
    #[inline(always)]
    fn of_eight<S: Simd>(&mut self, _grid: &Grid, _first: usize, _radii: i32x8<S>) -> Option<([i32x8<S>; N], u8)> {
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
    grid: Grid,
    pile: Vec<(Place, u32, Place, Tag)>,
}

impl Neighbours {
    /// Writes `sum` by slot for every member; zero for those whose radius is not positive.
    pub fn sum<const N: usize>(
        &mut self,
        level: Level,
        members: &Members,
        sum: impl Sum<N>,
        out: [&mut [i32]; N],
        threads: bool,
    ) {
        let (columns, out) = (members.columns(), out.map(shared));
        let threads = threads && columns.len >= WORTH_THREADS && rayon::current_num_threads() > 1;
        let mut waiting = dispatch!(level, _ => census(members));
        let mut first = true;
        while let Some(class) = (0..CLASSES).filter(|&class| waiting[class] > 0).max_by_key(|&class| waiting[class]) {
            self.grid.sort(level, columns, [class as u32, class as u32 + 1], threads, members.tagger());
            self.shuffle_piles();
            let served = self.take_served(class, &mut waiting);
            let job = Job { grid: &self.grid, radii: members.radius, served, sweeps: std::mem::take(&mut first), out };
            let run = |span: Range<usize>| dispatch!(level, simd => job.run(simd, sum, span));
            if threads {
                const CHUNK: usize = 2048;
                let starts = (0..columns.len).into_par_iter().step_by(CHUNK);
                starts.for_each(|start| run(start..columns.len.min(start + CHUNK)));
            } else {
                run(0..columns.len);
            }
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
                    let (place, tag) = (grid.places[at], grid.tags[at]);
                    (grid.cells.of(place), scramble(tag.slot()), place, tag)
                }));
                self.pile.sort_unstable_by_key(|&(cell, hash, ..)| (cell, hash));
                for (at, &(.., place, tag)) in span.zip(&self.pile) {
                    (grid.places[at], grid.tags[at]) = (place, tag);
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
        let places = &grid.places[bucket.clone()];
        let cell_of = |&place: &Place| grid.cells.of(place);
        let Range { mut start, mut end } = bucket;
        if cell_of(&places[0]) != cell || cell_of(&places[places.len() - 1]) != cell {
            end = start + places.partition_point(|place| cell_of(place) <= cell);
            start += places.partition_point(|place| cell_of(place) < cell);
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

/// A one-to-one hash.
#[inline(always)]
pub fn scramble(bits: u32) -> u32 {
    let bits = bits.wrapping_mul(0x9e37_79b9);
    (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b)
}

struct Job<'a, const N: usize> {
    grid: &'a Grid,
    radii: &'a [i32],
    served: u32,
    /// Only the first grid takes short cuts, since they overwrite the results of all eight members.
    sweeps: bool,
    out: [&'a [AtomicI32]; N],
}

impl<const N: usize> Job<'_, N> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut sum: impl Sum<N>, span: Range<usize>) {
        let Self { grid, radii, served, .. } = *self;
        for first in span.clone().step_by(LANES) {
            let mut left = u8::MAX >> (first + LANES).saturating_sub(span.end);
            if left == u8::MAX && self.sweeps {
                let tags = &grid.tags[first..first + LANES];
                let radii = i32x8::from_fn(simd, |lane| radii[tags[lane].slot() as usize]);
                if let Some((sums, done)) = sum.of_eight(grid, first, radii) {
                    for (column, sums) in self.out.iter().zip(&sums) {
                        for (tag, &value) in tags.iter().zip(sums.as_slice()) {
                            column[tag.slot() as usize].store(value, Ordering::Relaxed);
                        }
                    }
                    left = !done;
                }
            }
            for index in bits(left.into()).map(|lane| first + lane) {
                let (place, tag) = (grid.places[index], grid.tags[index]);
                let radius = radii[tag.slot() as usize];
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

/// How many members each class has.
#[inline(always)]
fn census(members: &Members) -> [usize; CLASSES] {
    let mut counts = [0; CLASSES];
    for (&present, radii) in members.present.iter().zip(members.radius.as_chunks::<64>().0) {
        if present != 0 && radii.iter().fold(0, |differs, radius| differs | radius ^ radii[0]) == 0 {
            counts[class(radii[0])] += present.count_ones() as usize;
        } else {
            bits(present).for_each(|bit| counts[class(radii[bit])] += 1);
        }
    }
    counts
}

/// Lets threads write scattered slots of one column.
fn shared(column: &mut [i32]) -> &[AtomicI32] {
    const { assert!(align_of::<AtomicI32>() == align_of::<i32>()) };
    // SAFETY: the two types have the same size, alignment and valid bits, and the borrow is
    // exclusive, so nothing reads the column in another way while the result lives.
    unsafe { &*(std::ptr::from_mut(column) as *const [AtomicI32]) }
}
