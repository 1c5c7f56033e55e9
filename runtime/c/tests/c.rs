//! The header is fresh, and the C example runs.
#![allow(clippy::disallowed_methods, reason = "these tests build and run files")]

mod support;

use std::path::Path;
use std::process::Command;

use support::{CRATE, build, hosts, succeed};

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
