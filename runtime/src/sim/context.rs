//! What one thread needs to run script code. Every generated function and builtin gets a pointer to it.

use std::ptr::NonNull;

use super::Machine;
use crate::builtins::lanes::LaneCall;
use crate::codegen::{Code, REGISTER_ARGS, form_for};
use crate::fault::{Fault, Outcome};
use crate::limits::STEP_BUDGET;
use crate::world::World;

#[repr(C)]
pub struct Context {
    /// The start of the world's memory.
    pub base: *mut u8,
    /// What is left of the frame's step budget.
    pub fuel: i64,
    /// The arguments of the call being made, past those that go in registers.
    pub extra_args: *const u64,
    /// Not zero while `fault` is on its way up. Generated code checks it after each call.
    pub halted: u32,
    /// The body being called, for when it has no code yet.
    pub callee: u32,
    pub call_depth: u32,
    pub event_depth: u32,
    /// Which form of independent loops suits the instruction set.
    pub wide_form: usize,
    pub fault: Option<Fault>,
    /// Whether other threads are running on the same world.
    pub shared: bool,
    /// A stack of the entities that `for` loops over searches have yet to visit.
    pub gathered: Vec<u32>,
    pub scratch_text: String,
    pub lanes: LaneCall,
    machine: NonNull<Machine>,
    owns_machine: bool,
}

// SAFETY: the pointers lead into the machine, which is `Send`. Contexts that share one only read it.
unsafe impl Send for Context {}

pub const OVER_BUDGET: &str = "this frame ran past its step budget; is a loop not ending?";

impl Context {
    pub fn owning(machine: Machine) -> Self {
        let mut context = Self::over(NonNull::from(Box::leak(Box::new(machine))));
        context.owns_machine = true;
        context
    }

    /// A context for another thread, to be dropped before this one is used again.
    pub(super) fn fork(&self) -> Self {
        let mut fork = Self::over(self.machine);
        (fork.shared, fork.call_depth, fork.event_depth) = (true, self.call_depth, self.event_depth);
        fork
    }

    #[inline]
    pub fn machine(&self) -> &Machine {
        // SAFETY: the owning context outlives its forks, and nobody changes the machine while there are any.
        unsafe { self.machine.as_ref() }
    }

    #[inline]
    pub fn machine_mut(&mut self) -> &mut Machine {
        assert!(!self.shared, "a builtin that changes anything keeps its loop off threads");
        // SAFETY: there are no forks, so this context is the only way to the machine.
        unsafe { self.machine.as_mut() }
    }

    /// The machine, beside this thread's own scratch space.
    #[inline]
    pub fn split(&mut self) -> (&Machine, &mut Vec<u32>, &mut String) {
        // SAFETY: as in `machine`.
        (unsafe { self.machine.as_ref() }, &mut self.gathered, &mut self.scratch_text)
    }

    #[inline]
    pub fn world(&self) -> &World {
        &self.machine().world
    }

    #[inline]
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.machine_mut().world
    }

    pub fn code(&self) -> &Code {
        &self.machine().program.0.code
    }

    /// Counts a builtin's work. `steps` must follow from its inputs alone, never from a cache.
    #[inline]
    pub fn charge(&mut self, steps: usize) -> Outcome {
        self.fuel = self.fuel.saturating_sub_unsigned(steps as u64);
        if self.fuel < 0 { Err(OVER_BUDGET.into()) } else { Ok(()) }
    }

    /// Calls a body with arguments of the types that it takes.
    pub fn call(&mut self, body: usize, args: &[u64]) -> Outcome<u64> {
        let (first, rest) = args.split_at(args.len().min(REGISTER_ARGS));
        let [a, b, c, d, e] = std::array::from_fn(|index| first.get(index).copied().unwrap_or(0));
        let entry = self.code().entry(body)?;
        self.extra_args = rest.as_ptr();
        // SAFETY: the code was generated for this machine's layout, and checks everything that it touches.
        let result = unsafe { entry(self, a, b, c, d, e) };
        self.halted = 0;
        self.fault.take().map_or(Ok(result), Err)
    }

    /// Turns a builtin's outcome into what generated code expects.
    #[inline]
    pub fn report(&mut self, outcome: Outcome<u64>) -> u64 {
        outcome.unwrap_or_else(|fault| {
            (self.fault, self.halted) = (Some(fault), 1);
            0
        })
    }

    /// Forgets whatever a run that was cut short left behind.
    pub(super) fn reset(&mut self) {
        (self.call_depth, self.event_depth) = (0, 0);
        self.gathered.clear();
        let machine = self.machine_mut();
        (machine.in_script, machine.in_system) = (false, false);
        machine.roots.clear();
        machine.tracer.arguments.clear();
        machine.tracer.events.clear();
        machine.crowds.release(0);
        self.renew_budget();
    }

    pub(super) fn renew_budget(&mut self) {
        self.fuel = STEP_BUDGET;
        self.world_mut().heap.renew_allowance();
    }

    fn over(machine: NonNull<Machine>) -> Self {
        // SAFETY: both callers pass a live machine.
        let Machine { world, simd, .. } = unsafe { machine.as_ref() };
        Self {
            base: world.memory.start(),
            fuel: STEP_BUDGET,
            extra_args: std::ptr::null(),
            halted: 0,
            callee: 0,
            call_depth: 0,
            event_depth: 0,
            wide_form: form_for(*simd),
            fault: None,
            shared: false,
            gathered: Vec::new(),
            scratch_text: String::new(),
            lanes: LaneCall::default(),
            machine,
            owns_machine: false,
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.owns_machine {
            // SAFETY: `owning` made this box, and only this context frees it.
            drop(unsafe { Box::from_raw(self.machine.as_ptr()) });
        }
    }
}
