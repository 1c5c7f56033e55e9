//! Prints outcomes in a fixed order, whatever order they arrive in.
//!
//! The tests go on when nobody is reading, so that the exit code is always the true one.

use std::collections::BTreeMap;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::Args;
use super::case::Outcome;
use crate::terminal::{self, BAD, GOOD, HEADING, Stream, try_say};

pub struct Report<'a> {
    args: &'a Args,
    shown: Vec<Outcome>,
    next_turn: usize,
    early: BTreeMap<usize, Vec<Outcome>>,
}

/// How many of a failed case's last printed lines are shown.
const OUTPUT_SHOWN: usize = 40;

impl<'a> Report<'a> {
    pub fn new(args: &'a Args) -> Self {
        Self { args, shown: Vec::new(), next_turn: 0, early: BTreeMap::new() }
    }

    /// Turns count from 0, and each is added once.
    pub fn add(&mut self, turn: usize, outcomes: Vec<Outcome>) {
        self.early.insert(turn, outcomes);
        while let Some(outcomes) = self.early.remove(&self.next_turn) {
            self.next_turn += 1;
            for outcome in outcomes.iter().filter(|_| !self.args.json) {
                let (style, verdict) = if outcome.passed() { (GOOD, "ok  ") } else { (BAD, "FAIL") };
                try_say(format_args!("{} {}", Stream::Out.paint(style, verdict), outcome.title()));
            }
            self.shown.extend(outcomes);
        }
    }

    pub fn finish(self) -> ExitCode {
        let failures: Vec<_> = self.shown.iter().filter(|outcome| !outcome.passed()).collect();
        let (passed, failed) = (self.shown.len() - failures.len(), failures.len());
        if self.shown.is_empty() {
            terminal::error(match &self.args.filter {
                Some(text) => format!("found no test whose name or file contains {text:?}"),
                None => "found no test: no file has a `test` block, an `# expect:` comment or a replay".into(),
            });
        }
        if self.args.json {
            let tests: Value = self.shown.iter().map(Outcome::json).collect();
            try_say(json!({ "passed": passed, "failed": failed, "tests": tests }));
        } else {
            for failure in failures {
                try_say(failure.details());
            }
            try_say(format_args!("{}{passed} passed, {failed} failed", if self.shown.is_empty() { "" } else { "\n" }));
        }
        terminal::exit_code(passed > 0 && failed == 0)
    }
}

impl Outcome {
    fn passed(&self) -> bool {
        self.faults.is_empty()
    }

    fn title(&self) -> String {
        self.name.as_ref().map_or_else(|| self.file.clone(), |name| format!("{}: {name}", self.file))
    }

    fn details(&self) -> String {
        let mut lines = vec![String::new(), Stream::Out.paint(HEADING, format_args!("---- {} ----", self.title()))];
        if let Some(first) = self.failed_seeds.first() {
            let seeds: Vec<_> = self.failed_seeds.iter().map(u64::to_string).collect();
            let noun = if seeds.len() == 1 { "seed" } else { "seeds" };
            lines.push(format!("It fails under {noun} {}. With `--seed {first}`:", seeds.join(", ")));
        }
        lines.extend_from_slice(&self.faults);
        let skipped = self.output.len().saturating_sub(OUTPUT_SHOWN);
        if !self.output.is_empty() {
            lines.push(if skipped == 0 {
                "It printed:".into()
            } else {
                format!("It printed {skipped} lines, and then:")
            });
        }
        lines.extend(self.output[skipped..].iter().map(|line| format!("  {line}")));
        lines.join("\n")
    }

    fn json(&self) -> Value {
        json!({
            "file": self.file,
            "name": self.name,
            "passed": self.passed(),
            "faults": self.faults,
            "output": self.output,
            "failed_seeds": self.failed_seeds,
        })
    }
}
