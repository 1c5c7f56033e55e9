//! A copy of the whole world in memory, for rollback. Its cost follows the blocks that hold live rows.

use std::ops::Range;
use std::sync::{Arc, Weak};

use ludic_compiler::ir::PropertyId;
use ludic_kernels::tiles::TileMap;

use super::heap::HEAP_BYTES;
use super::region::runs;
use super::{Entity, Input, Shape, World};
use crate::fault::{Outcome, fail};

/// The whole state of a simulation. It fits any `Sim` of the program that it was taken from.
#[derive(Clone, Default)]
pub struct Snapshot {
    shape: Weak<Shape>,
    frame: i32,
    alive: Vec<Entity>,
    owners: Vec<Entity>,
    free: Vec<u32>,
    /// The parts of memory that matter, in the order in which they are put back.
    parts: Vec<Range<usize>>,
    bytes: Vec<u8>,
    heap: Vec<u8>,
    map: Option<Arc<TileMap>>,
    input: Input,
    seed: u64,
    pub(crate) components: crate::sim::SavedComponents,
    /// Where the journal stood, if one was being kept.
    pub(crate) mark: Option<crate::sim::Mark>,
}

impl Snapshot {
    /// The frame that would run next.
    pub fn frame(&self) -> i32 {
        self.frame
    }

    /// Whether it was taken from a `Sim` of this program.
    pub fn fits(&self, program: &crate::Program) -> bool {
        self.shape.as_ptr() == Arc::as_ptr(&program.0.shape)
    }

    /// About how much memory it holds.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.heap.len() + 8 * self.alive.len()
    }
}

impl World {
    /// Reuses the memory that `into` already has.
    pub fn save(&self, into: &mut Snapshot) {
        let layout = &self.shape.layout;
        (into.shape, into.frame, into.seed) = (Arc::downgrade(&self.shape), self.header().frame, self.seed);
        self.memory.slice(layout.alive, self.slots()).clone_into(&mut into.alive);
        self.memory.slice(layout.owner, self.slots()).clone_into(&mut into.owners);
        into.free.clear();
        into.free.extend(self.free_slots());
        into.parts.clear();
        into.parts.extend([0..layout.singles_end, layout.kind..layout.kind + 4 * self.slots()]);
        into.parts.extend(self.memberships());
        for (id, property) in self.used_properties() {
            for field in self.shape.ir[id].fields.iter().map(|field| layout.fields[field.0]) {
                let bytes = |slot: usize| field.column + slot.min(self.slots()) * field.size;
                let rows = runs(self.bitset(property.present), |word| word != 0);
                into.parts.extend(rows.map(|rows| bytes(rows.start)..bytes(rows.end)));
            }
        }
        into.bytes.clear();
        into.parts.iter().for_each(|part| into.bytes.extend_from_slice(self.memory.bytes(part.clone())));
        self.heap.memory.bytes(self.heap.floor..self.heap.top()).clone_into(&mut into.heap);
        into.map = Some(self.map.clone());
        into.input.copy_from(&self.input);
    }

    /// What `roots` reach is carried over as copies that the restored world does not share.
    pub fn restore<'r>(&mut self, from: &Snapshot, roots: impl Iterator<Item = &'r mut u32>) -> Outcome {
        let (true, Some(map)) = (from.shape.as_ptr() == Arc::as_ptr(&self.shape), &from.map) else {
            fail!("this snapshot was not taken from this program");
        };
        let carried = self.rescue(roots, self.heap.floor + from.heap.len());
        self.rewind_allocator(&from.alive, &from.owners, &from.free);
        self.clear_memberships();
        self.forget_slots(from.alive.len()..self.slots());
        let (layout, epoch) = (&self.shape.layout, self.header().epoch);
        self.memory.slice_mut(layout.alive, from.alive.len()).copy_from_slice(&from.alive);
        self.memory.slice_mut(layout.owner, from.owners.len()).copy_from_slice(&from.owners);
        let mut bytes = from.bytes.as_slice();
        for part in &from.parts {
            let saved = bytes.split_off(..part.len()).expect("every part was saved");
            self.memory.bytes_mut(part.clone()).copy_from_slice(saved);
        }
        self.header_mut().epoch = epoch.wrapping_add(1);
        self.heap.replace(&from.heap);
        self.set_map(map.clone());
        self.input.copy_from(&from.input);
        self.seed = from.seed;
        self.leaving.clear();
        self.mark_all_moved();
        if self.heap.top() + 4 * carried.len() > HEAP_BYTES {
            fail!("more than 1 GiB of strings, lists and records is live");
        }
        self.heap.append(bytemuck::cast_slice(&carried));
        Ok(())
    }

    pub(super) fn used_properties(&self) -> impl Iterator<Item = (PropertyId, &super::layout::PropertyLayout)> {
        let all = (0..).map(PropertyId).zip(&self.shape.layout.properties);
        all.filter(|(id, _)| self.count(*id) > 0)
    }

    /// The bitsets and signatures that can have a bit set.
    fn memberships(&self) -> impl Iterator<Item = Range<usize>> {
        let layout = &self.shape.layout;
        let counts = self.memory.slice::<u32>(layout.counts, layout.properties.len());
        let signatures =
            layout.signatures.iter().zip(counts.chunks(8)).filter(|(_, counts)| counts.iter().any(|&n| n > 0));
        let bitsets =
            self.used_properties().flat_map(|(_, property)| [property.present, property.active, property.paused]);
        let bitsets = bitsets.chain([layout.awake]).chain(layout.models.iter().copied());
        bitsets.map(|at| at..at + 8 * self.blocks()).chain(signatures.map(|(&at, _)| at..at + self.slots()))
    }

    fn clear_memberships(&mut self) {
        for part in self.memberships() {
            // SAFETY: the world is ours alone, and the iterator reads only the header and the counts.
            unsafe { self.memory.claim::<u8>(part.start, part.len()) }.fill(0);
        }
        if self.keeps_absent_rows {
            let layout = &self.shape.layout;
            for field in layout.properties.iter().flat_map(|property| &property.references) {
                let field = layout.fields[field.0];
                let rows = self.memory.slice_mut::<u32>(field.column, self.most_slots * field.size / 4);
                rows.iter_mut().filter(|handle| **handle != 0).for_each(|handle| *handle = 0);
            }
        }
    }
}
