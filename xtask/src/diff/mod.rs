//! `x diff`: where two replays first part, or what differs between two saves.

mod table;
mod verdict;

use std::io::Read;
use std::iter;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use ludic::Settings;
use ludic::container::Format;
use ludic::image::Image;
use ludic_replay::{Comparison, Moment, Parting, Player, compare, differences};

pub use table::{Listing, difference_json};
pub use verdict::Verdict;

use crate::simulate::EngineArgs;
use crate::{disk, replay};

#[derive(clap::Args)]
pub struct Args {
    /// A replay or a save
    #[arg(value_name = "A")]
    left: PathBuf,
    /// Another of the same kind
    #[arg(value_name = "B")]
    right: PathBuf,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    listing: Listing,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let names = [args.left.as_path(), args.right.as_path()];
    let comparison = match [format_of(names[0])?, format_of(names[1])?] {
        [Format::Replay, Format::Replay] => replays(names, &args.engine)?,
        [Format::Save, Format::Save] => saves(names)?,
        [left, right] => bail!(
            "`{}` is a {left} and `{}` is a {right}; give two replays or two saves",
            names[0].display(),
            names[1].display()
        ),
    };
    Ok(Verdict { names, comparison }.print(&args.listing))
}

fn format_of(path: &Path) -> Result<Format> {
    let mut start = Vec::new();
    disk::open_file(path)?.take(8).read_to_end(&mut start).with_context(|| unreadable(path))?;
    Format::of(&start).with_context(|| format!("{}: it is not a Ludic replay or save", unreadable(path)))
}

fn replays([left, right]: [&Path; 2], engine: &EngineArgs) -> Result<Comparison> {
    let player = |path, replay| {
        Player::new(&replay, &Settings::default(), engine.options()).map_err(|error| replay::unplayable(path, error))
    };
    let mut first = player(left, replay::with_progress(replay::open(left)?))?;
    compare(&mut first, &mut player(right, replay::open(right)?)?).map_err(|error| {
        let first_plays = first.restart().is_ok() && iter::from_fn(|| first.step().transpose()).all(|it| it.is_ok());
        replay::unplayable(if first_plays { right } else { left }, error)
    })
}

fn saves([left, right]: [&Path; 2]) -> Result<Comparison> {
    let image = |path| Image::from_save(&disk::read_file(path)?).with_context(|| unreadable(path));
    let (left, right) = (image(left)?, image(right)?);
    let parting = Parting { at: Moment::Before(left.frame), differences: differences(&left, &right), error: None };
    Ok(Comparison { parting: Some(parting).filter(|it| !it.differences.is_empty()), ..Comparison::default() })
}

fn unreadable(path: &Path) -> String {
    format!("cannot read `{}`", path.display())
}
