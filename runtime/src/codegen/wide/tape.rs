//! A wide form as a list of vector operations, for any number of 32-bit lanes.
//!
//! Each step's place in the list names its value. The only jumps are over *regions* in which no lane has anything
//! to do. A value from a region that was jumped over is rubbish, so it is only ever selected for that region's lanes.

use rustc_hash::FxHashMap;

use crate::builtins::lanes::MOST_LANES;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(pub usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Table([i32; MOST_LANES]),
    /// One word in every lane.
    Splat(At, Rows),
    Load(At, Rows),
    /// What the last call left. Unlike other memory, it changes before the end.
    Fetch(At),
    /// The words at `index * scale`, or zero outside the mask.
    Gather {
        at: At,
        index: Id,
        scale: u32,
        mask: Id,
    },
    /// The same, for an index that all lanes share.
    GatherOne {
        at: At,
        index: Id,
        scale: u32,
    },
    /// An operation on one vector has it twice.
    Alu(Alu, Id, Id),
    Select {
        mask: Id,
        yes: Id,
        no: Id,
    },
    /// A function of three bits, by its truth table.
    Logic(u8, [Id; 3]),
    Store(At, Rows, Id),
    /// Calls `extern "C" fn(context, argument, lanes)`, with a bit for each lane of the mask.
    Call {
        function: usize,
        argument: usize,
        mask: Id,
    },
    /// Jumps to its `Join` if the mask is empty.
    Skip(Id),
    Join,
    /// Takes the sum of the lanes from the step budget.
    Charge(Id),
    Nothing,
}

/// An address: `offset` from a base or, with `via`, from the pointer that is stored at that offset from the base.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct At {
    pub base: Base,
    pub via: Option<usize>,
    pub offset: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    World,
    Context,
    Captures,
    /// A bitset of the members that are waiting for their turn.
    Members,
}

/// What the first lane's slot adds to an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rows {
    Single,
    Bits,
    Bytes,
    Words,
    /// Rows of two words fill two vectors, and this is one of them.
    Pairs(usize),
}

/// A *real* is an `f64` and a *single* an `f32`. Words are rearranged only within each four, except by `Permute`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Alu {
    Add,
    Sub,
    Mul,
    And,
    /// The second operand without the bits of the first.
    AndNot,
    Or,
    Xor,
    Min,
    Max,
    UnsignedMax,
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    Equal,
    Greater,
    /// The 64-bit products of the even words.
    EvenProducts,
    LongSub,
    /// The first two words of each operand, by turns.
    ZipLow,
    ZipHigh,
    /// Two words of the first operand and two of the second.
    Pick([u8; 4]),
    /// The words of the second operand that the first lists.
    Permute,
    ToSingle,
    /// Toward zero.
    FromSingle,
    SingleMul,
    SingleDiv,
    RealAdd,
    RealSub,
    RealMul,
    RealDiv,
    RealRoot,
    /// Toward zero.
    RealWhole,
    RealEqual,
    RealLess,
}

#[derive(Default)]
pub struct Tape {
    pub steps: Vec<Step>,
    spreads: Vec<Spread>,
    /// The values that can be used here, so that none is worked out twice.
    at_hand: FxHashMap<Step, Id>,
}

/// How much the lanes of a value differ.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    Uniform,
    /// By which properties they have, which is much the same from group to group.
    ByProperty,
    Any,
}

/// A region that costs no more than this is not worth a branch, or one that may be mispredicted.
const WORTH_A_BRANCH: usize = 6;
const WORTH_A_GUESS: usize = 48;

impl Tape {
    /// A value that follows from the step alone.
    pub fn value(&mut self, step: Step) -> Id {
        self.at_hand.get(&step).copied().unwrap_or_else(|| {
            let id = self.act(step.clone());
            self.at_hand.insert(step, id);
            id
        })
    }

