//! The flags that set up a simulation, and the loop that plays a whole program.

use clap::builder::RangedU64ValueParser;
use ludic::{Options, Program, RuntimeError, Sim, SimdLevel};

/// How long a program that never quits is run, unless the user says otherwise: one minute of game time.
pub const DEFAULT_FRAMES: usize = 3600;

const MAX_THREADS: u64 = 1024;

#[derive(clap::Args, Clone, Copy)]
pub struct SimArgs {
    /// The seed of the game's random numbers
    #[arg(long, value_name = "S", default_value_t = Options::default().seed)]
    pub seed: u64,
    /// Threads for the game's parallel loops, or 0 for one on each core. It never changes a result
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(..=MAX_THREADS))]
    pub threads: Option<usize>,
    /// The instruction set of the spatial kernels. It never changes a result
    #[arg(long, value_name = "LEVEL", hide = true)]
    pub simd: Option<SimdLevel>,
}

impl SimArgs {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.seed, options.threads, options.simd) =
            (self.seed, self.threads.unwrap_or(options.threads), self.simd.unwrap_or_default());
        options
    }
}

/// Runs `entry`, or else the frame loop until `quit()` or for `frames` frames. It leaves `@OnQuit` to the caller.
pub fn play(
    program: &Program,
    sim: &mut Sim,
    frames: usize,
    mut after_frame: impl FnMut(&mut Sim),
) -> Result<(), RuntimeError> {
    if program.ir().entry.is_some() {
        return sim.run_entry();
    }
    sim.start()?;
    for _ in 0..frames {
        if sim.has_quit() {
            break;
        }
        sim.step()?;
        after_frame(sim);
    }
    Ok(())
}
