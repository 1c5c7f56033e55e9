//! `x new`: a small game to start from.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::packages::Manifest;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to create. One that exists must be empty, apart from hidden files
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

macro_rules! template {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("../template/", $path)))),*] };
}

const TEMPLATE: &[(&str, &str)] = template!["main.ludic", "cast.ludic", "draw.ludic", "level.txt", "tests.ludic"];

pub fn run(args: &Args) -> Result<ExitCode> {
    let shown = args.folder.to_string_lossy();
    create(&args.folder).with_context(|| format!("cannot create a game in `{shown}`"))?;
    say!("Created a game in `{shown}`. Try it:\n\n  cd {}\n  x test\n  x run main.ludic", shlex::try_quote(&shown)?);
    Ok(ExitCode::SUCCESS)
}

fn create(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        ensure!(name.as_encoded_bytes().starts_with(b"."), "it is not empty: it has `{}`", name.display());
    }
    for (path, text) in TEMPLATE {
        fs::write(folder.join(path), text)?;
    }
    Manifest::new(folder)?.write(folder)
}
