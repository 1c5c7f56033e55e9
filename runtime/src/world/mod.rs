//! The state of one simulation: entities, columns, globals, the heap, the map and input.

mod checksum;
mod collect;
mod countdown;
mod entities;
pub mod heap;
pub mod image;
mod input;
pub mod layout;
pub mod line;
mod positions;
mod properties;
pub mod region;
mod show;
mod snapshot;

use std::sync::Arc;

use ludic_compiler::ir::{self, FieldId, GlobalId};
use ludic_kernels::spatial::{Index, SimdLevel};
use ludic_kernels::tiles::TileMap;

pub use entities::Entity;
pub use input::Input;
pub use layout::{Header, Layout};
pub use snapshot::Snapshot;

use crate::fault::Outcome;
use heap::{HEAP_BYTES, Heap};
use region::Region;

/// What every world of one program has in common.
pub struct Shape {
    pub ir: ir::Program,
    pub layout: Layout,
}

pub struct World {
    pub shape: Arc<Shape>,
    /// Laid out by [`Layout`]. The heap lies directly before it, so one register reaches both.
    pub memory: Region,
    pub heap: Heap,
    pub input: Input,
    pub seed: u64,
    /// Hands out slots and generations, and holds the host's own components.
    pub entities: hecs::World,
    /// Set while an `entry` or test runs: its views may read a despawned entity's rows frames later.
    pub keeps_absent_rows: bool,
    /// The most slots that any timeline has used.
    most_slots: usize,
    map: Arc<TileMap>,
    index: Index,
    /// The despawns and detaches whose hooks are running.
    leaving: Vec<(Entity, Option<ir::PropertyId>)>,
    spare_heap: Vec<u32>,
}

impl World {
    pub fn new(shape: Arc<Shape>, seed: u64, simd: SimdLevel) -> Outcome<Self> {
        let (heap, memory) = Region::reserve(HEAP_BYTES + shape.layout.size)?.split_at(HEAP_BYTES);
        let mut world = Self {
            heap: Heap::new(heap, &shape.layout.literals),
            shape,
            memory,
            input: Input::default(),
            seed,
            entities: hecs::World::new(),
            keeps_absent_rows: false,
            most_slots: 0,
            map: Arc::default(),
            index: Index::with_level(simd),
            leaving: Vec::new(),
            spare_heap: Vec::new(),
        };
        world.forget_slots(0..1);
        world.set_map(Arc::default());
        Ok(world)
    }

    #[inline]
    pub fn header(&self) -> &Header {
        &self.memory.slice(0, 1)[0]
    }

    #[inline]
    pub fn header_mut(&mut self) -> &mut Header {
        self.memory.at(0, 0)
    }

    #[inline]
    pub fn slots(&self) -> usize {
        self.header().slots as usize
    }

    #[inline]
    pub fn blocks(&self) -> usize {
        self.slots().div_ceil(64)
    }

    /// Enough blocks for every handle that was ever alive, even before a rollback.
    pub fn most_blocks(&self) -> usize {
        self.most_slots.div_ceil(64)
    }

    #[inline]
    pub fn bitset(&self, offset: usize) -> &[u64] {
        self.memory.slice(offset, self.blocks())
    }

    pub fn global(&self, id: GlobalId) -> &[u8] {
        self.memory.slice(self.shape.layout.globals[id.0], self.shape.ir[id].ty.size())
    }

    pub fn row(&self, field: FieldId, slot: usize) -> &[u8] {
        let field = self.shape.layout.fields[field.0];
        self.memory.slice(field.column + slot * field.size, field.size)
    }

    pub fn rows(&self, field: FieldId, slots: std::ops::Range<usize>) -> &[u8] {
        let field = self.shape.layout.fields[field.0];
        self.memory.slice(field.column + slots.start * field.size, slots.len() * field.size)
    }

    /// Visits a list's elements, or each field of a record, as values of one type.
    fn each_part<'w>(&'w self, object: u32, ty: &'w ir::Type, mut visit: impl FnMut(&'w ir::Type, &'w [u8])) {
        match ty {
            ir::Type::List(element) => visit(element, self.heap.elements(object, element.size())),
            ir::Type::Record(property) => {
                for &id in &self.shape.ir[*property].fields {
                    let field = self.shape.layout.fields[id.0];
                    visit(
                        self.shape.ir[id].ty.elements().0,
                        &self.heap.record(object)[field.in_record..][..field.size],
                    );
                }
            }
            _ => {}
        }
    }

    pub fn row_mut(&mut self, id: FieldId, slot: usize) -> &mut [u8] {
        if self.shape.ir.position.is_some_and(|position| position.contains(&id)) {
            self.mark_moved(slot);
        }
        let field = self.shape.layout.fields[id.0];
        self.memory.slice_mut(field.column + slot * field.size, field.size)
    }

    #[inline]
    pub fn map(&self) -> &Arc<TileMap> {
        &self.map
    }

    pub fn set_map(&mut self, map: Arc<TileMap>) {
        self.map = map;
        self.publish_map();
    }

    /// Snapshots share the map until it changes.
    pub fn edit_map(&mut self, edit: impl FnOnce(&mut TileMap)) {
        edit(Arc::make_mut(&mut self.map));
        self.publish_map();
    }

    fn publish_map(&mut self) {
        let (map, header) = (&self.map, self.memory.at::<Header>(0, 0));
        header.map_glyphs = map.glyphs().as_ptr() as u64;
        (header.map_width, header.map_height, header.map_outside) = (map.width(), map.height(), map.get(-1, -1).into());
    }
}

/// Up to eight stored bytes as the word that generated code passes around.
pub fn word(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}
