//! Random maps, and references that share no code with the searches.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use fastrand::Rng;
use ludic_kernels::tiles::{TileMap, Walls};
use ludic_nav::{Body, Ground, Request};

pub type Point = [i32; 2];
pub const WALL: u16 = b'#' as u16;
pub const WALLS: Walls = Walls { wall: WALL as i32, also: -1 };

/// Scattered tiles and a few longer walls.
pub fn random_map(rng: &mut Rng, [width, height]: Point, percent: u32) -> TileMap {
    let glyphs = (0..width * height).map(|_| if rng.u32(..100) < percent { WALL } else { b' '.into() }).collect();
    let mut map = TileMap::from_glyphs(width as u32, height as u32, glyphs);
    for _ in 0..rng.i32(0..=width * height / 200) {
        let [w, h] = if rng.bool() { [rng.i32(2..14), 1] } else { [1, rng.i32(2..14)] };
        map.fill_rect(rng.i32(0..width), rng.i32(0..height), w, h, WALL);
    }
    map
}

pub fn drawn(rows: &[&str]) -> TileMap {
    TileMap::from_glyphs(rows[0].len() as u32, rows.len() as u32, rows.concat().encode_utf16().collect())
}

/// The least cost of reaching each place, in millionths.
pub fn dijkstra(from: Point, moves: impl Fn(Point) -> Vec<Point>) -> BTreeMap<Point, u64> {
    let (mut costs, mut open) = (BTreeMap::new(), BinaryHeap::from([Reverse((0, from))]));
    while let Some(Reverse((cost, at))) = open.pop() {
        if *costs.entry(at).or_insert(u64::MAX) == u64::MAX {
            costs.insert(at, cost);
            open.extend(moves(at).into_iter().map(|to| Reverse((cost + (gap(at, to) * 1e6).round() as u64, to))));
        }
    }
    costs
}

pub fn gap(a: Point, b: Point) -> f64 {
    f64::from(a[0] - b[0]).hypot(f64::from(a[1] - b[1]))
}

/// A box on a map. Places are its centre.
pub struct Walker<'a> {
    pub map: &'a TileMap,
    pub tile: i32,
    pub size: Point,
}

impl Walker<'_> {
    pub fn request<'a>(&self, ground: &'a Ground, from: Point, to: Point) -> Request<'a> {
        Request { ground, body: Body::new(self.tile, self.size).unwrap(), from, to, limit: u32::MAX }
    }

    pub fn anywhere(&self, rng: &mut Rng) -> Point {
        [self.map.width(), self.map.height()].map(|tiles| rng.i32(0..tiles as i32 * self.tile))
    }

    pub fn somewhere_free(&self, rng: &mut Rng) -> Option<Point> {
        (0..200).map(|_| self.anywhere(rng)).find(|&at| self.slides(at, at))
    }

    /// The least and greatest centre along an axis at which it only touches a tile.
    pub fn shadow(&self, axis: usize, tile: i32) -> Point {
        [tile * self.tile - self.size[axis], (tile + 1) * self.tile].map(|edge| edge + self.size[axis] / 2)
    }

    /// By the separating axis test against each wall near the line.
    pub fn slides(&self, a: Point, b: Point) -> bool {
        let near = |axis: usize| {
            let tile = |pixel: i32| pixel.div_euclid(self.tile);
            tile(a[axis].min(b[axis]) - self.size[axis])..=tile(a[axis].max(b[axis]) + self.size[axis])
        };
        let hits = |x, y| {
            let [xs, ys] = [self.shadow(0, x), self.shadow(1, y)];
            let overlaps = |axis: usize, [low, high]: Point| a[axis].max(b[axis]) > low && a[axis].min(b[axis]) < high;
            let side = |x: i32, y: i32| (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);
            let sides = [side(xs[0], ys[0]), side(xs[0], ys[1]), side(xs[1], ys[0]), side(xs[1], ys[1])];
            let splits = a == b || (sides.iter().any(|&side| side > 0) && sides.iter().any(|&side| side < 0));
            overlaps(0, xs) && overlaps(1, ys) && splits
        };
        !near(1).any(|y| near(0).any(|x| self.map.blocked(x, y, WALLS) && hits(x, y)))
    }
}
