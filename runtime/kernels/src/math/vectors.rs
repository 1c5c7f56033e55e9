//! Lengths, directions and headings of vectors in any unit.

use std::hint::select_unpredictable;

use super::{Fixed, half_degree_sine, isqrt, table};

/// The length, rounded down.
#[inline]
pub fn length(x: i64, y: i64) -> u64 {
    let square = u128::from(x.unsigned_abs()).pow(2) + u128::from(y.unsigned_abs()).pow(2);
    u64::try_from(square).map_or_else(|_| square.isqrt() as u64, |square| isqrt(square).into())
}

/// The direction, never longer than 1.0 and exactly that along an axis. Zero for zero.
#[inline]
pub fn normalize(x: i64, y: i64) -> [Fixed; 2] {
    let [run, rise] = magnified(x, y);
    let inverse = (1 << 62) / (u64::from(isqrt(run * run + rise * rise)) + 1);
    let part = |size: u64, signed: i64, other: i64| {
        let size = select_unpredictable(other == 0, Fixed::ONE.to_bits(), ((size * inverse) >> 46) as i32);
        Fixed::from_bits(size * signed.signum() as i32)
    };
    [part(run, x, y), part(rise, y, x)]
}

/// The unit vector at a heading in degrees, turning from +x towards +y.
#[inline]
pub fn from_degrees(degrees: i32) -> [Fixed; 2] {
    static SINES: [i32; 450] = table!(|degree| half_degree_sine(2 * degree, 16) as i32);
    let degree = degrees.rem_euclid(360) as usize;
    [SINES[degree + 90], SINES[degree]].map(Fixed::from_bits)
}

/// The nearest whole heading, from 0 to 359. Zero for zero.
#[inline]
pub fn degrees(x: i64, y: i64) -> i32 {
    let [run, rise] = magnified(x, y);
    let slope = ((run.min(rise) << 31) / run.max(rise).max(1)) as u32;
    let at_least = ROUGH_DEGREES[(slope >> 24) as usize];
    let octant = i32::from(at_least) + i32::from(slope > STEEPEST[usize::from(at_least)]);
    let quadrant = select_unpredictable(rise > run, 90 - octant, octant);
    let half = select_unpredictable(x < 0, 180 - quadrant, quadrant);
    select_unpredictable((y < 0) & (half != 0), 360 - half, half)
}

/// The steepest slope that rounds to each degree, with 31 bits of fraction.
static STEEPEST: [u32; 46] = table!(|degree| {
    let (sin, cos) = (half_degree_sine(2 * degree + 1, 60), half_degree_sine(2 * degree + 181, 60));
    (((sin as i128) << 31) / cos as i128) as u32
});

/// The degree of each 128th of slope. A 128th spans less than one degree.
static ROUGH_DEGREES: [u8; 129] = table!(|step| {
    let mut degree = 0;
    while (STEEPEST[degree] as usize) < step << 24 {
        degree += 1;
    }
    degree as u8
});

/// The sizes of both parts, scaled alike so that the larger has 31 bits.
#[inline]
fn magnified(x: i64, y: i64) -> [u64; 2] {
    let sizes = [x.unsigned_abs(), y.unsigned_abs()];
    let spare = (sizes[0] | sizes[1] | 1).leading_zeros();
    sizes.map(|size| size << spare >> 33)
}
