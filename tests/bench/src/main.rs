//! Times Ludic beside its peers. Each suite is a module whose `run` prints tables and returns targets.

mod allocations;
mod chart;
mod editor;
mod embedding;
mod growth;
mod memory;
mod paths;
mod product;
mod replays;
mod report;
mod scenes;
mod scripts;
mod skirmish;
mod snapshots;
mod targets;
mod timing;
mod tools;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use std::path::PathBuf;

/// Times Ludic beside its peers, taking turns, and prints the ratios.
#[derive(Parser)]
pub struct Settings {
    /// The suites to run; all of them when left out
    suites: Vec<Suite>,
    /// Smaller worlds and fewer rounds
    #[arg(long)]
    quick: bool,
    /// NPC counts, in place of each suite's own
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u32).range(10..=1_000_000))]
    npcs: Vec<u32>,
    /// How many turns each side takes
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Run only the sides and scenes whose name contains one of these, as under a profiler
    #[arg(long, value_delimiter = ',', value_name = "TEXT")]
    only: Vec<String>,
    /// Draw the skirmish's times in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// The `x` to time, in place of a fresh release build
    #[arg(long, value_name = "FILE")]
    x: Option<PathBuf>,
    /// Weigh one world and print its sizes; the memory suite runs itself this way
    #[arg(long, hide = true, num_args = 2, value_names = ["NPCS", "FRAMES"])]
    weigh: Vec<u32>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Suite {
    /// Two factions fight it out
    Skirmish,
    /// The same fight, with a tenth of the NPCs moved elsewhere every second
    Scatter,
    /// Loops, calls, queries, lists and strings
    Scripts,
    /// Saving and restoring the skirmish in memory
    Snapshots,
    /// Far paths, and crowds that cross a map of rooms
    Paths,
    /// Recording, seeking and diffing
    Replays,
    /// Start-up, hot reload, saves, replays, `x diff` and `x test`
    Tools,
    /// Stepping through the Rust and C APIs, bulk reads, and diagnostics for an editor
    Embedding,
    /// Bytes an NPC, and whether a long run stays flat
    Memory,
    /// Ten times the NPCs, source lines and map tiles
    Growth,
    /// Each feature and each awkward world, at two sizes
    Scenes,
}

impl Settings {
    pub fn rounds(&self) -> u32 {
        self.rounds.unwrap_or(if self.quick { 3 } else { 5 })
    }

    /// The NPC counts to run. A quick run leaves out the suite's own counts above 10,000.
    pub fn sizes(&self, usual: &[u32]) -> Vec<u32> {
        if self.npcs.is_empty() {
            usual.iter().copied().filter(|&npcs| !self.quick || npcs <= 10_000).collect()
        } else {
            self.npcs.clone()
        }
    }

    pub fn includes(&self, side: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|text| side.to_lowercase().contains(&text.to_lowercase()))
    }
}

fn main() -> Result<()> {
    sigpipe::reset();
    let settings = Settings::parse();
    if let [npcs, frames] = settings.weigh[..] {
        return memory::weigh(npcs, frames);
    }
    let suites = if settings.suites.is_empty() { Suite::value_variants() } else { &settings.suites };
    let mut targets = Vec::new();
    for &suite in suites {
        let (found, time) = timing::timed(|| run(suite, &settings))?;
        eprintln!("{suite:?} took {:.0} s", time / 1e3);
        targets.extend(found);
    }
    targets::print(targets.iter());
    Ok(())
}

fn run(suite: Suite, settings: &Settings) -> Result<Vec<targets::Target>> {
    match suite {
        Suite::Skirmish => skirmish::run(settings, skirmish::Variant::Settled),
        Suite::Scatter => skirmish::run(settings, skirmish::Variant::Scattered),
        Suite::Scripts => scripts::run(settings),
        Suite::Snapshots => snapshots::run(settings),
        Suite::Paths => paths::run(settings),
        Suite::Replays => replays::run(settings),
        Suite::Tools => tools::run(settings),
        Suite::Embedding => embedding::run(settings),
        Suite::Memory => memory::run(settings),
        Suite::Growth => growth::run(settings),
        Suite::Scenes => scenes::run(settings),
    }
}
