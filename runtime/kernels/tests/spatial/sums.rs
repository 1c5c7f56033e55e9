//! `Crowd::sum_pushes` and `Crowd::sum_groups`.

use fastrand::Rng;
use ludic_kernels::spatial::{Crowd, simd_levels};

use crate::world::{SHAPES, Shape, World, any_range, is_within, offset, pick};

const UNTOUCHED: i32 = 0x5eed;

#[test]
fn sums_match_trying_every_pair() {
    let (mut rng, mut crowd, mut pushed) = (Rng::with_seed(1), Crowd::default(), 0);
    for round in 0..12 {
        for shape in SHAPES {
            // Up to 64 members, no cell is sampled whatever the radii.
            let roomy = round % 2 == 0 && ![Shape::OneSpot, Shape::Heap].contains(&shape);
            let mut world = World::new(&mut rng, shape, if roomy { 900 } else { 64 - round });
            let radii = [(); 3].map(|()| if roomy { rng.i32(0..64) } else { any_range(&mut rng) });
            world.radius.fill_with(|| pick(&mut rng, &radii[..=round % 3]));
            let sums = sums(&mut crowd, &world, false);
            for slot in 0..world.x.len() {
                let got = sums.each_ref().map(|column| column[slot]);
                if world.slots.binary_search(&slot).is_ok() {
                    check_push(&world, slot, [got[0], got[1]]);
                    check_flock(&world, slot, [got[2], got[3]], [got[4], got[5]]);
                    pushed += usize::from(got[0] != 0);
                } else {
                    assert_eq!(got, [UNTOUCHED; 6]);
                }
            }
        }
    }
    assert!(pushed > 5000, "only {pushed} members were pushed");
}

#[test]
fn sums_are_the_same_bits_at_every_level_and_thread_count() {
    let mut rng = Rng::with_seed(2);
    let pools = [1, 4].map(|workers| micropool::ThreadPoolBuilder::default().num_threads(workers).build());
    for shape in SHAPES {
        for (points, radii) in [(30_000, &[24][..]), (2_000, &[0, 10, 24, 48, 181, 300, 9_000])] {
            let mut world = World::new(&mut rng, shape, points);
            world.radius.fill_with(|| pick(&mut rng, radii));
            let want = sums(&mut Crowd::default(), &world, false);
            for (level, pool) in simd_levels().into_iter().zip(pools.iter().cycle()) {
                let got = pool.install(|| sums(&mut Crowd::with_level(level), &world, true));
                assert!(got == want, "{shape:?}, {points} points, {level}");
            }
        }
    }
}

#[test]
fn two_on_one_point_part_in_opposite_directions() {
    let world = World::new(&mut Rng::with_seed(3), Shape::OneSpot, 2);
    let [x, y, ..] = sums(&mut Crowd::default(), &world, false);
    let [first, second] = [0, 1].map(|nth| [x[world.slots[nth]], y[world.slots[nth]]]);
    assert_eq!(first, second.map(|part| -part));
    assert!((f64::from(first[0]).hypot(first[1].into()) - 65536.0).abs() < 2.0);
}

#[test]
fn a_pile_on_one_spot_scatters_every_way() {
    let world = World::new(&mut Rng::with_seed(4), Shape::OneSpot, 100_000);
    let [x, y, ..] = sums(&mut Crowd::default(), &world, false);
    let mut quadrants = [0; 4];
    world.slots.iter().for_each(|&slot| quadrants[usize::from(x[slot] > 0) + 2 * usize::from(y[slot] > 0)] += 1);
    assert!(quadrants.iter().all(|count| (24_000..26_000).contains(count)), "{quadrants:?}");
}

/// The push, the centre and the mean, each as an x and a y column.
fn sums(crowd: &mut Crowd, world: &World, threads: bool) -> [Vec<i32>; 6] {
    let mut columns = [(); 6].map(|()| vec![UNTOUCHED; world.x.len()]);
    let [push_x, push_y, center_x, center_y, mean_x, mean_y] = &mut columns;
    crowd.sum_pushes(&world.members(), [push_x, push_y], threads);
    crowd.sum_groups(&world.members(), [center_x, center_y], [mean_x, mean_y], threads);
    columns
}

fn neighbours(world: &World, slot: usize) -> impl Iterator<Item = (usize, [i128; 2])> {
    let (place, radius) = (world.place(slot), world.radius[slot]);
    let near = move |&&other: &&usize| other != slot && radius > 0 && is_within(place, world.place(other), radius);
    world.slots.iter().filter(near).map(move |&other| (other, offset(place, world.place(other))))
}

fn check_push(world: &World, slot: usize, got: [i32; 2]) {
    let (mut want, mut tolerance) = ([0.0; 2], 0.0);
    for (_, offset) in neighbours(world, slot) {
        let [x, y] = offset.map(|part| part as f64 / f64::from(world.radius[slot]));
        let strength = (1.0 - x * x - y * y) * 27f64.sqrt() / 2.0;
        want = [want[0] - x * strength, want[1] - y * strength];
        // A neighbour on the same point pushes by 1.0 in a direction of its own.
        tolerance += if offset == [0, 0] { 1.0001 } else { 0.0003 };
    }
    let error = (f64::from(got[0]) / 65536.0 - want[0]).hypot(f64::from(got[1]) / 65536.0 - want[1]);
    assert!(error <= tolerance, "slot {slot}, radius {}: {got:?}, not {want:?}", world.radius[slot]);
}

fn check_flock(world: &World, slot: usize, center: [i32; 2], mean: [i32; 2]) {
    let flock: Vec<_> = neighbours(world, slot).filter(|&(other, _)| world.group[other] == world.group[slot]).collect();
    let count = flock.len().max(1) as i128;
    let carried = world.carried.each_ref().map(|part| flock.iter().map(|mate| i128::from(part[mate.0])).sum::<i128>());
    assert_eq!(mean.map(i128::from), carried.map(|sum| sum / count));
    let [x, y] = [0, 1].map(|axis| flock.iter().map(|mate| mate.1[axis] << 16).sum::<i128>() / count);
    let most = i128::from(i32::MAX);
    assert_eq!(center.map(i128::from), [x, y].map(|part| part * most / most.max(x.abs()).max(y.abs())));
}
