//! Completion and signature help.
//!
//! Half-typed code lacks the very name that is asked about. So a stand-in is typed at the cursor, and the checker
//! says what could have stood there.

use std::collections::BTreeSet;

use lsp_types::{
    CompletionItem, CompletionItemKind as Icon, CompletionResponse, Documentation, MarkupContent, MarkupKind,
    ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation, TextDocumentPositionParams, TextEdit,
};
use ludic_compiler::index::{Definition, DefinitionKind as Kind, Index};
use ludic_compiler::{FileId, PRELUDE, annotation_examples};

use super::lines::Lines;
use super::navigation::declaration;
use super::workspace::{Cursor, Workspace};
use crate::{markdown, overlay};

const STAND_IN: &str = "a_name_being_typed";
/// What may be missing after the name: nothing, a field's value, a body, or the rest of a declaration.
const ENDINGS: [&str; 5] = ["", ": 0", " { }", "] { }", ") handler Being_typed { }"];

const DECLARATION_WORDS: &str = "import property model prefab enum const let var function namespace event handler \
                                 machine entry test extern export internal";
const BODY_WORDS: &str = "let var if else while for in match return break continue spawn despawn attach detach enable \
                          disable emit cancel machine state become query where new fn and or not true false none null self()";

pub fn complete(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<CompletionResponse> {
    let cursor = workspace.cursor(at)?;
    let (text, offset) = (&cursor.program.analysis.sources.file(cursor.file).text, cursor.offset as usize);
    let before = text[..offset].trim_end_matches(is_name_part);
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    let word = |text: &str, icon| CompletionItem { label: text.into(), kind: Some(icon), ..Default::default() };
    let items = if let Some(typed) = line.trim_start().strip_prefix("import \"").filter(|typed| !typed.contains('"')) {
        let range = Lines::new(text).range((offset - typed.len()) as u32, cursor.offset);
        let packages =
            overlay::installed_packages(cursor.program.root.parent()?).into_iter().filter(|name| name != PRELUDE);
        let item = |name: String| CompletionItem {
            text_edit: Some(TextEdit::new(range, name.clone()).into()),
            ..word(&name, Icon::MODULE)
        };
        packages.map(item).collect()
    } else if in_comment_or_string(text, offset) || text[before.len()..offset].starts_with(char::is_numeric) {
        Vec::new()
    } else if before.ends_with('@') {
        annotation_examples()
            .map(|(name, example)| CompletionItem { detail: Some(example.into()), ..word(name, Icon::KEYWORD) })
            .collect()
    } else {
        let mut tries = ENDINGS.iter().map(|ending| probe(workspace, &cursor, &format!("{STAND_IN}{ending}")));
        let index = tries.find(|index| !index.offers.is_empty()).unwrap_or_default();
        let mut items = offered(&index);
        let words = match index.in_expression {
            _ if before.ends_with('.') && !before.ends_with("..") => "",
            true => BODY_WORDS,
            false if items.is_empty() => DECLARATION_WORDS,
            false => "",
        };
        items.extend(words.split_whitespace().map(|text| word(text, Icon::KEYWORD)));
        items
    };
    Some(items.into())
}

pub fn signature(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<SignatureHelp> {
    let cursor = workspace.cursor(at)?;
    let (before, after) = cursor.program.analysis.sources.file(cursor.file).text.split_at(cursor.offset as usize);
    let lacks_value =
        !before.trim_end().ends_with(|c| is_name_part(c) || ")]}\"'`".contains(c)) && !after.starts_with(is_name_part);
    let stand_in = if lacks_value { STAND_IN } else { "" };
    let index = ["", ")"]
        .iter()
        .map(|ending| probe(workspace, &cursor, &format!("{stand_in}{ending}")))
        .find(|index| index.call.is_some())?;
    let call = index.call.as_ref()?;
    let callee = index.definitions.get(&call.callee)?;
    let by_name = call
        .name
        .as_ref()
        .and_then(|name| callee.params.iter().position(|param| param.split(':').next() == Some(name)));
    let width = |text: &str| text.encode_utf16().count() as u32;
    let mut start = width(callee.signature.split_inclusive('(').next()?);
    let param = |param: &String| {
        let label = ParameterLabel::LabelOffsets([start, start + width(param)]);
        start += width(param) + width(", ");
        ParameterInformation { label, documentation: None }
    };
    let parameters = Some(callee.params.iter().map(param).collect());
    let signature = SignatureInformation {
        label: callee.signature.clone(),
        documentation: documentation(callee),
        parameters,
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(by_name.unwrap_or(call.position) as u32),
    })
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The index of the program with `typed` put in at the cursor.
fn probe(workspace: &Workspace, cursor: &Cursor, typed: &str) -> Index {
    let file = cursor.program.analysis.sources.file(cursor.file);
    let mut text = file.text.clone();
    text.insert_str(cursor.offset as usize, typed);
    let changes = [(cursor.program.paths[cursor.file.0 as usize].as_path(), text.as_str())].into();
    workspace.try_out(&cursor.program, changes, Some((&file.path, cursor.offset))).analysis.index
}

fn in_comment_or_string(text: &str, offset: usize) -> bool {
    let (file, _) = ludic_compiler::syntax::parse(FileId(0), text);
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    let quotes = line.replace("\\\\", "").replace("\\\"", "").replace("'\"'", "").matches('"').count();
    quotes % 2 == 1
        || file.comments.iter().any(|comment| (comment.start as usize + 1..=comment.end as usize).contains(&offset))
}

/// The first offer of each name wins, as it does in the checker.
fn offered(index: &Index) -> Vec<CompletionItem> {
    let mut seen = BTreeSet::new();
    let fresh = index.offers.iter().filter(|offer| !offer.text.contains(STAND_IN) && seen.insert(&offer.text));
    let item = |offer: &ludic_compiler::index::Offer| {
        let definition = offer.declared.and_then(|declared| index.definitions.get(&declared));
        CompletionItem {
            label: offer.text.clone(),
            kind: Some(definition.map_or(Icon::KEYWORD, |definition| icon(definition.kind))),
            detail: definition.map(declaration),
            documentation: definition.and_then(documentation),
            ..Default::default()
        }
    };
    let mut items: Vec<_> = fresh.map(item).collect();
    items.sort_by(|a, b| a.label.cmp(&b.label));
    items
}

fn documentation(definition: &Definition) -> Option<Documentation> {
    let content = || MarkupContent { kind: MarkupKind::Markdown, value: markdown::prose(&definition.doc) };
    (!definition.doc.is_empty()).then(|| Documentation::MarkupContent(content()))
}

fn icon(kind: Kind) -> Icon {
    match kind {
        Kind::Property => Icon::STRUCT,
        Kind::Model | Kind::Prefab => Icon::CLASS,
        Kind::Enum | Kind::Machine => Icon::ENUM,
        Kind::Event => Icon::EVENT,
        Kind::Namespace => Icon::MODULE,
        Kind::Function | Kind::Handler | Kind::System => Icon::FUNCTION,
        Kind::Const => Icon::CONSTANT,
        Kind::Let | Kind::Var | Kind::Local => Icon::VARIABLE,
        Kind::Field => Icon::FIELD,
        Kind::Variant => Icon::ENUM_MEMBER,
    }
}
