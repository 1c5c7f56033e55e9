//! Runs an independent loop's body for four entities at once, each in a lane of the processor's vectors.
//!
//! Both sides of a branch run, under masks. A lane that meets anything else (a failing check, a loop, a builtin, a
//! very large `long`) is *lost*: its writes are undone, and the ordinary code gives that entity its turn. So this
//! code never reports an error and may give up wherever it likes, and no result depends on it.

mod columns;
mod control;
mod expressions;
mod longs;
mod numbers;
mod ranges;
mod vectors;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I32X4, I64};
use cranelift_codegen::ir::{Immediate, InstBuilder, StackSlot, Value};
use cranelift_frontend::Variable;
use ludic_compiler::ir::{Expr, LoopId, Query};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Body;
use super::memory::Address;
use super::translator::{Translator, one};
use control::Call;
use ranges::Range;

const LANES: i64 = 4;
/// A block with fewer members than this is left to the ordinary code.
const FEWEST_MEMBERS: i64 = 28;
/// In a smaller world, the wide form would not repay the time it takes to generate.
const FEWEST_BLOCKS: i64 = 8;
/// After a block in which most lanes were lost, this many blocks are left to the ordinary code.
const BLOCKS_OF_REST: i64 = 15;

struct Wide<'w, 't> {
    t: &'w mut Translator<'t>,
    query: &'t Query,
    /// The slot of the first lane.
    first: Value,
    /// The handles of the loop's entities.
    own: Value,
    /// A mask of the lanes that run the code being translated.
    on: Variable,
    /// The mask that `on` starts as.
    members: Value,
    /// Lanes that are not zero are lost.
    lost: Variable,
    pinboard: StackSlot,
    /// Whether no lane gets here.
    dead: bool,
    /// Counts the places where lanes have left by `return` or `continue`.
    departures: usize,
    calls: Vec<Call<'t>>,
    ranges: FxHashMap<Value, Range>,
    /// Everything that each variable has been given.
    variable_ranges: FxHashMap<u32, Range>,
    /// The ranges that checks have narrowed, as they were before.
    assumptions: Vec<(Value, Range)>,
    orders: FxHashMap<[u8; 4], Immediate>,
    /// The vectors whose lanes all hold one scalar.
    uniform: FxHashMap<Value, Value>,
    /// The `long` that an `int` is the low bits of.
    narrowed: FxHashMap<Value, Value>,
    /// Handles that have passed `P.of`.
    viewed: FxHashSet<Value>,
    /// The columns to put back for lost lanes, with their row sizes.
    undo: Vec<(usize, usize)>,
    nodes: i64,
}

impl<'t> Translator<'t> {
    /// Calls the wide form on a block that suits it, and gives the members that are left. The words are its arguments.
    pub fn offer_to_wide_form(&mut self, id: LoopId, words @ [_, _, members]: [Value; 3], resting: Variable) -> Value {
        let (unsuited, end, body) =
            (self.label(), self.label_with(I64, 1), Body::Loop { id, wide: true }.number(self.ir));
        let (count, rest, blocks) = (self.b.ins().popcnt(members), self.b.use_var(resting), self.blocks_in_use());
        let less_rest = self.b.ins().iadd_imm_s(rest, -1);
        self.b.def_var(resting, less_rest);
        let (below, above) = (IntCC::SignedLessThan, IntCC::SignedGreaterThan);
        for (test, value, bound) in [(below, count, FEWEST_MEMBERS), (above, rest, 0), (below, blocks, FEWEST_BLOCKS)] {
            let outside = self.compare_with(test, value, bound);
            self.jump_if(outside, true, unsuited);
        }
        self.notes.callees.push(body);
        let body = self.int(I64, body as i64);
        let left = self.call_body(body, &words.map(one), self.ir[id].span);
        let lost = self.b.ins().popcnt(left);
        let twice_lost = self.b.ins().iadd(lost, lost);
        let wasted = self.compare(IntCC::UnsignedGreaterThan, twice_lost, count);
        let [long_rest, no_rest] = [BLOCKS_OF_REST, 0].map(|blocks| self.int(I64, blocks));
        let rest = self.b.ins().select(wasted, long_rest, no_rest);
        self.b.def_var(resting, rest);
        self.jump(end, &[left]);
        self.resume(unsuited);
        self.jump(end, &[members]);
        self.resume(end)[0]
    }

