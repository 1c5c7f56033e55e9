//! Query loops. They go a block of 64 slots at a time: bitsets and simple filters give a mask, and each bit gets a turn.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::effects::{Effect, Trait, Verdict, Whose};
use ludic_compiler::ir::{Expr, ExprKind, LocalId, LoopId, Node, Place, Program, Query, Set, Stmt};

use super::Body;
use super::filters::Sieve;
use super::flow::{Fact, Label, Loop};
use super::memory::Address;
use super::plan::TURN;
use super::problems::Problem;
use super::translator::{Translator, one};
use crate::sim::{Context, run_loop};
use crate::world::Header;

#[derive(Clone, Copy)]
struct Chunk {
    /// The block after its last.
    end: Value,
    /// The address of the members that the wide form has left, a word for each block.
    masks: Option<Address>,
}

impl<'t> Translator<'t> {
    pub fn query(&mut self, query: &'t Query) {
        let (known, end) = (&self.ir[query.id], self.label());
        for set in &query.with {
            if let Set::Property(property) = set {
                let count = self.load(I32, self.in_world(self.layout.counts).plus(4 * property.0));
                self.jump_if(count, false, end);
            }
        }
        if let Verdict::Parallel { searches } = known.verdict {
            let captured: Vec<_> = captures(query).into_iter().map(|local| self.read_local(local)).collect();
            self.notes.callees.push(Body::Loop { id: query.id, form: 0 }.number(self.ir));
            let words = [self.int(I64, query.id.0 as i64), self.spill(&captured), self.int(I64, searches.into())];
            self.call_rust(dispatch as *const (), &words);
            self.pass_on_failure(Problem::InLoop, known.span);
        } else {
            let first = self.int(I64, 0);
            self.visit_blocks(query, first, None, end);
        }
        self.resume(end);
    }

    /// A loop as a body of its own, over one chunk. The words are its captures' address and the chunk's blocks.
    pub fn loop_body(&mut self, id: LoopId, words: &[Value]) -> Value {
        let (known, query) = (&self.ir[id], query_of(self.ir, id));
        self.push_frame(known.function, known.span);
        for (index, local) in captures(query).into_iter().enumerate() {
            let word = self.load_word(words[0], index);
            let value = self.unpack(word, &self.ir[known.function].locals[local.0].ty);
            self.bind(local, value);
        }
        let (end, masks) = (self.label(), self.plan.optimise.then(|| self.offer_to_wide_form(query, words)));
        self.visit_blocks(query, words[1], Some(Chunk { end: words[2], masks }), end);
        self.resume(end);
        self.int(I64, 0)
    }

    fn visit_blocks(&mut self, query: &'t Query, first: Value, chunk: Option<Chunk>, end: Label) {
        let (known, sieve) = (&self.ir[query.id], Sieve::of(self.code, query));
        let restructures = known.effects.restructures();
        let spoils_mask = known.effects.does(Trait::Steps)
            || known.effects.iter().any(|(effect, _)| match effect {
                Effect::Write(field, whose) => whose != Whose::Local(query.entity) && sieve.fields.contains(&field),
                _ => effect == Effect::Does(Trait::WritesByName),
            });
        let weight = self.plan.turn_weight(self.ir, &sieve.rest, &query.body);
        if restructures {
            self.forget_entities();
        }
        let limit = chunk.map_or_else(|| self.blocks_in_use(), |chunk| chunk.end);
        let blocks = self.b.ins().isub(limit, first);
        let steps = self.b.ins().imul_imm_u(blocks, 2 * TURN);
        self.charge(steps, Some(known.span));

        let [block_variable, waiting] = [(); 2].map(|()| self.b.declare_var(I64));
        let [each_block, each_bit, next, next_block] = [(); 4].map(|()| self.label());
        let everyone = self.int(I64, -1);
        self.b.def_var(block_variable, first);
        self.b.def_var(waiting, everyone);

        self.open(each_block);
        let (block, unvisited) = (self.b.use_var(block_variable), self.b.use_var(waiting));
        let limit = if restructures { self.blocks_in_use() } else { limit };
        let finished = self.compare(IntCC::UnsignedGreaterThanOrEqual, block, limit);
        self.jump_if(finished, true, end);
        let pays_each_turn = restructures || spoils_mask;
        let mask = if let Some(masks) = chunk.and_then(|chunk| chunk.masks) {
            let nth = self.b.ins().isub(block, first);
            let at = self.indexed(masks, nth, 8);
            let mask = self.load(I64, at);
            self.jump_if(mask, false, next_block);
            mask
        } else {
            let mask = self.members(query, block, unvisited);
            self.jump_if(mask, false, next_block);
            let mask = self.sift(&sieve, block, mask, next_block);
            if !pays_each_turn {
                let turns = self.b.ins().popcnt(mask);
                let steps = self.b.ins().imul_imm_u(turns, weight);
                self.charge(steps, Some(known.span));
            }
            mask
        };
        let epoch = self.header(offset_of!(Header, epoch));
        self.b.def_var(waiting, mask);

        self.open(each_bit);
        let (mask, exit) = (self.b.use_var(waiting), self.exit);
        let bit = self.b.ins().ctz(mask);
        self.enter_entity(query, block, bit);
        if pays_each_turn {
            self.charge_steps(weight + 20, Some(known.span));
        }
        self.loops.push(Loop { next, end });
        for filter in &sieve.rest {
            let passed = self.label();
            self.condition(filter, passed, next);
            self.resume(passed);
        }
        self.loops.pop();
        self.turn(&query.body, next, end);
        self.exit = exit;

        if pays_each_turn {
            // The turn may have changed who matches, so the rest of the block is looked at afresh.
            let not_first = self.int(I64, !1);
            let later = self.b.ins().ishl(not_first, bit);
            self.b.def_var(waiting, later);
            let now = self.header(offset_of!(Header, epoch));
            let changed = if spoils_mask { self.int(I32, 1) } else { self.compare(IntCC::NotEqual, now, epoch) };
            self.jump_if(changed, true, each_block);
        }
        let rest = self.without_lowest_bit(mask);
        self.b.def_var(waiting, rest);
        self.branch(rest, each_bit, next_block);
        self.close(each_bit);

        self.resume(next_block);
        let following = self.b.ins().iadd_imm_u(block, 1);
        self.b.def_var(block_variable, following);
        self.b.def_var(waiting, everyone);
        self.close(each_block);
    }

