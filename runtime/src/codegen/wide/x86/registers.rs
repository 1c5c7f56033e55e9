//! Which vector register or stack slot holds each value. When registers run out, the value that is needed last leaves.

use iced_x86::{MemoryOperand, Register};

use super::super::tape::{Id, Step};
use super::Emitter;
use super::assembler::{Blank, asm};
use super::opcodes::{LOAD, STORE};

pub struct Registers {
    holders: Vec<Option<Id>>,
    /// For each value, the steps that have yet to use it, last first.
    uses: Vec<Vec<usize>>,
    /// A value's stack slot, and the step at which it was put there. Another value has the slot once this one is dead.
    spills: Vec<Option<(usize, usize)>>,
    free_slots: Vec<usize>,
    pub slots: usize,
}

/// A `Skip`: its step, its jump, and what the registers held then.
pub struct Skipped {
    step: usize,
    jump: Blank,
    holders: Vec<Option<Id>>,
}

/// The way round a region. It leaves the values from before where the region would have left them.
pub struct Bypass {
    jump: Blank,
    stores: Vec<(usize, Register)>,
    loads: Vec<(Register, Id)>,
    end: usize,
}

/// An operand that an instruction can take from either.
#[derive(Clone, Copy)]
pub enum Source {
    Register(Register),
    Memory(MemoryOperand),
}

impl Registers {
    pub fn new(steps: &[Step], count: usize) -> Self {
        let mut uses = vec![Vec::new(); steps.len()];
        for (index, step) in steps.iter().enumerate().rev() {
            step.operands().for_each(|operand| uses[operand.0].push(index));
        }
        Self { holders: vec![None; count], uses, spills: vec![None; steps.len()], free_slots: Vec::new(), slots: 0 }
    }

    fn number_of(&self, id: Id) -> Option<usize> {
        self.holders.iter().position(|&holder| holder == Some(id))
    }
}

impl Emitter<'_> {
    pub fn is_loaded(&self, id: Id) -> bool {
        self.registers.number_of(id).is_some()
    }

    /// Whether no later step uses it.
    pub fn ends_here(&self, id: Id) -> bool {
        self.registers.uses[id.0][0] == self.step
    }

    /// Gives the current step's value the register of an operand that ends here.
    pub fn inherit(&mut self, id: Id) {
        let number = self.registers.number_of(id).expect("the operand is loaded");
        self.registers.holders[number] = Some(Id(self.step));
    }

    pub fn register(&mut self, id: Id) -> Register {
        match self.registers.number_of(id) {
            Some(number) => self.vector(number),
            None => {
                let register = self.claim(id);
                self.reload(register, id);
                register
            }
        }
    }

    /// Ask for it last, since its address may rest on a scratch register.
    pub fn source(&mut self, id: Id) -> Source {
        let spare = self.registers.holders.iter().filter(|holder| holder.is_none()).count();
        if self.is_loaded(id) || (self.registers.uses[id.0].len() > 1 && spare > 2) {
            Source::Register(self.register(id))
        } else {
            Source::Memory(self.memory_of(id))
        }
    }

    /// A register for `id`. The operands of the current step are needed soonest, so they stay.
    pub fn claim(&mut self, id: Id) -> Register {
        let Registers { holders, uses, .. } = &self.registers;
        let wait = |number: &usize| match holders[*number] {
            None => usize::MAX,
            Some(held) if held.0 == self.step => 0,
            // A value that is in memory too costs less to put out, so it counts as twice as far off.
            Some(held) => (uses[held.0].last().unwrap_or(&self.step) - self.step) << usize::from(self.is_stored(held)),
        };
        let number = (0..holders.len()).rev().max_by_key(wait).expect("there are registers");
        self.vacate(number);
        self.registers.holders[number] = Some(id);
        self.vector(number)
    }

    /// Before a call, which keeps no vector register.
    pub fn vacate_all(&mut self) {
        (0..self.registers.holders.len()).for_each(|number| self.vacate(number));
    }

    /// Frees what only the current step still needed. It is called once for each step.
    pub fn release_operands(&mut self) {
        let registers = &mut self.registers;
        for operand in self.steps[self.step].operands() {
            registers.uses[operand.0].pop();
            if registers.uses[operand.0].is_empty() {
                registers.holders.iter_mut().for_each(|holder| _ = holder.take_if(|held| *held == operand));
                registers.free_slots.extend(registers.spills[operand.0].map(|(slot, _)| slot));
            }
        }
    }

    pub fn skipped(&self, jump: Blank) -> Skipped {
        Skipped { step: self.step, jump, holders: self.registers.holders.clone() }
    }

    /// Ends a region. `None` when its jump can simply come here.
    pub fn bypass(&mut self, Skipped { step, jump, holders }: Skipped) -> Option<Bypass> {
        let (mut stores, mut loads) = (Vec::new(), Vec::new());
        for (number, (&before, &after)) in holders.iter().zip(&self.registers.holders).enumerate() {
            let lasting = before.filter(|id| !self.registers.uses[id.0].is_empty());
            let spill = lasting.and_then(|id| self.registers.spills[id.0]).filter(|&(_, since)| since > step);
            stores.extend(spill.map(|(slot, _)| (slot, self.vector(number))));
            let matters = |id: &Id| after != before && (id.0 < step || self.steps[id.0].is_in_memory());
            loads.extend(after.filter(matters).map(|id| (self.vector(number), id)));
        }
        if stores.is_empty() && loads.is_empty() {
            self.out.land(jump);
            return None;
        }
        Some(Bypass { jump, stores, loads, end: self.out.here() })
    }

    pub fn write_bypass(&mut self, Bypass { jump, stores, loads, end }: Bypass) {
        self.out.land(jump);
        for (slot, register) in stores {
            asm!(self.out, self.code(STORE), self.stack_slot(slot), register);
        }
        loads.into_iter().for_each(|(register, id)| self.reload(register, id));
        self.out.jump(iced_x86::Code::Jmp_rel32_64, end);
    }

    fn is_stored(&self, id: Id) -> bool {
        self.steps[id.0].is_in_memory() || self.registers.spills[id.0].is_some()
    }

    fn vacate(&mut self, number: usize) {
        let Some(id) = self.registers.holders[number].take().filter(|&id| !self.is_stored(id)) else { return };
        let slot = self.registers.free_slots.pop().unwrap_or(self.registers.slots);
        self.registers.slots = self.registers.slots.max(slot + 1);
        self.registers.spills[id.0] = Some((slot, self.step));
        asm!(self.out, self.code(STORE), self.stack_slot(slot), self.vector(number));
    }

    fn reload(&mut self, register: Register, id: Id) {
        let memory = self.memory_of(id);
        asm!(self.out, self.code(LOAD), register, memory);
    }

    fn memory_of(&mut self, id: Id) -> MemoryOperand {
        match self.steps[id.0] {
            Step::Table(_) => MemoryOperand::with_base_displ(Register::RIP, self.tables[id.0] as i64),
            Step::Load(at, rows) if self.steps[id.0].is_in_memory() => self.rows(at, rows),
            _ => self.stack_slot(self.registers.spills[id.0].expect("a value in no register was spilled").0),
        }
    }
}
