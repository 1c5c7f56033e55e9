//! Recognises common mistakes and habits from other languages, so that an error can say what to write instead.

use super::context::Context;
use crate::Diagnostic;
use crate::source::excerpt;
use crate::token::{Kind, Token};

const DECLARATIONS: [&str; 16] = [
    "function",
    "handler",
    "property",
    "model",
    "prefab",
    "event",
    "enum",
    "machine",
    "namespace",
    "import",
    "const",
    "let",
    "var",
    "test",
    "entry",
    "program",
];

/// Whether `kind` starts a statement wherever it stands.
pub fn starts_statement(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Let | Var | If | While | For | Return | Break | Continue)
}

pub fn starts_declaration(cx: &Context) -> bool {
    let next = cx.peek();
    matches!(next.kind, Kind::At | Kind::Export | Kind::Internal | Kind::Extern | Kind::Disable)
        || DECLARATIONS.contains(&cx.text(next))
}

/// Whether the tokens from `at` read like `int count = 0`.
pub fn is_c_declaration(cx: &Context, at: usize) -> bool {
    let is_name = |token: Token| token.kind.is_variable_name();
    let name = cx.token(at + 1);
    is_name(cx.token(at)) && is_name(name) && !name.breaks && cx.token(at + 2).continues_with(Kind::Assign)
}

pub fn reserved(cx: &Context, word: Token) -> Diagnostic {
    let text = cx.text(word);
    Diagnostic::new(cx.span(word), format!("`{text}` is a reserved word"), "cannot be used as a name")
        .help(format!("choose another name, such as `{text}_`"))
}

/// For `spawn`, `new`, `emit` or `fn`, just taken, when nothing that it needs follows.
pub fn misused_keyword(cx: &Context, keyword: Token) -> Diagnostic {
    let (needs, example) = match keyword.kind {
        Kind::Fn if cx.peek().kind == Kind::ParenOpen => {
            return Diagnostic::new(cx.span(keyword), "Ludic has no closures", "a function without a name")
                .help("declare it with `function name(…) { … }` and pass `fn name`");
        }
        _ if matches!(cx.peek().kind, Kind::Assign | Kind::CompoundAssign | Kind::Dot) => return reserved(cx, keyword),
        Kind::Spawn => ("a model or `{`", "spawn Grunt { Position { x: 10 } }"),
        Kind::New => ("a type", "new []int"),
        Kind::Emit => ("an event", "emit Hurt(e: target)"),
        _ => ("the name of a function", "fn attack"),
    };
    let text = cx.text(keyword);
    Diagnostic::new(cx.span(keyword), format!("expected {needs} after `{text}`"), "this word is reserved")
        .help(format!("write it like `{example}`"))
}

pub fn assignment_as_value(cx: &Context, assign: Token) -> Diagnostic {
    Diagnostic::new(cx.span(assign), "`=` assigns, and cannot be part of a value or condition", "this does not compare")
        .help("write `==` to compare")
}

