//! Filling a crowd's columns and reading its results, in place.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::Span;

use super::memory::{Address, Area};
use super::problems::Problem;
use super::translator::{Translator, Val};
use crate::builtins::crowd_columns::*;

impl Translator<'_> {
    pub fn crowd_add(&mut self, [crowd, entity, x, y, group, scale, radius]: [Value; 7], span: Span) -> Value {
        let stage = self.load(I32, column(crowd, STAGE));
        self.fail_if(stage, Problem::CrowdAlreadyAsked, span, &[]);
        let unknown = self.compare_with(IntCC::UnsignedGreaterThan, group, 63);
        self.fail_if(unknown, Problem::CrowdGroup, span, &[group]);
        let group = self.resize(group, I8, false);
        let values = [(HANDLE, entity), (PLACE[0], x), (PLACE[1], y), (GROUP, group), (SCALE, scale), (RADIUS, radius)];
        self.enrol(crowd, entity, PRESENT, &values, span)
    }

    pub fn crowd_carry(&mut self, crowd: Value, entity: Value, carried: &[Value], span: Span) -> Value {
        self.enrol(crowd, entity, CARRYING, &[(CARRIED[0], carried[0]), (CARRIED[1], carried[1])], span)
    }

    /// Zero for an entity that is no member.
    pub fn crowd_read(&mut self, crowd: Value, entity: Value, result: Value, span: Span) -> Val {
        let result = self.constant(result).expect("the prelude names the result with a constant") as usize;
        let (needed, sum) = if result == 0 { (PUSHES_SUMMED, "sum_pushes") } else { (GROUPS_SUMMED, "sum_groups") };
        let stage = self.load(I32, column(crowd, STAGE));
        let reached = self.b.ins().band_imm_u(stage, i64::from(needed));
        let early = self.compare_with(IntCC::Equal, reached, 0);
        self.fail_if(early, Problem::CrowdNotSummed(sum), span, &[]);
        let slot = self.slot(entity);
        let (word, bit) = self.bit_of(column(crowd, PRESENT), slot);
        let word = self.load(I64, word);
        let present = self.b.ins().band(word, bit);
        let [handle, x, y] = [HANDLE, RESULTS[result][0], RESULTS[result][1]].map(|offset| {
            let at = self.indexed(column(crowd, offset), slot, 4);
            self.load(I32, at)
        });
        let (stranger, end) = (self.label(), self.label_with(I32, 2));
        let same = self.compare(IntCC::Equal, handle, entity);
        [present, same].into_iter().for_each(|test| self.jump_if(test, false, stranger));
        self.jump(end, &[x, y]);
        self.resume(stranger);
        let zero = self.int(I32, 0);
        self.jump(end, &[zero, zero]);
        self.resume(end)[..2].into()
    }

    fn enrol(&mut self, crowd: Value, entity: Value, bitset: usize, values: &[(usize, Value)], span: Span) -> Value {
        self.require(entity, None, |this, dead| this.fail_if(dead, Problem::DeadCrowdMember, span, &[entity]));
        let slot = self.slot(entity);
        for &(offset, value) in values {
            let at = self.indexed(column(crowd, offset), slot, self.type_of(value).bytes() as usize);
            self.store(at, value);
        }
        let (at, bit) = self.bit_of(column(crowd, bitset), slot);
        let word = self.load(I64, at);
        let word = self.b.ins().bor(word, bit);
        self.store(at, word);
        entity
    }

    /// The word of a bitset that holds `slot`, and its mask there.
    fn bit_of(&mut self, bitset: Address, slot: Value) -> (Address, Value) {
        let (block, one) = (self.b.ins().ushr_imm_u(slot, 6), self.int(I64, 1));
        (self.indexed(bitset, block, 8), self.b.ins().ishl(one, slot))
    }
}

fn column(crowd: Value, offset: usize) -> Address {
    Address { pointer: crowd, offset: offset as i64, area: Area::Crowd(offset) }
}
