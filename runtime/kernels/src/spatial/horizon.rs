//! How far one can see at all. Without this bound, a search with long sight that is shut in by
//! walls would test its line of sight to everyone in the world.

use super::Place;
use super::cone::Cone;
use super::grid::Window;
use crate::tiles::{TileMap, Walls};

/// A number of steps that no line of sight from the tile `from` to a point in `cone` reaches. `None`
/// if finding one would take more than `budget` looks at the map.
pub fn horizon(map: &TileMap, from: Place, cone: Cone, walls: Walls, mut budget: usize) -> Option<u32> {
    if map.blocked(from[0], from[1], walls) {
        return Some(0);
    }
    let mut farthest = NEAR as u32;
    for ahead in [[1, 0], [0, 1], [-1, 0], [0, -1]] {
        let Some([low, high]) = slopes_in(cone, ahead) else { continue };
        let mut quarter = Quarter { map, walls, from, ahead, budget: &mut budget };
        farthest = farthest.max(quarter.ends(1, low, high)?);
    }
    Some(farthest)
}

/// The least and greatest slopes around `ahead` that a line of at least `NEAR` steps to a point in
/// the cone can have. Such a line is within a tile of the way to the point.
fn slopes_in(cone: Cone, [dx, dy]: Place) -> Option<[Slope; 2]> {
    let is_in =
        |&aside: &i32| cone.touches([0, 0], Window::around([NEAR * dx + aside * dy, NEAR * dy + aside * dx], 2));
    let mut asides = (1 - NEAR..NEAR).step_by(2).filter(is_in);
    let first = asides.next()?;
    Some([[first - 1, NEAR], [asides.next_back().unwrap_or(first) + 1, NEAR]])
}

/// Within this many steps, a line of tiles may stray far from the cone.
const NEAR: i32 = 16;

/// Bounds the stack.
const MAX_STEPS: i32 = 512;

/// A numerator and a positive denominator.
type Slope = [i32; 2];

/// The lines within 45° of one direction. After `n` steps, each is on the tile nearest `n · slope`.
struct Quarter<'a> {
    map: &'a TileMap,
    walls: Walls,
    from: Place,
    ahead: Place,
    budget: &'a mut usize,
}

impl Quarter<'_> {
    /// The step by which every line with a slope from `low` to `high` has met a wall.
    fn ends(&mut self, step: i32, low: Slope, high: Slope) -> Option<u32> {
        // A line that passes midway between two tiles may take either.
        let first = -(low[1] - 2 * step * low[0]).div_euclid(2 * low[1]);
        let last = (2 * step * high[0] + high[1]).div_euclid(2 * high[1]);
        *self.budget = self.budget.checked_sub((last - first + 1) as usize).filter(|_| step < MAX_STEPS)?;
        let (mut end, mut gap) = (step as u32, first);
        for aside in first..=last + 1 {
            if aside > last || self.blocked(step, aside) {
                if gap < aside {
                    let low = if gap == first { low } else { [2 * gap - 1, 2 * step] };
                    let high = if aside > last { high } else { [2 * aside - 1, 2 * step] };
                    end = end.max(self.ends(step + 1, low, high)?);
                }
                gap = aside + 1;
            }
        }
        Some(end)
    }

    fn blocked(&self, step: i32, aside: i32) -> bool {
        let ([x, y], [dx, dy]) = (self.from, self.ahead);
        self.map.blocked(x.wrapping_add(step * dx + aside * dy), y.wrapping_add(step * dy + aside * dx), self.walls)
    }
}
