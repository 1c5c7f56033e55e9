//! Reading places. What is not the loop's own is gathered, from addresses that are safe whatever a lane holds.

use std::mem::offset_of;

use ludic_compiler::ir::{BinaryOp, FieldId, Place, PropertyId, Set, Type};

use super::columns::Stored;
use super::ranges::Range;
use super::tape::{Alu, At, Base, Rows, Step};
use super::{Cell, Lanes, Val, Wide};
use crate::world::Header;
use crate::world::heap::{BUFFER, HEAP_BYTES, LENGTH, PAYLOAD};
use crate::world::layout::SLOTS;

impl<'t> Wide<'t> {
    pub fn read_place(&mut self, place: &'t Place, ty: &Type) -> Option<Val> {
        Some(match place {
            Place::Local(local) => *self.state.cells.get(&Cell::Local(self.depth, *local))?,
            Place::Lane(pair, part) => Val::One(self.read_place(pair, &Type::IVec2)?.pair()[*part]),
            Place::Global(global) => self.single(At::world(self.layout.globals[global.0]), ty),
            Place::Field { owner, field, index: None } => {
                let handle = self.expr(owner).one();
                self.read_field(handle, &owner.ty, *field)
            }
            Place::Element { list, index } => {
                let (list, index) = (self.expr(list).one(), self.expr(index).one());
                let length = self.length(list, &Type::Null);
                let outside = self.is_outside(index, length);
                self.lose(outside);
                // Wild indices would touch pages that were never used.
                let index = self.alu(Alu::AndNot, outside, index, Range::WORD);
                let offset = self.with_number(Alu::Mul, index, ty.size() as i64, Range::WORD);
                let buffer = self.in_heap(list, BUFFER, &Type::Int).one();
                let element = self.alu(Alu::Add, buffer, offset, Range::WORD);
                self.in_heap(element, PAYLOAD, ty)
            }
            Place::Field { .. } => return None,
        })
    }

    pub fn captured(&mut self, index: usize, ty: &Type) -> Val {
        self.single(At { base: Base::Captures, via: None, offset: 8 * index as i64 }, ty)
    }

    pub fn single(&mut self, at: At, ty: &Type) -> Val {
        self.typed(ty, |this, offset| Lanes::any(this.tape.value(Step::Splat(at.plus(offset), Rows::Single))))
    }

    pub fn header(&mut self, offset: usize) -> Lanes {
        self.single(At::world(offset), &Type::Int).one()
    }

    /// A stored value, given the word at each offset.
    pub fn typed(&mut self, ty: &Type, mut word: impl FnMut(&mut Self, usize) -> Lanes) -> Val {
        let first = word(self, 0);
        match ty {
            Type::Bool => {
                let flag = self.with_number(Alu::And, first, 1, Range(0, 1));
                Val::One(self.mask_of(flag))
            }
            Type::Long => {
                let words = [first, word(self, 4)];
                self.long_of(words)
            }
            _ if ty.size() == 8 => Val::Pair([first, word(self, 4)]),
            _ => Val::One(first),
        }
    }

    pub fn length(&mut self, handle: Lanes, ty: &Type) -> Lanes {
        if *ty != Type::String {
            let null = self.is_zero(handle);
            self.lose(null);
        }
        Lanes { range: Range(0, i32::MAX.into()), ..self.in_heap(handle, LENGTH, &Type::Int).one() }
    }

    /// Whether each entity is alive, and has `property` if one is given.
    pub fn has(&mut self, entities: Lanes, property: Option<PropertyId>) -> Lanes {
        let bitset = |property: PropertyId| At::world(self.layout.properties[property.0].present);
        if entities.id == self.own.id {
            return match property.filter(|&property| !self.query.with.contains(&Set::Property(property))) {
                Some(property) => self.load(bitset(property), Stored::Bit).one(),
                None => self.number(-1),
            };
        }
        let Some(bitset) = property.map(bitset) else { return self.holds(self.layout.alive, entities) };
        let (owns, slots) = (self.holds(self.layout.owner, entities), self.slots(entities));
        let index = self.with_number(Alu::ShiftRight, slots, 5, Range::WORD);
        let (word, others) = (self.gather(bitset, index, 4), self.not(entities));
        let to_the_top = self.with_number(Alu::And, others, 31, Range(0, 31));
        let sign = self.alu(Alu::ShiftLeft, word, to_the_top, Range::WORD);
        let present = self.with_number(Alu::SignedShiftRight, sign, 31, Range::MASK);
        self.and(owns, present)
    }

