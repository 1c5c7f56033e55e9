//! Which neighbouring tokens have a space between them.

use crate::source::Source;
use crate::token::{Kind, Placement, Token};

/// What the grammar noted about the tokens whose kind does not tell how they are placed.
pub struct Spacing {
    placements: Vec<(u32, Placement)>,
}

impl Spacing {
    pub fn new(source: &Source) -> Self {
        let mut placements = source.placements.clone();
        placements.sort_unstable();
        Self { placements }
    }

    pub fn separates(&self, left: Token, right: Token) -> bool {
        use Kind::*;
        match (left.kind, right.kind) {
            // Joined, they would read as a decrement.
            (Minus, Minus) => true,
            (ParenOpen | BracketOpen | Dot | At, _) => false,
            (_, ParenClose | BracketClose | Comma | Semicolon | Colon | Dot) => false,
            _ => !self.is_attached(right),
        }
    }

    pub fn is_attached(&self, token: Token) -> bool {
        self.has(token, Placement::Attached)
    }

    /// Whether `token`, at the start of a line, carries on what `previous` is part of.
    pub fn continues(&self, previous: Token, token: Token) -> bool {
        (previous.kind.wants_operand() && !self.is_attached(previous))
            || matches!(token.kind, Kind::Arrow | Kind::Dot)
            || [previous, token].into_iter().any(|token| self.has(token, Placement::Clause))
    }

    fn has(&self, token: Token, placement: Placement) -> bool {
        self.placements.binary_search(&(token.start, placement)).is_ok()
    }
}
