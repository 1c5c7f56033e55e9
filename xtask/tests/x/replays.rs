//! Saves, replays, `x diff`, golden replays and `x synctest`, each across real processes and files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Run, Sandbox, command, repository, x_in};

const WALKERS: &str = "property Walker { x: int, hp: int = 9 }
model Man { Walker }
handler Setup phase Start {
  Input.bind(\"left\", Key.Left)
  for i in 0 .. 30 { spawn Man { Walker { x: Random.int(100) } } }
}
handler Walk { for (w) in query [Walker] { w.x += 1 - 2 * Input.down(\"left\") } }
handler Hurt { if Time.frame() == 40 { Walker.of(3).hp -= 1 } }
";

fn x(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.x(&line.split(' ').collect::<Vec<_>>())
}

/// The walkers, their replay of 60 frames, and `changed.ludic` with one piece swapped.
fn recorded(old: &str, new: &str) -> Sandbox {
    assert!(WALKERS.contains(old));
    let sandbox = Sandbox::new(&[("game.ludic", WALKERS), ("changed.ludic", &WALKERS.replacen(old, new, 1))]);
    x(&sandbox, "run game.ludic --frames 60 --record game.replay").exits(0);
    sandbox
}

#[test]
fn a_fight_goes_on_from_a_save_in_a_new_process() {
    let sandbox = Sandbox::game(include_str!("../../../runtime/replay/tests/replay/fight.ludic"));
    let unbroken = x(&sandbox, "run game.ludic --frames 300 --seed 5 --checksum").exits(0);
    x(&sandbox, "run game.ludic --frames 170 --seed 5 --save a.save").exits(0);
    x(&sandbox, "run game.ludic --frames 130 --load a.save --checksum --record b.replay").ends(unbroken.last_line());
    x(&sandbox, "replay b.replay").exits(0).says("130 frames").says(unbroken.last_line());
}

#[test]
fn a_save_names_what_it_would_lose() {
    let sandbox = Sandbox::new(&[("old.ludic", "var a = 1\nvar b = 2"), ("new.ludic", "var a = 0")]);
    x(&sandbox, "run old.ludic --frames 1 --save a.save").exits(0);
    x(&sandbox, "run new.ludic --frames 1 --load a.save").exits(1).warns("global `b`").warns("--drop");
    x(&sandbox, "run new.ludic --frames 1 --load a.save --drop").exits(0).warns("dropped global `b`");
}

#[test]
fn slots_are_files_in_the_save_folder() {
    let game = "var n = 0
        handler Resume phase Start { load(\"auto\") }
        handler Count { n += 1; print(n) }
        @OnQuit handler Keep { save(\"auto\") }";
    let sandbox = Sandbox::new(&[("game/game.ludic", game), ("up.ludic", "handler Out { save(\"../out\") }")]);
    x(&sandbox, "run game/game.ludic --frames 2").exits(0).ends("2").warns("there is no `game/saves/auto.save`");
    x(&sandbox, "run game/game.ludic --frames 2 --record a.replay").exits(0).ends("4");
    sandbox.write("game/saves/auto.save", "junk");
    x(&sandbox, "replay a.replay --print").exits(0).says("3\n4\n");
    x(&sandbox, "run game/game.ludic --frames 2").exits(1).warns("cannot load slot \"auto\": it is not a Ludic save");
    x(&sandbox, "run up.ludic --saves game/saves").exits(1).warns("cannot name a save slot");
    assert!(!sandbox.path("game/out.save").exists());
}

#[test]
fn slots_work_in_tests_and_leave_no_file() {
    let sandbox = Sandbox::game(
        "var n = 0
         handler Count { n += 1 }
         test \"slots\" {
           let kept = [5]
           save(\"a\")
           tick_fixed(4)
           load(\"a\")
           tick_fixed()
           expect_eq(n + kept[0], 6)
         }",
    );
    x(&sandbox, "test").exits(0);
    assert!(!sandbox.path("saves").exists());
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_save_whole() {
    let sandbox = Sandbox::game("var noise: []int = []\nhandler Grow { push(noise, Random.int(1_000_000)) }");
    x(&sandbox, "run game.ludic --frames 1 --save a.save").exits(0);
    let old = fs::read(sandbox.path("a.save")).unwrap();
    let limited = "trap '' XFSZ; ulimit -f 2; exec \"$0\" run game.ludic --frames 9000 --save a.save";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", limited, env!("CARGO_BIN_EXE_x")]).current_dir(sandbox.path(""));
    Run::of(&mut shell).exits(2).warns("cannot write `a.save`");
    assert_eq!(fs::read(sandbox.path("a.save")).unwrap(), old);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[test]
fn outputs_never_replace_the_source() {
    let sandbox = Sandbox::game(WALKERS);
    x(&sandbox, "run game.ludic --record game.ludic").exits(2).warns("game's own files");
    x(&sandbox, "run game.ludic --save ./game.ludic").exits(2).warns("game's own files");
    assert_eq!(sandbox.read("game.ludic"), WALKERS);
}

#[test]
fn an_input_file_presses_keys() {
    let game = "handler Bind phase Start { Input.bind(\"go\", Key.Left); Input.bind(\"go\", 'w') }
        handler Show { print(`{Input.down(\"go\")} {Input.down(\"go\", 1)} {Input.mouse_x()}`) }";
    let keys = "\u{feff}# Frames count from 0.\r\n1 press left \r\n\r\n2 release Key.Left # up\r\n\
                3 tap W player 1\r\n3 point -5 6";
    let sandbox = Sandbox::new(&[("game.ludic", game), ("keys", keys), ("bad", "1 press Left\n2 press Lefft\n")]);
    let run = x(&sandbox, "run game.ludic --frames 5 --input keys --record a.replay").exits(0);
    assert_eq!(run.stdout, "false false 0\ntrue false 0\nfalse false 0\nfalse true -5\nfalse false -5\n");
    x(&sandbox, "run game.ludic --input bad").exits(2).warns("bad:2: `Lefft` is not a key; did you mean `Left`?");
    ["game.ludic", "keys"].into_iter().for_each(|file| fs::remove_file(sandbox.path(file)).unwrap());
    x(&sandbox, "replay a.replay --print").exits(0).says(&run.stdout);
}

#[test]
fn a_killed_run_plays_up_to_that_point() {
    let sandbox = Sandbox::game("var n = 0\nhandler Count { n += 1; print(n) }");
    let arguments = ["run", "game.ludic", "--frames", "100000000", "--record", "a.replay"];
    let mut child = command(&sandbox.path(""), &arguments).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.nth(500).unwrap().unwrap(), "501");
    child.kill().unwrap();
    child.wait().unwrap();
    let report = x(&sandbox, "replay a.replay --json").exits(0).warns("was cut short").json();
    assert!(report["frames"].as_u64().unwrap() >= 500 && report["cut_short"] == true, "{report}");
}

#[test]
fn a_runtime_error_replays() {
    let sandbox = Sandbox::game("handler Divide { print(1 / (7 - Time.frame())) }");
    let run = x(&sandbox, "run game.ludic --record a.replay --save a.save").exits(1);
    assert_eq!(x(&sandbox, "replay a.replay").exits(1).says("verified 8 frames").stderr, run.stderr);
    assert!(!sandbox.path("a.save").exists());
}

#[test]
fn an_entry_is_recorded_whole() {
    let sandbox = Sandbox::game("var n = 0\nhandler Count { n += 1 }\nentry { tick_fixed(5) }");
    let run = x(&sandbox, "run game.ludic --record a.replay --checksum").exits(0);
    x(&sandbox, "replay a.replay").exits(0).says(run.last_line());
    x(&sandbox, "synctest game.ludic").exits(0);
    sandbox.write("game.ludic", sandbox.read("game.ludic").replace("+= 1", "+= 2"));
    assert_eq!(x(&sandbox, "replay a.replay --program game.ludic --json").exits(1).json()["differences"][0]["b"], "10");
}

#[test]
fn bad_files_get_clear_errors() {
    let sandbox = recorded("", "");
    x(&sandbox, "run game.ludic --frames 1 --save a.save").exits(0);
    let mut bytes = fs::read(sandbox.path("game.replay")).unwrap();
    bytes[40] ^= 1;
    sandbox.write("flipped.replay", &bytes);
    for (line, cause) in [
        ("replay flipped.replay", "cannot read `flipped.replay`: it is damaged"),
        ("replay a.save", "it is a save, not a replay"),
        ("replay game.ludic", "it is not a Ludic replay"),
        ("replay missing", "cannot read `missing`"),
        ("run game.ludic --load game.replay", "it is a replay, not a save"),
        ("diff a.save game.replay", "give two replays or two saves"),
        ("diff game.replay game.ludic", "it is not a Ludic replay or save"),
    ] {
        x(&sandbox, line).exits(2).warns(cause);
    }
}

#[test]
fn diff_names_the_frame_entity_field_and_system() {
    let sandbox = recorded("hp -= 1", "hp -= 4");
    x(&sandbox, "run changed.ludic --frames 60 --record b.replay").exits(0);
    x(&sandbox, "diff game.replay game.replay").exits(0).ends("No difference in 60 frames.");
    let expected = "They first differ on frame 40, in 1 place:
                            game.replay  b.replay  written by
  entity 3 (Man) Walker.hp  8            5         Hurt\n";
    assert_eq!(x(&sandbox, "diff game.replay b.replay").exits(1).stdout, expected);
    let report = x(&sandbox, "replay game.replay --program changed.ludic --json").exits(1).json();
    let expected =
        r#"[{"entity":3,"model":"Man","place":"Walker.hp","a":"8","b":"5","system":"Hurt","private":false}]"#;
    assert_eq!((report["frame"].as_i64(), report["differences"].to_string()), (Some(40), expected.to_owned()));
}

#[test]
fn a_long_difference_is_summarised() {
    let sandbox = recorded("w.x += 1", "w.x += 2");
    for name in ["game", "changed"] {
        x(&sandbox, &format!("run {name}.ludic --frames 3 --save {name}.save")).exits(0);
    }
    let short = x(&sandbox, "diff game.save changed.save").exits(1).says("and 10 more").ends("  Walker.x  10");
    assert!(!short.stdout.contains("entity 29"));
    x(&sandbox, "diff game.save changed.save --all").exits(1).says("entity 29 (Man) Walker.x");
    x(&sandbox, "diff game.save game.save").exits(0).ends("No difference.");
}

#[test]
fn a_golden_replay_goes_red_and_is_blessed() {
    let sandbox = recorded("hp -= 1", "hp -= 4");
    x(&sandbox, "test").exits(0).says("ok   game.replay").ends("1 passed, 0 failed");
    sandbox.write(
        "game.ludic",
        WALKERS.replace("hp: int", "unread: string, hp: int").replace("(w)", "(v)").replace("w.x", "v.x"),
    );
    x(&sandbox, "test game.ludic --seeds 3").exits(0);
    sandbox.write("game.ludic", sandbox.read("changed.ludic"));
    x(&sandbox, "test").exits(1).says("on frame 40").says("Walker.hp").says("Hurt").ends("0 passed, 1 failed");
    x(&sandbox, "test --bless").exits(0);
    x(&sandbox, "test").exits(0);
    x(&sandbox, "replay game.replay").exits(0).says("60 frames");
    sandbox.write("game.ludic", "handler Broken { nonsense() }");
    x(&sandbox, "test --bless").exits(1).says("nonsense");
}

#[test]
fn synctest_fails_on_a_planted_fault() {
    let sandbox = Sandbox::game(WALKERS);
    x(&sandbox, "synctest game.ludic --frames 50").exits(0).says("50 frames in sync");
    x(&sandbox, "synctest game.ludic --frames 50 --plant-fault save").exits(1).says("on frame 25, after a save");
    x(&sandbox, "synctest game.ludic --frames 0 --plant-fault save").exits(2).warns("before the fault");
}

#[test]
fn every_example_is_in_sync() {
    for folder in fs::read_dir(repository().join("examples")).unwrap().map(|entry| entry.unwrap().path()) {
        let game = folder.join(folder.file_name().unwrap()).with_extension("ludic");
        if game.exists() {
            x_in(&folder, &["synctest", game.to_str().unwrap(), "--frames", "120"]).exits(0);
        }
    }
}

/// These files are never made again: every release must open them as they are.
#[test]
fn files_of_format_version_1_open() {
    let folder = repository().join("tests/formats");
    x_in(&folder, &["replay", "version1.replay", "--print"]).exits(0).says("verified 40 frames");
    x_in(&folder, &["replay", "version1.replay", "--program", "keeper.ludic"]).exits(0);
    let resumed = x_in(&folder, &["run", "keeper.ludic", "--load", "version1.save", "--frames", "1"]).exits(0);
    resumed.ends("frame 40: 4 sheep, Dolly 39 is Hungry, ate [1, 0, 2], chain 3");
}
