//! Seeded sets of points.

use fastrand::Rng;
use ludic_kernels::spatial::Members;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Even,
    OneSpot,
    Heap,
    Sparse,
    Towns,
    /// Spots 65,536 px apart, which 16-bit offsets would confuse.
    Lattice,
    Row,
    /// The corners of the plane.
    Corners,
    /// The corners of what 16 bits hold, from within and from both sides.
    Brink,
    OverTheBrink,
}

pub const SHAPES: [Shape; 10] = [
    Shape::Even,
    Shape::OneSpot,
    Shape::Heap,
    Shape::Sparse,
    Shape::Towns,
    Shape::Lattice,
    Shape::Row,
    Shape::Corners,
    Shape::Brink,
    Shape::OverTheBrink,
];

impl Shape {
    pub fn place(self, rng: &mut Rng, points: usize) -> [i32; 2] {
        let side = 40 * (points.isqrt() as i32 + 1);
        let mut part = |axis: usize| match self {
            Self::Even => rng.i32(-side / 8..side),
            Self::OneSpot => 77,
            Self::Heap => rng.i32(-60..60),
            Self::Sparse => rng.i32(-15_000_000..15_000_000),
            Self::Towns => rng.i32(0..3) * 1_000_000 + rng.i32(0..side / 4),
            Self::Lattice => (rng.i32(-4..4) << 16) + rng.i32(-side / 16..side / 16),
            Self::Row => [rng.i32(0..10 * points as i32 + 1), 5][axis],
            Self::Corners => (i32::MAX - rng.i32(0..side / 2)) ^ -rng.i32(0..2),
            Self::Brink => (32_767 - rng.i32(0..side / 2)) ^ -rng.i32(0..2),
            Self::OverTheBrink => (32_767 - rng.i32(-side / 4..side / 4)) ^ -rng.i32(0..2),
        };
        [part(0), part(1)]
    }
}

pub struct World {
    pub slots: Vec<usize>,
    pub present: Vec<u64>,
    pub x: Vec<i32>,
    pub y: Vec<i32>,
    pub group: Vec<u8>,
    pub scale: Vec<i32>,
    pub radius: Vec<i32>,
    pub carried: [Vec<i32>; 2],
}

impl World {
    /// Absent slots hold rubbish.
    pub fn new(rng: &mut Rng, shape: Shape, points: usize) -> Self {
        let gaps = rng.usize(1..4);
        let slots: Vec<_> = (0..points).map(|nth| nth * gaps + rng.usize(..gaps)).collect();
        let len = (points * gaps).next_multiple_of(64);
        let [x, y, scale, radius, carried @ ..] = [(); 6].map(|()| (0..len).map(|_| rng.i32(..)).collect::<Vec<_>>());
        let group = (0..len).map(|_| rng.u8(..)).collect();
        let mut world = Self { slots: slots.clone(), present: vec![0; len / 64], x, y, group, scale, radius, carried };
        let (groups, scales_vary) = (pick(rng, &[1, 2, 64]), rng.bool());
        for slot in slots {
            world.present[slot / 64] |= 1 << (slot % 64);
            [world.x[slot], world.y[slot]] = shape.place(rng, points);
            world.group[slot] = rng.u8(..groups);
            world.scale[slot] = if scales_vary { rng.i32(-9_000..150_000) } else { 1 << 16 };
            world.radius[slot] = 24;
        }
        world
    }

    pub fn members(&self) -> Members<'_> {
        let Self { present, x, y, group, scale, radius, carried: [carried_x, carried_y], .. } = self;
        Members { present, x, y, group, scale, radius, carried: [carried_x, carried_y] }
    }

    pub fn place(&self, slot: usize) -> [i32; 2] {
        [self.x[slot], self.y[slot]]
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, among: &[T]) -> T {
    among[rng.usize(..among.len())]
}

/// Short, long, and either side of each length at which a kernel changes its method.
pub fn any_range(rng: &mut Rng) -> i32 {
    let some = rng.i32(0..400);
    pick(rng, &[-1, 0, 1, 24, 140, some, some, some, 8191, 8192, 70_000, 40_000_000, i32::MAX])
}

pub fn offset(from: [i32; 2], to: [i32; 2]) -> [i128; 2] {
    [0, 1].map(|axis| i128::from(to[axis]) - i128::from(from[axis]))
}

pub fn distance2(from: [i32; 2], to: [i32; 2]) -> i128 {
    let [x, y] = offset(from, to);
    x * x + y * y
}

pub fn is_within(from: [i32; 2], to: [i32; 2], radius: i32) -> bool {
    radius >= 0 && distance2(from, to) <= i128::from(radius).pow(2)
}
