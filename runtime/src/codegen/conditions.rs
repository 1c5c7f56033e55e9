//! Conditions: as jumps where they steer, and without any where both ways are cheap.

use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::ir::{BinaryOp, Expr, ExprKind, Op, Place, Stmt, Type, UnaryOp};
use ludic_compiler::with_stack;

use super::flow::Label;
use super::translator::{Translator, Val};

/// The most operations that are worth doing needlessly to save a branch that may be mispredicted.
const CHEAP: usize = 6;

impl<'t> Translator<'t> {
    pub fn condition(&mut self, expr: &'t Expr, yes: Label, no: Label) {
        if !self.reachable() {
            return;
        }
        with_stack(|| match &expr.kind {
            ExprKind::Op(Op::Unary(UnaryOp::Not), operands) => self.condition(&operands[0], no, yes),
            ExprKind::Op(Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), operands) => {
                let second = self.label();
                let (if_true, if_false) = if *op == BinaryOp::And { (second, no) } else { (yes, second) };
                self.condition(&operands[0], if_true, if_false);
                self.resume(second);
                self.condition(&operands[1], yes, no);
            }
            ExprKind::Op(op @ (Op::Alive | Op::Has(_)), operands) => {
                let entity = self.expr(&operands[0])[0];
                self.branch_on_entity(entity, if let Op::Has(property) = op { Some(*property) } else { None }, yes, no);
            }
            ExprKind::After(stmts, value) => {
                stmts.iter().for_each(|stmt| self.stmt(stmt));
                self.condition(value, yes, no);
            }
            ExprKind::Call(id, args) if self.call_branching(*id, args, expr.span, [yes, no]) => {}
            _ => {
                let value = self.expr(expr)[0];
                self.branch(value, yes, no);
            }
        });
    }

    /// `and` or `or` as a value.
    pub fn logic(&mut self, expr: &'t Expr, op: BinaryOp, operands: &'t [Expr]) -> Value {
        if self.is_cheap(&operands[1]) {
            let [left, right] = [0, 1].map(|side| self.expr(&operands[side])[0]);
            return if op == BinaryOp::And { self.b.ins().band(left, right) } else { self.b.ins().bor(left, right) };
        }
        self.truth(expr)
    }

    /// A condition that takes jumps, as a value.
    pub fn truth(&mut self, expr: &'t Expr) -> Value {
        let (yes, no, end) = (self.label(), self.label(), self.label_with(I8, 1));
        self.condition(expr, yes, no);
        for (label, value) in [(yes, 1), (no, 0)] {
            self.resume(label);
            let value = self.int(I8, value);
            self.jump(end, &[value]);
        }
        self.resume(end)[0]
    }

    /// Turns `if c { local = cheap } else { local = cheap }`, with or without its `else`, into a select.
    pub fn choose_without_branching(&mut self, branches: &'t [(Expr, Vec<Stmt>)], otherwise: &'t [Stmt]) -> bool {
        let [(condition, body)] = branches else { return false };
        let [Stmt::Assign(Place::Local(local), when_true, _)] = body.as_slice() else { return false };
        let when_false = match otherwise {
            [] => None,
            [Stmt::Assign(Place::Local(other), value, _)] if other == local => Some(value),
            _ => return false,
        };
        let compares = matches!(condition.kind, ExprKind::Op(Op::Binary(op), _) if op.is_comparison());
        if !(compares || self.is_cheap(condition))
            || !self.is_cheap(when_true)
            || !when_false.is_none_or(|value| self.is_cheap(value))
        {
            return false;
        }
        let (condition, when_true) = (self.expr(condition)[0], self.expr(when_true));
        let when_false = when_false.map(|value| self.expr(value)).unwrap_or_else(|| self.read_local(*local));
        let chosen: Val =
            when_true.into_iter().zip(when_false).map(|(yes, no)| self.b.ins().select(condition, yes, no)).collect();
        self.write_local(*local, 0, &chosen);
        true
    }

    /// Whether `expr` is short, changes nothing and cannot fail.
    fn is_cheap(&self, expr: &Expr) -> bool {
        self.plan.optimise && cost(expr, CHEAP).is_some()
    }
}

/// What is left of `budget` after `expr`.
fn cost(expr: &Expr, budget: usize) -> Option<usize> {
    let ExprKind::Op(op, operands) = &expr.kind else {
        let plain = expr.is_constant() || matches!(expr.kind, ExprKind::Read(Place::Local(_) | Place::Global(_)));
        return plain.then_some(budget);
    };
    let safe = match op {
        Op::Binary(BinaryOp::Div | BinaryOp::Rem) => false,
        Op::Binary(_) | Op::Unary(_) => expr.ty != Type::Fixed && operands[0].ty != Type::String,
        Op::Convert => expr.ty != Type::Fixed,
        _ => matches!(op, Op::Retype | Op::Min | Op::Max | Op::Lane(_) | Op::Pair),
    };
    operands.iter().try_fold(budget.checked_sub(1).filter(|_| safe)?, |left, operand| cost(operand, left))
}
