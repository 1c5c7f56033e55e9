//! The start of an independent loop's ordinary code, which finds a chunk's members and offers them to the wide form.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::effects::Effect;
use ludic_compiler::ir::Query;
use ludic_kernels::spatial::SimdLevel;

use super::super::Body;
use super::super::filters::Sieve;
use super::super::memory::Address;
use super::super::translator::Translator;
use super::form_for;
use super::sweep::{Masks, sweep};

/// A chunk is worth offering if one of its blocks has this many members.
const FEWEST_MEMBERS: i64 = 8;

impl<'t> Translator<'t> {
    /// Pays for every member's turn, and gives the address of the [`Masks`] of those that the wide form has left.
    /// The words are those of [`Self::loop_body`].
    pub fn offer_to_wide_form(&mut self, query: &'t Query, words: &[Value]) -> Address {
        let (known, sieve) = (&self.ir[query.id], Sieve::of(self.code, query));
        let masks = self.stack_slot(size_of::<Masks>());
        let masks = self.on_stack(masks);
        let [block_variable, total, fullest] = [(); 3].map(|()| self.b.declare_var(I64));
        let [each_block, next_block, sifted, offered] = [(); 4].map(|()| self.label());
        let [nobody, everyone] = [0, -1].map(|bits| self.int(I64, bits));
        [(block_variable, words[1]), (total, nobody), (fullest, nobody)]
            .into_iter()
            .for_each(|(to, n)| self.b.def_var(to, n));

        self.open(each_block);
        let block = self.b.use_var(block_variable);
        let nth = self.b.ins().isub(block, words[1]);
        let (at, mask) = (self.indexed(masks, nth, 8), self.members(query, block, everyone));
        self.store(at, nobody);
        self.jump_if(mask, false, next_block);
        let mask = self.sift(&sieve, block, mask, next_block);
        self.store(at, mask);
        let (count, so_far, most) = (self.b.ins().popcnt(mask), self.b.use_var(total), self.b.use_var(fullest));
        let (so_far, most) = (self.b.ins().iadd(so_far, count), self.b.ins().umax(most, count));
        self.b.def_var(total, so_far);
        self.b.def_var(fullest, most);
        let is_position = |field| self.ir.position.is_some_and(|position| position.contains(&field));
        let moves =
            known.effects.iter().any(|(effect, _)| matches!(effect, Effect::Write(field, _) if is_position(field)));
        if moves && self.plan.searches {
            let first = self.b.ins().ishl_imm_u(block, 6);
            self.mark_moved(first);
        }
        self.resume(next_block);
        let following = self.b.ins().iadd_imm_u(block, 1);
        self.b.def_var(block_variable, following);
        let finished = self.compare(IntCC::UnsignedGreaterThanOrEqual, following, words[2]);
        self.branch(finished, sifted, each_block);
        self.close(each_block);

        self.resume(sifted);
        let (turns, most, weight) =
            (self.b.use_var(total), self.b.use_var(fullest), self.plan.turn_weight(self.ir, &sieve.rest, &query.body));
        let steps = self.b.ins().imul_imm_u(turns, weight);
        self.charge(steps, Some(known.span));
        let thin = self.compare_with(IntCC::SignedLessThan, most, FEWEST_MEMBERS);
        self.jump_if(thin, true, offered);
        self.notes.callees.push(Body::Loop { id: query.id, form: form_for(SimdLevel::default()) }.number(self.ir));
        let id = self.int(I64, query.id.0 as i64);
        self.call_rust(sweep as *const (), &[id, words[0], masks.pointer, words[1], words[2]]);
        self.resume(offered);
        masks
    }
}
