//! Points as they arrive: in columns of 64-entry blocks, with a presence bit for each entry.

use super::Place;

/// A slot and a group in one word, which orders by slot.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Tag(u32);

impl Tag {
    #[inline(always)]
    pub fn new(slot: usize, group: u8) -> Self {
        Self((slot as u32) << 6 | u32::from(group % 64))
    }

    /// The tags of a block, where each index is its own slot.
    #[inline(always)]
    pub fn block(block: usize, groups: &[u8; 64]) -> [Self; 64] {
        let mut tags = [Self(0); 64];
        for bit in 0..64 {
            tags[bit] = Self::new(64 * block + bit, groups[bit]);
        }
        tags
    }

    #[inline(always)]
    pub fn slot(self) -> u32 {
        self.0 >> 6
    }

    #[inline(always)]
    pub fn group(self) -> u32 {
        self.0 % 64
    }
}

/// The positions of a set of points.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub present: &'a [u64],
    pub x: &'a [[i32; 64]],
    pub y: &'a [[i32; 64]],
    /// How many are present.
    pub len: usize,
}

impl<'a> Columns<'a> {
    pub fn new(present: &'a [u64], x: &'a [i32], y: &'a [i32]) -> Self {
        let len = present.iter().map(|word| word.count_ones() as usize).sum();
        Self { present, x: x.as_chunks().0, y: y.as_chunks().0, len }
    }

    /// The number, the presence bits, the x and the y of each block that has a point.
    #[inline(always)]
    pub fn blocks(self) -> impl Iterator<Item = (usize, u64, &'a [i32; 64], &'a [i32; 64])> {
        let blocks = self.present.iter().zip(self.x).zip(self.y).enumerate();
        blocks.map(|(block, ((&present, xs), ys))| (block, present, xs, ys)).filter(|&(_, present, ..)| present != 0)
    }

    /// A guess at the distance between neighbours. It takes the median gap in a small sample, so
    /// that outliers and the empty land between towns do not count.
    #[inline(always)]
    pub fn spacing(&self) -> u64 {
        const SAMPLES: usize = 64;
        if self.len < SAMPLES {
            return u32::MAX.into();
        }
        let sample = self.sample::<SAMPLES>();
        let (xs, ys) = (sample.map(|[x, _]| x), sample.map(|[_, y]| y));
        let mut gaps = [u32::MAX; SAMPLES];
        for [x, y] in sample {
            for other in 0..SAMPLES {
                // Taking one off turns the gap from a point to itself into the largest.
                let gap = x.abs_diff(xs[other]).max(y.abs_diff(ys[other])).wrapping_sub(1);
                gaps[other] = gaps[other].min(gap);
            }
        }
        let median = u64::from(gaps.select_nth_unstable(SAMPLES / 2).1.wrapping_add(1));
        // Among evenly random points, the median gap is 0.42 of the spacing.
        median * 12 * SAMPLES.isqrt() as u64 / (5 * self.len.isqrt() as u64)
    }

    /// One point from each of `N` equal stretches, at an offset that follows no spawning pattern.
    #[inline(always)]
    fn sample<const N: usize>(&self) -> [Place; N] {
        let stretch = self.len / N;
        let (mut block, mut before) = (0, 0);
        std::array::from_fn(|nth| {
            let scatter = (nth as u32 + 1).pow(2).wrapping_mul(0x9e37_79b9);
            let rank = nth * stretch + ((u64::from(scatter) * stretch as u64) >> 32) as usize;
            while before + self.present[block].count_ones() as usize <= rank {
                before += self.present[block].count_ones() as usize;
                block += 1;
            }
            let bit = match self.present[block] {
                u64::MAX => rank - before,
                word => super::bits(word).nth(rank - before).unwrap_or(0),
            };
            [self.x[block][bit], self.y[block][bit]]
        })
    }
}
