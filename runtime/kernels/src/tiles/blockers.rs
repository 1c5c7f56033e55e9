//! The tiles that block, a bit each. Sixteen times smaller than the glyphs, they stay in the cache on a large map.

use std::sync::OnceLock;

use super::{TileMap, Walls};
use crate::prefetch;

/// The tiles along a side of a *patch*, whose bits make one word, row by row.
pub const SIDE: u32 = 8;
const EACH_ROW: u64 = 0x0101_0101_0101_0101;

/// The patches of the whole map, for each of the first few kinds of wall that are asked about.
#[derive(Clone, Debug, Default)]
pub struct Planes([OnceLock<(Walls, Vec<u64>)>; 6]);

/// A map's walls of one kind.
#[derive(Clone, Copy)]
pub struct Blockers<'a> {
    map: &'a TileMap,
    walls: Walls,
    plane: Option<&'a [u64]>,
}

impl TileMap {
    #[inline(always)]
    pub fn blockers(&self, walls: Walls) -> Blockers<'_> {
        for slot in &self.planes.0 {
            let (kind, plane) = slot.get_or_init(|| (walls, self.plane(walls)));
            if *kind == walls {
                return Blockers { map: self, walls, plane: Some(plane) };
            }
        }
        Blockers { map: self, walls, plane: None }
    }

    /// Whether no tile of the rectangle from `first` to `last` blocks. Outside a map is wall.
    #[inline]
    pub fn is_clear(&self, first: [i32; 2], last: [i32; 2], walls: Walls) -> bool {
        if self.width == 0 || first[0] > last[0] || first[1] > last[1] {
            return true;
        }
        if self.offset(first).and(self.offset(last)).is_none() {
            return false;
        }
        let (blockers, [right, bottom]) = (self.blockers(walls), [last[0] as u32, last[1] as u32]);
        let (mut left, mut top) = (first[0] as u32, first[1] as u32);
        while top <= bottom {
            let columns = EACH_ROW * (0xff >> (SIDE - 1).saturating_sub(right - left));
            let rows = u64::MAX >> (SIDE * (SIDE - 1).saturating_sub(bottom - top));
            if blockers.patch(left, top) & columns & rows != 0 {
                return false;
            }
            (left, top) = if left + SIDE <= right { (left + SIDE, top) } else { (first[0] as u32, top + SIDE) };
        }
        true
    }

    /// Brings the walls into the cache in order, unless that takes more than `most_lines` cache lines.
    pub fn prefetch_walls(&self, most_lines: usize) {
        for (_, plane) in self.planes.0.iter().map_while(OnceLock::get).filter(|plane| plane.1.len() <= 8 * most_lines)
        {
            (0..plane.len() as isize).step_by(8).for_each(|patch| prefetch(plane, patch));
        }
    }

    pub(super) fn update_planes(&mut self, x: u32, y: u32, glyph: u16) {
        let at = self.patch_index(x / SIDE, y / SIDE);
        let bit = y % SIDE * SIDE + x % SIDE;
        for (walls, plane) in self.planes.0.iter_mut().filter_map(OnceLock::get_mut) {
            plane[at] = plane[at] & !(1 << bit) | u64::from(walls.stop(glyph)) << bit;
        }
    }

    /// There is a spare column and row of patches, so that one can be cut out at any tile.
    #[inline]
    fn patch_index(&self, column: u32, row: u32) -> usize {
        (row * (self.width / SIDE + 2) + column) as usize
    }

    #[cold]
    fn plane(&self, walls: Walls) -> Vec<u64> {
        let row = |row| (0..self.width / SIDE + 2).map(move |column| self.read_patch(column, row, walls));
        (0..self.height / SIDE + 2).flat_map(row).collect()
    }

    #[inline(never)]
    fn read_patch(&self, column: u32, row: u32, walls: Walls) -> u64 {
        let columns = (column * SIDE).min(self.width) as usize..(column * SIDE + SIDE).min(self.width) as usize;
        let rows = self.glyphs.chunks(self.width.max(1) as usize).skip((row * SIDE) as usize).take(SIDE as usize);
        let bits =
            |row: &[u16]| row[columns.clone()].iter().rfold(0, |bits, &glyph| bits << 1 | u64::from(walls.stop(glyph)));
        rows.rfold(0, |patch, row| patch << SIDE | bits(row))
    }
}

impl Blockers<'_> {
    /// For a tile that is on the map.
    #[inline]
    pub fn has(&self, x: u32, y: u32) -> bool {
        self.aligned(x / SIDE, y / SIDE) >> (y % SIDE * SIDE + x % SIDE) & 1 != 0
    }

    /// The patch whose first tile, which is on the map, is at `left` and `top`.
    #[inline(always)]
    pub(super) fn patch(&self, left: u32, top: u32) -> u64 {
        let (column, row, shift) = (left / SIDE, top / SIDE, left % SIDE);
        let kept = EACH_ROW * (0xff >> shift);
        let upper = self.aligned(column, row) >> shift & kept | self.aligned(column + 1, row) << (SIDE - shift) & !kept;
        let lower =
            self.aligned(column, row + 1) >> shift & kept | self.aligned(column + 1, row + 1) << (SIDE - shift) & !kept;
        ((u128::from(lower) << 64 | u128::from(upper)) >> (top % SIDE * SIDE)) as u64
    }

    #[inline(always)]
    fn aligned(&self, column: u32, row: u32) -> u64 {
        match self.plane {
            Some(plane) => plane[self.map.patch_index(column, row)],
            None => self.map.read_patch(column, row, self.walls),
        }
    }
}

/// They follow from the glyphs.
impl PartialEq for Planes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Planes {}
