//! Checks. A failed one jumps to a shared exit with the number of its site, and the runtime works out the rest.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use ludic_compiler::Span;
use ludic_compiler::ir::FunctionId;

use super::flow::block_args;
use super::problems::Problem;
use super::translator::{Translator, Val};
use crate::fault::Fault;
use crate::sim::Context;

#[derive(Default)]
pub struct Sites {
    /// The problem, the place, and the index of the frame that it is in.
    checks: Vec<(Problem, Span, usize)>,
    /// The function, and for an inlined one the place of the call and the frame that made it.
    pub frames: Vec<(FunctionId, Option<(Span, usize)>)>,
}

/// Where the checks go that share one `self()`.
#[derive(Default)]
pub struct Exit {
    entity: Option<Value>,
    /// By how many numbers come with the site's.
    blocks: [Option<Block>; 3],
}

/// Where one check goes first. A block of its own keeps its site's number off the path that passes.
pub struct Failed {
    block: Block,
    site: usize,
    exit: Block,
    numbers: Val,
}

impl Translator<'_> {
    /// Errors name `entity` from here on.
    pub fn blame(&mut self, entity: Value) {
        if self.exits[self.exit].entity != Some(entity) {
            self.exit = self.exits.len();
            self.exits.push(Exit { entity: Some(entity), ..Exit::default() });
        }
    }

    pub fn fail(&mut self, problem: Problem, span: Span, numbers: &[Value]) {
        let always = self.int(I32, 1);
        self.fail_if(always, problem, span, numbers);
    }

    pub fn fail_if(&mut self, condition: Value, problem: Problem, span: Span, numbers: &[Value]) {
        let known = self.constant(condition);
        if known == Some(0) || !self.reachable() {
            return;
        }
        let (site, frame) = (self.notes.sites.checks.len(), self.frame().index);
        self.notes.sites.checks.push((problem, span, frame));
        let failed = self.cold_block(0);
        let exit = self.exit_block(numbers.len());
        self.failed.push(Failed { block: failed, site, exit, numbers: numbers.into() });
        if known.is_some() {
            self.b.ins().jump(failed, &[]);
            return self.dead_end();
        }
        let passed = self.b.create_block();
        self.b.ins().brif(condition, failed, &[], passed, &[]);
        self.b.switch_to_block(passed);
        self.b.seal_block(passed);
        if self.cold {
            self.b.set_cold_block(passed);
        }
    }

    /// Follows a call.
    pub fn pass_on_failure(&mut self, problem: Problem, span: Span) {
        let halted = self.load_context(I32, offset_of!(Context, halted));
        self.fail_if(halted, problem, span, &[]);
    }

    /// Takes steps from the budget. With a place, running out is an error there; without, the next such check tells.
    pub fn charge(&mut self, steps: Value, checked_at: Option<Span>) {
        let fuel = self.b.use_var(self.fuel);
        let left = self.b.ins().isub(fuel, steps);
        self.b.def_var(self.fuel, left);
        if let Some(span) = checked_at {
            let spent = self.compare(IntCC::SignedLessThan, fuel, steps);
            self.fail_if(spent, Problem::Budget, span, &[]);
        }
    }

    pub fn charge_steps(&mut self, steps: i64, checked_at: Option<Span>) {
        let steps = self.int(I64, steps);
        self.charge(steps, checked_at);
    }

    pub fn load_fuel(&mut self) {
        let fuel = self.load_context(I64, offset_of!(Context, fuel));
        self.b.def_var(self.fuel, fuel);
    }

    pub fn store_fuel(&mut self) {
        let fuel = self.b.use_var(self.fuel);
        self.store_context(offset_of!(Context, fuel), fuel);
    }

    /// `body` is twice the body's number, plus its form.
    pub fn finish_exits(&mut self, body: usize) {
        for Failed { block, site, exit, numbers } in std::mem::take(&mut self.failed) {
            self.b.switch_to_block(block);
            let mut args = vec![self.int(I64, site as i64)];
            args.extend(numbers.into_iter().map(|number| self.for_report(number)));
            self.b.ins().jump(exit, &block_args(&args));
        }
        let exits = std::mem::take(&mut self.exits);
        if exits.iter().all(|exit| exit.blocks == [None; 3]) {
            return;
        }
        let report = self.cold_block(4);
        for (entity, block) in
            exits.iter().flat_map(|exit| exit.blocks.into_iter().flatten().map(|block| (exit.entity, block)))
        {
            self.b.switch_to_block(block);
            let mut args = self.b.block_params(block).to_vec();
            args.resize(3, self.int(I64, 0));
            let entity = entity.unwrap_or_else(|| self.int(I32, -1));
            args.push(self.for_report(entity));
            self.b.ins().jump(report, &block_args(&args));
        }
        self.b.switch_to_block(report);
        let mut words = self.b.block_params(report).to_vec();
        words.push(self.int(I64, body as i64));
        // Nothing reads the fuel after a failure.
        let record = self.int(I64, record_failure as *const () as i64);
        let nothing = self.bare_call(record, &words);
        self.b.ins().return_(&[nothing]);
    }

    /// A new value. If a shared exit took the old one, the register allocator would tie it to all the others that go
    /// there, and spill them together.
    fn for_report(&mut self, number: Value) -> Value {
        let number = self.resize(number, I32, true);
        self.resize(number, I64, true)
    }

    fn exit_block(&mut self, numbers: usize) -> Block {
        let block = self.exits[self.exit].blocks[numbers].unwrap_or_else(|| self.cold_block(1 + numbers));
        *self.exits[self.exit].blocks[numbers].insert(block)
    }

    fn cold_block(&mut self, params: usize) -> Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        (0..params).for_each(|_| _ = self.b.append_block_param(block, I64));
        block
    }
}

/// Starts a fault, or adds this body's frames to the one that is on its way up.
extern "C" fn record_failure(
    context: &mut Context,
    site: usize,
    first: i64,
    second: i64,
    entity: i64,
    body: usize,
) -> u64 {
    let passing = context.fault.take();
    let sites = &context.code().notes(body / 2, body % 2).expect("this body is running").sites;
    let (problem, span, frame) = sites.checks[site];
    let mut fault = passing.unwrap_or_else(|| Fault::from(problem.describe(context.world(), [first, second])));
    let callers = std::iter::successors(Some((span, frame)), |&(_, frame)| sites.frames[frame].1);
    let said_already = usize::from(problem == Problem::InLoop && !fault.0.stack.is_empty());
    fault.0.stack.extend(callers.skip(said_already).map(|(span, frame)| (sites.frames[frame].0, span)));
    fault.0.entity = fault.0.entity.or((entity >= 0).then_some(entity as i32));
    context.report(Err(fault))
}
