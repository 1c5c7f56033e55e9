//! What each glyph means to a walker.

use ludic_kernels::tiles::{TileMap, Walls};

/// The glyphs that block, and those that cost more or less than open ground.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ground {
    pub(crate) walls: Walls,
    /// Only those that differ from [`EVEN`], sorted by glyph.
    costs: Vec<(u16, u16)>,
}

/// A kind of ground.
#[derive(Clone, Copy, Debug)]
pub struct Terrain {
    pub glyph: u16,
    /// What a pixel of it costs, in 256ths of a pixel of open ground.
    pub cost: u16,
    pub flags: u32,
}

pub const EVEN: u16 = 256;
pub const BLOCKED: u16 = u16::MAX;

impl Ground {
    /// Terrain with any of the flags in `avoid` blocks like a wall. List each glyph once.
    pub fn new(walls: Walls, terrain: impl IntoIterator<Item = Terrain>, avoid: u32) -> Self {
        let cost = |kind: Terrain| if kind.flags & avoid != 0 { BLOCKED } else { kind.cost.clamp(1, BLOCKED - 1) };
        let costs = terrain.into_iter().map(|kind| (kind.glyph, cost(kind)));
        let mut costs: Vec<_> = costs.filter(|entry| entry.1 != EVEN).collect();
        costs.sort_unstable();
        Self { walls, costs }
    }

    /// Ground that costs the same wherever there is no wall.
    pub fn even(walls: Walls) -> Self {
        Self { walls, costs: Vec::new() }
    }

    #[inline]
    pub(crate) fn cost(&self, glyph: u16) -> u16 {
        if self.walls.stop(glyph) {
            return BLOCKED;
        }
        self.costs.binary_search_by_key(&glyph, |entry| entry.0).map_or(EVEN, |at| self.costs[at].1)
    }

    /// A test of whether a tile of the map costs more than `limit`, which is at least the cheapest ground's cost.
    #[inline]
    pub(crate) fn dearer_than(&self, limit: u16, map: &TileMap) -> impl Fn([i64; 2]) -> bool + Copy {
        let blockers = self.is_even().then(|| map.blockers(self.walls));
        move |[x, y]| match blockers {
            Some(blockers) => blockers.has(x as u32, y as u32),
            None => self.cost(map.get(x as i32, y as i32) as u16) > limit,
        }
    }

    pub(crate) fn is_even(&self) -> bool {
        self.costs.is_empty()
    }

    pub(crate) fn cheapest(&self) -> u16 {
        self.costs.iter().map(|entry| entry.1).fold(EVEN, u16::min)
    }
}
