//! A k-d tree, for long ranges, rare groups and piles. It is slower to build than a grid, but
//! passes over whole regions that cannot hold the answer.

use super::columns::Tag;
use super::grid::{Grid, Window};
use super::nearest::{Best, Rank, Wanted};
use super::{Place, distance2};

#[derive(Clone, Default)]
pub struct Tree {
    /// A node's points are a stretch of these, and each of its children has half.
    points: Vec<(Place, Tag)>,
    /// The root is at 1, and the children of `n` are at `2n` and `2n + 1`.
    regions: Vec<Region>,
}

/// What is known of all the points under a node.
#[derive(Clone, Copy, Default)]
pub struct Region {
    pub window: Window,
    pub groups: u64,
    pub max_scale: i32,
    slots: [u32; 2],
}

const LEAF: usize = 8;

impl Tree {
    /// `scales` is indexed by slot, and may be empty.
    pub fn rebuild(&mut self, grid: &Grid, scales: &[i32]) {
        self.points.clear();
        self.points.extend((0..grid.len).map(|at| (grid.place(at), grid.tag(at))));
        self.regions.resize(2 * grid.len.div_ceil(LEAF).next_power_of_two(), Region::default());
        split(&mut self.regions, 1, &mut self.points, scales);
    }

    pub fn within(&self, at: Place, radius2: u128, visit: &mut impl FnMut(Tag)) {
        self.within_under(1, &self.points, (at, radius2), visit);
    }

    pub fn nearest(&self, best: &mut Best<impl Wanted>) {
        self.nearest_under(1, &self.points, self.regions[1].first_rank(best.at), best);
    }

    fn within_under(&self, node: usize, points: &[(Place, Tag)], circle: (Place, u128), visit: &mut impl FnMut(Tag)) {
        let ((at, radius2), region) = (circle, &self.regions[node]);
        if region.first_rank(at) > Rank::new(radius2, u32::MAX) {
            return;
        }
        if points.len() <= LEAF || region.last_rank(at) <= Rank::new(radius2, u32::MAX) {
            points.iter().filter(|point| distance2(at, point.0) <= radius2).for_each(|point| visit(point.1));
        } else {
            let (low, high) = points.split_at(points.len() / 2);
            self.within_under(2 * node, low, circle, visit);
            self.within_under(2 * node + 1, high, circle, visit);
        }
    }

    fn nearest_under(&self, node: usize, points: &[(Place, Tag)], first: Rank, best: &mut Best<impl Wanted>) {
        let region = &self.regions[node];
        if first >= best.bound
            || region.groups & best.groups == 0
            || !best.cone.touches(best.at, region.window)
            || (best.floor > Rank::FIRST && region.last_rank(best.at) < best.floor)
            || !best.wanted.may_be_in(region, first.distance2())
        {
            return;
        }
        if points.len() <= LEAF {
            return points.iter().for_each(|&(place, tag)| best.offer(place, tag));
        }
        let (low, high) = points.split_at(points.len() / 2);
        let mut children = [(2 * node, low), (2 * node + 1, high)]
            .map(|(child, points)| (child, points, self.regions[child].first_rank(best.at)));
        if children[1].2 < children[0].2 {
            children.swap(0, 1);
        }
        for (child, points, first) in children {
            self.nearest_under(child, points, first, best);
        }
    }
}

impl Region {
    fn of((place, tag): (Place, Tag), scales: &[i32]) -> Self {
        let max_scale = scales.get(tag.slot() as usize).copied().unwrap_or(0);
        Self { window: Window { min: place, max: place }, groups: 1 << tag.group(), max_scale, slots: [tag.slot(); 2] }
    }

    fn union(self, other: Self) -> Self {
        let min = [0, 1].map(|axis| self.window.min[axis].min(other.window.min[axis]));
        let max = [0, 1].map(|axis| self.window.max[axis].max(other.window.max[axis]));
        Self {
            window: Window { min, max },
            groups: self.groups | other.groups,
            max_scale: self.max_scale.max(other.max_scale),
            slots: [self.slots[0].min(other.slots[0]), self.slots[1].max(other.slots[1])],
        }
    }

    /// No point here ranks earlier, seen from `at`.
    fn first_rank(&self, at: Place) -> Rank {
        let nearest = [0, 1].map(|axis| at[axis].max(self.window.min[axis]).min(self.window.max[axis]));
        Rank::new(distance2(at, nearest), self.slots[0])
    }

    /// No point here ranks later, seen from `at`.
    fn last_rank(&self, at: Place) -> Rank {
        let Window { min, max } = self.window;
        let farther = |axis: usize| std::cmp::max_by_key(min[axis], max[axis], |edge| edge.abs_diff(at[axis]));
        Rank::new(distance2(at, [farther(0), farther(1)]), self.slots[1])
    }
}

fn split(regions: &mut [Region], node: usize, points: &mut [(Place, Tag)], scales: &[i32]) {
    if points.len() <= LEAF {
        let each = points.iter().map(|&point| Region::of(point, scales));
        regions[node] = each.reduce(Region::union).unwrap_or_default();
        return;
    }
    let extent = |axis: usize| {
        let along = points.iter().step_by(points.len().div_ceil(32)).map(|point| point.0[axis]);
        let (min, max) = along.fold((i32::MAX, i32::MIN), |(min, max), at| (min.min(at), max.max(at)));
        max.abs_diff(min)
    };
    let (axis, middle) = (usize::from(extent(1) > extent(0)), points.len() / 2);
    // Slots break ties, so that a pile on one spot splits into stretches of slots.
    points.select_nth_unstable_by_key(middle, |(place, tag)| i64::from(place[axis]) << 32 | i64::from(tag.slot()));
    let (low, high) = points.split_at_mut(middle);
    split(regions, 2 * node, low, scales);
    split(regions, 2 * node + 1, high, scales);
    regions[node] = regions[2 * node].union(regions[2 * node + 1]);
}
