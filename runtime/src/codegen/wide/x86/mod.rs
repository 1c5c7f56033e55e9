//! Machine code for a tape: 8 lanes in AVX2, or 16 in AVX-512. Cranelift's vectors stop at four.
//!
//! The code is a body like any other. It takes the context, the captures' address, the two ends of a list of slots
//! and the address of the members' bitset. It runs the tape for the group of lanes that begins at each slot.

mod assembler;
mod logic;
mod opcodes;
mod operations;
mod registers;

use std::mem::offset_of;

use iced_x86::Code::{self, *};
use iced_x86::MemoryOperand;
use iced_x86::Register::{self, AL, AX, EBP, R8, R12, R13, R14, R14D, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP};

use super::sweep::MOST_LOOKAHEAD;
use super::tape::{At, Base, Rows, Step};
use crate::sim::Context;
use assembler::{Assembler, asm};
use opcodes::Codes;
use registers::Registers;

const CONTEXT: Register = RBX;
const CAPTURES: Register = R12;
const WORLD: Register = R13;
/// The slot of the first lane.
const FIRST: Register = R14;
/// Its entry in the list.
const GROUP: Register = R15;
/// A slot further down the list. Whatever rows are read for this group are prefetched for that one.
const COMING: Register = RBP;
const SAVED: [Register; 6] = [CONTEXT, CAPTURES, WORLD, FIRST, COMING, GROUP];

/// The stack frame holds the caller's stack pointer, the last two arguments, a vector of scratch space and the spills.
const OUTER: i64 = 0;
const END: i64 = 8;
const MEMBERS: i64 = 16;
const SCRATCH: i64 = 64;
const SPILLS: i64 = 128;

/// About as many steps as run while a row comes from main memory.
const STEPS_AHEAD: usize = 600;

struct Emitter<'s> {
    steps: &'s [Step],
    lanes: usize,
    out: Assembler,
    registers: Registers,
    /// Where each `Table` is.
    tables: Vec<usize>,
    /// The step being written.
    step: usize,
}

pub fn assemble(mut steps: Vec<Step>, lanes: usize) -> Vec<u8> {
    if lanes == 16 {
        logic::fold_logic(&mut steps);
    }
    let mut out = Assembler::new();
    let start = out.jump(Jmp_rel32_64, 0);
    let place = |step: &Step| if let Step::Table(words) = step { out.data(bytemuck::cast_slice(words)) } else { 0 };
    let tables = steps.iter().map(place).collect();
    out.land(start);
    // AVX2 keeps its last register for what AVX-512 does with mask registers.
    let registers = Registers::new(&steps, if lanes == 8 { 15 } else { 32 });
    let mut emitter = Emitter { steps: &steps, lanes, out, registers, tables, step: 0 };
    emitter.function();
    emitter.out.finish()
}

