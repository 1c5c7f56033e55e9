//! Where in pixels a body can be within the mesh.

use super::{Link, Mesh, Region, RegionId, SIDE, join};
use crate::{Body, Point, distance};

impl Region {
    /// The nearest place at which `body` is wholly inside it.
    #[inline]
    pub fn clamp(&self, body: &Body, at: Point) -> Point {
        [0, 1].map(|axis| {
            let [low, high] = stretch(body, axis, [self.first[axis], self.last[axis]]);
            at[axis].max(low).min(high)
        })
    }

    /// Along the axis of `link`: the last coordinate inside this region, and the first inside the next.
    #[inline]
    pub fn threshold(&self, body: &Body, link: &Link) -> [i64; 2] {
        let axis = link.axis();
        let [low, high] = stretch(body, axis, [self.first[axis], self.last[axis]]);
        let depth = body.tile - body.slack[axis];
        if link.forward() { [high, high + depth] } else { [low, low - depth] }
    }
}

impl Link {
    /// The least and greatest coordinate along the edge at which `body` can cross.
    #[inline]
    pub fn opening(&self, body: &Body) -> [i64; 2] {
        stretch(body, 1 - self.axis(), self.cells)
    }

    /// The point with these coordinates across and along the edge.
    #[inline]
    pub fn point(&self, across: i64, along: i64) -> Point {
        if self.axis() == 0 { [across, along] } else { [along, across] }
    }
}

impl Mesh {
    /// The region of a body at `at`. If it overlaps a wall there, the nearest that it can step
    /// into without its centre crossing one.
    pub fn locate(&self, body: &Body, at: Point) -> Option<RegionId> {
        let [x, y] = body.center(at).map(|pixel| i64::from(pixel).div_euclid(body.tile));
        let cells = (0..body.span[1]).flat_map(|up| (0..body.span[0]).map(move |left| [x - left, y - up]));
        let gap = |cell: [i64; 2]| {
            distance(
                at,
                [0, 1].map(|axis| at[axis].clamp(cell[axis] * body.tile, cell[axis] * body.tile + body.slack[axis])),
            )
        };
        cells
            .filter_map(|cell| Some((self.region_at(cell)?, cell)))
            .min_by_key(|found| gap(found.1))
            .map(|found| found.0)
    }

    /// The region nearest to `goal` that a path from `start` reaches. Adds the chunks read to `work`.
    pub fn nearest(&self, body: &Body, start: RegionId, goal: Point, work: &mut u32) -> RegionId {
        let island = self.island(start);
        let gap = |id| distance(goal, self.region(id).clamp(body, goal));
        let mut best = (gap(start), start);
        let chunk_pixels = SIDE * body.tile;
        let [x, y] = [0, 1].map(|axis| (goal[axis] / chunk_pixels).clamp(0, self.stamp.chunks[axis] - 1));
        for ring in 0..self.stamp.chunks[0].max(self.stamp.chunks[1]) {
            if distance([0, 0], [(ring - 1).max(0) * chunk_pixels, 0]) > best.0 {
                break;
            }
            for [left, top] in square(ring).map(|[right, down]| [(x + right) * SIDE, (y + down) * SIDE]) {
                let Some(index) = self.stamp.chunk_at([left, top]) else { continue };
                let closest = [(left, goal[0]), (top, goal[1])]
                    .map(|(edge, at)| at.clamp(edge * body.tile, (edge + SIDE) * body.tile));
                let chunk = &self.chunks[index];
                if distance(goal, closest) > best.0
                    || (0..chunk.patches).all(|patch| self.islands.of_patch(index, patch) != island)
                {
                    continue;
                }
                *work += 1 + chunk.regions.len() as u32 / 8;
                let regions = (0..chunk.regions.len()).map(|local| join(index, local));
                best = regions.filter(|&id| self.island(id) == island).map(|id| (gap(id), id)).fold(best, Ord::min);
            }
        }
        best.1
    }
}

#[inline]
fn stretch(body: &Body, axis: usize, [first, last]: [u16; 2]) -> [i64; 2] {
    [i64::from(first) * body.tile, i64::from(last) * body.tile + body.slack[axis]]
}

/// The outline of a square around (0, 0).
fn square(ring: i64) -> impl Iterator<Item = [i64; 2]> {
    (-ring..=ring).flat_map(move |y| {
        let step = if y.abs() == ring { 1 } else { 2 * ring as usize };
        (-ring..=ring).step_by(step).map(move |x| [x, y])
    })
}
