//! Why running code stopped early, while that is still being passed up the stack.

use ludic_compiler::Span;
use ludic_compiler::ir::FunctionId;

pub type Outcome<T = ()> = Result<T, Fault>;

#[derive(Debug)]
pub struct Fault(pub Box<Details>);

#[derive(Debug, Default)]
pub struct Details {
    /// `None` for `quit()` in an `entry` or test, which unwinds like an error but is none.
    pub message: Option<String>,
    /// Innermost first.
    pub stack: Vec<(FunctionId, Span)>,
    pub entity: Option<i32>,
    pub system: Option<String>,
}

impl Fault {
    pub fn quit() -> Self {
        Self(Box::default())
    }
}

impl<T: Into<String>> From<T> for Fault {
    #[cold]
    fn from(message: T) -> Self {
        Self(Box::new(Details { message: Some(message.into()), ..Details::default() }))
    }
}

/// Returns a [`Fault`] with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::fault::Fault::from(format!($($message)*)))
    };
}
pub(crate) use fail;
