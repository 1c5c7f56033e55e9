//! Properties: their fields and defaults, their extension by an importer, and what they require.

use indexmap::IndexSet;
use ludic_syntax::Span;
use ludic_syntax::ast::{self, ExprKind, FieldValue, Item, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::{self, Site};
use super::names::Symbol;
use super::types::is_countdown;
use super::{Checker, Lazy, Scope, broken, counted};
use crate::ir::{self, Expr, FieldId, Place, PropertyId, Stmt, Type};
use crate::load::UnitId;
use crate::with_stack;

pub struct PropertyDecl<'a> {
    pub name: &'a Name,
    pub unit: UnitId,
    public: bool,
    /// Its first declaration, then those that extend it.
    declarations: Vec<(&'a Item, Scope<'a>)>,
    requires: Vec<PropertyId>,
}

#[derive(Default)]
pub struct FieldDecl<'a> {
    /// Empty for a field that the compiler adds.
    pub declarations: Vec<(&'a ast::Field, Scope<'a>)>,
    ty: Lazy<Type>,
    default: Lazy<Setting>,
}

/// What a field is given: one value, or one for each element of an inline array.
#[derive(Clone)]
pub struct Setting {
    pub field: FieldId,
    pub values: Vec<Expr>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_property(&mut self, name: &'a Name, public: bool) -> PropertyId {
        let unit = self.body.scope.unit;
        self.properties.push(PropertyDecl { name, unit, public, declarations: Vec::new(), requires: Vec::new() });
        self.program.properties.push(ir::Property {
            name: name.text.clone(),
            span: name.span,
            internal: !public,
            brings: Vec::new(),
            fields: Vec::new(),
        });
        PropertyId(self.properties.len() - 1)
    }

    /// The imported property that a declaration called `name` extends.
    pub(super) fn extended_property(&mut self, name: &Name, internal: bool) -> Option<PropertyId> {
        let found = self.find_in("", &name.text, |_| true)?;
        let imported = found.unit != self.body.scope.unit && found.unit != UnitId::PRELUDE && !internal;
        let imported = imported && !(found.yields && self.body.scope.unit == UnitId::GAME);
        let (Symbol::Property(id), true) = (found.symbol, imported) else { return None };
        self.refer(name.span, found.span);
        Some(id)
    }

    pub(super) fn extend_property(&mut self, id: PropertyId, item: &'a Item, fields: &'a [ast::Field]) {
        let scope = self.body.scope;
        self.properties[id.0].declarations.push((item, scope));
        self.refuse_repeats(fields.iter().map(|field| &field.name));
        for written in fields {
            self.check_annotations(&written.annotations, Site::Elsewhere);
            let field = self.find_field(id, &written.name.text).unwrap_or_else(|| {
                let field = self.add_field(id, written.name.text.clone(), written.name.span);
                self.program[field].internal = written.internal;
                self.program[field].countdown = written.ty.as_ref().is_some_and(is_countdown);
                self.field_names.entry((id, &written.name.text)).or_default().push(field);
                field
            });
            self.fields[field.0].declarations.push((written, scope));
        }
    }

    pub(super) fn add_hidden_field(&mut self, property: PropertyId, name: String, ty: Type, span: Span) -> FieldId {
        let field = self.add_field(property, name, span);
        self.fields[field.0].default = Lazy::Done(Setting { field, values: vec![Expr::zero(&ty, span)] });
        self.fields[field.0].ty = Lazy::Done(ty);
        field
    }

    fn add_field(&mut self, property: PropertyId, name: String, span: Span) -> FieldId {
        let field = FieldId(self.fields.len());
        let (ty, default) = (Type::Error, broken(span));
        self.program.fields.push(ir::Field { name, span, property, ty, countdown: false, internal: true, default });
        self.program[property].fields.push(field);
        self.fields.push(FieldDecl::default());
        field
    }

    /// Saves and hosts go by name, so a hidden property or field that shares one takes its package's as a prefix.
    pub(super) fn tell_hidden_names_apart(&mut self) {
        let prefix = |name: &mut String, unit: UnitId| *name = format!("{}.{name}", self.loaded.units[unit.0].name);
        let mut uses = FxHashMap::<&str, usize>::default();
        self.properties.iter().for_each(|property| *uses.entry(&property.name.text).or_default() += 1);
        for (declared, property) in self.properties.iter().zip(&mut self.program.properties) {
            let yields = declared.unit != UnitId::GAME && annotations::yields(&declared.declarations[0].0.annotations);
            if uses[declared.name.text.as_str()] > 1 && (!declared.public || yields || declared.unit == UnitId::PRELUDE)
            {
                prefix(&mut property.name, declared.unit);
            }
        }
        for field in self.field_names.values().filter(|fields| fields.len() > 1).flatten() {
            let unit = self.fields[field.0].declarations[0].1.unit;
            if self.program[*field].internal && unit != UnitId::GAME {
                prefix(&mut self.program[*field].name, unit);
            }
        }
    }

