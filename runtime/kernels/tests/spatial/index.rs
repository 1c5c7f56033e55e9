//! `Index`, while points move, come and go.

use fastrand::Rng;
use ludic_kernels::spatial::{Index, simd_levels};

use crate::world::{SHAPES, World, any_range, distance2, is_within, pick};

#[test]
fn an_index_follows_moves_of_every_size() {
    let mut rng = Rng::with_seed(1);
    let mut indexes: Vec<_> = simd_levels().into_iter().map(Index::with_level).collect();
    for points in [5, 400, 6000] {
        for shape in SHAPES {
            let mut world = World::new(&mut rng, shape, points);
            let mut changed: Vec<_> = (0..world.present.len()).collect();
            indexes.iter_mut().for_each(Index::clear);
            for _ in 0..150 {
                for index in &mut indexes {
                    for &block in &changed {
                        let [xs, ys] = [&world.x, &world.y].map(|column| &column.as_chunks().0[block]);
                        index.sync_block(block, world.present[block], xs, ys);
                    }
                    index.settle();
                }
                let at = shape.place(&mut rng, points);
                check(&indexes, &world, at, &mut rng);
                changed.clear();
                for _ in 0..pick(&mut rng, &[0, 1, 1, 3, 10, 30, 150]) {
                    let slot = rng.usize(..world.x.len());
                    [world.x[slot], world.y[slot]] = shape.place(&mut rng, points);
                    world.present[slot / 64] ^= u64::from(rng.u8(..4) == 0) << (slot % 64);
                    changed.push(slot / 64);
                }
            }
        }
    }
}

fn check(indexes: &[Index], world: &World, at: [i32; 2], rng: &mut Rng) {
    let (radius, rarity) = (any_range(rng), pick(rng, &[0, 1, 7]));
    let words = world.present.len() - rng.usize(..2);
    let filter: Vec<_> = (0..words).map(|_| (0..rarity).fold(u64::MAX, |word, _| word & rng.u64(..))).collect();
    let wanted = |slot: usize| (filter[slot / 64] & world.present[slot / 64]) >> (slot % 64) & 1 != 0;
    let near = (0..64 * words).filter(|&slot| wanted(slot) && is_within(at, world.place(slot), radius));
    let near: Vec<_> = near.map(|slot| slot as u32).collect();
    let nearest = near.iter().copied().min_by_key(|&slot| distance2(at, world.place(slot as usize)));
    for index in indexes {
        let mut got = Vec::new();
        index.within(at[0], at[1], radius, &filter, &mut got);
        assert!(got == near, "within {radius} of {at:?}");
        assert_eq!(index.nearest(at[0], at[1], radius, &filter), nearest, "within {radius} of {at:?}");
    }
}
