//! `x check`

use crate::support::Sandbox;

#[test]
fn it_runs_nothing() {
    Sandbox::game("entry { panic(\"ran\") }").x(&["check"]).exits(0).ends("1 file checked, no errors");
}

#[test]
fn a_fragment_is_judged_inside_its_program() {
    let game = Sandbox::new(&[
        ("main.ludic", "import \"part.ludic\"\nvar score = 0"),
        ("part.ludic", "function win() { score += 1 }"),
    ]);
    game.x(&["check"]).exits(0);
    game.write("part.ludic", "function win() { score += bonus }");
    let errors = &game.x(&["check", "--json"]).exits(1).json()["errors"];
    assert_eq!(errors.as_array().unwrap().len(), 1);
    assert!(errors[0]["message"].as_str().unwrap().contains("bonus"));
    assert_eq!(errors[0]["file"], "part.ludic");
}

#[test]
fn an_error_that_two_programs_share_is_reported_once() {
    let game = Sandbox::new(&[
        ("a.ludic", "import \"common.ludic\""),
        ("b/b.ludic", "import \"../common.ludic\""),
        ("common.ludic", "var n: int = \"text\""),
    ]);
    assert_eq!(game.x(&["check"]).exits(1).warns("3 files checked, 1 error").stdout, "");
}

#[test]
fn an_empty_folder_is_not_a_success() {
    Sandbox::new(&[]).x(&["check"]).exits(2).warns("no `.ludic` file");
}
