//! Fields and globals: one at a time, or a whole column.

use bytemuck::Pod;
use ludic_compiler::ir::{GlobalId, PropertyId, Type};

use super::super::{ActionError, HostAction, Sim, Value};
use super::values::Fitted;
use super::{Done, find, unfit};
use crate::fault::Outcome;
use crate::world::region::{runs, set_bits};
use crate::world::{World, word};
use crate::{Entity, Field};

impl Sim {
    /// Looks a field up once, for [`Self::get`], [`Self::set`] and [`Self::column`].
    pub fn field(&self, property: &str, field: &str) -> Done<Field> {
        let ir = self.program().ir();
        let fields = &ir[self.property(property)?].fields;
        let names = fields.iter().map(|&id| (!ir[id].internal).then_some(ir[id].name.as_str()));
        Ok(Field(fields[find(&format!("field of `{property}`"), field, names)?]))
    }

    pub fn get(&self, entity: Entity, field: Field) -> Done<Value> {
        self.element(entity, field, 0)
    }

    pub fn set(&mut self, entity: Entity, field: Field, value: impl Into<Value>) -> Done {
        self.set_element(entity, field, 0, value.into())
    }

    /// An element of an inline array.
    pub fn element(&self, entity: Entity, field: Field, index: usize) -> Done<Value> {
        let (world, ty) = (self.context.world(), self.element_type(entity, field, index)?);
        Ok(Value::from_word(world, ty, word(&world.row(field.0, entity.slot())[index * ty.size()..][..ty.size()])))
    }

    pub fn set_element(&mut self, entity: Entity, field: Field, index: usize, value: Value) -> Done {
        self.ready()?;
        let (ty, ir) = (self.element_type(entity, field, index)?, self.program().ir());
        let fitted = value.fit(ir, ty, || format!("`{}`", ir.field_name(field.0))).map_err(ActionError::Unfit)?;
        let machine = self.context.machine_mut();
        write(&mut machine.world, entity, field, index, fitted).map_err(too_large)?;
        let ir = &machine.world.shape.ir;
        machine.journal.note(|| {
            let (property, field) = (ir[ir[field.0].property].name.clone(), ir[field.0].name.clone());
            HostAction::Write { entity: entity.0, property, field, index: index as u32, value }
        });
        Ok(())
    }

    /// A field of every entity, by [`Entity::slot`]. The rows of entities without the property mean nothing.
    ///
    /// # Panics
    /// If `T` is not the size of the field.
    pub fn column<T: Pod>(&self, field: Field) -> &[T] {
        let world = self.context.world();
        let column = world.shape.layout.fields[field.0.0];
        assert_eq!(column.size, size_of::<T>(), "`{}` has another size", world.shape.ir.field_name(field.0));
        world.memory.slice(column.column, world.slots())
    }

    /// The bytes of [`Self::column`], and how many of them a row takes.
    pub fn column_bytes(&self, field: Field) -> (&[u8], usize) {
        let world = self.context.world();
        let column = world.shape.layout.fields[field.0.0];
        (world.memory.slice(column.column, world.slots() * column.size), column.size)
    }

    /// Writes a field of every entity that has it, from a slice as long as [`Self::column`] gives.
    pub fn write_column<T: Pod>(&mut self, field: Field, rows: &[T]) -> Done {
        self.write_rows(field, bytemuck::cast_slice(rows))
    }

    /// One of the game's own top-level variables.
    pub fn global(&self, name: &str) -> Done<Value> {
        let (world, id) = (self.context.world(), self.global_id(name)?);
        Ok(Value::from_word(world, &world.shape.ir[id].ty, word(world.global(id))))
    }

