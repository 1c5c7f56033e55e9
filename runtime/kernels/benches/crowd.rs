//! Times the crowd kernels alone, in the skirmish and in awkward worlds.
//!
//! `cargo bench -p ludic-kernels --bench crowd -- [WORLD] [POINTS]` runs the matching rows. Each
//! figure is the least of many runs, in microseconds.
#![expect(clippy::disallowed_types, reason = "a benchmark needs a clock")]

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use ludic_kernels::math::{degrees, normalize};
use ludic_kernels::spatial::{Crowd, Members, Search, simd_levels};
use ludic_kernels::tiles::{TileMap, Walls};

const WALLS: Walls = Walls { wall: b'#' as i32, also: -1 };
const TILE: i32 = 16;
const SCAN_PERIOD: usize = 6;

type Shape = fn(&mut World);

const WORLDS: [(&str, Shape); 7] = [
    ("scattered", |_| {}),
    ("fighting", World::fight),
    ("one-spot", |world| world.spread(1)),
    ("heap", |world| world.spread(100)),
    ("sparse", |world| world.spread(30_000_000)),
    ("long-sight", |world| world.range = 1_000_000),
    ("no-enemy", |world| {
        world.range = 1_000_000;
        world.group.fill(0);
    }),
];

fn main() {
    let filters: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let points: Vec<usize> = filters.iter().filter_map(|word| word.parse().ok()).collect();
    let named = |name: &str| filters.iter().any(|word| word == name);
    let level = simd_levels().into_iter().find(|level| named(&level.to_string())).unwrap_or_default();
    let every_world = !WORLDS.iter().any(|(name, _)| named(name));
    println!("{level:<12}{:>9}{:>9}{:>9}{:>9}{:>9}{:>9}", "points", "threads", "build", "nearest", "pushes", "groups");
    for (name, shape) in WORLDS.into_iter().filter(|(name, _)| every_world || named(name)) {
        for &len in if points.is_empty() { &[10_000, 100_000] } else { &points[..] } {
            let mut world = World::new(len);
            shape(&mut world);
            for threads in [false, true] {
                let [build, nearest, pushes, groups] = world.time(&mut Crowd::with_level(level), threads);
                println!("{name:<12}{len:>9}{threads:>9}{build:>9.0}{nearest:>9.0}{pushes:>9.0}{groups:>9.0}");
            }
        }
    }
}

struct World {
    len: usize,
    map: TileMap,
    range: i32,
    present: Vec<u64>,
    x: Vec<i32>,
    y: Vec<i32>,
    facing: Vec<i32>,
    group: Vec<u8>,
    scale: Vec<i32>,
    radius: Vec<i32>,
}

impl World {
    fn new(len: usize) -> Self {
        let (mut rng, side, slots) = (Rng::with_seed(1), (len * 9).isqrt() as u32, len.next_multiple_of(64));
        let glyphs = (0..side * side).map(|_| if rng.u8(..10) == 0 { b'#' } else { b' ' }.into()).collect();
        let map = TileMap::from_glyphs(side, side, glyphs);
        let places = std::iter::repeat_with(|| (rng.i32(0..side as i32 * TILE), rng.i32(0..side as i32 * TILE)));
        let (x, y) = places.filter(|(x, y)| !map.blocked(x / TILE, y / TILE, WALLS)).take(slots).unzip();
        Self {
            len,
            map,
            range: 140,
            present: (0..len).step_by(64).map(|first| u64::MAX >> (64 - (len - first).min(64))).collect(),
            x,
            y,
            facing: (0..slots).map(|_| rng.i32(0..360)).collect(),
            group: (0..slots).map(|slot| slot as u8 % 2).collect(),
            scale: vec![1 << 16; slots],
            radius: vec![24; slots],
        }
    }

    fn spread(&mut self, width: i32) {
        let mut rng = Rng::with_seed(2);
        self.map = TileMap::default();
        self.x.iter_mut().chain(&mut self.y).for_each(|part| *part = rng.i32(0..width));
    }

    /// Everyone turns until they see an enemy, and then closes in.
    fn fight(&mut self) {
        let mut crowd = Crowd::default();
        for _ in 0..20 {
            crowd.build(&self.members(), false);
            let targets: Vec<_> = (0..self.len).map(|slot| crowd.nearest(&self.search(slot), &self.map)).collect();
            for (slot, target) in targets.into_iter().enumerate() {
                let Some(target) = target.map(|target| target as usize) else {
                    self.facing[slot] += 25;
                    continue;
                };
                let [dx, dy] = [&self.x, &self.y].map(|part| i64::from(part[target] - part[slot]));
                let [step_x, step_y] = normalize(dx, dy).map(|part| (part * 10).to_num::<i32>());
                let (x, y) = (self.x[slot] + step_x, self.y[slot] + step_y);
                self.facing[slot] = degrees(dx, dy);
                if dx * dx + dy * dy > 40 * 40 && !self.map.blocked(x / TILE, y / TILE, WALLS) {
                    (self.x[slot], self.y[slot]) = (x, y);
                }
            }
        }
    }

    fn members(&self) -> Members<'_> {
        let Self { present, x, y, group, scale, radius, .. } = self;
        Members { present, x, y, group, scale, radius, carried: [x, y] }
    }

    fn search(&self, slot: usize) -> Search {
        Search {
            at: [self.x[slot], self.y[slot]],
            range: self.range,
            groups: 2 >> self.group[slot],
            facing: self.facing[slot],
            fov: 120,
            except: Some(slot as u32),
            after: None,
            tile: TILE,
            walls: WALLS,
        }
    }

    fn time(&self, crowd: &mut Crowd, threads: bool) -> [f64; 4] {
        let members = self.members();
        let [mut a, mut b, mut c, mut d] = std::array::from_fn(|_| self.x.clone());
        let (mut least, began, mut frame) = ([f64::MAX; 4], Instant::now(), 0);
        while frame < 3 || began.elapsed().as_millis() < 700 {
            let mut start = Instant::now();
            let mut lap = |kernel: usize| {
                least[kernel] = least[kernel].min(start.elapsed().as_secs_f64() * 1e6);
                start = Instant::now();
            };
            crowd.build(&members, threads);
            lap(0);
            for slot in (frame % SCAN_PERIOD..self.len).step_by(SCAN_PERIOD) {
                black_box(crowd.nearest(black_box(&self.search(slot)), &self.map));
            }
            lap(1);
            crowd.sum_pushes(&members, [&mut a, &mut b], threads);
            lap(2);
            crowd.sum_groups(&members, [&mut a, &mut b], [&mut c, &mut d], threads);
            lap(3);
            frame += 1;
        }
        least
    }
}
