//! The navigation mesh: rectangles of even cost, and the links between those that touch.
//!
//! A mesh serves the bodies that span one number of tiles. Its cell (x, y) is open when the block
//! of that many tiles from (x, y) is, so a body is inside a rectangle exactly when it is clear of
//! the walls. Rectangles stay inside square chunks, and an edit rebuilds only the chunks near it.

mod chunk;
mod islands;
mod places;
mod stamp;

use ludic_kernels::tiles::TileMap;

use crate::ground::Ground;
use chunk::Chunk;
pub use chunk::{Link, Region};
pub use stamp::{SIDE, Stamp};

/// A region's chunk, then its index there. It depends on the map alone, so it can break ties.
pub type RegionId = u32;
pub const REGION_ID_BITS: u32 = 26;
const LOCAL_BITS: u32 = 10;
const NO_REGION: u16 = u16::MAX;

#[derive(Default)]
pub struct Mesh {
    stamp: Stamp,
    chunks: Vec<Chunk>,
    /// For each chunk, the regions in those before it; then the total.
    regions_before: Vec<u32>,
    islands: islands::Islands,
}

impl Mesh {
    /// Brings it up to date with `map`. Every call on one mesh must give the same `ground` and `span`.
    pub fn repair(&mut self, map: &TileMap, ground: &Ground, span: [i64; 2]) {
        let changed = self.stamp.update(map);
        if changed.is_empty() {
            return;
        }
        self.chunks.resize_with(map.block_hashes().len(), Chunk::default);
        let reach = span.map(|tiles| (tiles - 1 + SIDE - 1) / SIDE);
        let stale = self.stamp.spread(&changed, reach, [0, 0]);
        for &index in &stale {
            self.chunks[index] = Chunk::cut(map, ground, span, self.stamp.origin(index));
        }
        for index in self.stamp.spread(&stale, [1, 1], [1, 1]) {
            self.link(index);
        }
        self.regions_before = running_totals(self.chunks.iter().map(|chunk| chunk.regions.len()));
        self.islands = islands::Islands::of(&self.chunks);
    }

    /// The region that holds a cell, if it is open.
    #[inline]
    pub fn region_at(&self, [x, y]: [i64; 2]) -> Option<RegionId> {
        let chunk = self.stamp.chunk_at([x, y])?;
        let local = self.chunks[chunk].owners[(y % SIDE * SIDE + x % SIDE) as usize];
        (local != NO_REGION).then(|| join(chunk, local.into()))
    }

    #[inline]
    pub fn region(&self, id: RegionId) -> &Region {
        let (chunk, local) = split(id);
        &self.chunks[chunk].regions[local]
    }

    #[inline]
    pub fn links(&self, id: RegionId) -> &[Link] {
        let [first, end] = self.region(id).links;
        &self.chunks[split(id).0].links[first.into()..end.into()]
    }

    /// A number below [`Self::len`] that no other region has.
    #[inline]
    pub fn index(&self, id: RegionId) -> usize {
        let (chunk, local) = split(id);
        self.regions_before[chunk] as usize + local
    }

    pub fn len(&self) -> usize {
        self.regions_before.last().map_or(0, |&total| total as usize)
    }

    /// The same for two regions exactly when a path joins them.
    pub fn island(&self, id: RegionId) -> u32 {
        self.islands.of_patch(split(id).0, self.region(id).patch)
    }

    pub fn bytes(&self) -> usize {
        self.chunks.iter().map(Chunk::bytes).sum()
    }
}

#[inline]
fn join(chunk: usize, local: usize) -> RegionId {
    (chunk << LOCAL_BITS | local) as RegionId
}

#[inline]
fn split(id: RegionId) -> (usize, usize) {
    ((id >> LOCAL_BITS) as usize, (id % (1 << LOCAL_BITS)) as usize)
}

fn running_totals(counts: impl Iterator<Item = usize>) -> Vec<u32> {
    let totals = counts.scan(0, |total, count| {
        *total += count as u32;
        Some(*total)
    });
    std::iter::once(0).chain(totals).collect()
}
