//! `x view` and `x play`, as far as they go without a browser or a display. `inspector/test` and `window.rs` do the rest.

use std::fs;

use crate::support::{Sandbox, repository};

/// Making a page checks each frame's checksum with everybody traced.
#[test]
fn tracing_changes_no_frame_of_any_example() {
    let sandbox = Sandbox::new(&[("keys.txt", "0 press D\n60 press Space\n90 release D\n100 press MouseLeft")]);
    let folders = fs::read_dir(repository().join("examples")).unwrap().map(|entry| entry.unwrap().path());
    let games = folders.map(|folder| folder.join(folder.file_name().unwrap()).with_extension("ludic"));
    let games: Vec<_> = games.filter(|game| game.exists()).collect();
    assert!(games.len() >= 6);
    for game in games {
        let game = game.to_str().unwrap();
        sandbox.x(&["run", game, "--frames", "240", "--input", "keys.txt", "--record", "a.replay"]).exits(0);
        sandbox.x(&["view", "a.replay"]).exits(0).says("wrote `a.html`");
    }
}

#[test]
fn a_bad_request_gets_a_clear_refusal_and_writes_nothing() {
    let sandbox = Sandbox::game("property P { }\nhandler Begin phase Start { spawn { P } }");
    sandbox.x(&["run", "game.ludic", "--frames", "10", "--record", "a.replay"]).exits(0);
    for (arguments, complaint) in [
        (&["a.replay", "--from", "10"][..], "the replay holds frames 0 to 9"),
        (&["a.replay", "--from", "5", "--to", "4"], "`--to 4` is before the first frame, 5"),
        (&["a.replay", "--entity", "0,3"], "there is no entity 3 on any of frames 0 to 9"),
        (&["a.replay", "-o", "./a.replay"], "is the replay itself"),
        (&["game.ludic"], "cannot read `game.ludic`"),
    ] {
        sandbox.x(&[&["view"], arguments].concat()).exits(2).warns(complaint);
    }
    assert!(!sandbox.path("a.html").exists());
    sandbox.x(&["view", "a.replay", "--from", "2", "--to", "99"]).exits(0).warns("frames 2 to 9 of 0 to 9");
}

#[test]
#[cfg(all(feature = "window", target_os = "linux"))]
fn with_no_display_play_suggests_run() {
    use crate::support::{Run, command};

    let sandbox = Sandbox::new(&[("game.ludic", "handler Wait { }"), ("a.replay", "precious")]);
    let mut play = command(&sandbox.path(""), &["play", "game.ludic", "--record", "a.replay"]);
    Run::of(play.env_remove("DISPLAY")).exits(2).warns("no display").warns("`x run`");
    assert_eq!(sandbox.read("a.replay"), "precious");
}
