//! Trigonometry and powers.

use ludic_kernels::math::{self, Fixed};

use crate::fault::Outcome;

super::natives! {
    /// The sine of an angle in radians.
    [] fn sin in Math(_, x: Fixed) -> Fixed {
        Ok(math::sin(x))
    }

    /// The cosine of an angle in radians.
    [] fn cos in Math(_, x: Fixed) -> Fixed {
        Ok(math::cos(x))
    }

    /// The tangent of an angle in radians.
    [] fn tan in Math(_, x: Fixed) -> Fixed {
        defined(math::tan(x), || format!("`fixed` overflow in `Math.tan({x})`"))
    }

    /// In radians, for `x` from -1 to 1.
    [] fn asin in Math(_, x: Fixed) -> Fixed {
        defined(math::asin(x), || format!("`Math.asin` takes a number from -1 to 1, not {x}"))
    }

    /// In radians, for `x` from -1 to 1.
    [] fn acos in Math(_, x: Fixed) -> Fixed {
        defined(math::acos(x), || format!("`Math.acos` takes a number from -1 to 1, not {x}"))
    }

    /// The angle of the point `x`, `y` in radians, from -π to π.
    [] fn atan2 in Math(_, y: Fixed, x: Fixed) -> Fixed {
        Ok(math::atan2(y, x))
    }

    /// e to the power `x`.
    [] fn exp in Math(_, x: Fixed) -> Fixed {
        defined(math::exp(x), || format!("`fixed` overflow in `Math.exp({x})`"))
    }

    /// The natural logarithm.
    [] fn log in Math(context, x: Fixed) -> Fixed {
        context.charge(200)?;
        defined(math::log(x), || format!("`Math.log` takes a number above 0, not {x}"))
    }

    /// `base` to the power `exponent`.
    [] fn pow in Math(context, base: Fixed, exponent: Fixed) -> Fixed {
        context.charge(400)?;
        defined(math::pow(base, exponent), || format!("`Math.pow({base}, {exponent})` has no value, or would overflow a `fixed`"))
    }

    /// The unit vector at a heading in degrees: 0 is +x and 90 is +y.
    [] fn from_degrees in Vector(_, degrees: i32) -> [Fixed; 2] {
        Ok(math::from_degrees(degrees))
    }

    /// The nearest whole heading of a vector, in degrees from 0 to 359.
    [] fn degrees in Vector(_, v: [Fixed; 2]) -> i32 {
        Ok(math::degrees(v[0].to_bits().into(), v[1].to_bits().into()))
    }

    /// The nearest whole heading from one point to another, in degrees from 0 to 359.
    [] fn heading in IVec2(_, from: [i32; 2], to: [i32; 2]) -> i32 {
        Ok(math::degrees(i64::from(to[0]) - i64::from(from[0]), i64::from(to[1]) - i64::from(from[1])))
    }
}

fn defined(value: Option<Fixed>, message: impl FnOnce() -> String) -> Outcome<Fixed> {
    value.ok_or_else(|| message().into())
}
