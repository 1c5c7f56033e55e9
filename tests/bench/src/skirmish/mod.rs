//! The skirmish: two hostile factions, mixed on a walled map, that wander, chase, attack and flee. Nobody dies.

mod arena;
#[cfg(feature = "bevy")]
mod big_brain;
mod bonsai;
mod grid;
#[cfg(feature = "lua")]
mod lua;
mod ludic;
mod rules;

pub use arena::{Arena, Variant};
pub use bonsai::Bonsai;
pub use ludic::{Ludic, source};

use crate::report::{self, Row};
use crate::targets::{Goal, Target};
use crate::timing::{Samples, take_turns, timed};
use crate::{Settings, allocations, chart};
use anyhow::{Result, ensure};

const WARM_UP_FRAMES: u32 = 60;
const TIMED_FRAMES: u32 = 300;
/// The states are counted this often, between timed frames.
const CENSUS_PERIOD: u32 = 20;

/// How many NPCs wander, chase, attack and flee.
pub type Census = [u32; 4];

/// One stack's running skirmish.
pub trait Fight {
    fn step(&mut self) -> Result<()>;

    fn census(&mut self) -> Result<Census>;

    /// A hash of the whole world, from the stacks that have one.
    fn checksum(&mut self) -> Option<i64> {
        None
    }

    fn warm_up(&mut self) -> Result<()> {
        (0..WARM_UP_FRAMES).try_for_each(|_| self.step())
    }
}

pub fn run(settings: &Settings, variant: Variant) -> Result<Vec<Target>> {
    let (mut targets, mut panels) = (Vec::new(), Vec::new());
    for npcs in settings.sizes(&[1_000, 10_000, 100_000]) {
        let arena = Arena::generate(npcs, variant);
        let mut sides: Vec<_> = SIDES.iter().filter(|(name, _)| settings.includes(name)).collect();
        let rounds = take_turns(&mut sides, settings.rounds(), |(_, setup)| play(&mut *setup(&arena)?))?;
        let results = || sides.iter().map(|(name, _)| *name).zip(&rounds);

        let same_game = results().filter(|(side, _)| [ONE_THREAD, TWO_THREADS].contains(side));
        let checksums: Vec<_> = same_game.flat_map(|(_, rounds)| rounds).map(|round| round.checksum).collect();
        ensure!(checksums.windows(2).all(|pair| pair[0] == pair[1]), "the checksums differ: {checksums:?}");

        let name = if variant == Variant::Settled { "Skirmish" } else { "Scatter" };
        let title = format!("{name}, {npcs} NPCs");
        let rows = Vec::from_iter(results().map(|(side, rounds)| row(side, rounds)));
        let details = ["p50 ms", "p99 ms", "p99 / p50", "allocations", "wander", "chase", "attack", "flee"];
        report::print(&format!("{title}: one frame"), &details, &rows);
        targets.extend(speed_targets(&title, npcs, &rows));
        for (side, rounds) in results() {
            if side == ONE_THREAD {
                let unevenness = over(rounds, Round::unevenness).median();
                targets.push(Target::new(format!("{title}: p99 / p50"), unevenness, Goal::AtMost(1.5)));
            }
            if [ONE_THREAD, TWO_THREADS].contains(&side) {
                let allocations = over(rounds, |round| round.allocations.median()).median();
                let work = format!("{title}: allocations in the median frame, {side}");
                targets.push(Target::new(work, allocations, Goal::AtMost(0.0)));
            }
        }
        panels.push((title, rows));
    }
    if let (Some(path), Variant::Settled) = (&settings.chart, variant) {
        chart::draw(path, &panels)?;
    }
    Ok(targets)
}

