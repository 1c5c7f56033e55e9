//! A deterministic ECS runtime that compiles Ludic to native code.
//!
//! Compile once to a [`Program`], then run any number of [`Sim`]s from it.
#![doc = ""]
#![doc = include_str!("../README.md")]

mod builtins;
mod codegen;
pub mod container;
mod error;
mod fault;
mod files;
pub mod limits;
mod program;
mod sim;
mod source;
pub mod trace;
mod world;

pub use builtins::{Draw, native_declarations};
pub use error::{Call, CompileError, RuntimeError};
pub use files::*;
pub use hecs;
pub use ludic_compiler as compiler;
pub use ludic_kernels::math::Fixed;
pub use ludic_kernels::spatial::{SimdLevel, simd_levels};
pub use program::{Checked, Field, Program, Settings, check};
pub use sim::{
    ActionError, Drops, Ending, Entry, Event, Externs, HostAction, LoadError, MemorySlots, Observer, Options, Output,
    Part, Run, Sim, Slots, Step, Value,
};
pub use source::{Source, prelude_fingerprint};
pub use world::image::{self, Loss};
pub use world::{Entity, Snapshot};
