//! Saves: one is refused with a message, or its world can be shown and played. The first byte chooses the game.
#![no_main]

use std::sync::LazyLock;

use ludic::{Drops, Program, Sim};
use ludic_fuzz::plain::{unwrap_save, wrap_save};
use ludic_fuzz::{keeper, options, play, repository, sow};

static GAMES: LazyLock<[Program; 2]> =
    LazyLock::new(|| [keeper(), Program::load(repository().join("examples/twin_stick/twin_stick.ludic")).unwrap()]);

libfuzzer_sys::fuzz_target!(init: sow("save", seeds()), |bytes: &[u8]| {
    let Some((&game, plain)) = bytes.split_first() else { return };
    let mut sim = Sim::new(&GAMES[usize::from(game) % GAMES.len()], options()).unwrap();
    assert!(sim.load(plain, Drops::Allow).is_err(), "a save needs its container");
    match sim.load(&wrap_save(plain), Drops::Allow) {
        Ok(_) => play(&mut sim),
        Err(error) => drop(error.to_string()),
    }
});

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (game, program) in (0..).zip(&*GAMES) {
        let mut sim = Sim::new(program, options()).unwrap();
        sim.start().unwrap();
        for frames in [0, 2, 8, 100] {
            (0..frames).try_for_each(|_| sim.step()).unwrap();
            seeds.push([vec![game], unwrap_save(&sim.save().unwrap())].concat());
        }
    }
    seeds
}
