//! One snapshot for each kind of error: the source, and below it what the user reads.
//!
//! After a change of wording, run with `INSTA_UPDATE=always` and read the difference.

use std::fs;

use rayon::prelude::*;

use crate::support::{repository, x_in};

#[test]
fn every_error_reads_as_recorded() {
    let folder = repository().join("tests/diagnostics");
    let mut names: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name.ends_with(".ludic"));
    assert!(!names.is_empty());
    names.par_iter().for_each(|name| {
        let run = x_in(&folder, &["run", name]).exits(1);
        let source = fs::read_to_string(folder.join(name)).unwrap();
        insta::with_settings!({
            snapshot_path => folder.join("snapshots"),
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(name.trim_end_matches(".ludic"), format!("{source}\n{}", run.stderr));
        });
    });
}
