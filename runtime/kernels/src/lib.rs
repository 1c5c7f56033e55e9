//! Integer kernels of the Ludic runtime. They know nothing of the compiler or of NPCs.
//!
//! No input makes one panic or overflow, and results are the same bits on every instruction set
//! and at every thread count.

pub mod math;
pub mod spatial;
pub mod tiles;
