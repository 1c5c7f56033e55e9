//! `# expect:` and `# expect-error:` comments, and whether what happened meets them.

use ludic::{CompileError, RuntimeError};
use ludic_compiler::{Diagnostic, Location};

#[derive(Default)]
pub struct Expectations {
    /// The lines that must be printed, in order. With none, anything may be printed.
    pub output: Vec<Expected>,
    pub errors: Vec<Expected>,
}

#[derive(Clone)]
pub struct Expected {
    line: usize,
    text: String,
}

/// An error that happened.
struct Found<'e> {
    location: Option<Location>,
    /// The pieces in which the expected text may stand.
    words: Vec<&'e str>,
    rendered: String,
}

impl Expectations {
    pub fn read(&mut self, line: usize, comment: &str) {
        let comment = comment.trim_start_matches('#').trim();
        if let Some(text) = comment.strip_prefix("expect:") {
            self.output.push(Expected { line, text: text.strip_prefix(' ').unwrap_or(text).into() });
        } else if let Some(text) = comment.strip_prefix("expect-error:") {
            self.errors.push(Expected { line, text: text.trim().into() });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.output.is_empty() && self.errors.is_empty()
    }

    /// What is wrong with a run of `file` that printed these lines and ended so.
    pub fn judge_run(&self, file: &str, printed: &[String], error: Option<&RuntimeError>, color: bool) -> Vec<String> {
        let found = error.map(|error| Found {
            location: error.place().map(|call| call.location.clone()),
            words: vec![&error.message],
            rendered: error.render(color),
        });
        let mut faults = self.judge_errors(file, found.as_slice());
        if faults.is_empty() && !self.output.is_empty() {
            faults.extend(self.judge_output(file, printed));
        }
        faults
    }

    /// What is wrong with `file` failing to compile in this way.
    pub fn judge_compilation(&self, file: &str, error: &CompileError, color: bool) -> Vec<String> {
        let found = error.diagnostics.iter().map(|diagnostic| {
            let Diagnostic { message, span, label, related, help } = diagnostic;
            let words = [message, label].into_iter().chain(help).chain(related.iter().map(|(_, label)| label));
            Found {
                location: Some(error.sources.locate(*span)),
                words: words.map(String::as_str).collect(),
                rendered: ludic_compiler::render(std::slice::from_ref(diagnostic), &error.sources, color),
            }
        });
        self.judge_errors(file, &found.collect::<Vec<_>>())
    }

    fn judge_errors(&self, file: &str, found: &[Found]) -> Vec<String> {
        let on_line =
            |error: &Found, line| error.location.as_ref().is_some_and(|at| at.line == line && at.file == file);
        let (met, unmet): (Vec<_>, Vec<_>) = self.errors.iter().partition(|Expected { line, text }| {
            found.iter().any(|error| on_line(error, *line) && error.words.iter().any(|words| words.contains(text)))
        });
        let unexpected = found.iter().filter(|error| !met.iter().any(|expected| on_line(error, expected.line)));
        let missing = unmet.iter().map(|Expected { line, text }| {
            format!("{file}:{line}: expected an error on this line that says {text:?}, and there was none")
        });
        missing.chain(unexpected.map(|error| error.rendered.trim_end().to_owned())).collect()
    }

    fn judge_output(&self, file: &str, printed: &[String]) -> Option<String> {
        let mut lines = printed.iter().flat_map(|text| text.split('\n')).map(str::trim_end);
        for Expected { line, text } in &self.output {
            match lines.next() {
                Some(got) if got == text => {}
                Some(got) => return Some(format!("{file}:{line}: expected the line {text:?}, but it printed {got:?}")),
                None => return Some(format!("{file}:{line}: expected the line {text:?}, but it printed no more")),
            }
        }
        let (extra, last) = (lines.next()?, self.output.last()?.line);
        Some(format!("{file}:{last}: expected no more output after this line, but it printed {extra:?}"))
    }
}
