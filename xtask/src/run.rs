//! `x run`: plays a game without a window.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use ludic::{Output, Program, RuntimeError, Settings, Sim};
use serde_json::json;

use crate::profile::Profile;
use crate::render::PngArgs;
use crate::run_files::RunFiles;
use crate::simulate::{DEFAULT_FRAMES, SimArgs};
use crate::terminal::{self, Progress, Stream};
use crate::{compile, json};

#[derive(clap::Args)]
pub struct Args {
    /// The game's main file
    file: PathBuf,
    /// Stop after this many frames, unless the game quits first [default: 3600]
    #[arg(long, value_name = "N")]
    frames: Option<usize>,
    #[command(flatten)]
    sim: SimArgs,
    #[command(flatten)]
    files: RunFiles,
    #[command(flatten)]
    picture: PngArgs,
    /// Print the final checksum as the last line
    #[arg(long)]
    checksum: bool,
    /// Print the time that each handler, machine and system took
    #[arg(long)]
    profile: bool,
    /// Print one JSON object with the output, the last frame, the checksum and any errors
    #[arg(long)]
    json: bool,
}

/// What is known once a run is over.
#[derive(Default)]
struct Ending {
    frames: i32,
    checksum: Option<i64>,
    profile: Option<Profile>,
    /// What the game printed, unless that went straight to stdout.
    output: Vec<String>,
    error: Option<RuntimeError>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (files, root) = compile::open(&args.file)?;
    let program = match Program::compile(&root, &files, &Settings::default()) {
        Ok(program) => program,
        Err(error) => {
            if args.json {
                terminal::try_say(json!({ "errors": json::compile_errors(&error) }));
            } else {
                compile::report(&error);
            }
            return Ok(ExitCode::FAILURE);
        }
    };
    let ending = match Sim::new(&program, args.sim.options()) {
        Ok(sim) => play(args, &program, sim)?,
        Err(error) => Ending { error: Some(error), ..Ending::default() },
    };
    if args.json {
        ending.print_json(&program);
    } else {
        ending.print(&program);
    }
    Ok(terminal::exit_code(ending.error.is_none()))
}

fn play(args: &Args, program: &Program, mut sim: Sim) -> Result<Ending> {
    if !args.json {
        sim.stream_output(|output| printed(output).into_iter().for_each(terminal::say));
    }
    let mut ending = Ending { profile: args.profile.then(|| Profile::watch(program, &mut sim)), ..Ending::default() };
    let frames = args.frames.unwrap_or(DEFAULT_FRAMES);
    let progress = Progress::new(frames, "frames");
    let played = args.files.play(&args.file, &mut sim, frames, |_| progress.advance())?;
    drop(progress);
    if played.is_ok() {
        args.picture.write(&args.file, &mut sim)?;
    }
    ending.frames = sim.frame();
    ending.error = played.err().or_else(|| {
        if args.frames.is_none() && program.ir().entry.is_none() && !sim.has_quit() {
            terminal::note(format_args!("stopped after {frames} frames without `quit()`; `--frames N` sets the limit"));
        }
        ending.checksum = (args.checksum || args.json).then(|| sim.checksum());
        sim.finish().err()
    });
    ending.output = sim.take_output().into_iter().filter_map(printed).collect();
    Ok(ending)
}

/// The text of a `print`.
pub fn printed(output: Output) -> Option<String> {
    match output {
        Output::Print { text, .. } => Some(text),
        _ => None,
    }
}

impl Ending {
    fn print(&self, program: &Program) {
        if let Some(error) = &self.error {
            return terminal::report(&error.render(Stream::Err.has_color()));
        }
        if let Some(profile) = &self.profile {
            profile.print(program, self.frames);
        }
        self.checksum.into_iter().for_each(terminal::say);
    }

    fn print_json(&self, program: &Program) {
        terminal::try_say(json!({
            "output": self.output,
            "frames": self.frames,
            // As a string, because many readers of JSON round numbers of 64 bits.
            "checksum": self.checksum.map(|checksum| checksum.to_string()),
            "profile": self.profile.as_ref().map(|profile| profile.json(program)),
            "errors": self.error.iter().map(json::runtime_error).collect::<Vec<_>>(),
        }));
    }
}
