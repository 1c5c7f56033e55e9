//! A `NAME.replay` beside a `NAME.ludic`: today's source must do with its inputs what was recorded.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ludic::Program;
use ludic_replay::{check_program, rerecord};

use super::Args;
use super::case::Outcome;
use crate::diff::{Listing, Verdict};
use crate::{disk, replay};

pub struct Golden {
    source: PathBuf,
    replay: PathBuf,
}

impl Golden {
    /// The replay beside `source`, if there is one and the filter takes it.
    pub fn beside(source: &Path, args: &Args) -> Option<Self> {
        let replay = source.with_extension("replay");
        let wanted = replay.is_file() && args.selects(&replay.display().to_string(), "");
        wanted.then(|| Self { source: source.to_owned(), replay })
    }

    pub fn run(&self, program: &Program, args: &Args) -> Outcome {
        let (note, faults) = match self.check(program, args) {
            Ok(note) => (note, Vec::new()),
            Err(fault) => (None, vec![format!("{fault:#}")]),
        };
        let name = args.bless.then_some("recorded again").or(note).map(String::from);
        Outcome { file: self.replay.display().to_string(), name, faults, ..Outcome::default() }
    }

    /// A pass may come with a note.
    fn check(&self, program: &Program, args: &Args) -> Result<Option<&'static str>> {
        let replay = replay::read(&self.replay)?;
        let options = args.options(replay.seed());
        if args.bless {
            return disk::replace_file(&self.replay, rerecord(&replay, program, options)?).map(|()| None);
        }
        ensure!(!replay.is_cut_short(), "It was cut short. Record it again, or keep what is there with `--bless`.");
        let comparison = check_program(&replay, program, &options)?;
        let verdict = Verdict { names: [&self.replay, &self.source], comparison };
        ensure!(
            verdict.comparison.is_same(),
            "{}\nIf the change is meant, `x test --bless` records it.",
            verdict.text(&Listing::default(), args.color()).replace("`--all`", "`x replay --program --all`")
        );
        Ok(verdict.comparison.private.map(|_| "behaves alike; only packages' private state differs"))
    }
}
