//! Turns one body into Cranelift's IR. The other modules here each add one kind of code to [`Translator`].

use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{
    self as clif, AbiParam, InstBuilder, InstructionData, Opcode, UserFuncName, Value, ValueDef,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use ludic_compiler::ir::{self, FunctionId, Role, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::{Counted, Frame};
use super::failures::{Exit, Failed, Sites};
use super::flow::{Facts, LabelData, Loop};
use super::locals::Roots;
use super::memory::Area;
use super::plan::Plan;
use super::{Body, Code, DRAFT, REGISTER_ARGS};
use crate::world::Layout;

/// A script's value: one Cranelift value, or two for a pair. `void` is a zero.
pub type Val = SmallVec<[Value; 2]>;

/// What outlives the translation of a body.
#[derive(Default)]
pub struct Notes {
    pub sites: Sites,
    /// The bodies that it may call.
    pub callees: Vec<usize>,
    /// The operand types of each `Op::Join`. The code holds their addresses.
    pub joins: Vec<Box<[Type]>>,
}

pub struct Translator<'t> {
    pub code: &'t Code,
    pub ir: &'t ir::Program,
    pub layout: &'t Layout,
    pub plan: &'t Plan,
    pub b: FunctionBuilder<'t>,
    pub notes: Notes,
    pub context: Value,
    pub base: Value,
    /// What is left of the step budget. It goes back to the context for each call, and at the end.
    pub fuel: Variable,
    pub counted: Vec<Counted>,
    /// The function being translated, and those being inlined into it.
    pub frames: Vec<Frame<'t>>,
    pub loops: Vec<Loop>,
    pub labels: Vec<LabelData>,
    /// What is known to hold here. `None` where control never arrives.
    pub facts: Option<Facts>,
    pub failed: Vec<Failed>,
    pub exits: Vec<Exit>,
    /// The index of the exit that reports the current `self()`.
    pub exit: usize,
    pub roots: Option<Roots>,
    /// The slots of the handles that query loops have produced.
    pub slots: FxHashMap<Value, Value>,
    pub areas: FxHashMap<Area, clif::MemFlagsData>,
    pub signatures: FxHashMap<usize, clif::SigRef>,
    /// By their length in words. Sharing them keeps the stack frame of a long function small.
    pub spills: FxHashMap<usize, clif::StackSlot>,
    /// Whether no entity comes or goes while this body runs.
    pub settled: bool,
    /// Whether this code only runs on the way to an error.
    pub cold: bool,
    /// How many more nodes may be inlined.
    pub room: usize,
}

pub fn translate(code: &Code, body: usize, form: usize) -> (clif::Function, Notes) {
    let ir = &code.shape.ir;
    let kind = Body::numbered(ir, body);
    let (params, settled) = match kind {
        Body::Function(id) => (ir[id].params, !ir[id].effects.restructures()),
        Body::Loop { .. } => (3, true),
    };
    let signature = signature(code, params.min(REGISTER_ARGS));
    let mut function = clif::Function::with_name_signature(UserFuncName::default(), signature);
    let mut scratch = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut function, &mut scratch);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    b.seal_block(entry);
    let mut words = b.block_params(entry).to_vec();
    let context = words.remove(0);
    let mut translator = Translator {
        code,
        ir,
        layout: &code.shape.layout,
        plan: &code.plan,
        fuel: b.declare_var(I64),
        counted: Vec::new(),
        b,
        notes: Notes::default(),
        context,
        base: context,
        frames: Vec::new(),
        loops: Vec::new(),
        labels: Vec::new(),
        facts: Some(Facts::new()),
        exits: vec![Exit::default()],
        exit: 0,
        failed: Vec::new(),
        roots: None,
        slots: FxHashMap::default(),
        areas: FxHashMap::default(),
        signatures: FxHashMap::default(),
        spills: FxHashMap::default(),
        settled,
        cold: false,
        room: if form == DRAFT { 0 } else { 3000 },
    };
    translator.load_base();
    translator.load_fuel();
    let result = match kind {
        Body::Loop { id, .. } => translator.loop_body(id, &words),
        Body::Function(id) => translator.function_body(id, words),
    };
    translator.store_fuel();
    translator.b.ins().return_(&[result]);
    translator.finish_exits(2 * body + form);
    let Translator { mut b, notes, .. } = translator;
    b.seal_all_blocks();
    b.finalize(code.isa.frontend_config());
    (function, notes)
}

