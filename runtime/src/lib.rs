//! A deterministic ECS runtime that compiles Ludic to native code.
//!
//! Compile once to a [`Program`], then run any number of [`Sim`]s from it.

mod builtins;
mod codegen;
mod error;
mod fault;
mod files;
pub mod limits;
mod program;
mod sim;
mod world;

pub use builtins::{Draw, native_declarations};
pub use error::{Call, CompileError, RuntimeError};
pub use files::*;
pub use ludic_compiler as compiler;
pub use ludic_kernels::math::Fixed;
pub use ludic_kernels::spatial::{SimdLevel, simd_levels};
pub use program::{Checked, Field, Program, Settings, check};
pub use sim::{Options, Output, Sim};
pub use world::{Entity, Snapshot};
