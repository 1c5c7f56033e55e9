//! How many levels each line is indented.

use super::spacing::Spacing;
use crate::token::{Kind, Token};

#[derive(Default)]
pub struct Indenter {
    current: Level,
    outer: Vec<Level>,
    /// The indentation of the line being written.
    line: usize,
}

/// The inside of a pair of brackets, or the whole file.
#[derive(Default, Clone, Copy)]
struct Level {
    /// The indentation of its elements.
    inner: usize,
    /// The indentation of its closer, and of the rest of that line.
    closer: usize,
    /// The indentation of the line that a block opened here belongs to.
    anchor: usize,
    /// Its first element shares a line with the opener, so that the next lines are already continuations.
    hangs: bool,
    /// An `if`, `while` or `for` is waiting for its block.
    in_header: bool,
}

impl Indenter {
    pub fn inner(&self) -> usize {
        self.current.inner
    }

    /// The indentation of the line that starts with `token`.
    pub fn start_line(&mut self, previous: Option<Token>, token: Token, spacing: &Spacing) -> usize {
        let level = &mut self.current;
        let continued = previous.filter(|&previous| spacing.continues(previous, token) && !level.hangs);
        self.line = match continued {
            _ if token.kind.is_closer() => level.closer,
            Some(_) => level.inner + level.step(),
            None => level.inner,
        };
        if continued.is_none_or(|previous| matches!(previous.kind, Kind::Assign | Kind::FatArrow)) {
            level.anchor = self.line;
        }
        self.line
    }

    /// Follows the brackets past `token`.
    pub fn pass(&mut self, token: Token, next: Token, spacing: &Spacing) {
        let level = &mut self.current;
        match token.kind {
            Kind::If | Kind::While | Kind::For => level.in_header = !spacing.is_attached(token),
            Kind::Colon => level.in_header = false,
            Kind::BraceOpen => {
                level.in_header = false;
                let anchor = level.anchor;
                self.open(anchor, 1, false);
            }
            Kind::ParenOpen | Kind::BracketOpen => {
                let step = if next.starts_line { 1 } else { level.step() };
                self.open(self.line, step, !next.starts_line);
            }
            kind if kind.is_closer() => {
                self.line = level.closer;
                self.current = self.outer.pop().unwrap_or_default();
            }
            _ => {}
        }
    }

    fn open(&mut self, closer: usize, step: usize, hangs: bool) {
        let level = Level { inner: closer + step, closer, anchor: closer, hangs, in_header: false };
        self.outer.push(std::mem::replace(&mut self.current, level));
    }
}

impl Level {
    /// How far a continued line goes in: further in a header, to set it apart from the block below.
    fn step(self) -> usize {
        1 + usize::from(self.in_header)
    }
}
