//! Lists every file of the `ludic.*` folders as a table for `src/lib.rs` to include.

#![allow(clippy::disallowed_methods, reason = "a build script's job is to read and write files")]

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=.");
    let root = env::var("CARGO_MANIFEST_DIR")?;
    let walk = WalkDir::new(&root).min_depth(1).sort_by_file_name().into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        if entry.depth() == 1 { name.starts_with("ludic.") } else { !name.starts_with('.') }
    });
    let mut table = String::from("&[\n");
    for entry in walk {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "ludic") {
            let path = entry.path().strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            table += &format!("    ({path:?}, include_str!({:?})),\n", entry.path());
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), table + "]\n")?)
}
