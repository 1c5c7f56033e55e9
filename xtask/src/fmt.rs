//! `x fmt`: rewrites source files in the standard layout.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use ludic::{CompileError, Folder};
use ludic_compiler::{Files, Origin, SourceFile, Sources, syntax};

use crate::terminal::{self, Progress, count};
use crate::{compile, discover, disk};

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search for `.ludic` files [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let paths = discover::source_files(&args.paths)?;
    ensure!(!paths.is_empty(), "found no `.ludic` file to format");
    let verb = if args.check { "would reformat" } else { "reformatted" };
    let (mut changed, mut broken, mut unusable) = (0, 0, 0);
    let progress = Progress::new(paths.len(), "files");
    for path in &paths {
        match format(path, args.check) {
            Ok(Outcome::Tidy) => {}
            Ok(Outcome::Changed) => {
                changed += 1;
                terminal::try_say(format_args!("{verb} {}", path.display()));
            }
            Ok(Outcome::Broken(error)) => {
                broken += 1;
                compile::report(&error);
            }
            Err(error) => {
                unusable += 1;
                terminal::error(format_args!("{error:#}"));
            }
        }
        progress.advance();
    }
    terminal::try_say(format_args!("{verb} {changed} of {}", count(paths.len(), "file")));
    if broken > 0 {
        terminal::error(format_args!("skipped {} with syntax errors", count(broken, "file")));
    }
    ensure!(unusable == 0, "could not read or write {}", count(unusable, "file"));
    Ok(terminal::exit_code(broken == 0 && !(args.check && changed > 0)))
}

enum Outcome {
    Tidy,
    Changed,
    Broken(CompileError),
}

fn format(path: &Path, only_check: bool) -> Result<Outcome> {
    let name = path.display().to_string();
    let (files, root) = Folder::of(path);
    let read = || {
        let bytes = files.read(&root).map_err(|cause| anyhow!(cause))?.context("there is no such file")?;
        String::from_utf8(bytes).map_err(|_| anyhow!("it is not UTF-8 text; save it as UTF-8"))
    };
    let saved = read().with_context(|| format!("cannot read `{name}`"))?;
    let text = saved.strip_prefix('\u{feff}').unwrap_or(&saved);
    match syntax::format(text) {
        Ok(tidy) if tidy == saved => Ok(Outcome::Tidy),
        Ok(_) if only_check => Ok(Outcome::Changed),
        Ok(tidy) => disk::replace_file(path, &tidy).map(|()| Outcome::Changed),
        Err(diagnostics) => {
            let mut sources = Sources::default();
            sources.add(SourceFile { path: root, name, text: text.to_owned(), origin: Origin::Game });
            Ok(Outcome::Broken(CompileError { sources, diagnostics }))
        }
    }
}
