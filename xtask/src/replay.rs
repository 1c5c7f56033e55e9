//! `x replay`: re-simulates a recording and verifies every frame, or tries its inputs on other source.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use ludic::{Ending, Options, RuntimeError, Settings};
use ludic_replay::{Error, Player, Replay, check_program};
use serde_json::json;

use crate::diff::{Listing, Verdict};
use crate::run::printed;
use crate::simulate::EngineArgs;
use crate::terminal::{self, Progress, Stream, count};
use crate::{Fault, compile, disk, json};

#[derive(clap::Args)]
pub struct Args {
    /// A file made by `--record`
    replay: PathBuf,
    /// Give the recorded inputs to this source, and show where it first does something else
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Show what the game prints
    #[arg(long, conflicts_with_all = ["program", "json"])]
    print: bool,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    listing: Listing,
}

/// Reads and checks a replay, with a note if it was cut short.
pub fn open(path: &Path) -> Result<Replay> {
    let replay = read(path)?;
    if replay.is_cut_short() {
        let frames = count(replay.frames().len(), "frame");
        terminal::note(format_args!("`{}` was cut short; it plays for {frames}", path.display()));
    }
    Ok(replay)
}

pub fn read(path: &Path) -> Result<Replay> {
    Replay::read(disk::open_file(path)?).with_context(|| format!("cannot read `{}`", path.display()))
}

/// The same replay, with a progress bar that follows its players and goes once they and it are dropped.
pub fn with_progress(replay: Replay) -> Replay {
    let progress = Progress::new(replay.frames().len(), "frames");
    replay.watched(move |position| progress.go_to(position))
}

/// Why a replay does not play, with the exit code that suits it.
pub fn unplayable(path: &Path, error: Error) -> anyhow::Error {
    let message = format!("cannot play `{}`: {error}", path.display());
    match error {
        Error::Format(_) | Error::Io(_) | Error::NoSuchFrame { .. } => anyhow::Error::msg(message),
        _ => Fault(message).into(),
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (replay, options) = (open(&args.replay)?, args.engine.options());
    let Some(path) = &args.program else { return verify(args, &replay, options) };
    let Some(program) = compile::program(path, &Settings::default())? else { return Ok(ExitCode::FAILURE) };
    let comparison = check_program(&with_progress(replay), &program, &options);
    let comparison = comparison.map_err(|error| unplayable(&args.replay, error))?;
    Ok(Verdict { names: [&args.replay, path], comparison }.print(&args.listing))
}

fn verify(args: &Args, replay: &Replay, options: Options) -> Result<ExitCode> {
    let (player, error) = play(args, replay, options).map_err(|error| unplayable(&args.replay, error))?;
    let frames = replay.frames().len();
    if player.checks_only_keyframes() {
        let release = replay.release();
        terminal::note(format_args!("another build of Ludic ({release}) recorded it, so only keyframes were checked"));
    }
    let checksum = match replay.ending() {
        Some(Ending::Done { checksum, .. }) => Some(checksum.to_string()),
        _ => None,
    };
    if args.listing.json {
        terminal::try_say(json!({
            "frames": frames,
            "checksum": checksum,
            "cut_short": replay.is_cut_short(),
            "only_keyframes": player.checks_only_keyframes(),
            "errors": error.iter().map(json::runtime_error).collect::<Vec<_>>(),
        }));
    } else {
        error.iter().for_each(|error| terminal::report(&error.render(Stream::Err.has_color())));
        let ending = checksum.map_or("it ends in the recorded error".into(), |it| format!("the last checksum is {it}"));
        terminal::try_say(format_args!("verified {}; {ending}", count(frames, "frame")));
    }
    Ok(terminal::exit_code(error.is_none()))
}

/// Gives the error that the last step ended in.
fn play(args: &Args, replay: &Replay, options: Options) -> Result<(Player, Option<RuntimeError>), Error> {
    let (mut player, mut error) = (Player::new(replay, &Settings::default(), options)?, None);
    let progress = Progress::new(replay.frames().len(), "frames");
    while let Some(played) = player.step()? {
        let output = player.sim_mut().take_output().into_iter().filter_map(printed);
        output.filter(|_| args.print).for_each(terminal::say);
        error = played.error;
        progress.advance();
    }
    Ok((player, error))
}
