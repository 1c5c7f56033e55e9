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

/// Unit vectors with 14 bits of fraction, for two and a half turns of half degrees.
static DIRECTIONS: [[i16; 2]; 1800] = {
    let (mut directions, mut halves) = ([[0; 2]; 1800], 0);
    while halves < 1800 {
        directions[halves] = [half_degree_sine(halves + 180, 14) as i16, half_degree_sine(halves, 14) as i16];
        halves += 1;
    }
    directions
};

/// How far a cone reaches along a direction, by 360 plus the half degrees that this lies outside it.
static REACHES: [u16; 721] = table!(|halves| match halves {
    0..=361 => 1 << 14,
    // The extra 2 covers the rounding of this cosine and of the edges.
    362..540 => half_degree_sine(halves - 180, 14) as u16 + 2,
    _ => 2,
});

impl Cone {
    pub const ALL_ROUND: Self = Self { facing: 0, half_width: 360, normals: [[0; 2]; 2] };

    #[inline(always)]
    pub fn new(facing: i32, fov: i32) -> Self {
        if fov >= 360 {
            return Self::ALL_ROUND;
        }
        // Whole turns make the facing positive, and its remainder cheaper.
        let facing = 2 * ((i64::from(facing) + (360 << 23)) as u64 % 360) as usize;
        let half_width = fov.max(0) as usize;
        let normals = [DIRECTIONS[facing + 900 - half_width], DIRECTIONS[facing + 540 + half_width]];
        Self { facing, half_width, normals }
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
        if self.is_wide() { first | second } else { first & second && !self.is_ray() | faces(DIRECTIONS[self.facing]) }
    }

    /// Whether a point need only be in one of the half-planes.
    #[inline(always)]
    pub fn is_wide(&self) -> bool {
        self.half_width > 180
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
        if self.is_wide() { first & second } else { first | second }
    }

    /// A rectangle round the part of the cone within `radius`.
    #[inline(always)]
    pub fn window(&self, tip: Place, radius: u32) -> Window {
        let reach = |axis: usize| {
            let turn = 360 - self.facing.abs_diff(axis).abs_diff(360);
            let share = REACHES[turn + 360 - self.half_width];
            ((u64::from(radius) * u64::from(share)) >> 14) as u32
        };
        Window::reaching(tip, [reach(360), reach(540)], [reach(0), reach(180)])
    }
}
