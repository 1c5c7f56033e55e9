//! Input files: key presses and pointer moves by frame, as text.
//!
//! Each line is `FRAME press KEY`, `FRAME release KEY`, `FRAME tap KEY` or `FRAME point X Y`, and then perhaps
//! `player N`. A word that starts with `#` starts a comment.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ludic::{HostAction, Program, Sim};
use ludic_compiler::{Origin, did_you_mean};

use crate::disk;

/// What happens before each frame. The default is no input.
#[derive(Default)]
pub struct InputFile(BTreeMap<i32, Vec<HostAction>>);

const VERBS: &str = "`press KEY`, `release KEY`, `tap KEY` or `point X Y`";

impl InputFile {
    /// With no path there is no input. The keys' names are those of `Key` in `program`.
    pub fn read(path: Option<&Path>, program: &Program) -> Result<Self> {
        let (Some(path), mut input) = (path, Self::default()) else { return Ok(Self::default()) };
        let text = String::from_utf8(disk::read_file(path)?);
        let text = text.map_err(|_| anyhow!("`{}` is not UTF-8 text", path.display()))?;
        let keys = key_names(program);
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            input.add(line, &keys).with_context(|| format!("{}:{number}", path.display()))?;
        }
        Ok(input)
    }

    /// Does what is listed for `frame`.
    pub fn feed(&self, frame: i32, sim: &mut Sim) {
        for action in self.0.get(&frame).into_iter().flatten() {
            sim.apply(action).expect("keys and pointers fit every game");
        }
    }

    fn add(&mut self, line: &str, keys: &[(&str, i32)]) -> Result<()> {
        let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        let Some((frame, words)) = words.split_first() else { return Ok(()) };
        let frame = number(frame.trim_end_matches(':'), "a frame number")?;
        let (words, player) = match words {
            [words @ .., "player", player] => (words, number(player, "a player number")?),
            _ => (words, 0),
        };
        ensure!(frame >= 0 && player >= 0, "frames and players count from 0");
        let key = |word, down| key_code(word, keys).map(|key| HostAction::Key { player, key, down });
        let actions = match *words {
            ["press" | "down", word] => vec![key(word, true)?],
            ["release" | "up", word] => vec![key(word, false)?],
            ["tap", word] => vec![key(word, true)?, key(word, false)?],
            ["point", x, y] => vec![HostAction::Pointer { player, x: number(x, "an x")?, y: number(y, "a y")? }],
            _ => bail!("after the frame number comes {VERBS}, and then perhaps `player N`"),
        };
        self.0.entry(frame).or_default().extend(actions);
        Ok(())
    }
}

fn number(word: &str, what: &str) -> Result<i32> {
    word.parse().map_err(|_| anyhow!("`{word}` is not {what}"))
}

fn key_code(word: &str, keys: &[(&str, i32)]) -> Result<i32> {
    let name = word.strip_prefix("Key.").unwrap_or(word);
    let named = keys.iter().find(|key| key.0.eq_ignore_ascii_case(name)).map(|key| key.1);
    named.or_else(|| literal(word)).ok_or_else(|| {
        let help = did_you_mean(name, keys.iter().map(|key| key.0));
        anyhow!("`{word}` is not a key; {}", help.unwrap_or("write a name such as `Left`, or one character".into()))
    })
}

/// One character, quoted or not, or else a number.
fn literal(word: &str) -> Option<i32> {
    let bare = word.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(word);
    bare.parse::<char>().map(|char| char as i32).ok().or_else(|| word.parse().ok())
}

/// The constants of the prelude's `Key` namespace.
fn key_names(program: &Program) -> Vec<(&str, i32)> {
    let prelude = program.sources().iter().filter(|(_, file)| file.origin == Origin::Prelude);
    let lines = prelude.flat_map(|(_, file)| file.text.lines()).skip_while(|line| *line != "namespace Key {");
    let constants = lines.take_while(|line| *line != "}").filter_map(|line| line.trim().strip_prefix("const "));
    let value = |text: &str| text.parse().ok().or_else(|| literal(text));
    constants.filter_map(|it| it.split_once(" = ")).filter_map(|(name, text)| Some((name, value(text)?))).collect()
}
