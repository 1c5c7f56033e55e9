//! `x test`: above all, that it fails when it should.

use serde_json::json;

use crate::support::{Run, Sandbox};

fn test(source: &str) -> Run {
    Sandbox::game(source).x(&["test"])
}

#[test]
fn a_wrong_expectation_shows_its_line_and_both_values() {
    let run = test("test \"good\" { expect(true) }\ntest \"bad\" {\n  print(\"clue\")\n  expect_eq(40 + 2, 57)\n}");
    run.exits(1).says("game.ludic:4:").says("42").says("57").says("clue").ends("1 passed, 1 failed");
}

#[test]
fn finding_no_test_is_a_failure() {
    test("function fragment() { not_declared_here() }").exits(1).warns("no test").ends("0 passed, 0 failed");
    Sandbox::game("test \"a\" { }").x(&["test", "--filter", "zebra"]).exits(1).warns("zebra");
}

#[test]
fn a_file_whose_tests_cannot_run_is_a_failure() {
    test("test \"a\" { nothing() }").exits(1).says("nothing").ends("0 passed, 1 failed");
    test("tset \"a\" { }").exits(1).ends("0 passed, 1 failed");
}

#[test]
fn output_must_match_line_for_line() {
    let expecting = |comments: &str| test(&format!("entry {{ print(1); print(2) }}\n{comments}"));
    expecting("# expect: 1\n# expect: 2").exits(0).ends("1 passed, 0 failed");
    expecting("# expect: 2\n# expect: 1").exits(1).says("game.ludic:2: expected the line \"2\", but it printed \"1\"");
    expecting("# expect: 1").exits(1).says("no more output");
    expecting("# expect: 1\n# expect: 2\n# expect: 3").exits(1).says("printed no more");
}

#[test]
fn an_expected_error_needs_its_line_and_its_text() {
    for (fault, text) in [("print(nothing)", "nothing"), ("panic(\"boom\")", "boom")] {
        test(&format!("entry {{\n{fault} # expect-error: {text}\n}}")).exits(0);
        test(&format!("entry {{\n{fault} # expect-error: other\n}}")).exits(1).says("other");
        test(&format!("entry {{ # expect-error: {text}\n{fault}\n}}")).exits(1).says("game.ludic:1");
    }
    test("entry { } # expect-error: boom").exits(1).says("there was none");
    test("entry {\nprint(one) # expect-error: one\nprint(two)\n}").exits(1).says("two");
    test("entry {\nprint(1) # expect: 1\npanic(\"boom\")\n}").exits(1).says("boom");
}

#[test]
fn comments_in_a_test_block_are_about_that_test() {
    let source = "test \"a\" { print(1) } # expect: 1\ntest \"b\" {\n  panic(\"boom\") # expect-error: boom\n}";
    test(source).exits(0).ends("2 passed, 0 failed");
    test(&source.replace("print(1)", "print(2)")).exits(1).ends("1 passed, 1 failed");
}

#[test]
fn a_string_is_not_a_comment() {
    test("test \"a\" { print(\"# expect: nothing\") }").exits(0);
}

#[test]
fn each_test_block_runs_once_wherever_it_is() {
    let game = Sandbox::new(&[
        ("main.ludic", "import \"part.ludic\"\nimport \"whole.ludic\"\nvar score = 3"),
        ("part.ludic", "test \"needs its importer\" { expect_eq(score, 3) }"),
        ("whole.ludic", "test \"stands alone\" { }"),
        ("tests/more.ludic", "import \"../main.ludic\"\ntest \"outside\" { expect_eq(score, 3) }"),
        (".hidden/broken.ludic", "test {"),
    ]);
    game.x(&["test"]).exits(0).ends("3 passed, 0 failed");
    game.x(&["test", ".", "whole.ludic"]).exits(0).ends("3 passed, 0 failed");
    game.x(&["test", "main.ludic"]).exits(0).ends("2 passed, 0 failed");
}

#[test]
fn a_broken_importer_fails_in_place_of_its_fragments() {
    let game = Sandbox::new(&[
        ("main.ludic", "import \"part.ludic\"\nvar score: int = typo"),
        ("part.ludic", "test \"needs its importer\" { expect_eq(score, 3) }"),
    ]);
    for arguments in [&["test"][..], &["test", "main.ludic"]] {
        game.x(arguments).exits(1).says("typo").ends("0 passed, 1 failed");
    }
}

#[test]
fn the_filter_takes_names_and_files() {
    let game = Sandbox::new(&[("a.ludic", "test \"cats\" { }\ntest \"dogs\" { }"), ("zoo.ludic", "test \"yaks\" { }")]);
    game.x(&["test", "--filter", "dog"]).exits(0).says("dogs").ends("1 passed, 0 failed");
    game.x(&["test", "--filter", "zoo"]).exits(0).says("yaks").ends("1 passed, 0 failed");
}

#[test]
fn seeds_names_exactly_those_that_fail() {
    let game = Sandbox::game("test \"luck\" { expect(Random.chance(50)) }");
    let failing: Vec<_> =
        (0..12).filter(|seed| game.x(&["test", "--seed", &seed.to_string()]).code != Some(0)).collect();
    assert!((2..12).contains(&failing.len()));
    assert_eq!(
        game.x(&["test", "--seeds", "12", "--json"]).exits(1).json()["tests"][0]["failed_seeds"],
        json!(failing)
    );
    game.x(&["test", "--seeds", "12"])
        .says(&format!("seeds {}, {}", failing[0], failing[1]))
        .ends("0 passed, 1 failed");
}

#[test]
fn the_order_is_that_of_the_source_however_long_each_takes() {
    let game = Sandbox::new(&[
        ("a.ludic", "test \"slow\" { tick_fixed(20_000) }\ntest \"quick\" { }"),
        ("b.ludic", "test \"last\" { }"),
    ]);
    let expected = "ok   a.ludic: slow\nok   a.ludic: quick\nok   b.ludic: last\n\n3 passed, 0 failed\n";
    assert_eq!(game.x(&["test"]).stdout, expected);
    assert_eq!(game.x(&["test", "--threads", "2"]).stdout, expected);
}
