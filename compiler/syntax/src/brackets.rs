//! Makes brackets nest, so that the grammar never meets a lone one.
//!
//! When a file has too few or too many of some bracket, indentation tells where the author meant a block to end.
//! In a file whose brackets pair up, indentation plays no part.

use crate::source::{BLANKS, Source};
use crate::token::{Kind, Token};
use crate::{Diagnostic, MAX_NESTING};

/// The tokens with missing brackets added, stray ones removed, and `depth` and `breaks` filled in.
/// Fails on nesting past the limit.
pub fn nest(tokens: &[Token], source: &mut Source) -> Result<Vec<Token>, Box<Diagnostic>> {
    let mut unclosed = [0; 4];
    for token in tokens {
        if let Some(pair) = pair(token.kind) {
            unclosed[pair] += if token.kind.is_closer() { -1 } else { 1 };
        }
    }
    let by_indent = unclosed != [0; 4] && tokens.iter().any(|&token| token.starts_line && indent(source, token) > 0);
    let out = Vec::with_capacity(tokens.len());
    let mut nester = Nester { source, out, open: Vec::new(), unclosed, by_indent, indent: 0, after_stray: None };
    for &token in tokens {
        nester.take(token)?;
    }
    Ok(nester.out)
}

/// The error for `what` nested past the limit.
pub fn too_deep(span: crate::Span, what: &str) -> Diagnostic {
    let message = format!("{what} nested more than {MAX_NESTING} levels deep");
    Diagnostic::new(span, message, "this is past the limit").help("move the inner part into a variable or function")
}

const SPELLINGS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("{", "}")];
/// How many tokens back a missing `{` is looked for.
const LOOK_BACK: usize = 10_000;

struct Nester<'s, 'a> {
    source: &'s mut Source<'a>,
    out: Vec<Token>,
    open: Vec<Open>,
    /// For each pair, how many more openers than closers are still unexplained.
    unclosed: [i32; 4],
    by_indent: bool,
    /// The indentation of the line on which the current statement began.
    indent: usize,
    /// The bracket that was just dropped.
    after_stray: Option<Token>,
}

#[derive(Clone, Copy)]
struct Open {
    kind: Kind,
    pair: usize,
    index: usize,
    indent: usize,
    /// A `spawn` or `new` was seen directly inside, so a `{` may follow.
    takes_braces: bool,
}

impl Nester<'_, '_> {
    fn take(&mut self, token: Token) -> Result<(), Box<Diagnostic>> {
        if self.by_indent && token.starts_line && self.start_line(token) {
            return Ok(());
        }
        match (token.kind, pair(token.kind)) {
            (Kind::End, _) => self.close_down_to(0),
            (kind, Some(pair)) if kind.is_closer() => {
                self.close(token, pair);
                return Ok(());
            }
            (_, Some(pair)) => return self.open(token, pair),
            (Kind::Spawn | Kind::New, _) => self.open.last_mut().into_iter().for_each(|top| top.takes_braces = true),
            _ => {}
        }
        self.push(token);
        Ok(())
    }

    fn push(&mut self, mut token: Token) {
        if let Some(stray) = self.after_stray.take() {
            token.starts_line |= stray.starts_line;
            token.faulty |= !token.starts_line;
        }
        token.depth = self.open.len() as u8;
        token.breaks = token.starts_line && self.open.last().is_none_or(|top| top.kind == Kind::BraceOpen);
        self.out.push(token);
    }

    fn open(&mut self, token: Token, pair: usize) -> Result<(), Box<Diagnostic>> {
        // As in `if ready(e {`.
        while token.kind == Kind::BraceOpen
            && self.lacking_closer().is_some_and(|top| top.kind == Kind::ParenOpen && !top.takes_braces)
        {
            self.close_top();
        }
        if self.open.len() == MAX_NESTING {
            return Err(Box::new(too_deep(self.source.span_of(token), "brackets are")));
        }
        self.push(token);
        let index = self.out.len() - 1;
        self.open.push(Open { kind: token.kind, pair, index, indent: self.indent, takes_braces: false });
        Ok(())
    }

    fn close(&mut self, token: Token, pair: usize) {
        let partner = self.open.iter().rposition(|open| open.pair == pair || open.kind == Kind::HoleOpen);
        let partner = partner.filter(|&at| self.open[at].pair == pair);
        match (partner, self.lacking_closer()) {
            (Some(at), _) if at + 1 == self.open.len() => self.pop(token),
            (_, Some(top)) if self.unclosed[pair] < 0 => self.replace(token, pair, top),
            (Some(at), _) if self.unclosed[pair] >= 0 => {
                self.close_down_to(at + 1);
                self.pop(token);
            }
            _ => self.drop_stray(token, pair),
        }
    }

    fn pop(&mut self, closer: Token) {
        self.push(closer);
        self.indent = self.open.pop().map_or(0, |open| open.indent);
    }

    /// The innermost open bracket, if the file is short of closers for it.
    fn lacking_closer(&self) -> Option<Open> {
        self.open.last().copied().filter(|top| self.unclosed[top.pair] > 0)
    }

