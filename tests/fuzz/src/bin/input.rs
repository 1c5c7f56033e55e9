//! Input files: one is refused with a message, or a game takes all that it lists.
#![no_main]

// `x` is not a library, so its modules are built here.
#[allow(dead_code)]
#[path = "../../../../xtask/src/disk.rs"]
mod disk;
#[path = "../../../../xtask/src/keys.rs"]
mod keys;

use std::sync::LazyLock;

use ludic::{Program, Sim};
use ludic_fuzz::{files, keeper, options, read, sow};

static GAME: LazyLock<Program> = LazyLock::new(keeper);

libfuzzer_sys::fuzz_target!(init: sow("input", seeds()), |bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(input) = keys::InputFile::read(Some(file.path()), &GAME) {
        let mut sim = Sim::new(&GAME, options()).unwrap();
        sim.start().unwrap();
        (0..1000).for_each(|frame| input.feed(frame, &mut sim));
        ludic_fuzz::play(&mut sim);
    }
});

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    files(&["input"]).into_iter().map(read).chain([b"0: tap 'w' player 1\n1 point -5 70 player 2\n2 up 300".to_vec()])
}
