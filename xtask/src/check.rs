//! `x check`: compiles and reports.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ludic::{CompileError, Settings};
use rayon::prelude::*;
use serde_json::json;

use crate::discover::{self, Reach};
use crate::terminal::{self, Progress, count};
use crate::{compile, json};

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search for `.ludic` files [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the errors as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let paths = discover::source_files(&args.paths)?;
    ensure!(!paths.is_empty(), "found no `.ludic` file to check");
    let errors = errors_in(&paths)?;
    let total = errors.iter().map(|error| error.diagnostics.len()).sum();
    if args.json {
        let errors: Vec<_> = errors.iter().flat_map(json::compile_errors).collect();
        terminal::try_say(json!({ "files": paths.len(), "errors": errors }));
    } else if total == 0 {
        say!("{} checked, no errors", count(paths.len(), "file"));
    } else {
        errors.iter().for_each(compile::report);
        terminal::report(&format!("{} checked, {}", count(paths.len(), "file"), count(total, "error")));
    }
    Ok(terminal::exit_code(total == 0))
}

/// Each error once, however many programs import the file that has it.
fn errors_in(paths: &[PathBuf]) -> Result<Vec<CompileError>> {
    let progress = Progress::new(paths.len(), "files");
    let checked = paths.par_iter().map(|path| check(path)).inspect(|_| progress.advance());
    let (reaches, errors): (Vec<_>, Vec<_>) = checked.collect::<Result<_>>()?;
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for (index, error) in errors.into_iter().enumerate() {
        let Some(mut error) = error else { continue };
        let host = discover::host_of(&discover::identity(&paths[index]), reaches.iter().enumerate());
        if host.is_none_or(|host| host == index) {
            error.diagnostics.retain(|found| {
                let file = discover::identity(Path::new(&error.sources.file(found.span.file).name));
                seen.insert((file, found.span.start, found.message.clone()))
            });
            kept.extend((!error.diagnostics.is_empty()).then_some(error));
        }
    }
    Ok(kept)
}

fn check(path: &Path) -> Result<(Reach, Option<CompileError>)> {
    let (files, root) = compile::open(path)?;
    Ok(match ludic::check(&root, &files, &Settings::default()) {
        Ok(checked) => (Reach::new(&checked.sources, true), None),
        Err(error) => (Reach::new(&error.sources, false), Some(error)),
    })
}
