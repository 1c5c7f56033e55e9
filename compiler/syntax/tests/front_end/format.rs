//! The standard layout. `formatted` also checks that tokens, comments and tree are kept, and that it is stable.

use crate::{formatted, parse, repository};

/// Every form of the language, as the formatter writes it.
const TIDY: &str = r#"import "ludic.npcai"

# Documentation.
@Requires(A, B) export property P { internal x: int = -1, cells: [int; 4], rows: [][]int }
enum Mood { Calm, Angry = 1 << 2 }
prefab Boss: Grunt { Stats { hp: 9 }, Tag { } }
extern function roll(@ReadOnly f: fn(int, []int) -> bool, n: int = 4) -> []int

@Queries(these: [A{x > 0}, {Tag}, not C], on: Grunt)
handler Think
  phase Update {
  for (a, b) in query [A, B, {Tag}]
      where a.x > 0 and
      not (b.y == -2) {
    a.x -= - -b.y * (1 - ~2)
  }
  for item in [1, 2] { print(text[a..b] + text[a + 1 .. b] + query[0]) }
  for i in -1 .. (n) { despawn (e); match(i) }
  match (v) {
    -1, 2 => return -1
    3 => { } -4, => cancel
    _ =>
      if a {
        become B
      }
  }
  if emit Hit(e: e) == 0 {
    attach P on (e) { x: 1 }
    # Last in its block.
  }
  # Before the else.
  else if check(first,
      second) {
    let sum = Dict.new().or
    let list = new []int
  }
  Ai.tree("guard", Bt.selector([
    Bt.leaf(fn Verbs.rest), # after a leaf
    spawn Grunt {
      Position { x: 1 }
    },
    a +
      b,
  ]))
  let e =
    spawn {
      P { }
    }
}

machine Sentry on Post.mode {
  state Watch { on enter { hooks += "  kept  # as  text" } }
}
"#;

#[test]
fn tidy_text_is_left_alone() {
    assert_eq!(formatted(TIDY), TIDY);
}

#[test]
fn the_authors_indentation_and_line_endings_leave_no_trace() {
    let flat: Vec<_> = TIDY.lines().map(str::trim_start).collect();
    for line_break in ["\n", "\r\n", "\r", " \t\n\t   "] {
        assert_eq!(formatted(&format!("\u{feff}{}", flat.join(line_break))), TIDY);
    }
}

#[test]
fn spaces_are_added_and_removed() {
    for (messy, tidy) in [
        (
            "function  f ( a:int,b : [ ] int )->int{return a+-b [ 0 ]}",
            "function f(a: int, b: []int) -> int { return a + -b[0] }",
        ),
        (
            "entry{for(a)in query[A { x>0 },{ B }]where(a . x){f() ;g()}}",
            "entry { for (a) in query [A{x > 0}, {B}] where (a.x) { f(); g() } }",
        ),
        (
            "@ Every ( 6 )handler H{for i in 0..9{s=s[ 1 .. i ]}}",
            "@Every(6) handler H { for i in 0 .. 9 { s = s[1..i] } }",
        ),
        ("model M{}", "model M { }"),
    ] {
        assert_eq!(formatted(messy), format!("{tidy}\n"));
    }
}

#[test]
fn a_block_of_several_lines_gets_its_braces_on_their_own() {
    assert_eq!(formatted("entry { f()\ng() }"), "entry {\n  f()\n  g()\n}\n");
    let hugging = "entry { if a {\n  f()\n} }\n";
    assert_eq!(formatted(hugging), hugging);
}

#[test]
fn blank_lines_shrink_to_one_and_leave_the_edges() {
    assert_eq!(formatted("\n\n# a\n\n\nentry {\n\n  f()\n\n\n  g()\n\n}\n\n\n"), "# a\n\nentry {\n  f()\n\n  g()\n}\n");
    assert_eq!(formatted(" \n\n"), "");
    assert_eq!(formatted("  # only this  "), "# only this\n");
}

#[test]
fn trailing_comments_stay_in_a_column_only_if_they_were_in_one() {
    assert_eq!(
        formatted("var é=1    # a\nvar bcd=2  # b\nvar e=3# c"),
        "var é = 1   # a\nvar bcd = 2 # b\nvar e = 3 # c\n"
    );
}

#[test]
fn templates_are_copied_as_written() {
    let template = "`one  {a+b}  \n\n\n\t{ f( # why\n) } {{`";
    assert_eq!(formatted(&format!("let  x={template}#end")), format!("let x = {template} #end\n"));
}

#[test]
fn every_file_of_the_repository_is_formatted_faithfully_or_refused() {
    for (_, text) in repository() {
        match parse(&text).1 {
            errors if errors.is_empty() => drop(formatted(&text)),
            errors => assert_eq!(ludic_syntax::format(&text), Err(errors)),
        }
    }
}
