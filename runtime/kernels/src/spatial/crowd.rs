//! A scratch set of points that is filled once and then asked many times.

use fearless_simd::{Simd, dispatch};

use super::columns::{Columns, Tag};
use super::cone::Cone;
use super::flocks::Flocks;
use super::glance::Glance;
use super::nearest::{Best, Rank};
use super::neighbours::{Neighbours, Sum};
use super::points::{Points, tidy};
use super::pushes::Pushes;
use super::sift::Sift;
use super::sight::Sight;
use super::{SimdLevel, bits, distance2};
use crate::tiles::{TileMap, Walls};

/// Searches and sums over [`Members`]. Reuse one from frame to frame, and it stops allocating.
#[derive(Default)]
pub struct Crowd {
    simd: SimdLevel,
    points: Points,
    max_scale: i32,
    neighbours: Neighbours,
}

/// A crowd's members, in columns indexed by slot. Each column has 64 entries for every word of
/// `present`, and may hold anything where a slot is absent. Slots are below 2^26.
#[derive(Clone, Copy)]
pub struct Members<'a> {
    pub present: &'a [u64],
    pub x: &'a [i32],
    pub y: &'a [i32],
    /// From 0 to 63.
    pub group: &'a [u8],
    /// Fixed bits that multiply the range at which [`Crowd::nearest`] finds the member.
    pub scale: &'a [i32],
    /// How far the member feels its neighbours, in pixels.
    pub radius: &'a [i32],
    /// Fixed bits for [`Crowd::sum_groups`] to average.
    pub carried: [&'a [i32]; 2],
}

/// What [`Crowd::nearest`] looks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search {
    pub at: [i32; 2],
    /// In pixels. Its product with a member's scale is rounded down to whole pixels.
    pub range: i32,
    /// A bit for each group that counts.
    pub groups: u64,
    /// In degrees.
    pub facing: i32,
    /// The cone's whole width in degrees. Its edges and its tip are inside.
    pub fov: i32,
    pub except: Option<u32>,
    /// The slot and place of an earlier answer, to get the next one.
    pub after: Option<(u32, [i32; 2])>,
    /// A tile's side in pixels. Above 0, members must be in line of sight.
    pub tile: i32,
    pub walls: Walls,
}

/// The searches that go through the stages of a batch together.
const BATCH: usize = 16;

impl Crowd {
    /// A crowd that runs on one instruction set, rather than the best.
    pub fn with_level(simd: SimdLevel) -> Self {
        Self { simd, ..Self::default() }
    }

    /// Takes in the members for [`Self::nearest`] and [`Self::within`].
    pub fn build(&mut self, members: &Members, threads: bool) {
        self.points.fill(self.simd.level, members.columns(), threads, members.tagger());
        let [least, most] = dispatch!(self.simd.level, _ => members.scale_bounds());
        self.max_scale = most;
        self.points.scales.clear();
        if least < most {
            self.points.scales.extend_from_slice(&members.scale[..64 * members.present.len()]);
        }
    }

    /// Forgets what [`Self::build`] took in.
    pub fn clear(&mut self) {
        self.points.clear();
    }

    /// The slot of the member that passes `search` with the least distance, and then the least slot.
    pub fn nearest(&self, search: &Search, map: &TileMap) -> Option<u32> {
        let (grid, reach) = (&self.points.grid, search.reach(self.max_scale));
        if grid.len == 0 {
            return None;
        }
        dispatch!(self.simd.level, simd => {
            if reach >> grid.cells.shifts[1] == 0 {
                let sift = Sift::new(grid.cells, &grid.starts, search.at, reach);
                if sift.is_whole() && sift.rules_out(simd, grid, search) {
                    return None;
                }
            }
            self.look(simd, search, map)
        })
    }

    /// Writes what [`Self::nearest`] gives for each search, in the same order. It is quicker, since
    /// it fetches memory for all of them before it reads any.
    pub fn nearest_each(&self, searches: &[Search], map: &TileMap, found: &mut [Option<u32>]) {
        assert_eq!(searches.len(), found.len(), "each search has one answer");
        found.fill(None);
        let grid = &self.points.grid;
        if grid.len == 0 {
            return;
        }
        dispatch!(self.simd.level, simd => {
            let (cells, starts, points, max_scale) = (grid.cells, &*grid.starts, &*grid.points, self.max_scale);
            for (searches, found) in searches.chunks(BATCH).zip(found.chunks_mut(BATCH)) {
                let (mut sifts, mut short) = ([Sift::default(); BATCH], 0);
                for (nth, search) in searches.iter().enumerate() {
                    sifts[nth] = Sift::new(cells, starts, search.at, search.reach(max_scale));
                    sifts[nth].prefetch(points);
                    short |= u64::from(sifts[nth].is_whole()) << nth;
                }
                let mut hopeful = !short & ((1 << searches.len()) - 1);
                for nth in bits(short) {
                    hopeful |= u64::from(!sifts[nth].rules_out(simd, grid, &searches[nth])) << nth;
                }
                for nth in bits(hopeful) {
                    found[nth] = self.look(simd, &searches[nth], map);
                }
            }
        })
    }

