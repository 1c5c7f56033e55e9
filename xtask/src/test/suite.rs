//! One file's cases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ludic::{CompileError, Folder, Program, Settings};
use ludic_compiler::{FileId, Files};

use super::Args;
use super::case::{Case, Outcome};
use super::expectations::Expectations;
use super::golden::Golden;
use super::outline::Outline;
use crate::discover::{self, Reach};

pub struct Suite<'a> {
    args: &'a Args,
    files: Folder,
    root: String,
    golden: Option<Golden>,
    pub identity: PathBuf,
}

/// What running a file's own cases showed about it.
#[derive(Default)]
pub struct Findings {
    /// Whether its own cases have all been dealt with.
    pub settled: bool,
    /// The files whose tests it could not or did not run: those it imports, and itself if it does not compile.
    pub tests_left_in: Vec<PathBuf>,
    /// Present if it can host the tests of the files that it imports.
    pub reach: Option<Reach>,
}

const ROOT: FileId = FileId(0);

impl<'a> Suite<'a> {
    pub fn new(args: &'a Args, path: &Path, (files, root): (Folder, String)) -> Self {
        Self { args, files, root, golden: Golden::beside(path, args), identity: discover::identity(path) }
    }

    pub fn run_own(&self) -> (Vec<Outcome>, Findings) {
        let name = self.files.display(&self.root);
        let text = self.files.read(&self.root).ok().flatten().and_then(|bytes| String::from_utf8(bytes).ok());
        let outline = text.map(|text| Outline::of(&text)).unwrap_or_default();
        let whole = (!outline.program.is_empty() || !outline.sound) && self.args.selects(&name, "");
        let has_cases =
            whole || self.golden.is_some() || outline.blocks.iter().any(|block| self.args.selects(&name, &block.name));
        if !has_cases && !outline.imports_files {
            return (Vec::new(), Findings { settled: true, ..Findings::default() });
        }
        let expected_errors = outline.expected_errors();
        match self.compile() {
            Ok(program) => {
                let mut cases = self.cases_in(&program, ROOT, &outline);
                cases.splice(..0, whole.then_some(Case { file: &name, test: None, expectations: &outline.program }));
                let imported = program.ir().tests.iter().map(|test| test.span.file).filter(|&file| file != ROOT);
                let tests_left_in =
                    imported.filter_map(|file| discover::identity_in(program.sources(), file)).collect();
                let reach = Some(Reach::new(program.sources(), true));
                let mut outcomes = self.run(&program, &cases);
                outcomes.extend(self.golden.as_ref().map(|golden| golden.run(&program, self.args)));
                (outcomes, Findings { settled: true, tests_left_in, reach })
            }
            Err(error) if !expected_errors.is_empty() => {
                let outcome = has_cases.then(|| self.judge(&error, &expected_errors));
                (Vec::from_iter(outcome), Findings { settled: true, ..Findings::default() })
            }
            Err(error) => {
                // A file that is only a fragment is nobody's failure, but one that hides tests from view is.
                let hidden = error.sources.iter().filter(|(id, file)| match *id {
                    ROOT => has_cases,
                    _ => Outline::of(&file.text).blocks.iter().any(|block| self.args.selects(&file.name, &block.name)),
                });
                let tests_left_in = hidden.filter_map(|(id, _)| discover::identity_in(&error.sources, id)).collect();
                (Vec::new(), Findings { settled: false, tests_left_in, reach: Some(Reach::new(&error.sources, false)) })
            }
        }
    }

    /// Runs the tests of `guests`, which this file is or imports, or reports why it cannot.
    pub fn run_imported(&self, guests: &[PathBuf]) -> Vec<Outcome> {
        let program = match self.compile() {
            Ok(program) => program,
            Err(error) => return vec![self.judge(&error, &Expectations::default())],
        };
        let sources = program.sources();
        let is_guest = |id| discover::identity_in(sources, id).is_some_and(|file| guests.contains(&file));
        let outlines: BTreeMap<_, _> =
            sources.iter().filter(|(id, _)| is_guest(*id)).map(|(id, file)| (id, Outline::of(&file.text))).collect();
        let cases: Vec<_> = outlines.iter().flat_map(|(&id, outline)| self.cases_in(&program, id, outline)).collect();
        self.run(&program, &cases)
    }

    fn compile(&self) -> Result<Program, CompileError> {
        Program::compile(&self.root, &self.files, &Settings::default())
    }

    fn cases_in<'c>(&self, program: &'c Program, id: FileId, outline: &'c Outline) -> Vec<Case<'c>> {
        let file = &program.sources().file(id).name;
        let tests = program.ir().tests.iter().enumerate();
        let selected = tests.filter(|(_, test)| test.span.file == id && self.args.selects(file, &test.name));
        let case = |(index, test): (usize, &ludic_compiler::ir::Test)| {
            let block = &outline.blocks[outline.block_at(test.span.start)?];
            Some(Case { file, test: Some(index), expectations: &block.expectations })
        };
        selected.filter_map(case).collect()
    }

    fn run(&self, program: &Program, cases: &[Case]) -> Vec<Outcome> {
        self.args.map(cases.iter(), |case| case.run(program, self.args))
    }

    fn judge(&self, error: &CompileError, expected: &Expectations) -> Outcome {
        let file = self.files.display(&self.root);
        Outcome { faults: expected.judge_compilation(&file, error, self.args.color()), file, ..Outcome::default() }
    }
}
