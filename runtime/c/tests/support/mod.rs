//! Builds and runs the C example.

use std::path::{Path, PathBuf};
use std::process::Command;

pub const CRATE: &str = env!("CARGO_MANIFEST_DIR");

pub fn hosts() -> PathBuf {
    Path::new(CRATE).join("../../examples/hosts")
}

/// Cargo puts the libraries beside this test.
pub fn build(folder: &Path, library: &str) -> PathBuf {
    let (program, library) = (folder.join("host"), std::env::current_exe().unwrap().with_file_name(library));
    let mut compiler = Command::new("cc");
    compiler.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-I"]).arg(Path::new(CRATE).join("include"));
    succeed(compiler.arg(hosts().join("c/host.c")).arg(library).args(["-lm", "-lpthread", "-ldl", "-o"]).arg(&program));
    program
}

pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
