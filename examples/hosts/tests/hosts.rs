//! Runs the example hosts.

use std::process::Command;

fn run(program: &str) -> String {
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_guard_spots_the_thief_once() {
    assert_eq!(run(env!("CARGO_BIN_EXE_watchpost")).matches("the guard spotted the thief").count(), 1);
}

#[test]
fn both_peers_roll_back_and_end_on_one_checksum() {
    let printed = run(env!("CARGO_BIN_EXE_coop"));
    let words: Vec<Vec<_>> = printed.lines().map(|line| line.split(' ').collect()).collect();
    assert_eq!(words[0][3], words[1][3], "{printed}");
    assert!(words.iter().all(|line| line[5] != "0"), "{printed}");
}
