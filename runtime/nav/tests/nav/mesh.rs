use fastrand::Rng;
use ludic_nav::{Body, Ground, Navigator, Request, Status, Terrain};

use crate::plain::{Point, WALLS, Walker, dijkstra, drawn, gap, random_map};

#[test]
fn the_line_test_is_exact() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let map = random_map(rng, [12, 12], 4);
        let walker = Walker { map: &map, tile: rng.i32(1..6), size: [rng.i32(1..8), rng.i32(1..8)] };
        let body = Body::new(walker.tile, walker.size).unwrap();
        for _ in 0..300 {
            let (a, b) = (walker.anywhere(rng), walker.anywhere(rng));
            assert_eq!(body.slides(&map, &Ground::even(WALLS), a, b), walker.slides(a, b), "seed {seed} {a:?} {b:?}");
        }
    }
}

#[test]
fn a_path_exists_exactly_when_the_body_gets_through_and_never_touches_a_wall() {
    let (ground, mut navigator) = (Ground::even(WALLS), Navigator::default());
    let mut seen = [0; 2];
    for seed in 0..48 {
        let rng = &mut Rng::with_seed(seed);
        let map = random_map(rng, if seed % 2 == 0 { [40, 12] } else { [12, 40] }, [3, 12, 30][seed as usize % 3]);
        let widest = [9, 6, 3][seed as usize % 3];
        let walker = Walker { map: &map, tile: 3, size: [rng.i32(1..=widest), rng.i32(1..=widest)] };
        let Some(from) = walker.somewhere_free(rng) else { continue };
        let steps = |[x, y]: Point| [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]];
        let reached = dijkstra(from, |at| steps(at).into_iter().filter(|&to| walker.slides(to, to)).collect());
        for _ in 0..40 {
            let to = walker.anywhere(rng);
            let request = walker.request(&ground, from, to);
            for path in [navigator.path(&map, &request).clone(), navigator.flow(&map, &request, usize::MAX).clone()] {
                let wanted = if reached.contains_key(&to) { Status::Found } else { Status::Partial };
                assert_eq!((path.status, path.points[0]), (wanted, from), "seed {seed} to {to:?}");
                assert!(path.points.windows(2).all(|leg| walker.slides(leg[0], leg[1])), "seed {seed} {path:?}");
                let nearest = reached.keys().map(|&at| gap(at, to)).fold(f64::MAX, f64::min);
                let left = gap(path.points[path.points.len() - 1], to);
                assert!(
                    left <= nearest + if nearest > 0.0 { 3.0 } else { 0.0 },
                    "seed {seed} to {to:?}: {left} {nearest}"
                );
                seen[wanted as usize] += 1;
            }
        }
    }
    assert!(seen[0] > 500 && seen[1] > 500, "{seen:?}");
}

#[test]
fn paths_are_on_average_within_three_percent_of_the_shortest() {
    let (ground, mut navigator) = (Ground::even(WALLS), Navigator::default());
    for (percent, side) in [(1, 1), (3, 24), (10, 12), (20, 1), (20, 16)] {
        let mut ratios = Vec::new();
        for seed in 0..3 {
            let rng = &mut Rng::with_seed(seed);
            let map = random_map(rng, [40, 20], percent);
            let walker = Walker { map: &map, tile: 16, size: [side; 2] };
            let from = walker.somewhere_free(rng).unwrap();
            let goals: Vec<_> = (0..40).filter_map(|_| walker.somewhere_free(rng)).collect();
            let walls = (0..800).map(|n| [n % 40, n / 40]).filter(|&[x, y]| map.blocked(x, y, WALLS));
            let corners =
                walls.flat_map(|[x, y]| walker.shadow(0, x).map(|x| walker.shadow(1, y).map(|y| [x, y]))).flatten();
            let places: Vec<_> = corners.filter(|&at| walker.slides(at, at)).chain(goals.iter().copied()).collect();
            // The first test checks `slides`, and the plain one is too slow for every pair of corners.
            let body = Body::new(16, [side; 2]).unwrap();
            let shortest =
                dijkstra(from, |at| places.iter().copied().filter(|&to| body.slides(&map, &ground, at, to)).collect());
            for (to, best) in goals.iter().filter_map(|to| Some((*to, *shortest.get(to)?))) {
                let path = navigator.path(&map, &walker.request(&ground, from, to));
                ratios.push(path.points.windows(2).map(|leg| gap(leg[0], leg[1])).sum::<f64>() / (best as f64 / 1e6));
            }
        }
        let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
        println!("{percent}% walls, {side} px: {mean:.4} over {} paths", ratios.len());
        assert!((0.9999..1.03).contains(&mean), "{percent}% walls, {side} px: {mean}");
    }
}

