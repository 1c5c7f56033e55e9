//! Calls: inlined, through the table of bodies, or to Rust.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::Span;
use ludic_compiler::ir::{Expr, Function, FunctionId, LocalId, Role, Stmt, Type};

use super::REGISTER_ARGS;
use super::flow::{Fact, Label};
use super::locals::Local;
use super::memory::{Address, Area};
use super::plan::Profile;
use super::problems::Problem;
use super::translator::{Translator, Val, lanes, machine_type, signature};
use crate::builtins;
use crate::limits::{MAX_CALL_DEPTH, MAX_EVENT_DEPTH};
use crate::sim::Context;

pub struct Frame<'t> {
    pub id: FunctionId,
    pub function: &'t Function,
    pub profile: &'t Profile,
    pub locals: Vec<Local>,
    /// Its place among the sites' frames.
    pub index: usize,
    returns: Returns,
}

#[derive(Clone, Copy)]
enum Returns {
    /// Only at its last statement.
    Last,
    To(Label),
    /// The result is a condition, and these are where true and false lead.
    Branching([Label; 2]),
}

/// A count of calls under way: its place in the context, its limit, and what passing that is.
type Depth = (usize, u32, Problem);
const CALLS: Depth = (offset_of!(Context, call_depth), MAX_CALL_DEPTH, Problem::CallDepth);
const EVENTS: Depth = (offset_of!(Context, event_depth), MAX_EVENT_DEPTH, Problem::EventDepth);

/// A counted call that is being translated. The context learns of it only when code outside this body runs.
#[derive(Clone, Copy)]
pub struct Counted {
    offset: usize,
    /// The count when this body began.
    outside: Value,
    /// What this body has added to it.
    added: u32,
}

const DEEPEST_INLINING: usize = 24;
/// A recursive function is inlined into itself until it would pass about this many nodes.
const UNROLLED: usize = 320;

