//! Path search over a tile map, in integers. It knows nothing of who walks the paths.
//!
//! A [`Navigator`] is only a cache: every result, and every count of work, depends on the map and
//! the request alone, and never on earlier requests or on the order of the map's edits.

mod body;
mod grid;
mod ground;
mod mesh;
mod navigator;
mod nearby;
mod recent;
mod search;
mod taut;

use ludic_kernels::math::{isqrt, length};

pub use body::Body;
pub use grid::GridPath;
pub use ground::{Ground, Terrain};
pub use navigator::{Navigator, Path, Request, Status};
pub use nearby::Spot;

/// A place in pixels. Inside this crate it is the top-left corner of a body's box.
type Point = [i64; 2];

/// In sixteenths of a pixel.
#[inline]
fn distance(a: Point, b: Point) -> u64 {
    let [x, y] = [a[0] - b[0], a[1] - b[1]];
    // Any two places on a map are near enough for the square to fit in 64 bits.
    if x.abs() | y.abs() < 1 << 27 { isqrt(((x * x + y * y) << 8) as u64).into() } else { length(x, y) << 4 }
}
