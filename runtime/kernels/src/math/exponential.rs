//! Exponentials, logarithms and powers, rounded to nearest.

use super::{Fixed, ONE, inverse_factorial, round_off, table, times};

/// e to the power `x`. `None` when that does not fit.
pub fn exp(x: Fixed) -> Option<Fixed> {
    narrow(exponential(i128::from(x.to_bits()) << 46)?)
}

/// The natural logarithm. `None` at zero and below.
pub fn log(x: Fixed) -> Option<Fixed> {
    (x > 0).then(|| Fixed::from_bits(round_off((logarithm(x) >> 32) as i64, 14) as i32))
}

/// `base` to the power `exponent`. `None` when that does not fit, for a negative power of zero,
/// and for a fractional power of a negative number.
pub fn pow(base: Fixed, exponent: Fixed) -> Option<Fixed> {
    if base == 0 {
        return (exponent >= 0).then(|| Fixed::from_num(exponent == 0));
    }
    if base < 0 && exponent.frac() != 0 {
        return None;
    }
    let size = exponential((logarithm(base) * i128::from(exponent.to_bits())) >> 16)?;
    let odd = exponent.to_bits() & Fixed::ONE.to_bits() != 0;
    narrow(if base < 0 && odd { -size } else { size })
}

const LN_2: i128 = 0x2c5c_85fd_f473_de6b;
const EXP_SERIES: [i64; 15] = table!(|term| inverse_factorial(term));
const ARTANH_SERIES: [i64; 17] = table!(|term| ONE / (2 * term as i64 + 1));

/// From 62 bits of fraction to 16. `None` from 65,536 up.
fn exponential(x: i128) -> Option<i64> {
    let doublings = x.div_euclid(LN_2);
    match doublings {
        ..-17 => Some(0),
        16.. => None,
        _ => {
            let rest = (x - doublings * LN_2) as i64;
            Some(round_off(polynomial(&EXP_SERIES, rest), (46 - doublings) as u32))
        }
    }
}

/// Of the size of `x`, which is not zero, with 62 bits of fraction.
fn logarithm(x: Fixed) -> i128 {
    let size = x.to_bits().unsigned_abs();
    let (power, size) = (size.ilog2(), i128::from(size));
    let ratio = (((size - (1 << power)) << 62) / (size + (1 << power))) as i64;
    let artanh = times(ratio, polynomial(&ARTANH_SERIES, times(ratio, ratio)));
    (i128::from(power) - 16) * LN_2 + 2 * i128::from(artanh)
}

fn polynomial(coefficients: &[i64], x: i64) -> i64 {
    coefficients.iter().rfold(0, |sum, coefficient| times(sum, x) + coefficient)
}

fn narrow(bits: i64) -> Option<Fixed> {
    i32::try_from(bits).ok().map(Fixed::from_bits)
}
