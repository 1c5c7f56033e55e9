//! The loop's own rows. They are read as whole vectors, and what has changed is written once, at the end.

use indexmap::IndexMap;
use ludic_compiler::ir::{FieldId, Type};

use super::ranges::Range;
use super::tape::{Alu, At, Id, Rows, Step};
use super::{Cell, Lanes, MEMBERS, Val, Wide};

/// How a column holds its values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stored {
    Bit,
    Flag,
    Byte,
    Word,
    Pair,
}

impl Wide<'_> {
    pub fn column_of(&self, field: FieldId) -> Cell {
        let stored = match self.ir[field].ty {
            Type::Bool => Stored::Flag,
            Type::Vector | Type::IVec2 | Type::Long => Stored::Pair,
            _ => Stored::Word,
        };
        Cell::Column(At::world(self.layout.fields[field.0].column), stored)
    }

    /// What a local or a column holds by now.
    pub fn read(&mut self, cell: Cell) -> Val {
        let Cell::Column(at, stored) = cell else { return self.state.cells[&cell] };
        let Some(&new) = self.state.cells.get(&cell) else { return self.load(at, stored) };
        let written = self.state.cells[&Cell::Written(at)].one();
        if self.known(written) == Some(-1) {
            return new;
        }
        let old = self.load(at, stored);
        self.merge(written, new, old)
    }

    pub fn write(&mut self, cell: Cell, value: Val) {
        self.state.cells.insert(cell, value);
        if let Cell::Column(at, _) = cell {
            let everybody = self.number(-1);
            self.state.cells.insert(Cell::Written(at), Val::One(everybody));
        }
    }

    /// What a column held when the turn began.
    pub fn load(&mut self, at: At, stored: Stored) -> Val {
        Val::One(match stored {
            Stored::Bit => {
                let bits = self.tape.value(Step::Splat(at, Rows::Bits));
                self.lanes_of(bits)
            }
            Stored::Flag => {
                let byte = self.load(at, Stored::Byte).one();
                self.mask_of(byte)
            }
            Stored::Byte => Lanes::any(self.tape.value(Step::Load(at, Rows::Bytes))),
            Stored::Word => Lanes::any(self.tape.value(Step::Load(at, Rows::Words))),
            Stored::Pair => {
                let [low, high] = [0, 1].map(|half| self.tape.value(Step::Load(at, Rows::Pairs(half))));
                let lanes = self.lanes;
                let order = self.table(|lane| picked_from(lane, lanes));
                return Val::Pair([[0, 2, 0, 2], [1, 3, 1, 3]].map(|words| {
                    let picked = self.raw(Alu::Pick(words), low, high);
                    Lanes::any(self.raw(Alu::Permute, order, picked))
                }));
            }
        })
    }

    /// From 0 or 1.
    pub fn mask_of(&mut self, flag: Lanes) -> Lanes {
        let zero = self.number(0);
        Lanes::mask(self.raw(Alu::Sub, zero.id, flag.id))
    }

    pub fn flag_of(&mut self, mask: Lanes) -> Lanes {
        self.with_number(Alu::ShiftRight, mask, 31, self.range(mask).map(|number| -number))
    }

    /// Ends the turn of the lanes that are not lost.
    pub fn write_back(&mut self) {
        if self.state.dead {
            return;
        }
        let (kept, cells) = (self.sound(), std::mem::take(&mut self.state.cells));
        // The other lanes keep their rows, whatever was assumed of the running ones.
        self.retract(0);
        let mut by_writers = IndexMap::<Id, Vec<_>>::new();
        for (&cell, &value) in &cells {
            if let Cell::Column(at, stored) = cell {
                let value = self.detached(value);
                by_writers.entry(cells[&Cell::Written(at)].one().id).or_default().push((at, stored, value));
            }
        }
        for (writers, columns) in by_writers {
            let everybody = self.number(-1).id;
            let mask = if writers == everybody { kept } else { self.raw(Alu::And, kept, writers) };
            let start = (writers != everybody).then(|| self.tape.act(Step::Skip(mask)));
            columns.into_iter().for_each(|(at, stored, value)| self.store(at, stored, mask, value));
            start.into_iter().for_each(|start| self.tape.join(start, writers));
        }
        let steps = cells[&Cell::Steps].one();
        if steps.range != Range(0, 0) {
            let steps = self.raw(Alu::And, kept, steps.id);
            self.tape.act(Step::Charge(steps));
        }
        let left = self.raw(Alu::AndNot, kept, self.on);
        self.tape.act(Step::Store(MEMBERS, Rows::Bits, left));
    }

    /// A copy of a value that is still in its column, where a write could change it.
    fn detached(&mut self, value: Val) -> Val {
        let mut copy = |Lanes { id, range }| match self.tape.steps[id.0] {
            Step::Load(..) => Lanes { id: self.raw(Alu::Max, id, id), range },
            _ => Lanes { id, range },
        };
        if let Val::Pair(pair) = value { Val::Pair(pair.map(copy)) } else { Val::One(copy(value.one())) }
    }

    fn store(&mut self, at: At, stored: Stored, mask: Id, value: Val) {
        let (rows, new) = match stored {
            Stored::Pair => {
                let lanes = self.lanes;
                let order =
                    self.table(|word| (0..lanes).position(|lane| picked_from(lane, lanes) == word).unwrap_or(0));
                let [x, y] = value.pair().map(|part| self.raw(Alu::Permute, order, part.id));
                let mask = self.raw(Alu::Permute, order, mask);
                for (half, zip) in [Alu::ZipLow, Alu::ZipHigh].into_iter().enumerate() {
                    let (mask, new) = (self.raw(zip, mask, mask), self.raw(zip, x, y));
                    let old = self.tape.value(Step::Load(at, Rows::Pairs(half)));
                    let merged = self.raw_select(mask, new, old);
                    self.tape.act(Step::Store(at, Rows::Pairs(half), merged));
                }
                return;
            }
            Stored::Bit => (Rows::Bits, value.one()),
            Stored::Flag => (Rows::Bytes, self.flag_of(value.one())),
            Stored::Byte => (Rows::Bytes, value.one()),
            Stored::Word => (Rows::Words, value.one()),
        };
        let old = self.load(at, if stored == Stored::Flag { Stored::Byte } else { stored }).one();
        let merged = self.raw_select(mask, new.id, old.id);
        self.tape.act(Step::Store(at, rows, merged));
    }
}

/// Where `Pick` leaves a lane's word, having taken two from each four of the first half and two from the second.
fn picked_from(lane: usize, lanes: usize) -> usize {
    let (half, within) = (lane / (lanes / 2), lane % (lanes / 2));
    within / 2 * 4 + half % 2 * 2 + within % 2
}
