//! Entity handles, and their life from spawn to despawn.

use std::fmt;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use ludic_compiler::ir::{ModelId, PropertyId};

use super::World;
use super::layout::{SLOT_BITS, SLOTS};
use super::region::set_bits;
use crate::fault::{Outcome, fail};
use crate::limits::MAX_ENTITIES;

/// A handle to an entity: 20 bits of slot under 11 of generation. Scripts print it as this number.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
pub struct Entity(pub i32);

pub(super) const LAST_GENERATION: u32 = (1 << 11) - 1;

impl Entity {
    /// No entity.
    pub const NONE: Self = Self(-1);

    /// Its row in every column.
    #[inline]
    pub fn slot(self) -> usize {
        self.0 as usize % SLOTS
    }

    /// The same entity as `hecs` knows it.
    pub fn to_hecs(self) -> hecs::Entity {
        hecs_entity(self.slot(), self.generation())
    }

    /// The handle that scripts have for an entity of the `hecs` world.
    pub fn from_hecs(entity: hecs::Entity) -> Self {
        let generation = (entity.to_bits().get() >> 32) as u32 - 1;
        Self((generation << SLOT_BITS | entity.id()) as i32)
    }

    pub(super) fn generation(self) -> u32 {
        self.0 as u32 >> SLOT_BITS
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl World {
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.memory.get::<Entity>(self.shape.layout.alive, entity.slot()) == entity
    }

    /// The entity that has, or last had, a used slot.
    #[inline]
    pub fn owner(&self, slot: usize) -> Entity {
        self.memory.get(self.shape.layout.owner, slot)
    }

    /// By ascending slot.
    pub fn living(&self) -> impl Iterator<Item = Entity> {
        (0..self.slots()).map(|slot| self.owner(slot)).filter(|&entity| self.is_alive(entity))
    }

    pub fn kind(&self, entity: Entity) -> Option<ModelId> {
        let kind = self.memory.get::<i32>(self.shape.layout.kind, entity.slot());
        usize::try_from(kind).ok().filter(|_| self.is_alive(entity)).map(ModelId)
    }

    pub fn create(&mut self, kind: Option<ModelId>) -> Outcome<Entity> {
        if self.header().live == MAX_ENTITIES {
            fail!("there would be more than 1,000,000 live entities");
        }
        if self.slots() == SLOTS && self.entities.freelist().len() == 0 {
            fail!("every entity handle has been used");
        }
        let entity = Entity::from_hecs(self.entities.spawn(()));
        self.occupy(entity, kind);
        Ok(entity)
    }

    /// Writes a new entity into the columns. `hecs` must have it, or be given it, too.
    pub fn occupy(&mut self, entity: Entity, kind: Option<ModelId>) {
        let (layout, slot) = (&self.shape.layout, entity.slot());
        *self.memory.at(layout.alive, slot) = entity;
        *self.memory.at(layout.owner, slot) = entity;
        *self.memory.at(layout.kind, slot) = kind.map_or(-1, |kind| kind.0 as i32);
        if let Some(kind) = kind {
            self.memory.set_bit(layout.models[kind.0], slot, true);
        }
        let awake = !kind.is_some_and(|kind| self.is_model_paused(kind));
        self.memory.set_bit(layout.awake, slot, awake);
        self.most_slots = self.most_slots.max(slot + 1);
        let header = self.restructure();
        header.slots = header.slots.max(slot as u32 + 1);
        header.live += 1;
    }

    /// Starts a despawn, or a detach of `property`. False when there is nothing to do or it is under way.
    pub fn begin_leave(&mut self, entity: Entity, property: Option<PropertyId>) -> bool {
        let there = property.map_or(self.is_alive(entity), |property| self.has(entity, property));
        let starts = there && !self.leaving.contains(&(entity, property));
        self.leaving.extend(starts.then_some((entity, property)));
        starts
    }

    pub fn destroy(&mut self, entity: Entity) {
        self.leaving.retain(|leaving| leaving.0 != entity);
        if !self.is_alive(entity) {
            return;
        }
        let slot = entity.slot();
        self.each_property(slot, |world, property| world.take(slot, property));
        if let Some(kind) = self.kind(entity) {
            self.memory.set_bit(self.shape.layout.models[kind.0], slot, false);
        }
        self.memory.set_bit(self.shape.layout.awake, slot, false);
        *self.memory.at(self.shape.layout.alive, slot) = nobody(slot);
        self.restructure().live -= 1;
        self.entities.despawn(entity.to_hecs()).expect("hecs has every living entity");
        if entity.generation() == LAST_GENERATION {
            // The slot just freed is the next handed out, so this retires it for good.
            self.entities.spawn(());
        }
    }

    pub fn is_model_paused(&self, model: ModelId) -> bool {
        self.memory.get::<u8>(self.shape.layout.paused_models, model.0) != 0
    }

    pub fn pause_model(&mut self, model: ModelId, paused: bool) {
        *self.memory.at(self.shape.layout.paused_models, model.0) = u8::from(paused);
        for block in 0..self.blocks() {
            let members = [self.memory.get(self.shape.layout.models[model.0], block)];
            for slot in set_bits(&members).map(|bit| block * 64 + bit) {
                self.memory.set_bit(self.shape.layout.awake, slot, !paused);
                self.each_property(slot, |world, property| world.refresh_active(slot, property));
            }
        }
    }

    /// The slots that wait for reuse; the last goes first.
    pub fn free_slots(&self) -> impl Iterator<Item = u32> {
        let slots = self.header().slots;
        self.entities.freelist().map(hecs::Entity::id).filter(move |&slot| slot < slots)
    }

    /// Makes `hecs` agree with columns that are about to be restored, and hand out the same handles from then on.
    pub(super) fn rewind_allocator(&mut self, alive: &[Entity], owners: &[Entity], free: &[u32]) {
        let layout = &self.shape.layout;
        let (memory, slots) = (&self.memory, self.slots());
        let [now_alive, now_owners] = [layout.alive, layout.owner].map(|at| memory.slice::<Entity>(at, slots));
        if now_alive == alive && now_owners == owners && self.free_slots().eq(free.iter().copied()) {
            return;
        }
        let mut revived = Vec::new();
        for slot in 0..alive.len().max(now_alive.len()) {
            let (now, wanted) = (occupant(now_alive, now_owners, slot), occupant(alive, owners, slot));
            if now != wanted {
                if let Some(entity) = now {
                    self.entities.despawn(entity).expect("hecs has every occupant");
                }
                revived.extend(wanted);
            }
        }
        self.most_slots = self.most_slots.max(alive.len());
        let unused = (alive.len()..self.most_slots).rev().map(|slot| hecs_entity(slot, 0));
        let waiting = free.iter().map(|&slot| hecs_entity(slot as usize, owners[slot as usize].generation() + 1));
        self.entities.set_freelist(&unused.chain(waiting).chain(revived.iter().rev().copied()).collect::<Vec<_>>());
        for _ in revived {
            self.entities.spawn(());
        }
    }

    /// Swaps `hecs` worlds, and with them the host's components, with a world that has the same entities.
    pub fn trade_allocators(&mut self, other: &mut World) {
        std::mem::swap(&mut self.entities, &mut other.entities);
        self.most_slots = self.most_slots.max(other.most_slots);
        other.most_slots = self.most_slots;
    }

    /// Makes these slots look as if they had never been used.
    pub(super) fn forget_slots(&mut self, slots: Range<usize>) {
        for slot in slots {
            *self.memory.at(self.shape.layout.alive, slot) = nobody(slot);
            *self.memory.at(self.shape.layout.owner, slot) = nobody(slot);
        }
    }

    #[inline]
    pub(super) fn restructure(&mut self) -> &mut super::Header {
        let header = self.header_mut();
        header.epoch = header.epoch.wrapping_add(1);
        header
    }
}

/// A number that is no handle of this slot. For every slot but the first, that is what untouched memory holds.
fn nobody(slot: usize) -> Entity {
    Entity((slot == 0).into())
}

/// What `hecs` has in a slot: the living entity, or the placeholder that retires the slot.
fn occupant(alive: &[Entity], owners: &[Entity], slot: usize) -> Option<hecs::Entity> {
    let owner = *owners.get(slot)?;
    if alive[slot] == owner {
        return Some(owner.to_hecs());
    }
    (owner.generation() == LAST_GENERATION).then(|| hecs_entity(slot, LAST_GENERATION + 1))
}

/// `hecs` counts generations from 1.
fn hecs_entity(slot: usize, generation: u32) -> hecs::Entity {
    hecs::Entity::from_bits(u64::from(generation + 1) << 32 | slot as u64).expect("the generation is not zero")
}
