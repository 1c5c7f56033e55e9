//! Which entities have which properties, and which of those are paused.

use ludic_compiler::ir::PropertyId;

use super::region::set_bits;
use super::{Entity, World};
use crate::fault::{Outcome, fail};
use crate::limits::MAX_MEMORY;

impl World {
    #[inline]
    pub fn has(&self, entity: Entity, property: PropertyId) -> bool {
        self.is_alive(entity) && self.memory.bit(self.shape.layout.properties[property.0].present, entity.slot())
    }

    pub fn is_enabled(&self, entity: Entity, property: PropertyId) -> bool {
        self.has(entity, property) && !self.memory.bit(self.shape.layout.properties[property.0].paused, entity.slot())
    }

    #[inline]
    pub fn count(&self, property: PropertyId) -> u32 {
        self.memory.get(self.shape.layout.counts, property.0)
    }

    /// Adds a row of zeros, but for the fields whose default is another number: the caller must write those.
    /// False when it was already there.
    pub fn insert(&mut self, entity: Entity, id: PropertyId) -> Outcome<bool> {
        if !self.is_alive(entity) {
            fail!("cannot attach `{}`: {}", self.shape.ir[id].name, self.why_not_alive(entity));
        }
        let (layout, slot) = (&self.shape.layout, entity.slot());
        let property = &layout.properties[id.0];
        if self.memory.bit(property.present, slot) {
            return Ok(false);
        }
        if self.header().row_bytes as usize + property.bytes > MAX_MEMORY {
            fail!("more than 1 GiB of properties would be live");
        }
        for field in &property.blanks {
            let row = self.memory.slice_mut::<u8>(field.column + slot * field.size, field.size);
            // An untouched page stays untouched.
            if !is_zero(row) {
                row.fill(0);
            }
        }
        self.set_present(slot, id, true);
        Ok(true)
    }

    pub fn remove(&mut self, entity: Entity, property: PropertyId) {
        self.leaving.retain(|&leaving| leaving != (entity, Some(property)));
        if self.has(entity, property) {
            self.take(entity.slot(), property);
        }
    }

    /// True when it changed something.
    pub fn pause(&mut self, entity: Entity, property: PropertyId, paused: bool) -> bool {
        let changes = self.has(entity, property) && self.is_enabled(entity, property) == paused;
        if changes {
            self.memory.set_bit(self.shape.layout.properties[property.0].paused, entity.slot(), paused);
            self.refresh_active(entity.slot(), property);
        }
        changes
    }

    /// Why `P.of(entity)` has nothing to give.
    pub fn why_no_view(&self, entity: Entity, property: PropertyId) -> String {
        let name = &self.shape.ir[property].name;
        if !self.is_alive(entity) {
            return format!("`{name}.of` has no entity to look at: {}", self.why_not_alive(entity));
        }
        let kind = self.kind(entity).map(|kind| format!(" (`{}`)", self.shape.ir[kind].name));
        format!("entity {entity}{} has no `{name}`", kind.unwrap_or_default())
    }

    fn why_not_alive(&self, entity: Entity) -> String {
        match entity {
            Entity::NONE => "the entity is `none`".into(),
            _ if entity.0 >= 0 && entity.slot() < self.slots() && entity <= self.owner(entity.slot()) => {
                format!("entity {entity} was despawned")
            }
            _ => format!("there has never been an entity {entity}"),
        }
    }

    pub(super) fn each_property(&mut self, slot: usize, mut visit: impl FnMut(&mut Self, PropertyId)) {
        for group in 0..self.shape.layout.signatures.len() {
            let signature = [self.memory.get::<u8>(self.shape.layout.signatures[group], slot).into()];
            set_bits(&signature).for_each(|bit| visit(self, PropertyId(8 * group + bit)));
        }
    }

    pub(super) fn take(&mut self, slot: usize, property: PropertyId) {
        self.memory.set_bit(self.shape.layout.properties[property.0].paused, slot, false);
        self.set_present(slot, property, false);
    }

    #[inline]
    pub(super) fn refresh_active(&mut self, slot: usize, property: PropertyId) {
        let (layout, memory) = (&self.shape.layout, &mut self.memory);
        let property = &layout.properties[property.0];
        let [present, paused, awake] =
            [property.present, property.paused, layout.awake].map(|at| memory.get::<u64>(at, slot / 64));
        *memory.at(property.active, slot / 64) = present & !paused & awake;
        self.restructure();
    }

    #[inline]
    fn set_present(&mut self, slot: usize, id: PropertyId, present: bool) {
        let (layout, step) = (&self.shape.layout, if present { 1 } else { -1 });
        let bytes = layout.properties[id.0].bytes as i64;
        self.memory.set_bit(layout.properties[id.0].present, slot, present);
        *self.memory.at::<u8>(layout.signatures[id.0 / 8], slot) ^= 1 << (id.0 % 8);
        *self.memory.at::<i32>(layout.counts, id.0) += step;
        self.header_mut().row_bytes = self.header().row_bytes.wrapping_add_signed(bytes * i64::from(step));
        self.refresh_active(slot, id);
        if self.position_property() == Some(id) {
            self.mark_moved(slot);
        }
    }
}

#[inline]
fn is_zero(bytes: &[u8]) -> bool {
    <[u8; 4]>::try_from(bytes).map_or_else(|_| bytes.iter().all(|&byte| byte == 0), |word| word == [0; 4])
}
