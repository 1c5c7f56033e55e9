//! Making and stepping a sim.

use std::collections::VecDeque;
use std::ffi::{c_char, c_void};

use ludic::{Externs, Options, Output, Sim, Value};

use crate::arguments::{array, given, optional_text, place, text};
use crate::error::{Done, LudicError, guard};
use crate::output::LudicDraw;
use crate::program::LudicProgram;
use crate::value::{LudicNamed, LudicValue, Texts};

/// One running game.
pub struct LudicSim {
    pub(crate) sim: Sim,
    pub(crate) outputs: VecDeque<Output>,
    pub(crate) lent: Lent,
    pub(crate) entities: Vec<i32>,
}

/// What the last call handed out.
#[derive(Default)]
pub struct Lent {
    pub texts: Texts,
    pub fields: Vec<LudicNamed>,
    pub draws: Vec<LudicDraw>,
    pub bytes: Vec<u8>,
}

/// One of the game's `extern` functions.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LudicExtern {
    pub name: *const c_char,
    /// Writes `result` and returns NULL, or returns why it failed. Either text is copied at once.
    pub call: Option<
        unsafe extern "C" fn(
            data: *mut c_void,
            args: *const LudicValue,
            count: usize,
            result: *mut LudicValue,
        ) -> *const c_char,
    >,
    pub data: *mut c_void,
}

// SAFETY: the function is only called from inside a call on its sim, on that caller's thread.
unsafe impl Send for LudicExtern {}

/// All zeros is a good default.
#[repr(C)]
pub struct LudicOptions {
    pub seed: u64,
    /// 0 is one for each core. It never changes a result.
    pub threads: usize,
    pub externs: *const LudicExtern,
    pub extern_count: usize,
}

/// `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_new(
    program: Option<&LudicProgram>,
    options: Option<&LudicOptions>,
    sim: *mut *mut LudicSim,
) -> Option<Box<LudicError>> {
    guard(|| {
        let (out, mut externs) = (place(sim, "sim")?, Externs::default());
        for &function in
            options.map_or(Ok(&[][..]), |options| array(options.externs, options.extern_count, "externs"))?
        {
            given(function.call, "call")?;
            externs = externs.with(text(function.name, "name")?, move |args| {
                function.answer(args).unwrap_or_else(|error| Err(error.into_message()))
            });
        }
        let options = options.map(|given| Options { seed: given.seed, threads: given.threads, ..Options::default() });
        let sim = Sim::with_externs(&given(program, "program")?.0, options.unwrap_or_default(), externs)?;
        out.write(Box::into_raw(Box::new(LudicSim {
            sim,
            outputs: VecDeque::new(),
            lent: Lent::default(),
            entities: Vec::new(),
        })));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_free(_sim: Option<Box<LudicSim>>) {}

/// Runs the initialisers, `@OnLoad` and phase `Start`.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_start(sim: Option<&mut LudicSim>) -> Option<Box<LudicError>> {
    with(sim, |sim| Ok(sim.sim.start()?))
}

/// Runs one frame.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_step(sim: Option<&mut LudicSim>) -> Option<Box<LudicError>> {
    with(sim, |sim| Ok(sim.sim.step()?))
}

/// Runs the `@OnQuit` handlers.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_finish(sim: Option<&mut LudicSim>) -> Option<Box<LudicError>> {
    with(sim, |sim| Ok(sim.sim.finish()?))
}

/// The number of the frame that runs next.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_frame(sim: Option<&LudicSim>) -> i32 {
    sim.map_or(0, |sim| sim.sim.frame())
}

#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_has_quit(sim: Option<&LudicSim>) -> bool {
    sim.is_none_or(|sim| sim.sim.has_quit())
}

/// `key` is one of the game's `Key.*` numbers; a letter is its lower-case character.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_set_key(sim: Option<&mut LudicSim>, player: usize, key: i32, down: bool) {
    sim.into_iter().for_each(|sim| sim.sim.set_key(player, key, down));
}

/// In world pixels.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_set_pointer(sim: Option<&mut LudicSim>, player: usize, x: i32, y: i32) {
    sim.into_iter().for_each(|sim| sim.sim.set_pointer(player, x, y));
}

/// Runs the body of a function on a sim. What the last one lent may be among its arguments, so it lasts until the end.
pub fn with(sim: Option<&mut LudicSim>, work: impl FnOnce(&mut LudicSim) -> Done) -> Option<Box<LudicError>> {
    guard(|| {
        let sim = given(sim, "sim")?;
        let _still_readable = std::mem::take(&mut sim.lent);
        work(sim)
    })
}

impl LudicExtern {
    fn answer(&self, args: &[Value]) -> Done<Result<Value, String>> {
        let (mut texts, mut result) = (Texts::default(), LudicValue::VOID);
        let args: Vec<_> = args.iter().map(|arg| texts.lend(arg)).collect();
        // SAFETY: the host gave this function and its data to be called like this.
        let failure = unsafe { given(self.call, "call")?(self.data, args.as_ptr(), args.len(), &mut result) };
        optional_text(failure, "the failure")?.map_or_else(|| result.read().map(Ok), |cause| Ok(Err(cause.into())))
    }
}
