//! The C API: the Rust API behind plain types, with errors as values. `include/ludic.h` is generated from it.

mod arguments;
mod entities;
mod error;
mod fields;
mod output;
mod program;
mod sim;
mod state;
mod value;

pub use entities::LUDIC_NONE;
pub use fields::LUDIC_SLOT_MASK;
