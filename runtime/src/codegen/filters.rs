//! The terms of a `where` that can be tested for 64 entities at once, with SIMD over their columns.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::{I8, I8X16, I32, I32X4, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::ir::{BinaryOp, Expr, ExprKind, FieldId, Op, Place, Program, Query, Set, Type, UnaryOp};

use super::Code;
use super::arithmetic::test_of;
use super::flow::Label;
use super::memory::Address;
use super::translator::Translator;

/// A query's filters, split in two.
pub struct Sieve<'t> {
    tests: Vec<Test>,
    /// The columns that the tests read.
    pub fields: Vec<FieldId>,
    /// What is left to test entity by entity.
    pub rest: Vec<&'t Expr>,
}

enum Test {
    Compare(FieldId, IntCC, i64),
    CompareColumns(FieldId, IntCC, FieldId),
    Not(Box<Test>),
    Both(BinaryOp, Box<[Test; 2]>),
    /// With whether it is in runs.
    Due(bool, i64),
    /// It lets through everybody whose period is not that of the block's first member.
    DueByField(bool, FieldId),
}

/// What a column is compared with.
#[derive(Clone, Copy)]
enum Other {
    Number(Value),
    Column(FieldId),
}

const DEEPEST_TEST: usize = 4;

impl<'t> Sieve<'t> {
    pub fn of(code: &Code, query: &'t Query) -> Self {
        let mut sieve = Self { tests: Vec::new(), fields: Vec::new(), rest: Vec::new() };
        // Testing a later term first would skip whatever an earlier one does, or how it fails.
        let mut leading = code.plan.optimise;
        for filter in &query.filters {
            let test = leading.then(|| sieve.test(&code.shape.ir, query, filter, 0)).flatten();
            leading = test.is_some();
            sieve.rest.extend((!test.as_ref().is_some_and(Test::is_exact)).then_some(filter));
            sieve.tests.extend(test);
        }
        sieve
    }

    fn test(&mut self, ir: &Program, query: &Query, expr: &Expr, depth: usize) -> Option<Test> {
        let mut column = |expr: &Expr| own_field(ir, query, expr).inspect(|&field| self.fields.push(field));
        let ExprKind::Op(op, operands) = &expr.kind else {
            return Some(Test::Compare(column(expr)?, IntCC::NotEqual, 0));
        };
        match (op, operands.as_slice()) {
            _ if depth == DEEPEST_TEST => None,
            (Op::Due | Op::DueInRuns, [period, entity]) if is_own(query, entity) => Some(match period.bits() {
                Some(period) => Test::Due(*op == Op::DueInRuns, period),
                None => {
                    Test::DueByField(*op == Op::DueInRuns, column(period).filter(|&field| ir[field].ty == Type::Int)?)
                }
            }),
            (Op::Binary(op), [left, right]) if op.is_comparison() && left.ty.size() == right.ty.size() => {
                match (left.bits(), right.bits()) {
                    (None, Some(bits)) => Some(Test::Compare(column(left)?, test_of(*op), bits)),
                    (Some(bits), None) => Some(Test::Compare(column(right)?, test_of(*op).swap_args(), bits)),
                    _ => Some(Test::CompareColumns(column(left)?, test_of(*op), column(right)?)),
                }
            }
            (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), [left, right]) => {
                let [left, right] = [left, right].map(|side| self.test(ir, query, side, depth + 1));
                Some(Test::Both(*op, Box::new([left?, right?])))
            }
            (Op::Unary(UnaryOp::Not), [inner]) => {
                self.test(ir, query, inner, depth + 1).filter(Test::is_exact).map(Box::new).map(Test::Not)
            }
            _ => None,
        }
    }
}

impl Test {
    fn is_exact(&self) -> bool {
        match self {
            Test::DueByField(..) => false,
            Test::Both(_, sides) => sides.iter().all(Test::is_exact),
            _ => true,
        }
    }
}