    /// Gives the members of a block their turns where it can, and returns a mask of the rest.
    pub fn sweep(&mut self, query: &'t Query, filters: &[&'t Expr], block: Value, members: Value) -> Value {
        let [each_group, prologue, body, next_group, swept] = [(); 5].map(|()| self.label());
        let left = self.b.declare_var(I64);
        let (offset, zero) = (self.b.declare_var(I64), self.int(I64, 0));
        self.b.def_var(offset, zero);
        self.b.def_var(left, zero);

        self.open(each_group);
        let shift = self.b.use_var(offset);
        let start = self.b.ins().ishl_imm_u(block, 6);
        let (first, bits) = (self.b.ins().iadd(start, shift), self.b.ins().ushr(members, shift));
        let (on, lost) = (self.b.declare_var(I32X4), self.b.declare_var(I32X4));
        let mut wide = Wide {
            pinboard: self.stack_slot(16),
            t: self,
            members: first,
            query,
            first,
            own: first,
            on,
            lost,
            dead: false,
            departures: 0,
            calls: Vec::new(),
            ranges: FxHashMap::default(),
            variable_ranges: FxHashMap::default(),
            assumptions: Vec::new(),
            orders: FxHashMap::default(),
            uniform: FxHashMap::default(),
            narrowed: FxHashMap::default(),
            viewed: FxHashSet::default(),
            undo: Vec::new(),
            nodes: 0,
        };
        // What the prologue must save is known only once the body has been translated.
        wide.t.edge(body);
        wide.t.jump(prologue, &[]);
        wide.t.open(body);
        wide.begin(bits);
        wide.turn(filters);
        let (lost, undo, nodes) = (wide.losses(), wide.undo, wide.nodes);
        let saved: Vec<_> =
            undo.into_iter().map(|(column, size)| (column, size, self.stack_slot(LANES as usize * size))).collect();

        let (lost, putting_back) = (self.resize(lost, I64, false), self.label());
        self.branch(lost, putting_back, next_group);
        self.resume(putting_back);
        let (so_far, more) = (self.b.use_var(left), self.b.ins().ishl(lost, shift));
        let so_far = self.b.ins().bor(so_far, more);
        self.b.def_var(left, so_far);
        self.put_back(&saved, first, lost);
        self.jump(next_group, &[]);

        self.resume(prologue);
        for &(column, size, copy) in &saved {
            let (rows, copy) = (self.indexed(self.in_world(column), first, size), self.on_stack(copy));
            self.copy(rows, copy, LANES as usize * size);
        }
        self.close(body);

        self.resume(next_group);
        let following = self.b.ins().iadd_imm_u(shift, LANES);
        self.b.def_var(offset, following);
        let finished = self.compare_with(IntCC::Equal, following, 64);
        self.branch(finished, swept, each_group);
        self.close(each_group);

        self.resume(swept);
        self.charge_steps(4 * nodes, None);
        self.b.use_var(left)
    }

    fn put_back(&mut self, saved: &[(usize, usize, StackSlot)], first: Value, lanes: Value) {
        let (waiting, each_lane, end) = (self.b.declare_var(I64), self.label(), self.label());
        self.b.def_var(waiting, lanes);
        self.open(each_lane);
        let lanes = self.b.use_var(waiting);
        let lane = self.b.ins().ctz(lanes);
        let slot = self.b.ins().iadd(first, lane);
        for &(column, size, copy) in saved {
            let copy = self.on_stack(copy);
            let (from, to) = (self.indexed(copy, lane, size), self.indexed(self.in_world(column), slot, size));
            self.copy(from, to, size);
        }
        let rest = self.without_lowest_bit(lanes);
        self.b.def_var(waiting, rest);
        self.branch(rest, each_lane, end);
        self.close(each_lane);
        self.resume(end);
    }

    fn copy(&mut self, from: Address, to: Address, bytes: usize) {
        let ty = [I32X4, I64, I32].into_iter().find(|ty| ty.bytes() as usize <= bytes).unwrap_or(I8);
        for offset in (0..bytes).step_by(ty.bytes() as usize) {
            let part = self.load(ty, from.plus(offset));
            self.store(to.plus(offset), part);
        }
    }
}
