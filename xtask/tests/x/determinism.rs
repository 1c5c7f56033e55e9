//! Nothing but the source and the seed reaches the checksum.

use crate::support::Sandbox;

fn checksum(game: &Sandbox, flags: &[&str]) -> i64 {
    let arguments = [&["run", "game.ludic", "--frames", "40", "--checksum"], flags].concat();
    game.x(&arguments).exits(0).last_line().parse().unwrap()
}

#[test]
fn threads_and_instruction_sets_change_nothing_but_the_seed_does() {
    let game = Sandbox::game(include_str!("battle.ludic"));
    let expected = checksum(&game, &["--threads", "1"]);
    for threads in ["2", "4"] {
        assert_eq!(checksum(&game, &["--threads", threads]), expected, "at {threads} threads");
    }
    for level in ludic::simd_levels() {
        assert_eq!(checksum(&game, &["--simd", &level.to_string()]), expected, "on {level}");
    }
    assert_ne!(checksum(&game, &["--seed", "1"]), expected);
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let source = "var text = \"é\"\n# ünïcode\nhandler Grow {\n  text += `{Random.int(10)}`\n}\n";
    let expected = checksum(&Sandbox::game(source), &[]);
    let resaved = [
        source.replace('\n', "\r\n"),
        format!("\u{feff}{source}"),
        source.replace("  ", "\t").replace('\n', "  \n"),
        source.trim_end().to_owned(),
    ];
    for source in resaved {
        assert_eq!(checksum(&Sandbox::game(&source), &[]), expected, "{source:?}");
    }
}

#[test]
fn an_error_in_a_parallel_loop_is_the_same_at_any_thread_count() {
    let game = Sandbox::game(
        "property Cell { n: int }
         handler Fill phase Start { for i in 0 .. 200_000 { spawn { Cell { n: (i + 1) % 70_000 } } } }
         @Parallel @Queries(these: [Cell]) handler Divide { Cell.n = 100 / Cell.n }",
    );
    let error = |threads| game.x(&["run", "game.ludic", "--threads", threads]).exits(1).warns("entity 69999").stderr;
    assert_eq!(error("1"), error("2"));
    assert_eq!(error("1"), error("4"));
}
