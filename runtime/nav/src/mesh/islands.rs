//! Which regions a path can join. Each chunk groups its own regions into patches, so after an edit
//! only the few patches of each chunk are grouped again, not every region.

use super::chunk::Chunk;
use super::{NO_REGION, SIDE, running_totals};

#[derive(Default)]
pub struct Islands {
    patches_before: Vec<u32>,
    by_patch: Vec<u32>,
}

impl Islands {
    pub fn of(chunks: &[Chunk]) -> Self {
        let patches_before = running_totals(chunks.iter().map(|chunk| chunk.patches.into()));
        let mut groups = Groups::new(patches_before[chunks.len()]);
        for (chunk, before) in chunks.iter().zip(&patches_before) {
            for &(own, other, patch) in &chunk.bridges {
                groups.merge(before + u32::from(own), patches_before[other as usize] + u32::from(patch));
            }
        }
        Self { patches_before, by_patch: groups.numbered().0 }
    }

    pub fn of_patch(&self, chunk: usize, patch: u16) -> u32 {
        self.by_patch[self.patches_before[chunk] as usize + usize::from(patch)]
    }
}

pub fn number_patches(chunk: &mut Chunk) {
    let side = SIDE as usize;
    let mut groups = Groups::new(chunk.regions.len() as u32);
    for (region, own) in chunk.regions.iter().zip(0..) {
        let [[left, top], [right, bottom]] =
            [region.first, region.last].map(|cell| cell.map(|at| usize::from(at) % side));
        let above = (left..=right).filter(|_| top > 0).map(|x| (top - 1) * side + x);
        let beside = (top..=bottom).filter(|_| left > 0).map(|y| y * side + left - 1);
        for other in above.chain(beside).map(|cell| chunk.owners[cell]).filter(|&other| other != NO_REGION) {
            groups.merge(own, other.into());
        }
    }
    let (numbers, count) = groups.numbered();
    chunk.patches = count as u16;
    chunk.regions.iter_mut().zip(numbers).for_each(|(region, number)| region.patch = number as u16);
}

/// Disjoint sets, in which each member points at one no greater than itself.
struct Groups(Vec<u32>);

impl Groups {
    fn new(members: u32) -> Self {
        Self((0..members).collect())
    }

    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let above = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = above;
            member = above;
        }
        member
    }

    fn merge(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Each member's group, numbered from 0, and the number of groups.
    fn numbered(mut self) -> (Vec<u32>, u32) {
        let mut count = 0;
        for member in 0..self.0.len() {
            let above = self.0[member] as usize;
            self.0[member] = if above == member { count } else { self.0[above] };
            count += u32::from(above == member);
        }
        (self.0, count)
    }
}
