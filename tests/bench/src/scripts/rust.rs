//! The script jobs in plain, safe Rust, step for step as the `.ludic` files have them.

use rustc_hash::FxHashMap;
use std::hint::black_box;

pub fn loops() -> i64 {
    let mut steps = 0;
    for start in 1..black_box(100_000) {
        let mut n: i32 = start;
        while n != 1 {
            n = if n & 1 == 0 { n >> 1 } else { n * 3 + 1 };
            steps += 1;
        }
    }
    steps
}

pub fn calls() -> i64 {
    fn fibonacci(n: i32) -> i32 {
        if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) }
    }
    fibonacci(black_box(32)).into()
}

pub fn queries() -> impl FnMut() -> i64 {
    struct Place(i32, i32);
    struct Drift(i32, i32);

    let mut world = hecs::World::new();
    for i in 0..10_000 {
        let place = Place(i % 1000, i / 10);
        if i % 4 == 0 {
            world.spawn((place,));
        } else {
            world.spawn((place, Drift(i % 7 - 3, i % 5 - 2)));
        }
    }
    move || {
        for _ in 0..black_box(300) {
            for (place, drift) in world.query_mut::<(&mut Place, &mut Drift)>() {
                place.0 += drift.0;
                place.1 += drift.1;
                if place.0 < 0 || place.0 > 1000 {
                    drift.0 = -drift.0;
                }
                if place.1 < 0 || place.1 > 1000 {
                    drift.1 = -drift.1;
                }
            }
        }
        world.query_mut::<&Place>().into_iter().map(|place| i64::from(place.0 + place.1 * 3)).sum()
    }
}

pub fn lists() -> i64 {
    let limit = black_box(1_000_000);
    let mut factors = Vec::new();
    (0..limit).for_each(|_| factors.push(0));
    let mut primes = Vec::new();
    for n in 2..limit {
        if factors[n] == 0 {
            primes.push(n as i32);
            (n..limit).step_by(n).for_each(|multiple| factors[multiple] += 1);
        }
    }
    factors.iter().chain(&primes).map(|&n| i64::from(n)).sum()
}

pub fn strings() -> i64 {
    let mut tally = FxHashMap::<String, i32>::default();
    let mut total = 0;
    for i in 0..black_box(50_000) {
        let name = format!("npc {}", i % 500);
        let line = format!("{name} has {} hp", i * 7 % 100);
        total += line.bytes().map(i64::from).sum::<i64>();
        total += i64::from(line.contains("7 hp"));
        *tally.entry(name).or_default() += 1;
    }
    total + tally.len() as i64
}
