//! Each mistake gets exactly one error. The snapshots show them as a user reads them.

use ariadne::{Config, IndexType, Label, Report, ReportKind, Source};

use crate::parse;

#[test]
fn characters_and_literals() {
    let errors = in_a_body(&[
        "print(\"hello)",
        "print(“hello”)",
        "print('hello')",
        "print(\"C:\\games\")",
        "print(`hp {hp`)",
        "print(`hp {}`)",
        "print(`hp)",
        "let a = 1.5f",
        "let a = 99999999999999999999",
        "let a = .5",
        "let a = 5.",
        "let\u{a0}a = b",
        "let a = $b",
    ]);
    insta::assert_snapshot!(errors);
}

#[test]
fn habits_from_other_languages() {
    let errors = in_a_body(&[
        "if a && b { }",
        "if !a { }",
        "// a comment",
        "count++",
        "count--",
        "let a = b ? 1 : 2",
        "let a = if b { 1 } else { 2 }",
        "let mut a = 1",
        "int a = 1",
        "let a = b as int",
        "let a: int[] = []",
        "for (var i = 0; i < 9; i += 1) { }",
        "for i in 0..=9 { }",
        "if a { } elif b { }",
        "switch a { }",
        "List.sort_by(a, fn(x) { return x })",
        "f(speed = 2)",
    ]);
    insta::assert_snapshot!(errors);
}

#[test]
fn statements() {
    let errors = in_a_body(&[
        "if not a == b { }",
        "if a < b < c { }",
        "if a = b { }",
        "if a return",
        "if new P { x: 1 }.x { }",
        "let spawn = 1",
        "let a",
        "let a = 1 +",
        "let a = b\n    .c",
        "retrun a",
        "f(a b)",
        "f() g()",
        "attach P to e",
        "spawn Grunt { x: 1 }",
        "spawn Grunt { Position { x = 1 } }",
        "match a { 1: f() }",
        "match a { 1 => f(); else => g() }",
        "become Door.Open",
        "emit Hurt { e: a }",
        "let a = Node { v: 1 }",
        "spawn Grunt\n  {\n    Position { x: 1 }\n  }",
        "let a = s[1..]",
        "let a = s[..1]",
        "function inner() { }",
        "machine a { state A { on update { } } }",
    ]);
    insta::assert_snapshot!(errors);
}

#[test]
fn brackets() {
    let errors = in_a_body(&["if a {\n    f()\n  g()", "if a\n    f()\n  }", "if ready(e { f() }", "f(a]", "f(a))"]);
    insta::assert_snapshot!(errors);
}

#[test]
fn declarations() {
    let programs = [
        "scene Title { }",
        "ui Hud { }",
        "module Extras",
        "enum Shape { Circle(int), Dot }",
        "fn heal() { }",
        "struct Health { hp: int }",
        "proprety Health { }",
        "property Health { int hp }",
        "property Health { var hp: int }",
        "function f(a) { }",
        "function f(): int { return 1 }",
        "function f()",
        "import ludic.npcai",
        "prefab Boss { }",
        "machine Sentry { }",
        "@Queries([A]) handler H { }",
        "print(1)",
        "@OnLoad",
    ];
    insta::assert_snapshot!(programs.map(only_error).concat());
}

fn in_a_body(statements: &[&str]) -> String {
    statements.iter().map(|statement| only_error(&format!("entry {{\n  {statement}\n}}"))).collect()
}

fn only_error(text: &str) -> String {
    let (_, errors) = parse(text);
    let [error] = &errors[..] else { panic!("{errors:#?} in:\n{text}") };
    let config = Config::new().with_color(false).with_index_type(IndexType::Byte);
    let mut report = Report::build(ReportKind::Error, error.span.range())
        .with_config(config)
        .with_message(&error.message)
        .with_label(Label::new(error.span.range()).with_message(&error.label))
        .with_labels(error.related.iter().map(|(span, label)| Label::new(span.range()).with_message(label)));
    report.with_helps(&error.help);
    let mut drawn = Vec::new();
    report.finish().write(Source::from(text), &mut drawn).unwrap();
    String::from_utf8(drawn).unwrap().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
