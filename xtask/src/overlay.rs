//! A game's files with some texts supplied from memory: an editor's unsaved buffers, or a root that only imports.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ludic::Folder;
use ludic_compiler::{Analysis, Files, Trees, analyse};

use crate::discover::identity;

/// Texts by the [`identity`] of their files.
pub type Texts<'t> = BTreeMap<&'t Path, &'t str>;

/// Checks the program that starts at `root`. `cursor` is as for [`analyse`].
pub fn analyse_file(root: &Path, texts: &Texts, trees: Option<&Trees>, cursor: Option<(&str, u32)>) -> Analysis {
    let (folder, root) = Folder::of(root);
    analyse(&root, &Overlay { folder, texts, trees }, cursor)
}

/// Checks packages as a game in `folder` would see them.
pub fn analyse_packages(folder: &Path, packages: &[String]) -> Analysis {
    let imports: String = packages.iter().map(|name| format!("import {name:?}\n")).collect();
    let root = importer_in(folder);
    analyse_file(&root, &Texts::from([(root.as_path(), imports.as_str())]), None, None)
}

/// The packages that a game in `folder` can import.
pub fn installed_packages(folder: &Path) -> Vec<String> {
    Folder::of(&importer_in(folder)).0.packages()
}

fn importer_in(folder: &Path) -> PathBuf {
    identity(folder).join("(imports)")
}

struct Overlay<'o> {
    folder: Folder,
    texts: &'o Texts<'o>,
    trees: Option<&'o Trees>,
}

impl Files for Overlay<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let text = self.folder.on_disk(path).and_then(|file| self.texts.get(identity(&file).as_path()));
        text.map_or_else(|| self.folder.read(path), |text| Ok(Some(text.as_bytes().to_vec())))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.folder.list(folder)
    }

    fn package(&self, name: &str) -> Option<String> {
        self.folder.package(name)
    }

    fn packages(&self) -> Vec<String> {
        self.folder.packages()
    }

    fn shortest(&self, path: &str) -> String {
        self.folder.shortest(path)
    }

    fn trees(&self) -> Option<&Trees> {
        self.trees
    }

    fn display(&self, path: &str) -> String {
        self.folder.display(path)
    }
}
