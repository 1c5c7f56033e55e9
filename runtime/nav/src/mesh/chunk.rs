//! Cuts one chunk into rectangles, and links them to their neighbours.

use ludic_kernels::tiles::TileMap;

use super::islands::number_patches;
use super::{Mesh, NO_REGION, REGION_ID_BITS, RegionId, SIDE, split};
use crate::ground::{BLOCKED, Ground};

#[derive(Default)]
pub struct Chunk {
    /// For each cell, its region's index or [`NO_REGION`].
    pub owners: Vec<u16>,
    pub regions: Vec<Region>,
    pub links: Vec<Link>,
    /// How many groups its regions form when only links inside the chunk count.
    pub patches: u16,
    /// Each of its patches that touches one in an earlier chunk: (own, that chunk, that patch).
    pub bridges: Vec<(u16, u32, u16)>,
}

/// A rectangle of cells that cost the same.
#[derive(Clone, Copy)]
pub struct Region {
    pub first: [u16; 2],
    pub last: [u16; 2],
    pub cost: u16,
    pub(super) patch: u16,
    pub(super) links: [u16; 2],
}

/// The stretch of a region's edge along which it touches another.
#[derive(Clone, Copy)]
pub struct Link {
    /// The other region, under a bit for each of [`Self::axis`] and [`Self::forward`].
    way: u32,
    /// The first and last cell along the edge.
    pub cells: [u16; 2],
}

impl Link {
    #[inline]
    pub fn to(&self) -> RegionId {
        self.way % (1 << REGION_ID_BITS)
    }

    /// The axis along which it is crossed.
    #[inline]
    pub fn axis(&self) -> usize {
        (self.way >> REGION_ID_BITS & 1) as usize
    }

    /// Whether crossing it makes that coordinate grow.
    #[inline]
    pub fn forward(&self) -> bool {
        self.way >> REGION_ID_BITS & 2 != 0
    }
}

const N: usize = SIDE as usize;

impl Chunk {
    /// Each rectangle is as wide as it can be, then as tall.
    pub fn cut(map: &TileMap, ground: &Ground, span: [i64; 2], origin: [i64; 2]) -> Self {
        let mut costs = cell_costs(map, ground, span, origin);
        let mut chunk = Self { owners: vec![NO_REGION; N * N], ..Self::default() };
        for (y, x) in (0..N).flat_map(|y| (0..N).map(move |x| (y, x))) {
            let cost = costs[y][x];
            if cost == BLOCKED {
                continue;
            }
            let right = x + costs[y][x..].iter().take_while(|&&other| other == cost).count();
            let bottom =
                y + costs[y..].iter().take_while(|row| row[x..right].iter().all(|&other| other == cost)).count();
            for (row, owners) in costs[y..bottom].iter_mut().zip(chunk.owners[y * N..].chunks_mut(N)) {
                row[x..right].fill(BLOCKED);
                owners[x..right].fill(chunk.regions.len() as u16);
            }
            let cell = |x: usize, y: usize| [origin[0] as u16 + x as u16, origin[1] as u16 + y as u16];
            chunk.regions.push(Region {
                first: cell(x, y),
                last: cell(right - 1, bottom - 1),
                cost,
                patch: 0,
                links: [0; 2],
            });
        }
        chunk.regions.shrink_to_fit();
        number_patches(&mut chunk);
        chunk
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.owners[..])
            + size_of_val(&self.regions[..])
            + size_of_val(&self.links[..])
    }
}

impl Mesh {
    pub(super) fn link(&mut self, index: usize) {
        let (mut links, mut bridges) = (Vec::new(), Vec::new());
        for local in 0..self.chunks[index].regions.len() {
            let (region, start) = (self.chunks[index].regions[local], links.len());
            for (axis, forward) in [(0, true), (1, true), (0, false), (1, false)] {
                self.link_edge(&region, axis, forward, &mut links);
            }
            for link in links[start..].iter().filter(|link| split(link.to()).0 < index) {
                bridges.push((region.patch, split(link.to()).0 as u32, self.region(link.to()).patch));
            }
            self.chunks[index].regions[local].links = [start as u16, links.len() as u16];
        }
        bridges.sort_unstable();
        bridges.dedup();
        links.shrink_to_fit();
        (self.chunks[index].links, self.chunks[index].bridges) = (links, bridges);
    }

    fn link_edge(&self, region: &Region, axis: usize, forward: bool, links: &mut Vec<Link>) {
        let along = 1 - axis;
        let mut cell = [0; 2];
        cell[axis] = if forward { i64::from(region.last[axis]) + 1 } else { i64::from(region.first[axis]) - 1 };
        let mut at = region.first[along];
        while at <= region.last[along] {
            cell[along] = at.into();
            if let Some(to) = self.region_at(cell) {
                let last = self.region(to).last[along].min(region.last[along]);
                links.push(Link {
                    way: to | (axis as u32 + 2 * u32::from(forward)) << REGION_ID_BITS,
                    cells: [at, last],
                });
                at = last;
            }
            at += 1;
        }
    }
}

/// A cell costs as much as the dearest tile under it.
fn cell_costs(map: &TileMap, ground: &Ground, span: [i64; 2], [left, top]: [i64; 2]) -> [[u16; N]; N] {
    let [wide, tall] = span.map(|tiles| tiles as usize);
    let mut cells = [[0; N]; N];
    let mut tiles = vec![0; N + wide - 1];
    for y in 0..N + tall - 1 {
        tiles.fill(BLOCKED);
        if let Some(row) = map.glyphs().chunks(map.width() as usize).nth(top as usize + y) {
            tiles.iter_mut().zip(&row[left as usize..]).for_each(|(cost, &glyph)| *cost = ground.cost(glyph));
        }
        let mut across = [0; N];
        tiles.windows(N).for_each(|shifted| raise(&mut across, shifted));
        cells[(y + 1).saturating_sub(tall)..N.min(y + 1)].iter_mut().for_each(|row| raise(row, &across));
    }
    cells
}

fn raise(costs: &mut [u16; N], floor: &[u16]) {
    costs.iter_mut().zip(floor).for_each(|(cost, &floor)| *cost = floor.max(*cost));
}
