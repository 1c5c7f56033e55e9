//! The C example neither leaks nor touches memory that is not its own.

mod support;

use std::process::Command;

use support::{build, hosts, succeed};

#[test]
fn the_example_is_clean_under_valgrind_on_the_shared_library() {
    let folder = tempfile::tempdir().unwrap();
    let checks = ["--quiet", "--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=definite,indirect"];
    let printed =
        succeed(Command::new("valgrind").args(checks).arg(build(folder.path(), "libludic_c.so")).current_dir(hosts()));
    assert!(printed.ends_with("all is well\n"), "{printed}");
}
