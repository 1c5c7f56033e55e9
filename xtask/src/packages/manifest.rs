//! `package.ludic`: a game's or package's name, version and dependencies.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ludic::{Bundle, Folder};
use ludic_compiler::Files;
use semver::Version;

use super::lines::{self, Line};

pub struct Manifest {
    pub name: String,
    pub version: Version,
    /// Apart from standard packages, which are always there.
    pub dependencies: Vec<Dependency>,
    /// As it was written, so that adding a line disturbs no other.
    text: String,
}

pub struct Dependency {
    pub name: String,
    pub request: Request,
    line: usize,
}

/// Where a package comes from, and which version.
#[derive(Clone, PartialEq, Eq)]
pub struct Request {
    pub source: Source,
    pub version: Option<Version>,
}

/// A relative path starts from the folder of the file that has it.
#[derive(Clone, PartialEq, Eq)]
pub enum Source {
    Git(String),
    Folder(String),
}

impl Manifest {
    /// A first manifest for the game in `folder`.
    pub fn new(folder: &Path) -> Result<Self> {
        let folder = std::path::absolute(folder)?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy().replace(|c| !is_name_character(c), "_");
        let name = Some(name.trim_matches(['.', '-'])).filter(|name| !name.is_empty()).unwrap_or("game");
        Self::parse(Folder::MANIFEST, format!("package \"{name}\"\nversion \"0.1.0\"\n"))
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(Folder::MANIFEST);
        Self::parse(&path.display().to_string(), lines::read_file(&path)?)
    }

    pub fn parse(file: &str, text: String) -> Result<Self> {
        let (mut name, mut version, mut dependencies) = (None, None, Vec::<Dependency>::new());
        lines::parse(file, &text, |line| {
            match line.first_key() {
                "package" => ensure!(name.replace(package_name(line, "package")?).is_none(), "a second `package`"),
                "version" => ensure!(version.replace(self::version(line)?).is_none(), "a second `version`"),
                "require" => {
                    let name = package_name(line, "require")?;
                    ensure!(dependencies.iter().all(|other| other.name != name), "`{name}` is already required");
                    if is_standard(&name) {
                        self::version(line)?;
                    } else {
                        dependencies.push(Dependency { name, request: Request::read(line)?, line: line.index });
                    }
                }
                other => bail!("a line starts with `package`, `version` or `require`, not `{other}`"),
            }
            Ok(())
        })?;
        let name = name.with_context(|| format!("{file} needs a line such as `package \"my_game\"`"))?;
        let version = version.flatten().with_context(|| format!("{file} needs a line such as `version \"1.0.0\"`"))?;
        Ok(Self { name, version, dependencies, text })
    }

    /// This manifest with one dependency added or replaced.
    pub fn requiring(&self, name: &str, request: &Request) -> Result<Self> {
        let ending = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let new = request.line(("require", name));
        let mut lines: Vec<_> = self.text.trim_end().lines().collect();
        match self.dependencies.iter().find(|dependency| dependency.name == name) {
            Some(old) if old.request == *request => {}
            Some(old) => lines[old.line] = &new,
            None => lines.push(&new),
        }
        Self::parse(Folder::MANIFEST, lines.join(ending) + ending)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        crate::disk::replace_file(&folder.join(Folder::MANIFEST), &self.text)
    }
}

impl Request {
    pub(super) fn read(line: &mut Line) -> Result<Self> {
        let source = line.take("git").map(Source::Git).or_else(|| line.take("folder").map(Source::Folder));
        Ok(Self {
            source: source.context("this line needs `git \"URL\"` or `folder \"PATH\"`")?,
            version: version(line)?,
        })
    }

    pub(super) fn line(&self, first: (&str, &str)) -> String {
        let source = match &self.source {
            Source::Git(url) => ("git", url.as_str()),
            Source::Folder(path) => ("folder", path.as_str()),
        };
        let version = self.version.as_ref().map(Version::to_string);
        let version = version.as_deref().map(|version| ("version", version));
        lines::write(&[first, source].into_iter().chain(version).collect::<Vec<_>>())
    }
}

impl Source {
    /// Whether git would take this for an address, such as `https://host/path` or `user@host:path`, and not a path.
    pub fn is_url(text: &str) -> bool {
        // One letter before the colon is a Windows drive.
        text.split_once(':').is_some_and(|(start, _)| start.len() > 1 && !start.contains(['/', '\\']))
    }

    pub fn text(&self) -> &str {
        let (Self::Git(text) | Self::Folder(text)) = self;
        text
    }

    pub(super) fn is_relative(&self) -> bool {
        !(matches!(self, Self::Git(url) if Self::is_url(url)) || Path::new(self.text()).is_absolute())
    }
}

/// As `x add` takes it.
impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.source.text())?;
        self.version.iter().try_for_each(|version| write!(f, "@{version}"))
    }
}

pub(super) fn is_standard(name: &str) -> bool {
    Bundle::default().package(name).is_some()
}

/// A name becomes a folder's, so it may not be a path.
pub(super) fn package_name(line: &mut Line, key: &str) -> Result<String> {
    let name = line.require(key)?;
    let sound = !name.is_empty() && name.chars().all(is_name_character) && name.trim_matches(['.', '-']) == name;
    ensure!(sound, "{name:?} is not a package name: use letters, digits and `_`, with `.` or `-` between them");
    Ok(name)
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "_.-".contains(c)
}

fn version(line: &mut Line) -> Result<Option<Version>> {
    let parse =
        |text: String| text.parse().ok().with_context(|| format!("{text:?} is not a version such as \"1.0.0\""));
    line.take("version").map(parse).transpose()
}
