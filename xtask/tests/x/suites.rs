//! The `.ludic` tests of this repository, run as a user runs theirs.

use std::fs;

use crate::support::{repository, x_in};

#[test]
fn language() {
    x_in(repository(), &["test", "tests/language"]).exits(0);
}

#[test]
fn acceptance() {
    x_in(repository(), &["test", "tests/acceptance"]).exits(0);
}

/// Every other folder of `tests`, so that a new one cannot be forgotten.
#[test]
fn packages_and_the_rest() {
    let elsewhere = ["language", "acceptance", "diagnostics", "bench"];
    let tests = repository().join("tests");
    let mut folders: Vec<_> = fs::read_dir(&tests).unwrap().map(|it| it.unwrap().file_name()).collect();
    folders.retain(|name| tests.join(name).is_dir() && !elsewhere.contains(&name.to_str().unwrap()));
    folders.sort();
    let arguments: Vec<_> = ["test"].into_iter().chain(folders.iter().map(|name| name.to_str().unwrap())).collect();
    x_in(&tests, &arguments).exits(0);
}

#[test]
fn examples() {
    x_in(repository(), &["test", "examples"]).exits(0);
}

#[test]
fn the_readmes_game_tells_of_a_fight() {
    let run = x_in(repository(), &["run", "examples/npcai_demo/npcai_demo.ludic", "--frames", "1200"]).exits(0);
    assert!(!run.stdout.is_empty());
    assert_eq!(run.stderr, "");
}
