//! Integer kernels of the Ludic runtime. They know nothing of the compiler or of NPCs.
//!
//! No input makes one panic or overflow, and results are the same bits on every instruction set
//! and at every thread count.

pub mod math;
pub mod spatial;
pub mod tiles;

/// Starts to fetch an item that may soon be read. Any index will do.
#[inline(always)]
fn prefetch<T>(items: &[T], index: isize) {
    let _address = items.as_ptr().wrapping_offset(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it ignores a bad address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
