//! An upright box among tiles, and the exact test of whether it can slide along a line.

use ludic_kernels::tiles::TileMap;

use crate::Point;
use crate::ground::{EVEN, Ground};

/// A box, and the size of the tiles that it moves among.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Body {
    pub(crate) tile: i64,
    pub(crate) size: [i64; 2],
    /// The fewest tiles that it covers along each axis.
    pub(crate) span: [i64; 2],
    /// The pixels by which it can move within that many tiles.
    pub(crate) slack: [i64; 2],
}

impl Body {
    /// The most pixels along a tile's side.
    pub const MAX_TILE: i32 = 4096;
    /// The most tiles along a body's side.
    pub const MAX_SPAN: i32 = 64;

    /// A box of `size` pixels, whose centre is `size / 2` from its corner. `None` past a limit.
    #[inline(always)]
    pub fn new(tile: i32, size: [i32; 2]) -> Option<Self> {
        if !(1..=Self::MAX_TILE).contains(&tile) || size[0].max(size[1]) > tile * Self::MAX_SPAN {
            return None;
        }
        let span = |side: i32| if side <= tile { 1 } else { i64::from((side + tile - 1) / tile) };
        let span = [span(size[0]), span(size[1])];
        let (tile, size) = (i64::from(tile), [size[0].max(1).into(), size[1].max(1).into()]);
        Some(Self { tile, size, span, slack: [span[0] * tile - size[0], span[1] * tile - size[1]] })
    }

    /// Whether it slides from one centre to the other over no wall, and no ground dearer than open
    /// ground. Touching a wall is allowed. Always true with no map.
    #[inline]
    pub fn slides(&self, map: &TileMap, ground: &Ground, from: [i32; 2], to: [i32; 2]) -> bool {
        let stops = ground.dearer_than(EVEN, map);
        map.width() == 0 || self.obstacle(map, self.corner(from), self.corner(to), stops).is_none()
    }

    #[inline]
    pub(crate) fn corner(&self, center: [i32; 2]) -> Point {
        [i64::from(center[0]) - self.size[0] / 2, i64::from(center[1]) - self.size[1] / 2]
    }

    pub(crate) fn center(&self, corner: Point) -> [i32; 2] {
        [0, 1].map(|axis| (corner[axis] + self.size[axis] / 2) as i32)
    }

    /// A tile that the box overlaps on its way from `a` to `b`, and that `stops` it.
    #[inline]
    pub(crate) fn obstacle(
        &self,
        map: &TileMap,
        a: Point,
        b: Point,
        stops: impl Fn([i64; 2]) -> bool,
    ) -> Option<[i64; 2]> {
        let Self { tile, size: [width, height], .. } = *self;
        let (top, bottom) = if a[1] <= b[1] { (a, b) } else { (b, a) };
        let (left, right) = (a[0].min(b[0]), a[0].max(b[0]));
        let columns = i64::from(map.width());
        if left < 0
            || top[1] < 0
            || right + width > columns * tile
            || bottom[1] + height > i64::from(map.height()) * tile
        {
            return Some([-1, -1]);
        }
        let (run, rise) = (bottom[0] - top[0], bottom[1] - top[1]);
        for row in top[1] / tile..=(bottom[1] + height - 1) / tile {
            // The box's least and greatest x while it overlaps this row, times `scale`.
            let (least, most, scale) = if rise == 0 {
                (left, right, 1)
            } else {
                let x = |y: i64| top[0] * rise + run * (y.clamp(top[1], bottom[1]) - top[1]);
                let (enters, leaves) = (x(row * tile - height), x((row + 1) * tile));
                (enters.min(leaves), enters.max(leaves), rise)
            };
            let (first, last) = (least / (scale * tile), (most + width * scale - 1) / (scale * tile));
            if let Some(found) = (first..last + 1).map(|column| [column, row]).find(|&tile| stops(tile)) {
                return Some(found);
            }
        }
        None
    }

    /// The four places where the box touches a tile corner to corner.
    pub(crate) fn around(&self, tile: [i64; 2]) -> [Point; 4] {
        let [[left, right], [top, bottom]] =
            [0, 1].map(|axis| [tile[axis] * self.tile - self.size[axis], (tile[axis] + 1) * self.tile]);
        [[left, top], [right, top], [left, bottom], [right, bottom]]
    }
}
