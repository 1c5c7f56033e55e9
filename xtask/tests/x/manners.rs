//! What every subcommand has in common: help, exit codes, colour and pipes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Run, Sandbox, command};

#[test]
fn every_subcommand_has_help() {
    let sandbox = Sandbox::new(&[]);
    let help = sandbox.x(&["--help"]).exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(names.contains(&"run"));
    for name in names {
        sandbox.x(&[name, "--help"]).exits(0).says(&format!("Usage: x {name}"));
    }
}

#[test]
fn bad_usage_and_unreadable_files_exit_with_2() {
    let game = Sandbox::game("entry { }");
    game.x(&[]).exits(2).warns("Usage");
    game.x(&["tset"]).exits(2).warns("'test'");
    game.x(&["run", "game.ludic", "--frames", "many"]).exits(2).warns("--frames");
    game.x(&["run", "game.ludic", "--threads", "100000"]).exits(2).warns("--threads");
    game.x(&["run", "game.ludic", "--simd", "abacus"]).exits(2).warns("abacus");
    game.x(&["test", "--seeds", "0"]).exits(2).warns("--seeds");
    game.x(&["run", "."]).exits(2).warns("is a folder");
    for subcommand in ["run", "check", "test", "schedule"] {
        assert_eq!(game.x(&[subcommand, "gone.ludic"]).exits(2).warns("gone.ludic").stdout, "");
    }
}

#[test]
fn colour_is_for_terminals_and_never_under_no_color() {
    let game = Sandbox::game("test \"t\" { print(nothing) }");
    for subcommand in ["check", "test"] {
        let is_coloured = |variables: &[&str]| {
            let run = Run::of(command(&game.path(""), &[subcommand]).envs(variables.iter().map(|name| (name, "1"))));
            (run.stdout + &run.stderr).contains('\x1b')
        };
        assert!(!is_coloured(&[]));
        assert!(is_coloured(&["CLICOLOR_FORCE"]));
        assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
    }
}

#[test]
fn a_closed_pipe_ends_a_run_quietly() {
    let game = Sandbox::game("handler Chatter { print(Time.frame()) }");
    let mut x = command(&game.path(""), &["run", "game.ludic", "--frames", "2000000000"]);
    let mut child = x.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "0");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_closed_pipe_does_not_hide_a_failed_test() {
    let game = Sandbox::game("test \"fails\" { expect(false) }");
    let (_, writer) = std::io::pipe().unwrap();
    assert_eq!(Run::of(command(&game.path(""), &["test"]).stdout(writer)).exits(1).stderr, "");
}

#[test]
fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Sandbox::new(&[]).x(&["completions", shell]).exits(0).says("schedule").says("checksum");
    }
}
