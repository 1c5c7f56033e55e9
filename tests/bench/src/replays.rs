//! What recording costs a frame, how long a seek takes, and whether memory stays flat while recording and diffing.

use crate::Settings;
use crate::product::Product;
use crate::report::{self, Row};
use crate::skirmish::{self, Variant};
use crate::targets::{Goal, Target};
use crate::timing::{Samples, timed};
use anyhow::{Context, Result, ensure};
use ludic::Options;
use ludic_replay::{Player, Recorder, Replay, compare};
use std::fs::File;
use std::time::Duration;

const TEN_MINUTES: u32 = 36_000;
/// The frames from one keyframe to the next, so that each round pays for one.
const ROUND: u32 = 300;
/// Resident memory is counted in pages, and the allocator keeps a few.
const FLAT: Goal = Goal::AtMost(1.02);

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    for npcs in settings.sizes(&[10_000]).into_iter().filter(|_| settings.includes("recording")) {
        targets.extend(recording(settings, npcs)?);
    }
    let frames = if settings.quick { TEN_MINUTES / 10 } else { TEN_MINUTES };
    if settings.includes("seeking") {
        targets.extend(seeking(frames)?);
    }
    if settings.includes("diffing") {
        targets.push(diffing(frames)?);
    }
    Ok(targets)
}

/// The two fights take turns of 30 frames, so that a slow spell of the machine falls on both.
fn recording(settings: &Settings, npcs: u32) -> Result<Option<Target>> {
    let (mut plain, mut recorded) = (fight(npcs, "")?, fight(npcs, "")?);
    (0..60).try_for_each(|_| plain.step().and_then(|()| recorded.step()))?;
    let mut recorder = Recorder::new(tempfile::tempfile()?, recorded.sim())?;
    let mut rounds = [Vec::new(), Vec::new()];
    for _ in 0..settings.rounds() {
        let mut totals = [0.0; 2];
        for _ in 0..ROUND / 30 {
            totals[0] += timed(|| (0..30).try_for_each(|_| plain.step()))?.1;
            totals[1] += timed(|| play(&mut recorded, &mut recorder, 30))?.1;
        }
        rounds.iter_mut().zip(totals).for_each(|(times, total)| times.push(total / f64::from(ROUND)));
    }
    let row = |(side, times): (_, Vec<f64>)| Row { side, times: times.into_iter().collect(), details: Vec::new() };
    let rows: Vec<_> = ["plain", "recorded"].into_iter().zip(rounds).map(row).collect();
    let title = format!("A frame of {npcs} NPCs, with a checksum and a write to a file");
    report::print(&title, &[], &rows);
    Ok(Target::ratio(&title, &rows, ["recorded", "plain"], Goal::AtMost(1.5)))
}

fn seeking(frames: u32) -> Result<[Target; 2]> {
    let (mut product, file) = (fight(1_000, "")?, tempfile::tempfile()?);
    let mut recorder = Recorder::new(&file, product.sim())?;
    play(&mut product, &mut recorder, frames / 10)?;
    let early = resident()?;
    play(&mut product, &mut recorder, frames - frames / 10)?;
    let growth = resident()? / early;
    recorder.finish(product.sim())?;

    let megabytes = file.metadata()?.len() as f64 / 1e6;
    let (replay, opening) = timed(|| Ok(Replay::read(file)?))?;
    let mut player = player(&replay)?;
    // This one also generates the code that only a large world runs.
    let first = timed(|| Ok(player.seek(ROUND as i32 - 1)?))?.1;
    // The frame just before a keyframe is the furthest from the last one.
    let stops = (1..=frames / ROUND).rev().step_by(3).map(|keyframe| (keyframe * ROUND - 1) as i32);
    let times: Samples = stops.map(|frame| Ok(timed(|| Ok(player.seek(frame)?))?.1)).collect::<Result<_>>()?;
    let cells = [megabytes, opening, first, times.median(), times.percentile(100)].map(|figure| format!("{figure:.1}"));
    let title = format!("A replay of 1000 NPCs for {frames} frames");
    report::table(
        &title,
        &["MB", "ms to open", "first seek, ms", "furthest seeks, median ms", "slowest ms"],
        [cells.to_vec()],
    );
    Ok([
        Target::new(format!("{title}: slowest seek after the first, ms"), times.percentile(100), Goal::AtMost(100.0)),
        Target::new(format!("{title}: memory at the end of recording / after a tenth"), growth, FLAT),
    ])
}

/// An unread global makes every checksum differ, so that every frame is compared by name.
fn diffing(frames: u32) -> Result<Target> {
    let (mut peaks, mut lines) = (Vec::new(), Vec::new());
    for frames in [frames / 10, frames] {
        let (mut left, mut right) = (player(&record(frames, "")?)?, player(&record(frames, "var unread = 1")?)?);
        let ((comparison, time), peak) = peak_during(|| timed(|| Ok(compare(&mut left, &mut right)?)))?;
        ensure!(comparison.is_same(), "an unread global made a difference");
        lines.push(vec![frames.to_string(), format!("{time:.0}"), format!("{:.0}", peak / 1024.0)]);
        peaks.push(peak);
    }
    report::table("A diff by name of 200 NPCs", &["frames", "ms", "peak KiB"], lines);
    Ok(Target::new("A diff by name: peak memory for ten times the frames", peaks[1] / peaks[0], FLAT))
}

fn fight(npcs: u32, addition: &str) -> Result<Product> {
    Product::start("skirmish.ludic", &(skirmish::source(npcs, "Fsm", Variant::Settled)? + addition), 1)
}

fn play(product: &mut Product, recorder: &mut Recorder<impl std::io::Write>, frames: u32) -> Result<()> {
    (0..frames).try_for_each(|_| product.step().and_then(|()| Ok(recorder.write(product.sim())?)))
}

fn record(frames: u32, addition: &str) -> Result<Replay> {
    let mut product = fight(200, addition)?;
    let mut recorder: Recorder<File> = Recorder::new(tempfile::tempfile()?, product.sim())?;
    play(&mut product, &mut recorder, frames)?;
    Ok(Replay::read(recorder.finish(product.sim())?)?)
}

fn player(replay: &Replay) -> Result<Player> {
    let player = Player::new(replay, &Default::default(), Options { threads: 1, ..Default::default() })?;
    player.sim().program().warm_up();
    Ok(player)
}

fn resident() -> Result<f64> {
    Ok(memory_stats::memory_stats().context("this system does not tell its memory use")?.physical_mem as f64)
}

fn peak_during<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<(T, f64)> {
    std::thread::scope(|scope| {
        let (worker, mut peak) = (scope.spawn(work), resident()?);
        while !worker.is_finished() {
            peak = peak.max(resident()?);
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok((worker.join().expect("the work does not panic")?, peak))
    })
}