    pub fn set_global(&mut self, name: &str, value: impl Into<Value>) -> Done {
        self.ready()?;
        let (id, value, ir) = (self.global_id(name)?, value.into(), self.program().ir());
        let (size, fitted) =
            (ir[id].ty.size(), value.fit(ir, &ir[id].ty, || format!("`{name}`")).map_err(ActionError::Unfit)?);
        let machine = self.context.machine_mut();
        let (word, world) = (fitted.into_word(&machine.world).map_err(too_large)?, &mut machine.world);
        world.memory.slice_mut(world.shape.layout.globals[id.0], size).copy_from_slice(&word.to_le_bytes()[..size]);
        machine.journal.note(|| HostAction::WriteGlobal { name: name.into(), value });
        Ok(())
    }

    pub(super) fn property(&self, name: &str) -> Done<PropertyId> {
        let properties = self.program().ir().properties.iter();
        find("property", name, properties.map(|known| (!known.internal).then_some(known.name.as_str()))).map(PropertyId)
    }

    pub(super) fn write_rows(&mut self, field: Field, rows: &[u8]) -> Done {
        self.ready()?;
        let ((current, size), shape) = (self.column_bytes(field), self.context.world().shape.clone());
        let (known, name) = (&shape.ir[field.0], || shape.ir.field_name(field.0));
        let ty = known.ty.elements().0;
        if ty.is_reference() || ty.is_nullable() {
            return unfit(format!("`{}` holds references, so it cannot be written as a column", name()));
        } else if rows.len() != current.len() {
            return unfit(format!("the column of `{}` takes {} bytes, not {}", name(), current.len(), rows.len()));
        } else if *ty == Type::Bool && rows.iter().any(|&flag| flag > 1) {
            return unfit(format!("the column of `{}` takes only 0 and 1", name()));
        }
        let machine = self.context.machine_mut();
        let (world, present) = (&mut machine.world, shape.layout.properties[known.property.0].present);
        let (present, column) = (world.bitset(present).to_vec(), shape.layout.fields[field.0.0].column);
        let partly = present.iter().map(|&word| if word == u64::MAX { 0 } else { word }).collect::<Vec<_>>();
        for slots in runs(&present, |word| word == u64::MAX).chain(set_bits(&partly).map(|slot| slot..slot + 1)) {
            let bytes = slots.start * size..slots.end * size;
            world.memory.slice_mut(column + bytes.start, bytes.len()).copy_from_slice(&rows[bytes]);
        }
        if shape.ir.position.is_some_and(|position| position.contains(&field.0)) {
            world.mark_all_moved();
        }
        let (property, field) = (&shape.ir[known.property].name, &known.name);
        machine.journal.note(|| HostAction::WriteColumn {
            property: property.clone(),
            field: field.clone(),
            rows: rows.to_vec().into(),
        });
        Ok(())
    }

    fn element_type(&self, entity: Entity, field: Field, index: usize) -> Done<&Type> {
        let (world, ir) = (self.context.world(), self.program().ir());
        let (ty, length) = ir[field.0].ty.elements();
        if !world.has(entity, ir[field.0].property) {
            return unfit(world.why_no_view(entity, ir[field.0].property));
        } else if index >= length {
            return unfit(format!("index {index} is outside `{}`, which holds {length}", ir.field_name(field.0)));
        }
        Ok(ty)
    }

    fn global_id(&self, name: &str) -> Done<GlobalId> {
        let (globals, sources) = (self.program().ir().globals.iter(), self.program().sources());
        let own = |span| sources.origin(span) == ludic_compiler::Origin::Game;
        find("global", name, globals.map(|known| own(known.span).then_some(known.name.as_str()))).map(GlobalId)
    }
}

pub(super) fn write(world: &mut World, entity: Entity, field: Field, index: usize, value: Fitted) -> Outcome {
    let (word, size) = (value.into_word(world)?, world.shape.ir[field.0].ty.elements().0.size());
    world.row_mut(field.0, entity.slot())[index * size..][..size].copy_from_slice(&word.to_le_bytes()[..size]);
    Ok(())
}

fn too_large(fault: crate::fault::Fault) -> ActionError {
    ActionError::Unfit(fault.0.message.unwrap_or_default())
}
