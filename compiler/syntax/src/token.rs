//! The kinds of token, and the classes that the grammar and the formatter sort them into.

use std::ops::Range;

use logos::Logos;

use crate::ast::BinaryOp;

#[derive(Debug, Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    /// How many brackets are open. An opening bracket is outside its pair, a closing one inside.
    pub depth: u8,
    pub starts_line: bool,
    /// It starts a line where that ends a statement: anywhere but directly inside `( )`, `[ ]` or a template.
    pub breaks: bool,
    /// An error was reported here, so whatever else is wrong with the statement is likely its echo.
    pub faulty: bool,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn new(kind: Kind, range: Range<usize>) -> Self {
        let (start, end) = (range.start as u32, range.end as u32);
        Self { kind, depth: 0, starts_line: false, breaks: false, faulty: false, start, end }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether it is a `kind` that carries on the statement before it.
    pub fn continues_with(self, kind: Kind) -> bool {
        self.kind == kind && !self.breaks
    }

    pub fn continues_with_word(self) -> bool {
        self.kind.is_word() && !self.breaks
    }

    pub fn ends_statement(self) -> bool {
        self.breaks || self.kind == Kind::Semicolon || self.kind.is_closer()
    }
}

/// What the formatter must know of a token and only the grammar can tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    /// It is written against the token before it, like the `(` of a call or the operand of `-x`.
    Attached,
    /// It is a keyword in the middle of a header, so a line break beside it does not end the statement.
    Clause,
}

/// Words come first, from the least reserved to the most, so that each class of name is a range.
#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[logos(skip r"[ \t\x0c\u{feff}]+")]
#[rustfmt::skip]
pub enum Kind {
    /// The lexer extends a word over letters outside ASCII.
    #[regex("[a-zA-Z_][a-zA-Z0-9_]*")] Word,
    #[token("attach")] Attach,
    #[token("become")] Become,
    #[token("cancel")] Cancel,
    #[token("cancellable")] Cancellable,
    #[token("const")] Const,
    #[token("despawn")] Despawn,
    #[token("detach")] Detach,
    #[token("disable")] Disable,
    #[token("enable")] Enable,
    #[token("entry")] Entry,
    #[token("enum")] Enum,
    #[token("event")] Event,
    #[token("export")] Export,
    #[token("extern")] Extern,
    #[token("function")] Function,
    #[token("handler")] Handler,
    #[token("import")] Import,
    #[token("in")] In,
    #[token("internal")] Internal,
    #[token("machine")] Machine,
    #[token("match")] Match,
    #[token("model")] Model,
    #[token("namespace")] Namespace,
    #[token("on")] On,
    #[token("phase")] Phase,
    #[token("prefab")] Prefab,
    #[token("program")] Program,
    #[token("property")] Property,
    #[token("query")] Query,
    #[token("state")] State,
    #[token("system")] System,
    #[token("test")] Test,
    #[token("where")] Where,

    // These can name a field or variant, but not a variable.
    #[token("and")] And,
    #[token("break")] Break,
    #[token("continue")] Continue,
    #[token("else")] Else,
    #[token("false")] False,
    #[token("for")] For,
    #[token("if")] If,
    #[token("let")] Let,
    #[token("none")] None,
    #[token("null")] Null,
    #[token("or")] Or,
    #[token("return")] Return,
    #[token("true")] True,
    #[token("var")] Var,
    #[token("while")] While,

    // These are names only after a dot.
    #[token("emit")] Emit,
    #[token("fn")] Fn,
    #[token("new")] New,
    #[token("not")] Not,
    #[token("spawn")] Spawn,

    #[regex("[0-9][0-9a-zA-Z_]*")] Int,
    #[regex(r"[0-9][0-9_]*\.[0-9][0-9a-zA-Z_]*")] Fixed,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)] String,
    #[regex(r"'([^'\\\r\n]|\\[^\r\n])*'")] Char,
    #[token("`")] TemplateOpen,
    TemplateText,
    TemplateClose,
    HoleOpen,
    HoleClose,

