//! The format of the manifest and the lock file: lines of `key "value"` pairs, and `#` comments.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// A longer manifest or lock file is refused.
const MAX_BYTES: u64 = 1 << 20;

/// One line's pairs, which are taken out as they are understood.
pub struct Line {
    /// From 0.
    pub index: usize,
    pairs: Vec<(String, String)>,
}

/// Calls `read` for each line that says something. An error gains the file's name and the line's number.
pub fn parse(file: &str, text: &str, mut read: impl FnMut(&mut Line) -> Result<()>) -> Result<()> {
    for (index, text) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let mut understand = || {
            let words = shlex::split(text.trim()).context("a quotation mark is not closed")?;
            ensure!(!words.concat().contains(char::is_control), "there is a control character in this line");
            let (pairs, rest) = words.as_chunks::<2>();
            if let [key] = rest {
                bail!("`{key}` needs a value after it, in quotation marks");
            }
            let mut line = Line { index, pairs: pairs.iter().cloned().map(Into::into).collect() };
            if !line.pairs.is_empty() {
                read(&mut line)?;
            }
            line.pairs.first().map_or(Ok(()), |(key, _)| bail!("`{key}` does not belong here"))
        };
        understand().with_context(|| format!("{file}:{}", index + 1))?;
    }
    Ok(())
}

/// The inverse of [`parse`], for one line.
pub fn write(pairs: &[(&str, &str)]) -> String {
    let pair = |(key, value): &(&str, &str)| format!("{key} \"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""));
    pairs.iter().map(pair).collect::<Vec<_>>().join(" ")
}

pub fn read_file(path: &Path) -> Result<String> {
    let read = || {
        ensure!(fs::metadata(path)?.len() <= MAX_BYTES, "it is larger than the limit of 1 MiB");
        Ok(fs::read_to_string(path)?)
    };
    read().with_context(|| format!("cannot read `{}`", path.display()))
}

impl Line {
    pub fn first_key(&self) -> &str {
        &self.pairs[0].0
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        self.pairs.iter().position(|pair| pair.0 == key).map(|at| self.pairs.remove(at).1)
    }

    pub fn require(&mut self, key: &str) -> Result<String> {
        self.take(key).with_context(|| format!("this line needs `{key} \"…\"`"))
    }
}
