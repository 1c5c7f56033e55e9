//! Reads files, and writes them without ever losing the old contents to a failure half-way.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Refuses a pipe or a device, which may never end.
pub fn open_file(path: &Path) -> Result<fs::File> {
    let open = || -> Result<_> {
        ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
        Ok(fs::File::open(path)?)
    };
    open().with_context(|| format!("cannot read `{}`", path.display()))
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_file(path)?.read_to_end(&mut bytes).with_context(|| format!("cannot read `{}`", path.display()))?;
    Ok(bytes)
}

/// Leaves either the old contents or the new, whenever the process stops.
pub fn replace_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let replace = || -> Result<()> {
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // Made this way, a new file gets the usual permissions, which a temporary one lacks.
        let create = |temporary: &Path| fs::File::create_new(temporary);
        let mut file = tempfile::Builder::new().make_in(path.parent().context("it has no folder")?, create)?;
        if let Ok(old) = fs::metadata(&path) {
            ensure!(old.is_file(), "it is not a regular file");
            fs::File::options().append(true).open(&path)?;
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(contents.as_ref())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write `{}`", path.display()))
}
