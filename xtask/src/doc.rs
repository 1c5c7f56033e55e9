//! `x doc`: a reference in Markdown, made from doc comments.

use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use indexmap::IndexMap;
use ludic::{Bundle, CompileError};
use ludic_compiler::index::{Definition, DefinitionKind as Kind};
use ludic_compiler::{Analysis, Files, PRELUDE, did_you_mean};

use crate::markdown::{code, prose};
use crate::{compile, overlay};

#[derive(clap::Args)]
pub struct Args {
    /// A `.ludic` file, a package such as `ludic.npcai`, or a name such as `Brain` or `Math.lerp`
    /// [default: the builtins and the standard packages]
    subject: Option<String>,
}

const LIBRARY_HEADING: &str = "# The library\n\n`x doc` makes this page from the doc comments in `stdlib/`. \
                               `x doc NAME` shows one entry of it.\n";

pub fn run(args: &Args) -> Result<ExitCode> {
    let (here, subject) = (Path::new("."), args.subject.as_deref());
    let installed = overlay::installed_packages(here);
    let is_package = |name: &str| installed.iter().any(|package| package == name);
    let is_file = |name: &str| !is_package(name) && (name.ends_with(".ludic") || Path::new(name).exists());
    let analysis = match subject {
        None => overlay::analyse_packages(here, &Bundle::default().packages()),
        Some(file) if is_file(file) => {
            let (files, root) = compile::open(Path::new(file))?;
            ludic_compiler::analyse(&root, &files, None)
        }
        Some(package) if is_package(package) => overlay::analyse_packages(here, &[package.to_owned()]),
        Some(_) => overlay::analyse_packages(here, &installed),
    };
    let Analysis { sources, diagnostics, index } = analysis;
    if !diagnostics.is_empty() {
        compile::report(&CompileError { sources, diagnostics });
        return Ok(ExitCode::FAILURE);
    }
    let public: Vec<_> = index.definitions.values().filter(|definition| definition.public).collect();
    let of =
        |package: &str| public.iter().copied().filter(|definition| definition.package == package).collect::<Vec<_>>();
    let page = match subject {
        None => {
            let mut packages: Vec<_> = public.iter().map(|definition| definition.package.as_str()).collect();
            packages.dedup();
            let chapters = packages.iter().map(|package| chapter(&format!("\n## {}", title(package)), &of(package)));
            [LIBRARY_HEADING.to_owned()].into_iter().chain(chapters).collect()
        }
        Some(file) if is_file(file) => chapter(&format!("## {}", code(file)), &of("")),
        Some(package) if is_package(package) => chapter(&format!("## {}", title(package)), &of(package)),
        Some(name) => entry(name, &public)?,
    };
    say!("{}", page.trim());
    Ok(ExitCode::SUCCESS)
}

fn title(package: &str) -> String {
    if package == PRELUDE { "Builtins".into() } else { code(package) }
}

fn full_name(definition: &Definition) -> String {
    if definition.owner.is_empty() {
        definition.name.clone()
    } else {
        format!("{}.{}", definition.owner, definition.name)
    }
}

fn entry(name: &str, public: &[&Definition]) -> Result<String> {
    let matches = |definition: &&Definition| definition.owner == name || full_name(definition) == name;
    let mut found: Vec<_> = public.iter().copied().filter(matches).collect();
    if found.is_empty() {
        found.extend(public.iter().filter(|definition| definition.name == name));
    }
    if found.is_empty() {
        let mut names: Vec<_> = public.iter().map(|definition| full_name(definition)).collect();
        names.extend(public.iter().map(|definition| definition.package.clone()));
        let hint =
            did_you_mean(name, names.iter().map(String::as_str)).map(|hint| format!("; {hint}")).unwrap_or_default();
        bail!("`{name}` is no file, no package and no name in one{hint}");
    }
    let same_package = found.chunk_by(|a, b| a.package == b.package);
    Ok(same_package.map(|group| chapter(&format!("\n## {}", title(&group[0].package)), group)).collect())
}

/// A section for each type or namespace, which holds its members, and one for each kind of the rest.
fn chapter(heading: &str, definitions: &[&Definition]) -> String {
    let mut sections = IndexMap::<String, Vec<&Definition>>::new();
    for &definition in definitions {
        let section = match definition.kind {
            Kind::System => "Systems".into(),
            _ if !definition.owner.is_empty() => code(&definition.owner),
            Kind::Function => "Functions".into(),
            Kind::Const | Kind::Let | Kind::Var => "Constants and variables".into(),
            Kind::Handler => "Handlers".into(),
            _ => code(&definition.name),
        };
        sections.entry(section).or_default().push(definition);
    }
    sections.retain(|_, members| members.iter().any(|member| member.kind != Kind::Namespace));
    sections.sort_by(|a, _, b, _| (a.starts_with('`'), a).cmp(&(b.starts_with('`'), b)));
    let mut page = format!("{heading}\n");
    for (title, members) in sections {
        write!(page, "\n### {title}\n{}", section(&members)).expect("writing to a string cannot fail");
    }
    page
}

fn section(members: &[&Definition]) -> String {
    let is_subject =
        |kind| matches!(kind, Kind::Property | Kind::Model | Kind::Prefab | Kind::Enum | Kind::Event | Kind::Machine);
    let (mut introduction, mut parts, mut rest) = (String::new(), String::new(), String::new());
    for Definition { kind, signature, doc, .. } in members {
        let (keyword, doc) = (kind.keyword().unwrap_or_default(), prose(doc));
        match kind {
            Kind::Namespace if doc.is_empty() => {}
            Kind::Namespace => introduction += &format!("\n{doc}\n"),
            _ if is_subject(*kind) => {
                let declaration = code(&format!("{keyword} {signature}"));
                introduction += &format!("\n{declaration}{}{doc}\n", if doc.is_empty() { "" } else { "\n\n" });
            }
            // An event's declaration shows its fields already.
            Kind::Field if doc.is_empty() && members[0].kind == Kind::Event => {}
            Kind::Field | Kind::Variant => parts += &bullet(signature, &doc),
            Kind::Const | Kind::Let | Kind::Var => rest += &bullet(&format!("{keyword} {signature}"), &doc),
            _ => rest += &bullet(signature, &doc),
        }
    }
    let list = [parts, rest].concat();
    if list.is_empty() { introduction } else { format!("{introduction}\n{list}") }
}

fn bullet(signature: &str, doc: &str) -> String {
    let indented = doc.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("  {line}\n") });
    format!("- {}{}\n{}", code(signature), if doc.is_empty() { "" } else { "\\" }, indented.collect::<String>())
}
