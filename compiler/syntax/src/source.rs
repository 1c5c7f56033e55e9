//! The file being read, with the comments and errors found in it so far.

use std::ops::Range;

use crate::token::{Placement, Token};
use crate::{Diagnostic, FileId, MAX_ERRORS, Span};

pub struct Source<'a> {
    pub file: FileId,
    pub text: &'a str,
    pub comments: Vec<Span>,
    /// By the offsets of their tokens, in no order.
    pub placements: Vec<(u32, Placement)>,
    errors: Vec<Diagnostic>,
}

impl<'a> Source<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Self { file, text, comments: Vec::new(), placements: Vec::new(), errors: Vec::new() }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span { file: self.file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn span_of(&self, token: Token) -> Span {
        self.span(token.range())
    }

    pub fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.range()]
    }

    pub fn report(&mut self, error: Diagnostic) {
        if !self.is_full() {
            self.errors.push(error);
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether further errors would be dropped.
    pub fn is_full(&self) -> bool {
        self.errors.len() > MAX_ERRORS
    }

    pub fn into_errors(mut self) -> Vec<Diagnostic> {
        self.errors.sort_by_key(|error| error.span.start);
        if let Some(last) = self.errors.get_mut(MAX_ERRORS) {
            let message = format!("this file has more than {MAX_ERRORS} syntax errors");
            *last = Diagnostic::new(last.span, message, "this one and the rest are not shown");
        }
        self.errors
    }

    /// The comment lines directly above `token`, each without its `#` and the space after it.
    pub fn doc_above(&self, token: Token) -> String {
        if !token.starts_line {
            return String::new();
        }
        let mut lines = Vec::new();
        let mut below = token.start as usize;
        let earlier = self.comments.partition_point(|comment| comment.start < token.start);
        for comment in self.comments[..earlier].iter().rev().map(|comment| comment.range()) {
            let gap = self.text[comment.end..below].trim_end_matches(BLANKS);
            if !matches!(gap, "\n" | "\r\n" | "\r") {
                break;
            }
            let before = self.text[..comment.start].trim_end_matches(BLANKS);
            if !before.is_empty() && !before.ends_with(['\n', '\r']) {
                break;
            }
            below = comment.start;
            let line = &self.text[comment][1..];
            lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end());
        }
        lines.reverse();
        lines.join("\n")
    }
}

/// What may stand between tokens on one line.
pub const BLANKS: [char; 4] = [' ', '\t', '\u{c}', '\u{feff}'];

/// `text` cut short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    let end = text.char_indices().enumerate().find(|(count, (_, c))| *count == 40 || c.is_control());
    end.map_or_else(|| text.to_owned(), |(_, (end, _))| format!("{}…", &text[..end]))
}
