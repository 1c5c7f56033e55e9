//! The search for the nearest wanted point, and its scan of a grid.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};

use super::columns::Tag;
use super::cone::Cone;
use super::grid::{Grid, Window};
use super::lanes::{Origin, WIDE, lane_numbers, outside_groups};
use super::tree::Region;
use super::{Place, distance2, square};

/// A point's place in a search's order: by distance, then by slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u128);

impl Rank {
    pub const FIRST: Self = Self(0);

    #[inline(always)]
    pub fn new(distance2: u128, slot: u32) -> Self {
        Self(distance2 << 32 | u128::from(slot))
    }

    /// The first rank of the points farther than `distance`.
    #[inline(always)]
    pub fn beyond(distance: u64) -> Self {
        Self::new(square(distance) + 1, 0)
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    #[inline(always)]
    pub fn distance2(self) -> u128 {
        self.0 >> 32
    }
}

/// The tests of a search that are too dear to try on every point.
pub trait Wanted {
    fn accepts(&self, place: Place, slot: u32, distance2: u128) -> bool;

    /// A distance beyond which nothing is accepted, when one is newly known. It is told of the work
    /// that is being wasted without one, in points scanned.
    #[inline(always)]
    fn shorter_reach(&mut self, _waste: usize) -> Option<u64> {
        None
    }

    /// False only if no point of a region that starts this far away is accepted.
    fn may_be_in(&self, _region: &Region, _distance2: u128) -> bool {
        true
    }
}

/// A search, and the best point that it has met so far.
pub struct Best<W> {
    pub at: Place,
    pub reach: u64,
    pub groups: u64,
    pub cone: Cone,
    pub wanted: W,
    /// The answer ranks from `floor` up to but not including `bound`.
    pub floor: Rank,
    pub bound: Rank,
    pub slot: Option<u32>,
}

impl<W: Wanted> Best<W> {
    /// A search of every group in every direction. `reach` is below 2^47.
    #[inline(always)]
    pub fn new(at: Place, reach: u64, wanted: W) -> Self {
        let bound = Rank::beyond(reach);
        Self { at, reach, groups: u64::MAX, cone: Cone::ALL_ROUND, wanted, floor: Rank::FIRST, bound, slot: None }
    }

    /// Keeps a point if it passes every test and beats the best so far.
    #[inline(always)]
    pub fn offer(&mut self, place: Place, tag: Tag) {
        self.consider(place, tag, false);
    }

    /// The same, for a point that the cone's half-planes have let through. True if it is kept.
    #[inline(always)]
    pub fn offer_in_cone(&mut self, place: Place, tag: Tag) -> bool {
        self.consider(place, tag, !self.cone.is_ray())
    }

    /// Offers the points of `window` within `radius`, the nearest of each batch first.
    #[inline(always)]
    pub fn scan<S: Simd>(&mut self, simd: S, grid: &Grid, window: Window, radius: u32) {
        let Some(origin) = Origin::new(simd, grid, self.at, radius) else {
            return grid.spans(window, |span| span.for_each(|at| self.offer(grid.place(at), grid.tag(at))));
        };
        let mut batch = Batch::new(simd);
        grid.spans(
            window,
            #[inline(always)]
            |Range { mut start, end }| loop {
                let offsets = origin.offsets(start..end);
                let unwanted = outside_groups(simd, offsets.tags, self.groups);
                let out = (self.cone.excludes(simd, offsets.pairs) | unwanted) >> 31;
                batch.push(start, offsets.distance2 | out.bitcast::<u32x16<S>>());
                if batch.len == BATCH {
                    self.settle(&batch, grid, radius);
                    batch = Batch::new(simd);
                }
                start += WIDE;
                if start >= end {
                    break;
                }
            },
        );
        self.settle(&batch, grid, radius);
    }

    /// Asks for a shorter reach on account of wasted work. True if there is one.
    #[inline(always)]
    pub fn shorten(&mut self, waste: usize) -> bool {
        let bound = self.wanted.shorter_reach(waste).map(Rank::beyond).filter(|&bound| bound < self.bound);
        bound.inspect(|&bound| self.bound = bound).is_some()
    }

    #[inline(always)]
    fn settle<S: Simd>(&mut self, batch: &Batch<S>, grid: &Grid, radius: u32) {
        let mut key = batch.least_from((self.floor.distance2().min(FAR.into()) as u32) << 6);
        while key >> 6 <= self.bound.distance2().min((radius * radius).into()) as u32 {
            let at = batch.starts[key as usize / WIDE % BATCH] as usize + key as usize % WIDE;
            key = batch.least_from(key + 1);
            self.offer_in_cone(grid.place(at), grid.tag(at));
        }
    }

    #[inline(always)]
    fn consider(&mut self, place: Place, tag: Tag, known_inside: bool) -> bool {
        let rank = Rank::new(distance2(self.at, place), tag.slot());
        let candidate = (self.floor..self.bound).contains(&rank)
            && self.groups >> tag.group() & 1 != 0
            && (known_inside || self.cone.touches(self.at, Window { min: place, max: place }));
        if !candidate {
            return false;
        }
        let accepted = self.wanted.accepts(place, tag.slot(), rank.distance2());
        if accepted {
            (self.bound, self.slot) = (rank, Some(tag.slot()));
        } else {
            self.shorten(REFUSAL);
        }
        accepted
    }
}

/// What a refusal costs, in points scanned.
const REFUSAL: usize = 16;
const BATCH: usize = 4;
/// Beyond the square of any radius that a scan serves.
const FAR: u32 = u32::MAX >> 6;

/// Up to 64 points, each as a key of its distance² and then its 6-bit place in the batch.
struct Batch<S: Simd> {
    keys: [u32x16<S>; BATCH],
    starts: [u32; BATCH],
    len: usize,
}

impl<S: Simd> Batch<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { keys: [u32x16::splat(simd, u32::MAX); BATCH], starts: [0; BATCH], len: 0 }
    }

    #[inline(always)]
    fn push(&mut self, start: usize, distance2: u32x16<S>) {
        let places = lane_numbers(distance2.simd) + (self.len * WIDE) as i32;
        self.keys[self.len % BATCH] = distance2.min(FAR) << 6 | places.bitcast::<u32x16<S>>();
        self.starts[self.len % BATCH] = start as u32;
        self.len += 1;
    }

    /// The least key from `floor` on. Keys below it wrap round to the top.
    #[inline(always)]
    fn least_from(&self, floor: u32) -> u32 {
        let mut least = u32x16::splat(self.keys[0].simd, u32::MAX - floor);
        for keys in self.keys {
            least = least.min(keys - floor);
        }
        least.reduce_min() + floor
    }
}
