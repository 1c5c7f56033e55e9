//! Limits that take generated source to reach. The others are in `tests/language/limits`.

use std::fs::File;

use ludic::compiler::syntax::{MAX_NESTING, MAX_OPERATORS, MAX_SOURCE_BYTES};

use crate::support::{Run, Sandbox};

fn run(source: &str) -> Run {
    Sandbox::game(source).x(&["run", "game.ludic"])
}

#[test]
fn source_size() {
    let of_size = |bytes| {
        let start = "entry { print(1) }\n#";
        run(&(start.to_owned() + &"-".repeat(bytes - start.len())))
    };
    of_size(MAX_SOURCE_BYTES).exits(0).ends("1");
    of_size(MAX_SOURCE_BYTES + 1).exits(1).warns("16 MiB").warns("game.ludic");
}

#[test]
fn a_huge_file_is_refused_unread() {
    let game =
        Sandbox::new(&[("game.ludic", "import \"huge.ludic\""), ("map.ludic", "entry { Map.load(\"huge.txt\") }")]);
    for name in ["huge.ludic", "huge.txt"] {
        // Sparse, so it takes no room.
        File::create(game.path(name)).unwrap().set_len(64 << 30).unwrap();
    }
    game.x(&["run", "game.ludic"]).exits(1).warns("game.ludic:1:8").warns("16 MiB");
    game.x(&["run", "map.ludic"]).exits(1).warns("map.ludic:1:").warns("256 MiB");
    game.x(&["test", "huge.ludic"]).exits(1).says("16 MiB");
}

#[test]
fn nested_parentheses() {
    // `entry {` and `print(` are two of the levels.
    let nested = |depth: usize| run(&format!("entry {{ print({}1{}) }}", "(".repeat(depth - 2), ")".repeat(depth - 2)));
    nested(MAX_NESTING).exits(0).ends("1");
    nested(MAX_NESTING + 1).exits(1).warns("200").warns("game.ludic:1:");
    nested(1_000_000).exits(1).warns("200");
}

#[test]
fn nested_blocks() {
    let nested = |depth: usize| {
        let (open, close) = ("if n > 0 {\n".repeat(depth - 2), "}\n".repeat(depth - 2));
        run(&format!("var n = 1\nentry {{\n{open}print(n)\n{close}}}"))
    };
    nested(MAX_NESTING).exits(0).ends("1");
    nested(MAX_NESTING + 1).exits(1).warns("200");
}

#[test]
fn chained_operators() {
    let sum = |operators| run(&format!("var n = 1\nentry {{ print(n{}) }}", " + n".repeat(operators)));
    sum(MAX_OPERATORS).exits(0).ends(&(MAX_OPERATORS + 1).to_string());
    sum(MAX_OPERATORS + 1).exits(1).warns("game.ludic:2:");
    sum(1_000_000).exits(1).warns("game.ludic:2:");
}

#[test]
fn a_long_chain_of_else_if() {
    let arms: String = (0..2000).map(|n| format!("if n == {n} {{ print({n}) }}\nelse ")).collect();
    run(&format!("var n = 1999\nentry {{\n{arms}{{ print(-1) }}\n}}")).exits(0).ends("1999");
}

#[test]
fn a_long_chain_of_calls() {
    let functions: String =
        (0..900).map(|n| format!("function f{n}() -> int {{ return f{}() + 1 }}\n", n + 1)).collect();
    run(&format!("{functions}function f900() -> int {{ return 0 }}\nentry {{ print(f0()) }}")).exits(0).ends("900");
}

#[test]
fn a_long_chain_of_constants() {
    let constants: String = (0..5000).map(|n| format!("const C{n} = C{} + 1\n", n + 1)).collect();
    run(&format!("{constants}const C5000 = 0\nentry {{ print(C0) }}")).exits(0).ends("5000");
}

#[test]
fn a_long_chain_of_imports() {
    let game = Sandbox::game("import \"0.ludic\"\nentry { print(LAST) }");
    (0..1000).for_each(|n| game.write(&format!("{n}.ludic"), format!("import \"{}.ludic\"", n + 1)));
    game.write("1000.ludic", "const LAST = 1000");
    game.x(&["run", "game.ludic"]).exits(0).ends("1000");
}

#[test]
fn bytes_that_are_not_text() {
    let game = Sandbox::new(&[]);
    game.write("game.ludic", b"entry {\n  print(\"caf\xe9\")\n}");
    game.x(&["run", "game.ludic"]).exits(1).warns("line 2 is not UTF-8");
    game.x(&["test"]).exits(1).says("line 2 is not UTF-8");
}

#[test]
fn a_function_may_join_more_text_than_its_stack_frame_could_hold() {
    let line = format!("total += len(`{}`)\n", "{n}".repeat(100));
    run(&format!("entry {{\nlet n = Time.frame()\nvar total = 0\n{}print(total)\n}}", line.repeat(300)))
        .exits(0)
        .ends("30000");
}

#[test]
fn a_long_chain_of_distinct_functions_is_not_recursion() {
    let link = |n| format!("function f{n}() -> int {{ return f{}() + 1 }}\n", n + 1);
    let chain: String = (0..2_000).map(link).collect();
    run(&(chain + "function f2000() -> int { return 0 }\nentry { print(f0()) }")).exits(0).ends("2000");
}
