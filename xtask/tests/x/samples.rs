//! Every `ludic` block in the README and the manual compiles, and its tests pass.

use std::fs;

use walkdir::WalkDir;

use crate::support::{Sandbox, repository};

#[test]
fn samples_compile_and_pass() {
    let manual = WalkDir::new(repository().join("docs")).into_iter().map(|entry| entry.unwrap().into_path());
    let pages = manual.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let sandbox = Sandbox::new(&[]);
    for page in pages.chain([repository().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let name = page.strip_prefix(repository()).unwrap().display();
        let mut lines = text.lines().zip(1..);
        while let Some((_, start)) = lines.find(|(line, _)| line.trim() == "```ludic") {
            let sample: Vec<_> = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```").collect();
            // The padding makes an error's line number that of the page.
            sandbox.write(&format!("{name}-{start}.ludic"), "\n".repeat(start) + &sample.join("\n"));
        }
    }
    sandbox.x(&["check"]).exits(0);
    sandbox.x(&["test"]).exits(0);
}
