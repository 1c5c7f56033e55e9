//! `x fmt`

use std::fs;

use crate::support::Sandbox;

const MESSY: &str = "\u{feff}entry{\r\n\tprint( missing+1 )  # why\r\n}";
const TIDY: &str = "entry {\n  print(missing + 1) # why\n}\n";

#[test]
fn check_lists_what_would_change_and_changes_nothing() {
    let game = Sandbox::new(&[("ai/messy.ludic", MESSY), ("tidy.ludic", TIDY)]);
    let run = game.x(&["fmt", "--check"]).exits(1).says("messy.ludic").ends("would reformat 1 of 2 files");
    assert!(!run.stdout.contains("tidy.ludic"));
    assert_eq!(game.read("ai/messy.ludic"), MESSY);
    game.x(&["fmt"]).exits(0).ends("reformatted 1 of 2 files");
    assert_eq!(game.read("ai/messy.ludic"), TIDY);
    game.x(&["fmt", "--check"]).exits(0);
}

#[test]
fn a_syntax_error_spares_its_file_and_stops_no_other() {
    let broken = "\u{feff}entry{ a && b }";
    let game = Sandbox::new(&[("a.ludic", broken), ("b.ludic", MESSY)]);
    game.x(&["fmt"]).exits(1).warns("a.ludic:1:10").warns("write `and`").warns("skipped 1 file");
    assert_eq!([game.read("a.ludic"), game.read("b.ludic")], [broken, TIDY]);
}

#[test]
fn a_file_that_cannot_be_read_stops_no_other() {
    let game = Sandbox::new(&[("b.ludic", MESSY)]);
    game.write("a.ludic", b"# caf\xe9");
    game.x(&["fmt"]).exits(2).warns("cannot read `a.ludic`: it is not UTF-8");
    assert_eq!(fs::read(game.path("a.ludic")).unwrap(), b"# caf\xe9");
    assert_eq!(game.read("b.ludic"), TIDY);
}

#[test]
fn manifests_and_installed_packages_are_left_out() {
    let game = Sandbox::new(&[("package.ludic", "package  \"game\""), (".packages/foe/foe.ludic", MESSY)]);
    game.x(&["fmt"]).exits(2).warns("no `.ludic` file");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let game = Sandbox::game(MESSY);
    fs::set_permissions(game.path("game.ludic"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("game.ludic", game.path("link.ludic")).unwrap();
    game.x(&["fmt", "link.ludic"]).exits(0);
    assert!(game.path("link.ludic").is_symlink());
    assert_eq!(game.read("game.ludic"), TIDY);
    assert_eq!(fs::metadata(game.path("game.ludic")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(game.path("")).unwrap().count(), 2);
}
