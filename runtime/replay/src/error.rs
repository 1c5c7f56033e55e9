//! What can go wrong with a replay, and when.

use std::fmt;
use std::ops::Range;

use ludic::container::FormatError;
use ludic::{ActionError, CompileError, RuntimeError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("its source, recorded by Ludic {release}, does not compile:\n{error}")]
    Compile { release: String, error: CompileError },
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
    #[error("what the host did {at} cannot be done again: {cause}")]
    Action { at: Moment, cause: ActionError },
    #[error("{at} the game no longer does what was recorded by Ludic {release}: {detail}")]
    Diverged { at: Moment, release: String, detail: String },
    #[error("there is no frame {frame}: {}", holds(.frames))]
    NoSuchFrame { frame: i32, frames: Range<i32> },
}

/// A step of a replay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// The boot, the loading of a save or a whole `entry`, ahead of this frame.
    Before(i32),
    During(i32),
}

impl Moment {
    pub fn frame(self) -> i32 {
        let (Self::Before(frame) | Self::During(frame)) = self;
        frame
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Before(frame) => write!(f, "before frame {frame}"),
            Self::During(frame) => write!(f, "on frame {frame}"),
        }
    }
}

fn holds(frames: &Range<i32>) -> String {
    if frames.is_empty() {
        return "the replay holds no frames".into();
    }
    format!("the replay holds frames {} to {}", frames.start, frames.end - 1)
}
