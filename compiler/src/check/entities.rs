//! The statements that make, change and end entities.

use ludic_syntax::Span;
use ludic_syntax::ast::{self, FieldValue, Name, Part};

use super::Checker;
use super::handlers::Hook;
use super::lifecycle::Recipe;
use super::properties::Setting;
use crate::ir::{BinaryOp, Expr, ModelId, Op, Place, PropertyId, Stmt, Type};

impl<'a> Checker<'a> {
    /// The values are worked out first, so that no half-made entity is ever seen.
    pub(super) fn spawn(&mut self, model: Option<&'a Name>, parts: &'a [Part], span: Span) -> Expr {
        let model = model.and_then(|name| self.expect_model(name));
        let listed = self.part_properties(parts);
        let (mut out, mut settings) = (Vec::new(), Vec::new());
        for (part, &property) in parts.iter().zip(&listed) {
            settings.extend(self.pinned_settings(property, &part.values, &mut out));
        }
        let made = match model {
            Some(model) => self.call_generated(Recipe::Make(model), Vec::new(), span),
            None => self.create(None, span),
        };
        let entity = self.body.copy(made, &mut out);
        let own = model.map_or(&[][..], |model| &self.program[model].properties);
        let mut all: indexmap::IndexSet<_> = own.iter().copied().collect();
        let inherited = all.len();
        all.extend(self.with_requirements(listed.into_iter().flatten()));
        for &property in &all[inherited..] {
            out.push(Stmt::Eval(self.call_generated(Recipe::Insert(property), vec![entity.clone()], span)));
        }
        self.store_on(&entity, settings, &mut out);
        self.announce(&entity, all, model, &mut out);
        Expr::after(out, entity)
    }

    pub(super) fn despawn(&mut self, entity: &'a ast::Expr, span: Span) -> Stmt {
        let entity = self.value_of(entity, &Type::Entity);
        Stmt::Eval(self.call_generated(Recipe::Despawn, vec![entity], span))
    }

    pub(super) fn attach(
        &mut self,
        name: &Name,
        entity: &'a ast::Expr,
        values: &'a [FieldValue],
        span: Span,
        out: &mut Vec<Stmt>,
    ) {
        let (property, entity) = (self.expect_property(name), self.value_of(entity, &Type::Entity));
        let entity = Expr { span, ..self.body.pin(entity, out) };
        let settings = self.pinned_settings(property, values, out);
        out.extend(property.map(|property| self.attach_with(&entity, property, settings)));
    }

    pub(super) fn attach_with(&mut self, entity: &Expr, property: PropertyId, settings: Vec<Setting>) -> Stmt {
        let (mut body, mut hooks) = (Vec::new(), Vec::new());
        for required in self.with_requirements([property]).into_iter().filter(|&required| required != property) {
            let added = self.call_generated(Recipe::Insert(required), vec![entity.clone()], entity.span);
            let (added, calls) = (self.body.copy(added, &mut body), self.run_hooks(Hook::Attach(required), entity));
            hooks.extend((!calls.is_empty()).then(|| Stmt::when(added, calls)));
        }
        self.store_on(entity, settings, &mut body);
        body.extend(hooks.into_iter().chain(self.run_hooks(Hook::Attach(property), entity)));
        Stmt::when(self.call_generated(Recipe::Insert(property), vec![entity.clone()], entity.span), body)
    }

    pub(super) fn detach(&mut self, name: &Name, entity: &'a ast::Expr, span: Span) -> Option<Stmt> {
        let (property, entity) = (self.expect_property(name), self.value_of(entity, &Type::Entity));
        Some(Stmt::Eval(self.call_generated(Recipe::Detach(property?), vec![entity], span)))
    }

    pub(super) fn switch_property(
        &mut self,
        enable: bool,
        name: &Name,
        entity: &'a ast::Expr,
        span: Span,
        out: &mut Vec<Stmt>,
    ) {
        let (property, entity) = (self.expect_property(name), self.value_of(entity, &Type::Entity));
        let (Some(property), entity) = (property, Expr { span, ..self.body.pin(entity, out) }) else { return };
        let args = vec![entity.clone(), Expr::int(property.0, span), Expr::bool(!enable, span)];
        let hook = if enable { Hook::Enable(property) } else { Hook::Disable(property) };
        out.push(Stmt::when(self.call_builtin("Core", "pause", args, span), self.run_hooks(hook, &entity)));
    }

    pub(super) fn create(&mut self, model: Option<ModelId>, span: Span) -> Expr {
        let kind = model.map_or(-1, |model| self.program[model].kind.0 as i64);
        self.call_builtin("Core", "create", vec![Expr::constant(kind, Type::Int, span)], span)
    }

    /// Runs the hooks of a new entity: those of its properties, then those of its model.
    pub(super) fn announce(
        &self,
        entity: &Expr,
        properties: impl IntoIterator<Item = PropertyId>,
        model: Option<ModelId>,
        out: &mut Vec<Stmt>,
    ) {
        let spawned = model.into_iter().flat_map(|model| self.lineage(model)).map(Hook::Spawn);
        out.extend(
            properties.into_iter().map(Hook::Attach).chain(spawned).flat_map(|hook| self.run_hooks(hook, entity)),
        );
    }

    /// Each hook is skipped when an earlier one has taken away what it is about.
    pub(super) fn run_hooks(&self, hook: Hook, entity: &Expr) -> Vec<Stmt> {
        let (span, test) = (entity.span, hook.property().map_or(Op::Alive, Op::Has));
        let run = |&function| {
            let call = self.call_to(function, vec![entity.clone()], span);
            Stmt::when(Expr::op(test, vec![entity.clone()], Type::Bool, span), vec![Stmt::Eval(call)])
        };
        self.hooks.get(&hook).into_iter().flatten().map(run).collect()
    }

    pub(super) fn store_on(&mut self, entity: &Expr, settings: impl IntoIterator<Item = Setting>, out: &mut Vec<Stmt>) {
        for setting in settings {
            let view = entity.clone().retype(Type::View(self.program[setting.field].property));
            // Zero is written only over something else, since a column that is never written takes no memory.
            let differs = match &setting.values[..] {
                [zero] if zero.bits() == Some(0) && zero.ty == self.program[setting.field].ty => {
                    let old = Expr::read(Place::field(view.clone(), setting.field), zero.ty.clone(), zero.span);
                    Some(old.test(BinaryOp::Ne, zero.clone()))
                }
                _ => None,
            };
            let start = out.len();
            self.store(&view, setting, out);
            let guarded = differs.map(|differs| Stmt::when(differs, out.split_off(start)));
            out.extend(guarded);
        }
    }

    fn pinned_settings(
        &mut self,
        property: Option<PropertyId>,
        values: &'a [FieldValue],
        out: &mut Vec<Stmt>,
    ) -> Vec<Setting> {
        let mut settings = self.settings(property, values);
        settings.iter_mut().for_each(|setting| self.pin_setting(setting, out));
        settings
    }

    pub(super) fn pin_setting(&mut self, setting: &mut Setting, out: &mut Vec<Stmt>) {
        setting.values = setting.values.drain(..).map(|value| self.body.pin(value, out)).collect();
    }
}
