//! Line of sight over a few tiles without a branch: the walls of an 8×8 patch are compared with the bits of the line.

use std::sync::LazyLock;

use super::{TileMap, Walls, line};

impl TileMap {
    /// Whether no tile of the [`line`] blocks, its ends included, and the line never slips between
    /// two walls that touch at a corner. Symmetric.
    #[inline]
    pub fn line_of_sight(&self, from: [i32; 2], to: [i32; 2], walls: Walls) -> bool {
        let (run, rise) = (from[0].abs_diff(to[0]) as usize, from[1].abs_diff(to[1]) as usize);
        if (run | rise) >= SIDE || self.offset(from).and(self.offset(to)).is_none() {
            return self.walk_is_clear(from, to, walls);
        }
        let blocked = self.blockers(walls).patch(from[0].min(to[0]) as u32, from[1].min(to[1]) as u32);
        let rising = (from[0] < to[0]) != (from[1] < to[1]);
        let Line { tiles, corners } = LINES[usize::from(rising)][rise][run];
        let across = if rising { SIDE + 1 } else { SIDE - 1 };
        (blocked & tiles) | (blocked & (blocked >> across) & corners) == 0
    }
}

const SIDE: usize = super::blockers::SIDE as usize;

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
