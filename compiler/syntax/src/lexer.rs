//! Splits text into tokens, sets comments aside, and reports what is not Ludic at the level of characters.

use std::ops::Range;

use logos::Logos;
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::Diagnostic;
use crate::source::Source;
use crate::token::{Kind, Token};

/// The tokens of the file, closed by `End`. Every template and every hole in one is closed.
pub fn tokens(source: &mut Source) -> Vec<Token> {
    // A lost backtick shows only at the end of the file, having turned code into text and text into code on the way.
    Lexer::new(source, false).run().unwrap_or_else(|| {
        *source = Source::new(source.file, source.text);
        Lexer::new(source, true).run().unwrap_or_default()
    })
}

struct Lexer<'s, 'a> {
    source: &'s mut Source<'a>,
    logos: logos::Lexer<'a, Kind>,
    tokens: Vec<Token>,
    templates: Vec<Template>,
    starts_line: bool,
    /// Some template is never closed, so one that runs past its line is suspect.
    lost_backtick: bool,
}

struct Template {
    /// The index of its opening backtick among the tokens.
    first: usize,
    /// Where its latest hole starts, and how many braces are open in there.
    hole: usize,
    braces: usize,
}

impl<'s, 'a> Lexer<'s, 'a> {
    fn new(source: &'s mut Source<'a>, lost_backtick: bool) -> Self {
        let (logos, tokens) = (Kind::lexer(source.text), Vec::with_capacity(source.text.len() / 4));
        Self { source, logos, tokens, templates: Vec::new(), starts_line: true, lost_backtick }
    }

    /// Gives up when it finds a lost backtick that it was not told of.
    fn run(mut self) -> Option<Vec<Token>> {
        while let Some(kind) = self.logos.next() {
            match kind {
                Ok(Kind::Newline) => {
                    if self.lost_backtick {
                        self.abandon_template(self.logos.span().start);
                    }
                    self.starts_line = true;
                }
                Ok(Kind::Comment) => self.source.comments.push(self.source.span(self.logos.span())),
                Ok(Kind::ForeignComment) => self.foreign_comment(),
                Ok(Kind::ForeignOperator) => self.foreign_operator(),
                Ok(Kind::TemplateOpen) => self.backtick(),
                Ok(kind @ (Kind::BraceOpen | Kind::BraceClose)) => self.brace(kind),
                Ok(kind) if kind.is_word() => self.word(kind),
                Ok(kind) => self.push(kind, self.logos.span()),
                Err(()) => self.unknown(),
            }
        }
        if !self.templates.is_empty() && !self.lost_backtick {
            return None;
        }
        let end = self.source.text.len();
        self.abandon_template(end);
        self.starts_line = true;
        self.push(Kind::End, end..end);
        Some(self.tokens)
    }

    fn push(&mut self, kind: Kind, range: Range<usize>) {
        let (starts_line, faulty) = (std::mem::take(&mut self.starts_line), kind == Kind::Invalid);
        self.tokens.push(Token { starts_line, faulty, ..Token::new(kind, range) });
    }

    fn report(&mut self, range: Range<usize>, message: &str, label: &str, help: &str) {
        if !self.source.is_full() {
            self.source.report(Diagnostic::new(self.source.span(range), message, label).help(help));
        }
    }

    fn resume_at(&mut self, offset: usize) {
        self.logos = Kind::lexer(self.source.text);
        self.logos.bump(offset);
    }

    /// The offset of the first character from `from` on that `stops`, or of the end.
    fn find(&self, from: usize, stops: impl Fn(char) -> bool) -> usize {
        self.source.text[from..].find(stops).map_or(self.source.text.len(), |length| from + length)
    }

    fn word(&mut self, mut kind: Kind) {
        let mut range = self.logos.span();
        if self.source.text.as_bytes().get(range.end).is_some_and(|byte| !byte.is_ascii()) {
            let end = self.find(range.end, |c| !is_xid_continue(c));
            if end > range.end {
                (kind, range.end) = (Kind::Word, end);
                self.resume_at(end);
            }
        }
        self.push(kind, range);
    }

    fn brace(&mut self, kind: Kind) {
        match self.templates.last_mut() {
            Some(template) if kind == Kind::BraceOpen => template.braces += 1,
            Some(template) if template.braces > 0 => template.braces -= 1,
            Some(_) => {
                self.push(Kind::HoleClose, self.logos.span());
                return self.template_text();
            }
            None => {}
        }
        self.push(kind, self.logos.span());
    }

    fn backtick(&mut self) {
        let range = self.logos.span();
        // No template can start right after a value, so this backtick was meant to close the one around it.
        let after_value = self.tokens.last().is_some_and(|last| last.kind.ends_value() || last.kind == Kind::Dot);
        if let Some(Template { hole, .. }) = self.templates.pop_if(|_| after_value) {
            let help = "close it with `}`, or write `{{` for a brace that is only text";
            self.report(hole..hole + 1, "this `{` in a template is never closed", "opened here", help);
            self.tokens.push(Token { faulty: true, ..Token::new(Kind::HoleClose, range.start..range.start) });
            return self.push(Kind::TemplateClose, range);
        }
        self.templates.push(Template { first: self.tokens.len(), hole: range.start, braces: 0 });
        self.push(Kind::TemplateOpen, range);
        self.template_text();
    }

