//! Native code: through Cranelift, but for the wide forms of loops.
//!
//! A *body* is a function, or a query loop that can run on threads. Bodies call each other through a table, whose
//! entries start as a stub that generates the body. So a game starts before most of its code exists.
//!
//! Most code is first generated as a quick *draft*. Once a game has done some work, another thread replaces
//! the drafts with optimised code. Both take the same steps, so nothing but speed depends on which is running.

mod arithmetic;
mod calls;
mod conditions;
mod crowds;
mod entities;
mod expressions;
mod failures;
mod filters;
mod flow;
mod host;
mod locals;
mod memory;
mod objects;
mod places;
mod plan;
mod problems;
mod queries;
mod statements;
mod support;
mod translator;
mod turns;
mod wide;

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use ludic_compiler::ir::{self, FunctionId, LoopId, Role, Signature};
use ludic_compiler::{Sources, with_stack};

use crate::fault::{Outcome, fail};
use crate::limits::MAX_FRAME_BYTES;
use crate::sim::Context;
use crate::world::Shape;
use plan::Plan;
use translator::Notes;
use wide::FORMS;
pub use wide::form_for;

/// A body takes the context and this many words directly, and any more through the context.
pub const REGISTER_ARGS: usize = 5;

/// The two forms of a body.
const OPTIMISED: usize = 0;
const DRAFT: usize = 1;

type Entry = unsafe extern "C" fn(*mut Context, u64, u64, u64, u64, u64) -> u64;

#[derive(Clone, Copy)]
pub enum Body {
    Function(FunctionId),
    /// Form 0 is one chunk of an independent loop. It hands its dense blocks to a wide form, which takes 8 or 16
    /// entities at a time.
    Loop {
        id: LoopId,
        form: usize,
    },
}

type Generated = OnceLock<Result<Notes, String>>;

pub struct Code {
    shape: Arc<Shape>,
    plan: Plan,
    isa: OwnedTargetIsa,
    draft_isa: OwnedTargetIsa,
    /// The address of each body: the functions, then the loops.
    table: Box<[AtomicUsize]>,
    /// For each body, its optimised form and its draft.
    bodies: Box<[[Generated; 2]]>,
    /// For each function, whether a draft will do at first.
    drafts: Vec<bool>,
    module: Mutex<ManuallyDrop<JITModule>>,
    warming: AtomicBool,
}

impl Code {
    pub fn new(shape: Arc<Shape>, sources: &Sources, optimise: bool) -> Self {
        let isa = native_isa(optimise);
        let count = shape.ir.functions.len() + FORMS * shape.ir.loops.len();
        Self {
            plan: Plan::of(&shape.ir, optimise),
            module: Mutex::new(ManuallyDrop::new(JITModule::new(JITBuilder::with_isa(
                isa.clone(),
                default_libcall_names(),
            )))),
            table: (0..count).map(|_| AtomicUsize::new(stub())).collect(),
            bodies: (0..count).map(|_| Default::default()).collect(),
            drafts: shape.ir.functions.iter().map(|function| plan::starts_as_draft(function, sources)).collect(),
            warming: AtomicBool::new(false),
            shape,
            draft_isa: native_isa(false),
            isa,
        }
    }

    /// The code of a body, generated now if need be.
    #[inline]
    pub fn entry(&self, body: usize) -> Outcome<Entry> {
        if self.table[body].load(Ordering::Acquire) == stub() {
            self.generate_first(body)?;
        }
        // SAFETY: the table now holds the body's finished code, and every body has this signature.
        Ok(unsafe { std::mem::transmute::<usize, Entry>(self.table[body].load(Ordering::Acquire)) })
    }

    /// The functions of this signature that the program uses as values.
    pub fn values(&self, signature: &Signature) -> impl Iterator<Item = FunctionId> {
        self.plan.values.get(signature).into_iter().flatten().copied().map(FunctionId)
    }

    /// Whether optimising has begun.
    pub fn is_warming(&self) -> bool {
        self.warming.load(Ordering::Relaxed)
    }

    /// True for the first caller only.
    pub fn claim_warm_up(&self) -> bool {
        !self.is_warming() && !self.warming.swap(true, Ordering::Relaxed)
    }

    /// Optimises what has run, and then everything else that the schedule can reach, while `wanted` holds.
    pub fn warm_up(&self, wanted: impl Fn() -> bool) {
        let mut waiting: VecDeque<_> = self.shape.ir.schedule.iter().map(|item| item.function.0).collect();
        let mut seen = vec![false; self.table.len()];
        while wanted() {
            let running = waiting.iter().position(|&body| self.table[body].load(Ordering::Relaxed) != stub());
            let Some(body) = waiting.remove(running.unwrap_or(0)) else { break };
            let callees = self.notes(body, OPTIMISED).into_iter().flat_map(|notes| &notes.callees);
            waiting.extend(callees.filter(|&&callee| !std::mem::replace(&mut seen[callee], true)));
        }
    }