    /// Appends the slots of the members within `radius`, ascending.
    pub fn within(&self, at: [i32; 2], radius: i32, out: &mut Vec<u32>) {
        let (Ok(radius), from) = (u32::try_from(radius), out.len()) else { return };
        dispatch!(self.simd.level, simd => self.points.within(simd, at, radius, |tag| out.push(tag.slot())));
        tidy(out, from);
    }

    /// Writes each member's push away from the others within its radius `r`, as fixed bits.
    ///
    /// A neighbour at offset `d` gives `(d/r)·(1 − d²/r²)`, scaled to peak at 1.0. Two members on one
    /// point get opposite pushes of 1.0 that depend only on their slots. Where more than 64 members
    /// share a cell (one to two radii wide, and twice as high), a sample of 64 stands for them.
    pub fn sum_pushes(&mut self, members: &Members, out: [&mut [i32]; 2], threads: bool) {
        self.sum(members, Pushes::default(), out, threads);
    }

    /// Writes, as fixed bits, each member's offset to the centre of the others of its group within
    /// its radius, and the mean of what they carry. Both are zero when there are none. Piles are
    /// sampled as in [`Self::sum_pushes`], and an offset too long for a fixed is shortened.
    pub fn sum_groups(&mut self, members: &Members, center: [&mut [i32]; 2], mean: [&mut [i32]; 2], threads: bool) {
        let ([center_x, center_y], [mean_x, mean_y]) = (center, mean);
        let flocks = Flocks::new(members.carried);
        self.sum(members, flocks, [center_x, center_y, mean_x, mean_y], threads);
    }

    /// Most crowds are only searched or only summed, and then one grid's memory does for both.
    fn sum<const N: usize>(&mut self, members: &Members, sum: impl Sum<N>, out: [&mut [i32]; N], threads: bool) {
        if self.points.grid.len > 0 {
            return self.neighbours.sum(self.simd.level, members, sum, out, threads);
        }
        std::mem::swap(&mut self.points.grid, &mut self.neighbours.grid);
        self.neighbours.sum(self.simd.level, members, sum, out, threads);
        std::mem::swap(&mut self.points.grid, &mut self.neighbours.grid);
        self.clear();
    }

    #[inline(always)]
    fn look<S: Simd>(&self, simd: S, search: &Search, map: &TileMap) -> Option<u32> {
        if search.range < 0 {
            return None;
        }
        let (reach, cone) = (search.reach(self.max_scale), Cone::new(search.facing, search.fov));
        let glance = Glance::new(simd, &self.points.grid, search.at, reach, cone, search.groups);
        let mut best = Best::new(search.at, reach, Sight::new(search, map, &self.points.scales));
        (best.groups, best.cone) = (search.groups, cone);
        if let Some((slot, place)) = search.after {
            best.floor = Rank::new(distance2(search.at, place), slot).next();
        }
        self.points.nearest_after(simd, glance.as_ref(), &mut best, |_| false);
        best.slot
    }
}

impl<'a> Members<'a> {
    pub(super) fn columns(&self) -> Columns<'a> {
        Columns::new(self.present, self.x, self.y)
    }

    pub(super) fn tagger(&self) -> impl Fn(usize) -> [Tag; 64] + Sync {
        let groups = self.group.as_chunks().0;
        #[inline(always)]
        move |block| Tag::block(block, &groups[block])
    }

    #[inline(always)]
    fn scale_bounds(&self) -> [i32; 2] {
        let (mut least, mut most) = (i32::MAX, i32::MIN);
        for (&present, scales) in self.present.iter().zip(self.scale.as_chunks::<64>().0) {
            if present != 0 && scales.iter().fold(false, |any, &scale| any | (scale < least) | (scale > most)) {
                bits(present).for_each(|bit| (least, most) = (least.min(scales[bit]), most.max(scales[bit])));
            }
        }
        [least, most]
    }
}
