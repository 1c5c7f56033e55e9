//! Replays: one is refused with a message, or can be played, sought and compared with where it began.
#![no_main]

use ludic::{Drops, Part, Program, Settings, Sim};
use ludic_fuzz::plain::{unwrap_replay, wrap_replay};
use ludic_fuzz::{options, read, sow};
use ludic_replay::{Error, Player, Recorder, Replay, differences};

/// Short, so that most mutations land in the steps and not in the source.
const GAME: &str = "property P { n: int, s: string, l: []int }\nmodel M { P }\nevent E { n: int }\nvar g = 0\n\
                    extern function f(n: int) -> int { return n }\n@On(E) handler A { g += f(n) }\n\
                    handler B { for (p) in query [P] { p.s += `{p.n}` } }";

libfuzzer_sys::fuzz_target!(init: sow("replay", seeds()), |plain: &[u8]| {
    if let Err(error) = Replay::from_bytes(wrap_replay(plain)).map_err(Error::from).and_then(|it| play(&it)) {
        drop(error.to_string());
    }
});

fn play(replay: &Replay) -> Result<(), Error> {
    let mut player = Player::new(replay, &Settings::default(), options())?;
    let first = player.sim().image();
    // A mutation changes the checksums, and what follows a wrong one is worth playing too.
    for _ in 0..20 {
        if let Ok(None) = player.step().map_err(|error| error.to_string()) {
            break;
        }
    }
    for frame in [replay.frames().start, replay.frames().end] {
        player.seek(frame)?;
        differences(&first, &player.sim().image());
    }
    Ok(())
}

fn seeds() -> [Vec<u8>; 2] {
    [unwrap_replay(&read("tests/formats/version1.replay")), unwrap_replay(&host_actions().unwrap())]
}

/// A recording of a host that acts on the world.
fn host_actions() -> anyhow::Result<Vec<u8>> {
    let program = Program::from_source("game.ludic", GAME)?;
    let mut sim = Sim::new(&program, options())?;
    let mut recorder = Recorder::new(Vec::new(), &mut sim)?;
    sim.start()?;
    let empty = sim.save()?;
    let entity = sim.spawn(Some("M"), &[Part::new("P").with("s", "a")])?;
    sim.detach(entity, "P")?;
    sim.attach(entity, &Part::new("P").with("n", 1))?;
    let field = sim.field("P", "n")?;
    sim.set(entity, field, 2)?;
    sim.write_column(field, &[3])?;
    sim.set_global("g", 4)?;
    sim.send("E", &[("n", 5.into())])?;
    sim.set_key(0, 32, true);
    sim.set_pointer(1, 2, 3);
    sim.step()?;
    recorder.write(&mut sim)?;
    sim.despawn(entity)?;
    sim.load(&empty, Drops::Refuse)?;
    sim.reload(&program)?;
    sim.step()?;
    Ok(recorder.finish(&mut sim)?)
}