fn speed_targets(title: &str, npcs: u32, rows: &[Row]) -> impl Iterator<Item = Target> {
    let peers = rows.iter().filter(|row| !row.side.starts_with("Ludic"));
    let fastest = peers.min_by(|a, b| a.times.median().total_cmp(&b.times.median())).map_or(BONSAI, |row| row.side);
    let large = npcs >= 10_000;
    [
        ([fastest, ONE_THREAD], Goal::AtLeast(if large { 2.0 } else { 1.0 })),
        (["LuaJIT, tables", ONE_THREAD], Goal::AtLeast(7.0)),
        (["LuaJIT, FFI arrays", ONE_THREAD], Goal::AtLeast(7.0)),
        (["Ludic, tree", ONE_THREAD], Goal::AtMost(1.25)),
        (["Ludic, utility", ONE_THREAD], Goal::AtMost(1.25)),
        ([ONE_THREAD, TWO_THREADS], Goal::AtLeast(if npcs >= 100_000 { 1.5 } else { 1.0 })),
    ]
    .into_iter()
    .filter_map(|(sides, goal)| Target::ratio(title, rows, sides, goal))
}

type Setup = fn(&Arena) -> Result<Box<dyn Fight>>;

const ONE_THREAD: &str = "Ludic, state machine";
const TWO_THREADS: &str = "Ludic, two threads";
const BONSAI: &str = "hecs + bonsai-bt";

const SIDES: &[(&str, Setup)] = &[
    (ONE_THREAD, |arena| Ok(Box::new(Ludic::new(arena, "Fsm", 1)?))),
    ("Ludic, tree", |arena| Ok(Box::new(Ludic::new(arena, "Tree", 1)?))),
    ("Ludic, utility", |arena| Ok(Box::new(Ludic::new(arena, "Utility", 1)?))),
    (TWO_THREADS, |arena| Ok(Box::new(Ludic::new(arena, "Fsm", 2)?))),
    (BONSAI, |arena| Ok(Box::new(Bonsai::new(arena)))),
    #[cfg(feature = "bevy")]
    ("Bevy + big-brain", |arena| Ok(Box::new(big_brain::BigBrain::new(arena)))),
    #[cfg(feature = "lua")]
    ("LuaJIT, tables", |arena| Ok(Box::new(lua::LuaJit::new(arena, lua::Storage::Tables)?))),
    #[cfg(feature = "lua")]
    ("LuaJIT, FFI arrays", |arena| Ok(Box::new(lua::LuaJit::new(arena, lua::Storage::Ffi)?))),
];

/// One side's turn: a fresh world, warmed up and then timed frame by frame.
struct Round {
    frames: Samples,
    /// In each frame.
    allocations: Samples,
    census: Census,
    checksum: Option<i64>,
}

impl Round {
    fn unevenness(&self) -> f64 {
        self.frames.percentile(99) / self.frames.median()
    }
}

fn over(rounds: &[Round], measure: fn(&Round) -> f64) -> Samples {
    rounds.iter().map(measure).collect()
}

fn play(fight: &mut dyn Fight) -> Result<Round> {
    fight.warm_up()?;
    let (mut frames, mut allocations, mut census) = (Vec::new(), Vec::new(), Census::default());
    for frame in 1..=TIMED_FRAMES {
        let before = allocations::so_far();
        let ((), time) = timed(|| fight.step())?;
        allocations.push(allocations::so_far().saturating_sub(before) as f64);
        frames.push(time);
        if frame % CENSUS_PERIOD == 0 {
            census.iter_mut().zip(fight.census()?).for_each(|(total, count)| *total += count);
        }
    }
    let [frames, allocations] = [frames, allocations].map(Samples::from_iter);
    Ok(Round { frames, allocations, census, checksum: fight.checksum() })
}

fn row(side: &'static str, rounds: &[Round]) -> Row {
    let mut details = vec![
        format!("{:.3}", over(rounds, |round| round.frames.median()).median()),
        format!("{:.3}", over(rounds, |round| round.frames.percentile(99)).median()),
        report::ratio(over(rounds, Round::unevenness).median()),
        format!("{:.2}", over(rounds, |round| round.allocations.mean()).median()),
    ];
    let census = rounds[0].census;
    let counted: u32 = census.iter().sum();
    details.extend(census.map(|count| report::percent(f64::from(count) / f64::from(counted))));
    Row { side, times: over(rounds, |round| round.frames.mean()), details }
}
