//! The `x` command. Each subcommand is a module with an `Args` and a `run`.
//!
//! A `run` that returns an error could not do its job at all (exit 2). One that did the job and found a fault reports
//! it and returns [`ExitCode::FAILURE`], or returns a [`Fault`].

#[macro_use]
mod terminal;

mod add;
mod check;
mod compile;
mod completions;
mod diff;
mod discover;
mod disk;
mod doc;
mod fmt;
mod json;
mod keys;
mod lsp;
mod markdown;
mod new;
mod overlay;
mod packages;
#[cfg(feature = "window")]
mod play;
mod profile;
mod record;
mod render;
mod replay;
mod run;
mod run_files;
mod scene;
mod schedule;
mod simulate;
mod slots;
mod story;
mod synctest;
mod test;
mod view;
mod why;

use std::process::ExitCode;

use clap::Parser;

/// Checking and generating code are mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Run, test and inspect Ludic games.
#[derive(Parser)]
#[command(name = "x", bin_name = "x", version, after_help = EXIT_CODES)]
enum Command {
    /// Create a small playable game with tests
    New(new::Args),
    /// Compile and report errors; run nothing
    Check(check::Args),
    /// Run a game without a window
    Run(run::Args),
    /// Play a game in a window, with hot reload, rewind and an AI overlay
    #[cfg(feature = "window")]
    Play(play::Args),
    /// Run `test` blocks, and check `# expect:` comments and golden replays
    Test(test::Args),
    /// Show what runs in each frame, in order, and what it reads and writes
    Schedule(schedule::Args),
    /// Play a recording again and verify every frame
    Replay(replay::Args),
    /// Show where two replays, or two saves, differ
    Diff(diff::Args),
    /// Check that rollbacks, saves and threads change nothing in a game
    Synctest(synctest::Args),
    /// Explain what an entity did on one frame of a replay
    Why(why::Args),
    /// Write an inspector for a replay, as one HTML page
    View(view::Args),
    /// Rewrite source files in the standard layout
    Fmt(fmt::Args),
    /// Print the reference for the library, a package, a name or a game, from doc comments
    Doc(doc::Args),
    /// Serve an editor through the Language Server Protocol
    Lsp(lsp::Args),
    /// Add a package to the game in the current folder
    Add(add::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// A failed check, as an error: it exits with 1 where other errors exit with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Fault(String);

const EXIT_CODES: &str = "Exit codes: 0 success; 1 a failed check or an error in the program; \
                          2 bad usage or an unreadable file.";

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::New(args) => new::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Run(args) => run::run(&args),
        #[cfg(feature = "window")]
        Command::Play(args) => play::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Schedule(args) => schedule::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Synctest(args) => synctest::run(&args),
        Command::Why(args) => why::run(&args),
        Command::View(args) => view::run(&args),
        Command::Fmt(args) => fmt::run(&args),
        Command::Doc(args) => doc::run(&args),
        Command::Lsp(args) => lsp::run(&args),
        Command::Add(args) => add::run(&args),
        Command::Completions(args) => completions::run(&args),
    };
    result.unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        if error.is::<Fault>() { ExitCode::FAILURE } else { ExitCode::from(terminal::UNUSABLE) }
    })
}
