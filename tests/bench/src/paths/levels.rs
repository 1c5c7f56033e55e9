//! The three kinds of map, from fixed seeds.

use fastrand::Rng;

pub type Tile = [i32; 2];
pub const SIDE: i32 = 512;

pub struct Level {
    open: Vec<bool>,
}

impl Level {
    /// Rooms of 16 tiles, with a door of two in each wall.
    pub fn rooms() -> Self {
        let (mut level, mut rng) = (Self::of(|[x, y]| x % 16 != 0 && y % 16 != 0), Rng::with_seed(1));
        for line in (16..SIDE).step_by(16) {
            for room in (0..SIDE).step_by(16) {
                level.carve([line, room + rng.i32(1..15)], [1, 2]);
                level.carve([room + rng.i32(1..15), line], [2, 1]);
            }
        }
        level
    }

    /// One way between any two places, along corridors three tiles wide.
    pub fn maze() -> Self {
        let (mut level, mut rng) = (Self::of(|_| false), Rng::with_seed(2));
        let mut trail = vec![[1, 1]];
        while let Some(&[x, y]) = trail.last() {
            let around = [[x + 4, y], [x - 4, y], [x, y + 4], [x, y - 4]].into_iter();
            let fresh = around.filter(|&cell| cell.iter().all(|at| (0..SIDE).contains(at)) && !level.is_open(cell));
            match rng.choice(fresh.collect::<Vec<_>>()) {
                Some([to_x, to_y]) => {
                    level.carve([x.min(to_x), y.min(to_y)], [(x - to_x).abs() + 3, (y - to_y).abs() + 3]);
                    trail.push([to_x, to_y]);
                }
                None => drop(trail.pop()),
            }
        }
        level
    }

    pub fn scattered() -> Self {
        let mut rng = Rng::with_seed(3);
        Self::of(|_| rng.u32(..5) != 0)
    }

    #[inline]
    pub fn is_open(&self, [x, y]: Tile) -> bool {
        (0..SIDE).contains(&x) && (0..SIDE).contains(&y) && self.open[(y * SIDE + x) as usize]
    }

    /// Open tiles that are at least a side of the map apart, along the axes.
    pub fn far_pairs(&self) -> impl Iterator<Item = [Tile; 2]> {
        let mut rng = Rng::with_seed(4);
        let pairs = std::iter::repeat_with(move || [(); 2].map(|()| [rng.i32(0..SIDE), rng.i32(0..SIDE)]));
        pairs.filter(|&[a, b]| self.is_open(a) && self.is_open(b) && (a[0] - b[0]).abs() + (a[1] - b[1]).abs() >= SIDE)
    }

    /// As a map file.
    pub fn text(&self) -> String {
        let rows = self.open.chunks(SIDE as usize);
        rows.flat_map(|row| row.iter().map(|&open| if open { '.' } else { '#' }).chain(['\n'])).collect()
    }

    fn of(is_open: impl FnMut(Tile) -> bool) -> Self {
        Self { open: (0..SIDE * SIDE).map(|at| [at % SIDE, at / SIDE]).map(is_open).collect() }
    }

    fn carve(&mut self, [left, top]: Tile, [width, height]: Tile) {
        for y in top..top + height {
            self.open[(y * SIDE + left) as usize..][..width as usize].fill(true);
        }
    }
}
