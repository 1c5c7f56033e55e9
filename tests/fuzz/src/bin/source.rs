//! The checker, the code generator and the runtime: source is refused with a message, or it runs.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use ludic::{Program, Sim};
use ludic_fuzz::{files, options, play, read, sow};

const EXTREMES: &str = "0 -1 1 2147483647 -2147483648 9223372036854775807 32767.9 -32768.0 0.00002 null none [] \"\"";

fuzz_target!(init: sow("source", seeds()), |bytes: &[u8]| {
    match Program::from_source("game.ludic", &String::from_utf8_lossy(bytes)) {
        Ok(program) => run(&program),
        Err(error) => drop(error.render(false)),
    }
});

// Changed bytes seldom parse, so most mutations swap one word for another.
fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut pieces: Vec<_> = bytes[..size].chunk_by(|a, b| in_word(a) && in_word(b)).collect();
    let words: Vec<_> = (0..pieces.len()).filter(|&at| in_word(&pieces[at][0])).collect();
    let (Some(&at), Some(&other), 1..) = (random.choice(&words), random.choice(&words), random.u8(..5)) else {
        return fuzzer_mutate(bytes, size, most);
    };
    let extreme = random.choice(EXTREMES.split(' ').collect::<Vec<_>>()).unwrap().as_bytes();
    pieces[at] = if pieces[at][0].is_ascii_digit() { extreme } else { pieces[other] };
    let mutated = pieces.concat();
    let size = mutated.len().min(most);
    bytes[..size].copy_from_slice(&mutated[..size]);
    size
});

/// Quick programs: a package takes far longer to check than what is mutated, and a limit takes long to reach.
fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let sources =
        files(&["ludic"]).into_iter().filter(|path| !path.iter().any(|part| part == "stdlib" || part == "limits"));
    sources.map(read).filter(|text| !String::from_utf8_lossy(text).contains("import \""))
}

fn run(program: &Program) {
    let new = || Sim::new(program, options());
    let Ok(mut sim) = new() else { return };
    match if program.ir().entry.is_some() { sim.run_entry() } else { sim.start() } {
        Ok(()) => play(&mut sim),
        Err(error) => drop(error.render(false)),
    }
    for test in 0..program.ir().tests.len() {
        if let Err(error) = new().and_then(|mut sim| sim.run_test(test)) {
            error.render(false);
        }
    }
}
