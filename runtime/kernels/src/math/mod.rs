//! Fixed-point maths. Results come from integers alone, so they are the same on every machine.

mod exponential;
mod trigonometry;
mod vectors;

pub use exponential::{exp, log, pow};
pub(crate) use trigonometry::half_degree_sine;
pub use trigonometry::{acos, asin, atan2, cos, sin, tan};
pub use vectors::{degrees, from_degrees, length, normalize};

/// Q16.16, the language's `fixed`.
pub type Fixed = fixed::types::I16F16;

/// The square root, rounded down. `None` below zero.
#[inline]
pub fn sqrt(x: Fixed) -> Option<Fixed> {
    let bits = u64::try_from(x.to_bits()).ok()?;
    Some(Fixed::from_bits(isqrt(bits << 16) as i32))
}

/// The square root, rounded down.
#[inline]
pub fn isqrt(n: u64) -> u32 {
    // The hardware's root is off by one at most, and integers settle which way.
    let guess = u64::from((n as f64).sqrt() as u32);
    let square = guess * guess;
    (guess + u64::from(square + 2 * guess < n) - u64::from(square > n)) as u32
}

/// Series are summed with 62 bits of fraction, which leaves room for values below 2.
const ONE: i64 = 1 << 62;

const fn times(a: i64, b: i64) -> i64 {
    ((a as i128 * b as i128) >> 62) as i64
}

/// Drops the lowest `bits` bits, rounding to nearest.
const fn round_off(value: i64, bits: u32) -> i64 {
    ((value >> (bits - 1)) + 1) >> 1
}

/// An array worked out at compile time from each entry's index.
macro_rules! table {
    (|$index:ident| $entry:expr) => {{
        let mut entries = [const {
            let $index = 0usize;
            $entry
        }; _];
        let mut $index = 1;
        while $index < entries.len() {
            entries[$index] = $entry;
            $index += 1;
        }
        entries
    }};
}
pub(crate) use table;

const fn inverse_factorial(n: usize) -> i64 {
    if n == 0 { ONE } else { inverse_factorial(n - 1) / n as i64 }
}
