//! Loads and stores. Each names its area, so that Cranelift knows which stores leave a loaded value standing.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self as clif, AliasRegionData, InstBuilder, MemFlagsData, StackSlot, StackSlotData, StackSlotKind, Value,
};
use ludic_compiler::ir::{FieldId, Type};

use super::translator::{Translator, Val, lanes, machine_type};
use crate::sim::Context;
use crate::world::heap::HEAP_BYTES;

/// No two areas overlap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Area {
    Context(usize),
    /// The column, bitset or single value of the world that starts at this offset.
    World(usize),
    /// This offset in the header of every string and list.
    Header(usize),
    Elements,
    Record(FieldId),
    Crowd(usize),
    Other,
}

/// Past this many in one function, telling areas apart costs more than it saves.
const MOST_AREAS: usize = 256;

#[derive(Clone, Copy)]
pub struct Address {
    pub pointer: Value,
    pub offset: i64,
    pub area: Area,
}

impl Address {
    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as i64, ..self }
    }
}

impl Translator<'_> {
    pub fn load_base(&mut self) {
        let flags = MemFlagsData::trusted().with_readonly();
        self.base = self.b.ins().load(I64, flags, self.context, offset_of!(Context, base) as i32);
    }

    pub fn in_world(&self, offset: usize) -> Address {
        Address { pointer: self.base, offset: offset as i64, area: Area::World(offset) }
    }

    pub fn in_heap(&mut self, handle: Value, offset: usize, area: Area) -> Address {
        self.indexed(Address { pointer: self.base, offset: offset as i64 - HEAP_BYTES as i64, area }, handle, 1)
    }

    /// Entry `index`, which is not negative, of an array whose entries take `size` bytes.
    pub fn indexed(&mut self, array: Address, index: Value, size: usize) -> Address {
        let index = self.resize(index, I64, false);
        let bytes = match size {
            1 => index,
            _ if size.is_power_of_two() => self.b.ins().ishl_imm_u(index, i64::from(size.ilog2())),
            _ => self.b.ins().imul_imm_u(index, size as i64),
        };
        Address { pointer: self.b.ins().iadd(array.pointer, bytes), ..array }
    }

    pub fn load(&mut self, ty: clif::Type, at: Address) -> Value {
        let (flags, pointer, offset) = self.operand(at);
        self.b.ins().load(ty, flags, pointer, offset)
    }

    /// A load of something that stays as it is while this body runs, so it is made only where it is needed.
    pub fn load_constant(&mut self, ty: clif::Type, at: Address) -> Value {
        let (_, pointer, offset) = self.operand(at);
        self.b.ins().load(ty, MemFlagsData::trusted().with_readonly().with_can_move(), pointer, offset)
    }

    pub fn store(&mut self, at: Address, value: Value) {
        let (flags, pointer, offset) = self.operand(at);
        self.b.ins().store(flags, value, pointer, offset);
    }

    pub fn load_value(&mut self, ty: &Type, at: Address) -> Val {
        (0..lanes(ty)).map(|lane| self.load(machine_type(ty), at.plus(4 * lane))).collect()
    }

    pub fn store_value(&mut self, at: Address, value: &[Value]) {
        value.iter().enumerate().for_each(|(lane, &value)| self.store(at.plus(4 * lane), value));
    }

    pub fn load_context(&mut self, ty: clif::Type, offset: usize) -> Value {
        self.load(ty, self.in_context(offset))
    }

    pub fn store_context(&mut self, offset: usize, value: Value) {
        self.store(self.in_context(offset), value);
    }

    pub fn stack_slot(&mut self, bytes: usize) -> StackSlot {
        self.b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes.max(8) as u32, 4))
    }

    pub fn on_stack(&mut self, slot: StackSlot) -> Address {
        Address { pointer: self.b.ins().stack_addr(I64, slot, 0), offset: 0, area: Area::Other }
    }

    /// Puts values on the stack, a word each, and gives their address. They last until the next spill.
    pub fn spill(&mut self, values: &[Val]) -> Value {
        let array = self.spills.get(&values.len()).copied().unwrap_or_else(|| self.stack_slot(8 * values.len()));
        self.spills.insert(values.len(), array);
        let array = self.on_stack(array);
        for (index, value) in values.iter().enumerate() {
            let word = self.pack(value);
            self.store(array.plus(8 * index), word);
        }
        array.pointer
    }

    /// Word `index` of an array such as [`Self::spill`] makes.
    pub fn load_word(&mut self, array: Value, index: usize) -> Value {
        self.load(I64, Address { pointer: array, offset: 8 * index as i64, area: Area::Other })
    }

    fn in_context(&self, offset: usize) -> Address {
        Address { pointer: self.context, offset: offset as i64, area: Area::Context(offset) }
    }

    fn operand(&mut self, at: Address) -> (MemFlagsData, Value, i32) {
        let (count, regions) = (self.areas.len(), &mut self.b.func.dfg.alias_regions);
        let flags = *self.areas.entry(at.area).or_insert_with(|| {
            let mut region = || regions.push(AliasRegionData { user_id: count as u32, description: "".into() });
            MemFlagsData::trusted().with_alias_region((count < MOST_AREAS).then(&mut region))
        });
        match i32::try_from(at.offset) {
            Ok(offset) => (flags, at.pointer, offset),
            Err(_) => (flags, self.b.ins().iadd_imm_s(at.pointer, at.offset), 0),
        }
    }
}