    #[token("(")] ParenOpen,
    #[token(")")] ParenClose,
    #[token("[")] BracketOpen,
    #[token("]")] BracketClose,
    #[token("{")] BraceOpen,
    #[token("}")] BraceClose,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("..")] Range,
    #[token("@")] At,
    #[token("->")] Arrow,
    #[token("=>")] FatArrow,
    #[token("=")] Assign,
    #[regex(r"([-+*/%&|^]|<<|>>)=")] CompoundAssign,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("<<")] Shl,
    #[token(">>")] Shr,
    #[token("&")] Ampersand,
    #[token("|")] Pipe,
    #[token("^")] Caret,
    #[token("~")] Tilde,
    #[token("==")] Eq,
    #[token("!=")] Ne,
    #[token("<")] Lt,
    #[token("<=")] Le,
    #[token(">")] Gt,
    #[token(">=")] Ge,

    // Habits from other languages, known so that the error can name them.
    #[token("++")] Increment,
    #[token("?")] Question,
    #[regex(r"&&|\|\||!|===|!==|\*\*|\.\.[=.<]|::|:=")] ForeignOperator,
    #[regex(r"//|/\*")] ForeignComment,

    #[regex(r"#[^\r\n]*", allow_greedy = true)] Comment,
    #[regex(r"[\r\n]")] Newline,
    /// Text that the lexer has reported.
    Invalid,
    End,
}

impl Kind {
    pub fn is_word(self) -> bool {
        self <= Self::Spawn
    }

    pub fn is_variable_name(self) -> bool {
        self < Self::And
    }

    pub fn is_field_name(self) -> bool {
        self < Self::Emit
    }

    pub fn is_literal(self) -> bool {
        use Kind::*;
        matches!(self, Int | Fixed | String | Char | True | False | Null | None)
    }

    /// Whether it can be the last token of a value.
    pub fn ends_value(self) -> bool {
        self.is_variable_name()
            || self.is_literal()
            || matches!(self, Self::ParenClose | Self::BracketClose | Self::TemplateClose)
    }

    /// The token that closes this one, if it is an opening bracket.
    pub fn closer(self) -> Option<Kind> {
        match self {
            Self::ParenOpen => Some(Self::ParenClose),
            Self::BracketOpen => Some(Self::BracketClose),
            Self::BraceOpen => Some(Self::BraceClose),
            Self::HoleOpen => Some(Self::HoleClose),
            _ => None,
        }
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Self::ParenClose | Self::BracketClose | Self::BraceClose | Self::HoleClose | Self::End)
    }

    /// Whether a line that ends with it goes on.
    pub fn wants_operand(self) -> bool {
        self.binary_op().is_some() || matches!(self, Self::Assign | Self::CompoundAssign | Self::Range | Self::FatArrow)
    }

    pub fn binary_op(self) -> Option<BinaryOp> {
        Some(match self {
            Self::Star => BinaryOp::Mul,
            Self::Slash => BinaryOp::Div,
            Self::Percent => BinaryOp::Rem,
            Self::Shl => BinaryOp::Shl,
            Self::Shr => BinaryOp::Shr,
            Self::Ampersand => BinaryOp::BitAnd,
            Self::Plus => BinaryOp::Add,
            Self::Minus => BinaryOp::Sub,
            Self::Pipe => BinaryOp::BitOr,
            Self::Caret => BinaryOp::BitXor,
            Self::Eq => BinaryOp::Eq,
            Self::Ne => BinaryOp::Ne,
            Self::Lt => BinaryOp::Lt,
            Self::Le => BinaryOp::Le,
            Self::Gt => BinaryOp::Gt,
            Self::Ge => BinaryOp::Ge,
            Self::And => BinaryOp::And,
            Self::Or => BinaryOp::Or,
            _ => return None,
        })
    }
}

/// The operator of a compound assignment such as `+=`.
pub fn compound_op(text: &str) -> Option<BinaryOp> {
    Kind::lexer(text.strip_suffix('=')?).next()?.ok()?.binary_op()
}