#[test]
fn dear_ground_is_skirted_and_avoided_ground_blocks() {
    let map = drawn(&["  ~  ", "  ~  ", "  ~  ", "  =  "]);
    let walker = Walker { map: &map, tile: 10, size: [1, 1] };
    let path = |cost, avoid| {
        let terrain =
            [(b'~', cost, 1), (b'=', 256, 2)].map(|(glyph, cost, flags)| Terrain { glyph: glyph.into(), cost, flags });
        let ground = Ground::new(WALLS, terrain, avoid);
        let path = Navigator::default().path(&map, &walker.request(&ground, [5, 5], [45, 5])).clone();
        (path.status, path.points)
    };
    let (across, around) = (vec![[5, 5], [45, 5]], vec![[5, 5], [19, 30], [30, 30], [45, 5]]);
    assert_eq!(path(300, 0), (Status::Found, across.clone()));
    assert_eq!(path(2560, 0), (Status::Found, around.clone()));
    assert_eq!(path(256, 1), (Status::Found, around));
    assert_eq!(path(2560, 2), (Status::Found, across));
    assert_eq!(path(256, 3), (Status::Partial, vec![[5, 5], [19, 5]]));
}

#[test]
fn places_far_off_the_map_are_no_trouble() {
    let (map, ground) = (drawn(&["  ", " #"]), Ground::even(WALLS));
    let walker = Walker { map: &map, tile: Body::MAX_TILE, size: [2, 2] };
    let mut navigator = Navigator::default();
    for far in [[i32::MIN; 2], [i32::MAX; 2], [i32::MIN, i32::MAX]] {
        assert_eq!(navigator.path(&map, &walker.request(&ground, [9, 9], far)).status, Status::Partial);
        assert_eq!(navigator.path(&map, &walker.request(&ground, far, [9, 9])).status, Status::Blocked);
    }
}

#[test]
fn following_a_field_stretch_by_stretch_arrives() {
    let (ground, mut navigator) = (Ground::even(WALLS), Navigator::default());
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let map = random_map(rng, [70, 70], 15);
        let walker = Walker { map: &map, tile: 16, size: [rng.i32(1..=16); 2] };
        let [from, to] = [(); 2].map(|()| walker.somewhere_free(rng).unwrap());
        let whole = navigator.path(&map, &walker.request(&ground, from, to)).clone();
        let mut request = walker.request(&ground, from, to);
        let last = (0..200).find_map(|_| {
            let path = navigator.flow(&map, &request, 6);
            assert!(path.points.windows(2).all(|leg| walker.slides(leg[0], leg[1])), "seed {seed} {path:?}");
            request = Request { from: path.points[path.points.len() - 1], ..request };
            (path.status != Status::Stretch).then_some(path.status)
        });
        assert_eq!((last, Some(&request.from)), (Some(whole.status), whole.points.last()), "seed {seed}");
    }
}

#[test]
fn spots_are_those_within_the_walk() {
    let map = drawn(&[" # ", " # ", "   "]);
    let spots = Navigator::default().spots(&map, &Ground::even(WALLS), Body::new(10, [4, 4]).unwrap(), [2, 2], 39);
    let found: Vec<_> = spots.iter().map(|spot| (spot.at, spot.walk)).collect();
    assert_eq!(found, [([5, 5], 0), ([5, 15], 10), ([5, 25], 20), ([15, 25], 30)]);
}