    pub fn without_lowest_bit(&mut self, mask: Value) -> Value {
        let less = self.b.ins().iadd_imm_s(mask, -1);
        self.b.ins().band(mask, less)
    }

    pub fn blocks_in_use(&mut self) -> Value {
        let slots = self.header(offset_of!(Header, slots));
        let rounded_up = self.b.ins().iadd_imm_u(slots, 63);
        let blocks = self.b.ins().ushr_imm_u(rounded_up, 6);
        self.resize(blocks, I64, false)
    }

    /// The bits of `mask` whose entities are in the query's sets.
    pub fn members(&mut self, query: &Query, block: Value, mut mask: Value) -> Value {
        let layout = self.layout;
        let bitset = |set: &Set| match set {
            Set::Property(property) => layout.properties[property.0].active,
            Set::Model(model) => layout.models[model.0],
        };
        let awake = (!query.with.iter().any(|set| matches!(set, Set::Property(_)))).then_some(layout.awake);
        let wanted = query.with.iter().map(bitset).chain(awake).map(|bitset| (bitset, true));
        for (bitset, wanted) in wanted.chain(query.without.iter().map(|set| (bitset(set), false))) {
            let at = self.indexed(self.in_world(bitset), block, 8);
            let word = self.load(I64, at);
            let word = if wanted { word } else { self.b.ins().bnot(word) };
            mask = self.b.ins().band(mask, word);
        }
        mask
    }

    fn enter_entity(&mut self, query: &Query, block: Value, bit: Value) {
        let first = self.b.ins().ishl_imm_u(block, 6);
        let slot = self.b.ins().bor(first, bit);
        let at = self.indexed(self.in_world(self.layout.owner), slot, 4);
        let entity = if self.settled { self.load_constant(I32, at) } else { self.load(I32, at) };
        self.slots.insert(entity, slot);
        self.bind(query.entity, one(entity));
        self.blame(entity);
        self.learn_alive(entity);
        for set in &query.with {
            if let Set::Property(property) = set {
                self.learn(Fact::Has(entity, *property));
            }
        }
    }
}

pub fn query_of(ir: &Program, id: LoopId) -> &Query {
    let mut found = None;
    Node::walk_all(&ir[ir[id].function].body, &mut |node| match node {
        Node::Stmt(Stmt::Query(query)) if query.id == id => found = Some(&**query),
        _ => {}
    });
    found.expect("a loop is in its function")
}

/// The locals from outside a loop that it reads.
pub fn captures(query: &Query) -> Vec<LocalId> {
    let (mut own, mut read) = (rustc_hash::FxHashSet::from_iter([query.entity]), indexmap::IndexSet::new());
    let mut visit = |node| match node {
        Node::Stmt(Stmt::Let(local, _) | Stmt::Range { counter: local, .. }) => _ = own.insert(*local),
        Node::Stmt(Stmt::Query(inner)) => _ = own.insert(inner.entity),
        Node::Expr(Expr { kind: ExprKind::Read(place), .. }) if let Place::Local(local) = place.whole() => {
            _ = read.insert(*local)
        }
        _ => {}
    };
    query
        .filters
        .iter()
        .map(Node::Expr)
        .chain(query.body.iter().map(Node::Stmt))
        .for_each(|node| node.walk(&mut visit));
    read.into_iter().filter(|local| !own.contains(local)).collect()
}

extern "C" fn dispatch(context: &mut Context, id: usize, captures: u64, searches: u64) -> u64 {
    let outcome = run_loop(context, LoopId(id), captures, searches != 0);
    context.report(outcome.map(|()| 0))
}
