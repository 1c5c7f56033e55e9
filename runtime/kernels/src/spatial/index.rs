//! A cache of positions that stays current while they change.
//!
//! Each slot lives in one tier. A slot that moves goes to the loose tier, which is a plain list.
//! When a tier outgrows its size it is merged into the next, which is 16 times as large, so a move
//! costs a few re-sorts of one point and a query looks at a few tiers.

use fearless_simd::{Simd, dispatch, i32x8, prelude::*};

use super::columns::{Columns, Tag};
use super::grid::Window;
use super::lanes::LANES;
use super::nearest::{Best, Rank, Wanted};
use super::points::{DEAR, Points, tidy};
use super::{Place, SimdLevel, bits, distance2, square};

/// Finds slots by position. Answers depend on the positions alone, never on how they came about.
#[derive(Default)]
pub struct Index {
    simd: SimdLevel,
    present: Vec<u64>,
    x: Vec<i32>,
    y: Vec<i32>,
    len: usize,
    /// For each block, the slots that live in each tier, and then the loose ones.
    homes: Vec<[u64; TIERS + 1]>,
    /// Smallest first. A tier keeps the old places of slots that have left it.
    tiers: [Points; TIERS],
    /// Every block with a loose slot, once, whether or not that slot is still present.
    loose_blocks: Vec<usize>,
    loose: usize,
    merged: Merged,
}

const TIERS: usize = 4;
const LOOSE: usize = TIERS;
const MAX_LOOSE: usize = 16;

impl Index {
    /// An index that runs on one instruction set, rather than the best.
    pub fn with_level(simd: SimdLevel) -> Self {
        Self { simd, ..Self::default() }
    }

    /// Forgets every slot, and keeps the memory.
    pub fn clear(&mut self) {
        self.present.clear();
        self.x.clear();
        self.y.clear();
        self.homes.clear();
        self.tiers.iter_mut().for_each(Points::clear);
        self.loose_blocks.clear();
        (self.len, self.loose) = (0, 0);
    }

    /// Gives the current truth for the 64 slots from `block * 64` on. Call [`Self::settle`] after a round.
    pub fn sync_block(&mut self, block: usize, present: u64, xs: &[i32; 64], ys: &[i32; 64]) {
        if block >= self.present.len() {
            if present == 0 {
                return;
            }
            self.present.resize(block + 1, 0);
            self.homes.resize(block + 1, [0; _]);
            self.x.resize(64 * (block + 1), 0);
            self.y.resize(64 * (block + 1), 0);
        }
        let (old_x, old_y) = (&mut self.x.as_chunks_mut().0[block], &mut self.y.as_chunks_mut().0[block]);
        let moved = dispatch!(self.simd.level, simd => overwrite(simd, old_x, xs) | overwrite(simd, old_y, ys));
        let was = std::mem::replace(&mut self.present[block], present);
        let changed = (was ^ present) | (moved & present);
        if changed == 0 {
            return;
        }
        self.len = self.len + present.count_ones() as usize - was.count_ones() as usize;
        let [tiers @ .., loose] = &mut self.homes[block];
        tiers.iter_mut().for_each(|home| *home &= !changed);
        if *loose == 0 {
            self.loose_blocks.push(block);
        }
        self.loose += (changed & !*loose).count_ones() as usize;
        *loose |= changed;
    }

    /// Makes queries fast again after a round of [`Self::sync_block`].
    pub fn settle(&mut self) {
        if self.loose <= MAX_LOOSE {
            return;
        }
        let mut count = self.loose;
        let roomy = (0..TIERS - 1).find(|&tier| {
            count += self.tiers[tier].tags().len();
            count <= MAX_LOOSE << (4 * (tier + 1))
        });
        match roomy.filter(|_| count < self.len / 4) {
            Some(tier) => self.merge_into(tier),
            None => self.rebuild(),
        }
        self.loose_blocks.clear();
        self.loose = 0;
    }

    /// Appends the slots in the bitset `filter` that are within `radius`, ascending.
    pub fn within(&self, x: i32, y: i32, radius: i32, filter: &[u64], out: &mut Vec<u32>) {
        let (Ok(radius), at, from) = (u32::try_from(radius), [x, y], out.len()) else { return };
        let near = |&slot: &usize| distance2(at, self.place(slot)) <= square(radius.into());
        dispatch!(self.simd.level, simd => {
            let cost = self.tiers[TIERS - 1].dear_cost(Window::around(at, radius));
            if cost.is_some() && self.is_rare(filter) {
                return out.extend(self.slots_in(filter).filter(near).map(|slot| slot as u32));
            }
            for (tier, points) in self.tiers.iter().enumerate() {
                let residents = Residents { index: self, tier, filter };
                points.within(simd, at, radius, |tag| out.extend(residents.has(tag.slot()).then_some(tag.slot())));
            }
            out.extend(self.loose_in(filter).filter(near).map(|slot| slot as u32));
            tidy(out, from);
        });
    }

