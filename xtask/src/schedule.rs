//! `x schedule`: the fixed order of a frame, with what each item touches and which loops use threads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use ludic::Settings;
use ludic_compiler::effects::{self, Effect, Trait, Verdict};
use ludic_compiler::ir::{Program, QueryLoop, Scheduled};
use ludic_compiler::{Location, Origin, Sources};
use serde_json::{Value, json};

use crate::terminal::{GOOD, HEADING, Stream};
use crate::{compile, json};

#[derive(clap::Args)]
pub struct Args {
    /// The game's main file
    file: PathBuf,
    /// Print the schedule as JSON
    #[arg(long)]
    json: bool,
}

struct Row<'p> {
    item: &'p Scheduled,
    location: Location,
    /// `Property.field` or a global's name.
    reads: BTreeSet<String>,
    writes: BTreeSet<String>,
    /// Phrases that follow "it".
    also: BTreeSet<String>,
    loops: Vec<Loop>,
}

struct Loop {
    location: Location,
    /// Why it cannot use threads, and where the cause is.
    obstacle: Option<(String, Location)>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (files, root) = compile::open(&args.file)?;
    let Ok(checked) = ludic::check(&root, &files, &Settings::default()).map_err(|error| compile::report(&error)) else {
        return Ok(ExitCode::FAILURE);
    };
    let rows: Vec<_> = checked.ir.schedule.iter().map(|item| Row::new(item, &checked.ir, &checked.sources)).collect();
    if args.json {
        say!("{}", rows.iter().map(Row::json).collect::<Value>());
    } else {
        let width = rows.iter().map(|row| row.item.name.chars().count()).max().unwrap_or(0);
        rows.iter().for_each(|row| row.print(width));
    }
    Ok(ExitCode::SUCCESS)
}

impl<'p> Row<'p> {
    fn new(item: &'p Scheduled, program: &Program, sources: &Sources) -> Self {
        let [mut reads, mut writes, mut also] = [const { BTreeSet::new() }; 3];
        // The compiler's own globals are switches and counters that no script can name.
        let written = |global| {
            let global: &ludic_compiler::ir::Global = &program[global];
            sources.origin(global.span) != Origin::Prelude && !global.name.contains(' ')
        };
        for (effect, _) in program[item.function].effects.iter() {
            match effect {
                Effect::Read(field, _) => reads.insert(program.field_name(field)),
                Effect::Write(field, _) => writes.insert(program.field_name(field)),
                Effect::ReadGlobal(global) => written(global) && reads.insert(program[global].name.clone()),
                Effect::WriteGlobal(global) if written(global) => writes.insert(program[global].name.clone()),
                Effect::JoinCrowd(_) | Effect::Does(Trait::Allocates | Trait::ReadsCrowd | Trait::Exclusive) => false,
                _ => also.insert(effect.describe(program)),
            };
        }
        let called: BTreeSet<_> = effects::reachable(program, [item.function]).into_iter().collect();
        let mut loops: Vec<_> = program.loops.iter().filter(|query| called.contains(&query.function)).collect();
        loops.sort_by_key(|query| query.span);
        let loops = loops.into_iter().map(|query| Loop::new(query, sources)).collect();
        Self { item, location: sources.locate(item.span), reads, writes, also, loops }
    }

    fn print(&self, width: usize) {
        let Scheduled { name, kind, phase, .. } = self.item;
        let accesses = [("reads", &self.reads), ("writes", &self.writes)].into_iter().filter(|it| !it.1.is_empty());
        let facts: Vec<_> =
            accesses.map(|(verb, names)| format!("{verb} {}", by_owner(names))).chain(self.also.clone()).collect();
        let name = Stream::Out.paint(HEADING, format_args!("{name:width$}"));
        say!("{}", format!("{phase:11}  {kind:7}  {name}  {}", facts.join("; ")).trim_end());
        for Loop { location, obstacle } in &self.loops {
            let verdict = match obstacle {
                None => Stream::Out.paint(GOOD, "parallel"),
                Some((reason, cause)) => format!("serial, because it {reason} at {cause}"),
            };
            say!("{:13}loop at {location}: {verdict}", "");
        }
    }

    fn json(&self) -> Value {
        let Scheduled { name, kind, phase, .. } = self.item;
        let row = json!({
            "name": name,
            "kind": kind.to_string(),
            "phase": phase.to_string(),
            "reads": self.reads,
            "writes": self.writes,
            "also": self.also,
            "loops": self.loops.iter().map(Loop::json).collect::<Value>(),
        });
        json::at(&self.location, row)
    }
}

impl Loop {
    fn new(query: &QueryLoop, sources: &Sources) -> Self {
        let location = sources.locate(query.span);
        let obstacle = match &query.verdict {
            Verdict::Parallel { .. } => None,
            Verdict::Serial(reason, cause) => Some((reason.clone(), sources.locate(*cause))),
            Verdict::Unknown => Some(("never runs".into(), location.clone())),
        };
        Self { location, obstacle }
    }

    fn json(&self) -> Value {
        let why_not = self.obstacle.as_ref().map(|(reason, cause)| json::at(cause, json!({ "reason": reason })));
        json::at(&self.location, json!({ "parallel": why_not.is_none(), "why_not": why_not }))
    }
}

/// `Position.x, Position.y, score`, or `Brain.{a, b, c, d}` once one owner has too many names to spell out.
fn by_owner(names: &BTreeSet<String>) -> String {
    const SPELLED_OUT: usize = 3;
    let mut owners: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in names {
        owners.entry(name.rsplit_once('.').map_or(name, |(owner, _)| owner)).or_default().push(name);
    }
    let group = |(owner, names): (&str, Vec<&str>)| {
        if names.len() <= SPELLED_OUT {
            return names.join(", ");
        }
        let members: Vec<_> = names.iter().map(|name| name[owner.len()..].trim_start_matches('.')).collect();
        format!("{owner}.{{{}}}", members.join(", "))
    };
    owners.into_iter().map(group).collect::<Vec<_>>().join(", ")
}
