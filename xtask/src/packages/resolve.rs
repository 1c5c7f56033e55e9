//! Follows a manifest's dependencies to one copy of each package, and installs them only if all is well.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ludic_compiler::join_path;

use super::contents::Contents;
use super::lock::{self, Pin, Pins};
use super::manifest::is_standard;
use super::shelf::Shelf;
use super::{Manifest, Request, Source, git};
use crate::{Fault, terminal};

pub struct Resolver {
    project: PathBuf,
    shelf: Shelf,
    /// As the lock file has them.
    pins: Pins,
    /// Asked for afresh, so that whatever they hold now is accepted.
    added: BTreeMap<String, Package>,
}

struct Package {
    manifest: Manifest,
    pin: Pin,
    /// Absent when the right copy is already installed.
    to_install: Option<Contents>,
}

impl Resolver {
    pub fn new(project: &Path) -> Result<Self> {
        let shelf = Shelf::open(project)?;
        Ok(Self { project: project.to_owned(), shelf, pins: lock::read(project)?, added: BTreeMap::new() })
    }

    /// Fetches a package whatever the lock file says of it, for [`Self::install`] to pin. It gives the manifest.
    pub fn add(&mut self, request: &Request) -> Result<&Manifest> {
        let package = self.fetch(request, None)?;
        let name = package.manifest.name.clone();
        ensure!(!is_standard(&name), "`{name}` is a standard package, which any game can import as it is");
        Ok(&self.added.entry(name).insert_entry(package).into_mut().manifest)
    }

    pub fn install(mut self, game: &Manifest) -> Result<()> {
        let packages = self.resolve(game)?;
        self.shelf.retain(|name| packages.contains_key(name))?;
        for (name, package) in &packages {
            if let Some(contents) = &package.to_install {
                self.shelf.put(name, contents).with_context(|| format!("cannot install `{name}`"))?;
                terminal::note(format_args!("installed {name} {}", package.manifest.version));
            }
        }
        let pins: Pins = packages.into_iter().map(|(name, package)| (name, package.pin)).collect();
        if pins != self.pins {
            lock::write(&self.project, &pins)?;
        }
        Ok(())
    }

    fn resolve(&mut self, game: &Manifest) -> Result<BTreeMap<String, Package>> {
        let mut wanted: VecDeque<_> =
            game.dependencies.iter().map(|it| (it.name.clone(), it.request.clone(), game.name.clone())).collect();
        let (mut packages, mut first_wanted_by) = (BTreeMap::<String, Package>::new(), BTreeMap::new());
        while let Some((name, request, by)) = wanted.pop_front() {
            if let Some(chosen) = packages.get(&name) {
                let conflict = format!(
                    "version conflict: `{}` requires `{name}` from {}, but `{by}` requires it from {request}; a game \
                     holds one version of each package",
                    first_wanted_by[&name], chosen.pin.request
                );
                ensure!(self.satisfies(chosen, &request), Fault(conflict));
                continue;
            }
            let package = self.obtain(&name, &request)?;
            let found = &package.manifest.name;
            ensure!(*found == name, Fault(format!("`{by}` requires `{name}` from {request}, which is `{found}`")));
            for dependency in &package.manifest.dependencies {
                let inner = seen_from_game(&dependency.request, &request.source)
                    .with_context(|| format!("`{name}` requires `{}` from {}", dependency.name, dependency.request))?;
                wanted.push_back((dependency.name.clone(), inner, name.clone()));
            }
            first_wanted_by.insert(name.clone(), by);
            packages.insert(name, package);
        }
        Ok(packages)
    }

    /// A named version is the same from any mirror. Without one, only the same source will do.
    fn satisfies(&self, chosen: &Package, request: &Request) -> bool {
        let place = |source: &Source| crate::discover::identity(&self.project.join(source.text()));
        match &request.version {
            Some(version) => *version == chosen.manifest.version,
            None => place(&request.source) == place(&chosen.pin.request.source),
        }
    }

    fn obtain(&mut self, name: &str, request: &Request) -> Result<Package> {
        if let Some(package) = self.added.remove(name) {
            return Ok(package);
        }
        let Some(pin) = self.pins.get(name).filter(|pin| pin.request == *request) else {
            return self.fetch(request, None);
        };
        let installed = self.shelf.get(name)?.filter(|contents| contents.hash() == pin.hash);
        // Looking at a folder costs little, and running an old copy of it in silence would mislead.
        let has_original = matches!(&request.source, Source::Folder(path) if self.project.join(path).is_dir());
        if let Some(contents) = installed.as_ref().filter(|_| !has_original) {
            return Ok(Package { manifest: contents.manifest()?, pin: pin.clone(), to_install: None });
        }
        let package = self.fetch(request, pin.commit.as_deref())?;
        let changed = format!(
            "`{name}` has changed: {} pins the hash {}, but {request} now has {}; if you trust the change, accept it \
             with `x add {request}`",
            lock::FILE,
            pin.hash,
            package.pin.hash
        );
        ensure!(package.pin.hash == pin.hash, Fault(changed));
        Ok(Package { pin: pin.clone(), to_install: package.to_install.filter(|_| installed.is_none()), ..package })
    }

    /// `commit` says what to take from git when there is no version to name a tag.
    fn fetch(&self, request: &Request, commit: Option<&str>) -> Result<Package> {
        let fetch = || {
            let (contents, commit) = match &request.source {
                Source::Folder(path) => (Contents::read(&self.project.join(path))?, None),
                Source::Git(url) => {
                    let tag = request.version.as_ref().map(|version| format!("refs/tags/v{version}"));
                    let (contents, commit) =
                        git::fetch(&self.project, url, tag.as_deref().or(commit).unwrap_or("HEAD"))?;
                    (contents, Some(commit))
                }
            };
            let manifest = contents.manifest()?;
            let agrees = request.version.as_ref().is_none_or(|version| *version == manifest.version);
            ensure!(agrees, Fault(format!("its manifest says that it is version {}", manifest.version)));
            let pin = Pin { request: request.clone(), commit, hash: contents.hash() };
            Ok(Package { manifest, pin, to_install: Some(contents) })
        };
        fetch().with_context(|| format!("cannot get the package at {request}"))
    }
}

/// A package's own `request`, with any relative path made to start from the game's folder.
fn seen_from_game(request: &Request, package: &Source) -> Result<Request> {
    let names_folder = request.source.is_relative() || matches!(request.source, Source::Folder(_));
    let from_git = matches!(package, Source::Git(_));
    ensure!(!(from_git && names_folder), Fault("a package from git cannot reach outside its own folder".into()));
    if !request.source.is_relative() {
        return Ok(request.clone());
    }
    let root = if package.text().starts_with('/') { "/" } else { "" };
    let path = format!("{root}{}", join_path(package.text(), request.source.text()));
    let source = if matches!(request.source, Source::Git(_)) { Source::Git(path) } else { Source::Folder(path) };
    Ok(Request { source, version: request.version.clone() })
}
