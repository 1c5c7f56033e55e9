//! AVX-512 works out any function of three bits in one instruction. This folds bitwise steps into such functions.

use super::super::tape::{Alu, Id, Step};

/// The truth tables of the three operands themselves.
const OPERANDS: [u8; 3] = [0xf0, 0xcc, 0xaa];

pub fn fold_logic(steps: &mut [Step]) {
    let mut uses = vec![0; steps.len()];
    steps.iter().flat_map(Step::operands).for_each(|operand| uses[operand.0] += 1);
    // A step may not move past a store, which could change what it reads.
    let mut last_store = 0;
    for index in 0..steps.len() {
        if matches!(steps[index], Step::Store(..)) {
            last_store = index;
        }
        let Some(mut logic) = Logic::of(steps, index) else { continue };
        let mut grew = matches!(steps[index], Step::Select { .. });
        for operand in steps[index].operands().filter(|operand| uses[operand.0] == 1 && operand.0 > last_store) {
            if let Some(whole) = Logic::of(steps, operand.0).and_then(|inner| logic.with(operand, &inner)) {
                (logic, grew, steps[operand.0]) = (whole, true, Step::Nothing);
            }
        }
        if grew {
            steps[index] =
                Step::Logic(logic.table, [0, 1, 2].map(|nth| logic.operands[nth.min(logic.operands.len() - 1)]));
        }
    }
}

/// The same function, for its operands in another order.
pub fn reordered(table: u8, order: [usize; 3]) -> u8 {
    apply(table, [0, 1, 2].map(|old| OPERANDS[order.iter().position(|&from| from == old).expect("it is an order")]))
}

struct Logic {
    table: u8,
    operands: Vec<Id>,
}

impl Logic {
    fn of(steps: &[Step], index: usize) -> Option<Self> {
        let [a, b, _] = OPERANDS;
        let table = match steps[index] {
            Step::Alu(Alu::Xor, inner, bits) if steps[bits.0] == Step::Table([-1; _]) => {
                return Some(Self { table: !a, operands: vec![inner] });
            }
            Step::Alu(Alu::And, ..) => a & b,
            Step::Alu(Alu::AndNot, ..) => !a & b,
            Step::Alu(Alu::Or, ..) => a | b,
            Step::Alu(Alu::Xor, ..) => a ^ b,
            Step::Select { .. } => 0xca,
            Step::Logic(table, _) => table,
            _ => return None,
        };
        Some(Self { table, operands: steps[index].operands().collect() })
    }

    /// With `inner` in place of one operand, if there are still no more than three.
    fn with(&self, replaced: Id, inner: &Self) -> Option<Self> {
        let mut operands: Vec<Id> = Vec::new();
        for &operand in self.operands.iter().filter(|&&operand| operand != replaced).chain(&inner.operands) {
            operands.extend((!operands.contains(&operand)).then_some(operand));
        }
        if operands.len() > 3 {
            return None;
        }
        let table_of =
            |id: Option<&Id>| operands.iter().position(|known| Some(known) == id).map_or(0, |nth| OPERANDS[nth]);
        let within = apply(inner.table, [0, 1, 2].map(|nth| table_of(inner.operands.get(nth))));
        let outer = [0, 1, 2]
            .map(|nth| self.operands.get(nth))
            .map(|id| if id == Some(&replaced) { within } else { table_of(id) });
        Some(Self { table: apply(self.table, outer), operands })
    }
}

fn apply(table: u8, [a, b, c]: [u8; 3]) -> u8 {
    (0..8).fold(0, |result, bit| {
        let row = (a >> bit & 1) << 2 | (b >> bit & 1) << 1 | c >> bit & 1;
        result | (table >> row & 1) << bit
    })
}