    #[cold]
    fn generate_first(&self, body: usize) -> Outcome {
        let will_do = match Body::numbered(&self.shape.ir, body) {
            Body::Function(id) => self.drafts[id.0],
            Body::Loop { form, .. } => form == 0,
        };
        if will_do && self.notes(body, DRAFT).is_ok() { Ok(()) } else { self.notes(body, OPTIMISED).map(drop) }
    }

    fn notes(&self, body: usize, form: usize) -> Outcome<&Notes> {
        match self.bodies[body][form].get_or_init(|| self.generate(body, form)) {
            Ok(notes) => Ok(notes),
            Err(cause) => fail!("`{}` cannot be compiled: {cause}", self.name(body)),
        }
    }

    fn generate(&self, body: usize, form: usize) -> Result<Notes, String> {
        // A script's stack always looks full to `with_stack`, so without this each statement would map one of its own.
        let (bytes, notes) = with_stack(|| match Body::numbered(&self.shape.ir, body) {
            Body::Loop { id, form: lanes @ 1.. } => Ok((wide::generate(self, id, lanes), Notes::default())),
            _ => self.compile(body, form),
        })?;
        let mut module = self.module.lock().expect("nothing panics under this lock");
        let mut define = || -> Result<_, Box<cranelift_module::ModuleError>> {
            let id = module.declare_anonymous_function(&translator::signature(self, REGISTER_ARGS))?;
            module.define_function_bytes(id, 64, &bytes, &[])?;
            module.finalize_definitions()?;
            Ok(module.get_finalized_function(id))
        };
        let address = define().map_err(|error| error.to_string())?;
        support::tell_profiler(address, bytes.len(), || self.name(body));
        // The lock is still held, so a draft cannot replace optimised code.
        if form == OPTIMISED || self.table[body].load(Ordering::Acquire) == stub() {
            self.table[body].store(address as usize, Ordering::Release);
        }
        Ok(notes)
    }

    fn compile(&self, body: usize, form: usize) -> Result<(Vec<u8>, Notes), String> {
        let (function, notes) = translator::translate(self, body, form);
        let mut compilation = cranelift_codegen::Context::for_function(function);
        let compiled = compilation
            .compile(&**(if form == DRAFT { &self.draft_isa } else { &self.isa }), &mut ControlPlane::default())
            .map_err(|error| format!("{:?}", error.inner))?;
        if compiled.buffer.frame_layout().is_some_and(|frame| frame.frame_to_fp_offset > MAX_FRAME_BYTES) {
            return Err("it has too many values in use at once; split it up".into());
        }
        Ok((compiled.code_buffer().to_vec(), notes))
    }

    fn name(&self, body: usize) -> String {
        let ir = &self.shape.ir;
        match Body::numbered(ir, body) {
            Body::Loop { id, form: 0 } => format!("{} (loop {})", ir[ir[id].function].name, id.0),
            Body::Loop { id, .. } => format!("{} (loop {}, wide)", ir[ir[id].function].name, id.0),
            Body::Function(id) if matches!(ir[id].role, Role::Emitter(_)) => format!("emit {}", ir[id].name),
            Body::Function(id) => ir[id].name.clone(),
        }
    }
}

impl Body {
    /// Its place in the table.
    pub fn number(self, program: &ir::Program) -> usize {
        match self {
            Body::Function(id) => id.0,
            Body::Loop { id, form } => program.functions.len() + FORMS * id.0 + form,
        }
    }

    fn numbered(program: &ir::Program, number: usize) -> Self {
        match number.checked_sub(program.functions.len()) {
            Some(index) => Body::Loop { id: LoopId(index / FORMS), form: index % FORMS },
            None => Body::Function(FunctionId(number)),
        }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        let module = self.module.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        // SAFETY: every `Sim` holds its program, so none of this code is running. A plain drop would leak it.
        unsafe { ManuallyDrop::take(module).free_memory() }
    }
}

fn native_isa(optimise: bool) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    let [level, allocator] = if optimise { ["speed", "backtracking"] } else { ["none", "single_pass"] };
    let chosen = [
        ("opt_level", level),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", verify),
        ("unwind_info", "false"),
    ];
    chosen.into_iter().for_each(|(name, value)| flags.set(name, value).expect("Cranelift has this setting"));
    let native = cranelift_native::builder().expect("Cranelift supports this processor");
    native.finish(settings::Flags::new(flags)).expect("the settings suit this processor")
}

fn stub() -> usize {
    // Rust promises no single address for a function, but a static has only one value.
    static STUB: extern "C" fn(&mut Context, u64, u64, u64, u64, u64) -> u64 = generate_and_call;
    *std::hint::black_box(&STUB) as usize
}

extern "C" fn generate_and_call(context: &mut Context, a: u64, b: u64, c: u64, d: u64, e: u64) -> u64 {
    match context.code().entry(context.callee as usize) {
        // SAFETY: the caller meant these arguments for this body.
        Ok(entry) => unsafe { entry(context, a, b, c, d, e) },
        Err(fault) => context.report(Err(fault)),
    }
}
