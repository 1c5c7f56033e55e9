//! Branches in lanes, and the lanes that are lost on the way.
//!
//! Which lanes are on or lost is tracked without ranges, since those say nothing of lost lanes.

use ludic_compiler::with_stack;

use super::tape::{Alu, Id, Step};
use super::{Cell, Lanes, State, Val, Wide};

impl Wide<'_> {
    /// Translates `side(true)` for the lanes of the mask, and `side(false)` for the rest.
    pub fn branch(&mut self, mask: Lanes, mut side: impl FnMut(&mut Self, bool)) {
        if !self.goes_on(self.state.cells.len()) {
            return;
        }
        if let Some(known) = self.known(mask) {
            return with_stack(|| side(self, known != 0));
        }
        let masks = [mask, self.not(mask)];
        let [yes, no] = [0, 1].map(|nth| self.region(masks[nth], |this| side(this, nth == 0)));
        if yes.dead && no.dead {
            return self.give_up();
        }
        for (mask, state) in masks.into_iter().zip([&yes, &no]) {
            if state.dead {
                self.lose(mask);
            } else if let Some(lost) = state.lost {
                let lost = self.raw(Alu::And, mask.id, lost);
                self.state.lost = self.either(self.state.lost, Some(lost));
            }
        }
        let lost = self.state.lost;
        self.state = match (yes.dead, no.dead) {
            (true, _) => State { lost, ..no },
            (_, true) => State { lost, ..yes },
            _ => State { lost, ..self.joined(mask, yes, no) },
        };
    }

    pub fn merge(&mut self, mask: Lanes, yes: Val, no: Val) -> Val {
        match (yes, no) {
            (Val::One(yes), Val::One(no)) => Val::One(self.select(mask, yes, no)),
            (Val::Pair(yes), Val::Pair(no)) => Val::Pair([0, 1].map(|part| self.select(mask, yes[part], no[part]))),
            _ => self.long_select(mask, yes, no),
        }
    }

    /// Loses the running lanes in which `which` is not zero.
    pub fn lose(&mut self, which: Lanes) {
        if !self.range(which).has_zero() {
            self.give_up();
        } else if self.known(which).is_none() {
            self.state.lost = self.either(self.state.lost, Some(which.id));
            self.assume_mask(which.id, false);
        }
    }

    pub fn lose_unless(&mut self, mask: Lanes) {
        let failing = self.not(mask);
        self.lose(failing);
    }

    /// Loses every running lane.
    pub fn give_up(&mut self) {
        self.state.dead = true;
    }

    /// The running lanes that are not lost. Only their values can be trusted.
    pub fn sound(&mut self) -> Id {
        let Some(lost) = self.either(self.lost_before, self.state.lost) else { return self.on };
        let zero = self.number(0);
        let kept = self.raw(Alu::Equal, lost, zero.id);
        self.raw(Alu::And, self.on, kept)
    }

    /// The state after one side of a branch.
    fn region(&mut self, mask: Lanes, translate: impl FnOnce(&mut Self)) -> State {
        let (before, on, lost_before, assumptions) =
            (self.state.clone(), self.on, self.lost_before, self.assumptions.len());
        self.on = match self.opposite(mask.id) {
            Some(others) => self.raw(Alu::AndNot, others, on),
            None => self.raw(Alu::And, mask.id, on),
        };
        (self.lost_before, self.state.lost) = (self.either(lost_before, before.lost), None);
        let start = self.tape.act(Step::Skip(self.on));
        self.assume_mask(mask.id, true);
        with_stack(|| translate(self));

        let mut after = std::mem::replace(&mut self.state, before);
        after.cells.values_mut().for_each(|value| *value = self.settled(*value));
        after.going = self.settled(Val::One(after.going)).one();
        self.retract(assumptions);
        self.tape.join(start, mask.id);
        (self.on, self.lost_before) = (on, lost_before);
        after
    }

    /// A cell that only one side has is of no use to the other's lanes, unless it says who has written.
    fn joined(&mut self, mask: Lanes, mut yes: State, no: State) -> State {
        for (&cell, value) in &mut yes.cells {
            if let Some(other) = no.cells.get(&cell).copied().or_else(|| self.untouched(cell)) {
                *value = self.merge(mask, *value, other);
            }
        }
        for (cell, value) in no.cells {
            if !yes.cells.contains_key(&cell) {
                let merged = self.untouched(cell).map_or(value, |other| self.merge(mask, other, value));
                yes.cells.insert(cell, merged);
            }
        }
        State { going: self.select(mask, yes.going, no.going), ..yes }
    }

    fn untouched(&mut self, cell: Cell) -> Option<Val> {
        matches!(cell, Cell::Written(_)).then(|| Val::One(self.number(0)))
    }

    fn either(&mut self, first: Option<Id>, second: Option<Id>) -> Option<Id> {
        first.into_iter().chain(second).reduce(|first, second| self.raw(Alu::Or, first, second))
    }
}