/// Explains the next token, which the grammar did not expect, if it is a mistake known in any position.
pub fn known_mistake(cx: &Context) -> Option<Diagnostic> {
    let (previous, next, after) = (cx.previous(), cx.peek(), cx.ahead(1));
    let before_previous = cx.token(cx.at.saturating_sub(2));
    let leader = cx.token(cx.first).kind;
    let error = |span, message: &str, label: &str, help: &str| Some(Diagnostic::new(span, message, label).help(help));
    let here = cx.span(next);
    if previous.kind == Kind::Dot && before_previous.kind == Kind::Int {
        let span = cx.span(before_previous).to(cx.span(previous));
        return error(span, "this number has no digit after its point", "here", "write it like `1.0`");
    }
    if next.breaks && cx.at > cx.first {
        return None;
    }
    match next.kind {
        Kind::Question => error(here, "Ludic has no `? :` operator", "here", "use `if condition { … } else { … }`"),
        Kind::Increment => error(here, "Ludic has no `++` operator", "here", "write `count += 1` as a statement"),
        Kind::Minus if after.kind == Kind::Minus => {
            error(here.to(cx.span(after)), "Ludic has no `--` operator", "here", "write `count -= 1` as a statement")
        }
        Kind::Dot if after.kind == Kind::Int => {
            error(here.to(cx.span(after)), "this number has no digit before its point", "here", "write it like `0.5`")
        }
        Kind::If if previous.kind.wants_operand() || previous.kind == Kind::Return => {
            let help = "declare a `var`, then assign it in each branch";
            error(here, "`if` is a statement and has no value", "a value belongs here", help)
        }
        Kind::HoleClose if previous.kind == Kind::HoleOpen => {
            let help = "put a value between them, as in `{hp}`, or write `{{}}` for braces that are only text";
            error(cx.span(previous).to(here), "these braces in a template are empty", "no value", help)
        }
        _ if is_c_loop(cx) => {
            let help = "write `for i in 0 .. n`, which stops before `n`, or use `while`";
            error(cx.span(cx.token(cx.first)), "Ludic has no three-part `for`", "in this loop", help)
        }
        _ if cx.text(previous) == "mut" && before_previous.kind == Kind::Let => {
            let span = cx.span(before_previous).to(cx.span(previous));
            error(span, "Ludic has no `let mut`", "here", "write `var` for a variable that changes")
        }
        Kind::Assign if matches!(leader, Kind::If | Kind::While) => Some(assignment_as_value(cx, next)),
        Kind::Assign if cx.at >= 3 && matches!(before_previous.kind, Kind::ParenOpen | Kind::Comma) => {
            Some(assignment_as_value(cx, next).help("write `==` to compare, or `name: value` to name an argument"))
        }
        Kind::BracketOpen | Kind::Lt if before_previous.kind == Kind::Colon && previous.kind == Kind::Word => {
            error(here, "this is not how a type is written", "here", "a list of `int` is `[]int`")
        }
        _ if is_open_slice(cx) => {
            error(here, "a slice needs both of its ends", "one is missing here", "write `s[0..n]` or `s[n..len(s)]`")
        }
        Kind::Else if after.kind == Kind::FatArrow => {
            error(here, "a `match` has no `else`", "here", "write `_ => …` for the other values")
        }
        Kind::Dot if before_previous.kind == Kind::Become => {
            error(cx.span(previous).to(here), "`become` takes a state's own name", "remove this", "write `become Open`")
        }
        Kind::BraceOpen if before_previous.kind == Kind::Emit => {
            error(here, "an event's fields go in parentheses", "not in braces", "write it like `emit Hurt(e: target)`")
        }
        Kind::BraceOpen if after.kind.is_word() && cx.ahead(2).kind == Kind::Colon && is_bare_property(cx) => {
            let help = "make a record with `new Name { … }`; in a `spawn`, keep the first `{` on the line of `spawn`";
            error(cx.span(previous), "a name with fields is not a value by itself", "needs `new` or `spawn`", help)
        }
        Kind::Range if previous.kind.ends_value() => {
            let help = "it can stand in `for i in a .. b` and `text[a..b]`; elsewhere, compare with `>=` and `<`";
            error(here, "a range is not allowed here", "a range is not a value", help)
        }
        _ if cx.text(next) == "as" && previous.kind.ends_value() => {
            error(here, "Ludic has no `as`", "here", "convert with `fixed(i)`, `floor(f)`, `long(i)` or `int(l)`")
        }
        _ => None,
    }
}

fn is_open_slice(cx: &Context) -> bool {
    matches!((cx.previous().kind, cx.peek().kind), (Kind::BracketOpen, Kind::Range) | (Kind::Range, Kind::BracketClose))
}

/// Whether the token just taken is a name that stands where a value or statement starts.
fn is_bare_property(cx: &Context) -> bool {
    let lead = cx.token(cx.at.saturating_sub(2)).kind;
    let starts_value = matches!(lead, Kind::Assign | Kind::ParenOpen | Kind::BracketOpen | Kind::Comma | Kind::Return);
    cx.previous().kind == Kind::Word && (starts_value || cx.at == cx.first + 1)
}

/// Whether the current statement reads like `for (i = 0; i < n; i += 1)`.
pub fn is_c_loop(cx: &Context) -> bool {
    if cx.token(cx.first).kind != Kind::For || cx.token(cx.first + 1).kind != Kind::ParenOpen {
        return false;
    }
    let header = cx.tokens[cx.first..].iter().take(32).take_while(|token| token.kind != Kind::In);
    header.take_while(|token| token.kind != Kind::BraceOpen).any(|token| token.kind == Kind::Semicolon)
}

/// Explains a statement without a keyword that is not an assignment or expression either.
pub fn not_a_statement(cx: &Context) -> Option<Diagnostic> {
    let (first, next) = (cx.peek(), cx.ahead(1));
    let text = cx.text(first);
    let error =
        |message: &str, label: &str, help: &str| Some(Diagnostic::new(cx.span(first), message, label).help(help));
    let joins = || {
        let help = "move it to the end of the line above, or put the whole expression in parentheses";
        error(&format!("a line cannot start with `{text}`"), "the statement above has already ended", help)
    };
    match first.kind {
        Kind::Else => return error("this `else` has no `if`", "here", "an `else` follows the `}` of an `if` directly"),
        Kind::Minus if next.kind == Kind::Minus && next.start == first.end => {
            let help = "write `count -= 1` to count down; a comment starts with `#`";
            return error("Ludic has no `--` operator", "here", help);
        }
        Kind::Minus => return None,
        Kind::Dot if first.breaks => return joins(),
        kind if kind.binary_op().is_some() && first.breaks => return joins(),
        Kind::Fn if cx.ahead(2).kind == Kind::ParenOpen => return nested_declaration(cx),
        kind if !kind.is_variable_name() || next.breaks => return None,
        _ => {}
    }
    let takes_block = || next.kind == Kind::ParenOpen && cx.token(cx.past(cx.at + 1)).continues_with(Kind::BraceOpen);
    let stands_alone = next.kind == Kind::BraceOpen || next.kind.is_variable_name() || next.kind == Kind::Not;
    let instead = |help| error(&format!("Ludic has no `{text}`"), "here", help);
    match text {
        "elif" | "elseif" | "elsif" if stands_alone || takes_block() => instead("write `else if`"),
        "switch" if stands_alone || takes_block() => instead("write `match value { 1 => …; _ => … }`"),
        "foreach" if stands_alone || takes_block() => instead("write `for item in list`"),
        "loop" | "do" | "repeat" if stands_alone => instead("write `while true { … }` and leave it with `break`"),
        _ if !stands_alone && next.kind != Kind::String => None,
        "state" => error("a `state` belongs directly inside a `machine`", "here", "is a `}` missing above it?"),
        "on" => error("a hook belongs directly inside a `state`", "here", "write `state Name { on enter { … } }`"),
        _ if DECLARATIONS.contains(&text) || matches!(text, "func" | "def") => nested_declaration(cx),
        _ if is_c_declaration(cx, cx.at) => {
            let help = format!("write `let {0} = …`, or `var {0} = …` if it changes", excerpt(cx.text(next)));
            error("a variable is declared with `let` or `var`", "expected `let` or `var`", &help)
        }
        _ => {
            let keywords = ["return", "while", "match", "become", "despawn", "attach", "detach", "spawn", "emit"];
            let meant = closest(text, &keywords)?;
            error(&format!("`{text}` does not start a statement"), "unknown word", &format!("did you mean `{meant}`?"))
        }
    }
}

