//! The state that packages keep to themselves. Between different sources it is bookkeeping, not behaviour.

use ludic::Program;
use ludic::compiler::{Origin, ir};
use ludic::image::Image;
use rustc_hash::FxHashSet;

/// By the names that images use. The default holds nothing, so that a comparison is exact.
#[derive(Default)]
pub struct Private<'p> {
    globals: FxHashSet<&'p str>,
    properties: FxHashSet<&'p str>,
    fields: FxHashSet<(&'p str, &'p str)>,
}

impl<'p> Private<'p> {
    /// What both programs hide, or nothing when the images come from the same source.
    pub fn between(images: [&Image; 2], programs: [&'p Program; 2]) -> Self {
        if images[0].source == images[1].source {
            return Self::default();
        }
        let [left, right] = programs.map(Self::of);
        Self {
            globals: &left.globals & &right.globals,
            properties: &left.properties & &right.properties,
            fields: &left.fields & &right.fields,
        }
    }

    pub fn has_global(&self, name: &str) -> bool {
        self.globals.contains(name)
    }

    pub fn has_property(&self, name: &str) -> bool {
        self.properties.contains(name)
    }

    pub fn has_field(&self, property: &str, name: &str) -> bool {
        self.fields.contains(&(property, name))
    }

    fn of(program: &'p Program) -> Self {
        let ir = program.ir();
        let globals = ir.globals.iter().filter(|it| it.internal && !is_random_state(&it.name));
        let hidden = |field: &&ir::Field| field.internal && program.sources().origin(field.span) != Origin::Game;
        Self {
            globals: globals.map(|it| it.name.as_str()).collect(),
            properties: ir.properties.iter().filter(|it| it.internal).map(|it| it.name.as_str()).collect(),
            fields: ir.fields.iter().filter(hidden).map(|it| (&ir[it.property].name[..], &it.name[..])).collect(),
        }
    }
}

pub fn is_random_state(global: &str) -> bool {
    global.starts_with("Random.")
}
