//! Vectors of four 32-bit lanes. A `bool` is a mask: every bit of a lane, or none.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I32, I32X4, I64X2};
use cranelift_codegen::ir::{self as clif, ConstantData, Endianness, InstBuilder, MemFlagsData, Value};

use super::super::arithmetic::holds;
use super::Wide;
use super::ranges::Range;

impl Wide<'_, '_> {
    pub fn number(&mut self, number: i64) -> Value {
        let (vector, number) = (self.table(I32X4, bytemuck::bytes_of(&[number as i32; 4])), (number as i32).into());
        self.ranged(vector, Range(number, number))
    }

    pub fn table(&mut self, ty: clif::Type, bytes: &[u8]) -> Value {
        let constant = self.t.b.func.dfg.constants.insert(ConstantData::from(bytes));
        self.t.b.ins().vconst(ty, constant)
    }

    pub fn broadcast(&mut self, scalar: Value) -> Value {
        let vector = self.t.b.ins().splat(I32X4, scalar);
        self.uniform.insert(vector, scalar);
        vector
    }

    /// The lowest four bits as a mask.
    pub fn lanes_of(&mut self, bits: Value) -> Value {
        let bits = self.t.resize(bits, I32, false);
        let (bits, lanes) = (self.t.b.ins().splat(I32X4, bits), self.table(I32X4, bytemuck::bytes_of(&[1, 2, 4, 8])));
        let present = self.and(bits, lanes);
        self.test(IntCC::Equal, present, lanes)
    }

    pub fn cast(&mut self, ty: clif::Type, vector: Value) -> Value {
        if self.t.type_of(vector) == ty {
            return vector;
        }
        self.t.b.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    /// Real numbers without their signs. Cranelift's `fabs` builds this mask anew each time.
    pub fn size_of(&mut self, reals: Value) -> Value {
        let ty = self.t.type_of(reals);
        let words = if ty.lane_count() == 2 { [-1, i32::MAX, -1, i32::MAX] } else { [i32::MAX; 4] };
        let all_but_sign = self.table(ty, bytemuck::bytes_of(&words));
        let [reals, all_but_sign] = [reals, all_but_sign].map(|vector| self.cast(I32X4, vector));
        let sizes = self.t.b.ins().band(reals, all_but_sign);
        self.cast(ty, sizes)
    }

    /// Four of the eight 32-bit words of two vectors.
    pub fn pick(&mut self, from: [Value; 2], words: [u8; 4]) -> Value {
        let bytes = || words.into_iter().flat_map(|word| 4 * word..4 * word + 4).collect::<Vec<u8>>();
        let order = *self.orders.entry(words).or_insert_with(|| self.t.b.func.dfg.immediates.push(bytes().into()));
        let [first, second] = from.map(|half| self.cast(I8X16, half));
        let picked = self.t.b.ins().shuffle(first, second, order);
        self.cast(I32X4, picked)
    }

    /// The low word of each of four 64-bit lanes.
    pub fn low_words(&mut self, halves: [Value; 2]) -> Value {
        self.pick(halves, [0, 2, 4, 6])
    }

    pub fn select(&mut self, mask: Value, yes: Value, no: Value) -> Value {
        if let Some(known) = self.known(mask) {
            return if known != 0 { yes } else { no };
        }
        let (ty, range) = (self.t.type_of(yes), self.range(yes).hull(self.range(no)));
        let lanes = if ty.lane_count() == 2 { I64X2 } else { I32X4 };
        let [mask, yes, no] = [mask, yes, no].map(|vector| self.cast(lanes, vector));
        let (blends, ins) = (self.t.code.isa.has_blendv_lowering(lanes), self.t.b.ins());
        let chosen = if blends { ins.blendv(mask, yes, no) } else { ins.bitselect(mask, yes, no) };
        let chosen = self.cast(ty, chosen);
        self.ranged(chosen, range)
    }

    pub fn test(&mut self, test: IntCC, left: Value, right: Value) -> Value {
        self.foregone(test, self.range(left), self.range(right))
            .unwrap_or_else(|| self.t.b.ins().icmp(test, left, right))
    }

    /// The mask of a test that every number in these ranges answers alike.
    pub fn foregone(&mut self, test: IntCC, left: Range, right: Range) -> Option<Value> {
        let equality = matches!(test, IntCC::Equal | IntCC::NotEqual);
        let decided_by_ends = match () {
            () if equality => left.1 < right.0 || right.1 < left.0 || left.hull(right).0 == left.hull(right).1,
            () => test != test.unsigned() || left.0.min(right.0) >= 0,
        };
        let answers = left.with(right, |a, b| -i64::from(holds(test, a, b)));
        (decided_by_ends && answers.0 == answers.1).then(|| self.number(answers.0))
    }

    pub fn is_zero(&mut self, vector: Value) -> Value {
        let zero = self.number(0);
        self.test(IntCC::Equal, vector, zero)
    }

    pub fn not(&mut self, mask: Value) -> Value {
        self.known(mask).map(|known| self.number(!known)).unwrap_or_else(|| self.t.b.ins().bnot(mask))
    }

    pub fn and(&mut self, left: Value, right: Value) -> Value {
        match [left, right].map(|side| self.known(side)) {
            [Some(0), _] | [_, Some(0)] => self.number(0),
            [Some(-1), _] => right,
            [_, Some(-1)] => left,
            _ => self.t.b.ins().band(left, right),
        }
    }

    pub fn or(&mut self, left: Value, right: Value) -> Value {
        match [left, right].map(|side| self.known(side)) {
            [Some(-1), _] | [_, Some(-1)] => self.number(-1),
            [Some(0), _] => right,
            [_, Some(0)] => left,
            _ => self.t.b.ins().bor(left, right),
        }
    }

    /// Loses the running lanes in which `which` is not zero.
    pub fn lose(&mut self, which: Value) {
        if self.known(which) != Some(0) {
            let (on, lost) = (self.t.b.use_var(self.on), self.t.b.use_var(self.lost));
            // Lanes that are no members may be marked, since the end leaves them out.
            let more = if on == self.members { which } else { self.t.b.ins().band(on, which) };
            let lost = self.t.b.ins().bor(lost, more);
            self.t.b.def_var(self.lost, lost);
            self.pin(lost);
        }
    }

    pub fn lose_unless(&mut self, mask: Value) {
        let failing = self.not(mask);
        self.lose(failing);
    }

    /// Loses every running lane.
    pub fn give_up(&mut self) {
        if !self.dead {
            let all = self.number(-1);
            self.lose(all);
            self.stop();
        }
    }

    /// No lane goes on from here.
    pub fn stop(&mut self) {
        let nobody = self.number(0);
        self.t.b.def_var(self.on, nobody);
        self.dead = true;
    }

    /// The running lanes that are not lost. Only their values can be trusted.
    pub fn sound(&mut self) -> Value {
        let (on, lost) = (self.t.b.use_var(self.on), self.t.b.use_var(self.lost));
        let kept = self.is_zero(lost);
        self.t.b.ins().band(on, kept)
    }

    /// A bit for each member that was lost.
    pub fn losses(&mut self) -> Value {
        let lost = self.t.b.use_var(self.lost);
        let kept = self.is_zero(lost);
        let lost = self.t.b.ins().band_not(self.members, kept);
        self.t.b.ins().vhigh_bits(I32, lost)
    }

    /// Cranelift computes a value where it is first needed. Left to the end, checks would keep every operand alive.
    fn pin(&mut self, vector: Value) {
        let at = self.t.on_stack(self.pinboard);
        self.t.b.ins().store(MemFlagsData::new(), vector, at.pointer, 0);
    }
}
