//! `Crowd::nearest`, `Crowd::nearest_each` and `Crowd::within`.

use fastrand::Rng;
use ludic_kernels::spatial::{Crowd, Search, simd_levels};
use ludic_kernels::tiles::{TileMap, Walls};

use crate::world::{SHAPES, Shape, World, any_range, distance2, is_within, offset, pick};

const WALLS: Walls = Walls { wall: 1, also: 2 };

#[test]
fn searches_match_trying_every_member() {
    let mut rng = Rng::with_seed(1);
    let map = TileMap::from_glyphs(200, 200, (0..40_000).map(|_| rng.u16(..20)).collect());
    let mut crowds: Vec<_> = simd_levels().into_iter().map(Crowd::with_level).collect();
    let mut found = 0;
    for points in [0, 1, 9, 70, 600, 3000] {
        for shape in SHAPES {
            let world = World::new(&mut rng, shape, points);
            crowds.iter_mut().for_each(|crowd| crowd.build(&world.members(), false));
            for _ in 0..250 {
                found += check(&crowds, &world, any_search(&mut rng, shape, points), &map);
            }
        }
    }
    assert!(found > 5000, "only {found} searches had an answer");
}

#[test]
fn a_batch_gives_what_its_searches_give_alone() {
    let mut rng = Rng::with_seed(5);
    let map = TileMap::from_glyphs(200, 200, (0..40_000).map(|_| rng.u16(..20)).collect());
    let mut answers = [0; 2];
    for (points, shape) in [0, 1, 70, 3000].into_iter().flat_map(|points| SHAPES.map(|shape| (points, shape))) {
        let world = World::new(&mut rng, shape, points);
        for mut crowd in simd_levels().into_iter().map(Crowd::with_level) {
            crowd.build(&world.members(), false);
            for len in [0, 1, 16, 64, 65, 200] {
                let searches: Vec<_> = (0..len).map(|_| search_among(&mut rng, shape, &world)).collect();
                let mut found = vec![Some(u32::MAX); len];
                crowd.nearest_each(&searches, &map, &mut found);
                for (search, found) in searches.iter().zip(found) {
                    assert_eq!(found, crowd.nearest(search, &map), "{shape:?}, {search:?}");
                    answers[usize::from(found.is_some())] += 1;
                }
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 1000), "{answers:?} searches found nobody and somebody");
}

#[test]
fn long_sight_finds_the_few_who_show_between_walls() {
    let (mut rng, mut crowds, mut found) = (Rng::with_seed(4), [Crowd::default()], 0);
    for one_in in [4, 8, 16, 60] {
        let map = TileMap::from_glyphs(150, 150, (0..22_500).map(|_| rng.u16(..one_in)).collect());
        let world = World::new(&mut rng, Shape::Even, 3000);
        for _ in 0..300 {
            // Built afresh, the crowd has no tree, and so searches look for their horizon.
            crowds[0].build(&world.members(), false);
            let (facing, fov) = (rng.i32(..), pick(&mut rng, &[360, 360, 270, 120, 120, 45, 10]));
            let search = Search { facing, fov, tile: 16, ..all_round(Shape::Even.place(&mut rng, 3000), 1_000_000) };
            found += check_answers(&crowds, &world, search, &map, usize::MAX);
        }
    }
    assert!(found > 5000, "only {found} were seen");
}

#[test]
fn a_million_points_built_on_threads_give_the_same_answers() {
    let (mut rng, mut crowds) = (Rng::with_seed(2), [Crowd::default()]);
    let pool = micropool::ThreadPoolBuilder::default().num_threads(2).build();
    for shape in [Shape::Even, Shape::OneSpot, Shape::Sparse] {
        let world = World::new(&mut rng, shape, 1_000_000);
        pool.install(|| crowds[0].build(&world.members(), true));
        for _ in 0..4 {
            check(&crowds, &world, any_search(&mut rng, shape, 1_000_000), &TileMap::default());
        }
    }
}

#[test]
fn the_edges_of_a_cone_are_inside_it() {
    let mut world = World::new(&mut Rng::with_seed(3), Shape::OneSpot, 1);
    world.scale.fill(1 << 16);
    let mut crowd = Crowd::default();
    crowd.build(&world.members(), false);
    let sees = |[x, y]: [i32; 2], facing, fov| {
        let search = Search { facing, fov, ..all_round([77 - x, 77 - y], 100) };
        crowd.nearest(&search, &TileMap::default()).is_some()
    };
    assert!(sees([50, 50], 0, 90) && sees([50, -50], 0, 90) && !sees([50, 51], 0, 90));
    assert!(sees([0, 100], 0, 180) && !sees([-1, 90], 0, 180) && !sees([0, 101], 0, 180));
    assert!(sees([-50, 50], 0, 270) && !sees([-51, 50], 0, 270));
    assert!(sees([0, 30], 90, 0) && !sees([0, -30], 90, 0) && sees([0, 0], 90, 0));
}

fn all_round(at: [i32; 2], range: i32) -> Search {
    Search { at, range, groups: u64::MAX, facing: 0, fov: 360, except: None, after: None, tile: 0, walls: WALLS }
}

fn any_search(rng: &mut Rng, shape: Shape, points: usize) -> Search {
    let (mask, group, fov) = (rng.u64(..), 1 << rng.u32(..64), rng.i32(-5..370));
    Search {
        groups: pick(rng, &[u64::MAX, u64::MAX, 2, mask, group]),
        facing: rng.i32(..),
        fov: pick(rng, &[360, 120, 180, 0, fov, fov]),
        except: rng.bool().then(|| rng.u32(..=points as u32)),
        tile: pick(rng, &[0, 0, 16, 16, 24, 100_000]),
        ..all_round(shape.place(rng, points), any_range(rng))
    }
}

/// Mostly a short search by a member, or by an onlooker just beside one.
fn search_among(rng: &mut Rng, shape: Shape, world: &World) -> Search {
    let search = any_search(rng, shape, world.slots.len());
    if world.slots.is_empty() || rng.u8(..4) == 0 {
        return search;
    }
    let (slot, aside) = (pick(rng, &world.slots), rng.i32(-30..30));
    Search {
        at: world.place(slot).map(|part| part.saturating_add(pick(rng, &[0, aside]))),
        range: rng.i32(-1..70),
        except: rng.bool().then_some(slot as u32),
        after: (rng.u8(..8) == 0).then_some((slot as u32, world.place(slot))),
        ..search
    }
}

fn check(crowds: &[Crowd], world: &World, search: Search, map: &TileMap) -> usize {
    check_answers(crowds, world, search, map, 3)
}

/// Checks the first answers, up to `most`, and counts them.
fn check_answers(crowds: &[Crowd], world: &World, mut search: Search, map: &TileMap, most: usize) -> usize {
    let near = world.slots.iter().filter(|&&slot| is_within(search.at, world.place(slot), search.range));
    let near: Vec<_> = [u32::MAX].into_iter().chain(near.map(|&slot| slot as u32)).collect();
    for crowd in crowds {
        let mut got = vec![u32::MAX];
        crowd.within(search.at, search.range, &mut got);
        assert!(got == near, "within: {search:?}");
    }
    let normals = normals(&search);
    let passing = world.slots.iter().filter(|&&slot| passes(world, slot, &search, normals, map));
    let mut ranked: Vec<_> = passing.map(|&slot| (distance2(search.at, world.place(slot)), slot as u32)).collect();
    ranked.sort_unstable();
    for nth in 0..(ranked.len() + 1).min(most) {
        let want = ranked.get(nth).map(|&(_, slot)| slot);
        crowds.iter().for_each(|crowd| assert_eq!(crowd.nearest(&search, map), want, "{search:?}"));
        search.after = want.map(|slot| (slot, world.place(slot as usize)));
    }
    ranked.len().min(most)
}

/// The inward normals of the cone's two edges and its facing, with 14 bits of fraction.
fn normals(search: &Search) -> [[i128; 2]; 3] {
    let half = f64::from(search.fov.max(0)) / 2.0;
    [90.0 - half, half - 90.0, 0.0].map(|turn| {
        let angle = (f64::from(search.facing % 360) + turn).to_radians();
        [angle.cos(), angle.sin()].map(|part| (part * 16384.0).round() as i128)
    })
}

fn passes(world: &World, slot: usize, search: &Search, normals: [[i128; 2]; 3], map: &TileMap) -> bool {
    let place = world.place(slot);
    let [x, y] = offset(search.at, place);
    let [first, second, ahead] = normals.map(|normal| x * normal[0] + y * normal[1] >= 0);
    let in_cone = match search.fov {
        360.. => true,
        181.. => first || second,
        1.. => first && second,
        _ => first && second && ahead,
    };
    let reach = (i128::from(search.range) * i128::from(world.scale[slot].max(0))) >> 16;
    let tile = |place: [i32; 2]| place.map(|part| part.div_euclid(search.tile));
    in_cone
        && search.range >= 0
        && x * x + y * y <= reach * reach
        && search.groups >> world.group[slot] & 1 != 0
        && search.except != Some(slot as u32)
        && (search.tile <= 0 || map.walk_is_clear(tile(search.at), tile(place), WALLS))
}
