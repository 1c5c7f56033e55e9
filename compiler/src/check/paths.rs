//! What `name` and `owner.name` mean.

use ludic_syntax::Span;
use ludic_syntax::ast::{self, ExprKind as Written, Name};

use super::editor::words;
use super::names::{Declared, Symbol};
use super::{Checker, broken, fold};
use crate::ir::{Expr, Op, Place, PropertyId, Type};
use crate::load::UnitId;

/// The prelude's namespace for what every property has, such as `P.of`.
pub const OF_EVERY_PROPERTY: &str = "Property";

pub enum Meaning {
    Value(Expr),
    Function(usize),
    OfProperty(PropertyId, usize),
}

impl<'a> Checker<'a> {
    pub(super) fn path_value(&mut self, path: &'a ast::Expr, hint: Option<&Type>) -> Expr {
        if let Meaning::Value(value) = self.meaning(path, hint, false) {
            return value;
        }
        let text = self.quoted(path.span);
        let error = error!(path.span, "`{text}` is a function, not a value", "it is not called here");
        self.fail(error.help(format!("call it with `{text}(…)`, or pass it as `fn {text}`")))
    }

    /// When `calling`, something that cannot be called does not hide a function of the same name.
    pub(super) fn meaning(&mut self, path: &'a ast::Expr, hint: Option<&Type>, calling: bool) -> Meaning {
        match &path.kind {
            Written::Name(name) => self.plain_name(name, hint, calling),
            Written::Member(owner, member) => {
                if let Written::Name(owner) = &owner.kind
                    && let Some(meaning) = self.static_member(owner, member, calling, path.span)
                {
                    return meaning;
                }
                let owner = self.value(owner, None);
                Meaning::Value(self.member(owner, member, calling, path.span))
            }
            _ => Meaning::Value(self.value(path, hint)),
        }
    }

    fn plain_name(&mut self, name: &'a Name, hint: Option<&Type>, calling: bool) -> Meaning {
        let (text, span) = (name.text.as_str(), name.span);
        self.offer_values(name, hint);
        if matches!(hint, Some(Type::Property | Type::Error))
            && let Some(Declared { symbol: Symbol::Property(id), span: declared, .. }) = self.find(text, |_| true)
        {
            self.refer(span, declared);
            return Meaning::Value(Expr::constant(id.0 as i64, Type::Property, span));
        }
        let function = || self.find(text, |symbol| matches!(symbol, Symbol::Function(_)));
        if let Some(bound) = self.body.lookup(text)
            && (!calling || matches!(bound.value.ty, Type::Function(_) | Type::Error) || function().is_none())
        {
            let value = Expr { span, ..bound.value.clone() };
            self.refer(span, bound.span);
            return Meaning::Value(value);
        }
        let usable = |symbol| matches!(symbol, Symbol::Value(_) | Symbol::Function(_));
        let Some(found) = self.find(text, usable) else {
            return Meaning::Value(self.no_such_value(name, hint, calling));
        };
        let hidden_function = function().filter(|_| calling && matches!(found.symbol, Symbol::Value(_)));
        match (self.declared(found, span, span), hidden_function) {
            (Meaning::Value(value), Some(function)) if !matches!(value.ty, Type::Function(_)) => {
                self.declared(function, span, span)
            }
            (meaning, _) => meaning,
        }
    }

    fn declared(&mut self, found: Declared, name: Span, whole: Span) -> Meaning {
        self.refer(name, found.span);
        match found.symbol {
            Symbol::Function(declaration) => Meaning::Function(declaration),
            Symbol::Value(index) => Meaning::Value(self.read_value(index, whole)),
            _ => Meaning::Value(broken(whole)),
        }
    }

