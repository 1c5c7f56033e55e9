//! `x test`: finds the cases in `.ludic` files and runs each in a fresh world.
//!
//! A `test` block runs once: with its own file as the program if that compiles, and otherwise in a program that
//! imports it.

mod case;
mod expectations;
mod golden;
mod outline;
mod report;
mod suite;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;

use crate::simulate::SimArgs;
use crate::terminal::Progress;
use crate::{compile, discover};
use report::Report;
use suite::Suite;

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search for `.ludic` files [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose name or file contains this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Repeat each test under this many seeds, counting up from `--seed`, and name those that fail
    #[arg(long, value_name = "N")]
    seeds: Option<NonZeroU32>,
    /// Record each golden replay again, from its own seed and inputs
    #[arg(long)]
    bless: bool,
    #[command(flatten)]
    sim: SimArgs,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let paths = discover::source_files(&args.paths)?;
    let suites =
        paths.iter().map(|path| Ok(Suite::new(args, path, compile::open(path)?))).collect::<Result<Vec<_>>>()?;
    let report = Mutex::new(Report::new(args));
    let record = |turn, outcomes| report.lock().expect("reporting does not panic").add(turn, outcomes);

    let progress = Progress::new(suites.len(), "files");
    let findings = args.map(suites.iter().enumerate(), |(turn, suite)| {
        let (outcomes, findings) = suite.run_own();
        record(turn, outcomes);
        progress.advance();
        findings
    });
    drop(progress);

    let reaches = || findings.iter().enumerate().filter_map(|(index, found)| Some((index, found.reach.as_ref()?)));
    let mut homeless: BTreeSet<_> = findings.iter().flat_map(|found| &found.tests_left_in).collect();
    for (suite, _) in suites.iter().zip(&findings).filter(|(_, found)| found.settled) {
        homeless.remove(&suite.identity);
    }
    let mut guests: BTreeMap<usize, Vec<PathBuf>> = BTreeMap::new();
    for file in homeless {
        let host = discover::host_of(file, reaches()).expect("some program drew this file in");
        guests.entry(host).or_default().push(file.clone());
    }
    args.map(guests.iter().enumerate(), |(turn, (&host, files))| {
        record(suites.len() + turn, suites[host].run_imported(files));
    });
    Ok(report.into_inner().expect("reporting does not panic").finish())
}

impl Args {
    fn selects(&self, file: &str, name: &str) -> bool {
        self.filter.as_ref().is_none_or(|text| file.contains(text) || name.contains(text))
    }

    /// Does the jobs side by side, first come first served, unless each test has been given threads of its own.
    fn map<T: Send, R: Send>(&self, jobs: impl Iterator<Item = T> + Send, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        if self.sim.engine.threads.is_some_and(|threads| threads != 1) {
            return jobs.map(work).collect();
        }
        let mut done: Vec<_> = jobs.enumerate().par_bridge().map(|(index, job)| (index, work(job))).collect();
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
