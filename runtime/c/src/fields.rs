//! Fields, columns and globals.

use std::ffi::{c_char, c_void};

use ludic::compiler::ir::FieldId;
use ludic::{Entity, Field};

use crate::arguments::{array, place, text};
use crate::error::{Done, LudicError};
use crate::sim::{LudicSim, with};
use crate::value::LudicValue;

/// An entity's row in a column is its handle under this mask.
pub const LUDIC_SLOT_MASK: i32 = 0xfffff;

/// A field of a property, looked up once. It holds until the sim's program is reloaded.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LudicField {
    pub id: usize,
}

/// A field of every entity, by slot. The rows of entities without the property mean nothing.
#[repr(C)]
pub struct LudicColumn {
    pub rows: *const c_void,
    pub count: usize,
    /// In bytes: 1 for a `bool`, 8 for a `long` or a pair, and otherwise 4; times the length of an inline array.
    pub row_size: usize,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_field(
    sim: Option<&mut LudicSim>,
    property: *const c_char,
    name: *const c_char,
    field: *mut LudicField,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        let found = sim.sim.field(text(property, "property")?, text(name, "name")?)?;
        place(field, "field")?.write(LudicField { id: found.0.0 });
        Ok(())
    })
}

/// `index` picks an element of an inline array, and is 0 for any other field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_get(
    sim: Option<&mut LudicSim>,
    entity: i32,
    field: LudicField,
    index: usize,
    value: *mut LudicValue,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        let found = sim.sim.element(Entity(entity), field.of(sim)?, index)?;
        place(value, "value")?.write(sim.lent.texts.lend(&found));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_set(
    sim: Option<&mut LudicSim>,
    entity: i32,
    field: LudicField,
    index: usize,
    value: LudicValue,
) -> Option<Box<LudicError>> {
    with(sim, |sim| Ok(sim.sim.set_element(Entity(entity), field.of(sim)?, index, value.read()?)?))
}

/// Nothing is copied. The rows stay readable until the sim is freed or reloaded, and change as it steps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_column(
    sim: Option<&mut LudicSim>,
    field: LudicField,
    column: *mut LudicColumn,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        let (bytes, row_size) = sim.sim.column_bytes(field.of(sim)?);
        place(column, "column")?.write(LudicColumn {
            rows: bytes.as_ptr().cast(),
            count: bytes.len() / row_size,
            row_size,
        });
        Ok(())
    })
}

/// Writes a field of every entity that has it, from the host's own copy of a whole column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_write_column(
    sim: Option<&mut LudicSim>,
    field: LudicField,
    rows: *const c_void,
    bytes: usize,
) -> Option<Box<LudicError>> {
    with(sim, |sim| Ok(sim.sim.write_column(field.of(sim)?, array(rows.cast::<u8>(), bytes, "rows")?)?))
}

/// One of the game's own top-level variables.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_global(
    sim: Option<&mut LudicSim>,
    name: *const c_char,
    value: *mut LudicValue,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        let found = sim.sim.global(text(name, "name")?)?;
        place(value, "value")?.write(sim.lent.texts.lend(&found));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_set_global(
    sim: Option<&mut LudicSim>,
    name: *const c_char,
    value: LudicValue,
) -> Option<Box<LudicError>> {
    with(sim, |sim| Ok(sim.sim.set_global(text(name, "name")?, value.read()?)?))
}

impl LudicField {
    fn of(self, sim: &LudicSim) -> Done<Field> {
        let known = sim.sim.program().ir().fields.get(self.id).filter(|field| !field.internal);
        known
            .map(|_| Field(FieldId(self.id)))
            .ok_or_else(|| LudicError::usage("`field` did not come from `ludic_sim_field`"))
    }
}
