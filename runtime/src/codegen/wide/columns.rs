//! Memory in lanes. The loop's own rows are whole vectors; anything else is fetched lane by lane.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I16, I32, I32X4, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, Value};
use ludic_compiler::effects::Effect;
use ludic_compiler::ir::{Expr, FieldId, Op, Place, PropertyId, Set, Type};

use super::super::memory::{Address, Area};
use super::super::translator::{Val, lanes, machine_type, one};
use super::Wide;
use crate::builtins::crowd_columns as crowd;
use crate::world::Header;
use crate::world::heap::{BUFFER, HEAP_BYTES, LENGTH, PAYLOAD};
use crate::world::layout::SLOTS;

impl<'t> Wide<'_, 't> {
    pub fn read_place(&mut self, place: &'t Place, ty: &Type) -> Option<Val> {
        match place {
            Place::Local(local) => Some(self.read_local(*local)),
            Place::Lane(pair, lane) => Some(one(self.read_place(pair, &Type::IVec2)?[*lane])),
            _ if *ty == Type::Long => None,
            Place::Global(global) => {
                let at = self.t.in_world(self.t.layout.globals[global.0]);
                let scalars: Val =
                    (0..lanes(ty)).map(|lane| self.t.load_constant(machine_type(ty), at.plus(4 * lane))).collect();
                Some(self.spread(ty, &scalars))
            }
            Place::Field { owner, field, index: None } => {
                let handle = self.expr(owner)[0];
                Some(self.read_field(handle, &owner.ty, *field))
            }
            Place::Element { list, index } => {
                let (list, index) = (self.expr(list)[0], self.expr(index)[0]);
                let length = self.in_heap(list, LENGTH, &Type::Int)[0];
                let inside = self.test(IntCC::UnsignedLessThan, index, length);
                self.lose_unless(inside);
                let (buffer, size) = (self.in_heap(list, BUFFER, &Type::Int)[0], self.number(ty.size() as i64));
                let offset = self.t.b.ins().imul(index, size);
                let element = self.t.b.ins().iadd(buffer, offset);
                Some(self.in_heap(element, PAYLOAD, ty))
            }
            Place::Field { .. } => None,
        }
    }

    pub fn assign_field(&mut self, place: &'t Place, value: &'t Expr) {
        let Place::Field { owner, field, index: None } = place.whole() else { return self.give_up() };
        let (handle, new, ty) = (self.expr(owner)[0], self.expr(value), &self.t.ir[*field].ty);
        if self.dead || handle != self.own || *ty == Type::Long {
            return self.give_up();
        }
        let layout = self.t.layout.fields[field.0];
        // A field that the loop never reads can stay as a lost lane wrote it, since its real turn will write the same.
        let is_read = |(effect, _)| matches!(effect, Effect::Read(read, _) if read == *field);
        let undone = self.t.ir[self.query.id].effects.iter().any(is_read);
        if undone && !self.undo.contains(&(layout.column, layout.size)) {
            self.undo.push((layout.column, layout.size));
        }
        let mask = if undone { self.t.b.use_var(self.on) } else { self.sound() };
        let rows = self.t.indexed(self.t.in_world(layout.column), self.first, layout.size);
        let mut parts = self.load_rows(rows, ty);
        let first = if let Place::Lane(_, lane) = place { *lane } else { 0 };
        parts[first..].iter_mut().zip(new).for_each(|(old, new)| *old = self.select(mask, new, *old));
        self.store_rows(rows, ty, &parts);
        if self.t.plan.searches && self.t.ir.position.is_some_and(|position| position.contains(field)) {
            self.t.mark_moved(self.first);
        }
    }

    pub fn length(&mut self, handle: Value, ty: &Type) -> Value {
        if *ty != Type::String {
            let null = self.is_zero(handle);
            self.lose(null);
        }
        self.in_heap(handle, LENGTH, &Type::Int)[0]
    }

    /// Whether each entity is alive, and has `property` if one is given.
    pub fn has(&mut self, entities: Value, property: Option<PropertyId>) -> Value {
        let alive = if entities == self.own { self.number(-1) } else { self.holds(self.t.layout.alive, entities) };
        let certain =
            |property: &PropertyId| entities == self.own && self.query.with.contains(&Set::Property(*property));
        let Some(property) = property.filter(|property| !certain(property)) else { return alive };
        let column = self.t.in_world(self.t.layout.signatures[property.0 / 8]);
        let (signatures, bit) = (self.by_slot(column, entities, I8, 1), self.number(1 << (property.0 % 8)));
        let set = self.and(signatures, bit);
        let set = self.test(IntCC::Equal, set, bit);
        self.and(alive, set)
    }

    /// Lanes outside the map are lost.
    pub fn tile(&mut self, x: Value, y: Value) -> Value {
        let [width, height] = [offset_of!(Header, map_width), offset_of!(Header, map_height)].map(|side| {
            let side = self.t.load_constant(I32, self.t.in_world(side));
            self.broadcast(side)
        });
        let (across, down) =
            (self.test(IntCC::UnsignedLessThan, x, width), self.test(IntCC::UnsignedLessThan, y, height));
        let (inside, row) = (self.and(across, down), self.t.b.ins().imul(y, width));
        self.lose_unless(inside);
        let index = self.t.b.ins().iadd(row, x);
        let (index, glyphs) = (
            self.t.b.ins().band(index, inside),
            self.t.load_constant(I64, self.t.in_world(offset_of!(Header, map_glyphs))),
        );
        self.gather(Address { pointer: glyphs, offset: 0, area: Area::Other }, index, I16, 2)
    }

    pub fn crowd(&mut self, op: Op, operands: &'t [Expr]) -> Option<Val> {
        let values: Vec<_> = operands.iter().map(|operand| self.expr(operand)).collect();
        let (pointer, arg) =
            (*self.uniform.get(&values[0][0]).filter(|_| !self.dead && values[1][0] == self.own)?, |index: usize| {
                values[index][0]
            });
        let column = |offset: usize| Address { pointer, offset: offset as i64, area: Area::Crowd(offset) };
        let stage = self.t.load_constant(I32, column(crowd::STAGE));
        let (stage, block, place) = (self.broadcast(stage), self.t.b.ins().ushr_imm_u(self.first, 6), self.first);
        let (bitset, stores) = match op {
            Op::CrowdAdd => {
                let (open, groups) = (self.is_zero(stage), self.number(64));
                let known = self.test(IntCC::UnsignedLessThan, arg(4), groups);
                [open, known].into_iter().for_each(|holds| self.lose_unless(holds));
                let columns =
                    [crowd::HANDLE, crowd::PLACE[0], crowd::PLACE[1], crowd::GROUP, crowd::SCALE, crowd::RADIUS];
                (crowd::PRESENT, columns.into_iter().zip((1..).map(arg)).collect())
            }
            Op::CrowdCarry => (crowd::CARRYING, crowd::CARRIED.into_iter().zip(values[2].clone()).collect::<Vec<_>>()),
            _ => {
                let result = self.known(arg(2))? as usize;
                let needed = self.number(if result == 0 { crowd::PUSHES_SUMMED } else { crowd::GROUPS_SUMMED }.into());
                let reached = self.and(stage, needed);
                let early = self.is_zero(reached);
                self.lose(early);
                let word = self.t.indexed(column(crowd::PRESENT), block, 8);
                let word = self.t.load(I64, word);
                let bits = self.t.b.ins().ushr(word, place);
                let (present, handles) = (self.lanes_of(bits), self.by_slot(column(crowd::HANDLE), self.own, I32, 4));
                let same = self.test(IntCC::Equal, handles, self.own);
                let member = self.and(present, same);
                let parts = crowd::RESULTS[result].map(|offset| self.by_slot(column(offset), self.own, I32, 4));
                return Some(parts.into_iter().map(|part| self.and(part, member)).collect());
            }
        };
        let mask = self.sound();
        for (offset, new) in stores {
            let ty = if offset == crowd::GROUP { I8 } else { I32 };
            let rows = self.t.indexed(column(offset), place, ty.bytes() as usize);
            let old = self.load_lanes(rows, ty);
            let merged = self.select(mask, new, old);
            self.store_lanes(rows, ty, merged);
        }
        let (at, bits) = (self.t.indexed(column(bitset), block, 8), self.t.b.ins().vhigh_bits(I32, mask));
        let (word, bits) = (self.t.load(I64, at), self.t.resize(bits, I64, false));
        let bits = self.t.b.ins().ishl(bits, place);
        let word = self.t.b.ins().bor(word, bits);
        self.t.store(at, word);
        Some(one(self.own))
    }

    fn read_field(&mut self, handle: Value, owner: &Type, field: FieldId) -> Val {
        let (layout, ty) = (self.t.layout.fields[field.0], &self.t.ir[field].ty);
        let column = self.t.in_world(layout.column);
        if handle == self.own {
            let rows = self.t.indexed(column, self.first, layout.size);
            return self.load_rows(rows, ty);
        }
        if !matches!(owner, Type::View(_)) {
            let null = self.is_zero(handle);
            self.lose(null);
            return self.in_heap(handle, PAYLOAD + layout.in_record, ty);
        }
        if !self.viewed.contains(&handle) {
            let owns = self.holds(self.t.layout.owner, handle);
            self.lose_unless(owns);
        }
        let parts = (0..lanes(ty))
            .map(|lane| self.by_slot(column.plus(4 * lane), handle, machine_type(ty), layout.size))
            .collect();
        self.stored(parts, ty)
    }

    fn holds(&mut self, column: usize, entities: Value) -> Value {
        let holders = self.by_slot(self.t.in_world(column), entities, I32, 4);
        self.test(IntCC::Equal, holders, entities)
    }

    fn by_slot(&mut self, column: Address, entities: Value, ty: clif::Type, size: usize) -> Value {
        if entities == self.own {
            let rows = self.t.indexed(column, self.first, size);
            return self.load_lanes(rows, ty);
        }
        let slot_bits = self.number(SLOTS as i64 - 1);
        let slots = self.t.b.ins().band(entities, slot_bits);
        self.gather(column, slots, ty, size)
    }

    /// An independent loop changes nothing in the heap.
    fn in_heap(&mut self, handles: Value, offset: usize, ty: &Type) -> Val {
        let start = Address { pointer: self.t.base, offset: offset as i64 - HEAP_BYTES as i64, area: Area::Other };
        if let Some(&handle) = self.uniform.get(&handles) {
            let at = self.t.indexed(start, handle, 1);
            let scalars: Val = (0..lanes(ty)).map(|lane| self.t.load(machine_type(ty), at.plus(4 * lane))).collect();
            return self.spread(ty, &scalars);
        }
        let sound = self.sound();
        let handles = self.t.b.ins().band(handles, sound);
        let parts =
            (0..lanes(ty)).map(|lane| self.gather(start.plus(4 * lane), handles, machine_type(ty), 1)).collect();
        self.stored(parts, ty)
    }

    fn gather(&mut self, array: Address, indices: Value, ty: clif::Type, size: usize) -> Value {
        let mut vector = indices;
        for lane in 0..4 {
            let index = self.t.b.ins().extractlane(indices, lane);
            let at = self.t.indexed(array, index, size);
            let value = self.t.load(ty, at);
            let value = self.t.resize(value, I32, false);
            vector = if lane == 0 {
                self.t.b.ins().scalar_to_vector(I32X4, value)
            } else {
                self.t.b.ins().insertlane(vector, value, lane)
            };
        }
        vector
    }

    /// Turns a stored `bool` into a mask.
    fn stored(&mut self, parts: Val, ty: &Type) -> Val {
        let zero = self.number(0);
        if *ty == Type::Bool { one(self.test(IntCC::SignedGreaterThan, parts[0], zero)) } else { parts }
    }

    fn load_rows(&mut self, rows: Address, ty: &Type) -> Val {
        if lanes(ty) == 2 {
            let halves = [0, 16].map(|offset| self.t.load(I32X4, rows.plus(offset)));
            return [[0, 2, 4, 6], [1, 3, 5, 7]].into_iter().map(|words| self.pick(halves, words)).collect();
        }
        let lanes = self.load_lanes(rows, machine_type(ty));
        self.stored(one(lanes), ty)
    }

    fn store_rows(&mut self, rows: Address, ty: &Type, parts: &[Value]) {
        if let [x, y] = *parts {
            for (offset, words) in [(0, [0, 4, 1, 5]), (16, [2, 6, 3, 7])] {
                let half = self.pick([x, y], words);
                self.t.store(rows.plus(offset), half);
            }
            return;
        }
        let lanes = if *ty == Type::Bool { self.convert(parts[0], ty, &Type::Int) } else { parts[0] };
        self.store_lanes(rows, machine_type(ty), lanes);
    }

    fn load_lanes(&mut self, rows: Address, ty: clif::Type) -> Value {
        if ty != I8 {
            return self.t.load(I32X4, rows);
        }
        let bytes = self.t.load(I32, rows);
        let bytes = self.t.b.ins().scalar_to_vector(I32X4, bytes);
        let bytes = self.cast(I8X16, bytes);
        let halves = self.t.b.ins().uwiden_low(bytes);
        self.t.b.ins().uwiden_low(halves)
    }

    fn store_lanes(&mut self, rows: Address, ty: clif::Type, lanes: Value) {
        if ty != I8 {
            return self.t.store(rows, lanes);
        }
        let halves = self.t.b.ins().snarrow(lanes, lanes);
        let bytes = self.t.b.ins().unarrow(halves, halves);
        let bytes = self.cast(I32X4, bytes);
        let bytes = self.t.b.ins().extractlane(bytes, 0);
        self.t.store(rows, bytes);
    }
}
