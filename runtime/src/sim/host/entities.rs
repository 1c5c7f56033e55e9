//! Spawning, despawning, attaching and detaching, with the hooks that the game's own statements would run.

use ludic_compiler::ir::{ModelId, PropertyId};

use super::super::{ActionError, Context, HostAction, Part, Sim};
use super::fields::write;
use super::values::Fitted;
use super::{Done, find, unfit};
use crate::builtins::Word;
use crate::fault::Outcome;
use crate::world::region::set_bits;
use crate::{Entity, Field};

/// Parts whose names and values have been checked.
#[derive(Default)]
struct Checked<'p> {
    properties: Vec<PropertyId>,
    values: Vec<(Field, Fitted<'p>)>,
}

impl Sim {
    /// As `spawn Model { parts }`, or `spawn { parts }` without a model or prefab.
    pub fn spawn(&mut self, model: Option<&str>, parts: &[Part]) -> Done<Entity> {
        let (program, checked) = (self.program().clone(), self.check_parts(parts)?);
        let (ir, names) = (program.ir(), program.ir().models.iter().map(|known| Some(known.name.as_str())));
        let id = model.map(|name| find("model or prefab", name, names)).transpose()?.map(ModelId);
        let number = id.map_or(-1, |id| id.0 as i32).into_word();
        let action = || HostAction::Spawn { model: model.map(str::to_owned), parts: parts.to_vec() };
        let spawned = self.change(action, |context| {
            let entity = context.call(ir.host.make.0, &[number])?;
            context.furnish(Entity::from_word(entity), id.map_or(&[], |id| &ir[id].properties), &checked)?;
            context.call(ir.host.spawned.0, &[entity, number]).map(|_| entity)
        });
        spawned.map(Entity::from_word)
    }

    /// Despawning a dead entity does nothing.
    pub fn despawn(&mut self, entity: Entity) -> Done {
        let despawn = self.program().ir().host.despawn;
        self.change(
            || HostAction::Despawn { entity: entity.0 },
            |context| context.call(despawn.0, &[entity.into_word()]).map(drop),
        )
    }

    /// As `attach`: it does nothing when the entity has the property already.
    pub fn attach(&mut self, entity: Entity, part: &Part) -> Done {
        let checked = self.check_parts(std::slice::from_ref(part))?;
        if !self.is_alive(entity) {
            return unfit(format!("cannot attach `{}`: entity {entity} is not alive", part.property));
        } else if self.context.world().has(entity, checked.properties[0]) {
            return Ok(());
        }
        self.change(
            || HostAction::Attach { entity: entity.0, part: part.clone() },
            |context| context.furnish(entity, &[], &checked),
        )
    }

    pub fn detach(&mut self, entity: Entity, property: &str) -> Done {
        let (detach, args) =
            (self.program().ir().host.detach, [entity.into_word(), self.property(property)?.into_word()]);
        let action = || HostAction::Detach { entity: entity.0, property: property.into() };
        self.change(action, |context| context.call(detach.0, &args).map(drop))
    }

    pub fn is_alive(&self, entity: Entity) -> bool {
        self.context.world().is_alive(entity)
    }

    pub fn has(&self, entity: Entity, property: &str) -> Done<bool> {
        Ok(self.context.world().has(entity, self.property(property)?))
    }

    /// The entities that have a property, by ascending slot.
    pub fn entities_with(&self, property: &str) -> Done<impl Iterator<Item = Entity> + use<'_>> {
        let world = self.context.world();
        let present = world.shape.layout.properties[self.property(property)?.0].present;
        Ok(set_bits(world.bitset(present)).map(|slot| world.owner(slot)))
    }

    fn check_parts<'p>(&self, parts: &'p [Part]) -> Done<Checked<'p>> {
        let (ir, mut checked) = (self.program().ir(), Checked::default());
        for part in parts {
            checked.properties.push(self.property(&part.property)?);
            for (name, value) in &part.fields {
                let field = self.field(&part.property, name)?;
                let fitted = value.fit(ir, &ir[field.0].ty, || format!("`{}`", ir.field_name(field.0)));
                checked.values.push((field, fitted.map_err(ActionError::Unfit)?));
            }
        }
        Ok(checked)
    }
}

impl Context {
    /// Adds the parts and what they require, and then runs the hooks of those and of the `unannounced`.
    fn furnish(&mut self, entity: Entity, unannounced: &[PropertyId], parts: &Checked) -> Outcome {
        let (program, mut added) = (self.machine().program.clone(), unannounced.to_vec());
        let ir = program.ir();
        for &property in parts.properties.iter().flat_map(|&listed| &ir[listed].brings) {
            let is_new = self.call(ir.host.insert.0, &[entity.into_word(), property.into_word()])?;
            added.extend(bool::from_word(is_new).then_some(property));
        }
        parts.values.iter().try_for_each(|&(field, value)| write(self.world_mut(), entity, field, 0, value))?;
        added.into_iter().try_for_each(|property| {
            self.call(ir.host.attached.0, &[entity.into_word(), property.into_word()]).map(drop)
        })
    }
}
