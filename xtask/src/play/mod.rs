//! `x play`: a game in a window, with hot reload, rewind and a panel that shows and edits one entity.

mod controls;
mod edit;
mod panel;
mod session;
mod watch;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ludic::{Settings, Sim};
use signal_hook::consts::TERM_SIGNALS;

use crate::record::Recording;
use crate::run::printed;
use crate::simulate::SimArgs;
use crate::slots::SaveFolder;
use crate::terminal::{self, Stream};
use crate::{compile, discover};
use controls::Controls;
use session::Session;
use watch::Watcher;
use window::Window;

#[derive(clap::Args)]
#[command(after_help = controls::help())]
pub struct Args {
    /// The game's main file
    file: PathBuf,
    /// Write a replay, with every edit and reload, and without what was rewound
    #[arg(long, value_name = "OUT")]
    record: Option<PathBuf>,
    /// Close the window after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<i32>,
    #[command(flatten)]
    sim: SimArgs,
}

const STEP: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// A game that falls further behind than this many steps slows down instead of catching up.
const MOST_BEHIND: u32 = 4;

pub fn run(args: &Args) -> Result<ExitCode> {
    let settings = Settings { trace: true, ..Settings::default() };
    let Some(program) = compile::program(&args.file, &settings)? else { return Ok(ExitCode::FAILURE) };
    ensure!(program.ir().entry.is_none(), "this program has an `entry`, which steps by itself; use `x run`");
    args.record.iter().try_for_each(|path| discover::refuse_source(&program, path))?;
    window::check_display()?;
    let failed = |error: ludic::RuntimeError| {
        terminal::report(&error.render(Stream::Err.has_color()));
        Ok(ExitCode::FAILURE)
    };
    let mut sim = match Sim::new(&program, args.sim.options()) {
        Ok(sim) => sim,
        Err(error) => return failed(error),
    };
    sim.stream_output(|output| printed(output).into_iter().for_each(terminal::say));
    sim.use_slots(SaveFolder::beside(&args.file));
    let recording = args.record.as_ref().map(|path| Recording::create(path, &mut sim)).transpose()?;
    let mut session = Session::start(sim, recording);
    let played = if session.failure.is_none() { play(args, &mut session) } else { Ok(()) };
    let ending = session.finish();
    played?;
    ending?.map_or_else(failed, |()| Ok(ExitCode::SUCCESS))
}

fn play(args: &Args, session: &mut Session) -> Result<()> {
    // The last seconds of a recording wait in memory for a rewind, so Ctrl-C has to end the game in good order.
    let interrupted = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register(signal, interrupted.clone())?;
    }
    let watcher = Watcher::start(&args.file, session.sim.program());
    let is_over = |session: &Session| session.sim.has_quit() || args.frames.is_some_and(|most| session.frame >= most);
    // A game often says how large its screen is only when it first draws.
    if !is_over(session) {
        session.step()?;
    }
    let mut controls = Controls::new(&args.file);
    let mut window = Window::open(&args.file, controls.natural_size(session))?;
    let mut due = Instant::now() + STEP;
    while window.is_open() && !controls.has_quit && !is_over(session) && !interrupted.load(Ordering::Relaxed) {
        watcher.take().into_iter().for_each(|change| session.reload(change));
        window.show(&controls.draw(session, window.size()))?;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        window.inputs().into_iter().for_each(|input| controls.take(input, session));
        for _ in 0..MOST_BEHIND {
            if due <= Instant::now() && !is_over(session) {
                controls.tick(session)?;
                due += STEP;
            }
        }
        due = due.max(Instant::now());
    }
    Ok(())
}
