//! What an editor or a reference page needs to know about source: what is declared, and where it is used.

use indexmap::IndexMap;
use ludic_syntax::{FileId, Span};
use rustc_hash::FxBuildHasher;

#[derive(Debug, Default)]
pub struct Index {
    /// By the span of the declared name: in source order with imports expanded, and then the locals.
    pub definitions: IndexMap<Span, Definition, FxBuildHasher>,
    /// Each use of a name, with the name in its declaration. Sorted.
    pub references: Vec<(Span, Span)>,
    /// What could stand where the name under the cursor does.
    pub offers: Vec<Offer>,
    /// Whether any expression could stand there.
    pub in_expression: bool,
    /// The innermost call or `emit` whose arguments hold the cursor.
    pub call: Option<ActiveCall>,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub name: String,
    /// The namespace, property, event or enum that it is part of, or else empty.
    pub owner: String,
    pub kind: DefinitionKind,
    /// One line in the manner of its declaration, without the keyword.
    pub signature: String,
    /// The pieces of the signature that are parameters, or an event's fields.
    pub params: Vec<String>,
    pub doc: String,
    /// Whether an importer can name it.
    pub public: bool,
    /// Empty for the game.
    pub package: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefinitionKind {
    Property,
    Model,
    Prefab,
    Enum,
    Event,
    Namespace,
    Function,
    Const,
    Let,
    Var,
    Handler,
    Machine,
    System,
    Field,
    Variant,
    Local,
}

#[derive(Debug, Clone)]
pub struct Offer {
    pub text: String,
    /// A key of [`Index::definitions`], unless it is a word of the language.
    pub declared: Option<Span>,
}

#[derive(Debug, Clone)]
pub struct ActiveCall {
    /// A key of [`Index::definitions`].
    pub callee: Span,
    /// The place of the argument under the cursor among those written, and its name if it has one.
    pub position: usize,
    pub name: Option<String>,
}

impl Index {
    /// The name at a byte offset, and the name in its declaration.
    pub fn name_at(&self, file: FileId, offset: u32) -> Option<(Span, Span)> {
        let declarations = self.definitions.keys().chain(self.references.iter().map(|(_, declared)| declared));
        let mut names = self.references.iter().copied().chain(declarations.map(|&declared| (declared, declared)));
        names.find(|(name, _)| name.file == file && (name.start..=name.end).contains(&offset))
    }

    /// Every use of what is declared at `declared`, apart from that.
    pub fn uses_of(&self, declared: Span) -> impl Iterator<Item = Span> {
        let uses = self.references.iter().filter(move |reference| reference.1 == declared && reference.0 != declared);
        uses.map(|reference| reference.0)
    }
}

impl DefinitionKind {
    /// The word that declares one, where there is such a word.
    pub fn keyword(self) -> Option<String> {
        (!matches!(self, Self::Field | Self::Variant | Self::Local)).then(|| format!("{self:?}").to_lowercase())
    }
}
