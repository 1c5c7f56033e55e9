//! Script code: the same five small jobs in Rust, Ludic and Lua. Each run gives a number, and all sides must agree on it.

mod rust;

use crate::Settings;
use crate::product::Product;
use crate::report::{self, Row};
use crate::targets::{Goal, Target};
use crate::timing::{take_turns, timed};
use anyhow::{Result, ensure};

/// Does the job once more and gives its result.
type Job = Box<dyn FnMut() -> Result<i64>>;

struct Case {
    /// Also the name of its function in `scripts.lua`.
    name: &'static str,
    rust: fn() -> Job,
    /// A program that does the job once a frame and prints the result.
    ludic: &'static str,
}

const CASES: [Case; 5] = [
    Case { name: "loops", rust: || plain(rust::loops), ludic: include_str!("loops.ludic") },
    Case { name: "calls", rust: || plain(rust::calls), ludic: include_str!("calls.ludic") },
    Case { name: "queries", rust: || plain(rust::queries()), ludic: include_str!("queries.ludic") },
    Case { name: "lists", rust: || plain(rust::lists), ludic: include_str!("lists.ludic") },
    Case { name: "strings", rust: || plain(rust::strings), ludic: include_str!("strings.ludic") },
];

type Setup = fn(&Case) -> Result<Job>;

const SIDES: &[(&str, Setup)] = &[
    ("Rust", |case| Ok((case.rust)())),
    ("Ludic", ludic),
    #[cfg(feature = "lua")]
    ("LuaJIT", lua),
];

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    let sides: Vec<_> = SIDES.iter().filter(|(name, _)| settings.includes(name)).collect();
    for case in &CASES {
        let mut jobs = sides.iter().map(|(_, setup)| setup(case)).collect::<Result<Vec<_>>>()?;
        // The first run warms caches and lets LuaJIT trace; it is checked but not counted.
        let runs = take_turns(&mut jobs, 1 + settings.rounds() * 3, |job| timed(job))?;
        let results: Vec<Vec<i64>> = runs.iter().map(|runs| runs.iter().map(|run| run.0).collect()).collect();
        ensure!(results.windows(2).all(|pair| pair[0] == pair[1]), "{}: the sides disagree: {results:?}", case.name);

        let rows = sides.iter().zip(&runs).map(|((side, _), runs)| Row {
            side,
            times: runs[1..].iter().map(|run| run.1).collect(),
            details: vec![runs[0].0.to_string()],
        });
        let (title, rows) = (format!("Script code, {}", case.name), Vec::from_iter(rows));
        report::print(&title, &["first result"], &rows);
        targets.extend(Target::ratio(&title, &rows, ["Ludic", "Rust"], Goal::AtMost(1.5)));
        targets.extend(Target::ratio(&title, &rows, ["LuaJIT", "Ludic"], Goal::AtLeast(1.0)));
    }
    Ok(targets)
}

fn plain(mut job: impl FnMut() -> i64 + 'static) -> Job {
    Box::new(move || Ok(job()))
}

fn ludic(case: &Case) -> Result<Job> {
    let mut product = Product::start(&format!("{}.ludic", case.name), case.ludic, 1)?;
    Ok(Box::new(move || {
        product.step()?;
        Ok(product.printed()?.parse()?)
    }))
}

#[cfg(feature = "lua")]
fn lua(case: &Case) -> Result<Job> {
    let lua = mlua::Lua::new();
    lua.load(include_str!("scripts.lua"))
        .set_name("scripts.lua")
        .eval::<mlua::Table>()
        .and_then(|jobs| lua.globals().set("job", jobs.get::<mlua::Function>(case.name)?))?;
    Ok(Box::new(move || Ok(lua.globals().get::<mlua::Function>("job")?.call(())?)))
}
