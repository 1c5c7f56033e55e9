//! A hash of the world by value. Handles, absent rows, spare capacity and garbage never reach it.

use ludic_compiler::ir::{GlobalId, Type};
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use super::region::set_bits;
use super::{World, word};

impl World {
    pub fn checksum(&self) -> i64 {
        let mut sum = Sum {
            world: self,
            hasher: XxHash3_64::new(),
            small: Vec::new(),
            seen: FxHashMap::default(),
            waiting: Vec::new(),
            last_text: (0, 0),
        };
        sum.entities();
        for (id, global) in self.shape.ir.globals.iter().enumerate() {
            sum.values(&global.ty, self.global(GlobalId(id)));
        }
        sum.rows();
        sum.objects();
        sum.bytes(bytemuck::bytes_of(&[self.map.hash(), self.seed, self.header().frame as u64]));
        self.input.numbers().for_each(|numbers| sum.bytes(bytemuck::bytes_of(&numbers)));
        sum.flush();
        std::hash::Hasher::finish(&sum.hasher) as i64
    }
}

struct Sum<'w> {
    world: &'w World,
    hasher: XxHash3_64,
    /// Short pieces wait here, because the hasher is only fast on long ones.
    small: Vec<u8>,
    /// Lists and records, numbered in the order of their first visit.
    seen: FxHashMap<u32, u32>,
    waiting: Vec<(u32, &'w Type)>,
    /// A column of strings mostly repeats one.
    last_text: (u32, u64),
}

impl<'w> Sum<'w> {
    fn entities(&mut self) {
        let (world, layout) = (self.world, &self.world.shape.layout);
        self.bytes(&world.header().slots.to_le_bytes());
        self.bytes(world.memory.slice(layout.alive, 4 * world.slots()));
        self.bytes(world.memory.slice(layout.owner, 4 * world.slots()));
        world.free_slots().for_each(|slot| self.bytes(&slot.to_le_bytes()));
        self.bytes(world.memory.slice(layout.paused_models, layout.models.len()));
        layout.models.iter().for_each(|&model| self.bytes(bytemuck::cast_slice(world.bitset(model))));
    }

    fn rows(&mut self) {
        let world = self.world;
        for (id, property) in world.used_properties() {
            let present = world.bitset(property.present);
            self.bytes(&(id.0 as u32).to_le_bytes());
            self.bytes(bytemuck::cast_slice(present));
            self.bytes(bytemuck::cast_slice(world.bitset(property.paused)));
            for &id in &world.shape.ir[id].fields {
                let (ty, field) = (world.shape.ir[id].ty.elements().0, world.shape.layout.fields[id.0]);
                let mut start = 0;
                for blocks in present.chunk_by(|&a, &b| (a == u64::MAX) == (b == u64::MAX)) {
                    if blocks[0] == u64::MAX {
                        self.values(
                            ty,
                            world.memory.slice(field.column + start * field.size, 64 * blocks.len() * field.size),
                        );
                    } else {
                        set_bits(blocks).for_each(|slot| self.values(ty, world.row(id, start + slot)));
                    }
                    start += 64 * blocks.len();
                }
            }
        }
    }

    fn objects(&mut self) {
        let (world, mut next) = (self.world, 0);
        while let Some(&(handle, ty)) = self.waiting.get(next) {
            next += 1;
            match ty {
                Type::List(element) => {
                    self.bytes(&(world.heap.len(handle) as u32).to_le_bytes());
                    self.values(element, world.heap.elements(handle, element.size()));
                }
                Type::Record(property) => {
                    for &id in &world.shape.ir[*property].fields {
                        let field = world.shape.layout.fields[id.0];
                        let bytes = &world.heap.record(handle)[field.in_record..][..field.size];
                        self.values(world.shape.ir[id].ty.elements().0, bytes);
                    }
                }
                _ => {}
            }
        }
    }

    #[inline]
    fn values(&mut self, ty: &'w Type, bytes: &[u8]) {
        if !ty.is_reference() {
            return self.bytes(bytes);
        }
        for handle in bytes.as_chunks::<4>().0.iter().map(|handle| word(handle) as u32) {
            let stand_in = match ty {
                _ if handle == 0 => 0,
                Type::String => self.text(handle),
                _ => self.number(handle, ty).into(),
            };
            self.bytes(&stand_in.to_le_bytes());
        }
    }

    fn text(&mut self, handle: u32) -> u64 {
        if self.last_text.0 != handle {
            let heap = &self.world.heap;
            self.last_text =
                (handle, XxHash3_64::oneshot_with_seed(heap.kind(handle).into(), heap.chars(handle).bytes()));
        }
        self.last_text.1
    }

    fn number(&mut self, handle: u32, ty: &'w Type) -> u32 {
        *self.seen.entry(handle).or_insert_with(|| {
            self.waiting.push((handle, ty));
            self.waiting.len() as u32
        })
    }

    #[inline]
    fn bytes(&mut self, bytes: &[u8]) {
        if bytes.len() + self.small.len() < 8192 {
            return self.small.extend_from_slice(bytes);
        }
        self.flush();
        std::hash::Hasher::write(&mut self.hasher, bytes);
    }

    fn flush(&mut self) {
        std::hash::Hasher::write(&mut self.hasher, &self.small);
        self.small.clear();
    }
}