    /// Reads the text of a template up to its next hole or its end.
    fn template_text(&mut self) {
        let (start, bytes) = (self.logos.span().end, self.source.text.as_bytes());
        let mut trusted = !self.lost_backtick;
        let mut at = start;
        let kind = loop {
            at += match bytes[at..] {
                [] => return self.resume_at(at),
                [b'`', ..] => break Kind::TemplateClose,
                [b'\\', b'u', b'{', ..] => 3,
                [b'{', b'{', ..] | [b'\\', b'\\' | b'`' | b'{', ..] => 2,
                [b'{', ..] => break Kind::HoleOpen,
                [b'\r' | b'\n', ..] if !trusted => {
                    trusted = self.next_backtick_closes(at);
                    if !trusted {
                        return self.resume_at(at);
                    }
                    1
                }
                _ => 1,
            };
        };
        if at > start {
            self.push(Kind::TemplateText, start..at);
        }
        self.push(kind, at..at + 1);
        self.resume_at(at + 1);
        match self.templates.last_mut() {
            Some(template) if kind == Kind::HoleOpen => template.hole = at,
            _ => drop(self.templates.pop()),
        }
    }

    fn next_backtick_closes(&self, from: usize) -> bool {
        // Looking only so far keeps a file of many suspect lines linear.
        let mut ahead = self.source.text.as_bytes()[from..].iter().take(4096).skip_while(|&&byte| byte != b'`');
        ahead.next().is_some() && ahead.find(|&&byte| byte != b' ').is_none_or(|byte| b"\r\n)]},;+".contains(byte))
    }

    /// Replaces the template that is still open at `end`, if any, with one invalid token.
    fn abandon_template(&mut self, end: usize) {
        let Some(&Template { first, .. }) = self.templates.first() else { return };
        let open = self.tokens[first];
        self.templates.clear();
        self.tokens.truncate(first);
        self.starts_line = open.starts_line;
        self.push(Kind::Invalid, open.start as usize..end);
        let help = "end it with a backtick, and close each `{` in it; `{{` is a brace that is only text";
        self.report(open.range(), "this template is never closed", "it starts here", help);
    }

    fn foreign_comment(&mut self) {
        let (range, text) = (self.logos.span(), self.source.text);
        let mut end = match self.logos.slice() {
            "/*" => text[range.end..].find("*/").map_or(text.len(), |length| range.end + length + 2),
            _ => self.find(range.end, is_line_end),
        };
        self.starts_line |= text[range.end..end].contains(is_line_end);
        // A paragraph of such comments is one mistake.
        while text[end..].trim_start().starts_with("//") {
            end = self.find(self.find(end, |c| c == '/'), is_line_end);
        }
        let message = format!("`{}` does not start a comment in Ludic", self.logos.slice());
        self.report(range, &message, "not a comment", "start each line of a comment with `#`");
        self.resume_at(end);
    }

    fn foreign_operator(&mut self) {
        let (kind, help) = match self.logos.slice() {
            "&&" => (Kind::And, "write `and`"),
            "||" => (Kind::Or, "write `or`"),
            "!" => (Kind::Not, "write `not`"),
            "===" => (Kind::Eq, "write `==`"),
            "!==" => (Kind::Ne, "write `!=`"),
            "**" => (Kind::Star, "write `Math.pow(a, b)`"),
            "::" => (Kind::Dot, "write a dot, as in `Mood.Calm`"),
            ":=" => (Kind::Invalid, "declare a variable with `let name = value`"),
            _ => (Kind::Range, "a range is `a .. b` and stops before `b`; to include `b`, write `a .. b + 1`"),
        };
        let message = format!("Ludic has no `{}` operator", self.logos.slice());
        self.report(self.logos.span(), &message, "not an operator", help);
        self.push(kind, self.logos.span());
    }

    /// Deals with text that starts no token of `Kind`.
    fn unknown(&mut self) {
        let start = self.logos.span().start;
        let Some(first) = self.source.text[start..].chars().next() else { return };
        let mut end = start + first.len_utf8();
        let code = u32::from(first);
        match first {
            _ if is_xid_start(first) => {
                end = self.find(end, |c| !is_xid_continue(c));
                self.push(Kind::Word, start..end);
                return self.resume_at(end);
            }
            _ if first.is_whitespace() || matches!(first, '\u{200b}'..='\u{200f}' | '\u{2060}') => {
                end = self.find(end, |c| c != first && c != ' ');
                let message = format!("this is an invisible character (U+{code:04X}), not a space");
                self.report(start..end, &message, "here", "it often comes with pasted text; retype it as a space");
                return self.resume_at(end);
            }
            '"' | '\'' => {
                end = self.find(end, is_line_end);
                let help = format!("end it with `{first}` on this line; text of several lines goes between backticks");
                self.report(start..end, "this quote is never closed", "the line ends first", &help);
            }
            '“' | '”' | '„' | '‘' | '’' => {
                end = self.find(end, |c| is_line_end(c) || "“”‘’\"".contains(c));
                end += self.source.text[end..].chars().next().filter(|&c| !is_line_end(c)).map_or(0, char::len_utf8);
                let help = "retype them as straight quotes: \"text\", or 'w' for one character";
                self.report(start..end, "these are curly quotes", "as a word processor writes them", help);
            }
            _ => {
                end = self.find(end, |c| c != first);
                let shown = first.escape_debug().to_string().replace("\\\\", "\\");
                let message = format!("the character `{shown}` (U+{code:04X}) has no meaning in Ludic");
                let help = match first {
                    '\\' => "a statement goes on to the next line after an operator, or inside `( )`",
                    '−' | '–' | '—' => "write a plain `-`",
                    _ => "remove it, or put it inside a string or a `#` comment",
                };
                self.report(start..end, &message, "here", help);
            }
        }
        self.push(Kind::Invalid, start..end);
        self.resume_at(end);
    }
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\r' | '\n')
}