    pub(super) fn link_properties_and_models(&mut self) {
        for index in 0..self.properties.len() {
            for (item, scope) in self.properties[index].declarations.clone() {
                self.body.scope = scope;
                for name in self.names_given_to(&item.annotations, "Requires") {
                    let required = self.expect_property(name);
                    self.properties[index].requires.extend(required);
                }
            }
        }
        self.link_models();
    }

    /// `properties` and all that they require, each after its requirements.
    pub(super) fn with_requirements(&self, properties: impl IntoIterator<Item = PropertyId>) -> IndexSet<PropertyId> {
        let (mut seen, mut all) = (FxHashSet::default(), IndexSet::new());
        properties.into_iter().for_each(|property| self.require(property, &mut seen, &mut all));
        all
    }

    fn require(&self, property: PropertyId, seen: &mut FxHashSet<PropertyId>, all: &mut IndexSet<PropertyId>) {
        if seen.insert(property) {
            self.properties[property.0]
                .requires
                .iter()
                .for_each(|&other| with_stack(|| self.require(other, seen, all)));
            all.insert(property);
        }
    }

    pub(super) fn check_fields(&mut self) {
        for field in (0..self.fields.len()).map(FieldId) {
            self.program[field].ty = self.field_type(field);
            self.program[field].default = self.field_default(field).values.swap_remove(0);
            for (written, _) in self.fields[field.0].declarations.clone().into_iter().skip(1) {
                self.refer(written.name.span, self.program[field].span);
            }
        }
        self.program.position = self.position_fields();
    }

    /// Reports a declaration that gives the field another type than it has.
    fn keeps_type(&mut self, field: FieldId, written: &'a ast::Type) -> bool {
        let (ty, first) = (self.field_type_as_written(written), self.field_type(field));
        let becomes_countdown = is_countdown(written) && !self.program[field].countdown;
        if (ty != first || becomes_countdown) && ty != Type::Error && first != Type::Error {
            let (name, first) = (self.program.field_name(field), self.type_name(&first));
            let error = error!(written.span, "`{name}` cannot change its type", "it is `{first}`");
            let help = "a repeated field only takes a new default; give a new field another name";
            self.report(error.related(self.program[field].span, "first declared here").help(help));
        }
        ty == first
    }

    fn position_fields(&self) -> Option<[FieldId; 2]> {
        let position = self.program.properties.iter().find(|property| property.name == "Position")?;
        let is_int = |field: &FieldId| self.program[*field].ty == Type::Int;
        let axis =
            |name| position.fields.iter().copied().filter(is_int).find(|&field| self.program[field].name == name);
        Some([axis("x")?, axis("y")?])
    }

    pub(super) fn find_field(&self, property: PropertyId, name: &str) -> Option<FieldId> {
        let own = |field: FieldId| self.fields[field.0].declarations[0].1.unit == self.body.scope.unit;
        let fields = self.field_names.get(&(property, name))?.iter().copied();
        fields.filter(|&field| own(field) || !self.program[field].internal).max_by_key(|&field| own(field))
    }

    /// The fields that the current scope sees, with their written names.
    pub(super) fn visible_fields(&self, property: PropertyId) -> Vec<(&'a str, FieldId)> {
        let named = |&field: &FieldId| Some((self.fields[field.0].declarations.first()?.0.name.text.as_str(), field));
        let fields = self.program[property].fields.iter().filter_map(named);
        fields.filter(|&(name, field)| self.find_field(property, name) == Some(field)).collect()
    }

    pub(super) fn expect_field(&mut self, property: PropertyId, name: &Name) -> Option<FieldId> {
        let owner = &self.properties[property.0].name.text;
        self.offer_fields(property, name);
        if let Some(field) = self.find_field(property, &name.text) {
            self.refer(name.span, self.program[field].span);
            return Some(field);
        }
        if let Some(hidden) = self.field_names.get(&(property, &name.text)).map(|fields| fields[0]) {
            let (text, unit) = (&name.text, self.fields[hidden.0].declarations[0].1.unit);
            let package = &self.loaded.units[unit.0].name;
            let error = error!(name.span, "`{owner}.{text}` is internal to `{package}`", "not visible here");
            self.report(error.related(self.program[hidden].span, "declared here"));
        } else {
            self.report_missing(owner, "field", name, |this| {
                this.visible_fields(property).iter().map(|field| field.0).collect()
            });
        }
        None
    }

