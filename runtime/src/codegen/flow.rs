//! Labels and jumps, which carry along what is known, so that a check made on every way here is not made again.

use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{self as clif, Block, BlockArg, InstBuilder, InstructionData, TrapCode, Value};
use ludic_compiler::ir::PropertyId;

use super::translator::{Translator, Val};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    /// The handle's slot has not been reused.
    Owns(Value),
    Alive(Value),
    Has(Value, PropertyId),
    NotNull(Value),
    Below(Value, u32),
}

pub type Facts = Vec<Fact>;

/// Each branch copies the facts, so they must stay few.
const MOST_FACTS: usize = 64;

#[derive(Clone, Copy)]
pub struct Label(usize);

pub struct LabelData {
    block: Block,
    /// What holds on every jump so far.
    facts: Option<Facts>,
}

#[derive(Clone, Copy)]
pub struct Loop {
    pub next: Label,
    pub end: Label,
}

impl Translator<'_> {
    pub fn reachable(&self) -> bool {
        self.facts.is_some()
    }

    pub fn knows(&self, fact: Fact) -> bool {
        self.plan.optimise && self.facts.as_ref().is_some_and(|facts| facts.contains(&fact))
    }

    pub fn learn(&mut self, fact: Fact) {
        if let Some(facts) = self.facts.as_mut().filter(|facts| !facts.contains(&fact)) {
            if facts.len() == MOST_FACTS {
                facts.remove(MOST_FACTS / 2);
            }
            facts.push(fact);
        }
    }

    /// For when entities may have come or gone.
    pub fn forget_entities(&mut self) {
        self.facts.iter_mut().for_each(|facts| facts.retain(|fact| matches!(fact, Fact::NotNull(_))));
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(LabelData { block: self.b.create_block(), facts: None });
        Label(self.labels.len() - 1)
    }

    /// A label whose jumps bring values.
    pub fn label_with(&mut self, ty: clif::Type, count: usize) -> Label {
        let label = self.label();
        (0..count).for_each(|_| _ = self.b.append_block_param(self.labels[label.0].block, ty));
        label
    }

    pub fn mark_cold(&mut self, label: Label) {
        self.b.set_cold_block(self.labels[label.0].block);
    }

    /// Notes a jump that the caller is about to make, and gives its target.
    pub fn edge(&mut self, to: Label) -> Block {
        let (data, here) = (&mut self.labels[to.0], self.facts.as_ref().expect("only reachable code jumps"));
        match &mut data.facts {
            Some(facts) => facts.retain(|fact| here.contains(fact)),
            None => data.facts = Some(here.clone()),
        }
        data.block
    }

    pub fn jump(&mut self, to: Label, values: &[Value]) {
        if self.reachable() {
            let target = self.edge(to);
            self.b.ins().jump(target, &block_args(values));
            self.dead_end();
        }
    }

    pub fn branch(&mut self, condition: Value, yes: Label, no: Label) {
        match self.constant(condition) {
            Some(known) => self.jump(if known != 0 { yes } else { no }, &[]),
            None if self.reachable() => {
                // Cranelift lays the second target out next. That should be the younger label, such as a loop's body:
                // it would otherwise follow all that comes after the loop, and its values would be spilled.
                let opposite = (yes.0 > no.0).then(|| self.opposite(condition)).flatten();
                let (condition, targets) = opposite.map_or((condition, [yes, no]), |opposite| (opposite, [no, yes]));
                let [first, second] = targets.map(|label| self.edge(label));
                self.b.ins().brif(condition, first, &[], second, &[]);
                self.dead_end();
            }
            None => {}
        }
    }

    /// Jumps away when `condition` is `when`, and otherwise goes on.
    pub fn jump_if(&mut self, condition: Value, when: bool, to: Label) {
        let stay = self.label();
        if when {
            self.branch(condition, to, stay)
        } else {
            self.branch(condition, stay, to)
        }
        self.resume(stay);
    }

    /// Goes on at a label that has had all its jumps. Code that is still open falls into it.
    pub fn resume(&mut self, label: Label) -> Val {
        self.open(label);
        let block = self.labels[label.0].block;
        self.b.seal_block(block);
        self.b.block_params(block).into()
    }

    /// Goes on at the head of a loop, which [`Self::close`] ends.
    pub fn open(&mut self, label: Label) {
        self.jump(label, &[]);
        self.facts = self.labels[label.0].facts.clone();
        self.switch_from_dead_end(self.labels[label.0].block);
    }

    pub fn close(&mut self, head: Label) {
        self.jump(head, &[]);
        self.b.seal_block(self.labels[head.0].block);
    }

    /// Follows a terminator. What is translated from here on lands in a block that nothing reaches.
    pub fn dead_end(&mut self) {
        let nowhere = self.b.create_block();
        self.b.switch_to_block(nowhere);
        self.b.seal_block(nowhere);
        self.facts = None;
    }

    /// `None` unless `condition` is a comparison.
    fn opposite(&mut self, condition: Value) -> Option<Value> {
        let inst = self.b.func.dfg.value_def(condition).inst()?;
        let InstructionData::IntCompare { cond, args, .. } = self.b.func.dfg.insts[inst] else { return None };
        Some(self.b.ins().icmp(cond.complement(), args[0], args[1]))
    }

    fn switch_from_dead_end(&mut self, block: Block) {
        let current = self.b.current_block().expect("there is always a block");
        if self.b.func.layout.is_block_inserted(current) || !self.b.block_params(current).is_empty() {
            self.b.ins().trap(TrapCode::unwrap_user(1));
        }
        self.b.switch_to_block(block);
    }
}

pub fn block_args(values: &[Value]) -> smallvec::SmallVec<[BlockArg; 4]> {
    values.iter().copied().map(BlockArg::Value).collect()
}
