//! 4-way flood fill and shortest paths.

use std::cell::RefCell;

use super::{TileMap, Walls};

impl TileMap {
    /// The most steps in a path when there is no map to bound it.
    pub const MAX_OPEN_PATH: u64 = 1 << 20;

    /// Every open tile that 4-way steps reach from `from`, nearest first. Empty with no map.
    pub fn flood(&self, from: [i32; 2], walls: Walls) -> Vec<[i32; 2]> {
        self.explore(walls, |trail| {
            trail.enter(from, 0);
            let mut next = 0;
            while let Some(&tile) = trail.entered.get(next) {
                next += 1;
                for way in 0..4 {
                    trail.enter(step(tile, way), way);
                }
            }
            trail.entered.clone()
        })
    }

    /// A shortest 4-way path with both ends, empty when there is none, and the tiles expanded.
    /// With no map the path hugs the straight line, and is empty past [`Self::MAX_OPEN_PATH`].
    pub fn a_star(&self, from: [i32; 2], to: [i32; 2], walls: Walls) -> (Vec<[i32; 2]>, u64) {
        if self.width == 0 {
            let path = open_path(from, to);
            let expanded = path.len() as u64;
            return (path, expanded);
        }
        if self.blocked(to[0], to[1], walls) {
            return (Vec::new(), 0);
        }
        self.explore(walls, |trail| {
            let path = if trail.search(from, to) { trail.path(from, to) } else { Vec::new() };
            (path, trail.entered.len() as u64)
        })
    }

    fn explore<T>(&self, walls: Walls, work: impl FnOnce(&mut Trail) -> T) -> T {
        MARKS.with_borrow_mut(|marks| {
            if marks.len() < self.glyphs.len() {
                *marks = vec![UNSEEN; self.glyphs.len()];
            }
            work(&mut Trail { map: self, walls, marks, entered: Vec::new() })
        })
    }
}

/// Opposite ways differ in their lowest bit.
const WAYS: [[i32; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];
const UNSEEN: u8 = 0;

thread_local! {
    /// For each tile, 1 + the way it was entered by. All [`UNSEEN`] between searches.
    static MARKS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The tiles one search has entered. It wipes only those, so its cost ignores the map's size.
struct Trail<'a> {
    map: &'a TileMap,
    walls: Walls,
    marks: &'a mut [u8],
    entered: Vec<[i32; 2]>,
}

impl Trail<'_> {
    /// A step keeps the estimated length or adds 2 to it, so two stacks do the work of a heap.
    fn search(&mut self, from: [i32; 2], to: [i32; 2]) -> bool {
        let (mut best, mut longer) = (vec![(from, 0)], Vec::new());
        while !best.is_empty() {
            while let Some((tile, way)) = best.pop() {
                if !self.enter(tile, way) {
                    continue;
                }
                if tile == to {
                    return true;
                }
                let left = [to[0] - tile[0], to[1] - tile[1]];
                // The axis with more to go is pushed last and so tried first.
                let ways = if left[0].abs() >= left[1].abs() { [2, 3, 0, 1] } else { [0, 1, 2, 3] };
                for way in ways {
                    let next = step(tile, way);
                    if self.fresh(next).is_some() {
                        let [x, y] = WAYS[usize::from(way)];
                        let nearer = x * left[0] + y * left[1] > 0;
                        if nearer { &mut best } else { &mut longer }.push((next, way));
                    }
                }
            }
            std::mem::swap(&mut best, &mut longer);
        }
        false
    }

    fn path(&self, from: [i32; 2], to: [i32; 2]) -> Vec<[i32; 2]> {
        let back = |&tile: &[i32; 2]| {
            let at = self.map.offset(tile).filter(|_| tile != from)?;
            Some(step(tile, (self.marks[at] - 1) ^ 1))
        };
        let mut path: Vec<_> = std::iter::successors(Some(to), back).collect();
        path.reverse();
        path
    }

    fn fresh(&self, tile: [i32; 2]) -> Option<usize> {
        let at = self.map.offset(tile)?;
        (self.marks[at] == UNSEEN && !self.walls.stop(self.map.glyphs[at])).then_some(at)
    }

    fn enter(&mut self, tile: [i32; 2], way: u8) -> bool {
        let Some(at) = self.fresh(tile) else { return false };
        self.marks[at] = way + 1;
        self.entered.push(tile);
        true
    }
}

impl Drop for Trail<'_> {
    fn drop(&mut self) {
        for at in self.entered.iter().filter_map(|&tile| self.map.offset(tile)) {
            self.marks[at] = UNSEEN;
        }
    }
}

fn step([x, y]: [i32; 2], way: u8) -> [i32; 2] {
    let [dx, dy] = WAYS[usize::from(way)];
    [x + dx, y + dy]
}

/// The straight line, with a corner put into each diagonal step.
fn open_path(from: [i32; 2], to: [i32; 2]) -> Vec<[i32; 2]> {
    let steps = u64::from(from[0].abs_diff(to[0])) + u64::from(from[1].abs_diff(to[1]));
    if steps > TileMap::MAX_OPEN_PATH {
        return Vec::new();
    }
    let mut path = Vec::with_capacity(steps as usize + 1);
    let mut last = from;
    for tile in super::line(from, to) {
        if tile[0] != last[0] && tile[1] != last[1] {
            path.push([tile[0], last[1]]);
        }
        path.push(tile);
        last = tile;
    }
    path
}
