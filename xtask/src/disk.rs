//! Writes files without ever losing the old contents to a failure half-way.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// Leaves either the old contents or the new, whenever the process stops.
pub fn replace_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let replace = || -> Result<()> {
        // This gives a new file the usual permissions, which a temporary one lacks.
        let permissions = fs::File::options().append(true).create(true).open(path)?.metadata()?.permissions();
        let path = fs::canonicalize(path)?;
        let mut file = NamedTempFile::new_in(path.parent().context("it has no folder")?)?;
        file.write_all(contents.as_ref())?;
        file.as_file().set_permissions(permissions)?;
        file.persist(path)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write `{}`", path.display()))
}
