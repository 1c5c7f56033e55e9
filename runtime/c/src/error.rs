//! Errors as values. No panic crosses the boundary.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ludic::{ActionError, CompileError, LoadError, RuntimeError};

/// What went wrong.
pub struct LudicError {
    kind: LudicErrorKind,
    message: CString,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum LudicErrorKind {
    /// A missing argument, an unknown name or a value that does not fit. Nothing has changed.
    Usage,
    Compile,
    /// The game failed. The sim refuses to step or save until a snapshot or a save is restored.
    Runtime,
    /// A save is damaged, or does not fit the program. Nothing has changed.
    Load,
    /// A fault in Ludic itself. Free the sim.
    Internal,
}

pub type Done<T = ()> = Result<T, LudicError>;

/// The error as `x` would print it. It lasts as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_error_message(error: Option<&LudicError>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn ludic_error_kind(error: Option<&LudicError>) -> LudicErrorKind {
    error.map_or(LudicErrorKind::Usage, |error| error.kind)
}

#[unsafe(no_mangle)]
pub extern "C" fn ludic_error_free(_error: Option<Box<LudicError>>) {}

/// Runs the body of a function that can fail.
pub fn guard(work: impl FnOnce() -> Done) -> Option<Box<LudicError>> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(LudicError::new(LudicErrorKind::Internal, cause.unwrap_or("Ludic panicked")))
    });
    outcome.err().map(Box::new)
}

/// C cannot hold a zero byte in text, so one becomes U+FFFD.
pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("no zero byte is left")
}

impl LudicError {
    pub fn usage(message: impl ToString) -> Self {
        Self::new(LudicErrorKind::Usage, message)
    }

    pub fn into_message(self) -> String {
        self.message.to_string_lossy().into_owned()
    }

    fn new(kind: LudicErrorKind, message: impl ToString) -> Self {
        Self { kind, message: c_text(&message.to_string()) }
    }
}

impl From<CompileError> for LudicError {
    fn from(error: CompileError) -> Self {
        Self::new(LudicErrorKind::Compile, error)
    }
}

impl From<RuntimeError> for LudicError {
    fn from(error: RuntimeError) -> Self {
        Self::new(LudicErrorKind::Runtime, error)
    }
}

impl From<LoadError> for LudicError {
    fn from(error: LoadError) -> Self {
        Self::new(LudicErrorKind::Load, error)
    }
}

impl From<ActionError> for LudicError {
    fn from(error: ActionError) -> Self {
        match error {
            ActionError::Unfit(message) => Self::usage(message),
            ActionError::Load(error) => error.into(),
            ActionError::Compile(error) => error.into(),
            ActionError::Runtime(error) => error.into(),
        }
    }
}
