//! Renames across every program that uses a name, and only when all of them would mean the same afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use lsp_types::{PrepareRenameResponse, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};
use ludic_compiler::{Origin, Span};

use super::completion::is_name_part;
use super::lines::Lines;
use super::navigation::everywhere;
use super::workspace::{Checked, Cursor, Workspace};

/// The starts of the old name, by file.
type Starts<'p> = BTreeMap<&'p Path, BTreeSet<u32>>;

pub fn prepare(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Result<PrepareRenameResponse> {
    let (cursor, name, _) = target(workspace, at)?;
    Ok(PrepareRenameResponse::Range(Lines::new(cursor.program.text(name)).range(name.start, name.end)))
}

pub fn rename(workspace: &mut Workspace, params: &RenameParams) -> Result<WorkspaceEdit> {
    let (cursor, name, declared) = target(workspace, &params.text_document_position)?;
    let (old, new) = (cursor.program.analysis.sources.text(name), &params.new_name);
    ensure!(new.chars().all(is_name_part) && new.starts_with(|c: char| !c.is_numeric()), "`{new}` is not a name");
    let programs = everywhere(workspace, &cursor, declared);
    let (mut starts, mut edit) = (Starts::new(), WorkspaceEdit::default());
    for (program, declared) in &programs {
        let mut spans: Vec<_> = program.analysis.index.uses_of(*declared).chain([*declared]).collect();
        let other_spelling = spans.iter().map(|&span| program.analysis.sources.text(span)).find(|text| *text != old);
        other_spelling
            .map_or(Ok(()), |other| Err(anyhow::anyhow!("`{old}` is also spelled `{other}`; rename it by hand")))?;
        spans.retain(|&span| starts.entry(program.path(span)).or_default().insert(span.start));
        for place in workspace.locate(program, spans).into_iter().flatten() {
            edit.changes
                .get_or_insert_default()
                .entry(place.uri)
                .or_default()
                .push(TextEdit::new(place.range, new.clone()));
        }
    }
    for (program, _) in &programs {
        verify(workspace, program, &starts, old, new)?;
    }
    Ok(edit)
}

fn target(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Result<(Cursor, Span, Span)> {
    let found = workspace.cursor(at).and_then(|cursor| cursor.name().map(|(name, declared)| (cursor, name, declared)));
    let (cursor, name, declared) = found.context("there is nothing to rename here")?;
    let sources = &cursor.program.analysis.sources;
    ensure!(sources.origin(declared) == Origin::Game, "`{}` belongs to a package", sources.text(name));
    Ok((cursor, name, declared))
}

/// The renamed program must have no new error, and each name in it must lead where it did.
fn verify(workspace: &Workspace, before: &Checked, starts: &Starts, old: &str, new: &str) -> Result<()> {
    let renamed = |(path, starts): (&&Path, &BTreeSet<u32>)| {
        let mut text = before.analysis.sources.file(before.file(path)?).text.clone();
        starts.iter().rev().for_each(|&start| text.replace_range(start as usize..start as usize + old.len(), new));
        Some((path.to_path_buf(), text))
    };
    let texts: Vec<_> = starts.iter().filter_map(renamed).collect();
    let after =
        workspace.try_out(before, texts.iter().map(|(path, text)| (path.as_path(), text.as_str())).collect(), None);
    let (errors, known) = (&after.analysis.diagnostics, &before.analysis.diagnostics);
    if errors.len() > known.len() {
        let is_new = |error: &&ludic_compiler::Diagnostic| known.iter().all(|other| other.message != error.message);
        anyhow::bail!("`{new}` cannot be used: {}", errors.iter().find(is_new).unwrap_or(&errors[0]).message);
    }
    ensure!(shape(before) == shape(&after), "`{new}` is taken: some name would come to mean another thing");
    Ok(())
}

/// The references, with each span replaced by its rank, which a rename does not change.
fn shape(program: &Checked) -> Vec<[usize; 2]> {
    let references = &program.analysis.index.references;
    let spans: BTreeSet<_> = references.iter().flat_map(|&(used, declared)| [used, declared]).collect();
    let ranks: BTreeMap<_, _> = spans.into_iter().zip(0..).collect();
    references.iter().map(|(used, declared)| [ranks[used], ranks[declared]]).collect()
}
