//! Hover, go to definition and references.

use std::rc::Rc;

use lsp_types::{
    GotoDefinitionResponse, Hover, HoverContents, Location, MarkupContent, MarkupKind, ReferenceParams,
    TextDocumentPositionParams,
};
use ludic_compiler::Span;
use ludic_compiler::index::Definition;

use super::lines::Lines;
use super::workspace::{Checked, Cursor, Workspace};
use crate::markdown;

pub fn hover(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<Hover> {
    let cursor = workspace.cursor(at)?;
    let (name, declared) = cursor.name()?;
    let definition = cursor.program.analysis.index.definitions.get(&declared)?;
    let value =
        format!("{}\n\n{}", markdown::block("ludic", &declaration(definition)), markdown::prose(&definition.doc));
    let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value: value.trim_end().into() });
    Some(Hover { contents, range: Some(Lines::new(cursor.program.text(name)).range(name.start, name.end)) })
}

pub fn definition(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<GotoDefinitionResponse> {
    let cursor = workspace.cursor(at)?;
    workspace.locate(&cursor.program, [cursor.name()?.1]).pop()?.map(GotoDefinitionResponse::Scalar)
}

pub fn references(workspace: &mut Workspace, params: &ReferenceParams) -> Option<Vec<Location>> {
    let cursor = workspace.cursor(&params.text_document_position)?;
    let mut places = Vec::new();
    for (program, declared) in everywhere(workspace, &cursor, cursor.name()?.1) {
        let declaration = params.context.include_declaration.then_some(declared);
        places.extend(
            workspace
                .locate(&program, program.analysis.index.uses_of(declared).chain(declaration))
                .into_iter()
                .flatten(),
        );
    }
    places.sort_by(|a, b| (&a.uri, a.range.start).cmp(&(&b.uri, b.range.start)));
    places.dedup();
    Some(places)
}

/// Each program that may use what is declared at `declared`, with the span that the declaration has there.
pub fn everywhere(workspace: &mut Workspace, cursor: &Cursor, declared: Span) -> Vec<(Rc<Checked>, Span)> {
    let (home, here) = (cursor.program.path(declared), &cursor.program.paths[cursor.file.0 as usize]);
    let mut programs = vec![cursor.program.clone()];
    programs.extend([home, here].into_iter().flat_map(|file| workspace.programs_with(file)));
    programs.sort_by(|a, b| a.root.cmp(&b.root));
    programs.dedup_by(|a, b| a.root == b.root);
    programs
        .into_iter()
        .filter_map(|program| Some((program.clone(), Span { file: program.file(home)?, ..declared })))
        .collect()
}

pub fn declaration(definition: &Definition) -> String {
    match definition.kind.keyword() {
        Some(keyword) => format!("{keyword} {}", definition.signature),
        None if definition.owner.is_empty() => definition.signature.clone(),
        None => format!("{}.{}", definition.owner, definition.signature),
    }
}
