//! `x synctest`: runs each frame straight, after a rollback, from a save and at another thread count, and compares.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::ValueEnum;
use ludic::{MemorySlots, Program, Settings, Sim};
use ludic_replay::{Desync, Error, SyncTest, Trial};
use serde_json::json;

use crate::diff::{Listing, difference_json};
use crate::keys::InputFile;
use crate::simulate::{self, SimArgs};
use crate::terminal::{self, Progress, Stream, count};
use crate::{Fault, compile, json};

#[derive(clap::Args)]
pub struct Args {
    /// The game's main file
    file: PathBuf,
    /// Stop after this many frames, unless the game quits first
    #[arg(long, value_name = "N", default_value_t = 600)]
    frames: usize,
    /// A text file of key presses by frame
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    #[command(flatten)]
    sim: SimArgs,
    /// Give one way of running a stray key press, half-way through, to see the test fail
    #[arg(long, value_name = "WAY")]
    plant_fault: Option<Way>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(Clone, Copy, ValueEnum)]
enum Way {
    Rollback,
    Save,
    Threads,
}

/// Why the test stopped early.
enum Stop {
    Desync(Desync),
    Error(Error),
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let Some(program) = compile::program(&args.file, &Settings::default())? else { return Ok(ExitCode::FAILURE) };
    let input = InputFile::read(args.input.as_deref(), &program)?;
    let mut frames = 0;
    let (desync, error) = match test(args, &program, &input, &mut frames) {
        Ok(()) if args.plant_fault.is_some() && frames <= args.frames / 2 => {
            bail!("the game ended before the fault on frame {}; lower `--frames`", args.frames / 2)
        }
        Ok(()) => (None, None),
        Err(Stop::Desync(desync)) => (Some(desync), None),
        Err(Stop::Error(Error::Runtime(error))) => (None, Some(error)),
        Err(Stop::Error(error)) => return Err(Fault(error.to_string()).into()),
    };
    if args.listing.json {
        terminal::try_say(json!({
            "frames": frames,
            "desync": desync.as_ref().map(|desync| json!({
                "way": format!("{:?}", desync.trial).to_lowercase(),
                "frame": desync.at.frame(),
                "differences": desync.differences.iter().map(difference_json).collect::<Vec<_>>(),
            })),
            "errors": error.iter().map(json::runtime_error).collect::<Vec<_>>(),
        }));
    } else if let Some(Desync { trial, at, differences }) = &desync {
        let table = args.listing.table(differences, ["straight", &trial.to_string()]).join("\n");
        terminal::try_say(format_args!("The game is out of sync {at}, {trial}:\n{table}"));
    } else if let Some(error) = &error {
        terminal::report(&error.render(Stream::Err.has_color()));
    } else {
        let what = if program.ir().entry.is_some() { "`entry`, run whole,".into() } else { count(frames, "frame") };
        terminal::try_say(format_args!("{what} in sync: after rollbacks, through saves and at another thread count"));
    }
    Ok(terminal::exit_code(desync.is_none() && error.is_none()))
}

fn test(args: &Args, program: &Program, input: &InputFile, frames: &mut usize) -> Result<(), Stop> {
    let mut options = args.sim.options();
    options.threads = args.sim.engine.threads.unwrap_or(1);
    let mut sim = Sim::new(program, options.clone()).map_err(Error::from)?;
    sim.use_slots(MemorySlots::default());
    let mut test = SyncTest::new(&mut sim, options)?;
    if let Some(way) = args.plant_fault {
        test.plant_fault([Trial::Rollback, Trial::Save, Trial::Threads][way as usize], (args.frames / 2) as i32);
    }
    let progress = Progress::new(args.frames, "frames");
    let mut outcome = simulate::boot(&mut sim);
    loop {
        sim.take_output();
        test.check(&mut sim)?.map_or(Ok(()), |desync| Err(Stop::Desync(desync)))?;
        outcome.map_err(Error::from)?;
        if *frames == args.frames || !simulate::goes_on(&sim) {
            return Ok(());
        }
        input.feed(*frames as i32, &mut sim);
        (outcome, *frames) = (sim.step(), *frames + 1);
        progress.advance();
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
