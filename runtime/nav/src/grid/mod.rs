//! Shortest 8-way paths of tiles, by jump point search over rows of bits.

mod bits;
mod jump;

pub use bits::Grid;
pub use jump::JumpSearch;

/// A path of tiles that goes from each waypoint to the next diagonally first, then straight.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GridPath {
    waypoints: Vec<[i32; 2]>,
    work: usize,
}

impl GridPath {
    /// How many straight and how many diagonal steps it takes.
    pub fn steps(&self) -> [u64; 2] {
        let legs = self.waypoints.windows(2).map(|leg| steps(leg[0], leg[1]));
        legs.fold([0, 0], |total, leg| [total[0] + leg[0], total[1] + leg[1]])
    }

    /// In 65,536ths of a tile, rounded to nearest.
    pub fn length(&self) -> u64 {
        let [straight, diagonal] = self.steps();
        // Twice the length of the diagonals, as a root, so that rounding happens once.
        let doubled = ((8 * u128::from(diagonal).pow(2)) << 32).isqrt() as u64;
        (straight << 16) + doubled.div_ceil(2)
    }

    /// Every tile, both ends included.
    pub fn tiles(&self) -> impl Iterator<Item = [i32; 2]> {
        let legs = self.waypoints.windows(2).flat_map(|leg| {
            let toward = |at: &[i32; 2]| {
                (*at != leg[1]).then(|| [0, 1].map(|axis| at[axis] + leg[1][axis].cmp(&at[axis]) as i32))
            };
            std::iter::successors(Some(leg[0]), toward).skip(1)
        });
        self.waypoints.first().copied().into_iter().chain(legs)
    }

    /// The jump points that the search met.
    pub fn work(&self) -> usize {
        self.work
    }

    pub(crate) fn through(waypoints: impl Into<Vec<[i32; 2]>>, work: usize) -> Self {
        Self { waypoints: waypoints.into(), work }
    }
}

/// The straight and diagonal steps between two tiles on open ground.
#[inline]
fn steps(a: [i32; 2], b: [i32; 2]) -> [u64; 2] {
    let [x, y] = [0, 1].map(|axis| u64::from(a[axis].abs_diff(b[axis])));
    [x.abs_diff(y), x.min(y)]
}
