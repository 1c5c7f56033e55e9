//! A field of view, as two half-planes.

use fearless_simd::prelude::*;

use super::Place;
use super::grid::Window;
use crate::math::{half_degree_sine, table};

/// The directions within half a field of view of a facing. Its edges and its tip are inside.
#[derive(Clone, Copy)]
pub struct Cone {
    /// Both in half degrees.
    facing: usize,
    half_width: usize,
    /// The edges' inward normals.
    normals: [[i16; 2]; 2],
}

/// With 14 bits of fraction, for two and a quarter turns of half degrees.
static SINES: [i16; 1620] = table!(|halves| half_degree_sine(halves, 14) as i16);

/// The size of the shortest turn that equals each number of half degrees.
static TURNS: [u16; 1440] = table!(|halves| 360 - (halves % 720).abs_diff(360) as u16);

/// How far a cone reaches along a direction, by 360 plus the half degrees that this lies outside it.
static REACHES: [u16; 721] = table!(|halves| match halves {
    0..=361 => 1 << 14,
    // The extra 2 covers the rounding of this cosine and of the edges.
    362..540 => half_degree_sine(halves - 180, 14) as u16 + 2,
    _ => 2,
});

fn direction(halves: usize) -> [i16; 2] {
    [SINES[halves + 180], SINES[halves]]
}

impl Cone {
    pub const ALL_ROUND: Self = Self { facing: 0, half_width: 360, normals: [[0; 2]; 2] };

    #[inline(always)]
    pub fn new(facing: i32, fov: i32) -> Self {
        if fov >= 360 {
            return Self::ALL_ROUND;
        }
        let (facing, half_width) = (2 * facing.rem_euclid(360) as usize, fov.max(0) as usize);
        let ([x0, y0], [x1, y1]) = (direction(facing + 720 - half_width), direction(facing + half_width));
        Self { facing, half_width, normals: [[-y0, x0], [y1, -x1]] }
    }

    /// Whether the cone at `tip` may reach into `window`. Exact when that is one point.
    #[inline(always)]
    pub fn touches(&self, tip: Place, window: Window) -> bool {
        let faces = |normal: [i16; 2]| {
            let along = |axis: usize| {
                let farthest = if normal[axis] > 0 { window.max[axis] } else { window.min[axis] };
                (i64::from(farthest) - i64::from(tip[axis])) * i64::from(normal[axis])
            };
            along(0) + along(1) >= 0
        };
        let (first, second) = (faces(self.normals[0]), faces(self.normals[1]));
        if self.half_width > 180 {
            first | second
        } else {
            first & second && !self.is_ray() | faces(direction(self.facing))
        }
    }

    /// With no width the half-planes meet in a whole line, whose back half is outside.
    #[inline(always)]
    pub fn is_ray(&self) -> bool {
        self.half_width == 0
    }

    /// Negative in the lanes whose offsets the half-planes rule out.
    #[inline(always)]
    pub fn excludes<S: Simd, Pairs, Lanes>(&self, simd: S, pairs: Pairs) -> Lanes
    where
        Pairs: SimdIntWiden<S, Element = i16, Widened = Lanes>,
        Lanes: SimdInt<S, Element = i32, ByteVector = Pairs::ByteVector>,
    {
        let first = pairs.pairwise_dot_product(Lanes::splat(simd, bytemuck::cast(self.normals[0])).bitcast::<Pairs>());
        let second = pairs.pairwise_dot_product(Lanes::splat(simd, bytemuck::cast(self.normals[1])).bitcast::<Pairs>());
        if self.half_width > 180 { first & second } else { first | second }
    }

    /// A rectangle round the part of the cone within `radius`.
    #[inline(always)]
    pub fn window(&self, tip: Place, radius: u32) -> Window {
        let reach = |axis: usize| {
            let share = REACHES[usize::from(TURNS[self.facing + 720 - axis]) + 360 - self.half_width];
            ((u64::from(radius) * u64::from(share)) >> 14) as u32
        };
        Window::reaching(tip, [reach(360), reach(540)], [reach(0), reach(180)])
    }
}
