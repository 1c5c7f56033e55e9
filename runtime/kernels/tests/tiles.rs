//! The bits that stand for walls agree with the glyphs, through edits and for more kinds of wall than are kept.

use fastrand::Rng;
use ludic_kernels::tiles::{TileMap, Walls};

#[test]
fn rectangles_and_short_lines_agree_with_the_glyphs() {
    let (mut rng, mut answers) = (Rng::with_seed(1), [0; 2]);
    for _ in 0..60 {
        let (width, height) = (rng.u32(1..40), rng.u32(1..40));
        let mut map = TileMap::from_glyphs(width, height, (0..width * height).map(|_| rng.u16(..60)).collect());
        for _ in 0..400 {
            let walls = Walls { wall: rng.i32(0..5), also: rng.i32(-1..1) };
            let from = [rng.i32(-1..=width as i32), rng.i32(-1..=height as i32)];
            let to = from.map(|part| part + rng.i32(-9..20));
            assert_eq!(map.line_of_sight(from, to, walls), map.walk_is_clear(from, to, walls), "{from:?} to {to:?}");
            let clear = (from[1]..=to[1]).all(|y| (from[0]..=to[0]).all(|x| !map.blocked(x, y, walls)));
            assert_eq!(map.is_clear(from, to, walls), clear, "{from:?} to {to:?}");
            answers[usize::from(clear)] += 1;
            map.set(to[0], to[1], rng.u16(..60));
        }
    }
    assert!(answers.iter().all(|&count| count > 2000), "{answers:?}");
}
