//! NPCs that find their way through the rooms, on the shipped packages.

use super::levels::Level;
use crate::Settings;
use crate::product::{Product, with_constants};
use crate::report::{self, Row};
use crate::skirmish::{Arena, Fight, Ludic, Variant};
use crate::targets::{Goal, Target};
use crate::timing::{Samples, take_turns, timed};
use anyhow::{Result, ensure};

const FRAMES: u32 = 600;
const CROWD: &str = "crowd of 10,000, one moving goal";
const SKIRMISH: &str = "skirmish of 10,000";
const RUSH: &str = "crowd of 500, a far goal each, doors";

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let mut sides: Vec<_> = [CROWD, SKIRMISH, RUSH].into_iter().filter(|side| settings.includes(side)).collect();
    let rounds = take_turns(&mut sides, settings.rounds(), |side| match *side {
        CROWD => cross(10_000, true),
        RUSH => cross(500, false),
        _ => skirmish(),
    })?;
    // Every round does the same work on the same frame, so a frame's least time leaves out only the machine's noise.
    let worst = |rounds: &[Vec<f64>]| {
        let least = |frame| rounds.iter().map(|round: &Vec<f64>| round[frame]).fold(f64::MAX, f64::min);
        (0..FRAMES as usize).map(least).fold(0.0, f64::max)
    };
    let median = |round: &Vec<f64>| round.iter().copied().collect::<Samples>().median();
    let row = |(&side, rounds): (_, &Vec<_>)| Row {
        side,
        times: rounds.iter().map(median).collect(),
        details: vec![format!("{:.2}", worst(rounds))],
    };
    let (title, rows) = ("A frame", sides.iter().zip(&rounds).map(row).collect::<Vec<_>>());
    report::print(title, &["worst frame ms"], &rows);
    let rush = sides.iter().position(|&side| side == RUSH).map(|at| worst(&rounds[at]));
    let rush = rush.map(|ms| Target::new(format!("Worst frame in ms: {RUSH}"), ms, Goal::AtMost(2.0)));
    Ok(Target::ratio(title, &rows, [CROWD, SKIRMISH], Goal::AtMost(2.0)).into_iter().chain(rush).collect())
}

fn cross(npcs: usize, one_goal: bool) -> Result<Vec<f64>> {
    let source = with_constants(include_str!("crossing.ludic"), &[("NPCS", &npcs), ("ONE_GOAL", &one_goal)])?;
    let mut product = Product::start_files(&[("crossing.ludic", &source), ("rooms.txt", &Level::rooms().text())], 1)?;
    (0..10).try_for_each(|_| product.step())?;
    let times = frames(|| product.step())?;
    let moving: usize = product.printed()?.parse()?;
    ensure!(moving >= npcs * 9 / 10, "only {moving} of {npcs} NPCs are on their way");
    Ok(times)
}

fn skirmish() -> Result<Vec<f64>> {
    let mut fight = Ludic::new(&Arena::generate(10_000, Variant::Settled), "Fsm", 1)?;
    fight.warm_up()?;
    frames(|| fight.step())
}

fn frames(mut step: impl FnMut() -> Result<()>) -> Result<Vec<f64>> {
    (0..FRAMES).map(|_| Ok(timed(&mut step)?.1)).collect()
}
