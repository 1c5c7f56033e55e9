//! Neighbour searches and sums over points that are keyed by slot.
//!
//! Everything rests on one structure, a hashed `grid` that a counting sort fills. A short search may
//! end in a `sift`. Any other starts with a `glance`, widens in `points`, and turns to a `tree` where
//! a grid is slow. A sum goes member by member in `neighbours`, or 64 at once in `sweep`. Which of
//! them answers never changes the answer.

mod columns;
mod cone;
mod crowd;
mod flocks;
mod glance;
mod grid;
mod horizon;
mod index;
mod lanes;
mod level;
mod nearest;
mod neighbours;
mod points;
mod pushes;
mod sift;
mod sight;
mod sort;
mod sweep;
mod tree;

use crate::prefetch;
pub use crowd::{Crowd, Members, Search};
pub use index::Index;
pub use level::{SimdLevel, UnknownLevel, simd_levels};

/// A position in pixels.
type Place = [i32; 2];

/// The square of a distance, which can need 65 bits.
#[inline(always)]
fn distance2(a: Place, b: Place) -> u128 {
    let (dx, dy) = (i64::from(a[0]) - i64::from(b[0]), i64::from(a[1]) - i64::from(b[1]));
    u128::from(dx.wrapping_mul(dx) as u64) + u128::from(dy.wrapping_mul(dy) as u64)
}

#[inline(always)]
fn square(length: u64) -> u128 {
    u128::from(length) * u128::from(length)
}

/// The positions of the set bits, ascending.
#[inline(always)]
fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then_some(word.trailing_zeros() as usize % 64);
        word &= word.wrapping_sub(1);
        bit
    })
}
