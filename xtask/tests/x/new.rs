//! `x new`

use crate::support::{Sandbox, x_in};

#[test]
fn a_new_game_passes_its_tests_and_plays() {
    let sandbox = Sandbox::new(&[]);
    sandbox.x(&["new", "games/Zoë's \"game\""]).exits(0);
    let game = sandbox.path("games/Zoë's \"game\"");
    x_in(&game, &["check"]).exits(0);
    x_in(&game, &["test", "--seeds", "5"]).exits(0);
    assert_eq!(x_in(&game, &["run", "main.ludic"]).exits(0).says("frame").stderr, "");
}

#[test]
fn it_overwrites_nothing() {
    let sandbox = Sandbox::new(&[("game/main.ludic", "mine"), ("repository/.gitignore", "mine")]);
    sandbox.x(&["new", "game"]).exits(2).warns("not empty");
    sandbox.x(&["new", "game/main.ludic"]).exits(2);
    sandbox.x(&["new", "repository"]).exits(0);
    assert_eq!([sandbox.read("game/main.ludic"), sandbox.read("repository/.gitignore")], ["mine", "mine"]);
}
