//! The instructions for each step of a tape.

use std::mem::offset_of;

use iced_x86::Code::{self, *};
use iced_x86::Register::{self, EAX, EDX, K1, RAX, RDI, RSI, RSP, XMM0, XMM15, YMM15};
use iced_x86::{Instruction, MemoryOperand};

use super::super::tape::{Alu, At, Id, Rows, Step};
use super::assembler::{Blank, asm};
use super::logic::reordered;
use super::opcodes::{self, FIRST_LANE, Form, LOAD, LOAD_BYTES, SPLAT, STORE, STORE_BITS, Shape};
use super::registers::Source;
use super::{CONTEXT, Emitter, SCRATCH};
use crate::sim::Context;

impl Emitter<'_> {
    pub fn operation(&mut self, step: &Step) {
        let scratch = MemoryOperand::with_base_displ(RSP, SCRATCH);
        match *step {
            Step::Splat(at, rows) => self.load(self.code(SPLAT), |this| this.rows(at, rows)),
            Step::Load(at, rows) => {
                self.prefetch(at, rows);
                if !step.is_in_memory() {
                    self.load(self.code(LOAD_BYTES), |this| this.rows(at, rows));
                }
            }
            Step::Fetch(at) => self.load(self.code(LOAD), |this| this.rows(at, Rows::Single)),
            Step::Gather { at, index, scale, mask } => self.gather(at, index, scale, mask),
            Step::GatherOne { at, index, scale } => {
                let index = self.last_use(index);
                asm!(self.out, self.code(FIRST_LANE), EAX, low_part(index));
                self.load(self.code(SPLAT), |this| this.indexed(at, RAX, scale));
            }
            Step::Alu(alu, first, second) => self.alu(alu, first, second),
            Step::Select { mask, yes, no } => self.select(mask, yes, no),
            Step::Logic(table, operands) => self.logic(table, operands),
            Step::Store(at, rows, value) => self.store(at, rows, value),
            Step::Call { function, argument, mask } => {
                self.bits(mask);
                self.vacate_all();
                asm!(self.out, Mov_r32_rm32, EDX, EAX);
                asm!(self.out, Mov_r64_rm64, RDI, CONTEXT);
                asm!(self.out, Mov_r64_imm64, RSI, argument as u64);
                asm!(self.out, Mov_r64_imm64, RAX, function as u64);
                asm!(self.out, VEX_Vzeroupper);
                asm!(self.out, Call_rm64, RAX);
            }
            Step::Charge(steps) => {
                let steps = self.last_use(steps);
                asm!(self.out, self.code(STORE), scratch, steps);
                asm!(self.out, Xor_r32_rm32, EAX, EAX);
                for lane in 0..self.lanes as i64 {
                    asm!(self.out, Add_r32_rm32, EAX, MemoryOperand::with_base_displ(RSP, SCRATCH + 4 * lane));
                }
                let fuel = MemoryOperand::with_base_displ(CONTEXT, offset_of!(Context, fuel) as i64);
                asm!(self.out, Sub_rm64_r64, fuel, RAX);
            }
            Step::Table(_) | Step::Skip(_) | Step::Join | Step::Nothing => {}
        }
    }

    pub fn jump_if_empty(&mut self, mask: Id) -> Blank {
        let mask = self.last_use(mask);
        if self.lanes == 8 {
            asm!(self.out, VEX_Vtestps_ymm_ymmm256, mask, mask);
        } else {
            asm!(self.out, EVEX_Vpmovd2m_kr_zmm, K1, mask);
            asm!(self.out, VEX_Kortestw_kr_kr, K1, K1);
        }
        self.out.jump(Je_rel32_64, 0)
    }

    /// Puts a bit for each lane of the step's one operand in `EAX`.
    fn bits(&mut self, mask: Id) {
        let mask = self.last_use(mask);
        if self.lanes == 8 {
            asm!(self.out, VEX_Vmovmskps_r32_ymm, EAX, mask);
        } else {
            asm!(self.out, EVEX_Vpmovd2m_kr_zmm, K1, mask);
            asm!(self.out, VEX_Kmovw_r32_kr, EAX, K1);
        }
    }

    /// The register of the step's one operand, which lasts until another is claimed.
    fn last_use(&mut self, operand: Id) -> Register {
        let register = self.register(operand);
        self.release_operands();
        register
    }

    fn result(&mut self) -> Register {
        self.claim(Id(self.step))
    }

    fn load(&mut self, code: Code, from: impl FnOnce(&mut Self) -> MemoryOperand) {
        let (result, from) = (self.result(), from(self));
        asm!(self.out, code, result, from);
    }

    fn alu(&mut self, alu: Alu, mut first: Id, mut second: Id) {
        let Form { codes, shape, immediate } = opcodes::form(alu);
        if (shape == Shape::Symmetric || alu == Alu::Equal) && !self.is_loaded(first) {
            (first, second) = (second, first);
        }
        let first = (shape != Shape::Unary).then(|| self.register(first));
        let (result, second, code) = (self.result(), self.source(second), self.code(codes));
        let spread = if let (Shape::Test(spread), 16) = (shape, self.lanes) { Some(spread) } else { None };
        let to = if spread.is_some() { K1 } else { result };
        macro_rules! with_second {
            ($second:expr) => {
                match (first, immediate.map(i32::from)) {
                    (None, None) => asm!(self.out, code, to, $second),
                    (None, Some(immediate)) => asm!(self.out, code, to, $second, immediate),
                    (Some(first), None) => asm!(self.out, code, to, first, $second),
                    (Some(first), Some(immediate)) => asm!(self.out, code, to, first, $second, immediate),
                }
            };
        }
        match second {
            Source::Register(second) => with_second!(second),
            Source::Memory(second) => with_second!(second),
        };
        spread.map(|spread| asm!(self.out, spread, result, K1));
        self.release_operands();
    }

    /// Only AVX2 has these left.
    fn select(&mut self, mask: Id, yes: Id, no: Id) {
        let (mask, yes, no, result) = (self.register(mask), self.register(yes), self.register(no), self.result());
        asm!(self.out, VEX_Vblendvps_ymm_ymm_ymmm256_ymm, result, no, yes, mask);
        self.release_operands();
    }

    /// The instruction overwrites its first operand, and can take its last from memory.
    fn logic(&mut self, table: u8, operands: [Id; 3]) {
        let mut order = [0, 1, 2];
        order.sort_by_key(|&nth| (!self.is_loaded(operands[nth]), !self.ends_here(operands[nth])));
        let [first, second, third] = order.map(|nth| operands[nth]);
        let (start, second) = (self.register(first), self.register(second));
        let result = if self.ends_here(first) { start } else { self.result() };
        if result != start {
            asm!(self.out, self.code(LOAD), result, start);
        }
        let (code, table) = (EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8, i32::from(reordered(table, order)));
        match self.source(third) {
            Source::Register(third) => asm!(self.out, code, result, second, third, table),
            Source::Memory(third) => asm!(self.out, code, result, second, third, table),
        };
        if result == start {
            self.inherit(first);
        }
        self.release_operands();
    }

    fn gather(&mut self, at: At, index: Id, scale: u32, mask: Id) {
        let (index, mask, result) = (self.register(index), self.register(mask), self.result());
        let from = self.indexed(at, index, scale);
        asm!(self.out, self.code(opcodes::form(Alu::Xor).codes), result, result, result);
        if self.lanes == 8 {
            asm!(self.out, self.code(LOAD), YMM15, mask);
            asm!(self.out, VEX_Vpgatherdd_ymm_vm32y_ymm, result, from, YMM15);
        } else {
            asm!(self.out, EVEX_Vpmovd2m_kr_zmm, K1, mask);
            let mut gather = Instruction::with2(EVEX_Vpgatherdd_zmm_k1_vm32z, result, from);
            gather.iter_mut().for_each(|gather| gather.set_op_mask(K1));
            self.out.push(gather);
        }
        self.release_operands();
    }

    fn store(&mut self, at: At, rows: Rows, value: Id) {
        if rows == Rows::Bits {
            self.bits(value);
            let to = self.rows(at, rows);
            asm!(self.out, self.code(STORE_BITS), to, self.lane_bits());
            return;
        }
        let (value, to) = (self.last_use(value), self.rows(at, rows));
        match (rows, self.lanes) {
            (Rows::Bytes, 8) => {
                asm!(self.out, VEX_Vextracti128_xmmm128_ymm_imm8, XMM15, value, 1);
                asm!(self.out, VEX_Vpackssdw_xmm_xmm_xmmm128, XMM15, low_part(value), XMM15);
                asm!(self.out, VEX_Vpackuswb_xmm_xmm_xmmm128, XMM15, XMM15, XMM15);
                asm!(self.out, VEX_Vmovq_xmmm64_xmm, to, XMM15)
            }
            (Rows::Bytes, _) => asm!(self.out, EVEX_Vpmovdb_xmmm128_k1z_zmm, to, value),
            _ => asm!(self.out, self.code(STORE), to, value),
        };
    }
}

fn low_part(vector: Register) -> Register {
    XMM0 + (vector as u32 - Register::YMM0 as u32) % 32
}