fn nested_declaration(cx: &Context) -> Option<Diagnostic> {
    let message = format!("`{}` cannot be declared inside a body", cx.text(cx.peek()));
    let error = Diagnostic::new(cx.span(cx.peek()), message, "only statements belong here");
    Some(error.help("move it to the top level of the file"))
}

/// Explains text that starts no declaration where one belongs.
pub fn not_a_declaration(cx: &Context) -> Diagnostic {
    let (first, next) = (cx.peek(), cx.ahead(1));
    let text = cx.text(first);
    let error = |message: &str, label: &str, help: &str| Diagnostic::new(cx.span(first), message, label).help(help);
    let outside = |help| error(&format!("`{text}` is not in this dialect of Ludic"), "not supported", help);
    let spelled = |what: &str, word: &str, example: &str| {
        let (message, label) = (format!("{what} with `{word}`, not `{text}`"), format!("write `{word}`"));
        error(&message, &label, &format!("as in `{example}`"))
    };
    let is_statement = first.kind != Kind::Fn
        && (starts_statement(first.kind)
            || matches!(first.kind, Kind::Spawn | Kind::Emit | Kind::Despawn | Kind::Attach | Kind::Match)
            || first.kind.is_word()
                && matches!(next.kind, Kind::ParenOpen | Kind::Dot | Kind::Assign | Kind::CompoundAssign));
    match text {
        _ if first.kind.is_closer() && cx.at > cx.first => {
            let previous = cx.span(cx.previous());
            Diagnostic::new(previous, "expected a declaration after this", "nothing follows")
        }
        _ if is_statement => error(
            "a statement cannot stand outside a body",
            "only declarations belong here",
            "put it in `entry { … }`, a `handler` or a `function`; declare a variable with `var`",
        ),
        "scene" | "layer" => outside("keep the current screen in a `var` and switch on it with `machine`"),
        "ui" => outside("draw with `Screen.*` in a handler of phase `Render`"),
        "module" => outside("group functions in a `namespace`, and `import` other files"),
        "fn" | "func" | "def" | "fun" | "void" => {
            spelled("a function is declared", "function", "function heal(e: entity) { … }")
        }
        "struct" | "class" | "component" | "record" => {
            spelled("data is declared", "property", "property Health { hp: int = 10 }")
        }
        "system" => spelled("code that runs each frame is declared", "handler", "handler Move phase Update { … }"),
        "entity" | "archetype" => spelled("a kind of entity is declared", "model", "model Grunt { Position, Stats }"),
        "use" | "using" | "include" | "require" => spelled("a file is loaded", "import", "import \"ludic.npcai\""),
        "pub" | "public" => spelled("a declaration is made public", "export", "export function heal() { … }"),
        "program" => error("`program` wraps a whole file", "not allowed here", "put it outermost, with no annotations"),
        _ => {
            let help = match closest(text, &DECLARATIONS) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if is_c_declaration(cx, cx.at) => "a variable is declared like `var count: int = 0`".into(),
                None => "a file is made of declarations such as `property`, `model`, `function` and `handler`".into(),
            };
            error(&format!("expected a declaration, found {}", cx.describe(first)), "not a declaration", &help)
        }
    }
}

/// The keyword that `word` is a likely misspelling of.
fn closest(word: &str, keywords: &[&'static str]) -> Option<&'static str> {
    let near = keywords.iter().filter(|keyword| keyword.len().abs_diff(word.len()) <= 2);
    let scored = near.map(|&keyword| (strsim::osa_distance(&word.to_lowercase(), keyword), keyword));
    scored.min().filter(|&(distance, keyword)| distance <= keyword.len() / 4).map(|(_, keyword)| keyword)
}
