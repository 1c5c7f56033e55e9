//! Times the crowd kernels alone, in the skirmish and in awkward worlds.
//!
//! `cargo bench -p ludic-kernels --bench crowd -- [WORLD] [POINTS]` runs the matching rows. Each
//! figure is the lowest tenth of many frames, in microseconds. Other data streams through the caches
//! between kernels, as it does in a game.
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
const BATCH: usize = 16;
/// The cache lines of other data that a frame reads for each point.
const OTHER_LINES: usize = 3;
const KERNELS: [&str; 5] = ["build", "batched", "single", "pushes", "groups"];

type Shape = fn(&mut World);

const WORLDS: [(&str, Shape); 8] = [
    ("scattered", |_| {}),
    ("fighting", World::fight),
    ("one-spot", |world| world.spread(1)),
    ("burst", World::burst),
    ("heap", |world| world.spread(100)),
    ("sparse", |world| world.spread(30_000_000)),
    ("long-sight", |world| world.range.fill(1_000_000)),
    ("no-enemy", |world| {
        world.range.fill(1_000_000);
        world.group.fill(0);
    }),
];

fn main() {
    let filters: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let points: Vec<usize> = filters.iter().filter_map(|word| word.parse().ok()).collect();
    let named = |name: &str| filters.iter().any(|word| word == name);
    let level = simd_levels().into_iter().find(|level| named(&level.to_string())).unwrap_or_default();
    let pool = micropool::ThreadPoolBuilder::default().num_threads(1).build();
    let every_world = !WORLDS.iter().any(|(name, _)| named(name));
    println!("{level:<12}{:>9}{:>9}{}", "points", "threads", KERNELS.map(|name| format!("{name:>9}")).concat());
    for (name, shape) in WORLDS.into_iter().filter(|(name, _)| every_world || named(name)) {
        for &len in if points.is_empty() { &[1_000, 10_000, 100_000] } else { &points[..] } {
            let mut world = World::new(len);
            shape(&mut world);
            for threads in [false, true] {
                let times = pool.install(|| world.time(&mut Crowd::with_level(level), threads));
                println!("{name:<12}{len:>9}{threads:>9}{}", times.map(|time| format!("{time:>9.1}")).concat());
            }
        }
    }
}

struct World {
    len: usize,
    map: TileMap,
    range: Vec<i32>,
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
            range: vec![140; slots],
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

    /// Everyone turns until they see an enemy, closes in, and from then on looks only for a nearer one.
    fn fight(&mut self) {
        let (mut crowd, mut pushes) = (Crowd::default(), [self.x.clone(), self.y.clone()]);
        let mut targets = Vec::new();
        for _ in 0..20 {
            crowd.build(&self.members(), false);
            crowd.sum_pushes(&self.members(), pushes.each_mut().map(|push| &mut push[..]), false);
            targets = (0..self.len).map(|slot| crowd.nearest(&self.search(slot), &self.map)).collect();
            for (slot, &target) in targets.iter().enumerate() {
                self.step(slot, pushes.each_ref().map(|push| push[slot] / 20_000));
                let Some([dx, dy]) = target.map(|target| self.offset(slot, target)) else {
                    self.facing[slot] += 25;
                    continue;
                };
                self.facing[slot] = degrees(dx, dy);
                if dx * dx + dy * dy > 40 * 40 {
                    self.step(slot, normalize(dx, dy).map(|part| (part * 10).to_num()));
                }
            }
        }
        let mut rng = Rng::with_seed(3);
        for (slot, target) in targets.into_iter().enumerate().filter(|_| rng.u8(..100) < 87) {
            if let Some([dx, dy]) = target.map(|target| self.offset(slot, target)) {
                self.range[slot] = (dx * dx + dy * dy).isqrt() as i32 * 3 / 4 + 1;
            }
        }
    }

    /// Everyone starts on one spot, and has walked away from the others for three seconds.
    fn burst(&mut self) {
        self.spread(1);
        let (mut crowd, [mut xs, mut ys]) = (Crowd::default(), [self.x.clone(), self.y.clone()]);
        for _ in 0..180 {
            crowd.sum_pushes(&self.members(), [&mut xs, &mut ys], false);
            for (slot, (&x, &y)) in xs.iter().zip(&ys).enumerate() {
                self.step(slot, normalize(x.into(), y.into()).map(|part| (part * 2).round().to_num()));
            }
        }
    }

