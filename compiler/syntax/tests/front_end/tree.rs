//! The trees of programs that parse, and what is left of those that do not.

use ludic_syntax::ast::{Expr, ExprKind, ItemKind, Stmt, StmtKind, Visibility};

use crate::{meaning, parse, repository, valid};

#[test]
fn every_file_parses_unless_it_expects_an_error() {
    for (path, text) in repository() {
        let shows_an_error = path.parent().is_some_and(|folder| folder.ends_with("tests/diagnostics"));
        for error in parse(&text).1 {
            assert!(shows_an_error || text.contains("# expect-error:"), "{}: {error:?}", path.display());
        }
    }
}

#[test]
fn operators_bind_as_the_manual_says() {
    for (text, grouped) in [
        ("a or b and c", "(a or (b and c))"),
        ("a and b == c", "(a and (b == c))"),
        ("6 & 3 == 2", "((6 & 3) == 2)"),
        ("a | b & c ^ d", "((a | (b & c)) ^ d)"),
        ("a + b << c", "(a + (b << c))"),
        ("a - b - c", "((a - b) - c)"),
        ("a / b * c % d", "(((a / b) * c) % d)"),
        ("-a.b * ~c", "((Negate a.b) * (Complement c))"),
        ("not a and b", "((Not a) and b)"),
        ("a -\n  b", "(a - b)"),
        ("(a\n  - b)", "(a - b)"),
    ] {
        assert_eq!(show(&value(text)), grouped);
    }
}

#[test]
fn literals_have_their_values() {
    for (text, kind) in [
        ("1_000", "Int { value: 1000, hex: false }"),
        ("0xff8800", "Int { value: 16746496, hex: true }"),
        ("1.5", "Fixed(98304)"),
        ("0.1", "Fixed(6554)"),
        ("0.999999", "Fixed(65536)"),
        (r"'\''", r"Char('\'')"),
        (r##""a\t\u{e9}#{b}""##, r##"String("a\té#{b}")"##),
    ] {
        assert_eq!(format!("{:?}", value(text).kind), kind);
    }
    assert_eq!(show(&value("`{{{a + 1}}} {`{b}`}\r\n`")), r#"`"{" (a + 1) "} " `b` "\n"`"#);
}

#[test]
fn a_line_break_ends_a_statement_before_any_operator() {
    for next in ["-b", "(b)", "[b]"] {
        assert_eq!(statements(&format!("let x = a\n{next}")).len(), 2);
    }
    assert_eq!(statements("if a { }\nelse { }").len(), 1);
    assert!(matches!(statements("return\nf()")[0].kind, StmtKind::Return(None)));
}

#[test]
fn contextual_keywords_are_names() {
    let words = "model state layer phase on entity event test system from max property query match machine in where \
                 cancel become attach detach despawn enable disable const import entry internal export handler";
    for word in words.split(' ') {
        let program = "property P { W: int }\nfunction f(W: int) {\n  W = W + 1\n  W.W[W] += f(W: W)\n  W = W(W)\n  \
                       for W in W { if W { spawn { P { W: W } } } }\n  match W { W => W = 1 }\n}";
        let plain = meaning(&program.replace('W', "plain"));
        assert_eq!(meaning(&program.replace('W', word)), plain.replace("\"plain\"", &format!("\"{word}\"")));
    }
}

#[test]
fn a_namespace_member_may_have_a_reserved_name() {
    let tree =
        valid("namespace Crowd {\n  @Native(A, B) internal extern function new(@ReadOnly f: fn(int)) -> Crowd\n}");
    let ItemKind::Namespace { items, .. } = &tree.items[0].kind else { panic!("{tree:?}") };
    let ItemKind::Function(function) = &items[0].kind else { panic!("{tree:?}") };
    assert_eq!((items[0].visibility, &*function.name.text, function.is_extern), (Visibility::Internal, "new", true));
    assert_eq!(function.params[0].annotations[0].name.text, "ReadOnly");
    assert_eq!(parse("namespace A { }\nfunction new() { }").1[0].message, "`new` is a reserved word");
}

#[test]
fn only_comments_directly_above_are_documentation() {
    let tree = valid("# Apart.\n\n# One.\r\n#  Two. \r\n@OnLoad\n# Three.\nhandler A { } # Beside.\nvar b = 1");
    assert_eq!([&tree.items[0].doc, &tree.items[1].doc], ["One.\n Two.\nThree.", ""]);
}

#[test]
fn independent_mistakes_are_all_reported_and_spare_their_neighbours() {
    let text = "function a() {\n  let x = 1 +* 2\n  if x && x {\n    print(x\n  }\n}\n\nproperty P { 5, hp: int }\nvar b = 1\n";
    let (tree, errors) = parse(text);
    let lines: Vec<_> = errors.iter().map(|error| text[..error.span.end as usize].lines().count()).collect();
    assert_eq!(lines, [2, 3, 4, 8]);
    let kinds: Vec<_> = tree.items.iter().map(|item| &item.kind).collect();
    let [ItemKind::Function(_), ItemKind::Property { fields, .. }, ItemKind::Binding(_)] = &kinds[..] else {
        panic!("{kinds:?}")
    };
    assert_eq!(fields[0].name.text, "hp");
}

fn statements(text: &str) -> Vec<Stmt> {
    let ItemKind::Entry(body) = valid(&format!("entry {{\n{text}\n}}")).items.remove(0).kind else { unreachable!() };
    body.stmts
}

fn value(text: &str) -> Expr {
    let ItemKind::Binding(binding) = valid(&format!("let x = {text}")).items.remove(0).kind else { unreachable!() };
    binding.value.unwrap()
}

/// The expression with every operation in parentheses.
fn show(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Name(name) => name.text.clone(),
        ExprKind::Int { value, .. } => value.to_string(),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Template(pieces) => format!("`{}`", pieces.iter().map(show).collect::<Vec<_>>().join(" ")),
        ExprKind::Paren(inner) => show(inner),
        ExprKind::Member(value, name) => format!("{}.{}", show(value), name.text),
        ExprKind::Unary(op, value) => format!("({op:?} {})", show(value)),
        ExprKind::Binary(op, left, right) => format!("({} {} {})", show(left), op.symbol(), show(right)),
        other => panic!("cannot show {other:?}"),
    }
}