    pub(super) fn field_type(&mut self, field: FieldId) -> Type {
        let work = |this: &mut Self| {
            let (written, scope) = this.fields[field.0].declarations[0];
            this.within(scope, |this| match &written.ty {
                Some(ty) => this.field_type_as_written(ty),
                None => {
                    let value = this.initial(written.default.as_ref(), None, written.name.span);
                    this.storable(value.ty, value.span)
                }
            })
        };
        self.once(|this| &mut this.fields[field.0].ty, work).unwrap_or_else(|| self.field_cycle(field).ty)
    }

    pub(super) fn field_default(&mut self, field: FieldId) -> Setting {
        let work = |this: &mut Self| {
            let mut sound = this.fields[field.0].declarations.clone();
            if sound.len() > 1 {
                sound.retain(|&(written, scope)| {
                    written.ty.as_ref().is_none_or(|ty| this.within(scope, |this| this.keeps_type(field, ty)))
                });
            }
            let mut latest_first = sound.iter().rev();
            match latest_first.find_map(|&(written, scope)| Some((&written.name, written.default.as_ref()?, scope))) {
                Some((name, value, scope)) => this.within(scope, |this| {
                    let setting = this.setting(field, value);
                    this.portable_setting(setting, name)
                }),
                None => {
                    let zero = Expr::zero(this.field_type(field).elements().0, this.program[field].span);
                    Setting { field, values: vec![zero] }
                }
            }
        };
        let default = self.once(|this| &mut this.fields[field.0].default, work);
        default.unwrap_or_else(|| Setting { field, values: vec![self.field_cycle(field)] })
    }

    fn field_cycle(&mut self, field: FieldId) -> Expr {
        self.report_cycle(&self.program.field_name(field), self.program[field].span);
        broken(self.program[field].span)
    }

    pub(super) fn portable_setting(&mut self, setting: Setting, name: &Name) -> Setting {
        Setting { values: setting.values.into_iter().map(|value| self.portable(value, name)).collect(), ..setting }
    }

    /// Checks `{ field: value, … }`. Without a property, only the values are looked at.
    pub(super) fn settings(&mut self, property: Option<PropertyId>, values: &'a [FieldValue]) -> Vec<Setting> {
        let mut given = FxHashMap::default();
        let check = |FieldValue { name, value }: &'a FieldValue| {
            let Some(field) = property.and_then(|property| self.expect_field(property, name)) else {
                self.value(value, Some(&Type::Error));
                return None;
            };
            if let Some(first) = given.insert(field, name.span) {
                let text = &name.text;
                self.report(
                    error!(name.span, "`{text}` is given twice", "given again here").related(first, "first here"),
                );
            }
            Some(self.setting(field, value))
        };
        values.iter().filter_map(check).collect()
    }

    pub(super) fn setting(&mut self, field: FieldId, written: &'a ast::Expr) -> Setting {
        let ty = self.field_type(field);
        let (element, length) = ty.elements();
        let values = match (&ty, &written.kind) {
            (Type::Array(..), ExprKind::List(items)) if items.len() == length => {
                items.iter().map(|item| self.value_of(item, element)).collect()
            }
            (Type::Array(..), ExprKind::List(items)) => {
                let (name, holds, given) = (self.program.field_name(field), counted(length, "element"), items.len());
                vec![self.fail(error!(written.span, "`{name}` holds {holds}", "this has {given}"))]
            }
            _ => vec![self.value_of(written, element)],
        };
        Setting { field, values }
    }

    /// Stores `setting` through `owner`, which must be safe to evaluate many times.
    pub(super) fn store(&mut self, owner: &Expr, setting: Setting, out: &mut Vec<Stmt>) {
        let (field, span) = (setting.field, owner.span);
        let place =
            |index: Option<Expr>| Place::Field { owner: Box::new(owner.clone()), field, index: index.map(Box::new) };
        let mut assignments = setting.values.into_iter();
        match self.field_type(field) {
            Type::Array(_, length) if assignments.len() == 1 => {
                let counter = self.body.local("", Type::Int);
                let assign = |value| Stmt::Assign(place(Some(self.body.read(counter, span))), value, span);
                let (from, to) = (Expr::int(0, span), Expr::int(length as usize, span));
                out.push(Stmt::Range { counter, from, to, body: assignments.map(assign).collect() });
            }
            Type::Array(..) => {
                out.extend(
                    (0..)
                        .zip(assignments)
                        .map(|(at, value)| Stmt::Assign(place(Some(Expr::int(at, span))), value, span)),
                );
            }
            _ => out.extend(assignments.next().map(|value| Stmt::Assign(place(None), value, span))),
        }
    }
}
