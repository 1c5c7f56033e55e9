//! What a searcher can see of a crowd.

use super::cone::Cone;
use super::horizon::horizon;
use super::nearest::Wanted;
use super::tree::Region;
use super::{Place, Search, square};
use crate::tiles::TileMap;

/// The parts of a [`Search`] that are tested one member at a time.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    search: &'a Search,
    /// The work wasted so far, and the waste at which to look for the horizon next.
    waste: usize,
    patience: usize,
    map: &'a TileMap,
    /// Empty when all are alike.
    scales: &'a [i32],
}

impl Search {
    /// The range for a member of this scale.
    #[inline(always)]
    pub(super) fn reach(&self, scale: i32) -> u64 {
        (self.range.max(0) as u64 * scale.max(0) as u64) >> 16
    }

    #[inline(always)]
    fn tile_of(&self, [x, y]: Place) -> Place {
        match self.tile {
            side if side & (side - 1) == 0 => [x >> side.trailing_zeros(), y >> side.trailing_zeros()],
            side => [x.div_euclid(side), y.div_euclid(side)],
        }
    }
}

impl<'a> Sight<'a> {
    #[inline(always)]
    pub fn new(search: &'a Search, map: &'a TileMap, scales: &'a [i32]) -> Self {
        Self { search, map, scales, waste: 0, patience: 512 }
    }

    #[inline(always)]
    fn sees(&self, place: Place) -> bool {
        self.map.line_of_sight(self.search.tile_of(self.search.at), self.search.tile_of(place), self.search.walls)
    }
}

impl Wanted for Sight<'_> {
    #[inline(always)]
    fn accepts(&self, place: Place, slot: u32, distance2: u128) -> bool {
        self.search.except != Some(slot)
            && self.scales.get(slot as usize).is_none_or(|&scale| distance2 <= square(self.search.reach(scale)))
            && (self.search.tile <= 0 || self.sees(place))
    }

    /// Looks for the horizon ever harder, at a cost in step with the waste so far.
    #[inline(always)]
    fn shorter_reach(&mut self, waste: usize) -> Option<u64> {
        self.waste += waste;
        if self.waste < self.patience || self.search.tile <= 0 || self.map.width() == 0 {
            return None;
        }
        self.patience = 2 * self.waste;
        let cone = Cone::new(self.search.facing, self.search.fov);
        let steps = horizon(self.map, self.search.tile_of(self.search.at), cone, self.search.walls, self.waste)?;
        self.patience = usize::MAX;
        // Half as much again covers the diagonal.
        Some(u64::from(steps) * self.search.tile as u64 * 3 / 2)
    }

    fn may_be_in(&self, region: &Region, distance2: u128) -> bool {
        let (min, max) = (region.window.min, region.window.max);
        (self.scales.is_empty() || distance2 <= square(self.search.reach(region.max_scale)))
            && (self.search.tile <= 0 || self.search.tile_of(min) != self.search.tile_of(max) || self.sees(min))
    }
}
