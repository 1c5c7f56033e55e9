//! The generated functions that fill in defaults and run hooks as entities and properties come and go.

use ludic_syntax::{FileId, Span};

use super::Checker;
use super::functions::Unfinished;
use super::handlers::Hook;
use super::properties::Setting;
use crate::ir::{Expr, ExprKind, FunctionId, Host, ModelId, PropertyId, Role, Stmt, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// Adds the property with its defaults and without hooks. Gives false if it was there.
    Insert(PropertyId),
    Detach(PropertyId),
    /// A new entity with the model's properties and presets, whose hooks have not run.
    Make(ModelId),
    Despawn,
    /// These take the model or property as a number.
    MakeAny,
    AnnounceAny,
    SpawnAny,
    SpawnAt,
    InsertAny,
    AttachAny,
    AttachedAny,
    SpawnedAny,
    DetachAny,
}

impl Checker<'_> {
    pub(super) fn generate_for_host(&mut self) {
        self.program.host = Host {
            make: self.generated(Recipe::MakeAny),
            insert: self.generated(Recipe::InsertAny),
            attached: self.generated(Recipe::AttachedAny),
            spawned: self.generated(Recipe::SpawnedAny),
            despawn: self.generated(Recipe::Despawn),
            detach: self.generated(Recipe::DetachAny),
        };
        for property in (0..self.properties.len()).map(PropertyId) {
            self.program[property].brings = self.with_requirements([property]).into_iter().collect();
        }
    }

    pub(super) fn call_generated(&mut self, recipe: Recipe, args: Vec<Expr>, span: Span) -> Expr {
        let function = self.generated(recipe);
        self.call_to(function, args, span)
    }

    /// The place of code that nobody wrote: the start of the prelude.
    pub(super) fn nowhere(&self) -> Span {
        Span { file: FileId(1), start: 0, end: 0 }
    }

    fn generated(&mut self, recipe: Recipe) -> FunctionId {
        if let Some(&id) = self.recipes.get(&recipe) {
            return id;
        }
        let (params, result) = match recipe {
            Recipe::Insert(_) => (vec![Type::Entity], Type::Bool),
            Recipe::Detach(_) | Recipe::Despawn => (vec![Type::Entity], Type::Void),
            Recipe::Make(_) => (Vec::new(), Type::Entity),
            Recipe::MakeAny | Recipe::SpawnAny => (vec![Type::Int], Type::Entity),
            Recipe::SpawnAt => (vec![Type::Int; 3], Type::Entity),
            Recipe::InsertAny => (vec![Type::Entity, Type::Int], Type::Bool),
            _ => (vec![Type::Entity, Type::Int], Type::Void),
        };
        let params = params.into_iter().map(|ty| ("", ty));
        let id = self.reserve(format!("{recipe:?}"), self.nowhere(), Role::Generated, params, result);
        self.recipes.insert(recipe, id);
        self.unfinished.push_back((id, Unfinished::Generated(recipe)));
        id
    }

    pub(super) fn follow(&mut self, recipe: Recipe) -> Vec<Stmt> {
        let (params, span) = (self.params(), self.nowhere());
        let (models, properties) = (self.models.len() as i32, self.properties.len() as i32);
        match recipe {
            Recipe::Insert(property) => self.insert(&params[0], property),
            Recipe::Detach(property) => self.take_away(&params[0], Some(property)),
            Recipe::Despawn => self.take_away(&params[0], None),
            Recipe::Make(model) => self.make(model),
            Recipe::SpawnAny | Recipe::SpawnAt => self.spawn_any(&params[0], &params[1..]),
            Recipe::MakeAny => self.by_number(&params[0], -1..models, "model", |this, number| {
                let made = match usize::try_from(number) {
                    Ok(model) => this.call_generated(Recipe::Make(ModelId(model)), Vec::new(), span),
                    Err(_) => this.create(None, span),
                };
                vec![Stmt::Return(Some(made), span)]
            }),
            Recipe::AnnounceAny | Recipe::SpawnedAny => {
                self.by_number(&params[1], -1..models, "model", |this, number| {
                    let (model, mut out) = (usize::try_from(number).ok().map(ModelId), Vec::new());
                    let properties = model
                        .iter()
                        .filter(|_| recipe == Recipe::AnnounceAny)
                        .flat_map(|&model| this.program[model].properties.clone());
                    this.announce(&params[0], properties, model, &mut out);
                    out
                })
            }
            Recipe::AttachAny => self.by_number(&params[1], 0..properties, "property", |this, number| {
                vec![this.attach_with(&params[0], PropertyId(number as usize), Vec::new())]
            }),
            Recipe::InsertAny => self.by_number(&params[1], 0..properties, "property", |this, number| {
                let added =
                    this.call_generated(Recipe::Insert(PropertyId(number as usize)), vec![params[0].clone()], span);
                vec![Stmt::Return(Some(added), span)]
            }),
            Recipe::AttachedAny => self.by_number(&params[1], 0..properties, "property", |this, number| {
                this.run_hooks(Hook::Attach(PropertyId(number as usize)), &params[0])
            }),
            Recipe::DetachAny => self.by_number(&params[1], 0..properties, "property", |this, number| {
                this.take_away(&params[0], Some(PropertyId(number as usize)))
            }),
        }
    }

    fn by_number(
        &mut self,
        number: &Expr,
        known: std::ops::Range<i32>,
        noun: &str,
        arm: impl Fn(&mut Self, i32) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let (arms, span) = (known.map(|id| (vec![id], arm(self, id))).collect(), number.span);
        let start = self.text(&format!("there is no {noun} with the id "), span);
        let otherwise = vec![Stmt::Fail(self.join(vec![start, number.clone()], span), span)];
        vec![Stmt::Switch { value: number.clone(), arms, otherwise }]
    }

    fn insert(&mut self, entity: &Expr, property: PropertyId) -> Vec<Stmt> {
        let span = entity.span;
        let added = self.call_builtin("Core", "insert", vec![entity.clone(), Expr::int(property.0, span)], span);
        let mut out = vec![Stmt::when(added.negated(), vec![Stmt::Return(Some(Expr::bool(false, span)), span)])];
        let mut defaults: Vec<_> =
            self.program[property].fields.clone().into_iter().map(|field| self.field_default(field)).collect();
        // The new row holds zeros, and a column that is never written takes no memory.
        let is_zero = |value: &Expr| match value.kind {
            ExprKind::Text(text) => self.program.texts[text.0].is_empty(),
            _ => value.bits() == Some(0),
        };
        defaults.retain(|default| !default.values.iter().all(is_zero));
        // A default that runs code could look at this row, and should find the constants there.
        defaults.sort_by_key(|default| !default.values.iter().all(Expr::is_constant));
        self.store_on(entity, defaults, &mut out);
        out.push(Stmt::Return(Some(Expr::bool(true, span)), span));
        out
    }

    fn make(&mut self, model: ModelId) -> Vec<Stmt> {
        let (span, mut out) = (self.nowhere(), Vec::new());
        let created = self.create(Some(model), span);
        let entity = self.body.copy(created, &mut out);
        for property in self.program[model].properties.clone() {
            out.push(Stmt::Eval(self.call_generated(Recipe::Insert(property), vec![entity.clone()], span)));
        }
        let presets = self.lineage(model).into_iter().flat_map(|model| &self.models[model.0].presets);
        let latest: indexmap::IndexMap<_, _> = presets.map(|preset| (preset.field, preset.clone())).collect();
        self.store_on(&entity, latest.into_values(), &mut out);
        out.push(Stmt::Return(Some(entity), span));
        out
    }

    /// `at` is empty, or the `x` and `y` of its `Position`.
    fn spawn_any(&mut self, model: &Expr, at: &[Expr]) -> Vec<Stmt> {
        let (span, mut out) = (model.span, Vec::new());
        let made = self.call_generated(Recipe::MakeAny, vec![model.clone()], span);
        let entity = self.body.copy(made, &mut out);
        match self.program.position {
            _ if at.is_empty() => {}
            Some(fields) => {
                let position = self.program[fields[0]].property;
                let setting = |(field, value): (_, &Expr)| Setting { field, values: vec![value.clone()] };
                let (settings, mut moved): (Vec<_>, _) =
                    (fields.into_iter().zip(at).map(setting).collect(), Vec::new());
                self.store_on(&entity, settings.clone(), &mut moved);
                let attached = vec![self.attach_with(&entity, position, settings)];
                out.push(Stmt::If(vec![(entity.clone().has(position), moved)], attached));
            }
            None => {
                let message = "there is no `Position` with an `x` and a `y` to spawn at; import \"ludic.core\"";
                out.push(Stmt::Fail(self.text(message, span), span));
            }
        }
        out.push(Stmt::Eval(self.call_generated(Recipe::AnnounceAny, vec![entity.clone(), model.clone()], span)));
        out.push(Stmt::Return(Some(entity), span));
        out
    }

    /// Detaches `property`, or despawns without one.
    fn take_away(&mut self, entity: &Expr, property: Option<PropertyId>) -> Vec<Stmt> {
        let span = entity.span;
        let (mut hooks, end) = match property {
            Some(property) => {
                let remove =
                    self.call_builtin("Core", "remove", vec![entity.clone(), Expr::int(property.0, span)], span);
                (self.run_hooks(Hook::Detach(property), entity), remove)
            }
            None => (self.despawn_hooks(entity), self.call_builtin("Core", "destroy", vec![entity.clone()], span)),
        };
        let hooked = !hooks.is_empty();
        hooks.push(Stmt::Eval(end));
        if hooked { vec![self.once_leaving(entity, property, hooks)] } else { hooks }
    }

    fn despawn_hooks(&mut self, entity: &Expr) -> Vec<Stmt> {
        let arms = (0..self.models.len())
            .map(|model| (vec![model as i32], self.run_hooks(Hook::Despawn(ModelId(model)), entity)));
        let arms: Vec<_> = arms.filter(|(_, hooks)| !hooks.is_empty()).collect();
        let mut out = Vec::new();
        if !arms.is_empty() {
            let value = self.call_builtin("World", "kind", vec![entity.clone()], entity.span);
            out.push(Stmt::Switch { value, arms, otherwise: Vec::new() });
        }
        // An importer's properties go first, as they tend to build on the imported ones.
        for property in (0..self.properties.len()).rev().map(PropertyId) {
            let hooks = self.run_hooks(Hook::Detach(property), entity);
            if !hooks.is_empty() {
                out.push(Stmt::when(
                    entity.clone().has(property),
                    vec![self.once_leaving(entity, Some(property), hooks)],
                ));
            }
        }
        out
    }

    /// A hook may ask for the very thing that is under way, and must not run again for it.
    fn once_leaving(&mut self, entity: &Expr, property: Option<PropertyId>, body: Vec<Stmt>) -> Stmt {
        let which = Expr::constant(property.map_or(-1, |property| property.0 as i64), Type::Int, entity.span);
        Stmt::when(self.call_builtin("Core", "begin_leave", vec![entity.clone(), which], entity.span), body)
    }
}
