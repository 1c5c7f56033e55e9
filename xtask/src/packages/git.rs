//! Fetches from git. An address is only ever an argument after `--`: never a command, and never an option.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use semver::Version;

use super::Source;
use super::contents::Contents;

/// The files at `revision`, and their commit. A relative `url` starts from `project`.
pub fn fetch(project: &Path, url: &str, revision: &str) -> Result<(Contents, String)> {
    let clone = tempfile::tempdir()?;
    let git = |arguments: &[&str]| git(clone.path(), arguments);
    run(&mut git(&["init", "--quiet", "--template="]))?;
    run(git(&["fetch", "--quiet", "--depth=1", "--no-tags", "--"]).arg(address(project, url)?).arg(revision))?;
    run(&mut git(&["-c", "core.autocrlf=false", "checkout", "--quiet", "--detach", "FETCH_HEAD"]))?;
    let commit = run(&mut git(&["rev-parse", "HEAD"]))?;
    Ok((Contents::read(clone.path())?, commit.trim().to_owned()))
}

/// The highest release among the tags such as `v1.0.0`.
pub fn newest_version(project: &Path, url: &str) -> Result<Option<Version>> {
    let tags = run(git(project, &["ls-remote", "--tags", "--refs", "--"]).arg(address(project, url)?))?;
    let versions = tags.lines().filter_map(|line| line.split_once("refs/tags/v")?.1.parse::<Version>().ok());
    Ok(versions.filter(|version| version.pre.is_empty()).max())
}

fn address(project: &Path, url: &str) -> Result<OsString> {
    ensure!(!url.starts_with('-'), "an address cannot start with `-`");
    Ok(if Source::is_url(url) { url.into() } else { project.join(url).into() })
}

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    // Other transports, such as `ext::`, run a program that the address names.
    git.current_dir(folder).args(arguments).env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file");
    // Inside a git hook these name the game's own repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
        git.env_remove(variable);
    }
    git
}

fn run(git: &mut Command) -> Result<String> {
    let output = git.output().context("cannot run `git`; is it installed?")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let complaint = complaint.split("\n\n").next().unwrap_or_default().trim().replace("fatal: ", "");
    ensure!(output.status.success(), "git says: {complaint}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
