//! Resident memory, which counts the world's mapped columns as well as the heap.
//!
//! Each world is weighed in a process of its own, where no memory is left over from another suite.

use crate::Settings;
use crate::product::Product;
use crate::report;
use crate::skirmish::{self, Variant};
use crate::targets::{Goal, Target};
use anyhow::{Context, Result, ensure};
use std::process::{Command, Stdio};

const KIB: f64 = 1024.0;

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let long_run = if settings.quick { 100_000 } else { 1_000_000 };
    let worlds = [(1_000, 200), (100_000, 200), (200, long_run)];
    let weights = worlds.iter().map(|&(npcs, frames)| weigh_apart(npcs, frames)).collect::<Result<Vec<_>>>()?;
    let lines = worlds.iter().zip(&weights).map(|((npcs, frames), [early, late])| {
        vec![npcs.to_string(), frames.to_string(), format!("{:.0}", early / KIB), format!("{:.0}", late / KIB)]
    });
    report::table("Memory of the scatter", &["NPCs", "frames", "KiB after a tenth", "KiB at the end"], lines);

    let each = (weights[1][1] - weights[0][1]) / f64::from(worlds[1].0 - worlds[0].0);
    let [early, late] = weights[2];
    Ok(vec![
        Target::new("Memory: bytes for each further NPC", each, Goal::AtMost(600.0)),
        Target::new(format!("Memory: after {long_run} frames / after a tenth"), late / early, Goal::AtMost(1.0)),
    ])
}

/// Plays the scatter, and prints the resident bytes after a tenth of the frames and after all.
pub fn weigh(npcs: u32, frames: u32) -> Result<()> {
    let mut product = Product::start("skirmish.ludic", &skirmish::source(npcs, "Fsm", Variant::Scattered)?, 1)?;
    for frames in [frames / 10, frames - frames / 10] {
        (0..frames).try_for_each(|_| product.step())?;
        println!("{}", memory_stats::memory_stats().context("this system does not tell its memory use")?.physical_mem);
    }
    Ok(())
}

fn weigh_apart(npcs: u32, frames: u32) -> Result<[f64; 2]> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command.args(["--weigh", &npcs.to_string(), &frames.to_string()]).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "weighing {npcs} NPCs failed");
    let text = String::from_utf8(output.stdout)?;
    let (early, late) = text.trim().split_once('\n').context("two sizes were expected")?;
    Ok([early.parse()?, late.parse()?])
}
