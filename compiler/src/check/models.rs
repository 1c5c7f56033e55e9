//! Models and prefabs: which properties each brings, and the values that it presets.

use ludic_syntax::ast::{Name, Part};

use super::properties::Setting;
use super::{Checker, Lazy, Scope};
use crate::ir::{self, ModelId, PropertyId};

pub struct ModelDecl<'a> {
    name: &'a Name,
    scope: Scope<'a>,
    written_base: Option<&'a Name>,
    parts: &'a [Part],
    /// What each part names.
    listed: Vec<Option<PropertyId>>,
    base: Lazy<Option<ModelId>>,
    pub presets: Vec<Setting>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_model(
        &mut self,
        name: &'a Name,
        written_base: Option<&'a Name>,
        parts: &'a [Part],
    ) -> ModelId {
        let (id, scope) = (ModelId(self.models.len()), self.body.scope);
        let (listed, presets) = (Vec::new(), Vec::new());
        self.models.push(ModelDecl { name, scope, written_base, parts, listed, base: Lazy::Waiting, presets });
        self.program.models.push(ir::Model {
            name: name.text.clone(),
            span: name.span,
            kind: id,
            properties: Vec::new(),
        });
        id
    }

    pub(super) fn link_models(&mut self) {
        for id in 0..self.models.len() {
            self.link_model(ModelId(id));
        }
    }

    /// False when the model is its own ancestor.
    fn link_model(&mut self, id: ModelId) -> bool {
        let ModelDecl { scope, written_base, parts, .. } = self.models[id.0];
        let work = |this: &mut Self| {
            let base = written_base.and_then(|name| this.expect_model(name)).filter(|&base| this.link_base(base));
            let listed = this.part_properties(parts);
            let inherited = base.map_or(&[][..], |base| &this.program[base].properties);
            let properties = this.with_requirements(inherited.iter().chain(listed.iter().flatten()).copied());
            this.program[id].properties = properties.into_iter().collect();
            this.program[id].kind = base.map_or(id, |base| this.program[base].kind);
            this.models[id.0].listed = listed;
            base
        };
        self.once(|this| &mut this.models[id.0].base, |this| this.within(scope, work)).is_some()
    }

    fn link_base(&mut self, base: ModelId) -> bool {
        let linked = self.link_model(base);
        if !linked {
            let Name { text, span } = self.models[base.0].name;
            let error = error!(*span, "the prefab `{text}` is built on itself", "its chain of bases leads back here");
            self.report(error.help("let the chain end in a `model`"));
        }
        linked
    }

    pub(super) fn part_properties(&mut self, parts: &'a [Part]) -> Vec<Option<PropertyId>> {
        let mut seen = rustc_hash::FxHashMap::default();
        for Part { property: Name { text, span }, .. } in parts {
            if let Some(first) = seen.insert(text, *span) {
                let error = error!(*span, "`{text}` is listed twice", "listed again here").related(first, "first here");
                self.report(error.help("put all of its values in one pair of braces"));
            }
        }
        parts.iter().map(|part| self.expect_property(&part.property)).collect()
    }

    pub(super) fn check_models(&mut self) {
        for index in 0..self.models.len() {
            let ModelDecl { name, scope, parts, .. } = self.models[index];
            for (part, property) in parts.iter().zip(self.models[index].listed.clone()) {
                self.within(scope, |this| {
                    for setting in this.settings(property, &part.values) {
                        let preset = this.portable_setting(setting, name);
                        this.models[index].presets.push(preset);
                    }
                });
            }
        }
    }

    /// The model and the prefabs that lead from it to `id`, in that order.
    pub(super) fn lineage(&self, id: ModelId) -> Vec<ModelId> {
        let base = |id: &ModelId| if let Lazy::Done(base) = self.models[id.0].base { base } else { None };
        let mut lineage: Vec<_> = std::iter::successors(Some(id), base).collect();
        lineage.reverse();
        lineage
    }

    /// Refuses a prefab where a living entity is asked what it is.
    pub(super) fn require_kind(&mut self, id: ModelId, name: &Name) -> ModelId {
        let kind = self.program[id].kind;
        if kind != id {
            let (text, model) = (&name.text, &self.program[kind].name);
            let error =
                error!(name.span, "`{text}` is a prefab, not a model", "once spawned, it counts as a `{model}`");
            self.report(error.help(format!("use `{model}`, or give the prefab a tag property of its own")));
        }
        kind
    }
}
