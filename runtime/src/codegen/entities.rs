//! Whether an entity is there, and has a property.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::Span;
use ludic_compiler::ir::PropertyId;

use super::flow::{Fact, Label};
use super::memory::Address;
use super::problems::Problem;
use super::translator::Translator;
use crate::world::layout::SLOTS;

impl Translator<'_> {
    /// Any number has a slot that is inside every column.
    pub fn slot(&mut self, entity: Value) -> Value {
        self.slots.get(&entity).copied().unwrap_or_else(|| {
            let slot = self.b.ins().band_imm_u(entity, SLOTS as i64 - 1);
            self.resize(slot, I64, false)
        })
    }

    /// An entity's row of the world's column at `column`.
    pub fn row(&mut self, column: usize, entity: Value, size: usize) -> Address {
        let slot = self.slot(entity);
        self.indexed(self.in_world(column), slot, size)
    }

    pub fn learn_alive(&mut self, entity: Value) {
        self.learn(Fact::Alive(entity));
        self.learn(Fact::Owns(entity));
    }

    /// Goes to `yes` when the entity is alive, and has `property` if one is given.
    pub fn branch_on_entity(&mut self, entity: Value, property: Option<PropertyId>, yes: Label, no: Label) {
        self.require(entity, property, |this, missing| this.jump_if(missing, true, no));
        self.jump(yes, &[]);
    }

    pub fn view(&mut self, entity: Value, property: PropertyId, span: Span) -> Value {
        self.require(entity, Some(property), |this, missing| {
            this.fail_if(missing, Problem::NoView(property), span, &[entity])
        });
        entity
    }

    /// Hands `on_missing` each test that is not known to pass; it must leave when the test is true.
    pub fn require(
        &mut self,
        entity: Value,
        property: Option<PropertyId>,
        mut on_missing: impl FnMut(&mut Self, Value),
    ) {
        // A slot that has a property is in use, and its owner is more often in the cache.
        let (fact, column) = match property {
            Some(_) => (Fact::Owns(entity), self.layout.owner),
            None => (Fact::Alive(entity), self.layout.alive),
        };
        if !self.knows(fact) {
            let dead = self.differs(column, entity);
            on_missing(self, dead);
            self.learn(Fact::Owns(entity));
        }
        if let Some(property) = property.filter(|&property| !self.knows(Fact::Has(entity, property))) {
            let signature = self.row(self.layout.signatures[property.0 / 8], entity, 1);
            let signature = self.load(I8, signature);
            let bit = self.b.ins().band_imm_u(signature, 1 << (property.0 % 8));
            let lacks = self.compare_with(IntCC::Equal, bit, 0);
            on_missing(self, lacks);
            self.learn(Fact::Has(entity, property));
        }
        self.learn(Fact::Alive(entity));
    }

    /// A view outlives its entity, but not the reuse of its slot.
    pub fn check_owner(&mut self, entity: Value, property: PropertyId, span: Span) {
        if !self.knows(Fact::Owns(entity)) {
            let reused = self.differs(self.layout.owner, entity);
            self.fail_if(reused, Problem::StaleView(property), span, &[entity]);
            self.learn(Fact::Owns(entity));
        }
    }

    /// Tells the spatial index. It reads first, so that threads do not fight over a mark that is already there.
    pub fn mark_moved(&mut self, entity: Value) {
        let (slot, unmarked, end) = (self.slot(entity), self.label(), self.label());
        let marks = [(0, 6), (1, 12)].map(|(level, shift)| {
            let index = self.b.ins().ushr_imm_u(slot, shift);
            self.indexed(self.in_world(self.layout.moved[level]), index, 1)
        });
        let marked = self.load(I8, marks[0]);
        self.branch(marked, end, unmarked);
        self.mark_cold(unmarked);
        self.resume(unmarked);
        let mark = self.int(I8, 1);
        marks.into_iter().for_each(|at| self.store(at, mark));
        self.resume(end);
    }

    fn differs(&mut self, column: usize, entity: Value) -> Value {
        let row = self.row(column, entity, 4);
        let holder = self.load(I32, row);
        self.compare(IntCC::NotEqual, holder, entity)
    }
}