    fn no_such_value(&mut self, name: &Name, hint: Option<&Type>, calling: bool) -> Expr {
        let text = name.text.as_str();
        if hint == Some(&Type::Property) {
            self.expect_property(name);
            return broken(name.span);
        }
        let locals: Vec<_> =
            self.body.bound.iter().take_while(|_| self.may_suggest()).map(|bound| bound.name).collect();
        let wanted = |symbol| matches!(symbol, Symbol::Value(_)) || (calling && matches!(symbol, Symbol::Function(_)));
        let symbol = self.find(text, |_| true).map(|found| found.symbol);
        let noun = if calling {
            "function"
        } else if symbol.is_some() {
            "value"
        } else {
            "name"
        };
        let mut error = self.unknown(name, noun, wanted, &locals);
        let has_variant = |id: &usize| self.enums[*id].variants.contains_key(text);
        let hinted = if let Some(Type::Enum(id)) = hint { Some(id.0) } else { None };
        let mut enums = hinted.into_iter().chain((0..self.enums.len()).take_while(|_| self.may_suggest()));
        let help = match symbol {
            Some(Symbol::Property(_)) => {
                Some(format!("an entity's is `{text}.of(e)`, and `new {text} {{ … }}` makes a record"))
            }
            Some(Symbol::Model(_)) => Some(format!("`spawn {text} {{ }}` makes one")),
            Some(Symbol::Event(_)) => Some(format!("`emit {text}(…)` sends it")),
            Some(_) => Some(format!("name one of its variants after `{text}.`")),
            None if text == "self" => Some("the entity is `self()`".into()),
            None if matches!(text, "Vector" | "IVec2") => Some(format!("write `{text}.make(x, y)`")),
            None if self.names.namespaces.contains_key(text) => {
                Some(format!("it is a namespace; name a member after `{text}.`"))
            }
            None => enums.find(has_variant).map(|id| format!("did you mean `{}.{text}`?", self.program.enums[id].name)),
        };
        error.help = help.or(error.help);
        self.fail(error)
    }

    /// A member of a namespace, an enum or a property's name. `None` when `owner` is a value.
    fn static_member(&mut self, owner: &'a Name, member: &'a Name, calling: bool, span: Span) -> Option<Meaning> {
        let (text, is_namespace) = (owner.text.as_str(), self.names.namespaces.contains_key(owner.text.as_str()));
        self.offer_values(owner, None);
        let mut bound_property = None;
        if let Some(bound) = self.body.lookup(text) {
            let Type::View(property) = bound.value.ty else { return None };
            let field = self.find_field(property, &member.text);
            let is_field = field.is_some_and(|field| !calling || matches!(self.field_type(field), Type::Function(_)));
            if is_field || self.properties[property.0].name.text != text {
                return None;
            }
            self.offer_fields(property, member);
            bound_property = Some(property);
        }
        let found = self.find(text, |symbol| !matches!(symbol, Symbol::Function(_)));
        let symbol = found.map(|found| found.symbol);
        match found {
            Some(Declared { symbol: Symbol::Value(_) | Symbol::Broken, .. }) => return None,
            Some(found) => self.refer(owner.span, found.span),
            None if is_namespace => self.refer_to_namespace(owner),
            None if self.find(text, |_| true).is_some() => return None,
            None => {
                let mut near: Vec<_> = self.names.namespaces.keys().copied().filter(|_| self.may_suggest()).collect();
                near.extend(self.body.bound.iter().take_while(|_| self.may_suggest()).map(|bound| bound.name));
                let error = self.unknown(owner, "name", |symbol| !matches!(symbol, Symbol::Function(_)), &near);
                return Some(Meaning::Value(self.fail(error)));
            }
        }
        self.offer_members(text, symbol, member);
        if let Some(Symbol::Enum(id)) = symbol
            && let Some(variant) = self.variant(id, member)
        {
            return Some(Meaning::Value(Expr { span, ..variant }));
        }
        let in_namespace = self.find_in(text, &member.text, |_| true);
        if let Some(Declared { symbol: Symbol::Property(property), unit, .. }) = found
            && in_namespace.is_none_or(|member| member.unit == UnitId::PRELUDE && unit != UnitId::PRELUDE)
            && let Some(Declared { symbol: Symbol::Function(function), span: declared, .. }) =
                self.find_in(OF_EVERY_PROPERTY, &member.text, |_| true).filter(|found| found.unit == UnitId::PRELUDE)
        {
            self.refer(member.span, declared);
            return Some(Meaning::OfProperty(property, function));
        }
        match in_namespace {
            Some(found) => Some(self.declared(found, member.span, span)),
            None if bound_property.is_some() && !calling => None,
            None => {
                self.no_such_member(text, symbol, member, calling);
                Some(Meaning::Value(broken(span)))
            }
        }
    }

