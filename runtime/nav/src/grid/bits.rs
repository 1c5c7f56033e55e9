//! The map as bits, laid out once for each way, so that one read looks 56 tiles ahead.

use ludic_kernels::tiles::{TileMap, Walls};

use crate::mesh::{SIDE, Stamp};

/// Each is a quarter turn from the last.
pub const WAYS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

#[derive(Default)]
pub struct Grid {
    stamp: Stamp,
    boards: [Board; 4],
}

/// Lines of tiles that run one way. A set bit is open, and a blank line lies along each side.
#[derive(Default)]
struct Board {
    bytes: Vec<u8>,
    /// The bits in a line.
    stride: usize,
    /// A tile's bit is `base + x * per[0] + y * per[1]`.
    base: isize,
    per: [isize; 2],
}

/// Where a straight run stops.
pub struct Run {
    /// The open tiles that it passes, the last one included.
    pub tiles: i32,
    /// Bit 0 if a wall ends there on the side of the next of [`WAYS`], bit 1 on the other side.
    /// With neither, the run has met a wall.
    pub openings: u8,
}

const LOOK: usize = 56;

impl Grid {
    pub fn repair(&mut self, map: &TileMap, walls: Walls) {
        let size = self.stamp.size;
        let changed = self.stamp.update(map);
        if size != self.stamp.size {
            self.boards = WAYS.map(|way| Board::new(way, self.stamp.size));
        }
        for [left, top] in changed.into_iter().map(|chunk| self.stamp.origin(chunk)) {
            for y in top..self.stamp.size[1].min(top + SIDE) {
                for x in left..self.stamp.size[0].min(left + SIDE) {
                    let open = !map.blocked(x as i32, y as i32, walls);
                    self.boards.iter_mut().for_each(|board| board.set([x as i32, y as i32], open));
                }
            }
        }
    }

    pub fn size(&self) -> [usize; 2] {
        self.stamp.size.map(|tiles| tiles as usize)
    }

    /// Whether the diagonal step between `way` and the next of [`WAYS`] is free, with both tiles beside it.
    #[inline]
    pub fn can_slant(&self, from: [i32; 2], way: usize) -> bool {
        let board = &self.boards[way];
        let bit = board.bit(from);
        board.read(bit) & board.read(bit + board.stride) & 3 == 3
    }

    /// Goes straight until a wall is ahead, or one has just ended at either side.
    #[inline]
    pub fn run(&self, from: [i32; 2], way: usize) -> Run {
        let board = &self.boards[way];
        let start = board.bit(from);
        let mut bit = start;
        loop {
            let ahead = board.read(bit);
            let [next, other] =
                [bit + board.stride, bit - board.stride].map(|side| board.read(side)).map(|side| side & !(side << 1));
            let stops = (next | other | !ahead) & ((2 << LOOK) - 2);
            if stops != 0 {
                let at = stops.trailing_zeros();
                let open = ahead >> at & 1;
                let openings = ((next >> at & 1) | (other >> at & 1) << 1) * open;
                return Run { tiles: (bit - start) as i32 + at as i32 - 1 + open as i32, openings: openings as u8 };
            }
            bit += LOOK;
        }
    }

    pub fn bytes(&self) -> usize {
        self.boards.iter().map(|board| board.bytes.len()).sum()
    }
}

impl Board {
    fn new([x, y]: [i32; 2], size: [i64; 2]) -> Self {
        let [length, lines] = if x != 0 { size } else { [size[1], size[0]] }.map(|tiles| tiles as usize);
        let stride = length + 1;
        let (x, y) = (x as isize, y as isize);
        let per = [x - y * stride as isize, y + x * stride as isize];
        let base = stride as isize + (0..2).map(|axis| (-per[axis]).max(0) * (size[axis] as isize - 1)).sum::<isize>();
        Self { bytes: vec![0; stride * (lines + 2) / 8 + 9], stride, base, per }
    }

    #[inline]
    fn bit(&self, [x, y]: [i32; 2]) -> usize {
        (self.base + x as isize * self.per[0] + y as isize * self.per[1]) as usize
    }

    #[inline]
    fn set(&mut self, tile: [i32; 2], open: bool) {
        let bit = self.bit(tile);
        let byte = &mut self.bytes[bit / 8];
        *byte = *byte & !(1 << (bit % 8)) | u8::from(open) << (bit % 8);
    }

    #[inline]
    fn read(&self, bit: usize) -> u64 {
        self.bytes[bit / 8..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word)) >> (bit % 8)
    }
}
