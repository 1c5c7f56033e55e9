//! What the host APIs add to a frame, bulk reads, and the editor's wait for diagnostics.

use crate::Settings;
use crate::product::Product;
use crate::report;
use crate::skirmish::{self, Variant};
use crate::targets::{Goal, Target};
use crate::timing::{Samples, take_turns, timed};
use crate::tools::Desk;
use anyhow::{Result, ensure};
use std::ffi::{CString, c_char, c_void};
use std::hint::black_box;
use std::ptr::{null, null_mut};

const NPCS: u32 = 2_000;
/// The frames before these cover start-up and optimising.
const TIMED: std::ops::Range<u32> = 5_000..10_000;

type Side<'a> = &'a dyn Fn() -> Result<f64>;

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let (desk, source) = (Desk::new(settings)?, skirmish::source(NPCS, "Fsm", Variant::Scattered)?);
    desk.write_game("game.ludic", NPCS)?;
    let x = |frames| desk.x(&format!("run game.ludic --threads 1 --frames {frames}"));
    let mut sides: [Side; 3] =
        [&|| Ok(x(TIMED.end)? - x(TIMED.start)?), &|| through_rust(&source), &|| through_c(&source)];
    let times = take_turns(&mut sides, settings.rounds(), |side| side())?;
    let [command, rust, c] = [0, 1, 2].map(|side| Samples::from_iter(times[side].iter().copied()).median());
    let figures = [
        ("a frame through the Rust API / through `x run`", rust / command, 1.05),
        ("a frame through the C API / through `x run`", c / command, 1.05),
        ("copying a field of 10000 entities, µs", bulk_read()?, 20.0),
        ("diagnostics for a 5000-line game, ms", diagnostics(settings)?, 50.0),
    ];
    report::table(
        "Embedding and editing",
        &["work", "figure"],
        figures.map(|row| vec![row.0.into(), format!("{:.2}", row.1)]),
    );
    Ok(figures.map(|(name, figure, most)| Target::new(name, figure, Goal::AtMost(most))).into())
}

fn time_frames(mut step: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..TIMED.start).try_for_each(|_| step())?;
    Ok(timed(|| TIMED.into_iter().try_for_each(|_| step()))?.1)
}

fn through_rust(source: &str) -> Result<f64> {
    let mut product = Product::start("game.ludic", source, 1)?;
    time_frames(|| product.step())
}

/// It goes through the exported symbols, as a C program would.
fn through_c(source: &str) -> Result<f64> {
    use ludic_c as _;
    type Handle = *mut c_void;
    unsafe extern "C" {
        fn ludic_program_from_source(
            name: *const c_char,
            text: *const c_char,
            events: *const c_void,
            count: usize,
            out: &mut Handle,
        ) -> Handle;
        fn ludic_sim_new(program: Handle, options: &[usize; 4], out: &mut Handle) -> Handle;
        fn ludic_sim_start(sim: Handle) -> Handle;
        fn ludic_sim_step(sim: Handle) -> Handle;
        fn ludic_sim_free(sim: Handle);
        fn ludic_program_free(program: Handle);
    }
    let check = |error: Handle| -> Result<()> {
        ensure!(error.is_null(), "the C API gave an error");
        Ok(())
    };
    let (text, one_thread, mut program, mut sim) = (CString::new(source)?, [0, 1, 0, 0], null_mut(), null_mut());
    // SAFETY: the arguments are as `ludic.h` asks, and each handle is used only after the call that made it succeeded.
    unsafe {
        check(ludic_program_from_source(c"game.ludic".as_ptr(), text.as_ptr(), null(), 0, &mut program))?;
        check(ludic_sim_new(program, &one_thread, &mut sim))?;
        check(ludic_sim_start(sim))?;
        let time = time_frames(|| check(ludic_sim_step(sim)));
        ludic_sim_free(sim);
        ludic_program_free(program);
        time
    }
}

fn bulk_read() -> Result<f64> {
    let mut product = Product::start("game.ludic", &skirmish::source(10_000, "Fsm", Variant::Settled)?, 1)?;
    let mut copy = Vec::new();
    let mut read = || {
        product.step()?;
        Ok(timed(|| product.column("Position", "x").map(|column| column.clone_into(black_box(&mut copy))))?.1)
    };
    Ok(1e3 * (0..100).map(|_| read()).collect::<Result<Samples>>()?.median())
}

/// The work that `x lsp` does after each keystroke, on a game that imports the standard packages.
fn diagnostics(settings: &Settings) -> Result<f64> {
    let source = format!("import \"ludic.npcai\"\nimport \"ludic.shooter\"\n{}", crate::growth::source_of(5_000));
    let files = ludic::Bundle { files: [("game.ludic".into(), source.into_bytes())].into() };
    let analyse = |_| {
        let (analysis, time) = timed(|| Ok(ludic::compiler::analyse("game.ludic", &files, None)))?;
        ensure!(analysis.diagnostics.is_empty(), "{:?}", analysis.diagnostics);
        Ok(time)
    };
    Ok((0..3 * settings.rounds()).map(analyse).collect::<Result<Samples>>()?.median())
}
