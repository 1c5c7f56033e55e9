//! The README and the manual: their samples work, and their links lead somewhere.

use std::fs;
use std::path::PathBuf;

use walkdir::WalkDir;

use crate::support::{Sandbox, repository};

#[test]
fn samples_compile_and_pass() {
    let sandbox = Sandbox::new(&[]);
    for page in pages() {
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

#[test]
fn links_resolve_and_the_index_has_every_page() {
    let index = fs::read_to_string(repository().join("docs/README.md")).unwrap();
    let mut faults = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let broken = targets.filter(|target| !target.contains("://") && !page.parent().unwrap().join(target).exists());
        faults.extend(broken.map(|target| format!("{} links to {target}, which does not exist", page.display())));
        let name = page.strip_prefix(repository().join("docs")).map_or("README.md", |name| name.to_str().unwrap());
        if name != "README.md" && !index.contains(&format!("]({name})")) {
            faults.push(format!("docs/README.md does not list {name}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let manual = WalkDir::new(repository().join("docs")).into_iter().map(|entry| entry.unwrap().into_path());
    let pages = manual.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.chain([repository().join("README.md")])
}