impl<'t> Translator<'t> {
    pub fn frame(&self) -> &Frame<'t> {
        self.frames.last().expect("code is always in a function")
    }

    pub fn frame_mut(&mut self) -> &mut Frame<'t> {
        self.frames.last_mut().expect("code is always in a function")
    }

    pub fn push_frame(&mut self, id: FunctionId, called_at: Span) {
        let (function, sites) = (&self.ir[id], &mut self.notes.sites.frames);
        sites.push((id, self.frames.last().map(|caller| (called_at, caller.index))));
        let (profile, locals) = (self.plan.profile(self.ir, id), vec![Local::Unset; function.locals.len()]);
        self.frames.push(Frame { id, function, profile, locals, index: sites.len() - 1, returns: Returns::Last });
    }

    pub fn call(&mut self, id: FunctionId, args: &'t [Expr], span: Span) -> Val {
        let (function, args) = (&self.ir[id], self.operands(args));
        let depth = match function.role {
            Role::Native { .. } => return self.call_native(id, args, span),
            Role::Emitter(_) => Some(EVENTS),
            _ => function.recursive.then_some(CALLS),
        };
        let for_host =
            if let Role::Emitter(event) = function.role { self.ir[event].for_host.then_some(event) } else { None };
        if let Some(event) = for_host.filter(|&event| !self.ir[event].cancellable) {
            let unvetoed = self.literal(&Type::Bool, 0);
            self.hand_over(event, &args, &unvetoed, span);
        }
        let fields = for_host.filter(|&event| self.ir[event].cancellable).map(|event| (event, args.clone()));
        let result = self.counted(depth, span, |this| {
            if this.inlines(id) {
                return this.inline(id, args, span, None);
            }
            this.notes.callees.push(id.0);
            let body = this.int(I64, id.0 as i64);
            let word = this.call_body(body, &args, span);
            this.after_call(word, &function.result, function.effects.restructures())
        });
        fields.into_iter().for_each(|(event, fields)| self.hand_over(event, &fields, &result, span));
        result
    }

    /// Inlines a call whose result only picks between two labels. False when it cannot be inlined.
    pub fn call_branching(&mut self, id: FunctionId, args: &'t [Expr], span: Span, targets: [Label; 2]) -> bool {
        let function = &self.ir[id];
        let plain = matches!(function.role, Role::Written | Role::Generated) && !function.recursive && self.inlines(id);
        if plain {
            let args = self.operands(args);
            self.inline(id, args, span, Some(targets));
        }
        plain
    }

    pub fn call_value(&mut self, operands: &'t [Expr], call: &Expr) -> Val {
        let mut args = self.operands(operands);
        let value = args.remove(0)[0];
        self.check_not_null(value, Problem::NullFunction, operands[0].span);
        if let Type::Function(signature) = &operands[0].ty {
            self.notes.callees.extend(self.plan.values.get(&**signature).into_iter().flatten());
        }
        let caller = self.frame().function;
        self.counted(caller.recursive.then_some(CALLS), call.span, |this| {
            let body = this.b.ins().iadd_imm_s(value, -1);
            let word = this.call_body(body, &args, call.span);
            this.after_call(word, &call.ty, caller.effects.restructures())
        })
    }

    pub fn call_native(&mut self, id: FunctionId, args: Vec<Val>, span: Span) -> Val {
        let function = &self.ir[id];
        let address = builtins::address(&function.name).expect("the prelude declares only builtins that exist");
        let words: Vec<_> = args.iter().map(|arg| self.pack(arg)).collect();
        let word = self.call_rust(address as *const (), &words);
        self.pass_on_failure(Problem::InCallee, span);
        self.after_call(word, &function.result, function.effects.restructures())
    }

    /// Calls an `extern "C"` function that takes the context and `words`, and returns a word.
    pub fn call_rust(&mut self, address: *const (), words: &[Value]) -> Value {
        let address = self.int(I64, address as i64);
        self.call_address(address, words)
    }

    /// Translates a function's statements in place. With `targets`, it ends by branching on its result.
    pub fn inline(&mut self, id: FunctionId, args: Vec<Val>, called_at: Span, targets: Option<[Label; 2]>) -> Val {
        let (function, exit) = (&self.ir[id], self.exit);
        self.push_frame(id, called_at);
        let profile = self.frame().profile;
        self.room = self.room.saturating_sub(profile.size);
        args.into_iter().enumerate().for_each(|(param, arg)| self.bind(LocalId(param), arg));
        if self.plan.pays_on_entry(self.ir, id) {
            self.charge_steps(self.plan.entry_weight(self.ir, id), Some(function.span));
        }
        let (body, last) = match function.body.split_last() {
            Some((Stmt::Return(value, _), body)) if profile.returns == 1 && targets.is_none() => (body, value.as_ref()),
            _ => (function.body.as_slice(), None),
        };
        if body.len() == function.body.len() && profile.returns > 0 {
            let mut label = || Returns::To(self.label_with(machine_type(&function.result), lanes(&function.result)));
            self.frame_mut().returns = targets.map_or_else(&mut label, Returns::Branching);
        }
        body.iter().for_each(|stmt| self.stmt(stmt));
        let mut result = self.result_or_zero(last);
        if let Returns::To(label) = self.frame().returns {
            self.jump(label, &result);
            result = self.resume(label);
            result.truncate(lanes(&function.result));
        }
        self.frames.pop();
        self.exit = exit;
        result
    }

    pub fn return_from_function(&mut self, value: Option<&'t Expr>) {
        match (self.frame().returns, value) {
            (Returns::Branching([yes, no]), Some(value)) => self.condition(value, yes, no),
            (Returns::To(label), _) => {
                let value = self.result_or_zero(value);
                self.jump(label, &value);
            }
            _ => unreachable!("`inline` gives every return somewhere to go"),
        }
    }

    /// The arguments that did not fit in registers.
    pub fn extra_args(&mut self, count: usize) -> Vec<Value> {
        let array = (count > 0).then(|| self.load_context(I64, offset_of!(Context, extra_args)));
        (0..count).filter_map(|index| Some(self.load_word(array?, index))).collect()
    }

    fn result_or_zero(&mut self, value: Option<&'t Expr>) -> Val {
        match value {
            Some(value) => self.expr(value),
            None => self.literal(&self.frame().function.result, 0),
        }
    }

    fn inlines(&self, id: FunctionId) -> bool {
        let times_open = self.frames.iter().filter(|frame| frame.id == id).count();
        let hot = !self.loops.is_empty();
        !self.cold
            && (times_open < 2 || self.plan.profile(self.ir, id).size << times_open <= UNROLLED)
            && self.frames.len() < DEEPEST_INLINING
            && self.plan.should_inline(self.ir, id, hot, self.room)
    }

    fn counted(&mut self, depth: Option<Depth>, span: Span, call: impl FnOnce(&mut Self) -> Val) -> Val {
        let Some((offset, limit, problem)) = depth else { return call(self) };
        let around = self.counted.iter().rfind(|counted| counted.offset == offset).copied();
        let Counted { outside, added, .. } =
            around.unwrap_or_else(|| Counted { offset, outside: self.load_context(I32, offset), added: 0 });
        let most = limit.saturating_sub(added);
        if !self.knows(Fact::Below(outside, most)) {
            let full = self.compare_with(IntCC::UnsignedGreaterThanOrEqual, outside, most.into());
            self.fail_if(full, problem, span, &[]);
            self.learn(Fact::Below(outside, most));
        }
        self.counted.push(Counted { offset, outside, added: added + 1 });
        let result = call(self);
        self.counted.pop();
        if around.is_none() {
            self.store_context(offset, outside);
        }
        result
    }

    pub fn call_body(&mut self, body: Value, args: &[Val], span: Span) -> Value {
        let (first, rest) = args.split_at(args.len().min(REGISTER_ARGS));
        if !rest.is_empty() {
            let array = self.spill(rest);
            self.store_context(offset_of!(Context, extra_args), array);
        }
        let number = self.resize(body, I32, false);
        self.store_context(offset_of!(Context, callee), number);
        let table = self.int(I64, self.code.table.as_ptr() as i64);
        let entry = self.indexed(Address { pointer: table, offset: 0, area: Area::Other }, body, 8);
        let address = self.load(I64, entry);
        let words: Vec<_> = first.iter().map(|arg| self.pack(arg)).collect();
        let word = self.call_address(address, &words);
        self.pass_on_failure(Problem::InCallee, span);
        word
    }

    /// The callee finds the fuel and the depths in the context.
    fn call_address(&mut self, address: Value, words: &[Value]) -> Value {
        for (offset, ..) in [CALLS, EVENTS] {
            if let Some(counted) = self.counted.iter().rfind(|counted| counted.offset == offset) {
                let inside = self.b.ins().iadd_imm_u(counted.outside, i64::from(counted.added));
                self.store_context(offset, inside);
            }
        }
        self.store_fuel();
        let word = self.bare_call(address, words);
        self.load_fuel();
        word
    }

    pub fn bare_call(&mut self, address: Value, words: &[Value]) -> Value {
        let signature = *self
            .signatures
            .entry(words.len())
            .or_insert_with(|| self.b.import_signature(signature(self.code, words.len())));
        let call = self.b.ins().call_indirect(signature, address, &[&[self.context], words].concat());
        self.b.inst_results(call)[0]
    }

    fn after_call(&mut self, word: Value, result: &Type, restructures: bool) -> Val {
        if restructures {
            self.forget_entities();
        }
        self.unpack(word, result)
    }
}
