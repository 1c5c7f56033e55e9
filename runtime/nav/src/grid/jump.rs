//! Jump point search (Harabor and Grastien), with diagonal steps folded into the jump after them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::bits::{Grid, WAYS};
use super::{GridPath, steps};

/// Its lists are kept only to save allocating them.
#[derive(Default)]
pub struct JumpSearch {
    /// By tile. An entry counts only if that node names the tile, so none is ever wiped.
    slots: Vec<u32>,
    nodes: Vec<Node>,
    /// An estimate above the complement of a node's index: of two equals, the later goes first.
    open: BinaryHeap<Reverse<u64>>,
    width: usize,
    goal: [i32; 2],
}

#[derive(Clone, Copy)]
struct Node {
    cost: u64,
    parent: u32,
    tile: [u16; 2],
    /// Bit `way` to go straight that way, bit `4 + way` to go between it and the next.
    /// Zero once that is done.
    exits: u8,
}

/// Their ratio is so near √2 that it misorders no two paths within 2,378 diagonals of each other.
const STRAIGHT: u64 = 2378;
const DIAGONAL: u64 = 3363;
const INDEX_BITS: u32 = 26;
const INDEX_MASK: u64 = (1 << INDEX_BITS) - 1;

impl JumpSearch {
    /// Both ends must be open tiles.
    pub fn run(&mut self, grid: &Grid, from: [i32; 2], to: [i32; 2]) -> Option<GridPath> {
        let [width, height] = grid.size();
        if self.slots.len() < width * height {
            self.slots = vec![0; width * height];
        }
        self.nodes.clear();
        self.open.clear();
        (self.width, self.goal) = (width, to);
        self.offer(from, 0, 0, u8::MAX);
        loop {
            let index = (!self.open.pop()?.0 & INDEX_MASK) as u32;
            let node = &mut self.nodes[index as usize];
            let (tile, cost, exits) = (node.tile.map(i32::from), node.cost, std::mem::take(&mut node.exits));
            if tile == to {
                return Some(self.path(index));
            }
            let mut left = exits;
            while left != 0 {
                let exit = left.trailing_zeros() as usize;
                left &= left - 1;
                if exit < 4 {
                    self.straight(grid, tile, exit, index, cost);
                } else {
                    self.slant(grid, tile, exit % 4, index, cost);
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        4 * self.slots.len() + size_of::<Node>() * self.nodes.capacity() + 8 * self.open.capacity()
    }

    #[inline(always)]
    fn straight(&mut self, grid: &Grid, from: [i32; 2], way: usize, parent: u32, cost: u64) {
        let [x, y] = WAYS[way];
        let run = grid.run(from, way);
        let left = [self.goal[0] - from[0], self.goal[1] - from[1]];
        let ahead = left[0] * x + left[1] * y;
        if left[0] * y == left[1] * x && (0..=run.tiles).contains(&ahead) {
            self.offer(self.goal, parent, cost + ahead as u64 * STRAIGHT, 0);
        } else if run.openings != 0 {
            let (next, last) = ((way + 1) % 4, (way + 3) % 4);
            let exits =
                (1 << way) | ((run.openings & 1) * (1 << next | 16 << way)) | ((run.openings >> 1) * (17 << last));
            self.offer(
                [from[0] + x * run.tiles, from[1] + y * run.tiles],
                parent,
                cost + run.tiles as u64 * STRAIGHT,
                exits,
            );
        }
    }

    #[inline]
    fn slant(&mut self, grid: &Grid, mut at: [i32; 2], way: usize, parent: u32, mut cost: u64) {
        let next = (way + 1) % 4;
        while grid.can_slant(at, way) {
            at = [0, 1].map(|axis| at[axis] + WAYS[way][axis] + WAYS[next][axis]);
            cost += DIAGONAL;
            self.straight(grid, at, way, parent, cost);
            self.straight(grid, at, next, parent, cost);
        }
    }

    #[inline]
    fn offer(&mut self, at: [i32; 2], parent: u32, cost: u64, exits: u8) {
        let node = Node { cost, parent, tile: at.map(|tile| tile as u16), exits };
        let slot = &mut self.slots[at[1] as usize * self.width + at[0] as usize];
        match self.nodes.get_mut(*slot as usize).filter(|old| old.tile == node.tile) {
            Some(old) if old.cost <= cost => return,
            Some(old) => *old = node,
            None => {
                *slot = self.nodes.len() as u32;
                self.nodes.push(node);
            }
        }
        let [straight, diagonal] = steps(at, self.goal);
        let estimate = cost + straight * STRAIGHT + diagonal * DIAGONAL;
        self.open.push(Reverse(estimate << INDEX_BITS | (!u64::from(*slot) & INDEX_MASK)));
    }

    fn path(&self, last: u32) -> GridPath {
        let back = |&index: &u32| (index != 0).then(|| self.nodes[index as usize].parent);
        let tile = |index: u32| self.nodes[index as usize].tile.map(i32::from);
        let mut waypoints: Vec<_> = std::iter::successors(Some(last), back).map(tile).collect();
        waypoints.reverse();
        GridPath::through(waypoints, self.nodes.len())
    }
}
