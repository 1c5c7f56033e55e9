//! The tile map, and lines, sight and 4-way searches over it.

mod blockers;
mod line;
mod patch;
mod search;

pub use blockers::Blockers;
pub use line::line;

/// A rectangle of glyphs, row-major. The default is "no map", where everything is open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TileMap {
    width: u32,
    height: u32,
    glyphs: Vec<u16>,
    /// The wrapping sum of every tile's [`tile_hash`], so that one write updates it in one step.
    content: u64,
    /// The same sum for each block.
    blocks: Vec<u64>,
    planes: blockers::Planes,
}

/// The one or two glyphs that block. A number that is no glyph, such as -1, matches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
pub struct Walls {
    pub wall: i32,
    pub also: i32,
}

impl Walls {
    /// Whether a tile that holds `glyph` blocks.
    #[inline]
    pub fn stop(self, glyph: u16) -> bool {
        (i32::from(glyph) == self.wall) | (i32::from(glyph) == self.also)
    }
}

impl TileMap {
    /// The most tiles along either side.
    pub const MAX_SIDE: u32 = 8192;
    /// The tiles along a side of the blocks that [`Self::block_hashes`] covers.
    pub const BLOCK: u32 = 32;

    /// A map filled with `glyph`. Sides are cut to [`Self::MAX_SIDE`]; a side of 0 gives no map.
    pub fn new(width: u32, height: u32, glyph: u16) -> Self {
        let tiles = width.min(Self::MAX_SIDE) * height.min(Self::MAX_SIDE);
        Self::from_glyphs(width, height, vec![glyph; tiles as usize])
    }

    /// A map of row-major `glyphs`, sized as by [`Self::new`]. Missing tiles are spaces.
    pub fn from_glyphs(width: u32, height: u32, mut glyphs: Vec<u16>) -> Self {
        if width == 0 || height == 0 {
            return Self::default();
        }
        let (width, height) = (width.min(Self::MAX_SIDE), height.min(Self::MAX_SIDE));
        glyphs.resize((width * height) as usize, SPACE);
        let across = width.div_ceil(Self::BLOCK) as usize;
        let mut blocks = vec![0u64; across * height.div_ceil(Self::BLOCK) as usize];
        for (y, row) in glyphs.chunks(width as usize).enumerate() {
            let sums = &mut blocks[y / Self::BLOCK as usize * across..];
            for (x, &glyph) in row.iter().enumerate() {
                let sum = &mut sums[x / Self::BLOCK as usize];
                *sum = sum.wrapping_add(tile_hash(y * width as usize + x, glyph));
            }
        }
        let content = blocks.iter().copied().fold(0, u64::wrapping_add);
        Self { width, height, glyphs, content, blocks, planes: Default::default() }
    }

    /// In tiles; 0 with no map.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// In tiles; 0 with no map.
    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Every tile, row by row.
    #[inline]
    pub fn glyphs(&self) -> &[u16] {
        &self.glyphs
    }

    /// The glyph of a tile: -1 outside the map, and a space when there is no map.
    #[inline]
    pub fn get(&self, x: i32, y: i32) -> i32 {
        match self.offset([x, y]) {
            Some(at) => self.glyphs[at].into(),
            None if self.width == 0 => SPACE.into(),
            None => -1,
        }
    }

    /// Writes one tile. False when it is outside the map.
    pub fn set(&mut self, x: i32, y: i32, glyph: u16) -> bool {
        self.offset([x, y]).map(|at| self.write(at, glyph)).is_some()
    }

    /// Writes the part of a rectangle that is inside the map.
    pub fn fill_rect(&mut self, x: i32, y: i32, w: i32, h: i32, glyph: u16) {
        let clip = |start: i32, length: i32, side: u32| {
            let inside = |edge: i32| edge.clamp(0, side as i32) as usize;
            inside(start)..inside(start.saturating_add(length))
        };
        for row in clip(y, h, self.height) {
            for column in clip(x, w, self.width) {
                self.write(row * self.width as usize + column, glyph);
            }
        }
    }

    /// A hash of size and content, the same however they came about. 0 with no map.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.content ^ mix(u64::from(self.width) << 48 | u64::from(self.height) << 32)
    }

    /// A hash of each square of [`Self::BLOCK`] tiles, row by row: a cache compares them to find
    /// what has changed, whether by a write or by a rollback.
    #[inline]
    pub fn block_hashes(&self) -> &[u64] {
        &self.blocks
    }

    /// Whether a tile blocks. Outside a map is wall; with no map, everything is open.
    #[inline]
    pub fn blocked(&self, x: i32, y: i32, walls: Walls) -> bool {
        self.offset([x, y]).map_or(self.width != 0, |at| walls.stop(self.glyphs[at]))
    }

    #[inline]
    fn offset(&self, [x, y]: [i32; 2]) -> Option<usize> {
        let (x, y) = (x as u32, y as u32);
        (x < self.width && y < self.height).then(|| (y * self.width + x) as usize)
    }

    fn write(&mut self, at: usize, glyph: u16) {
        let old = std::mem::replace(&mut self.glyphs[at], glyph);
        let change = tile_hash(at, glyph).wrapping_sub(tile_hash(at, old));
        self.content = self.content.wrapping_add(change);
        let (x, y) = (at as u32 % self.width, at as u32 / self.width);
        let block = &mut self.blocks[(y / Self::BLOCK * self.width.div_ceil(Self::BLOCK) + x / Self::BLOCK) as usize];
        *block = block.wrapping_add(change);
        self.update_planes(x, y, glyph);
    }
}

const SPACE: u16 = b' ' as u16;

fn tile_hash(at: usize, glyph: u16) -> u64 {
    mix((at as u64 + 1) << 16 | u64::from(glyph))
}

/// SplitMix64's finaliser: a one-to-one scramble that keeps 0.
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
