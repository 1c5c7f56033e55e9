//! The flags that set up a simulation, and the loop that plays a whole program.

use clap::builder::RangedU64ValueParser;
use ludic::{Options, RuntimeError, Sim, SimdLevel};

/// How long a program that never quits is run, unless the user says otherwise: one minute of game time.
pub const DEFAULT_FRAMES: usize = 3600;

const MAX_THREADS: u64 = 1024;

#[derive(clap::Args, Clone, Copy)]
pub struct SimArgs {
    /// The seed of the game's random numbers
    #[arg(long, value_name = "S", default_value_t = Options::default().seed)]
    pub seed: u64,
    #[command(flatten)]
    pub engine: EngineArgs,
}

/// The flags that never change a result.
#[derive(clap::Args, Clone, Copy)]
pub struct EngineArgs {
    /// Threads for the game's parallel loops, or 0 for one on each core. It never changes a result
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(..=MAX_THREADS))]
    pub threads: Option<usize>,
    /// The instruction set of the spatial kernels. It never changes a result
    #[arg(long, value_name = "LEVEL", hide = true)]
    pub simd: Option<SimdLevel>,
}

impl SimArgs {
    pub fn options(&self) -> Options {
        let mut options = self.engine.options();
        options.seed = self.seed;
        options
    }
}

impl EngineArgs {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.threads, options.simd) = (self.threads.unwrap_or(options.threads), self.simd.unwrap_or_default());
        options
    }
}

/// Runs `entry`, or else the frame loop until `quit()` or for `frames` frames. It leaves `@OnQuit` to the caller.
pub fn play(sim: &mut Sim, frames: usize) -> Result<(), RuntimeError> {
    boot(sim)?;
    (0..frames).try_for_each(|_| if goes_on(sim) { sim.step() } else { Ok(()) })
}

/// Runs the whole of `entry` if there is one, and else everything up to the first frame.
pub fn boot(sim: &mut Sim) -> Result<(), RuntimeError> {
    if sim.program().ir().entry.is_some() { sim.run_entry() } else { sim.start() }
}

/// Whether the frame loop has another frame to run.
pub fn goes_on(sim: &Sim) -> bool {
    sim.program().ir().entry.is_none() && !sim.has_quit()
}
