//! The header is fresh, and the C example builds against both libraries, runs, and is clean under Valgrind.
#![allow(clippy::disallowed_methods, reason = "these tests build and run files")]

use std::path::{Path, PathBuf};
use std::process::Command;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_fresh() {
    let (path, mut wanted) = (Path::new(CRATE).join("include/ludic.h"), Vec::new());
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(CRATE));
    builder.with_src(Path::new(CRATE).join("src/lib.rs")).generate().unwrap().write(&mut wanted);
    if std::env::var_os("LUDIC_BLESS").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == wanted, "ludic.h is stale; run this test with LUDIC_BLESS=1");
}

#[test]
fn the_example_runs_on_the_static_library() {
    let folder = tempfile::tempdir().unwrap();
    let printed = succeed(Command::new(build(folder.path(), "libludic_c.a")).current_dir(hosts()));
    assert!(printed.contains("spotted") && printed.ends_with("all is well\n"), "{printed}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_example_is_clean_under_valgrind_on_the_shared_library() {
    let folder = tempfile::tempdir().unwrap();
    let checks = ["--quiet", "--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=definite,indirect"];
    let printed =
        succeed(Command::new("valgrind").args(checks).arg(build(folder.path(), "libludic_c.so")).current_dir(hosts()));
    assert!(printed.ends_with("all is well\n"), "{printed}");
}

fn hosts() -> PathBuf {
    Path::new(CRATE).join("../../examples/hosts")
}

/// Cargo puts the libraries beside this test.
fn build(folder: &Path, library: &str) -> PathBuf {
    let (program, library) = (folder.join("host"), std::env::current_exe().unwrap().with_file_name(library));
    let mut compiler = Command::new("cc");
    compiler.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-I"]).arg(Path::new(CRATE).join("include"));
    succeed(compiler.arg(hosts().join("c/host.c")).arg(library).args(["-lm", "-lpthread", "-ldl", "-o"]).arg(&program));
    program
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
