//! Checks an image that came from a file. Whatever reads an image may then trust its lengths and numbers.

use ludic_kernels::tiles::TileMap;

use super::{Base, Column, Image, Object, Property, Type, index};
use crate::limits::MAX_ENTITIES;
use crate::world::entities::LAST_GENERATION;
use crate::world::layout::SLOTS;

type Verdict = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

impl Image {
    pub(super) fn validate(&self) -> Verdict {
        self.validate_entities()?;
        let columns = || self.properties.iter().flat_map(|property| &property.fields).chain(&self.globals);
        let mut types = columns().map(|column| column.ty).chain(self.objects.iter().map(|object| object.ty));
        require!(types.all(|ty| self.knows(ty)), "a type names no enum or property");
        self.properties.iter().try_for_each(|property| self.validate_property(property))?;
        self.globals.iter().try_for_each(|global| self.validate_column(global, 1))?;
        self.objects.iter().try_for_each(|object| self.validate_object(object))?;

        let (width, tiles, longest) = (self.map.width as usize, self.map.glyphs.len(), TileMap::MAX_SIDE as usize);
        require!(width <= longest && tiles <= width * longest && tiles.is_multiple_of(width), "the map is misshapen");
        let sorted = ascends(self.keys.iter().map(|key| key.0)) && ascends(self.pointers.iter().map(|it| it.0));
        require!(sorted, "the input is out of order");
        Ok(())
    }

    fn validate_entities(&self) -> Verdict {
        let living = self.slots.iter().filter(|slot| slot.alive).count();
        require!(self.slots.len() <= SLOTS && living <= MAX_ENTITIES as usize, "it has too many entities");
        let mut reusable = Vec::new();
        for (at, slot) in (0..).zip(&self.slots) {
            require!(u32::from(slot.generation) <= LAST_GENERATION, "slot {at} has an impossible generation");
            let known = |model| slot.alive && (model as usize) < self.models.len();
            require!(slot.model.is_none_or(known), "slot {at} names no model");
            reusable.extend((!slot.alive && u32::from(slot.generation) < LAST_GENERATION).then_some(at));
        }
        let mut free = self.free.clone();
        free.sort_unstable();
        require!(free == reusable, "its free slots are not the ones without an entity");
        let mut members = self.models.iter().flat_map(|model| &model.properties);
        require!(members.all(|&property| (property as usize) < self.properties.len()), "a model names no property");
        Ok(())
    }

    fn knows(&self, ty: Type) -> bool {
        match ty.base {
            Base::Enum(id) => (id as usize) < self.enums.len(),
            Base::Record(id) => (id as usize) < self.properties.len(),
            _ => true,
        }
    }

    fn validate_property(&self, property: &Property) -> Verdict {
        let Property { name, slots, paused, fields } = property;
        let alive = |&slot: &u32| self.slots.get(slot as usize).is_some_and(|slot| slot.alive);
        require!(ascends(slots.iter()) && slots.iter().all(alive), "`{name}` is on an entity that is not there");
        let present = |&slot: &u32| property.row_of(slot as usize).is_some();
        require!(ascends(paused.iter()) && paused.iter().all(present), "`{name}` is disabled where it is absent");
        fields.iter().try_for_each(|field| self.validate_column(field, slots.len()))
    }

    fn validate_column(&self, column: &Column, rows: usize) -> Verdict {
        require!(column.rows.len() == rows * column.size(), "`{}` has the wrong number of values", column.name);
        require!(self.are_valid(column.ty, &column.rows), "`{}` holds an impossible value", column.name);
        Ok(())
    }

    fn validate_object(&self, object: &Object) -> Verdict {
        let valid = match (object.ty.element(), object.ty.record()) {
            (Some(ty), _) => object.bytes.len().is_multiple_of(ty.size()) && self.are_valid(ty, &object.bytes),
            (_, Some(property)) => {
                object.bytes.len() == self.properties[property].fields.iter().map(Column::size).sum::<usize>()
                    && self.fields(object).all(|(field, bytes)| self.are_valid(field.ty, bytes))
            }
            _ => false,
        };
        require!(valid, "a `{}` holds an impossible value", self.type_name(object.ty));
        Ok(())
    }

    fn are_valid(&self, ty: Type, values: &[u8]) -> bool {
        let mut indexes = values.chunks(4).filter_map(index);
        match ty.plain() {
            Some(Base::Bool) => values.iter().all(|&value| value <= 1),
            Some(Base::String) => indexes.all(|at| at < self.texts.len()),
            Some(Base::Function) => indexes.all(|at| at < self.functions.len()),
            None | Some(Base::Record(_)) => indexes.all(|at| self.objects.get(at).is_some_and(|it| it.ty == ty)),
            _ => true,
        }
    }
}

fn ascends<T: PartialOrd>(items: impl Iterator<Item = T>) -> bool {
    items.is_sorted_by(|a, b| a < b)
}