    pub fn count(&mut self, property: Lanes) -> Option<Lanes> {
        let count = self.header(self.layout.counts + 4 * self.known(property)? as usize);
        Some(Lanes { range: Range(0, SLOTS as i64), ..count })
    }

    pub fn slots(&mut self, entities: Lanes) -> Lanes {
        self.with_number(Alu::And, entities, SLOTS as i64 - 1, Range(0, SLOTS as i64 - 1))
    }

    /// A word is read that ends with the glyph, so the first tile, which has no such word, is lost.
    pub fn tile(&mut self, x: Lanes, y: Lanes) -> Lanes {
        let [width, height, beyond] =
            [offset_of!(Header, map_width), offset_of!(Header, map_height), offset_of!(Header, map_outside)]
                .map(|offset| self.header(offset));
        let (across, down) = (self.is_outside(x, width), self.is_outside(y, height));
        let (outside, row) = (self.or(across, down), self.alu(Alu::Mul, y, width, Range::WORD));
        let index = self.alu(Alu::Add, row, x, Range::WORD);
        let (inside, first) = (self.not(outside), self.is_zero(index));
        let first = self.and(inside, first);
        self.lose(first);
        let glyphs = At { base: Base::World, via: Some(offset_of!(Header, map_glyphs)), offset: -2 };
        let sound = self.sound();
        let mask = self.raw(Alu::And, sound, inside.id);
        let words = Lanes::any(self.tape.value(Step::Gather { at: glyphs, index: index.id, scale: 2, mask }));
        let glyph = self.with_number(Alu::ShiftRight, words, 16, Range(0, u16::MAX.into()));
        self.select(outside, beyond, glyph)
    }

    fn read_field(&mut self, handle: Lanes, owner: &Type, field: FieldId) -> Val {
        let (layout, ty) = (self.layout.fields[field.0], &self.ir[field].ty);
        if !matches!(owner, Type::View(_)) {
            let null = self.is_zero(handle);
            self.lose(null);
            return self.in_heap(handle, PAYLOAD + layout.in_record, ty);
        }
        if handle.id == self.own.id {
            let stored = self.read(self.column_of(field));
            return if *ty == Type::Long { self.long_of(stored.pair()) } else { stored };
        }
        let (owns, slots) = (self.holds(self.layout.owner, handle), self.slots(handle));
        self.lose_unless(owns);
        self.typed(ty, |this, offset| this.gather(At::world(layout.column + offset), slots, layout.size as u32))
    }

    fn holds(&mut self, column: usize, entities: Lanes) -> Lanes {
        let slots = self.slots(entities);
        let holders = self.gather(At::world(column), slots, 4);
        self.test(BinaryOp::Eq, holders, entities)
    }

    /// An independent loop changes nothing in the heap.
    fn in_heap(&mut self, handles: Lanes, offset: usize, ty: &Type) -> Val {
        let start = At { offset: offset as i64 - HEAP_BYTES as i64, ..At::world(0) };
        let handles = self.with_number(Alu::And, handles, HEAP_BYTES as i64 - 1, Range::WORD);
        self.typed(ty, |this, offset| this.gather(start.plus(offset), handles, 1))
    }

    fn gather(&mut self, at: At, Lanes { id: index, .. }: Lanes, scale: u32) -> Lanes {
        let mask = self.number(-1).id;
        Lanes::any(self.tape.value(match self.tape.is_uniform(index) {
            true => Step::GatherOne { at, index, scale },
            false => Step::Gather { at, index, scale, mask },
        }))
    }
}
