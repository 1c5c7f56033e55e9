//! The limits that keep a script from crashing, hanging or exhausting its host.
//!
//! A fuzzer writes many endless loops, so its builds have less patience.

/// Live entities.
pub const MAX_ENTITIES: u32 = 1_000_000;
/// Calls of recursive functions that are under way at once.
pub const MAX_CALL_DEPTH: u32 = 1_000;
/// Events that are under way at once.
pub const MAX_EVENT_DEPTH: u32 = 64;
/// Bytes that are live at the end of a frame, and bytes allocated within one.
pub const MAX_MEMORY: usize = 1 << 30;
/// Steps in one frame. A step is about one operation of the source, so this is about two seconds.
pub const STEP_BUDGET: i64 = if cfg!(fuzzing) { 8_000_000 } else { 8_000_000_000 };
/// Frames that one `entry` or test may step through.
pub const MAX_SCRIPT_FRAMES: u32 = if cfg!(fuzzing) { 100 } else { 10_000_000 };
/// Crowds that exist at once.
pub const MAX_CROWDS: usize = 1_024;

/// The stack that generated code runs on. Only the pages that it reaches take memory.
pub(crate) const STACK_BYTES: usize = 256 << 20;
/// With this much for one call, the deepest recursion still fits the stack.
pub(crate) const MAX_FRAME_BYTES: u32 = 200 << 10;
