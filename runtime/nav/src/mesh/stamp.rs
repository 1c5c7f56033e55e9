//! Tells a cache which chunks of the map differ from when it last looked.

use ludic_kernels::tiles::TileMap;

/// The tiles along a chunk's side.
pub const SIDE: i64 = TileMap::BLOCK as i64;

#[derive(Default)]
pub struct Stamp {
    hash: u64,
    chunk_hashes: Vec<u64>,
    /// In tiles.
    pub size: [i64; 2],
    /// In chunks.
    pub chunks: [i64; 2],
}

impl Stamp {
    /// The chunks that have changed: all of them when the map's size has.
    #[inline]
    pub fn update(&mut self, map: &TileMap) -> Vec<usize> {
        if self.hash == map.hash() {
            return Vec::new();
        }
        let (size, now) = ([map.width(), map.height()].map(i64::from), map.block_hashes());
        let changed = (0..now.len()).filter(|&at| size != self.size || now[at] != self.chunk_hashes[at]).collect();
        let chunks = size.map(|tiles| (tiles + SIDE - 1) / SIDE);
        *self = Self { hash: map.hash(), chunk_hashes: now.to_vec(), size, chunks };
        changed
    }

    #[inline]
    pub fn chunk_at(&self, [x, y]: [i64; 2]) -> Option<usize> {
        let inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y);
        inside.then(|| (y / SIDE * self.chunks[0] + x / SIDE) as usize)
    }

    /// A chunk's first tile.
    pub fn origin(&self, chunk: usize) -> [i64; 2] {
        [chunk as i64 % self.chunks[0] * SIDE, chunk as i64 / self.chunks[0] * SIDE]
    }

    /// `chunks`, and those up to `before` and `after` chunks from them along each axis.
    pub fn spread(&self, chunks: &[usize], before: [i64; 2], after: [i64; 2]) -> Vec<usize> {
        let mut near = Vec::new();
        for [x, y] in chunks.iter().map(|&chunk| self.origin(chunk)) {
            for down in -before[1]..=after[1] {
                near.extend(
                    (-before[0]..=after[0]).filter_map(|right| self.chunk_at([x + right * SIDE, y + down * SIDE])),
                );
            }
        }
        near.sort_unstable();
        near.dedup();
        near
    }
}
