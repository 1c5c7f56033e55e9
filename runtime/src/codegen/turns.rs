//! Whose turn it is. An entity is due when the frame plus its *place* is a multiple of the period.
//!
//! A place is a slot. Under `Time.due_in_runs`, the later slots share one place for each run of 16.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::memory::{Address, Area};
use super::translator::Translator;
use crate::world::Header;

/// A run is as long as a cache line of `int`s.
pub const RUN_BITS: i64 = 4;
/// The slots that take their turns one by one even so. A small world is then spread as evenly as can be.
pub const SINGLE_SLOTS: i64 = 256;

/// For each period, the bits of a block that are a whole number of periods from its first.
static COMBS: [u64; 65] = {
    let (mut combs, mut period) = ([1; 65], 1);
    while period < 65 {
        let mut bit = period;
        while bit < 64 {
            combs[period] |= 1 << bit;
            bit += period;
        }
        period += 1;
    }
    combs
};

impl Translator<'_> {
    pub fn due(&mut self, in_runs: bool, period: Value, entity: Value) -> Value {
        let slot = self.slot(entity);
        let (_, overdue) = self.overdue(in_runs, period, slot);
        self.compare_with(IntCC::Equal, overdue, 0)
    }

    /// The slots of a block that are due.
    pub fn due_bits(&mut self, in_runs: bool, period: Value, block: Value) -> Value {
        let first = self.b.ins().ishl_imm_u(block, 6);
        let (period, overdue) = self.overdue(in_runs, period, first);
        let wait = self.b.ins().isub(period, overdue);
        let wait = self.b.ins().select(overdue, wait, overdue);
        let (combs, widest) = (self.int(I64, COMBS.as_ptr() as i64), self.int(I32, 64));
        let index = self.b.ins().umin(period, widest);
        let at = self.indexed(Address { pointer: combs, offset: 0, area: Area::Other }, index, 8);
        let comb = self.load_constant(I64, at);
        let (bits, nobody) = (self.b.ins().ishl(comb, wait), self.int(I64, 0));
        let in_block = self.compare(IntCC::UnsignedLessThan, wait, widest);
        let places = self.b.ins().select(in_block, bits, nobody);
        if !in_runs {
            return places;
        }
        // The first product puts a copy of each of the four bits at the start of its run, and the second fills the run.
        let four = self.b.ins().band_imm_u(places, 0xf);
        let copies = self.b.ins().imul_imm_u(four, 1 | 1 << 15 | 1 << 30 | 1 << 45);
        let starts = self.b.ins().band_imm_u(copies, 0x0001_0001_0001_0001);
        let runs = self.b.ins().imul_imm_u(starts, 0xffff);
        let single = self.compare_with(IntCC::UnsignedLessThan, first, SINGLE_SLOTS);
        self.b.ins().select(single, places, runs)
    }

    /// The period, which is at least 1, and how many frames ago the slot was due.
    fn overdue(&mut self, in_runs: bool, period: Value, slot: Value) -> (Value, Value) {
        let least = self.int(I32, self.constant(period).unwrap_or(1).max(1));
        let period = if self.constant(period).is_some() { least } else { self.b.ins().smax(period, least) };
        let mut place = self.resize(slot, I32, false);
        if in_runs {
            let single = self.compare_with(IntCC::UnsignedLessThan, place, SINGLE_SLOTS);
            let run = self.b.ins().ushr_imm_u(place, RUN_BITS);
            place = self.b.ins().select(single, place, run);
        }
        let frame = self.header(offset_of!(Header, frame));
        let turn = self.b.ins().iadd(frame, place);
        (period, self.b.ins().urem(turn, period))
    }
}
