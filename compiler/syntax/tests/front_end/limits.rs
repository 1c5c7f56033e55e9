//! Each limit at its edge, one past it, and far past it.

use ludic_syntax::{MAX_ERRORS, MAX_NESTING, MAX_OPERATORS, MAX_SOURCE_BYTES, format};

use crate::parse;

const FAR: usize = 100_000;

#[track_caller]
fn holds_up_to(limit: usize, complaint: &str, program: impl Fn(usize) -> String) {
    let edge = program(limit);
    assert_eq!(parse(&edge).1, []);
    assert!(format(&edge).is_ok());
    for size in [limit + 1, FAR.max(limit + 2)] {
        let (_, errors) = parse(&program(size));
        assert_eq!(errors.len(), 1, "at {size}: {errors:?}");
        assert!(errors[0].message.contains(complaint), "at {size}: {errors:?}");
    }
}

#[test]
fn brackets() {
    let pairs = [("(", ")"), ("[", "]"), ("f(", ")"), ("a[", "]"), ("`{ ", " }`"), ("new P { x: ", " }"), ("-(", ")")];
    for (open, close) in pairs {
        holds_up_to(MAX_NESTING, "200 levels", |n| format!("let x = {}1{}", open.repeat(n), close.repeat(n)));
    }
}

#[test]
fn blocks() {
    for open in ["{", "if a {", "while a {", "for i in a {", "if a { } else {"] {
        holds_up_to(MAX_NESTING, "200 levels", |n| format!("entry {{{}{}", open.repeat(n - 1), "}".repeat(n)));
    }
    holds_up_to(MAX_NESTING, "200 levels", |n| {
        format!("entry {{{}f{}", "match a { _ => ".repeat(n - 1), "}".repeat(n))
    });
    holds_up_to(MAX_NESTING, "200 levels", |n| "namespace A {".repeat(n) + &"}".repeat(n));
}

#[test]
fn types() {
    for level in ["[]", "fn() -> "] {
        holds_up_to(MAX_NESTING, "200 levels", |n| format!("var x: {}int", level.repeat(n)));
    }
}

#[test]
fn prefix_and_postfix_operators() {
    for prefix in ["- ", "~", "not "] {
        holds_up_to(MAX_NESTING, "200 levels", |n| format!("let x = {}a", prefix.repeat(n)));
    }
    for postfix in [".b", "()", "[0]"] {
        holds_up_to(MAX_NESTING, "200 levels", |n| format!("let x = a{}", postfix.repeat(n)));
    }
}

#[test]
fn binary_operators() {
    for operation in [" + 1", " or a"] {
        holds_up_to(MAX_OPERATORS, "too long", |n| format!("let x = a{}", operation.repeat(n)));
    }
    holds_up_to(MAX_OPERATORS, "too long", |n| format!("let x = (a{}) * 2", " + 1".repeat(n - 1)));
}

#[test]
fn file_size() {
    holds_up_to(MAX_SOURCE_BYTES, "16 MiB", |n| "#".repeat(n));
}

#[test]
fn number_of_errors() {
    let last = |count: usize| {
        let (_, errors) = parse(&"let x = )\n".repeat(count));
        (errors.len(), errors.last().unwrap().message.contains("more than 100"))
    };
    assert_eq!(last(MAX_ERRORS), (MAX_ERRORS, false));
    assert_eq!(last(MAX_ERRORS + 1), (MAX_ERRORS + 1, true));
    assert_eq!(last(FAR), (MAX_ERRORS + 1, true));
}

#[test]
fn long_flat_things_have_no_limit() {
    let programs = [
        format!("entry {{ if a {{ }}{} }}", " else if a { }".repeat(FAR / 4)),
        format!("let x = [{}]", "1 + 1, ".repeat(FAR / 4)),
        format!("let x = `{}`", "{a} ".repeat(FAR / 4)),
        format!("let {} = \"{}\"", "x".repeat(FAR), "\\n".repeat(FAR)),
        format!("{}var x = 1", "# documentation\n".repeat(FAR)),
    ];
    for program in programs {
        assert!(format(&program).is_ok());
    }
}

/// Recovery that looked to the end of the line or file at each of these would not finish.
#[test]
fn a_mistake_may_repeat_without_end() {
    for mistake in ["/**/", "@1\n", "export\n", "`{\n", "f(\n", "}\n"] {
        assert!(!parse(&mistake.repeat(2 * FAR)).1.is_empty());
    }
}