impl Emitter<'_> {
    fn function(&mut self) {
        let (out, on_stack) = (&mut self.out, |offset| MemoryOperand::with_base_displ(RSP, offset));
        SAVED.into_iter().for_each(|register| _ = asm!(out, Push_r64, register));
        asm!(out, Mov_r64_rm64, RAX, RSP);
        let frame = asm!(out, Sub_rm64_imm32, RSP, 0);
        asm!(out, And_rm64_imm8, RSP, -64);
        for (offset, register) in [(OUTER, RAX), (END, RCX), (MEMBERS, R8)] {
            asm!(out, Mov_rm64_r64, on_stack(offset), register);
        }
        for (kept, argument) in [(CONTEXT, RDI), (CAPTURES, RSI), (GROUP, RDX)] {
            asm!(out, Mov_r64_rm64, kept, argument);
        }
        asm!(out, Mov_r64_rm64, WORLD, MemoryOperand::with_base_displ(CONTEXT, offset_of!(Context, base) as i64));

        let (each_group, length) = (out.here(), self.steps.iter().filter(|step| **step != Step::Nothing).count());
        let lookahead = STEPS_AHEAD.div_ceil(length.max(1)).min(MOST_LOOKAHEAD);
        for (register, nth) in [(R14D, 0), (EBP, lookahead)] {
            asm!(out, Mov_r32_rm32, register, MemoryOperand::with_base_displ(GROUP, 4 * nth as i64));
        }
        let (mut open, mut bypasses) = (Vec::new(), Vec::new());
        for (index, step) in self.steps.iter().enumerate() {
            self.step = index;
            match *step {
                Step::Skip(mask) => {
                    let jump = self.jump_if_empty(mask);
                    open.push(self.skipped(jump));
                }
                Step::Join => bypasses.extend(self.bypass(open.pop().expect("each region has a start"))),
                _ => self.operation(step),
            }
        }

        let out = &mut self.out;
        asm!(out, Add_rm64_imm8, GROUP, 4);
        asm!(out, Cmp_r64_rm64, GROUP, on_stack(END));
        out.jump(Jb_rel32_64, each_group);
        asm!(out, VEX_Vzeroupper);
        asm!(out, Mov_r64_rm64, RSP, on_stack(OUTER));
        SAVED.into_iter().rev().for_each(|register| _ = asm!(out, Pop_r64, register));
        asm!(out, Retnq);
        out.fill(frame, (SPILLS + 64 * self.registers.slots as i64) as i32);
        bypasses.into_iter().for_each(|bypass| self.write_bypass(bypass));
    }

    /// The part of `EAX` that has a bit for each lane.
    fn lane_bits(&self) -> Register {
        if self.lanes == 8 { AL } else { AX }
    }

    fn code(&self, codes: Codes) -> Code {
        codes[self.lanes / 16]
    }

    fn vector(&self, number: usize) -> Register {
        (if self.lanes == 8 { Register::YMM0 } else { Register::ZMM0 }) + number as u32
    }

    fn stack_slot(&self, slot: usize) -> MemoryOperand {
        MemoryOperand::with_base_displ(RSP, SPILLS + 64 * slot as i64)
    }

    fn rows(&mut self, at: At, rows: Rows) -> MemoryOperand {
        self.rows_from(FIRST, at, rows)
    }

    fn prefetch(&mut self, at: At, rows: Rows) {
        let coming = self.rows_from(COMING, at, rows);
        asm!(self.out, Prefetcht0_m8, coming);
    }

    fn rows_from(&mut self, first: Register, at: At, rows: Rows) -> MemoryOperand {
        match rows {
            Rows::Single => self.indexed(at, Register::None, 1),
            Rows::Bits => {
                asm!(self.out, Mov_r64_rm64, RCX, first);
                asm!(self.out, Shr_rm64_imm8, RCX, 3);
                self.indexed(at, RCX, 1)
            }
            Rows::Bytes => self.indexed(at, first, 1),
            Rows::Words => self.indexed(at, first, 4),
            Rows::Pairs(half) => self.indexed(at.plus(4 * self.lanes * half), first, 8),
        }
    }

    /// It may use `RDX` and `RSI`.
    fn indexed(&mut self, At { base, via, mut offset }: At, index: Register, scale: u32) -> MemoryOperand {
        let mut base = match base {
            Base::World => WORLD,
            Base::Context => CONTEXT,
            Base::Captures => CAPTURES,
            Base::Members => {
                asm!(self.out, Mov_r64_rm64, RDX, MemoryOperand::with_base_displ(RSP, MEMBERS));
                RDX
            }
        };
        if let Some(via) = via {
            asm!(self.out, Mov_r64_rm64, RDX, MemoryOperand::with_base_displ(base, via as i64));
            base = RDX;
        }
        if i32::try_from(offset).is_err() {
            asm!(self.out, Mov_r64_imm64, RSI, std::mem::take(&mut offset));
            asm!(self.out, Add_r64_rm64, RSI, base);
            base = RSI;
        }
        MemoryOperand::with_base_index_scale_displ_size(base, index, scale, offset, 1)
    }
}
