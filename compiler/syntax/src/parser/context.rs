//! What the grammar can see around its position, and where it reports.

use std::ops::Range;

use super::hints;
use super::operators::Height;
use crate::ast::{Expr, ExprKind, Name};
use crate::source::{Source, excerpt};
use crate::token::{Kind, Placement, Token};
use crate::{Diagnostic, Span};

pub struct Context<'a> {
    pub source: Source<'a>,
    pub tokens: &'a [Token],
    /// The index of the next token.
    pub at: usize,
    /// The index of the first token of the current statement, declaration or field.
    pub first: usize,
    /// The index at which the latest error was found. Skipping goes at least that far.
    pub stuck: usize,
    /// The current statement has had its error, and any other would be an echo.
    pub quiet: bool,
    /// The bracket depth of the `if`, `while`, `for` or `match` header being read.
    pub header: Option<u8>,
    pub type_depth: usize,
    pub in_namespace: bool,
    /// The operators of the current expression, and of the tallest one inside it.
    pub own: Height,
    pub inner: Height,
}

impl<'a> Context<'a> {
    pub fn new(tokens: &'a [Token], source: Source<'a>) -> Self {
        let (at, first, stuck, quiet, header, type_depth, in_namespace, own, inner) = Default::default();
        Self { source, tokens, at, first, stuck, quiet, header, type_depth, in_namespace, own, inner }
    }

    /// The token at `index`; `End` past the end.
    #[inline]
    pub fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    #[inline]
    pub fn peek(&self) -> Token {
        self.tokens[self.at]
    }

    #[inline]
    pub fn ahead(&self, count: usize) -> Token {
        self.token(self.at + count)
    }

    pub fn previous(&self) -> Token {
        self.tokens[self.at.saturating_sub(1)]
    }

    /// Takes the next token. `End` is never used up.
    #[inline]
    pub fn bump(&mut self) -> Token {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        self.quiet |= token.faulty;
        token
    }

    #[inline]
    pub fn eat(&mut self, kind: Kind) -> Option<Token> {
        (self.peek().kind == kind).then(|| self.bump())
    }

    /// The index after the token at `index`, or after its closer if it is an opening bracket.
    pub fn past(&self, index: usize) -> usize {
        let depth = self.token(index).depth;
        index + 1 + self.tokens.iter().skip(index + 1).take_while(|token| token.depth > depth).count()
    }

    pub fn text(&self, token: Token) -> &'a str {
        self.source.text_of(token)
    }

    pub fn span(&self, token: Token) -> Span {
        self.source.span_of(token)
    }

    /// The span of the tokens at `indices`; when there are none, the point after the token before.
    pub fn covering(&self, indices: Range<usize>) -> Span {
        let end = self.token(indices.end.saturating_sub(1)).end;
        Span { file: self.source.file, start: self.token(indices.start).start.min(end), end }
    }

    pub fn name(&self, token: Token) -> Name {
        Name { text: self.text(token).to_owned(), span: self.span(token) }
    }

    /// Tells the formatter how the token at `index` is placed.
    pub fn place(&mut self, index: usize, placement: Placement) {
        self.source.placements.push((self.token(index).start, placement));
    }

    /// Tells the formatter that no space goes before the next token.
    pub fn attach_next(&mut self) {
        self.place(self.at, Placement::Attached);
    }

    /// Stands for a value that is missing here.
    pub fn gap(&self) -> Expr {
        Expr { kind: ExprKind::Error, span: self.covering(self.at..self.at) }
    }

    /// Reports a mistake whose meaning is plain, so that the statement is still worth reading.
    pub fn object(&mut self, error: Diagnostic) {
        if !self.quiet {
            self.source.report(error);
        }
    }

    /// Reports a mistake that leaves the rest of the statement in doubt.
    pub fn fail(&mut self, error: Diagnostic) {
        let next = self.peek();
        self.quiet |= next.faulty && !next.breaks;
        self.object(error);
        self.stuck = self.stuck.max(self.at);
        self.quiet = true;
    }

    /// Reports that `what` should come next, unless a known mistake explains what is there instead.
    pub fn expected(&mut self, what: &str, help: &str) {
        let error = hints::known_mistake(self).unwrap_or_else(|| {
            let (next, previous) = (self.peek(), self.previous());
            if self.at > self.first && (next.breaks || next.kind == Kind::End) {
                let message = format!("expected {what} after {}", self.describe(previous));
                Diagnostic::new(self.span(previous), message, "the line ends here")
            } else {
                let message = format!("expected {what}, found {}", self.describe(next));
                Diagnostic::new(self.span(next), message, format!("expected {what}"))
            }
        });
        self.fail(if help.is_empty() || error.help.is_some() { error } else { error.help(help) });
    }

    pub fn describe(&self, token: Token) -> String {
        match token.kind {
            Kind::End => "the end of the file".into(),
            Kind::TemplateOpen | Kind::TemplateClose => "a template".into(),
            _ => format!("`{}`", excerpt(self.text(token))),
        }
    }
}
