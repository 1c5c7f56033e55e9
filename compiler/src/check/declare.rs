//! Enters every declaration under its name, without looking inside it.

use ludic_syntax::ast::{self, BindingKind, Item, ItemKind, Name, Visibility};

use super::annotations::{self, Site};
use super::names::{Declared, Symbol};
use super::{Checker, Scope};
use crate::load::UnitId;
use crate::with_stack;

/// A declaration, lifted out of its file and namespace.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub item: &'a Item,
    pub scope: Scope<'a>,
    /// Its place in source order, with imports expanded.
    pub order: usize,
    pub symbol: Option<Symbol>,
    /// Whether it is `internal`, or its namespace is.
    internal: bool,
}

impl<'a> Checker<'a> {
    /// Gives the declarations in source order.
    pub(super) fn declare_all(&mut self) -> Vec<Placed<'a>> {
        let mut items = Vec::new();
        for &(file, place) in &self.loaded.order {
            let file = &self.loaded.files[file.0 as usize];
            self.flatten(&file.tree.items[place], Scope { unit: file.unit, namespace: "" }, false, &mut items);
        }
        // Packages go first, so that an importer's declaration is the one that extends or clashes.
        let mut by_rank: Vec<_> = items.iter_mut().collect();
        by_rank.sort_by_key(|placed| self.loaded.units[placed.scope.unit.0].rank);
        for placed in by_rank {
            self.body.scope = placed.scope;
            placed.symbol = self.declare(placed);
        }
        self.tell_hidden_names_apart();
        items
    }

    fn flatten(&mut self, item: &'a Item, scope: Scope<'a>, internal: bool, items: &mut Vec<Placed<'a>>) {
        self.body.scope = scope;
        self.check_annotations(&item.annotations, Site::of(&item.kind));
        let internal = internal || item.visibility == Visibility::Internal;
        let member = matches!(item.kind, ItemKind::Function(_) | ItemKind::Binding(_) | ItemKind::Error(_));
        if !scope.namespace.is_empty() && !member {
            let namespace = scope.namespace;
            let error =
                error!(item.span, "a namespace holds only functions, constants and variables", "in `{namespace}`");
            self.report(error.help("move this to the top level of the file"));
        }
        if let ItemKind::Namespace { name, items: members } = &item.kind {
            self.enter_namespace(name, !item.doc.is_empty());
            items.push(Placed { item, scope, order: items.len(), symbol: None, internal });
            let scope = Scope { namespace: &name.text, ..scope };
            return members.iter().for_each(|member| with_stack(|| self.flatten(member, scope, internal, items)));
        }
        let scope = if member { scope } else { Scope { namespace: "", ..scope } };
        items.push(Placed { item, scope, order: items.len(), symbol: None, internal });
    }

    fn declare(&mut self, placed: &Placed<'a>) -> Option<Symbol> {
        let Placed { item, scope, .. } = *placed;
        let public = is_public(placed);
        let (name, symbol) = match &item.kind {
            ItemKind::Property { name, fields } => {
                if let Some(id) = self.extended_property(name, placed.internal) {
                    self.extend_property(id, item, fields);
                    return Some(Symbol::Property(id));
                }
                let id = self.declare_property(name, public);
                self.extend_property(id, item, fields);
                (name, Symbol::Property(id))
            }
            ItemKind::Model { name, parts } => (name, Symbol::Model(self.declare_model(name, None, parts))),
            ItemKind::Prefab { name, base, parts } => {
                (name, Symbol::Model(self.declare_model(name, Some(base), parts)))
            }
            ItemKind::Enum { name, variants } => {
                let variants = variants.iter().map(|variant| (&variant.name, variant.value.as_ref()));
                (name, Symbol::Enum(self.declare_enum(name, variants.collect())))
            }
            ItemKind::Machine { name, states, .. } => {
                (name, Symbol::Enum(self.declare_enum(name, states.iter().map(|state| (&state.name, None)).collect())))
            }
            ItemKind::Event { name, cancellable, fields } => {
                (name, Symbol::Event(self.declare_event(name, *cancellable, fields)))
            }
            ItemKind::Binding(binding) => {
                let global =
                    (binding.kind != BindingKind::Const).then(|| self.unique_name(scope, &binding.name.text, public));
                (&binding.name, Symbol::Value(self.declare_value(binding, global, public, placed.order)))
            }
            ItemKind::Function(function) => (&function.name, self.declare_named_function(placed, function)),
            ItemKind::Error(Some(name)) => (name, Symbol::Broken),
            _ => return None,
        };
        let yields = annotations::yields(&item.annotations);
        self.enter_name(scope, &name.text, Declared { symbol, unit: scope.unit, public, yields, span: name.span });
        Some(symbol)
    }

    /// Also enters `@Namespace(Ai) function ai_f` as `Ai.f`.
    fn declare_named_function(&mut self, placed: &Placed<'a>, function: &'a ast::Function) -> Symbol {
        let name = &function.name;
        let annotation = annotations::find(&placed.item.annotations, "Namespace");
        let Some(&[namespace]) = annotation.and_then(|annotation| self.annotation_names(annotation)).as_deref() else {
            return Symbol::Function(self.declare_function(placed.item, function, &name.text, is_public(placed)));
        };
        let (member, public) = (without_prefix(name, &namespace.text), !placed.internal);
        let scope = Scope { namespace: &namespace.text, ..placed.scope };
        self.body.scope = scope;
        self.enter_namespace(namespace, false);
        let symbol = Symbol::Function(self.declare_function(placed.item, function, member, public));
        let yields = annotations::yields(&placed.item.annotations);
        self.enter_name(scope, member, Declared { symbol, unit: scope.unit, public, yields, span: name.span });
        symbol
    }
}

pub fn is_public(placed: &Placed) -> bool {
    let private_by_default = matches!(placed.item.kind, ItemKind::Function(_) | ItemKind::Binding(_))
        && placed.scope.namespace.is_empty()
        && placed.scope.unit != UnitId::PRELUDE;
    let shared = !private_by_default || placed.item.visibility == Visibility::Export;
    placed.scope.unit == UnitId::GAME || (shared && !placed.internal)
}

/// `follow` for `nav_mesh_follow` or `navmesh_follow` in `NavMesh`.
fn without_prefix<'n>(name: &'n Name, namespace: &str) -> &'n str {
    let spells_namespace = |prefix: &str| prefix.replace('_', "").eq_ignore_ascii_case(&namespace.replace('_', ""));
    let split = name.text.match_indices('_').find(|(at, _)| spells_namespace(&name.text[..*at]));
    split.map_or(&name.text, |(at, _)| &name.text[at + 1..])
}
