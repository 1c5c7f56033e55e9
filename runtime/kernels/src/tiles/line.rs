//! Straight lines of tiles, and sight along them.

use super::{TileMap, Walls};

/// The 8-way line of tiles from `from` to `to`, both included. Swapping the ends gives the same
/// tiles in reverse. It is lazy, and its `size_hint` is exact.
pub fn line(from: [i32; 2], to: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    let mut walk = Walk::new(from, to);
    let mut at = from;
    (0..walk.long + 1).map(move |_| {
        let here = at;
        let sidestep = i32::from(walk.sidesteps());
        at = [0, 1].map(|axis| at[axis].wrapping_add(walk.ahead[axis] + walk.aside[axis] * sidestep));
        here
    })
}

impl TileMap {
    /// [`Self::line_of_sight`], a tile at a time.
    pub fn walk_is_clear(&self, from: [i32; 2], to: [i32; 2], walls: Walls) -> bool {
        let (Some(mut at), Some(_)) = (self.offset(from), self.offset(to)) else {
            return self.width == 0;
        };
        let mut walk = Walk::new(from, to);
        let stride = |[x, y]: [i32; 2]| (y * self.width as i32 + x) as isize;
        let (ahead, aside) = (stride(walk.ahead), stride(walk.aside));
        let stops = |at: usize| walls.stop(self.glyphs[at]);
        let mut hidden = stops(at);
        // Sidesteps and walls are both hard to predict, so a run of steps shares one branch.
        for step in 0..walk.long {
            let aside = aside * isize::from(walk.sidesteps());
            let (front, side) = (at.wrapping_add_signed(ahead), at.wrapping_add_signed(aside));
            at = front.wrapping_add_signed(aside);
            hidden |= stops(at) | (stops(front) & stops(side));
            if step % 8 == 7 && hidden {
                break;
            }
        }
        !hidden
    }
}

/// Bresenham's walk: one step `ahead` each time, and now and then one `aside` with it.
struct Walk {
    ahead: [i32; 2],
    aside: [i32; 2],
    long: i64,
    short: i64,
    error: i64,
}

impl Walk {
    #[inline]
    fn new(from: [i32; 2], to: [i32; 2]) -> Self {
        let [dx, dy] = [0, 1].map(|axis| i64::from(to[axis]) - i64::from(from[axis]));
        let (along_x, along_y) = ([dx.signum() as i32, 0], [0, dy.signum() as i32]);
        let (ahead, aside, long, short) = std::hint::select_unpredictable(
            dx.abs() >= dy.abs(),
            (along_x, along_y, dx, dy),
            (along_y, along_x, dy, dx),
        );
        // A tie goes to the lower coordinate whichever way the walk runs, which makes it symmetric.
        let error = -long.abs() - i64::from(short > 0);
        Self { ahead, aside, long: long.abs(), short: short.abs(), error }
    }

    /// Takes a step, and tells whether it also goes aside.
    #[inline]
    fn sidesteps(&mut self) -> bool {
        self.error += 2 * self.short;
        let sidestep = self.error >= 0;
        self.error -= 2 * self.long * i64::from(sidestep);
        sidestep
    }
}
