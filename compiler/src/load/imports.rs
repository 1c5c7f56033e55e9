//! Works out which files an `import` names: those beside the importer first, then packages.

use ludic_syntax::ast::Name;
use ludic_syntax::{Diagnostic, FileId};
use wildmatch::WildMatch;

use super::{Loader, UnitId, join_path, split_path};
use crate::did_you_mean;

const MANIFEST: &str = "package.ludic";

type Found = Result<Vec<FileId>, String>;

impl Loader<'_> {
    pub(super) fn import(&mut self, from: FileId, path: &Name) -> Result<Vec<FileId>, Box<Diagnostic>> {
        let folder = split_path(&self.loaded.sources.file(from).path).0.to_owned();
        let error = |cause: &str| Diagnostic::new(path.span, format!("cannot import \"{}\"", path.text), cause);
        match self.search(&folder, self.units[from.0 as usize], &path.text.replace('\\', "/")) {
            Err(cause) => Err(error(&cause).into()),
            Ok(found) if found.is_empty() => {
                let mut error = error("there is no such file beside this one, and no such package");
                error.help = self.suggest_import(&folder, &path.text);
                Err(error.into())
            }
            Ok(found) => Ok(found),
        }
    }

    /// Opens `inside` the package, or its entry file.
    pub(super) fn import_package(&mut self, name: &str, folder: Option<String>, inside: Option<&str>) -> Found {
        let Some(folder) = folder.or_else(|| self.files.package(name)) else { return Ok(Vec::new()) };
        let unit = self.unit(name, &folder);
        self.open_matching(&join_path(&folder, inside.unwrap_or(&entry_file(name))), unit)
    }

    fn search(&mut self, folder: &str, unit: UnitId, path: &str) -> Found {
        if path.starts_with('/') {
            return Err("an import's path starts from the importing file's folder, not with `/`".into());
        }
        let beside = join_path(folder, path);
        if !self.loaded.may_read(unit, &beside) {
            return Err("a package cannot reach outside its own folder".into());
        }
        let names_files = path.ends_with(".ludic") || path.ends_with('*');
        let (package, inside) = if names_files { split_path(&beside) } else { (beside.as_str(), "") };
        let name = split_path(package).1;
        let is_package = if names_files {
            package != folder && path.contains('/') && self.is_package_folder(package)
        } else {
            self.files.list(package).contains(&entry_file(name))
        };
        let found = match (is_package, names_files) {
            (true, _) => self.import_package(name, Some(package.to_owned()), names_files.then_some(inside))?,
            (false, true) => self.open_matching(&beside, unit)?,
            (false, false) => Vec::new(),
        };
        if !found.is_empty() {
            return Ok(found);
        }
        match path.split_once('/') {
            Some((name, inside)) => self.import_package(name, None, Some(inside)),
            None => self.import_package(path, None, None),
        }
    }

    fn is_package_folder(&self, folder: &str) -> bool {
        let name = split_path(folder).1;
        let names = self.files.list(folder);
        names.contains(&entry_file(name)) && (name.contains('.') || names.iter().any(|file| file == MANIFEST))
    }

    fn open_matching(&mut self, path: &str, unit: UnitId) -> Found {
        if !self.loaded.may_read(unit, path) {
            return Err("this is outside the package's folder".into());
        }
        let (folder, pattern) = split_path(path);
        let mut names = vec![pattern.to_owned()];
        if pattern.contains('*') {
            let pattern = WildMatch::new(pattern);
            names = self.files.list(folder);
            // Editors leave hidden lock and backup files beside the real ones.
            names.retain(|name| pattern.matches(name) && name.ends_with(".ludic") && !name.starts_with('.'));
            names.retain(|name| name != MANIFEST);
            names.sort();
        }
        names.iter().filter_map(|name| self.open(&join_path(folder, name), unit).transpose()).collect()
    }

    fn suggest_import(&self, folder: &str, path: &str) -> Option<String> {
        let (written_folder, _) = split_path(path);
        let neighbours = self.files.list(&join_path(folder, written_folder));
        let mut names: Vec<_> = neighbours.iter().map(|name| join_path(written_folder, name)).collect();
        let with_extension = format!("{path}.ludic");
        if names.contains(&with_extension) {
            return Some(format!("did you mean `{with_extension}`?"));
        }
        names.extend(self.files.packages());
        did_you_mean(path, names.iter().map(String::as_str))
    }
}

/// The file that importing a package opens.
pub fn entry_file(package: &str) -> String {
    format!("{}.ludic", package.rsplit('.').next().unwrap_or(package))
}
