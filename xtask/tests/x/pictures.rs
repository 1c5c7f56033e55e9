//! `x run --png`

use tiny_skia::{Color, Pixmap};

use crate::support::Sandbox;

struct Picture(Pixmap);

impl Picture {
    fn of(sandbox: &Sandbox, more: &[&str]) -> Self {
        sandbox.x(&[&["run", "game.ludic", "--frames", "10", "--png", "out.png"], more].concat()).exits(0);
        Self(Pixmap::load_png(sandbox.path("out.png")).unwrap())
    }

    fn size(&self) -> [u32; 2] {
        [self.0.width(), self.0.height()]
    }

    fn at(&self, x: u32, y: u32) -> u32 {
        let pixel = self.0.pixel(x, y).unwrap();
        u32::from_be_bytes([0, pixel.red(), pixel.green(), pixel.blue()])
    }

    /// `#` for each pixel that is not black.
    fn art(&self) -> String {
        let row = |y| (0..self.0.width()).map(|x| if self.at(x, y) == 0 { '.' } else { '#' }).collect::<String>();
        (0..self.0.height()).map(row).collect::<Vec<_>>().join(" ")
    }
}

fn drawing(size: &str, calls: &str) -> Sandbox {
    Sandbox::game(&format!("handler Draw phase Render {{\n  Screen.size({size})\n  {calls}\n}}"))
}

#[test]
fn shapes_cover_exactly_their_pixels() {
    for (call, art) in [
        ("fill_rectangle(1, 1, 3, 2, 1)", "..... .###. .###. ..... ....."),
        ("draw_rectangle(1, 0, 4, 3, 1)", ".#### .#..# .#### ..... ....."),
        ("line(4, 2, 0, 0, 1)", "#.... .##.. ...## ..... ....."),
        ("line(2, 2, 2, 2, 1)", "..... ..... ..#.. ..... ....."),
        ("fill_circle(2, 2, 2, 1)", ".###. ##### ##### ##### .###."),
        ("circle(2, 2, 2, 1)", ".###. #...# #...# #...# .###."),
        ("fill_rectangle(3, 3, -2, 2, 1)", "..... ..... ..... ..... ....."),
        ("fill_circle(2, 2, -1, 1)", "..... ..... ..... ..... ....."),
        ("line(-2147483647, 1, 2147483647, 1, 1)", "..... ##### ..... ..... ....."),
        ("fill_circle(0, 0, 2147483647, 1)", "##### ##### ##### ##### #####"),
    ] {
        assert_eq!(Picture::of(&drawing("5, 5", &format!("Screen.{call}")), &[]).art(), art, "{call}");
    }
}

#[test]
fn the_last_frame_is_drawn_through_the_camera() {
    let calls =
        "Screen.clear(0x102030); Screen.camera(100, 0); Screen.fill_rectangle(100 + Time.frame(), 0, 1, 1, 0xff8000)";
    let picture = Picture::of(&drawing("20, 4", calls), &[]);
    assert_eq!((picture.size(), picture.at(9, 0), picture.at(8, 0)), ([20, 4], 0xff8000, 0x102030));
}

#[test]
fn text_is_six_pixels_by_ten_times_its_scale() {
    let art = |scale| Picture::of(&drawing("12, 20", &format!("Screen.draw_text(0, 0, \"é\", 1, {scale})")), &[]).art();
    let (small, large) = (art(1), art(2));
    assert!(small.contains('#') && small.split(' ').all(|row| row.ends_with("......")), "{small}");
    assert_eq!(large.matches('#').count(), 4 * small.matches('#').count());
}

#[test]
fn a_sprite_is_a_file_in_the_games_folder_or_else_a_box() {
    let sandbox = drawing("40, 16", "Screen.sprite(\"art/hero\", 1, 1); Screen.sprite(\"art/../art/hero\", 20, 0)");
    let mut hero = Pixmap::new(2, 2).unwrap();
    hero.fill(Color::from_rgba8(255, 0, 0, 255));
    sandbox.write("art/hero.png", hero.encode_png().unwrap());
    let picture = Picture::of(&sandbox, &[]);
    assert_eq!([picture.at(0, 0), picture.at(2, 2), picture.at(3, 3)], [0, 0xff0000, 0]);
    assert!(![0, 0xff0000].contains(&picture.at(20, 0)) && picture.at(35, 15) == picture.at(20, 0));
}

#[test]
fn a_game_that_draws_nothing_shows_its_map_and_colliders() {
    let sandbox = Sandbox::game(
        "import \"ludic.npcai\"
        handler Begin phase Start {
          Map.size(10, 6); Map.border('#'); spawn { Solids { tile: 8 } }
          spawn { Position { x: 20, y: 20 }, Collider { w: 6, h: 6 }, Faction { id: 1 }, Vision { range: 30, fov: 90 } }
        }",
    );
    let plain = Picture::of(&sandbox, &[]);
    assert_eq!(plain.size(), [80, 48]);
    assert_eq!(
        [plain.at(7, 7), plain.at(8, 8), plain.at(25, 25), plain.at(26, 25)],
        [0x465072, 0x14161f, 0x56b4e9, 0x14161f]
    );
    // The rim of the cone is 30 pixels to the right of the body's middle.
    let overlaid = Picture::of(&sandbox, &["--overlay"]);
    assert_eq!(overlaid.size(), [160, 96]);
    assert_ne!(overlaid.at(2 * 53, 2 * 23), plain.at(53, 23));
}

#[test]
fn an_entry_and_an_empty_world_have_pictures_too() {
    assert_eq!(Picture::of(&Sandbox::game("entry { print(1) }"), &[]).size(), [320, 240]);
    let far =
        "import \"ludic.core\"\nentry { spawn { Position { x: -16000000 } }; spawn { Position { x: 16000000 } } }";
    assert_eq!(Picture::of(&Sandbox::game(far), &[]).size()[0], 2048);
}

#[test]
fn a_picture_that_cannot_be_written_is_bad_usage() {
    let sandbox = Sandbox::game("entry { }");
    sandbox.x(&["run", "game.ludic", "--png", "no/out.png"]).exits(2).warns("cannot write `no/out.png`");
    sandbox.x(&["run", "game.ludic", "--png", "game.ludic"]).exits(2).warns("one of the game's own files");
    assert_eq!(sandbox.read("game.ludic"), "entry { }");
}
