//! `x doc`

use crate::support::{Run, Sandbox, command, repository};

#[test]
fn the_library_page_is_up_to_date() {
    let page = std::fs::read_to_string(repository().join("docs/library.md")).unwrap();
    let made = Sandbox::new(&[]).x(&["doc"]).exits(0).stdout;
    assert!(
        page.lines().eq(made.lines()),
        "docs/library.md is stale; run `cargo run -p ludic-cli -- doc > docs/library.md`"
    );
}

#[test]
fn a_game_is_described_from_its_comments() {
    let game = "# A <hungry> one.\nproperty Belly {\n  # From 0 to 100.\n  hunger = 5\n}\n\
                namespace Belly {\n  # Empties `Belly.hunger`:\n  #   Belly.feed(e)\n  function feed(e: entity) { }\n}\n";
    let page = "## `game.ludic`\n\n### `Belly`\n\n`property Belly`\n\nA \\<hungry> one.\n\n\
                - `hunger: int = 5`\\\n  From 0 to 100.\n\
                - `Belly.feed(e: entity)`\\\n  Empties `Belly.hunger`:\n  ```ludic,ignore\n  Belly.feed(e)\n  ```\n";
    assert_eq!(Sandbox::game(game).x(&["doc", "game.ludic"]).exits(0).stdout, page);
}

#[test]
fn a_package_shows_only_what_an_importer_can_use() {
    let package =
        "export function shared() { }\nfunction private() { }\nproperty Gear { worn: int, internal secret: int }";
    let sandbox = Sandbox::new(&[
        ("package.ludic", "package \"game\"\nversion \"1.0.0\"\n"),
        (".packages/kit/kit.ludic", package),
    ]);
    let page = sandbox.x(&["doc", "kit"]).exits(0).says("shared()").says("worn").stdout;
    assert!(!page.contains("private") && !page.contains("secret"), "{page}");
}

#[test]
fn a_name_is_looked_up() {
    let sandbox = Sandbox::new(&[]);
    let entry = sandbox.x(&["doc", "Math.lerp"]).exits(0).says("Math.lerp(from: fixed, to: fixed, t: fixed) -> fixed");
    assert!(!entry.stdout.contains("Math.sqrt"));
    sandbox.x(&["doc", "Math.lrep"]).exits(2).warns("did you mean `Math.lerp`?");
}

#[test]
fn a_game_with_errors_is_reported() {
    Sandbox::game("function f() -> Vectr { }").x(&["doc", "game.ludic"]).exits(1).warns("Vectr");
}

#[test]
fn a_folder_without_an_entry_file_is_no_package() {
    let sandbox = Sandbox::new(&[("shelf/src/main.rs", ""), ("shelf/my.kit/kit.ludic", "export const GEARS = 3")]);
    Run::of(command(&sandbox.path(""), &["doc", "GEARS"]).env("LUDIC_PACKAGES", "shelf")).exits(0).says("GEARS: int");
}

#[test]
fn internal_requirements_are_left_out() {
    let package = "internal property Cog { }\nproperty Axle { }
        @Requires(Axle, Cog) property Cart { }\n@Requires(Cog) property Clock { }";
    let sandbox = Sandbox::new(&[
        ("package.ludic", "package \"game\"\nversion \"1.0.0\"\n"),
        (".packages/kit/kit.ludic", package),
    ]);
    let page = sandbox.x(&["doc", "kit"]).exits(0).says("It requires `Axle`.").stdout;
    assert!(!page.contains("Cog") && page.matches("requires").count() == 1, "{page}");
}