    fn no_such_member(&mut self, owner: &'a str, symbol: Option<Symbol>, member: &Name, calling: bool) {
        let text = &member.text;
        if let Some(error) = self.hidden(owner, member) {
            return self.report(error);
        }
        match symbol {
            Some(Symbol::Property(id)) if self.find_field(id, text).is_some() => {
                let error = error!(member.span, "`{owner}.{text}` is a field, and needs an entity", "whose `{text}`?");
                self.report(error.help(format!("write `{owner}.of(e).{text}`")));
            }
            Some(Symbol::Enum(id)) if !calling => {
                self.report_missing(owner, "variant", member, |this| {
                    this.enums[id.0].variants.keys().copied().collect()
                });
            }
            _ => self.report_missing(owner, "member", member, |this| {
                let mut known: Vec<_> = this.members(owner, |_| true).collect();
                if let Some(Symbol::Property(_)) = symbol {
                    known.extend(this.members(OF_EVERY_PROPERTY, |_| true));
                }
                known.sort_unstable();
                known
            }),
        }
    }

    fn member(&mut self, owner: Expr, member: &Name, calling: bool, span: Span) -> Expr {
        let text = member.text.as_str();
        if let Type::View(property) | Type::Record(property) = owner.ty
            && (self.properties[property.0].unit != UnitId::PRELUDE || self.body.scope.unit == UnitId::PRELUDE)
        {
            let Some(field) = self.expect_field(property, member) else { return broken(span) };
            return Expr::read(Place::field(owner, field), self.field_type(field), span);
        }
        self.offer(member, |_| words(owner.ty.lane().iter().flat_map(|_| ["x", "y"])));
        if let (Some(lane), Some(index)) = (owner.ty.lane(), ["x", "y"].iter().position(|name| *name == text)) {
            return fold::op(Op::Lane(index), vec![owner], lane, span);
        }
        if owner.ty == Type::Error || text.is_empty() {
            return broken(span);
        }
        let (found, noun) = (self.type_name(&owner.ty), if calling { "method" } else { "field" });
        let mut error = error!(member.span, "`{found}` has no {noun} `{text}`", "unknown {noun}");
        error.help = self.instead_of_member(&owner, text).filter(|_| self.may_suggest());
        self.fail(error)
    }

    fn instead_of_member(&self, owner: &Expr, member: &str) -> Option<String> {
        let (value, type_name) = (self.quoted(owner.span), self.type_name(&owner.ty));
        let namespace = match owner.ty {
            Type::List(_) | Type::String if matches!(member, "len" | "length" | "size" | "count") => {
                return Some(format!("write `len({value})`"));
            }
            Type::List(_) if matches!(member, "push" | "append" | "add") => {
                return Some(format!("write `push({value}, item)`"));
            }
            Type::Entity => {
                let mut properties = (0..self.properties.len()).take_while(|_| self.may_suggest()).map(PropertyId);
                let property = properties.find(|&property| self.find_field(property, member).is_some());
                let property = property.map_or("P", |property| &self.program[property].name);
                return Some(format!("fields belong to properties: `{property}.of({value}).{member}`"));
            }
            Type::List(_) => "List",
            Type::String => "Text",
            _ => &type_name,
        };
        let function =
            self.find_in(namespace, member, |_| true).map(|_| format!("write `{namespace}.{member}({value}, …)`"));
        function.or_else(|| owner.ty.lane().map(|_| "it has `x` and `y`".into()))
    }
}
