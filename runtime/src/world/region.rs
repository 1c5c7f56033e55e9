//! Reserved address space. It reads as zero, takes memory only where it is written, and never moves,
//! so generated code can hold addresses into it.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::{MmapOptions, MmapRaw};

use crate::fault::{Outcome, fail};

pub struct Region {
    start: *mut u8,
    len: usize,
    _mapping: Arc<MmapRaw>,
}

// SAFETY: a region owns its bytes, like a `Box<[u8]>`.
unsafe impl Send for Region {}
// SAFETY: as above; writing through a shared reference takes `unsafe`.
unsafe impl Sync for Region {}

impl Region {
    pub fn reserve(len: usize) -> Outcome<Self> {
        let mapping = match MmapOptions::new().len(len).no_reserve_swap().map_anon() {
            Ok(mapping) => MmapRaw::from(mapping),
            Err(error) => fail!("cannot reserve {} MiB of address space: {error}", len >> 20),
        };
        // A huge page for each barely used column would multiply a small game's memory. This is only a hint.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::NoHugePage);
        Ok(Self { start: mapping.as_mut_ptr(), len, _mapping: Arc::new(mapping) })
    }

    pub fn split_at(self, middle: usize) -> (Self, Self) {
        assert!(middle <= self.len);
        let back =
            Self { start: self.start.wrapping_add(middle), len: self.len - middle, _mapping: self._mapping.clone() };
        (Self { len: middle, ..self }, back)
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    #[inline]
    pub fn slice<T: Pod>(&self, offset: usize, count: usize) -> &[T] {
        // SAFETY: `address` checks bounds and alignment, and any bytes are a valid `Pod`.
        unsafe { std::slice::from_raw_parts(self.address(offset, count), count) }
    }

    #[inline]
    pub fn slice_mut<T: Pod>(&mut self, offset: usize, count: usize) -> &mut [T] {
        // SAFETY: the whole region is borrowed exclusively.
        unsafe { self.claim(offset, count) }
    }

    /// # Safety
    /// Nothing else may read or write these bytes while the result lives.
    #[inline]
    #[expect(clippy::mut_from_ref, reason = "threads and kernels write disjoint parts of one region")]
    pub unsafe fn claim<T: Pod>(&self, offset: usize, count: usize) -> &mut [T] {
        // SAFETY: as in `slice`, and the caller rules out other access.
        unsafe { std::slice::from_raw_parts_mut(self.address(offset, count), count) }
    }

    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        self.slice(range.start, range.len())
    }

    pub fn bytes_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        self.slice_mut(range.start, range.len())
    }

    /// Entry `index` of the column that starts at `column`.
    #[inline]
    pub fn get<T: Pod>(&self, column: usize, index: usize) -> T {
        self.slice(column + index * size_of::<T>(), 1)[0]
    }

    #[inline]
    pub fn at<T: Pod>(&mut self, column: usize, index: usize) -> &mut T {
        &mut self.slice_mut(column + index * size_of::<T>(), 1)[0]
    }

    #[inline]
    pub fn bit(&self, bitset: usize, index: usize) -> bool {
        self.get::<u64>(bitset, index / 64) >> (index % 64) & 1 != 0
    }

    #[inline]
    pub fn set_bit(&mut self, bitset: usize, index: usize, on: bool) {
        let word = self.at::<u64>(bitset, index / 64);
        *word = *word & !(1 << (index % 64)) | u64::from(on) << (index % 64);
    }

    #[inline]
    fn address<T>(&self, offset: usize, count: usize) -> *mut T {
        assert!(offset + count * size_of::<T>() <= self.len && offset.is_multiple_of(align_of::<T>()));
        self.start.wrapping_add(offset).cast()
    }
}

/// The positions of the set bits of a bitset, ascending.
pub fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    // Valgrind takes optimised `flat_map` code for a read of uninitialised memory.
    let (mut next, mut rest) = (0, 0u64);
    std::iter::from_fn(move || {
        while rest == 0 {
            (next, rest) = (next + 1, *words.get(next)?);
        }
        let bit = rest.trailing_zeros() as usize;
        rest &= rest - 1;
        Some((next - 1) * 64 + bit)
    })
}

/// The runs of a bitset's words that `keep` accepts, as ranges of bit positions.
pub fn runs(words: &[u64], keep: impl Fn(u64) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + words[next..].iter().position(|&word| keep(word))?;
        next = start + words[start..].iter().take_while(|&&word| keep(word)).count();
        Some(start * 64..next * 64)
    })
}
