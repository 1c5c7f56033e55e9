//! Line of sight over a few tiles without a branch: the walls of an 8×8 patch of the map become
//! the bits of one word, which is compared with the bits of the line.

use std::sync::LazyLock;

use fearless_simd::{dispatch, prelude::*, u16x8};

use super::{Place, SimdLevel};
use crate::tiles::{TileMap, Walls, line};

impl SimdLevel {
    /// The same as [`TileMap::line_of_sight`], and quicker over a few tiles.
    pub fn line_of_sight(self, map: &TileMap, from: Place, to: Place, walls: Walls) -> bool {
        dispatch!(self.level, simd => line_of_sight(simd, map, from, to, walls))
    }
}

#[inline(always)]
pub fn line_of_sight<S: Simd>(simd: S, map: &TileMap, from: Place, to: Place, walls: Walls) -> bool {
    let (left, top) = (from[0].min(to[0]), from[1].min(to[1]));
    let (run, rise) = (from[0].abs_diff(to[0]) as usize, from[1].abs_diff(to[1]) as usize);
    let (left, top, width) = (left as u32 as usize, top as u32 as usize, map.width() as usize);
    let (Ok(wall), also) = (u16::try_from(walls.wall), u16::try_from(walls.also)) else {
        return map.line_of_sight(from, to, walls);
    };
    if (run | rise) >= SIDE || left + SIDE > width || top + rise >= map.height() as usize {
        return map.line_of_sight(from, to, walls);
    }
    let glyphs = &map.glyphs()[top * width + left..][..rise * width + SIDE];
    let (last, mut blocked) = (glyphs.len().checked_sub(SIDE).expect("a line has a row"), 0);
    for half in [0, SIDE / 2] {
        // Rows below the line repeat its last, which is in the cache.
        let row = |nth: usize| &glyphs[((half + nth) * width).min(last)..][..SIDE];
        let upper = u16x8::from_slice(simd, row(0)).combine(u16x8::from_slice(simd, row(1)));
        let rows = upper.combine(u16x8::from_slice(simd, row(2)).combine(u16x8::from_slice(simd, row(3))));
        blocked |= (rows.simd_eq(wall) | rows.simd_eq(also.unwrap_or(wall))).to_bitmask() << (half * SIDE);
    }
    let rising = (from[0] < to[0]) != (from[1] < to[1]);
    let Line { tiles, corners } = LINES[usize::from(rising)][rise][run];
    let across = if rising { SIDE + 1 } else { SIDE - 1 };
    (blocked & tiles) | (blocked & (blocked >> across) & corners) == 0
}

const SIDE: usize = 8;

#[derive(Clone, Copy, Default)]
struct Line {
    tiles: u64,
    /// The upper of each two tiles that a diagonal step slips between.
    corners: u64,
}

/// By whether the line rises to the right, then by its height and width.
static LINES: LazyLock<[[[Line; SIDE]; SIDE]; 2]> = LazyLock::new(|| {
    use std::array::from_fn;
    from_fn(|rising| from_fn(|rise| from_fn(|run| Line::new(rising == 1, run as i32, rise as i32))))
});

impl Line {
    fn new(rising: bool, run: i32, rise: i32) -> Self {
        let (from, to) = if rising { ([run, 0], [0, rise]) } else { ([0, 0], [run, rise]) };
        let bit = |x: i32, y: i32| 1 << (y * SIDE as i32 + x);
        let (mut bits, mut last) = (Self::default(), from);
        for [x, y] in line(from, to) {
            bits.tiles |= bit(x, y);
            if x != last[0] && y != last[1] {
                bits.corners |= bit(x, last[1]);
            }
            last = [x, y];
        }
        bits
    }
}
