//! The fixed-point functions against `f64` and wide integers.

use fastrand::Rng;
use ludic_kernels::math::{self, Fixed};

const ONE: f64 = 65536.0;

/// Numbers of every size and both signs, with the edges of the range.
fn samples(seed: u64) -> impl Iterator<Item = Fixed> {
    let mut rng = Rng::with_seed(seed);
    let edges = [0, 1, -1, 65_535, 65_536, -65_536, 65_537, 102_943, 102_944, i32::MAX, i32::MIN];
    edges.into_iter().chain((0..50_000).map(move |_| rng.i32(..) >> rng.u32(..32))).map(Fixed::from_bits)
}

/// `got` is within one unit of the last place, or absent just when `want` is no fixed.
#[track_caller]
fn agrees(got: Option<Fixed>, want: f64, input: impl std::fmt::Debug) {
    match got {
        Some(got) => assert!((f64::from(got.to_bits()) - want * ONE).abs() <= 1.0, "{input:?}: {got}, not {want}"),
        None => assert!(want.is_nan() || want.abs() * ONE >= f64::from(i32::MAX), "{input:?}: none, not {want}"),
    }
}

#[test]
fn trigonometry_is_within_one_unit() {
    for (x, y) in samples(1).zip(samples(2).skip(3)) {
        let real: f64 = x.to_num();
        agrees(Some(math::sin(x)), real.sin(), ("sin", x));
        agrees(Some(math::cos(x)), real.cos(), ("cos", x));
        agrees(math::tan(x), real.tan(), ("tan", x));
        agrees(math::asin(x), real.asin(), ("asin", x));
        agrees(math::acos(x), real.acos(), ("acos", x));
        agrees(Some(math::atan2(y, x)), y.to_num::<f64>().atan2(real), ("atan2", y, x));
    }
}

#[test]
fn exponentials_are_within_one_unit() {
    for (x, y) in samples(3).zip(samples(4).skip(3)) {
        let real: f64 = x.to_num();
        agrees(math::exp(x), real.exp(), ("exp", x));
        agrees(math::log(x), real.ln(), ("log", x));
        for exponent in [y, y.int()] {
            agrees(math::pow(x, exponent), real.powf(exponent.to_num()), ("pow", x, exponent));
        }
    }
}

#[test]
fn whole_powers_are_exact() {
    for (base, exponent, want) in [(2, 14, 16_384), (-3, 3, -27), (10, 4, 10_000), (7, 0, 1), (0, 0, 1)] {
        assert_eq!(math::pow(Fixed::from_num(base), Fixed::from_num(exponent)), Some(Fixed::from_num(want)));
    }
}

#[test]
fn roots_and_lengths_round_down_exactly() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..50_000 {
        let square = u64::from(rng.u32(..) >> rng.u32(..32)).pow(2);
        for n in [square.wrapping_sub(1), square, square + 1, rng.u64(..)] {
            assert_eq!(u64::from(math::isqrt(n)), n.isqrt(), "{n}");
        }
        let [x, y] = [(); 2].map(|()| rng.i64(..) >> rng.u32(..64));
        let square = u128::from(x.unsigned_abs()).pow(2) + u128::from(y.unsigned_abs()).pow(2);
        assert_eq!(u128::from(math::length(x, y)), square.isqrt());
    }
    for x in samples(6) {
        assert_eq!(math::sqrt(x), x.checked_sqrt());
    }
}

#[test]
fn directions_and_headings_match_the_real_ones() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..50_000 {
        let shift = rng.u32(..63);
        let [x, y] = [(); 2].map(|()| rng.i64(..) >> shift);
        let (direction, angle) = (math::normalize(x, y), (y as f64).atan2(x as f64));
        if (x, y) == (0, 0) {
            assert_eq!((direction, math::degrees(x, y)), ([Fixed::ZERO; 2], 0));
            continue;
        }
        for (got, want) in direction.into_iter().zip([angle.cos(), angle.sin()]) {
            assert!((f64::from(got.to_bits()) - want * ONE).abs() < 1.001, "{x}, {y}");
        }
        assert!(direction.iter().map(|part| i64::from(part.to_bits()).pow(2)).sum::<i64>() <= 1 << 32);
        let heading = math::degrees(x, y);
        let error = (f64::from(heading) - angle.to_degrees() + 180.0).rem_euclid(360.0) - 180.0;
        assert!((0..360).contains(&heading) && error.abs() < 0.50001, "{x}, {y}: {heading}");
    }
}

#[test]
fn every_heading_survives_a_round_trip() {
    for heading in -720..720 {
        let [x, y] = math::from_degrees(heading).map(|part| i64::from(part.to_bits()));
        assert_eq!(math::degrees(x, y), heading.rem_euclid(360));
    }
}
