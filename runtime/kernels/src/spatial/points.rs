//! A searchable set of points: a grid, and a tree once the grid has proved too slow.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use fearless_simd::{Level, Simd, dispatch};

use super::columns::{Columns, Tag};
use super::glance::Glance;
use super::grid::{Cells, Grid, Window};
use super::lanes::{LANES, MAX_RADIUS, each_within};
use super::nearest::{Best, Rank, Wanted};
use super::tree::Tree;
use super::{Place, square};
use crate::math::isqrt;

#[derive(Default)]
pub struct Points {
    pub grid: Grid,
    /// By slot, for the tree to bound. Empty where scales play no part.
    pub scales: Vec<i32>,
    tree: OnceLock<Tree>,
    /// The last tree's memory.
    spare: Mutex<Tree>,
    /// The cost of the dear scans since the last fill.
    spent: AtomicUsize,
}

/// A scan of more points than this is dear: a tree would be quicker.
pub const DEAR: usize = 2048;
/// Building the tree costs about as much as scanning every point this many times.
const TREE_COST: usize = 32;

impl Points {
    pub fn fill(&mut self, level: Level, columns: Columns, threads: bool, tags: impl Fn(usize) -> [Tag; 64] + Sync) {
        self.clear();
        // Rows this high are short enough for a glance, and three of them usually hold the answer.
        let height = (dispatch!(level, _ => columns.spacing()) * 15 / 4).max(8).ilog2();
        // A cell holds about two points.
        let cells = Cells::new([height - 2, height], columns.len / 2);
        self.grid.sort(level, columns, cells, threads, tags);
    }

    pub fn clear(&mut self) {
        self.grid.len = 0;
        *self.spent.get_mut() = 0;
        if let Some(tree) = self.tree.take() {
            self.spare = Mutex::new(tree);
        }
    }

    #[inline(always)]
    pub fn tags(&self) -> impl ExactSizeIterator<Item = Tag> {
        self.grid.points[..self.grid.len].iter().map(|point| point.tag)
    }

    /// What a scan of `window` costs, in points, if that is [`DEAR`].
    #[inline(always)]
    pub fn dear_cost(&self, window: Window) -> Option<usize> {
        let Window { min, max } = self.grid.cells.under(window);
        let (columns, rows) = (max[0].abs_diff(min[0]) as usize + 1, max[1].abs_diff(min[1]) as usize + 1);
        if self.grid.len.min(columns.saturating_mul(rows).saturating_mul(self.grid.fullest + 1)) <= DEAR {
            return None;
        }
        let mut cost = 0;
        self.grid.spans(window, |span| cost += span.len() + LANES);
        (cost > DEAR).then_some(cost)
    }

    /// Visits the points within `radius` in no order, and some perhaps twice.
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, at: Place, radius: u32, mut visit: impl FnMut(Tag)) {
        let (grid, window) = (&self.grid, Window::around(at, radius));
        if grid.len == 0 {
            return;
        }
        match self.tree_for(window, radius) {
            Some(tree) => tree.within(at, square(radius.into()), &mut visit),
            None => grid.spans(
                window,
                #[inline(always)]
                |span| each_within(simd, grid, span, (at, radius), |found| visit(grid.tag(found))),
            ),
        }
    }

    /// Glances, and then searches ever wider circles until one holds the answer.
    /// Before the first dear one it asks `other_way`, which may finish the search and return true;
    /// this then returns true as well.
    #[inline(always)]
    pub fn nearest<S: Simd, W: Wanted>(
        &self,
        simd: S,
        best: &mut Best<W>,
        other_way: impl FnMut(&mut Best<W>) -> bool,
    ) -> bool {
        if self.grid.len == 0 {
            return false;
        }
        let glance = Glance::new(simd, &self.grid, best.at, best.reach, best.cone, best.groups);
        self.nearest_after(simd, glance.as_ref(), best, other_way)
    }

    /// The same, given the glance, for a set that is not empty.
    #[inline(always)]
    pub fn nearest_after<S: Simd, W: Wanted>(
        &self,
        simd: S,
        glance: Option<&Glance<S>>,
        best: &mut Best<W>,
        other_way: impl FnMut(&mut Best<W>) -> bool,
    ) -> bool {
        if let Some(glance) = glance {
            glance.offer(&self.grid, best);
        }
        let searched = glance.map(|glance| glance.radius);
        if searched.is_some_and(|radius| best.bound <= Rank::beyond(radius.into())) {
            return false;
        }
        self.nearest_beyond(simd, searched, best, other_way)
    }

    #[inline(never)]
    fn nearest_beyond<S: Simd, W: Wanted>(
        &self,
        simd: S,
        searched: Option<u32>,
        best: &mut Best<W>,
        other_way: impl FnMut(&mut Best<W>) -> bool,
    ) -> bool {
        let floor = best.floor;
        best.floor = floor.max(searched.map_or(Rank::FIRST, |radius| Rank::beyond(radius.into())));
        let finished = simd.vectorize(
            #[inline(always)]
            || self.widen(simd, best, other_way),
        );
        best.floor = floor;
        finished
    }

    #[inline(always)]
    fn widen<S: Simd, W: Wanted>(
        &self,
        simd: S,
        best: &mut Best<W>,
        mut other_way: impl FnMut(&mut Best<W>) -> bool,
    ) -> bool {
        let length = |rank: Rank| isqrt(rank.distance2().try_into().unwrap_or(u64::MAX));
        let mut radius = length(best.floor).saturating_add(1 << self.grid.cells.shifts[1]);
        loop {
            let reach = length(best.bound).saturating_add(1);
            let last = radius >= reach / 2;
            radius = if last { reach } else { radius };
            let window =
                if radius == u32::MAX { Window::around(best.at, radius) } else { best.cone.window(best.at, radius) };
            if self.dear_cost(window).is_some() {
                if other_way(best) {
                    return true;
                }
                // Where many searches need it, the tree is cheaper than a shorter reach for each.
                if self.charge(DEAR).is_none() && best.shorten(DEAR) {
                    continue;
                }
                if let Some(tree) = self.tree_for(window, radius) {
                    tree.nearest(best);
                    return false;
                }
            }
            best.scan(simd, &self.grid, window, radius);
            let outside = Rank::beyond(radius.into());
            if last || best.bound <= outside {
                return false;
            }
            (best.floor, radius) = (best.floor.max(outside), radius.saturating_mul(3));
        }
    }

    /// The tree, if this scan is dear and dear scans have by now cost as much as building it.
    #[inline(always)]
    fn tree_for(&self, window: Window, radius: u32) -> Option<&Tree> {
        let slowness = if radius > MAX_RADIUS { LANES } else { 1 };
        self.charge(self.dear_cost(window)? * slowness)
    }

    #[cold]
    fn charge(&self, cost: usize) -> Option<&Tree> {
        if self.tree.get().is_none() && self.spent.fetch_add(cost, Ordering::Relaxed) < TREE_COST * self.grid.len {
            return None;
        }
        Some(self.tree.get_or_init(|| {
            let mut tree = std::mem::take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner));
            tree.rebuild(&self.grid, &self.scales);
            tree
        }))
    }
}

/// Sorts what was appended to `slots` from `from` on, and drops its repeats.
pub fn tidy(slots: &mut Vec<u32>, from: usize) {
    slots[from..].sort_unstable();
    let mut kept = slots.len().min(from + 1);
    for next in from + 1..slots.len() {
        slots[kept] = slots[next];
        kept += usize::from(slots[kept] != slots[kept - 1]);
    }
    slots.truncate(kept);
}
