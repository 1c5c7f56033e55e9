//! The formatter. It decides the blanks between tokens and nothing else, so it cannot change what a program means.
//!
//! The author chooses where lines break; `indent` and `spacing` place the tokens of each line, and `page` holds the
//! lines with their comments.

mod indent;
mod page;
mod spacing;

use crate::source::Source;
use crate::token::{Kind, Token};
use indent::Indenter;
use page::Page;
use spacing::Spacing;

/// Lays out a file that was parsed without errors.
pub fn layout(tokens: &[Token], source: &Source) -> String {
    let spacing = Spacing::new(source);
    let tokens = open_blocks(whole_templates(tokens), &spacing);
    let mut comments = source.comments.iter().map(|comment| comment.range()).peekable();
    let (mut page, mut indenter) = (Page::new(source.text), Indenter::default());
    let mut previous = None;
    for (index, &token) in tokens.iter().enumerate() {
        let indent = token.starts_line.then(|| indenter.start_line(previous, token, &spacing));
        while let Some(comment) = comments.next_if(|comment| comment.start < token.end as usize) {
            // One that starts inside a token is in a hole of a template, and is copied with it.
            if comment.start < token.start as usize {
                page.comment(comment, indent.filter(|_| !token.kind.is_closer()).unwrap_or(indenter.inner()));
            }
        }
        match (indent, previous) {
            _ if token.kind == Kind::End => break,
            (Some(indent), _) => page.start_line(token, indent),
            (None, Some(previous)) if spacing.separates(previous, token) => page.space(),
            (None, _) => {}
        }
        page.token(token);
        indenter.pass(token, tokens[index + 1], &spacing);
        previous = Some(token);
    }
    page.finish()
}

/// Makes each template a single token, since its blanks are the user's text.
fn whole_templates(tokens: &[Token]) -> Vec<Token> {
    let mut merged: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut open = 0;
    for &token in tokens {
        match merged.last_mut() {
            Some(template) if open > 0 => template.end = token.end,
            _ => merged.push(token),
        }
        open += i32::from(token.kind == Kind::TemplateOpen) - i32::from(token.kind == Kind::TemplateClose);
    }
    merged
}

/// Breaks the line after `{` and before `}` wherever the author broke one directly between them.
fn open_blocks(mut tokens: Vec<Token>, spacing: &Spacing) -> Vec<Token> {
    let mut open: Vec<(usize, bool)> = Vec::new();
    for index in 0..tokens.len() {
        let token = tokens[index];
        if let Some((_, is_broken)) = open.last_mut() {
            *is_broken |= token.starts_line;
        }
        if token.kind.closer().is_some() {
            open.push((index, false));
        } else if token.kind.is_closer()
            && let Some((opener, true)) = open.pop()
            && token.kind == Kind::BraceClose
            && !spacing.is_attached(token)
        {
            tokens[opener + 1].starts_line = true;
            tokens[index].starts_line = true;
        }
    }
    tokens
}
