//! Turns written types into [`Type`]s, and knows which may be stored.

use std::sync::Arc;

use ludic_syntax::Span;
use ludic_syntax::ast::{self, Name, TypeKind};

use super::Checker;
use super::editor::words;
use super::names::Symbol;
use crate::ir::{Signature, Type};
use crate::with_stack;

/// Every entity with the property pays for every element.
const LONGEST_ARRAY: i32 = 4096;

pub const BUILT_IN: [(&str, Type); 12] = [
    ("int", Type::Int),
    ("long", Type::Long),
    ("fixed", Type::Fixed),
    ("bool", Type::Bool),
    ("entity", Type::Entity),
    ("string", Type::String),
    ("void", Type::Void),
    ("Vector", Type::Vector),
    ("IVec2", Type::IVec2),
    ("Snapshot", Type::Snapshot),
    ("Crowd", Type::Crowd),
    ("Property", Type::Property),
];

impl<'a> Checker<'a> {
    /// The type of a local or a parameter.
    pub(super) fn value_type(&mut self, written: &'a ast::Type) -> Type {
        let ty = self.result_type(Some(written));
        if ty != Type::Void {
            return ty;
        }
        self.fail(error!(written.span, "a value cannot be `void`", "only a function's result can be")).ty
    }

    pub(super) fn result_type(&mut self, written: Option<&'a ast::Type>) -> Type {
        let Some(written) = written else { return Type::Void };
        let ty = with_stack(|| match &written.kind {
            TypeKind::Named(name) => self.named_type(name),
            TypeKind::List(element) => Type::list(self.stored_type(element)),
            TypeKind::Function { params, result } => {
                let params = params.iter().map(|param| self.value_type(param)).collect();
                Type::Function(Arc::new(Signature { params, result: self.result_type(result.as_deref()) }))
            }
            TypeKind::Array(element, _) => {
                let error = error!(written.span, "an inline array can only be a field of a property", "not a field");
                self.fail(error.help(format!("use a list: `[]{}`", self.source(element.span)))).ty
            }
        });
        if ty.contains(&|part| *part == Type::Error) { Type::Error } else { ty }
    }

    /// The type of something that is world state.
    pub(super) fn stored_type(&mut self, written: &'a ast::Type) -> Type {
        let ty = self.value_type(written);
        self.storable(ty, written.span)
    }

    pub(super) fn field_type_as_written(&mut self, written: &'a ast::Type) -> Type {
        match &written.kind {
            _ if is_countdown(written) => Type::Int,
            TypeKind::Array(element, length) => match (self.stored_type(element), self.constant_int(length)) {
                (Type::Error, _) | (_, None) => Type::Error,
                (element, Some(length @ 1..=LONGEST_ARRAY)) => Type::Array(Arc::new(element), length as u32),
                (_, Some(count)) => {
                    let error = error!(length.span, "an inline array holds 1 to 4,096 elements", "this is {count}");
                    self.fail(error.help("a list, `[]T`, holds any number")).ty
                }
            },
            _ => self.stored_type(written),
        }
    }

    pub(super) fn storable(&mut self, ty: Type, span: Span) -> Type {
        if !ty.is_transient() {
            return ty;
        }
        let name = self.type_name(&ty);
        let error = match ty {
            Type::View(_) => {
                error!(span, "a view of `{name}` cannot be stored", "this stands for an entity's `{name}`")
                    .help(format!("keep the entity instead, and use `{name}.of(e)` where it is needed"))
            }
            _ => error!(span, "a `{name}` cannot be stored", "it lives only in locals and parameters"),
        };
        self.fail(error).ty
    }

    fn named_type(&mut self, name: &Name) -> Type {
        if let Some((_, ty)) = self.body.generics.iter().find(|(generic, _)| *generic == name.text) {
            return ty.clone();
        }
        let is_type = |symbol| matches!(symbol, Symbol::Property(_) | Symbol::Enum(_));
        self.offer(name, |this| {
            [words(BUILT_IN.map(|(spelling, _)| spelling)), words(["countdown"]), this.offers_in("", is_type)].concat()
        });
        if let Some(found) = self.find(&name.text, is_type) {
            self.refer(name.span, found.span);
            return match found.symbol {
                Symbol::Property(id) => Type::Record(id),
                Symbol::Enum(id) => Type::Enum(id),
                _ => Type::Error,
            };
        }
        if let Some((_, ty)) = BUILT_IN.iter().find(|(spelling, _)| *spelling == name.text) {
            return ty.clone();
        }
        let mut error = self.unknown(name, "type", is_type, &BUILT_IN.map(|(spelling, _)| spelling));
        if matches!(name.text.as_str(), "float" | "double" | "f32" | "f64") {
            let text = &name.text;
            error = error!(name.span, "`{text}` is not in this dialect of Ludic", "not supported")
                .help("use `fixed`, which gives the same bits on every machine");
        } else if name.text == "countdown" {
            error =
                error!(name.span, "only a field of a property can be a `countdown`", "not a field").help("use `int`");
        } else if self.find(&name.text, |symbol| matches!(symbol, Symbol::Model(_))).is_some() {
            error = error.help("whatever is spawned has the type `entity`");
        }
        self.fail(error).ty
    }
}

pub fn is_countdown(written: &ast::Type) -> bool {
    matches!(&written.kind, TypeKind::Named(name) if name.text == "countdown")
}
