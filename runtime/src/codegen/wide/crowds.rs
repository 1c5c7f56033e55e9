//! Filling a crowd's columns and reading its results, for the loop's own entities.

use ludic_compiler::ir::{BinaryOp, Op, Type};

use super::columns::Stored;
use super::ranges::Range;
use super::tape::{Alu, At, Base, Step};
use super::{Cell, Val, Wide};
use crate::builtins::crowd_columns::*;

impl Wide<'_> {
    pub fn crowd(&mut self, op: Op, args: &[Val]) -> Option<Val> {
        let Step::Splat(At { base: Base::Captures, offset, .. }, _) = self.tape.steps[args[0].pair()[0].id.0] else {
            return None;
        };
        let column = |column: usize| At { base: Base::Captures, via: Some(offset as usize), offset: column as i64 };
        let (stage, everybody) = (self.single(column(STAGE), &Type::Int).one(), Val::One(self.number(-1)));
        let writes = match op {
            _ if args[1].one().id != self.own.id => return None,
            Op::CrowdAdd => {
                let groups = self.number(64);
                let unknown = self.is_outside(args[4].one(), groups);
                [stage, unknown].into_iter().for_each(|wrong| self.lose(wrong));
                let words = [(HANDLE, 1), (PLACE[0], 2), (PLACE[1], 3), (SCALE, 5), (RADIUS, 6)];
                let words = words.into_iter().map(|(column, arg)| (column, Stored::Word, args[arg]));
                words.chain([(GROUP, Stored::Byte, args[4]), (PRESENT, Stored::Bit, everybody)]).collect()
            }
            Op::CrowdCarry => {
                let [x, y] = args[2].pair().map(Val::One);
                vec![(CARRIED[0], Stored::Word, x), (CARRIED[1], Stored::Word, y), (CARRYING, Stored::Bit, everybody)]
            }
            _ => {
                let result = self.known(args[2].one())? as usize;
                let needed = i64::from(if result == 0 { PUSHES_SUMMED } else { GROUPS_SUMMED });
                let reached = self.with_number(Alu::And, stage, needed, Range(0, needed));
                let early = self.is_zero(reached);
                self.lose(early);
                let present = self.load(column(PRESENT), Stored::Bit).one();
                let handles = self.load(column(HANDLE), Stored::Word).one();
                let same = self.test(BinaryOp::Eq, handles, self.own);
                let member = self.and(present, same);
                return Some(Val::Pair(RESULTS[result].map(|part| {
                    let part = self.load(column(part), Stored::Word).one();
                    self.and(part, member)
                })));
            }
        };
        // Writes through two names for one crowd would be stored out of order.
        self.crowds_filled.insert(offset as usize / 8);
        for other in self.crowds_filled.clone().into_iter().filter(|&other| 8 * other != offset as usize) {
            let other = self.captured(other, &Type::Crowd);
            let same = self.comparison(BinaryOp::Eq, &Type::Crowd, args[0], other)?;
            self.lose(same);
        }
        writes.into_iter().for_each(|(offset, stored, value)| self.write(Cell::Column(column(offset), stored), value));
        Some(args[1])
    }
}
