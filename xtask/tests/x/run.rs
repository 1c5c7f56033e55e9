//! `x run`

use serde_json::json;

use crate::support::{Run, Sandbox, command};

const COUNTER: &str = "var frames = 0\nhandler Count { frames += 1 }\n@OnQuit handler Tell { print(frames) }";

#[test]
fn the_default_limit_comes_with_a_note() {
    Sandbox::game(COUNTER).x(&["run", "game.ludic"]).exits(0).ends("3600").warns("3600 frames");
}

#[test]
fn a_chosen_limit_is_silent() {
    for frames in ["0", "5"] {
        assert_eq!(
            Sandbox::game(COUNTER).x(&["run", "game.ludic", "--frames", frames]).exits(0).ends(frames).stderr,
            ""
        );
    }
}

#[test]
fn the_checksum_is_the_last_line_and_is_the_one_a_script_sees() {
    let run = Sandbox::game("var n = 1\nentry { print(world_checksum()) }").x(&["run", "game.ludic", "--checksum"]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines.len(), 2);
    assert_eq!(lines[0], lines[1]);
}

#[test]
fn output_before_an_error_is_kept() {
    let game = Sandbox::game("entry {\n  print(\"first\")\n  panic(\"second\")\n}");
    game.x(&["run", "game.ludic", "--checksum"]).exits(1).ends("first").warns("second").warns("game.ludic:3:3");
}

#[test]
fn the_profile_lists_what_ran_and_leaves_the_checksum_alone() {
    let game = Sandbox::game(COUNTER);
    let plain = game.x(&["run", "game.ludic", "--frames", "9", "--checksum"]);
    game.x(&["run", "game.ludic", "--frames", "9", "--checksum", "--profile"]).says("Count").ends(plain.last_line());
    let profile = &game.x(&["run", "game.ludic", "--frames", "9", "--profile", "--json"]).json()["profile"];
    assert_eq!((&profile[0]["name"], &profile[0]["runs"]), (&json!("Count"), &json!(9)));
}

#[test]
fn perf_is_told_the_ludic_names_of_generated_code() {
    let game = Sandbox::game(COUNTER);
    let mut run = command(&game.path(""), &["run", "game.ludic", "--frames", "1"]);
    let mut run = run.env("LUDIC_PERF_MAP", "1").stdout(std::process::Stdio::null()).spawn().unwrap();
    assert!(run.wait().unwrap().success());
    // `perf` looks nowhere else.
    let path = format!("/tmp/perf-{}.map", run.id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    assert!(map.lines().any(|line| line.split(' ').nth(2) == Some("Count")), "{map}");
}

#[test]
fn json_holds_the_output_or_the_errors() {
    let run =
        |source, code| Sandbox::game(source).x(&["run", "game.ludic", "--frames", "4", "--json"]).exits(code).json();
    let done = run(COUNTER, 0);
    assert_eq!((&done["output"], &done["frames"], &done["errors"]), (&json!(["4"]), &json!(4), &json!([])));
    let stopped = &run("handler Fall {\n  assert(Time.frame() < 2, \"late\")\n}", 1)["errors"][0];
    assert_eq!((&stopped["line"], &stopped["frame"], &stopped["system"]), (&json!(2), &json!(2), &json!("Fall")));
    assert_eq!(run("entry { print(nothing) }", 1)["errors"][0]["column"], 15);
}

#[test]
fn imports_start_from_the_file_and_not_from_the_current_folder() {
    let game = Sandbox::new(&[
        ("my game/main.ludic", "import \"ai/*.ludic\"\nentry { print(boss()) }"),
        ("my game/ai/boss.ludic", "function boss() -> int { return 1 / Time.frame() }"),
    ]);
    game.x(&["run", "my game/main.ludic"]).exits(1).warns("my game/ai/boss.ludic:1:");
}

#[test]
fn a_file_loads_once_when_an_import_leaves_its_folder_and_comes_back() {
    let game = Sandbox::new(&[
        ("main.ludic", "import \"ai/*.ludic\"\nconst LIVES = 3"),
        ("ai/boss.ludic", "import \"../main.ludic\"\nproperty Boss { }\nentry { print(LIVES) }"),
    ]);
    game.x(&["run", "ai/boss.ludic"]).exits(0).ends("3");
}

#[test]
fn packages_in_the_environment_come_before_the_standard_ones() {
    let game = Sandbox::new(&[
        ("game.ludic", "import \"ludic.core\"\nentry { print(MINE) }"),
        ("shelf/ludic.core/core.ludic", "export const MINE = 7"),
    ]);
    Run::of(command(&game.path(""), &["run", "game.ludic"]).env("LUDIC_PACKAGES", "shelf")).exits(0).ends("7");
    game.x(&["run", "game.ludic"]).exits(1).warns("MINE");
}