impl Translator<'_> {
    /// Narrows a mask that is not empty, and leaves for `empty` when nobody is left.
    pub fn sift(&mut self, sieve: &Sieve, block: Value, mut mask: Value, empty: Label) -> Value {
        for test in &sieve.tests {
            let passing = self.passing(test, block, mask);
            mask = self.b.ins().band(mask, passing);
            self.jump_if(mask, false, empty);
        }
        mask
    }

    fn passing(&mut self, test: &Test, block: Value, mask: Value) -> Value {
        match test {
            Test::Compare(field, test, bits) => {
                let value = self.int(if self.ir[*field].ty == Type::Bool { I8 } else { I32 }, *bits);
                self.compare_column(*field, block, *test, Other::Number(value))
            }
            Test::CompareColumns(left, test, right) => self.compare_column(*left, block, *test, Other::Column(*right)),
            Test::Not(inner) => {
                let inner = self.passing(inner, block, mask);
                self.b.ins().bnot(inner)
            }
            Test::Both(op, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.passing(side, block, mask));
                if *op == BinaryOp::And { self.b.ins().band(left, right) } else { self.b.ins().bor(left, right) }
            }
            Test::Due(in_runs, period) => {
                let period = self.int(I32, *period);
                self.due_bits(*in_runs, period, block)
            }
            Test::DueByField(in_runs, field) => {
                let (rows, first) = (self.block_rows(*field, block), self.b.ins().ctz(mask));
                let at = self.indexed(rows, first, 4);
                let period = self.load(I32, at);
                let (others, due) = (
                    self.compare_column(*field, block, IntCC::NotEqual, Other::Number(period)),
                    self.due_bits(*in_runs, period, block),
                );
                self.b.ins().bor(others, due)
            }
        }
    }

    fn compare_column(&mut self, field: FieldId, block: Value, test: IntCC, other: Other) -> Value {
        // The hardware has only "equal" and "greater", so the other tests are their opposites.
        if matches!(test, IntCC::NotEqual | IntCC::SignedLessThanOrEqual | IntCC::SignedGreaterThanOrEqual) {
            let opposite = self.compare_column(field, block, test.complement(), other);
            return self.b.ins().bnot(opposite);
        }
        let (rows, size) = (self.block_rows(field, block), self.layout.fields[field.0].size);
        let vector = if size == 1 { I8X16 } else { I32X4 };
        let mut answers: Vec<_> = (0..4 * size)
            .map(|part| {
                let values = self.load(vector, rows.plus(16 * part));
                let others = match other {
                    Other::Number(number) => self.b.ins().splat(vector, number),
                    Other::Column(field) => {
                        let rows = self.block_rows(field, block);
                        self.load(vector, rows.plus(16 * part))
                    }
                };
                self.b.ins().icmp(test, values, others)
            })
            .collect();
        while answers.len() > 4 {
            answers = answers.chunks(2).map(|pair| self.b.ins().snarrow(pair[0], pair[1])).collect();
        }
        let none = self.int(I64, 0);
        (0..).step_by(16).zip(answers).fold(none, |bits, (shift, answer)| {
            let part = self.b.ins().vhigh_bits(I32, answer);
            let part = self.resize(part, I64, false);
            let part = self.b.ins().ishl_imm_u(part, shift);
            self.b.ins().bor(bits, part)
        })
    }

    fn block_rows(&mut self, field: FieldId, block: Value) -> Address {
        let field = self.layout.fields[field.0];
        self.indexed(self.in_world(field.column), block, 64 * field.size)
    }
}

/// The field that `expr` reads from the loop's own entity, when it is one number in a column that the query has.
fn own_field(ir: &Program, query: &Query, expr: &Expr) -> Option<FieldId> {
    match &expr.kind {
        ExprKind::Op(Op::Retype, operands) if operands[0].ty.size() == expr.ty.size() => {
            own_field(ir, query, &operands[0])
        }
        ExprKind::Read(Place::Field { owner, field, index: None }) if is_own(query, owner) => {
            let known = &ir[*field];
            let number = matches!(known.ty, Type::Int | Type::Fixed | Type::Bool | Type::Entity | Type::Enum(_));
            (number && query.with.contains(&Set::Property(known.property))).then_some(*field)
        }
        _ => None,
    }
}

fn is_own(query: &Query, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Op(Op::Retype, operands) => is_own(query, &operands[0]),
        ExprKind::Op(Op::View(property), operands) => {
            query.with.contains(&Set::Property(*property)) && is_own(query, &operands[0])
        }
        ExprKind::Read(Place::Local(local)) => *local == query.entity,
        _ => false,
    }
}
