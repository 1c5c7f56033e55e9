//! Converts between byte offsets and the protocol's positions, whose columns count UTF-16 units.

use line_index::{LineIndex, WideEncoding, WideLineCol};
use lsp_types::{Position, Range};

pub struct Lines<'t> {
    text: &'t str,
    index: LineIndex,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, index: LineIndex::new(text) }
    }

    pub fn range(&self, start: u32, end: u32) -> Range {
        Range::new(self.position(start), self.position(end))
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> u32 {
        let Some(line) = self.index.line(position.line) else { return self.text.len() as u32 };
        let length = self.text[line].trim_end_matches(['\r', '\n']).len() as u32;
        let wide = WideLineCol { line: position.line, col: position.character.min(length) };
        let column = self.index.to_utf8(WideEncoding::Utf16, wide).map_or(length, |place| place.col.min(length));
        self.text.floor_char_boundary((u32::from(line.start()) + column) as usize) as u32
    }

    fn position(&self, offset: u32) -> Position {
        let place = self.index.line_col((self.text.floor_char_boundary(offset as usize) as u32).into());
        Position::new(place.line, self.index.to_wide(WideEncoding::Utf16, place).map_or(place.col, |wide| wide.col))
    }
}
