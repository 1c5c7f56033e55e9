//! Operations on words and masks. Whatever follows from the ranges is not worked out at all.

use ludic_compiler::ir::BinaryOp;

use super::ranges::Range;
use super::tape::{Alu, Id, Step, Tape};
use super::{Lanes, Wide};

impl Lanes {
    pub fn number(tape: &mut Tape, number: i64) -> Self {
        let word = number as i32;
        Self { id: tape.value(Step::Table([word; _])), range: Range(word.into(), word.into()) }
    }

    pub fn any(id: Id) -> Self {
        Self { id, range: Range::WORD }
    }

    pub fn mask(id: Id) -> Self {
        Self { id, range: Range::MASK }
    }
}

impl Wide<'_> {
    pub fn number(&mut self, number: i64) -> Lanes {
        Lanes::number(&mut self.tape, number)
    }

    pub fn table(&mut self, word_of_lane: impl Fn(usize) -> usize) -> Id {
        self.tape.value(Step::Table(std::array::from_fn(|lane| word_of_lane(lane) as i32)))
    }

    pub fn raw(&mut self, alu: Alu, first: Id, second: Id) -> Id {
        self.tape.value(Step::Alu(alu, first, second))
    }

    /// `range` must hold every result, since a range of one number stands for the operation. One that does not fit a
    /// word has wrapped, and says nothing.
    pub fn alu(&mut self, alu: Alu, first: Lanes, second: Lanes, range: Range) -> Lanes {
        let range = if range.fits(31) { range } else { Range::WORD };
        let neutral = match alu {
            Alu::Add | Alu::Sub | Alu::Or | Alu::Xor | Alu::ShiftLeft | Alu::ShiftRight | Alu::SignedShiftRight => 0,
            Alu::Mul => 1,
            Alu::And => -1,
            _ => i64::MAX,
        };
        match range.only() {
            Some(number) => self.number(number),
            None if self.known(second) == Some(neutral) => first,
            None if self.known(first) == Some(neutral) && matches!(alu, Alu::Add | Alu::Mul | Alu::Or | Alu::And) => {
                second
            }
            None => Lanes { id: self.raw(alu, first.id, second.id), range },
        }
    }

    pub fn with_number(&mut self, alu: Alu, first: Lanes, number: i64, range: Range) -> Lanes {
        let second = self.number(number);
        self.alu(alu, first, second, range)
    }

    /// A mask of the low bits of a word that every lane holds.
    pub fn lanes_of(&mut self, bits: Id) -> Lanes {
        let to_the_top = self.table(|lane| 31 - lane);
        let signs = Lanes::any(self.raw(Alu::ShiftLeft, bits, to_the_top));
        self.with_number(Alu::SignedShiftRight, signs, 31, Range::MASK)
    }

    pub fn select(&mut self, mask: Lanes, yes: Lanes, no: Lanes) -> Lanes {
        let range = self.range(yes).hull(self.range(no));
        let id = match (self.known(mask), self.known(yes), self.known(no)) {
            (Some(0), ..) => return no,
            (Some(_), ..) => return yes,
            _ if yes.id == no.id => yes.id,
            _ if let Some(number) = range.only() => return self.number(number),
            (_, Some(-1), _) => self.or(mask, no).id,
            (_, _, Some(0)) => self.and(mask, yes).id,
            (_, Some(0), _) | (_, _, Some(-1)) => {
                let others = self.not(mask);
                self.select(others, no, yes).id
            }
            _ => self.raw_select(mask.id, yes.id, no.id),
        };
        Lanes { id, range }
    }

    pub fn raw_select(&mut self, mask: Id, yes: Id, no: Id) -> Id {
        match self.opposite(mask) {
            _ if yes == no => yes,
            Some(mask) => self.tape.value(Step::Select { mask, yes: no, no: yes }),
            None => self.tape.value(Step::Select { mask, yes, no }),
        }
    }

    pub fn test(&mut self, op: BinaryOp, left: Lanes, right: Lanes) -> Lanes {
        let ranges = if left.id == right.id { [Range(0, 0); 2] } else { [left, right].map(|side| self.range(side)) };
        self.comparison_by(op, ranges, |this, equality, swapped| {
            let (first, second) = if swapped { (left, right) } else { (right, left) };
            this.raw(if equality { Alu::Equal } else { Alu::Greater }, first.id, second.id)
        })
    }

    /// Any comparison, out of `basic(equality, swapped)`: "equal" or else "less", of operands that may be swapped.
    pub fn comparison_by(
        &mut self,
        op: BinaryOp,
        [left, right]: [Range; 2],
        basic: impl FnOnce(&mut Self, bool, bool) -> Id,
    ) -> Lanes {
        let (equality, swapped) =
            (matches!(op, BinaryOp::Eq | BinaryOp::Ne), matches!(op, BinaryOp::Gt | BinaryOp::Le));
        let (low, high) = if swapped { (right, left) } else { (left, right) };
        let holds = match equality {
            true if low.1 < high.0 || high.1 < low.0 => self.number(0),
            true if low.hull(high).only().is_some() => self.number(-1),
            false if low.1 < high.0 => self.number(-1),
            false if low.0 >= high.1 => self.number(0),
            _ => Lanes::mask(basic(self, equality, swapped)),
        };
        if matches!(op, BinaryOp::Ne | BinaryOp::Le | BinaryOp::Ge) { self.not(holds) } else { holds }
    }

    pub fn is_zero(&mut self, lanes: Lanes) -> Lanes {
        let zero = self.number(0);
        self.test(BinaryOp::Eq, lanes, zero)
    }

    /// Whether `index` is negative, or at least `count`, which is not.
    pub fn is_outside(&mut self, index: Lanes, count: Lanes) -> Lanes {
        if self.range(index).0 >= 0 {
            return self.test(BinaryOp::Ge, index, count);
        }
        let greater = self.alu(Alu::UnsignedMax, index, count, Range::WORD);
        self.test(BinaryOp::Eq, greater, index)
    }

    /// What a value is the complement of, if that is how it was made.
    pub fn opposite(&self, id: Id) -> Option<Id> {
        let Step::Alu(Alu::Xor, inner, bits) = self.tape.steps[id.0] else { return None };
        (self.tape.steps[bits.0] == Step::Table([-1; _])).then_some(inner)
    }

    pub fn not(&mut self, lanes: Lanes) -> Lanes {
        let range = self.range(lanes).map(|number| !number);
        match self.opposite(lanes.id) {
            Some(id) => Lanes { id, range },
            None => self.with_number(Alu::Xor, lanes, -1, range),
        }
    }

    pub fn and(&mut self, left: Lanes, right: Lanes) -> Lanes {
        let (a, b) = (self.range(left), self.range(right));
        let range = match (a, b) {
            _ if let (Some(a), Some(b)) = (a.only(), b.only()) => Range(a & b, a & b),
            (Range(0.., a), Range(0.., b)) => Range(0, a.min(b)),
            (Range(0.., most), _) | (_, Range(0.., most)) => Range(0, most),
            _ => Range::of_bits(a.hull(b).bits()),
        };
        let (first, second) = if self.opposite(left.id).is_some() { (left, right) } else { (right, left) };
        match self.opposite(first.id).filter(|_| a.only().or(b.only()).is_none()) {
            _ if left.id == right.id => left,
            Some(without) => self.alu(Alu::AndNot, Lanes::any(without), second, range),
            None => self.alu(Alu::And, left, right, range),
        }
    }

    pub fn or(&mut self, left: Lanes, right: Lanes) -> Lanes {
        let (a, b) = (self.range(left), self.range(right));
        match (a.only(), b.only()) {
            (Some(-1), _) | (_, Some(-1)) => self.number(-1),
            (Some(a), Some(b)) => self.number(a | b),
            _ if left.id == right.id => left,
            _ => self.alu(Alu::Or, left, right, Range::of_bits(a.hull(b).bits())),
        }
    }
}
