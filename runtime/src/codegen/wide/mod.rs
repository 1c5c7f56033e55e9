//! Runs an independent loop's body for 8 or 16 entities at once, each in a lane of the processor's vectors.
//!
//! Both sides of a branch run, and each lane then selects its own. Nothing is written until the end. A lane that meets
//! anything else (a failing check, a loop, a very large `long`) is *lost*: it writes nothing, and the ordinary code
//! gives that entity its turn. So this code never reports an error and may give up wherever it likes, and no result
//! depends on it.

mod branches;
mod builtins;
mod columns;
mod crowds;
mod expressions;
mod longs;
mod numbers;
mod offer;
mod ranges;
mod reads;
mod statements;
mod sweep;
mod tape;
mod vectors;
mod x86;

use indexmap::{IndexMap, IndexSet};
use ludic_compiler::ir::{self, LocalId, LoopId, Query};
use ludic_kernels::spatial::SimdLevel;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Code;
use super::filters::Sieve;
use super::plan::Plan;
use super::queries::{captures, query_of};
use crate::world::Layout;
use columns::Stored;
use ranges::Range;
use tape::{At, Base, Id, Rows, Step, Tape};

/// The forms of a loop: the ordinary one, then one for each 8 lanes.
pub const FORMS: usize = 3;

/// Past either of these, the rest of a body is left to the ordinary code.
const MOST_EFFORT: usize = 200_000;
const LONGEST_TAPE: usize = 8000;

const MEMBERS: At = At { base: Base::Members, via: None, offset: 0 };

/// A 32-bit number in each lane. A `bool` is a mask: every bit of a lane, or none.
#[derive(Clone, Copy, PartialEq)]
struct Lanes {
    id: Id,
    /// It holds for the running lanes that are not lost.
    range: Range,
}

/// A script's value.
#[derive(Clone, Copy, PartialEq)]
enum Val {
    One(Lanes),
    /// A `Vector` or an `IVec2`, or the two words of a `Crowd`.
    Pair([Lanes; 2]),
    /// A `long` that may be too large for one word: two vectors of `f64`.
    Reals([Id; 2], Range),
}

/// Something that a turn can change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    /// With the depth of its function's call.
    Local(usize, LocalId),
    Result(usize),
    /// What has been written to the loop's own rows of a column, and a mask of the lanes that have written.
    Column(At, Stored),
    Written(At),
    /// What the turn has taken from the step budget.
    Steps,
}

/// What differs between the two sides of a branch.
#[derive(Clone)]
struct State {
    cells: IndexMap<Cell, Val, FxBuildHasher>,
    /// The lanes that have not left this branch by `return` or `continue`.
    going: Lanes,
    /// Not zero in the lanes that were lost in this branch.
    lost: Option<Id>,
    /// Whether that is all of them.
    dead: bool,
}

struct Wide<'t> {
    ir: &'t ir::Program,
    layout: &'t Layout,
    plan: &'t Plan,
    query: &'t Query,
    lanes: usize,
    tape: Tape,
    /// The handles of the loop's entities.
    own: Lanes,
    state: State,
    /// The lanes that are in this branch, and what is not zero in those that were lost before it.
    on: Id,
    lost_before: Option<Id>,
    /// How many functions are being inlined.
    depth: usize,
    /// The ranges that checks and conditions have narrowed.
    assumed: FxHashMap<Id, Range>,
    /// What each of those replaced.
    assumptions: Vec<(Id, Option<Range>)>,
    /// The captures that name the crowds which it has added to.
    crowds_filled: IndexSet<usize>,
    /// The expressions translated and the cells copied so far.
    effort: usize,
    /// The `long` that an `int` is the low bits of.
    narrowed: FxHashMap<Id, [Id; 2]>,
}

/// The form of a loop that suits an instruction set.
pub fn form_for(simd: SimdLevel) -> usize {
    // The code follows the System V calling convention.
    if cfg!(all(target_arch = "x86_64", unix)) { simd.vector_bits() / 256 } else { 0 }
}

pub fn generate(code: &Code, id: LoopId, form: usize) -> Vec<u8> {
    let (ir, lanes, mut tape) = (&code.shape.ir, 8 * form, Tape::default());
    let (query, layout) = (query_of(ir, id), &code.shape.layout);
    let own = Lanes { id: tape.value(Step::Load(At::world(layout.owner), Rows::Words)), range: Range::WORD };
    let [no_steps, everybody] = [0, -1].map(|number| Lanes::number(&mut tape, number));
    let mut wide = Wide {
        ir,
        layout,
        plan: &code.plan,
        query,
        lanes,
        tape,
        own,
        state: State { cells: IndexMap::default(), going: everybody, lost: None, dead: false },
        on: everybody.id,
        lost_before: None,
        depth: 0,
        assumed: FxHashMap::default(),
        assumptions: Vec::new(),
        crowds_filled: IndexSet::new(),
        effort: 0,
        narrowed: FxHashMap::default(),
    };
    wide.on = wide.load(MEMBERS, Stored::Bit).one().id;
    wide.state.cells.insert(Cell::Steps, Val::One(no_steps));
    wide.state.cells.insert(Cell::Local(0, query.entity), Val::One(own));
    for (index, local) in captures(query).into_iter().enumerate() {
        let value = wide.captured(index, &ir[ir[id].function].locals[local.0].ty);
        wide.state.cells.insert(Cell::Local(0, local), value);
    }
    wide.turn(&Sieve::of(code, query).rest);
    wide.write_back();
    x86::assemble(wide.tape.pruned(), lanes)
}

impl Wide<'_> {
    /// Counts work towards the limits, and tells whether any lane goes on from here.
    fn goes_on(&mut self, effort: usize) -> bool {
        self.effort += effort;
        if self.effort > MOST_EFFORT || self.tape.steps.len() > LONGEST_TAPE {
            self.give_up();
        }
        !self.state.dead
    }
}

impl Val {
    /// The value of a type that takes one word.
    fn one(self) -> Lanes {
        let Val::One(lanes) = self else { unreachable!("the checker has matched the types") };
        lanes
    }

    fn pair(self) -> [Lanes; 2] {
        let Val::Pair(pair) = self else { unreachable!("the checker has matched the types") };
        pair
    }
}
