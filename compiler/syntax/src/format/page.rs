//! The lines being written: blank lines, comments and line endings.

use std::ops::Range;

use crate::source::BLANKS;
use crate::token::Token;

const INDENT: &str = "  ";

pub struct Page<'a> {
    source: &'a str,
    lines: Vec<Line<'a>>,
    /// Where the latest token or comment ends in the source.
    written: usize,
    /// Nothing has been written since the start of the file or an opening bracket.
    at_top: bool,
}

#[derive(Default)]
struct Line<'a> {
    text: String,
    trailing: Option<Trailing<'a>>,
}

/// A comment after code.
#[derive(Clone, Copy)]
struct Trailing<'a> {
    text: &'a str,
    source_column: usize,
}

impl<'a> Page<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, lines: Vec::new(), written: 0, at_top: true }
    }

    pub fn start_line(&mut self, first: Token, indent: usize) {
        self.at_top |= first.kind.is_closer();
        self.break_before(first.start as usize, indent);
    }

    pub fn space(&mut self) {
        self.write(" ");
    }

    pub fn token(&mut self, token: Token) {
        // Only a template can hold a line ending, and it reads every kind as `\n`.
        match &self.source[token.range()] {
            text if text.contains('\r') => self.write(&text.replace("\r\n", "\n").replace('\r', "\n")),
            text => self.write(text),
        }
        self.written = token.end as usize;
        self.at_top = token.kind.closer().is_some();
    }

    /// Leaves a comment after the code that it follows, or else gives it a line at `indent`.
    pub fn comment(&mut self, comment: Range<usize>, indent: usize) {
        let text = self.source[comment.clone()].trim_end_matches(BLANKS);
        let follows_code = self.line_endings_before(comment.start) == 0;
        match self.lines.last_mut().filter(|_| follows_code) {
            Some(line) => line.trailing = Some(Trailing { text, source_column: column(&self.source[..comment.start]) }),
            None => {
                self.break_before(comment.start, indent);
                self.write(text);
                self.at_top = false;
            }
        }
        self.written = comment.end;
    }

    /// Joins the lines. Trailing comments that the author put in a column stay in one.
    pub fn finish(self) -> String {
        let source_column = |line: &Line| line.trailing.map(|comment| comment.source_column);
        let mut out = String::with_capacity(self.source.len());
        for run in self.lines.chunk_by(|a, b| source_column(a) == source_column(b)) {
            let widest = run.iter().map(|line| column(&line.text)).max().unwrap_or(0);
            for line in run {
                out.push_str(&line.text);
                if let Some(comment) = line.trailing {
                    out.extend(std::iter::repeat_n(' ', widest - column(&line.text) + 1));
                    out.push_str(comment.text);
                }
                out.push('\n');
            }
        }
        out
    }

    fn break_before(&mut self, offset: usize, indent: usize) {
        if !self.at_top && self.line_endings_before(offset) > 1 {
            self.lines.push(Line::default());
        }
        self.lines.push(Line { text: INDENT.repeat(indent), trailing: None });
    }

    fn line_endings_before(&self, offset: usize) -> usize {
        let gap = &self.source[self.written..offset];
        gap.matches(['\r', '\n']).count() - gap.matches("\r\n").count()
    }

    fn write(&mut self, text: &str) {
        if let Some(line) = self.lines.last_mut() {
            line.text.push_str(text);
        }
    }
}

/// How many characters the last line of `text` shows.
fn column(text: &str) -> usize {
    text.chars().rev().take_while(|c| !matches!(c, '\r' | '\n')).filter(|&c| c != '\u{feff}').count()
}
