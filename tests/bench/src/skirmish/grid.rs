//! The Rust peers' spatial index: a uniform grid, counting-sorted each frame so that a row of cells is one slice.

use glam::Vec2;

/// Twice the separation radius, so that the commonest query reads two cells in each of two rows.
const CELL: f32 = 48.0;

#[derive(Clone, Copy, Default)]
pub struct Member {
    pub place: Vec2,
    pub faction: u8,
}

pub struct Grid {
    side: usize,
    /// Where each cell's members begin, and then where the last cell's end.
    starts: Vec<u32>,
    members: Vec<Member>,
    unsorted: Vec<(u32, Member)>,
}

impl Grid {
    pub fn new(pixels: i32) -> Self {
        let side = (pixels as f32 / CELL) as usize + 1;
        Self { side, starts: vec![0; side * side + 1], members: Vec::new(), unsorted: Vec::new() }
    }

    pub fn rebuild(&mut self, members: impl Iterator<Item = Member>) {
        self.starts.fill(0);
        self.unsorted.clear();
        for member in members {
            let cell = self.cell(member.place.y) * self.side + self.cell(member.place.x);
            self.starts[cell] += 1;
            self.unsorted.push((cell as u32, member));
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.members.resize(self.unsorted.len(), Member::default());
        for &(cell, member) in &self.unsorted {
            let start = &mut self.starts[cell as usize];
            *start -= 1;
            self.members[*start as usize] = member;
        }
    }

    /// Visits the members of every cell that the square of `radius` around `place` touches.
    #[inline]
    pub fn around(&self, place: Vec2, radius: f32, mut visit: impl FnMut(&Member)) {
        let (left, right) = (self.cell(place.x - radius), self.cell(place.x + radius) + 1);
        for row in self.cell(place.y - radius)..self.cell(place.y + radius) + 1 {
            let (first, end) = (self.starts[row * self.side + left], self.starts[row * self.side + right]);
            self.members[first as usize..end as usize].iter().for_each(&mut visit);
        }
    }

    fn cell(&self, pixel: f32) -> usize {
        ((pixel * (1.0 / CELL)) as u32 as usize).min(self.side - 1)
    }
}
