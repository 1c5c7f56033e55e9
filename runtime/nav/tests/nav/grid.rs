use fastrand::Rng;
use ludic_kernels::tiles::TileMap;
use ludic_nav::Navigator;

use crate::plain::{Point, WALLS, dijkstra, gap, random_map};

fn moves(map: &TileMap, [x, y]: Point) -> Vec<Point> {
    let open = |x, y| !map.blocked(x, y, WALLS);
    let around = (0..9).map(|n| [x + n % 3 - 1, y + n / 3 - 1]).filter(|&to| to != [x, y]);
    around.filter(|&[to_x, to_y]| open(x, y) && open(to_x, to_y) && open(to_x, y) && open(x, to_y)).collect()
}

#[test]
fn lengths_equal_dijkstras() {
    let mut navigator = Navigator::default();
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let size = if seed % 2 == 0 { [rng.i32(1..130), rng.i32(1..25)] } else { [rng.i32(1..25), rng.i32(1..130)] };
        let map = random_map(rng, size, [0, 2, 10, 20, 35][seed as usize % 5]);
        let from = size.map(|side| rng.i32(0..side));
        let costs = dijkstra(from, |at| moves(&map, at));
        for _ in 0..100 {
            let to = size.map(|side| rng.i32(-1..=side));
            let path = navigator.grid_path(&map, WALLS, from, to);
            let wanted = costs.get(&to).filter(|_| !map.blocked(from[0], from[1], WALLS));
            assert_eq!(path.is_some(), wanted.is_some(), "seed {seed} to {to:?}");
            let (Some(path), Some(&wanted)) = (path, wanted) else { continue };
            let tiles: Vec<_> = path.tiles().collect();
            assert_eq!([tiles[0], tiles[tiles.len() - 1]], [from, to]);
            assert!(tiles.windows(2).all(|step| moves(&map, step[0]).contains(&step[1])), "seed {seed} to {to:?}");
            let walked: f64 = tiles.windows(2).map(|step| gap(step[0], step[1])).sum();
            assert!((walked - wanted as f64 / 1e6).abs() < 1e-3, "seed {seed} to {to:?}");
            assert!((walked * 65536.0 - path.length() as f64).abs() < 0.51);
        }
    }
}

#[test]
fn with_no_map_everything_is_open() {
    let path = Navigator::default().grid_path(&TileMap::default(), WALLS, [-1, 0], [2, 1]).unwrap();
    assert_eq!(path.tiles().collect::<Vec<_>>(), [[-1, 0], [0, 1], [1, 1], [2, 1]]);
}
