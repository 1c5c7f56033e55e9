//! Entities, and the events that the host sends.

use std::ffi::c_char;

use ludic::{Entity, Part};

use crate::arguments::{array, optional_text, place, text};
use crate::error::{Done, LudicError};
use crate::sim::{LudicSim, with};
use crate::value::LudicNamed;

/// No entity.
pub const LUDIC_NONE: i32 = -1;

/// A property, and those of its fields that do not take their defaults.
#[repr(C)]
pub struct LudicPart {
    pub property: *const c_char,
    pub fields: *const LudicNamed,
    pub field_count: usize,
}

/// As `spawn Model { parts }`. `model` is a model, a prefab or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_spawn(
    sim: Option<&mut LudicSim>,
    model: *const c_char,
    parts: *const LudicPart,
    part_count: usize,
    entity: *mut i32,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        let parts = array(parts, part_count, "parts")?.iter().map(LudicPart::read).collect::<Done<Vec<_>>>()?;
        place(entity, "entity")?.write(sim.sim.spawn(optional_text(model, "model")?, &parts)?.0);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_despawn(sim: Option<&mut LudicSim>, entity: i32) -> Option<Box<LudicError>> {
    with(sim, |sim| Ok(sim.sim.despawn(Entity(entity))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_attach(
    sim: Option<&mut LudicSim>,
    entity: i32,
    part: LudicPart,
) -> Option<Box<LudicError>> {
    with(sim, |sim| Ok(sim.sim.attach(Entity(entity), &part.read()?)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_detach(
    sim: Option<&mut LudicSim>,
    entity: i32,
    property: *const c_char,
) -> Option<Box<LudicError>> {
    with(sim, |sim| Ok(sim.sim.detach(Entity(entity), text(property, "property")?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_is_alive(sim: Option<&LudicSim>, entity: i32) -> bool {
    sim.is_some_and(|sim| sim.sim.is_alive(Entity(entity)))
}

/// The entities that have a property, by ascending slot. The array lasts until this is called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_entities_with(
    sim: Option<&mut LudicSim>,
    property: *const c_char,
    entities: *mut *const i32,
    count: *mut usize,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        sim.entities = sim.sim.entities_with(text(property, "property")?)?.map(|entity| entity.0).collect();
        place(entities, "entities")?.write(sim.entities.as_ptr());
        place(count, "count")?.write(sim.entities.len());
        Ok(())
    })
}

/// As `emit`: the listeners run at once. Fields left out take their defaults. `vetoed` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_send(
    sim: Option<&mut LudicSim>,
    event: *const c_char,
    fields: *const LudicNamed,
    field_count: usize,
    vetoed: *mut bool,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        let was_vetoed = sim.sim.send(text(event, "event")?, &read_fields(fields, field_count)?)?;
        place(vetoed, "vetoed").into_iter().for_each(|vetoed| _ = vetoed.write(was_vetoed));
        Ok(())
    })
}

impl LudicPart {
    fn read(&self) -> Done<Part> {
        Ok(Part {
            property: text(self.property, "property")?.into(),
            fields: read_fields(self.fields, self.field_count)?,
        })
    }
}

fn read_fields(fields: *const LudicNamed, count: usize) -> Done<Vec<(String, ludic::Value)>> {
    array(fields, count, "fields")?
        .iter()
        .map(|field| Ok((text(field.name, "name")?.into(), field.value.read()?)))
        .collect()
}