    /// Applies what the indentation of a line says. Returns whether that dealt with its first token.
    fn start_line(&mut self, token: Token) -> bool {
        let here = indent(self.source, token);
        while let Some(top) = self.lacking_closer() {
            let is_its_closer = top.kind.closer() == Some(token.kind);
            let wraps_file = top.index >= 2 && self.out[top.index - 2].kind == Kind::Program;
            if wraps_file || here > top.indent || (here == top.indent && is_its_closer) {
                break;
            }
            self.close_top();
        }
        if !self.out.last().is_some_and(|last| last.kind.wants_operand()) {
            self.indent = here;
        }
        let is_spare = token.kind == Kind::BraceClose
            && self.unclosed[2] < 0
            && self.open.last().is_none_or(|top| top.kind == Kind::BraceOpen && here > top.indent);
        if is_spare && !self.supply_opener(token, here) {
            self.drop_stray(token, 2);
        }
        is_spare
    }

    /// Adds the `{` for `closer` to the line that heads the indented lines above it, if there is one.
    fn supply_opener(&mut self, closer: Token, here: usize) -> bool {
        // Searching only where an error will be reported caps the number of searches.
        if self.source.is_full() || self.after_stray.is_some() {
            return false;
        }
        let floor = self.open.last().map_or(0, |top| top.index + 1).max(self.out.len().saturating_sub(LOOK_BACK));
        let depth = self.open.len() as u8;
        let lines = (floor..self.out.len()).rev().filter(|&at| self.out[at].breaks && self.out[at].depth == depth);
        let body = lines.take_while(|&at| indent(self.source, self.out[at]) > here).last();
        let Some(body) = body.filter(|&body| body > floor && self.out[body - 1].kind != Kind::BraceClose) else {
            return false;
        };
        if self.out[body..].iter().any(|token| usize::from(token.depth) == MAX_NESTING) || depth == MAX_NESTING as u8 {
            return false;
        }
        let last = self.out[body - 1];
        let error = Diagnostic::new(self.source.span_of(last), "this block has no opening `{`", "add `{` after this");
        self.source.report(error.related(self.source.span_of(closer), "the block ends here"));
        self.push(closer);
        self.out[body..].iter_mut().for_each(|token| token.depth += 1);
        self.out.insert(body, Token { depth, ..missing(Kind::BraceOpen, last) });
        self.unclosed[2] += 1;
        true
    }

    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            self.close_top();
        }
    }

    /// Supplies the closer of the innermost bracket.
    fn close_top(&mut self) {
        let (Some(&top), Some(&last)) = (self.open.last(), self.out.last()) else { return };
        let (opener, closer) = SPELLINGS[top.pair];
        // An unclosed quote swallows the brackets after it.
        if !last.faulty {
            let span = self.source.span_of(self.out[top.index]);
            let mut error = Diagnostic::new(span, format!("this `{opener}` is never closed"), "opened here");
            if top.index + 1 < self.out.len() {
                error = error.related(self.source.span_of(last), format!("`{closer}` probably belongs after this"));
            }
            self.source.report(error.help(format!("add the missing `{closer}`")));
        }
        self.out[top.index].faulty = true;
        self.unclosed[top.pair] -= 1;
        self.pop(missing(top.kind.closer().unwrap_or(Kind::End), last));
    }

    fn replace(&mut self, wrong: Token, pair: usize, top: Open) {
        let ((opener, closer), found) = (SPELLINGS[top.pair], SPELLINGS[pair].1);
        let (message, label) = (format!("`{found}` cannot close `{opener}`"), format!("write `{closer}` here"));
        let error = Diagnostic::new(self.source.span_of(wrong), message, label);
        self.source.report(error.related(self.source.span_of(self.out[top.index]), "opened here"));
        self.unclosed[top.pair] -= 1;
        self.unclosed[pair] += 1;
        self.pop(Token { kind: top.kind.closer().unwrap_or(Kind::End), faulty: true, ..wrong });
    }

    fn drop_stray(&mut self, token: Token, pair: usize) {
        let (opener, closer) = SPELLINGS[pair];
        if self.after_stray.is_none() && !self.source.is_full() {
            let (message, label) = (format!("this `{closer}` closes nothing"), format!("no `{opener}` is open for it"));
            let help = format!("remove it, or add the `{opener}` that it belongs to");
            self.source.report(Diagnostic::new(self.source.span_of(token), message, label).help(help));
        }
        // The rest of the line was read without the opener, so its errors are echoes.
        if !token.starts_line {
            let line = self.out.iter_mut().rev().take(64).take_while(|earlier| !earlier.starts_line);
            line.for_each(|earlier| earlier.faulty = true);
        }
        self.unclosed[pair] += 1;
        self.after_stray = Some(token);
    }
}

fn pair(kind: Kind) -> Option<usize> {
    match kind {
        Kind::ParenOpen | Kind::ParenClose => Some(0),
        Kind::BracketOpen | Kind::BracketClose => Some(1),
        Kind::BraceOpen | Kind::BraceClose => Some(2),
        Kind::HoleOpen | Kind::HoleClose => Some(3),
        _ => None,
    }
}

fn missing(kind: Kind, after: Token) -> Token {
    Token { faulty: true, ..Token::new(kind, after.end as usize..after.end as usize) }
}

/// The width of the blanks before `token`.
fn indent(source: &Source, token: Token) -> usize {
    let blanks = source.text[..token.start as usize].chars().rev().take_while(|c| BLANKS.contains(c));
    blanks.map(|c| if c == '\t' { 4 } else { usize::from(c == ' ') }).sum()
}
