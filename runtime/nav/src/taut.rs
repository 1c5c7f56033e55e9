//! Turns a corridor of regions into a taut line of corners.

use ludic_kernels::tiles::TileMap;

use crate::ground::Ground;
use crate::mesh::{Mesh, RegionId};
use crate::{Body, Point, distance};

/// Its lists are kept only to save allocating them.
#[derive(Default)]
pub struct Thread {
    pub corridor: Vec<RegionId>,
    pub corners: Vec<Point>,
    /// The left and right end of each opening to pass.
    gates: Vec<[Point; 2]>,
}

impl Thread {
    /// Fills `corners` with a way along `corridor`, both ends included.
    pub fn pull(&mut self, map: &TileMap, ground: &Ground, mesh: &Mesh, body: &Body, from: Point, to: Point) {
        let (first, last) = (self.corridor[0], self.corridor[self.corridor.len() - 1]);
        self.gates.clear();
        self.gates.push([mesh.region(first).clamp(body, from); 2]);
        for pair in self.corridor.windows(2) {
            for link in mesh.links(pair[0]).iter().filter(|link| link.to() == pair[1]) {
                let [low, high] = link.opening(body);
                let ends = if link.forward() == (link.axis() == 0) { [high, low] } else { [low, high] };
                let sides = mesh.region(pair[0]).threshold(body, link);
                self.gates.extend(sides.map(|across| ends.map(|along| link.point(across, along))));
            }
        }
        self.gates.push([mesh.region(last).clamp(body, to); 2]);

        self.corners.clear();
        self.corners.push(from);
        funnel(&self.gates, &mut self.corners);
        self.corners.push(to);
        self.corners.dedup();
        let cheapest = self.corridor.iter().map(|&id| mesh.region(id).cost).fold(u16::MAX, u16::min);
        tighten(&mut self.corners, body, |a, b| body.obstacle(map, a, b, ground.dearer_than(cheapest, map)));
    }
}

/// The shortest line through the gates, of which the first and the last are points.
fn funnel(gates: &[[Point; 2]], corners: &mut Vec<Point>) {
    let mut apex = gates[0][0];
    corners.push(apex);
    // On each side, the gate whose end bounds the view from the apex.
    let (mut bounds, mut ends) = ([0; 2], [apex; 2]);
    let mut next = 1;
    while let Some(gate) = gates.get(next) {
        for (side, inward) in [(0, -1), (1, 1)] {
            if turn(apex, ends[side], gate[side]) * inward < 0 {
                continue;
            }
            let other = 1 - side;
            if turn(apex, ends[other], gate[side]) * inward > 0 {
                (apex, next) = (ends[other], bounds[other]);
                (bounds, ends) = ([next; 2], [apex; 2]);
                corners.push(apex);
                break;
            }
            (bounds[side], ends[side]) = (next, gate[side]);
        }
        next += 1;
    }
    corners.push(gates[gates.len() - 1][0]);
}

/// Positive when `c` is to the left of the line from `a` through `b`, with y as up.
fn turn(a: Point, b: Point, c: Point) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// The funnel also bends where regions merely meet. This drops each such corner, or moves it onto
/// the wall that is really in the way.
fn tighten(corners: &mut Vec<Point>, body: &Body, obstacle: impl Fn(Point, Point) -> Option<[i64; 2]>) {
    let Some(&end) = corners.last().filter(|_| corners.len() > 2) else { return };
    let mut kept = 1;
    for index in 1..corners.len() - 1 {
        let (mut corner, after) = (Some(corners[index]), corners[index + 1]);
        // Dropping a corner can leave the one before it slack as well.
        while let Some(at) = corner {
            let before = corners[kept - 1];
            corner = match straighten(body, [before, at, after], &obstacle) {
                Some(moved) => {
                    corners[kept] = moved;
                    kept += 1;
                    None
                }
                None if kept > 1 => {
                    kept -= 1;
                    Some(before)
                }
                None => None,
            };
        }
    }
    corners.truncate(kept);
    corners.push(end);
}

/// Where the middle one of three corners belongs, if it is needed.
fn straighten(
    body: &Body,
    [before, at, after]: [Point; 3],
    obstacle: impl Fn(Point, Point) -> Option<[i64; 2]>,
) -> Option<Point> {
    let bend = turn(before, at, after).signum();
    let inward = [-(after[1] - before[1]).signum() * bend, (after[0] - before[0]).signum() * bend];
    let inside = [at[0] + inward[0], at[1] + inward[1]];
    let touches = |tile| body.around(tile).contains(&at);
    if bend != 0 && obstacle(inside, inside).is_some_and(touches) {
        return Some(at);
    }
    let tile = obstacle(before, after)?;
    Some(way_round(body, tile, [before, after], distance(before, at) + distance(at, after), obstacle).unwrap_or(at))
}

/// The corner of `tile` that makes the shortest clear way between two places, if that is shorter than `length`.
pub fn way_round(
    body: &Body,
    tile: [i64; 2],
    [from, to]: [Point; 2],
    length: u64,
    obstacle: impl Fn(Point, Point) -> Option<[i64; 2]>,
) -> Option<Point> {
    let length_by = |via| distance(from, via) + distance(via, to);
    let shorter = body.around(tile).into_iter().filter(|&via| length_by(via) < length);
    let clear = shorter.filter(|&via| obstacle(from, via).is_none() && obstacle(via, to).is_none());
    clear.min_by_key(|&via| length_by(via))
}
