//! The files that make up one package, and their hash.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ludic::Folder;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::{Manifest, lock};
use crate::discover;

/// A larger package is refused.
const MAX_BYTES: u64 = 256 << 20;

/// By `/`-separated path.
pub struct Contents(BTreeMap<String, Vec<u8>>);

impl Contents {
    /// Leaves out hidden names, build caches, the lock file, and folders that have a manifest of their own.
    pub fn read(folder: &Path) -> Result<Self> {
        ensure!(folder.is_dir(), "there is no such folder");
        ensure!(folder.join(Folder::MANIFEST).is_file(), "it has no `{}` at its top", Folder::MANIFEST);
        let belongs = |entry: &DirEntry| {
            let nested = entry.depth() > 0 && entry.path().join(Folder::MANIFEST).exists();
            discover::is_searched(entry) && !nested && entry.file_name() != lock::FILE
        };
        let (mut files, mut total) = (BTreeMap::new(), 0);
        for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(belongs) {
            let entry = entry?;
            if entry.file_type().is_dir() {
                continue;
            }
            let parts: Option<Vec<_>> = entry.path().strip_prefix(folder)?.iter().map(|part| part.to_str()).collect();
            let path = parts.with_context(|| format!("the name `{}` is not UTF-8", entry.path().display()))?.join("/");
            ensure!(
                entry.file_type().is_file(),
                "`{path}` is a link or a device, and a package holds only plain files"
            );
            total += entry.metadata()?.len();
            ensure!(total <= MAX_BYTES, "it is larger than the limit of {} MiB a package", MAX_BYTES >> 20);
            let bytes = fs::read(entry.path()).with_context(|| format!("cannot read `{path}`"))?;
            files.insert(path, bytes);
        }
        Ok(Self(files))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        for (path, bytes) in &self.0 {
            let file = folder.join(path);
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            fs::write(file, bytes)?;
        }
        Ok(())
    }

    /// Text hashes alike with either line ending, because git changes them from one machine to the next.
    pub fn hash(&self) -> String {
        let mut hash = Sha256::new();
        for (path, bytes) in &self.0 {
            let text = str::from_utf8(bytes).map(|text| text.replace("\r\n", "\n"));
            for part in [path.as_bytes(), text.as_ref().map_or(bytes.as_slice(), String::as_bytes)] {
                hash.update((part.len() as u64).to_le_bytes());
                hash.update(part);
            }
        }
        format!("{:x}", hash.finalize())
    }

    /// The manifest, provided that the package can be imported under the name that it gives.
    pub fn manifest(&self) -> Result<Manifest> {
        let bytes = self.0.get(Folder::MANIFEST).cloned().unwrap_or_default();
        let manifest =
            Manifest::parse(Folder::MANIFEST, String::from_utf8(bytes).context("its manifest is not UTF-8")?)?;
        let entry = format!("{}.ludic", manifest.name.rsplit('.').next().unwrap_or_default());
        ensure!(self.0.contains_key(&entry), "it has no `{entry}` for `import \"{}\"` to load", manifest.name);
        Ok(manifest)
    }
}
