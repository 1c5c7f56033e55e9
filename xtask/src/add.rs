//! `x add`: lists a package in the game's manifest, installs it and pins it.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use ludic::Folder;
use ludic_compiler::join_path;
use semver::Version;

use crate::packages::{self, Manifest, Request, Resolver, Source};

#[derive(clap::Args)]
pub struct Args {
    /// A git URL or a folder. Version 1.0.0 is the tag v1.0.0; without one, a URL gives its newest release
    #[arg(value_name = "SOURCE[@VERSION]")]
    source: String,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let here = fs::canonicalize(env::current_dir()?)?;
    let (project, manifest) = match Folder::project_of(&here) {
        Some(project) => Manifest::read(&project).map(|manifest| (project, manifest))?,
        None => (here.clone(), Manifest::new(&here)?),
    };
    let request = request(&args.source, &here, &project).with_context(|| format!("cannot add {}", args.source))?;
    let mut resolver = Resolver::new(&project)?;
    let Manifest { name, version, .. } = resolver.add(&request)?;
    let (name, version) = (name.clone(), version.clone());
    ensure!(name != manifest.name, "`{name}` cannot require itself");
    let manifest = manifest.requiring(&name, &request)?;
    resolver.install(&manifest)?;
    manifest.write(&project)?;
    say!("Added {name} {version}. Use it with: import \"{name}\"");
    Ok(ExitCode::SUCCESS)
}

/// What the user meant by `text`, typed in the folder `here`.
fn request(text: &str, here: &Path, project: &Path) -> Result<Request> {
    ensure!(!text.is_empty() && !text.contains(char::is_control), "that is neither a URL nor a folder");
    let (place, version) = split_version(text)?;
    let source = if Source::is_url(place) {
        Source::Git(place.to_owned())
    } else {
        let folder = here.join(place);
        ensure!(folder.is_dir(), "there is no such folder, and a git URL starts with a scheme such as `https://`");
        let inside = here.strip_prefix(project)?.to_string_lossy();
        let path = if Path::new(place).is_absolute() { place.to_owned() } else { join_path(&inside, place) };
        let is_bare_repository = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        let names_tag = version.is_some() && folder.join(".git").exists();
        if is_bare_repository || names_tag { Source::Git(path) } else { Source::Folder(path) }
    };
    let version = match (&source, version) {
        (Source::Git(url), None) => packages::newest_version(project, url)?,
        (_, version) => version,
    };
    Ok(Request { source, version })
}

/// An `@` may also belong to the address, as in `git@host:path`, or to a folder's name.
fn split_version(text: &str) -> Result<(&str, Option<Version>)> {
    match text.rsplit_once('@') {
        Some((place, version)) if !version.contains(['/', '\\', ':']) && !Path::new(text).exists() => {
            let parsed = version.strip_prefix('v').unwrap_or(version).parse().ok();
            Ok((place, Some(parsed.with_context(|| format!("`{version}` is not a version such as 1.0.0"))?)))
        }
        _ => Ok((text, None)),
    }
}
