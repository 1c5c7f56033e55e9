//! The places within a short walk.

use crate::Body;
use crate::mesh::Mesh;

/// A place where a body fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    /// The body's centre there, in pixels.
    pub at: [i32; 2],
    /// The pixels to walk to it along the axes, in whole tiles.
    pub walk: i32,
}

impl Spot {
    /// The longest walk, in tiles.
    pub const MAX_STEPS: i64 = 128;
}

pub fn spots(mesh: &Mesh, body: &Body, from: [i32; 2], range: i32) -> Vec<Spot> {
    let corner = body.corner(from);
    let Some(region) = mesh.locate(body, corner) else { return Vec::new() };
    let inside = mesh.region(region).clamp(body, corner);
    let first = [0, 1].map(|axis| (inside[axis] + (body.tile - body.slack[axis]) / 2) / body.tile);
    let most = (i64::from(range) / body.tile).clamp(0, Spot::MAX_STEPS);
    let side = 2 * most + 1;
    let mut seen = vec![false; (side * side) as usize];
    let mut is_new = |[x, y]: [i64; 2]| {
        !std::mem::replace(&mut seen[((y - first[1] + most) * side + x - first[0] + most) as usize], true)
    };
    is_new(first);
    let mut cells = vec![(first, 0)];
    let mut next = 0;
    while let Some(&([x, y], steps)) = cells.get(next).filter(|cell| cell.1 < most) {
        next += 1;
        let around = [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]].into_iter();
        cells.extend(
            around.filter(|&cell| is_new(cell) && mesh.region_at(cell).is_some()).map(|cell| (cell, steps + 1)),
        );
    }
    let middle = |cell: [i64; 2]| body.center([0, 1].map(|axis| cell[axis] * body.tile + (body.slack[axis] + 1) / 2));
    cells.into_iter().map(|(cell, steps)| Spot { at: middle(cell), walk: (steps * body.tile) as i32 }).collect()
}
