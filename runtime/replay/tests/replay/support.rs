//! Small games, and short ways to run and record them.

use ludic::{Options, Output, Program, Settings, Sim};
use ludic_replay::{Player, Recorder, Replay};

/// A little of every kind of state.
pub const ZOO: &str = include_str!("zoo.ludic");
pub const FIGHT: &str = include_str!("fight.ludic");

pub fn compile(source: &str) -> Program {
    Program::from_source("game.ludic", source).unwrap()
}

pub fn options() -> Options {
    Options { seed: 7, threads: 1, ..Options::default() }
}

pub fn unstarted(program: &Program) -> Sim {
    Sim::new(program, options()).unwrap()
}

pub fn after(program: &Program, frames: usize) -> Sim {
    let mut sim = unstarted(program);
    sim.start().unwrap();
    (0..frames).for_each(|_| sim.step().unwrap());
    sim.take_output();
    sim
}

/// What one more frame prints.
pub fn printed(sim: &mut Sim) -> Vec<String> {
    sim.step().unwrap();
    let text = |output| if let Output::Print { text, .. } = output { Some(text) } else { None };
    sim.take_output().into_iter().filter_map(text).collect()
}

/// `host` acts before each frame. A runtime error ends the recording.
pub fn record_with(program: &Program, frames: i32, mut host: impl FnMut(i32, &mut Sim)) -> Vec<u8> {
    let mut sim = unstarted(program);
    let mut recorder = Recorder::new(Vec::new(), &mut sim).unwrap();
    let _ = sim.start().and_then(|()| {
        (0..frames).try_for_each(|frame| {
            recorder.write(&mut sim).unwrap();
            host(frame, &mut sim);
            sim.step()
        })
    });
    recorder.finish(&mut sim).unwrap()
}

pub fn record(program: &Program, frames: i32) -> Replay {
    Replay::from_bytes(record_with(program, frames, |_, _| {})).unwrap()
}

pub fn player(replay: &Replay) -> Player {
    Player::new(replay, &Settings::default(), options()).unwrap()
}

/// A player that has verified every step.
pub fn verified(replay: &Replay) -> Player {
    let mut player = player(replay);
    while player.step().unwrap().is_some() {}
    player
}

/// `source` with one piece swapped, which must be there.
pub fn edited(source: &str, old: &str, new: &str) -> String {
    assert!(source.contains(old), "there is no {old:?}");
    source.replacen(old, new, 1)
}
