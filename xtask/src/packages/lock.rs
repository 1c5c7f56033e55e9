//! `package.lock`: the exact contents of every package that a game uses, directly or not.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::manifest::package_name;
use super::{Request, lines};

pub const FILE: &str = "package.lock";

const HEADER: &str = "# Written by `x`. Keep it under version control, so that every clone gets the same packages.\n";

/// By package name.
pub type Pins = BTreeMap<String, Pin>;

#[derive(Clone, PartialEq, Eq)]
pub struct Pin {
    pub request: Request,
    /// For a package from git.
    pub commit: Option<String>,
    pub hash: String,
}

pub fn read(project: &Path) -> Result<Pins> {
    let (path, mut pins) = (project.join(FILE), Pins::new());
    if path.exists() {
        lines::parse(&path.display().to_string(), &lines::read_file(&path)?, |line| {
            let name = package_name(line, "package")?;
            let pin = Pin { request: Request::read(line)?, commit: line.take("commit"), hash: line.require("sha256")? };
            pins.insert(name, pin);
            Ok(())
        })?;
    }
    Ok(pins)
}

pub fn write(project: &Path, pins: &Pins) -> Result<()> {
    let mut text = HEADER.to_owned();
    for (name, Pin { request, commit, hash }) in pins {
        let commit = commit.as_deref().map(|commit| ("commit", commit));
        let exact: Vec<_> = commit.into_iter().chain([("sha256", hash.as_str())]).collect();
        text += &format!("{} {}\n", request.line(("package", name)), lines::write(&exact));
    }
    crate::disk::replace_file(&project.join(FILE), &text)
}