    /// The nearest slot in the bitset `filter` within `radius`. Ties go to the lower slot.
    pub fn nearest(&self, x: i32, y: i32, radius: i32, filter: &[u64]) -> Option<u32> {
        let mut best = Best::new([x, y], radius.try_into().ok()?, Residents { index: self, tier: LOOSE, filter });
        let offer = |best: &mut Best<Residents>, slot: usize| best.offer(self.place(slot), Tag::new(slot, 0));
        dispatch!(self.simd.level, simd => {
            self.loose_in(filter).for_each(|slot| offer(&mut best, slot));
            for (tier, points) in self.tiers.iter().enumerate().rev() {
                best.wanted.tier = tier;
                let finished = points.nearest(simd, &mut best, |best| {
                    let rare = self.is_rare(filter);
                    if rare {
                        // The circles searched so far were empty in this tier only.
                        best.floor = Rank::FIRST;
                        for slot in self.slots_in(filter) {
                            best.wanted.tier = self.tier_of(slot);
                            offer(best, slot);
                        }
                    }
                    rare
                });
                if finished {
                    break;
                }
            }
        });
        best.slot
    }

    fn rebuild(&mut self) {
        let [smaller @ .., all] = &mut self.tiers;
        smaller.iter_mut().for_each(Points::clear);
        all.fill(self.simd.level, Columns::new(&self.present, &self.x, &self.y), false, |block| {
            Tag::block(block, &[0; 64])
        });
        for (homes, &present) in self.homes.iter_mut().zip(&self.present) {
            *homes = [0; _];
            homes[TIERS - 1] = present;
        }
    }

    /// Moves the loose slots and those of the tiers up to `target` into `target`.
    fn merge_into(&mut self, target: usize) {
        let Merged { slots, present, x, y } = &mut self.merged;
        slots.clear();
        for &block in &self.loose_blocks {
            let loose = std::mem::take(&mut self.homes[block][LOOSE]) & self.present[block];
            slots.extend(bits(loose).map(|bit| 64 * block + bit));
        }
        for (tier, points) in self.tiers[..=target].iter_mut().enumerate() {
            for slot in points.tags().map(|tag| tag.slot() as usize) {
                let home = &mut self.homes[slot / 64][tier];
                slots.extend((*home >> (slot % 64) & 1 != 0).then_some(slot));
                *home &= !(1 << (slot % 64));
            }
            points.clear();
        }
        present.clear();
        present.extend(slots.chunks(64).map(|block| u64::MAX >> (64 - block.len())));
        x.resize(64 * present.len(), 0);
        y.resize(64 * present.len(), 0);
        for (at, &slot) in slots.iter().enumerate() {
            (x[at], y[at]) = (self.x[slot], self.y[slot]);
            self.homes[slot / 64][target] |= 1 << (slot % 64);
        }
        slots.resize(64 * present.len(), 0);
        let tags = |block: usize| slots.as_chunks::<64>().0[block].map(|slot| Tag::new(slot, 0));
        self.tiers[target].fill(self.simd.level, Columns::new(present, x, y), false, tags);
    }

    #[inline(always)]
    fn place(&self, slot: usize) -> Place {
        [self.x[slot], self.y[slot]]
    }

    fn tier_of(&self, slot: usize) -> usize {
        self.homes[slot / 64].iter().position(|home| home >> (slot % 64) & 1 != 0).unwrap_or(LOOSE)
    }

    /// Whether trying each slot of `filter` beats a dear search among all slots.
    #[inline(always)]
    fn is_rare(&self, filter: &[u64]) -> bool {
        let (mut words, mut count) = (filter.iter().zip(&self.present), 0);
        words.all(|(filter, present)| {
            count += (filter & present).count_ones() as usize;
            count <= DEAR / LANES
        })
    }

    fn slots_in(&self, filter: &[u64]) -> impl Iterator<Item = usize> {
        let words = filter.iter().zip(&self.present).enumerate();
        words.flat_map(|(block, (filter, present))| bits(filter & present).map(move |bit| 64 * block + bit))
    }

    #[inline(always)]
    fn loose_in(&self, filter: &[u64]) -> impl Iterator<Item = usize> {
        self.loose_blocks.iter().flat_map(|&block| {
            let wanted = self.homes[block][LOOSE] & self.present[block] & filter.get(block).unwrap_or(&0);
            bits(wanted).map(move |bit| 64 * block + bit)
        })
    }
}

/// The columns that a tier is sorted from, kept for their memory.
#[derive(Default)]
struct Merged {
    slots: Vec<usize>,
    present: Vec<u64>,
    x: Vec<i32>,
    y: Vec<i32>,
}

/// The slots of a filter that live in one tier.
struct Residents<'a> {
    index: &'a Index,
    tier: usize,
    filter: &'a [u64],
}

impl Residents<'_> {
    #[inline(always)]
    fn has(&self, slot: u32) -> bool {
        let block = slot as usize / 64;
        (self.index.homes[block][self.tier] & self.filter.get(block).unwrap_or(&0)) >> (slot % 64) & 1 != 0
    }
}

impl Wanted for Residents<'_> {
    #[inline(always)]
    fn accepts(&self, _: Place, slot: u32, _: u128) -> bool {
        self.has(slot)
    }
}

/// Copies `new` over `old`, and gives a bit for each entry that differed.
#[inline(always)]
fn overwrite<S: Simd>(simd: S, old: &mut [i32; 64], new: &[i32; 64]) -> u64 {
    let mut same = 0;
    for at in (0..64).step_by(LANES) {
        let values = i32x8::from_slice(simd, &new[at..at + LANES]);
        same |= values.simd_eq(i32x8::from_slice(simd, &old[at..at + LANES])).to_bitmask() << at;
        values.store_slice(&mut old[at..at + LANES]);
    }
    !same
}
