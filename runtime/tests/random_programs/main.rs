//! However a random game is compiled and run, it gives the same checksums, or the same error.

mod generate;

use ludic::{Bundle, Options, Program, RuntimeError, Settings, Sim, simd_levels};

const FRAMES: usize = 6;

/// Each frame's checksum, and then the error that ended the run.
type History = (Vec<i64>, Option<String>);

/// `LUDIC_SEEDS` runs more games than a quick test can.
fn games(count: usize, share: u64) -> impl Iterator<Item = (u64, String)> {
    let seeds = std::env::var("LUDIC_SEEDS").map_or(24, |seeds| seeds.parse().unwrap());
    (0..seeds / share).map(move |seed| (seed, generate::game(&mut fastrand::Rng::with_seed(seed), count)))
}

fn compile(text: &str, optimise: bool) -> Program {
    let bundle = Bundle { files: [("game.ludic".to_owned(), text.into())].into() };
    let program = Program::compile("game.ludic", &bundle, &Settings { optimise, ..Settings::default() }).unwrap();
    program.warm_up();
    program
}

fn history(program: &Program, threads: usize, step: impl FnMut(&mut Sim) -> Result<(), RuntimeError>) -> History {
    history_with(program, Options { threads, ..Options::default() }, step)
}

fn history_with(
    program: &Program,
    options: Options,
    mut step: impl FnMut(&mut Sim) -> Result<(), RuntimeError>,
) -> History {
    let mut sim = Sim::new(program, options).unwrap();
    sim.start().unwrap();
    let mut checksums = Vec::new();
    let ended = (0..FRAMES).try_for_each(|_| step(&mut sim).map(|()| checksums.push(sim.checksum())));
    (checksums, ended.err().map(|error| error.to_string()))
}

#[test]
fn optimised_code_agrees_with_plain_code() {
    let (mut finished, mut failed) = (0, 0);
    for (seed, text) in games(1100, 1) {
        let [plain, optimised] = [false, true].map(|optimise| history(&compile(&text, optimise), 1, Sim::step));
        assert_eq!(plain, optimised, "seed {seed}:\n{text}");
        *if plain.1.is_some() { &mut failed } else { &mut finished } += 1;
    }
    assert!(finished >= 4 && failed >= 4, "{finished} games finished and {failed} failed; both must be tried");
}

#[test]
fn every_instruction_set_gives_the_same_results_in_the_same_steps() {
    for (seed, text) in games(1100, 1) {
        let program = compile(&text, true);
        let run = |simd| {
            let mut steps = Vec::new();
            let step = |sim: &mut Sim| sim.step().map(|()| steps.push(sim.steps()));
            (history_with(&program, Options { threads: 1, simd, ..Options::default() }, step), steps)
        };
        let (levels, narrowest) = (simd_levels(), run(simd_levels()[0]));
        levels[1..].iter().for_each(|&simd| assert_eq!(narrowest, run(simd), "{simd}, seed {seed}:\n{text}"));
    }
}

#[test]
fn every_instruction_set_runs_out_of_steps_at_the_same_entity() {
    let (heavy, never) = ("x = x * 3 + 1\n".repeat(150), "g = g * 3 + 1\n".repeat(75));
    let text = format!(
        "property P {{ n: int }}\nvar g = 0\nvar never = false\nfunction heavy(x: int) -> int {{\n{heavy}return x\n}}
        handler Fill phase Start {{ for i in 0 .. 256 {{ spawn {{ P {{ }} }} }} }}
        handler Spend {{
          for i in 0 .. 17_582_088 {{ if never {{\n{never}}} }}
          @Parallel for (p) in query [P] {{ p.n = heavy(p.n) }}
        }}"
    );
    let program = compile(&text, true);
    let error = |simd| history_with(&program, Options { simd, ..Options::default() }, Sim::step).1.unwrap();
    let errors: Vec<_> = simd_levels().into_iter().map(error).collect();
    assert!(errors.iter().all(|error| error.contains("in heavy") && *error == errors[0]), "{errors:#?}");
}

#[test]
fn many_threads_agree_with_one() {
    for (seed, text) in games(40_000, 12) {
        let program = compile(&text, true);
        assert_eq!(history(&program, 1, Sim::step), history(&program, 3, Sim::step), "seed {seed}:\n{text}");
    }
}

#[test]
fn rolling_back_agrees_with_running_straight() {
    for (seed, text) in games(600, 4) {
        let program = compile(&text, true);
        let detour = |sim: &mut Sim| {
            let before = sim.snapshot();
            let _ = (0..3).try_for_each(|_| sim.step());
            sim.restore(&before);
            sim.step()
        };
        assert_eq!(history(&program, 1, Sim::step), history(&program, 1, detour), "seed {seed}:\n{text}");
    }
}
