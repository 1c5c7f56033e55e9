//! A snapshot plus a restore of the skirmish, against a `Clone` of the fastest peer and against one of its frames.

use crate::Settings;
use crate::report::{self, Row};
use crate::skirmish::{Arena, Bonsai, Fight, Ludic, Variant};
use crate::targets::{Goal, Target};
use crate::timing::{Samples, take_turns, timed};
use anyhow::Result;

const REPEATS: u32 = 60;

/// Moves a fight on a frame, so that there is something new to copy, and gives the milliseconds of the timed part.
type Repeat = Box<dyn FnMut() -> Result<f64>>;
type Setup = fn(&Arena) -> Result<Repeat>;

const SIDES: [(&str, Setup); 3] =
    [("Ludic", ludic), ("hecs + bonsai-bt, Clone", cloning), ("hecs + bonsai-bt, one frame", one_frame)];

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    for npcs in settings.sizes(&[10_000]) {
        let arena = Arena::generate(npcs, Variant::Settled);
        let mut sides: Vec<_> = SIDES.into_iter().filter(|(name, _)| settings.includes(name)).collect();
        let rounds = take_turns(&mut sides, settings.rounds(), |(_, setup)| {
            let mut repeat = setup(&arena)?;
            Ok((0..REPEATS).map(|_| repeat()).collect::<Result<Samples>>()?.median())
        })?;
        let rows = sides.iter().zip(rounds).map(|(&(side, _), times)| Row {
            side,
            times: times.into_iter().collect(),
            details: Vec::new(),
        });
        let (title, rows) = (format!("Snapshot plus restore, {npcs} NPCs"), Vec::from_iter(rows));
        report::print(&title, &[], &rows);
        for ((peer, _), least) in SIDES[1..].iter().zip([2.0, 1.0]) {
            targets.extend(Target::ratio(&title, &rows, [peer, "Ludic"], Goal::AtLeast(least)));
        }
    }
    Ok(targets)
}

fn ludic(arena: &Arena) -> Result<Repeat> {
    let mut fight = Ludic::new(arena, "Fsm", 1)?;
    fight.warm_up()?;
    let mut buffer = fight.product.snapshot();
    Ok(Box::new(move || {
        fight.step()?;
        Ok(timed(|| fight.product.snapshot_and_restore(&mut buffer))?.1)
    }))
}

fn cloning(arena: &Arena) -> Result<Repeat> {
    let mut fight = Bonsai::new(arena);
    fight.warm_up()?;
    let mut buffer = Vec::new();
    Ok(Box::new(move || {
        fight.step()?;
        let round_trip = || {
            fight.snapshot_and_restore(&mut buffer);
            Ok(())
        };
        Ok(timed(round_trip)?.1)
    }))
}

fn one_frame(arena: &Arena) -> Result<Repeat> {
    let mut fight = Bonsai::new(arena);
    fight.warm_up()?;
    Ok(Box::new(move || Ok(timed(|| fight.step())?.1)))
}
