//! Making and unmaking entities, and reaching their fields by name.

use ludic_compiler::ir::{FieldId, ModelId, PropertyId, Type};

use super::text::{new_texts, offer};
use super::word::{Text, Texts};
use crate::Entity;
use crate::fault::{Outcome, fail};
use crate::sim::Context;
use crate::world::region::set_bits;
use crate::world::{World, word};

/// About how many steps it takes to change which entities have what.
const RESTRUCTURING: usize = 100;

super::natives! {
    /// A new entity of this model, or of none when it is -1.
    [Restructures] fn create in Core(context, model: i32) -> Entity {
        context.charge(RESTRUCTURING)?;
        context.world_mut().create(model.try_into().ok().map(ModelId))
    }

    /// Adds a property, whose fields the caller must then all write. False if it was there.
    [Restructures] fn insert in Core(context, e: Entity, property: i32) -> bool {
        context.charge(RESTRUCTURING)?;
        context.world_mut().insert(e, PropertyId(property as usize))
    }

    /// Starts a detach, or a despawn when `property` is -1. False when there is nothing to do or it is under way.
    [Restructures] fn begin_leave in Core(context, e: Entity, property: i32) -> bool {
        Ok(context.world_mut().begin_leave(e, property.try_into().ok().map(PropertyId)))
    }

    /// Ends a detach.
    [Restructures] fn remove in Core(context, e: Entity, property: i32) {
        context.world_mut().remove(e, PropertyId(property as usize));
        Ok(())
    }

    /// Ends a despawn.
    [Restructures] fn destroy in Core(context, e: Entity) {
        context.world_mut().destroy(e);
        Ok(())
    }

    /// True when it changed something.
    [Restructures] fn pause in Core(context, e: Entity, property: i32, paused: bool) -> bool {
        Ok(context.world_mut().pause(e, PropertyId(property as usize), paused))
    }

    [Restructures] fn pause_model in Core(context, model: i32, paused: bool) {
        context.charge(RESTRUCTURING * context.world().slots())?;
        context.world_mut().pause_model(ModelId(model as usize), paused);
        Ok(())
    }

    [] fn enabled in Core(context, e: Entity, property: i32) -> bool {
        Ok(context.world().is_enabled(e, PropertyId(property as usize)))
    }

    /// The id of a model or prefab.
    [] fn blueprint in Core(context, name: Text) -> i32 {
        let world = context.world();
        let (name, models) = (world.heap.text(name.0), world.shape.ir.models.iter().map(|model| model.name.as_str()));
        match position(&name, models.clone()) {
            -1 => fail!("there is no model or prefab called `{name}`; {}", offer(&name, models)),
            id => Ok(id),
        }
    }

    /// The id of the property with this name, or -1.
    [] fn prop_id in World(context, name: Text) -> i32 {
        context.charge(8 * context.world().shape.ir.properties.len())?;
        let world = context.world();
        let properties = &world.shape.ir.properties;
        Ok(position(&world.heap.text(name.0), properties.iter().map(|property| property.name.as_str())))
    }

    /// The id of a property's field with this name, or -1.
    [] fn field_id in World(context, property: i32, name: Text) -> i32 {
        let (world, ir) = (context.world(), &context.world().shape.ir);
        let fields = ir.properties.get(property as usize).map_or(&[][..], |property| &property.fields);
        let names = fields.iter().map(|&id| if ir[id].internal { "\n" } else { &ir[id].name });
        Ok(position(&world.heap.text(name.0), names))
    }

    /// The id of the model or prefab with this name, or -1.
    [] fn model_id in World(context, name: Text) -> i32 {
        context.charge(8 * context.world().shape.ir.models.len())?;
        let world = context.world();
        Ok(position(&world.heap.text(name.0), world.shape.ir.models.iter().map(|model| model.name.as_str())))
    }

    /// A field as a raw 32-bit word. It refuses fields that are references, or wider.
    [ReadsByName] fn get in World(context, e: Entity, property: i32, field: i32) -> i32 {
        let field = word_field(context.world(), e, property, field)?;
        Ok(word(context.world().row(field, e.slot())) as i32)
    }

    /// Writes a field as a raw 32-bit word. It refuses fields that are references, or wider.
    [WritesByName] fn set in World(context, e: Entity, property: i32, field: i32, value: i32) {
        let field = word_field(context.world(), e, property, field)?;
        match context.world_mut().row_mut(field, e.slot()) {
            [flag] => *flag = u8::from(value != 0),
            row => row.copy_from_slice(&value.to_le_bytes()),
        }
        Ok(())
    }

    /// Whether `e` is alive and has the property with this id.
    [] fn has in World(context, e: Entity, property: i32) -> bool {
        Ok(known(context.world(), property).is_ok_and(|property| context.world().has(e, property)))
    }

    /// The first entity with a property at or after the slot of `from`, or `none`. Go on from `e` with `e + 1`.
    [] fn query_next in World(context, property: i32, from: i32) -> Entity {
        let property = known(context.world(), property)?;
        next_in(context, context.world().shape.layout.properties[property.0].active, from)
    }

    /// Like `World.query_next`, but it also finds entities whose property or model is paused.
    [] fn next_carrier in Core(context, property: i32, from: i32) -> Entity {
        next_in(context, context.world().shape.layout.properties[property as usize].present, from)
    }

    /// The id of the model that `e` counts as, or -1.
    [] fn kind in World(context, e: Entity) -> i32 {
        Ok(context.world().kind(e).map_or(-1, |model| model.0 as i32))
    }

    /// The name of every model and prefab.
    [Allocates] fn prefab_names in World(context) -> Texts {
        let world = context.world();
        new_texts(&world.heap, world.shape.ir.models.iter().map(|model| model.name.as_str()))
    }
}

fn next_in(context: &mut Context, bitset: usize, from: i32) -> Outcome<Entity> {
    let (world, from) = (context.world(), Entity(from.max(0)).slot());
    let rest = world.bitset(bitset).get(from / 64..).unwrap_or_default();
    let found = set_bits(rest).map(|slot| slot + from / 64 * 64).find(|&slot| slot >= from);
    let (entity, passed) = (found.map_or(Entity::NONE, |slot| world.owner(slot)), found.unwrap_or(world.slots()));
    context.charge(passed.saturating_sub(from) / 16).map(|()| entity)
}

fn position<'n>(name: &str, mut names: impl Iterator<Item = &'n str>) -> i32 {
    names.position(|known| known == name).map_or(-1, |index| index as i32)
}

fn known(world: &World, property: i32) -> Outcome<PropertyId> {
    if property as usize >= world.shape.ir.properties.len() {
        fail!("there is no property with the id {property}");
    }
    Ok(PropertyId(property as usize))
}

fn word_field(world: &World, entity: Entity, property: i32, field: i32) -> Outcome<FieldId> {
    let (ir, property) = (&world.shape.ir, known(world, property)?);
    let Some(&id) = ir[property].fields.get(field as usize).filter(|&&id| !ir[id].internal) else {
        fail!("`{}` has no field with the id {field}", ir[property].name);
    };
    if !matches!(ir[id].ty, Type::Int | Type::Fixed | Type::Bool | Type::Entity | Type::Enum(_)) {
        let kind = if ir[id].ty.is_reference() { "a reference" } else { "no 32-bit word" };
        fail!(
            "`{}` is a `{}`, which is {kind}, so it cannot be reached by id",
            ir.field_name(id),
            ir.type_name(&ir[id].ty)
        );
    }
    if !world.has(entity, property) {
        return Err(world.why_no_view(entity, property).into());
    }
    Ok(id)
}