    /// A step that does something, or gives another value each time.
    pub fn act(&mut self, step: Step) -> Id {
        let operands = step.operands().map(|operand| self.spreads[operand.0]).max();
        self.spreads.push(match step {
            Step::Table(words) if words == [words[0]; MOST_LANES] => Spread::Uniform,
            Step::Splat(..) | Step::GatherOne { .. } => Spread::Uniform,
            Step::Table(_) => Spread::ByProperty,
            Step::Alu(Alu::Pick(_) | Alu::ZipLow | Alu::ZipHigh, ..) => Spread::Any,
            Step::Alu(..) | Step::Select { .. } => operands.unwrap_or(Spread::Any),
            _ => Spread::Any,
        });
        self.steps.push(step);
        Id(self.steps.len() - 1)
    }

    pub fn is_uniform(&self, id: Id) -> bool {
        self.spreads[id.0] == Spread::Uniform
    }

    /// Ends the region that the `Skip` at `start` began, for the lanes of `condition`.
    pub fn join(&mut self, start: Id, condition: Id) {
        let least = if self.spreads[condition.0] == Spread::Any { WORTH_A_GUESS } else { WORTH_A_BRANCH };
        let region = &self.steps[start.0..];
        if region.iter().map(Step::cost).sum::<usize>() <= least {
            self.steps[start.0] = Step::Nothing;
            return;
        }
        for (id, step) in (start.0..).zip(region) {
            if !matches!(step, Step::Table(_)) && self.at_hand.get(step) == Some(&Id(id)) {
                self.at_hand.remove(step);
            }
        }
        self.act(Step::Join);
    }

    /// The steps, with `Nothing` for each that nothing depends on.
    pub fn pruned(mut self) -> Vec<Step> {
        let mut needed = vec![false; self.steps.len()];
        // For each region that is open, going backwards: its `Join`, and whether anything in it is needed.
        let mut regions = Vec::new();
        for index in (0..self.steps.len()).rev() {
            let keep = match self.steps[index] {
                Step::Join => {
                    regions.push((index, false));
                    continue;
                }
                Step::Skip(_) => {
                    let (join, busy) = regions.pop().expect("each region has an end");
                    if !busy {
                        self.steps[join] = Step::Nothing;
                    }
                    busy
                }
                Step::Store(..) | Step::Call { .. } | Step::Charge(_) => true,
                _ => needed[index],
            };
            if !keep {
                self.steps[index] = Step::Nothing;
            } else if let Some((_, busy)) = regions.last_mut() {
                *busy = true;
            }
            self.steps[index].operands().for_each(|operand| needed[operand.0] = true);
        }
        self.steps
    }
}

impl Step {
    pub fn operands(&self) -> impl Iterator<Item = Id> + use<> {
        let operands = match *self {
            Step::Select { mask, yes, no } => [Some(mask), Some(yes), Some(no)],
            Step::Logic(_, operands) => operands.map(Some),
            Step::Alu(_, a, b) | Step::Gather { index: a, mask: b, .. } => [Some(a), Some(b), None],
            Step::GatherOne { index: a, .. } | Step::Call { mask: a, .. } => [Some(a), None, None],
            Step::Store(.., a) | Step::Skip(a) | Step::Charge(a) => [Some(a), None, None],
            _ => [None; 3],
        };
        operands.into_iter().flatten()
    }

    /// Whether its value is a whole vector in memory, which any later step can read for itself.
    pub fn is_in_memory(&self) -> bool {
        matches!(self, Step::Table(_) | Step::Load(_, Rows::Words | Rows::Pairs(_)))
    }

    fn cost(&self) -> usize {
        match self {
            Step::Table(_) | Step::Nothing => 0,
            Step::Store(..) => 16,
            Step::Gather { .. } | Step::Call { .. } => 40,
            Step::Alu(Alu::RealDiv | Alu::RealRoot | Alu::SingleDiv, ..) => 12,
            _ => 1,
        }
    }
}

impl At {
    pub fn world(offset: usize) -> Self {
        Self { base: Base::World, via: None, offset: offset as i64 }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as i64, ..self }
    }
}
