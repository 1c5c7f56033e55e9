//! Where everything lives in a world's memory. Generated code has these offsets built in.
//!
//! The header and globals come first. Then each field has a column with a row for every possible slot.

use bytemuck::{Pod, Zeroable};
use ludic_compiler::ir::{self, ExprKind, FieldId, Type};

use super::heap;

pub const SLOT_BITS: u32 = 20;
pub const SLOTS: usize = 1 << SLOT_BITS;
/// A block is 64 slots, one word of a bitset.
pub const BLOCKS: usize = SLOTS / 64;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Header {
    pub frame: i32,
    /// How many slots have ever been used.
    pub slots: u32,
    pub live: u32,
    /// Changes whenever a set of entities does, so that a query loop knows to look again.
    pub epoch: u32,
    /// The bytes of all present rows.
    pub row_bytes: u64,
    pub map_glyphs: u64,
    pub map_width: u32,
    pub map_height: u32,
    /// What a tile outside the map reads as.
    pub map_outside: i64,
}

#[derive(Default)]
pub struct Layout {
    pub globals: Vec<usize>,
    /// A `u32` for each property: how many entities have it.
    pub counts: usize,
    /// A byte for each model.
    pub paused_models: usize,
    /// The end of the header, globals, counts and switches.
    pub singles_end: usize,
    /// A column with the handle of each slot's living entity, and otherwise a number that is no handle of that slot.
    pub alive: usize,
    /// Like `alive`, but a handle stays until its slot is reused.
    pub owner: usize,
    /// A column of model ids, -1 for none.
    pub kind: usize,
    /// A bitset of the living entities whose model is not paused.
    pub awake: usize,
    /// A byte for each block in which a position changed, and one for each 64 such blocks.
    pub moved: [usize; 2],
    /// For each eight properties, a column of bytes with a bit for each that the entity has.
    pub signatures: Vec<usize>,
    /// For each model, a bitset of its living entities.
    pub models: Vec<usize>,
    pub properties: Vec<PropertyLayout>,
    pub fields: Vec<FieldLayout>,
    /// The handle of each string literal.
    pub texts: Vec<u32>,
    /// The start of every heap.
    pub literals: Vec<u8>,
    pub size: usize,
}

#[derive(Default)]
pub struct PropertyLayout {
    pub present: usize,
    /// The bitset that queries read: present, and neither it nor the entity's model is paused.
    pub active: usize,
    pub paused: usize,
    /// Of one row or record.
    pub bytes: usize,
    pub references: Vec<FieldId>,
    pub countdowns: Vec<FieldId>,
    /// The fields that a new row has as zero.
    pub blanks: Vec<FieldLayout>,
}

#[derive(Default, Clone, Copy)]
pub struct FieldLayout {
    pub column: usize,
    pub size: usize,
    /// Its offset in a record's payload.
    pub in_record: usize,
}

impl Layout {
    pub fn of(program: &ir::Program) -> Self {
        let mut layout = Self { size: size_of::<Header>(), ..Self::default() };
        layout.globals = program.globals.iter().map(|global| layout.single(global.ty.size())).collect();
        layout.counts = layout.single(4 * program.properties.len());
        layout.paused_models = layout.single(program.models.len());
        layout.singles_end = layout.size;
        [layout.alive, layout.owner, layout.kind] = [(); 3].map(|()| layout.column(4 * SLOTS));
        layout.awake = layout.bitset();
        layout.moved = [BLOCKS, BLOCKS / 64].map(|bytes| layout.column(bytes));
        layout.signatures = program.properties.chunks(8).map(|_| layout.column(SLOTS)).collect();
        layout.models = program.models.iter().map(|_| layout.bitset()).collect();
        for _ in &program.properties {
            let [present, active, paused] = [(); 3].map(|()| layout.bitset());
            layout.properties.push(PropertyLayout { present, active, paused, ..PropertyLayout::default() });
        }
        layout.place_fields(program);
        (layout.literals, layout.texts) = heap::literals(program.texts.iter().map(String::as_str));
        layout
    }

    fn place_fields(&mut self, program: &ir::Program) {
        for (id, field) in program.fields.iter().enumerate() {
            let (element, size) = (field.ty.elements().0, field.ty.size());
            let property = &mut self.properties[field.property.0];
            let in_record = property.bytes.next_multiple_of(element.size().max(1));
            property.bytes = in_record + size;
            property.references.extend(element.is_reference().then_some(FieldId(id)));
            property.countdowns.extend(field.countdown.then_some(FieldId(id)));
            self.fields.push(FieldLayout { column: 0, size, in_record });
        }
        // Arrays go last, because only the first 2 GiB fit in an instruction's offset.
        let mut order: Vec<_> = (0..program.fields.len()).collect();
        order.sort_by_key(|&id| matches!(program.fields[id].ty, Type::Array(..)));
        for id in order {
            self.fields[id].column = self.column(self.fields[id].size * SLOTS);
            let field = &program.fields[id];
            let is_array = matches!(field.ty, Type::Array(..));
            let blank = is_array || !matches!(field.default.kind, ExprKind::Const(number) if number != 0);
            self.properties[field.property.0].blanks.extend(blank.then_some(self.fields[id]));
        }
    }

    fn single(&mut self, bytes: usize) -> usize {
        let start = self.size;
        self.size = (start + bytes).next_multiple_of(8);
        start
    }

    fn bitset(&mut self) -> usize {
        self.column(SLOTS / 8)
    }

    /// The gap keeps the same row of different columns out of the same cache set and TLB set.
    fn column(&mut self, bytes: usize) -> usize {
        self.size = self.size.next_multiple_of(64) + 11 * 4096 + 5 * 64;
        self.single(bytes)
    }
}
