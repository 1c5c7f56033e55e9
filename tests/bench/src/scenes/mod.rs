//! Breadth: each feature and each awkward world as a small program, timed at two sizes.

use crate::product::{Product, with_constants};
use crate::targets::{TENFOLD, Target};
use crate::timing::{Samples, timed};
use crate::{Settings, allocations, report};
use anyhow::{Context, Result};
use std::fmt::Display;

const WARM_UP_FRAMES: usize = 30;
const TIMED_FRAMES: usize = 120;
/// Either stretch of frames ends early after this many milliseconds.
const PATIENCE: f64 = 3000.0;

struct Scene {
    name: &'static str,
    /// A program that imports `stage.ludic`, and prints what has happened when that says `asked()`.
    source: &'static str,
    /// Constants of the program, with other values.
    constants: &'static [(&'static str, &'static str)],
    /// Whether the host takes a checksum after every frame, as in a networked game.
    checksums: bool,
}

const fn scene(name: &'static str, source: &'static str, constants: &'static [(&str, &str)]) -> Scene {
    Scene { name, source, constants, checksums: false }
}

const FIGHT: &str = include_str!("fight.ludic");
const SCENES: &[Scene] = &[
    scene("state machine", FIGHT, &[]),
    scene("tree", FIGHT, &[("MODEL", "BrainModel.Tree")]),
    scene("utility", FIGHT, &[("MODEL", "BrainModel.Utility")]),
    scene("planner", FIGHT, &[("MODEL", "BrainModel.Planner")]),
    scene("custom machine", include_str!("custom.ludic"), &[]),
    Scene { checksums: true, ..scene("checksums", FIGHT, &[]) },
    scene("flocking", include_str!("flocking.ludic"), &[]),
    scene("hearing", include_str!("hearing.ludic"), &[]),
    scene("followers", include_str!("followers.ludic"), &[]),
    scene("one goal", include_str!("one_goal.ludic"), &[]),
    scene("projectiles", include_str!("projectiles.ludic"), &[]),
    scene("body collisions", include_str!("collisions.ludic"), &[]),
    scene("spawn churn", include_str!("churn.ludic"), &[]),
    scene("events", include_str!("events.ludic"), &[]),
    scene("strings and garbage", include_str!("garbage.ludic"), &[]),
    scene("move and query", include_str!("move_and_query.ludic"), &[]),
    scene("one spot", FIGHT, &[("FIELD", "1")]),
    scene("sparse", FIGHT, &[("FIELD", "30_000_000")]),
    scene("long sight", FIGHT, &[("SIGHT", "1_000_000")]),
    scene("64 factions", FIGHT, &[("FACTIONS", "64")]),
];

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let sizes = settings.sizes(if settings.quick { &[1_000, 10_000] } else { &[10_000, 100_000] });
    let (mut lines, mut targets) = (Vec::new(), Vec::new());
    for scene in SCENES.iter().filter(|scene| settings.includes(scene.name)) {
        let mut smaller = None;
        for &count in &sizes {
            let Played { frames, allocations, news } = play(scene, count).with_context(|| scene.name)?;
            if let Some((fewer, time)) = smaller.replace((count, frames.mean())).filter(|last| last.0 * 10 == count) {
                targets.push(Target::new(
                    format!("Growth: ten times {fewer}, {}", scene.name),
                    frames.mean() / time,
                    TENFOLD,
                ));
            }
            lines.push(vec![
                scene.name.into(),
                count.to_string(),
                format!("{:.3}", frames.mean()),
                format!("{:.3}", frames.median()),
                format!("{:.0}", frames.mean() * 1e6 / f64::from(count)),
                report::ratio(frames.percentile(100) / frames.median()),
                format!("{allocations:.1}"),
                news,
            ]);
        }
    }
    let headings = ["scene", "entities", "mean ms", "p50 ms", "ns each", "worst / p50", "allocations", "at the end"];
    report::table("Scenes: one frame on one thread", &headings, lines);
    Ok(targets)
}

struct Played {
    frames: Samples,
    /// In the mean frame.
    allocations: f64,
    news: String,
}

fn play(scene: &Scene, count: u32) -> Result<Played> {
    let constants: Vec<_> = scene.constants.iter().map(|(name, value)| (*name, value as &dyn Display)).collect();
    let source = with_constants(scene.source, &constants)?;
    let stage = with_constants(include_str!("stage.ludic"), &[("COUNT", &count)])?;
    let mut product = Product::start_files(&[("scene.ludic", &source), ("stage.ludic", &stage)], 1)?;
    let mut time_frames = |most: usize| {
        let (mut times, before) = (Vec::with_capacity(most), allocations::so_far());
        while times.len() < most && times.iter().sum::<f64>() < PATIENCE {
            times.push(timed(|| Ok((product.step()?, scene.checksums.then(|| product.checksum()))))?.1);
        }
        anyhow::Ok(((allocations::so_far() - before) as f64 / times.len() as f64, times))
    };
    time_frames(WARM_UP_FRAMES)?;
    let (allocations, times) = time_frames(TIMED_FRAMES)?;
    product.hold_key('r');
    product.step()?;
    Ok(Played { frames: times.into_iter().collect(), allocations, news: product.printed()? })
}