    fn offset(&self, from: usize, to: u32) -> [i64; 2] {
        [&self.x, &self.y].map(|part| i64::from(part[to as usize] - part[from]))
    }

    fn step(&mut self, slot: usize, [dx, dy]: [i32; 2]) {
        let (x, y) = (self.x[slot] + dx, self.y[slot] + dy);
        if !self.map.blocked(x / TILE, y / TILE, WALLS) {
            (self.x[slot], self.y[slot]) = (x, y);
        }
    }

    fn members(&self) -> Members<'_> {
        let Self { present, x, y, group, scale, radius, .. } = self;
        Members { present, x, y, group, scale, radius, carried: [x, y] }
    }

    fn search(&self, slot: usize) -> Search {
        Search {
            at: [self.x[slot], self.y[slot]],
            range: self.range[slot],
            groups: 2 >> self.group[slot],
            facing: self.facing[slot],
            fov: 120,
            except: Some(slot as u32),
            after: None,
            tile: TILE,
            walls: WALLS,
        }
    }

    fn time(&mut self, crowd: &mut Crowd, threads: bool) -> [f64; 5] {
        let [mut a, mut b, mut c, mut d] = std::array::from_fn(|_| self.x.clone());
        let (homes, other) = ([self.x.clone(), self.y.clone()], vec![[1; 64]; OTHER_LINES * self.len]);
        let (mut frames, began, mut rng) = (Vec::new(), Instant::now(), Rng::with_seed(4));
        while frames.len() < 6 || began.elapsed().as_millis() < 500 {
            // A quarter of the points move, which keeps the processor from learning every branch.
            let mut fill = |world: &mut Self| {
                stream(&other);
                for (part, homes) in [&mut world.x, &mut world.y].into_iter().zip(&homes) {
                    part.copy_from_slice(homes);
                    if world.map.width() > 0 {
                        part.iter_mut().step_by(4).for_each(|part| *part += rng.i32(-2..=2));
                    }
                }
            };
            let due: Vec<_> = (frames.len() % SCAN_PERIOD..self.len).step_by(SCAN_PERIOD).collect();
            let (mut times, batched) = ([f64::MAX; 5], (frames.len() / 3).is_multiple_of(2));
            fill(self);
            times[0] = timed(|| crowd.build(&self.members(), threads));
            let spells = due.chunks(4 * BATCH).zip(other.chunks(4 * BATCH * SCAN_PERIOD)).map(|(slots, other)| {
                stream(other);
                let searches: Vec<_> = slots.iter().map(|&slot| self.search(slot)).collect();
                timed(|| self.look(crowd, &searches, batched))
            });
            times[if batched { 1 } else { 2 }] = spells.sum();
            fill(self);
            times[3] = timed(|| crowd.sum_pushes(&self.members(), [&mut a, &mut b], threads));
            times[4] = timed(|| crowd.sum_groups(&self.members(), [&mut a, &mut b], [&mut c, &mut d], threads));
            frames.push(times);
        }
        [self.x, self.y] = homes;
        std::array::from_fn(|kernel| {
            frames.sort_by(|a, b| a[kernel].total_cmp(&b[kernel]));
            frames[frames.len() / 10][kernel]
        })
    }

    fn look(&self, crowd: &Crowd, searches: &[Search], batched: bool) {
        for batch in searches.chunks(BATCH) {
            let found = &mut [None; BATCH][..batch.len()];
            if batched {
                crowd.nearest_each(batch, &self.map, found);
            } else {
                batch.iter().zip(&mut *found).for_each(|(search, found)| *found = crowd.nearest(search, &self.map));
            }
            black_box(found);
        }
    }
}

fn stream(lines: &[[u8; 64]]) {
    black_box(black_box(lines).iter().fold(0, |all, line| all ^ line[0]));
}

/// In microseconds.
fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}
