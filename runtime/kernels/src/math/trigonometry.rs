//! Trigonometry in radians, within one unit of the last place.

use super::{Fixed, ONE, inverse_factorial, isqrt, round_off, table, times};

/// The sine.
pub fn sin(x: Fixed) -> Fixed {
    Fixed::from_bits(round_off(sine(turns(x), ROUGH), 46) as i32)
}

/// The cosine.
pub fn cos(x: Fixed) -> Fixed {
    Fixed::from_bits(round_off(sine(turns(x).wrapping_add(QUARTER), ROUGH), 46) as i32)
}

/// The tangent. `None` so near a pole that it does not fit.
pub fn tan(x: Fixed) -> Option<Fixed> {
    let [sin, cos] = [0, QUARTER].map(|ahead| i128::from(sine(turns(x).wrapping_add(ahead), FINE)));
    let halves = (sin << 17).checked_div(cos)?;
    i32::try_from((halves + halves.signum()) / 2).ok().map(Fixed::from_bits)
}

/// The angle of the point (`x`, `y`), from -π to π; zero for the origin.
pub fn atan2(y: Fixed, x: Fixed) -> Fixed {
    angle(y.to_bits(), x.to_bits())
}

/// The arcsine. `None` outside -1 to 1.
pub fn asin(x: Fixed) -> Option<Fixed> {
    legs(x).map(|(given, other)| angle(given, other))
}

/// The arccosine. `None` outside -1 to 1.
pub fn acos(x: Fixed) -> Option<Fixed> {
    legs(x).map(|(given, other)| angle(other, given))
}

/// The sine of `halves` half degrees, with `bits` bits of fraction.
pub(crate) const fn half_degree_sine(halves: usize, bits: u32) -> i64 {
    round_off(sine((((halves as u128) << 64) / 720) as u64, FINE), 62 - bits)
}

const HALF_PI: i64 = 0x6487_ed51_10b4_611a;
/// Angles are reduced as fractions of a turn, of which 2^64 make a whole.
const QUARTER: u64 = 1 << 62;
/// Terms of the sine's series: enough for 16 bits, and for the tangent beside a pole.
const ROUGH: usize = 6;
const FINE: usize = 11;
const SINE_SERIES: [i64; FINE] = table!(|term| inverse_factorial(2 * term + 1));

/// The arctangent at each 256th from 0 to just past 1.
static ARCTANGENTS: [i32; 258] = table!(|step| round_off(arctangent(step as i128, 256), 32) as i32);

fn turns(radians: Fixed) -> u64 {
    /// 2^112 / 2π.
    const TURNS_PER_BIT: i128 = 0x28be_60db_9391_054a_7f09_d5f4_7d4d;
    (i128::from(radians.to_bits()).wrapping_mul(TURNS_PER_BIT) >> 64) as u64
}

#[inline]
const fn sine(turns: u64, terms: usize) -> i64 {
    let mirrored = turns.wrapping_add(QUARTER) > 2 * QUARTER;
    let quarters = if mirrored { (2 * QUARTER).wrapping_sub(turns) } else { turns };
    let x = times(quarters as i64, HALF_PI);
    // -x² passes -2, so each step multiplies by its half and doubles.
    let half_square = times(x, -x / 2);
    let (mut sum, mut term) = (0, terms);
    while term > 0 {
        term -= 1;
        sum = 2 * times(sum, half_square) + SINE_SERIES[term];
    }
    times(sum, x)
}

/// Euler's series, which gains a bit with every term.
const fn arctangent(y: i128, x: i128) -> i64 {
    let mut term = ONE as i128 * x * y / (x * x + y * y);
    let (mut sum, mut even) = (0, 2);
    while term > 0 {
        sum += term;
        term = term * even * y * y / ((even + 1) * (x * x + y * y));
        even += 2;
    }
    sum as i64
}

fn angle(y: i32, x: i32) -> Fixed {
    const RIGHT_ANGLE: i64 = HALF_PI >> 32;
    let (rise, run) = (i64::from(y).abs(), i64::from(x).abs());
    let slope = (rise.min(run) << 30) / rise.max(run).max(1);
    let [below, above] = [0, 1].map(|next| i64::from(ARCTANGENTS[(slope >> 22) as usize + next]));
    let octant = below + (((above - below) * (slope % (1 << 22))) >> 22);
    let quadrant = if rise > run { RIGHT_ANGLE - octant } else { octant };
    let half = round_off(if x < 0 { 2 * RIGHT_ANGLE - quadrant } else { quadrant }, 14) as i32;
    Fixed::from_bits(if y < 0 { -half } else { half })
}

/// Both legs of a right triangle whose hypotenuse is 1, with 30 bits of fraction.
fn legs(given: Fixed) -> Option<(i32, i32)> {
    let given = given.to_bits().checked_mul(1 << 14)?;
    let square = (1u64 << 60).checked_sub(u64::from(given.unsigned_abs()).pow(2))?;
    Some((given, isqrt(square) as i32))
}