/// The context and `words` words in, one word out.
pub fn signature(code: &Code, words: usize) -> clif::Signature {
    let mut signature = clif::Signature::new(code.isa.default_call_conv());
    signature.params = vec![AbiParam::new(I64); 1 + words];
    signature.returns.push(AbiParam::new(I64));
    signature
}

/// The machine type of a value, or of each lane of a pair.
pub fn machine_type(ty: &Type) -> clif::Type {
    match ty {
        Type::Bool => I8,
        Type::Long | Type::Crowd => I64,
        _ => I32,
    }
}

pub fn lanes(ty: &Type) -> usize {
    if ty.lane().is_some() { 2 } else { 1 }
}

pub fn one(value: Value) -> Val {
    smallvec::smallvec![value]
}

impl<'t> Translator<'t> {
    fn function_body(&mut self, id: FunctionId, mut words: Vec<Value>) -> Value {
        let function = &self.ir[id];
        words.extend(self.extra_args(function.params.saturating_sub(REGISTER_ARGS)));
        let args = function.locals.iter().zip(words).map(|(param, word)| self.unpack(word, &param.ty)).collect();
        self.enter_roots(function);
        let result = match function.role {
            Role::Native { .. } => {
                self.push_frame(id, function.span);
                self.call_native(id, args, function.span)
            }
            Role::Extern { .. } => self.ask_host(id, args),
            _ => self.inline(id, args, function.span, None),
        };
        self.leave_roots();
        self.pack(&result)
    }

    pub fn int(&mut self, ty: clif::Type, value: i64) -> Value {
        self.b.ins().iconst(ty, value & (u64::MAX >> (64 - ty.bits())) as i64)
    }

    pub fn literal(&mut self, ty: &Type, bits: i64) -> Val {
        (0..lanes(ty)).map(|lane| self.int(machine_type(ty), bits >> (32 * lane))).collect()
    }

    pub fn type_of(&self, value: Value) -> clif::Type {
        self.b.func.dfg.value_type(value)
    }

    /// The number that `value` always is, sign-extended.
    pub fn constant(&self, value: Value) -> Option<i64> {
        let ValueDef::Result(inst, _) = self.b.func.dfg.value_def(value) else { return None };
        let InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } = self.b.func.dfg.insts[inst] else {
            return None;
        };
        let spare = 64 - self.type_of(value).bits();
        Some(imm.bits() << spare >> spare)
    }

    /// Widens, with or without the sign, or cuts.
    pub fn resize(&mut self, value: Value, to: clif::Type, signed: bool) -> Value {
        let from = self.type_of(value);
        match self.constant(value) {
            _ if from == to => value,
            Some(known) if signed || known >= 0 => self.int(to, known),
            _ if to.bits() < from.bits() => self.b.ins().ireduce(to, value),
            _ if signed => self.b.ins().sextend(to, value),
            _ => self.b.ins().uextend(to, value),
        }
    }

    /// A value as the one word that crosses a call.
    pub fn pack(&mut self, value: &[Value]) -> Value {
        let low = self.resize(value[0], I64, false);
        let Some(&high) = value.get(1) else { return low };
        let high = self.resize(high, I64, false);
        let high = self.b.ins().ishl_imm_u(high, 32);
        self.b.ins().bor(low, high)
    }

    pub fn unpack(&mut self, word: Value, ty: &Type) -> Val {
        let mut value = one(self.resize(word, machine_type(ty), false));
        if lanes(ty) == 2 {
            let high = self.b.ins().ushr_imm_u(word, 32);
            value.push(self.resize(high, I32, false));
        }
        value
    }
}
