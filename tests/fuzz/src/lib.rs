//! What the fuzz targets share: their seeds, and ways to wrap and play what they mutate.

pub mod plain;

use std::fs;
use std::path::{Path, PathBuf};

use ludic::{Options, Program, Sim};

/// Every file of the repository with one of these extensions.
pub fn files(extensions: &[&str]) -> Vec<PathBuf> {
    let wanted = |path: &PathBuf| path.extension().is_some_and(|found| extensions.iter().any(|it| found == *it));
    let walk = |folder| walkdir::WalkDir::new(repository().join(folder)).sort_by_file_name();
    let entries = ["examples", "stdlib", "tests", "xtask/template"]
        .into_iter()
        .flat_map(|folder| walk(folder).into_iter().filter_entry(|entry| entry.file_name() != "target"));
    entries.map(|entry| entry.unwrap().into_path()).filter(wanted).collect()
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn read(path: impl AsRef<Path>) -> Vec<u8> {
    fs::read(repository().join(path)).unwrap()
}

/// Writes `corpus/TARGET`, which libFuzzer reads next.
pub fn sow(target: &str, seeds: impl IntoIterator<Item = Vec<u8>>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&folder).unwrap();
    for (number, seed) in seeds.into_iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
    }
}

pub fn options() -> Options {
    Options { threads: 1, ..Options::default() }
}

/// The game of `tests/formats`, which holds every kind of value.
pub fn keeper() -> Program {
    Program::load(repository().join("tests/formats/keeper.ludic")).unwrap()
}

/// Steps a few frames. A runtime error is a fine outcome, if it can be shown; a world that lives must save and load.
pub fn play(sim: &mut Sim) {
    match (0..3).try_for_each(|_| sim.step()) {
        Ok(()) => {
            sim.checksum();
            let save = sim.save().unwrap();
            sim.load(&save, ludic::Drops::Allow).expect("a world loads its own save");
        }
        Err(error) => drop(error.render(false)),
    }
}
