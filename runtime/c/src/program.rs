//! Compiling.

use std::ffi::c_char;

use ludic::{Program, Settings};

use crate::arguments::{array, given, place, text};
use crate::error::{Done, LudicError, guard};

/// A compiled game. Any number of sims can run it, on any threads, and it may be freed before them.
pub struct LudicProgram(pub(crate) Program);

/// Compiles a game from its main file. `events` names those that `ludic_sim_next_output` should hand over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_program_load(
    path: *const c_char,
    events: *const *const c_char,
    event_count: usize,
    program: *mut *mut LudicProgram,
) -> Option<Box<LudicError>> {
    guard(|| hand_over(Program::load_with(text(path, "path")?, &settings(events, event_count)?)?, program))
}

/// Compiles a game of one file, which may import the standard packages. Messages call it `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_program_from_source(
    name: *const c_char,
    source: *const c_char,
    events: *const *const c_char,
    event_count: usize,
    program: *mut *mut LudicProgram,
) -> Option<Box<LudicError>> {
    guard(|| {
        hand_over(
            Program::from_source_with(text(name, "name")?, text(source, "source")?, &settings(events, event_count)?)?,
            program,
        )
    })
}

/// Optimises, now, all the code that a frame could call. Otherwise another thread does that as the game runs.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_program_warm_up(program: Option<&LudicProgram>) -> Option<Box<LudicError>> {
    guard(|| given(program, "program").map(|program| program.0.warm_up()))
}

#[unsafe(no_mangle)]
pub extern "C" fn ludic_program_free(_program: Option<Box<LudicProgram>>) {}

fn settings(events: *const *const c_char, count: usize) -> Done<Settings> {
    let events = array(events, count, "events")?.iter().map(|&name| text(name, "events").map(str::to_owned));
    Ok(Settings { events: events.collect::<Done<_>>()?, ..Settings::default() })
}

fn hand_over(program: Program, out: *mut *mut LudicProgram) -> Done {
    place(out, "program")?.write(Box::into_raw(Box::new(LudicProgram(program))));
    Ok(())
}
