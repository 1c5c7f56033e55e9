//! The values of numbers, characters and text.

use fixed::types::U48F16;

use crate::Diagnostic;
use crate::ast::ExprKind;
use crate::source::{Source, excerpt};
use crate::token::{Kind, Token};

/// The value of a literal token, or `Error` once its fault is reported.
pub fn value(source: &mut Source, token: Token) -> ExprKind {
    match token.kind {
        Kind::Int | Kind::Fixed => number(source, token),
        Kind::String | Kind::TemplateText => ExprKind::String(text(source, token)),
        Kind::Char => character(source, token),
        Kind::True | Kind::False => ExprKind::Bool(token.kind == Kind::True),
        Kind::Null => ExprKind::Null,
        Kind::None => ExprKind::None,
        _ => ExprKind::Error,
    }
}

/// The text that a string, a character or a piece of a template stands for.
pub fn text(source: &mut Source, token: Token) -> String {
    let in_template = token.kind == Kind::TemplateText;
    let quote = usize::from(!in_template);
    let end = token.end as usize - quote;
    let mut rest = &source.text[token.start as usize + quote..end];
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find(|c| c == '\\' || (in_template && matches!(c, '{' | '}' | '\r'))) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let (meant, length) = match rest.as_bytes() {
            [b'\r', b'\n', ..] => ('\n', 2),
            [b'\r', ..] => ('\n', 1),
            [b'\\', ..] => escape(rest).unwrap_or_else(|| {
                report_escape(source, end - rest.len(), rest);
                ('\\', 1)
            }),
            bytes => (char::from(bytes[0]), if bytes.get(1) == bytes.first() { 2 } else { 1 }),
        };
        text.push(meant);
        rest = &rest[length..];
    }
    text + rest
}

/// The character that the escape at the start of `text` stands for, and its length.
fn escape(text: &str) -> Option<(char, usize)> {
    let meant = match text[1..].chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        itself @ ('\\' | '"' | '\'' | '`' | '{' | '}') => itself,
        'u' => {
            let rest = text.strip_prefix("\\u{")?;
            let digits = rest.bytes().take_while(u8::is_ascii_hexdigit).count();
            let code = u32::from_str_radix(&rest[..digits], 16).ok().filter(|_| rest[digits..].starts_with('}'))?;
            return Some((char::from_u32(code)?, digits + 4));
        }
        _ => return None,
    };
    Some((meant, 2))
}

fn report_escape(source: &mut Source, start: usize, text: &str) {
    let length = 1 + text[1..].chars().next().filter(|c| !c.is_control()).map_or(0, char::len_utf8);
    let help = match &text[..length] {
        "\\u" => r"write the code of a character in hexadecimal between braces, as in `\u{e9}`",
        _ => r#"write `\\` for a backslash; the other escapes are \n \r \t \0 \" \' \` and \u{e9}"#,
    };
    let message = format!("`{}` is not a valid escape", &text[..length]);
    source.report(Diagnostic::new(source.span(start..start + length), message, "in this text").help(help));
}

fn character(source: &mut Source, token: Token) -> ExprKind {
    let text = text(source, token);
    let mut characters = text.chars();
    match (characters.next(), characters.next()) {
        (Some(only), None) => return ExprKind::Char(only),
        // An escape that was just reported.
        (Some('\\'), _) if escape(&source.text_of(token)[1..]).is_none() => {}
        _ => {
            let label = format!("this has {}", text.chars().count());
            let error = Diagnostic::new(source.span_of(token), "single quotes hold exactly one character", label);
            source.report(error.help(format!("text goes in double quotes: \"{}\"", excerpt(&text))));
        }
    }
    ExprKind::Error
}

fn number(source: &mut Source, token: Token) -> ExprKind {
    let written = source.text_of(token);
    let plain = if written.contains('_') { &written.replace('_', "") } else { written };
    let hex = plain.strip_prefix("0x").or_else(|| plain.strip_prefix("0X"));
    let (digits, radix) = hex.map_or((plain, 10), |digits| (digits, 16));
    let well_formed = !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix) || c == '.');
    let value = match token.kind {
        _ if !well_formed => None,
        Kind::Fixed => digits.parse::<U48F16>().ok().map(|value| ExprKind::Fixed(value.to_bits())),
        _ => u64::from_str_radix(digits, radix).ok().map(|value| ExprKind::Int { value, hex: hex.is_some() }),
    };
    value.unwrap_or_else(|| {
        let (fault, help) = match token.kind {
            _ if !well_formed => ("is not a number", "numbers look like `42`, `1_000`, `0xff8800` or `1.5`, with no suffix or exponent; a name cannot start with a digit"),
            Kind::Fixed => ("is too large", "a `fixed` stays below 32,768"),
            _ => ("is too large", "the largest `long` is 9,223,372,036,854,775,807"),
        };
        let message = format!("`{}` {fault}", excerpt(written));
        source.report(Diagnostic::new(source.span_of(token), message, "here").help(help));
        ExprKind::Error
    })
}
