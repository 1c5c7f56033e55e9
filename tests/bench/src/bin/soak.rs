//! Plays the twin-stick example for 1,000,000 frames, then through 1,000 hot reloads, and prints resident memory.

use anyhow::{Context, Result};
use ludic::{Options, Program, Sim};

const GAME: &str = include_str!("../../../../examples/twin_stick/twin_stick.ludic");

fn main() -> Result<()> {
    let mut sim = Sim::new(&edited(0)?, Options { threads: 1, ..Options::default() })?;
    let mut player = fastrand::Rng::with_seed(0);
    sim.start()?;
    soak("frames", 1_000_000, |_| play(&mut sim, &mut player))?;
    soak("reloads", 1_000, |edit| {
        sim.reload(&edited(edit)?)?;
        play(&mut sim, &mut player)
    })
}

fn soak(what: &str, count: u32, mut once: impl FnMut(u32) -> Result<()>) -> Result<()> {
    for done in 1..=count {
        once(done)?;
        if done == count / 100 || done % (count / 10) == 0 {
            let memory = memory_stats::memory_stats().context("this system does not tell its memory use")?;
            println!("{done:>9} {what}: {} KiB", memory.physical_mem >> 10);
        }
    }
    Ok(())
}

/// Each edit changes the code, and every other one adds or drops a field.
fn edited(edit: u32) -> Result<Program> {
    let field = if edit.is_multiple_of(2) { "" } else { "note: string" };
    let text = format!("{GAME}\nproperty Edited {{ {field} }}\nvar edit = 0\nhandler Edit {{ edit = {edit} }}");
    Ok(Program::from_source("twin_stick.ludic", &text)?)
}

/// One frame of a player who moves and fires at random, and starts again every minute.
fn play(sim: &mut Sim, player: &mut fastrand::Rng) -> Result<()> {
    sim.set_key(0, b"wasdijkl"[player.usize(..8)].into(), player.bool());
    sim.set_key(0, b'r'.into(), sim.frame() % 3600 == 0);
    sim.step()?;
    sim.take_output();
    Ok(())
}
