//! What the host APIs add to a frame, bulk reads, and the editor's wait for diagnostics.

use crate::product::Product;
use crate::report;
use crate::skirmish::{self, Variant};
use crate::targets::{Goal, Target};
use crate::timing::{Samples, take_turns, timed};
use crate::tools::Desk;
use crate::{Settings, editor};
use anyhow::{Result, ensure};
use std::ffi::{CString, c_char, c_void};
use std::hint::black_box;
use std::ptr::{null, null_mut};

const NPCS: u32 = 2_000;
/// The frames before these cover start-up and optimising.
const TIMED: std::ops::Range<u32> = 5_000..10_000;

type Side<'a> = &'a dyn Fn() -> Result<f64>;

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let (desk, mut figures) = (Desk::new(settings)?, Vec::new());
    if settings.includes("a frame through the APIs") {
        let [command, rust, c] = frames(settings, &desk)?;
        figures.push(("a frame through the Rust API / through `x run`", rust / command, Some(1.05)));
        figures.push(("a frame through the C API / through `x run`", c / command, Some(1.05)));
    }
    if settings.includes("copying a field") {
        figures.push(("copying a field of 10000 entities, µs", bulk_read()?, Some(20.0)));
    }
    if settings.includes("diagnostics") {
        let [opening, typing] = editor::waits(&desk, 5 * settings.rounds())?;
        figures.push(("diagnostics on opening a 5000-line game, ms", opening, None));
        figures.push(("diagnostics after a keystroke in it, ms", typing, Some(50.0)));
    }
    let lines = figures.iter().map(|row| vec![row.0.into(), format!("{:.2}", row.1)]);
    report::table("Embedding and editing", &["work", "figure"], lines);
    let target = |(name, figure, most): (&str, f64, Option<f64>)| Some(Target::new(name, figure, Goal::AtMost(most?)));
    Ok(figures.into_iter().filter_map(target).collect())
}

/// The time of the same frames through `x run`, Rust and C.
fn frames(settings: &Settings, desk: &Desk) -> Result<[f64; 3]> {
    let source = skirmish::source(NPCS, "Fsm", Variant::Scattered)?;
    desk.write_game("game.ludic", NPCS)?;
    let x = |frames| desk.x(&format!("run game.ludic --threads 1 --frames {frames}"));
    let mut sides: [Side; 3] =
        [&|| Ok(x(TIMED.end)? - x(TIMED.start)?), &|| through_rust(&source), &|| through_c(&source)];
    let times = take_turns(&mut sides, settings.rounds(), |side| side())?;
    Ok([0, 1, 2].map(|side| Samples::from_iter(times[side].iter().copied()).median()))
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
