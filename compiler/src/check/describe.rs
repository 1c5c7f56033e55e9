//! Fills the [`Index`](crate::index::Index) with the declarations, once they have been checked.

use ludic_syntax::ast::{self, BindingKind, ItemKind, Name};

use super::declare::{Placed, is_public};
use super::names::{Symbol, qualified};
use super::paths::OF_EVERY_PROPERTY;
use super::{Checker, annotations, listed};
use crate::index::{Definition, DefinitionKind as Kind};
use crate::ir::{EnumId, Type};
use crate::load::UnitId;

/// A longer initial value is left out of a signature.
const LONGEST_VALUE: usize = 48;

impl<'a> Checker<'a> {
    pub(super) fn describe_all(&mut self, items: &[Placed<'a>]) {
        let count = 2 * items.len() + self.undescribed.len();
        self.index.iter_mut().for_each(|index| index.definitions.reserve(count));
        for placed in items {
            self.body.scope = placed.scope;
            self.describe(placed);
        }
        for (name, ty) in std::mem::take(&mut self.undescribed) {
            self.define_local(name, &ty);
        }
    }

    fn describe(&mut self, placed: &Placed<'a>) {
        let plain = |name: &Name, kind| Definition {
            name: name.text.clone(),
            owner: placed.scope.namespace.to_owned(),
            kind,
            signature: qualified(placed.scope.namespace, &name.text),
            params: Vec::new(),
            doc: placed.item.doc.clone(),
            public: is_public(placed),
            package: self.loaded.units[placed.scope.unit.0].name.clone(),
        };
        match (&placed.item.kind, placed.symbol) {
            (ItemKind::Property { name, fields }, Some(Symbol::Property(id))) => {
                let mut property = plain(name, Kind::Property);
                let mut required = self.names_given_to(&placed.item.annotations, "Requires");
                required.retain(|name| self.find_in("", &name.text, |_| true).is_some_and(|found| found.public));
                if !required.is_empty() {
                    let brings = listed(required.iter().map(|name| name.text.as_str()));
                    property.doc = format!("{}\nIt requires {brings}.", property.doc).trim_start().to_owned();
                }
                self.define_name(name, property.clone());
                for field in fields {
                    let ty = self.find_field(id, &field.name.text).map(|field| self.program[field].ty.clone());
                    self.describe_part(
                        &property,
                        &field.name,
                        Kind::Field,
                        self.typed_name(field, ty),
                        &field.doc,
                        field.internal,
                    );
                }
            }
            (ItemKind::Event { name, cancellable, fields }, Some(Symbol::Event(id))) => {
                let locals = &self.program[self.program[id].emit].locals;
                let typed = |(field, local): (_, &crate::ir::Local)| self.typed_name(field, Some(local.ty.clone()));
                let params: Vec<_> = fields.iter().zip(locals).map(typed).collect();
                let signature =
                    format!("{}{}({})", if *cancellable { "cancellable " } else { "" }, name.text, params.join(", "));
                let event = Definition { signature, params: params.clone(), ..plain(name, Kind::Event) };
                self.define_name(name, event.clone());
                for (field, signature) in fields.iter().zip(params) {
                    self.describe_part(&event, &field.name, Kind::Field, signature, &field.doc, field.internal);
                }
            }
            (ItemKind::Enum { name, variants }, Some(Symbol::Enum(id))) => {
                self.describe_enum(id, name, plain(name, Kind::Enum), variants.iter().map(|it| (&it.name, &it.doc)));
            }
            (ItemKind::Machine { name, property, field, states, .. }, Some(Symbol::Enum(id))) => {
                let signature = format!("{} on {}.{}", name.text, property.text, field.text);
                let machine = Definition { signature, ..plain(name, Kind::Machine) };
                self.describe_enum(id, name, machine, states.iter().map(|it| (&it.name, &it.doc)));
            }
            (ItemKind::Model { name, parts }, _) => {
                let signature = format!("{} {{ {} }}", name.text, joined(parts.iter().map(|part| &part.property)));
                self.define_name(name, Definition { signature, ..plain(name, Kind::Model) });
            }
            (ItemKind::Prefab { name, base, .. }, _) => {
                self.define_name(
                    name,
                    Definition { signature: format!("{}: {}", name.text, base.text), ..plain(name, Kind::Prefab) },
                );
            }
            (ItemKind::Binding(binding), Some(Symbol::Value(index))) => {
                let mut value = plain(&binding.name, Kind::Const);
                let ty = self.initial_value(index).ty;
                value.signature += &format!(": {}{}", self.type_name(&ty), self.equals(binding.value.as_ref()));
                value.kind = match binding.kind {
                    BindingKind::Const => Kind::Const,
                    BindingKind::Let => Kind::Let,
                    BindingKind::Var => Kind::Var,
                };
                self.define_name(&binding.name, value);
            }
            (ItemKind::Function(function), Some(Symbol::Function(index))) => {
                self.describe_function(index, plain(&function.name, Kind::Function));
                self.names_given_to(&placed.item.annotations, "Namespace")
                    .into_iter()
                    .for_each(|name| self.refer_to_namespace(name));
            }
            (ItemKind::Handler { name, .. }, _) => {
                let handler = Definition { public: placed.scope.unit == UnitId::GAME, ..plain(name, Kind::Handler) };
                self.define_name(name, handler);
            }
            (ItemKind::Namespace { name, .. }, _) => {
                self.define_name(name, plain(name, Kind::Namespace));
                self.refer_to_namespace(name);
            }
            _ => {}
        }
    }

    fn describe_function(&mut self, index: usize, mut function: Definition) {
        let declaration = &self.functions[index];
        let (written, item, scope, name) =
            (declaration.written, declaration.item, declaration.scope, declaration.name.clone());
        if let Some(system) = self.program.schedule.iter().find(|system| system.span == written.name.span) {
            let signature = format!("{name} phase {}", system.phase);
            return self
                .define_name(&written.name, Definition { kind: Kind::System, signature, public: true, ..function });
        }
        let Some(header) = self.header(index) else { return };
        let on_property = scope.unit == UnitId::PRELUDE && scope.namespace == OF_EVERY_PROPERTY;
        let params = written.params.iter().zip(&header.params).skip(on_property.into());
        function.params = params.map(|(param, checked)| self.typed_name(param, Some(checked.ty.clone()))).collect();
        let result =
            written.result.as_ref().map(|result| format!(" -> {}", self.source(result.span))).unwrap_or_default();
        let called = if on_property { format!("P.{}", written.name.text) } else { name.to_string() };
        function.signature = format!("{called}({}){result}", function.params.join(", "));
        function.name = name.rsplit('.').next().unwrap_or_default().to_owned();
        function.owner = scope.namespace.to_owned();
        function.public |= !scope.namespace.is_empty()
            && item.visibility != ast::Visibility::Internal
            && annotations::find(&item.annotations, "Namespace").is_some();
        self.define_name(&written.name, function);
    }

    fn describe_enum(
        &mut self,
        id: EnumId,
        name: &Name,
        whole: Definition,
        variants: impl Iterator<Item = (&'a Name, &'a String)>,
    ) {
        self.define_name(name, whole.clone());
        for (variant, doc) in variants {
            let number = self.variant(id, variant).and_then(|value| value.bits()).unwrap_or_default();
            self.describe_part(&whole, variant, Kind::Variant, format!("{} = {number}", variant.text), doc, false);
        }
    }

    fn describe_part(
        &mut self,
        whole: &Definition,
        name: &Name,
        kind: Kind,
        signature: String,
        doc: &str,
        internal: bool,
    ) {
        let part = Definition {
            name: name.text.clone(),
            owner: whole.name.clone(),
            kind,
            signature,
            params: Vec::new(),
            doc: doc.to_owned(),
            public: whole.public && !internal,
            package: whole.package.clone(),
        };
        self.define_name(name, part);
    }

    pub(super) fn describe_local(&mut self, name: &'a Name, ty: &Type) {
        self.undescribed.extend(self.index.is_some().then(|| (name, ty.clone())));
    }

    /// An event's fields are locals in its listeners, and keep their fuller description.
    fn define_local(&mut self, name: &Name, ty: &Type) {
        if self.index.as_ref().is_some_and(|index| !index.definitions.contains_key(&name.span)) {
            let local = Definition {
                name: name.text.clone(),
                owner: String::new(),
                kind: Kind::Local,
                signature: [&name.text, ": ", &self.type_name(ty)].concat(),
                params: Vec::new(),
                doc: String::new(),
                public: false,
                package: String::new(),
            };
            self.define_name(name, local);
        }
    }

    fn define_name(&mut self, name: &Name, definition: Definition) {
        if let Some(index) = &mut self.index {
            index.definitions.insert(name.span, definition);
        }
    }

    /// `name: type = default`
    fn typed_name(&self, field: &ast::Field, inferred: Option<Type>) -> String {
        let ty = field
            .ty
            .as_ref()
            .map_or_else(|| self.type_name(&inferred.unwrap_or(Type::Error)), |ty| self.source(ty.span).to_owned());
        format!("{}: {ty}{}", field.name.text, self.equals(field.default.as_ref()))
    }

    fn equals(&self, value: Option<&ast::Expr>) -> String {
        let short = |text: &&str| text.len() <= LONGEST_VALUE && !text.contains('\n');
        value
            .map(|value| format!(" = {}", Some(self.source(value.span)).filter(short).unwrap_or("…")))
            .unwrap_or_default()
    }
}

fn joined<'n>(names: impl Iterator<Item = &'n Name>) -> String {
    names.map(|name| name.text.as_str()).collect::<Vec<_>>().join(", ")
}
