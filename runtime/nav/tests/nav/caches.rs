use fastrand::Rng;
use ludic_kernels::tiles::TileMap;
use ludic_nav::{Ground, Navigator, Request, Terrain};

use crate::plain::{WALL, WALLS, Walker, random_map};

#[test]
fn a_navigator_that_saw_every_edit_and_rollback_agrees_with_a_new_one() {
    let ground = Ground::new(WALLS, [Terrain { glyph: b'~'.into(), cost: 700, flags: 0 }], 0);
    let mut warm = Navigator::default();
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let size = [rng.i32(60..100), rng.i32(60..100)];
        let original = random_map(rng, size, 4);
        let mut map = original.clone();
        for round in 0..30 {
            let glyph = [WALL, b' '.into(), b'~'.into()][rng.usize(..3)];
            map.fill_rect(rng.i32(24..68), rng.i32(24..68), rng.i32(1..9), rng.i32(1..9), glyph);
            if round % 10 == 9 {
                map = original.clone();
            }
            let rebuilt = TileMap::from_glyphs(map.width(), map.height(), map.glyphs().to_vec());
            assert_eq!(map, rebuilt);
            let walker = Walker { map: &map, tile: 16, size: [[8, 24, 40][rng.usize(..3)]; 2] };
            let to = walker.anywhere(rng);
            for _ in 0..4 {
                let request = Request { limit: rng.u32(..900), ..walker.request(&ground, walker.anywhere(rng), to) };
                let mut cold = Navigator::default();
                assert_eq!(warm.path(&map, &request), cold.path(&rebuilt, &request));
                assert_eq!(warm.flow(&map, &request, 9), cold.flow(&rebuilt, &request, 9));
                let [from, to] = [request.from, to].map(|at| at.map(|pixel| pixel / 16));
                assert_eq!(warm.grid_path(&map, WALLS, from, to), cold.grid_path(&rebuilt, WALLS, from, to));
            }
        }
    }
}
