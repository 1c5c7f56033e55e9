//! The one place where the benchmarks touch Ludic, through its public API and with its default checks.

use anyhow::{Context, Result, anyhow, ensure};
use ludic::{Bundle, Options, Output, Program, Sim, Snapshot};
use std::fmt::Display;

/// A compiled and started Ludic program.
pub struct Product {
    sim: Sim,
}

impl Product {
    pub fn start(name: &str, source: &str, threads: usize) -> Result<Self> {
        Self::of(Program::from_source(name, source).map_err(shown)?, threads)
    }

    /// The first of `files`, each a name and its text, is the root.
    pub fn start_files(files: &[(&str, &str)], threads: usize) -> Result<Self> {
        let bundle = Bundle { files: files.iter().map(|&(name, text)| (name.into(), text.into())).collect() };
        Self::of(Program::compile(files[0].0, &bundle, &Default::default()).map_err(shown)?, threads)
    }

    fn of(program: Program, threads: usize) -> Result<Self> {
        // Otherwise code would be generated on another thread during the timed frames.
        program.warm_up();
        let mut sim = Sim::new(&program, Options { seed: 1, threads, ..Default::default() }).map_err(shown)?;
        sim.start().map_err(shown)?;
        Ok(Self { sim })
    }

    pub fn sim(&mut self) -> &mut Sim {
        &mut self.sim
    }

    pub fn step(&mut self) -> Result<()> {
        self.sim.step().map_err(shown)
    }

    pub fn reload(&mut self, name: &str, source: &str) -> Result<()> {
        let program = Program::from_source(name, source).map_err(shown)?;
        let losses = self.sim.reload(&program).map_err(shown)?;
        ensure!(losses.is_empty(), "the reload lost part of the world");
        Ok(())
    }

    pub fn hold_key(&mut self, key: char) {
        self.sim.set_key(0, key as i32, true);
    }

    /// The last line printed since the previous call.
    pub fn printed(&mut self) -> Result<String> {
        let last = self.sim.take_output().into_iter().rev().find_map(|output| match output {
            Output::Print { text, .. } => Some(text),
            _ => None,
        });
        last.context("the program printed nothing")
    }

    /// A 32-bit field of every entity, by slot.
    pub fn column(&self, property: &str, field: &str) -> Result<&[i32]> {
        Ok(self.sim.column(self.sim.field(property, field).map_err(shown)?))
    }

    pub fn checksum(&mut self) -> i64 {
        self.sim.checksum()
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.sim.snapshot()
    }

    pub fn snapshot_and_restore(&mut self, buffer: &mut Snapshot) -> Result<()> {
        self.sim.snapshot_into(buffer);
        self.sim.restore(buffer);
        Ok(())
    }
}

/// Gives `source` with other values in its `const NAME = …` lines, so that the file also runs as it stands.
pub fn with_constants(source: &str, constants: &[(&str, &dyn Display)]) -> Result<String> {
    constants.iter().try_fold(source.to_owned(), |source, (name, value)| {
        let head = format!("const {name} = ");
        let line = source.lines().find(|line| line.starts_with(&head)).with_context(|| format!("no `{head}…` line"))?;
        Ok(source.replacen(line, &format!("{head}{value}"), 1))
    })
}

fn shown(error: impl Display) -> anyhow::Error {
    anyhow!("{error}")
}
