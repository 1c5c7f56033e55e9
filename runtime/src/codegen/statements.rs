//! Statements.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_frontend::Switch;
use ludic_compiler::effects::Trait;
use ludic_compiler::ir::{Expr, ExprKind, LocalId, Node, Stmt};
use ludic_compiler::with_stack;

use super::flow::{Label, Loop};
use super::plan::HEAVY;
use super::problems::Problem;
use super::translator::{Translator, machine_type, one};

impl<'t> Translator<'t> {
    pub fn block(&mut self, stmts: &'t [Stmt]) {
        let exit = self.exit;
        stmts.iter().for_each(|stmt| self.stmt(stmt));
        self.exit = exit;
    }

    pub fn stmt(&mut self, stmt: &'t Stmt) {
        if !self.reachable() {
            return;
        }
        with_stack(|| match stmt {
            Stmt::Let(local, value) => {
                let value = self.expr(value);
                self.bind(*local, value);
            }
            Stmt::Assign(place, value, span) => self.assign(place, value, *span),
            Stmt::Eval(expr) => drop(self.expr(expr)),
            Stmt::If(branches, otherwise) => self.choose(branches, otherwise),
            Stmt::Switch { value, arms, otherwise } => self.switch(value, arms, otherwise),
            Stmt::While(condition, body) => self.repeat_while(condition, body),
            Stmt::Range { counter, from, to, body } => self.count(*counter, [from, to], body),
            Stmt::Query(query) => self.query(query),
            Stmt::Break(_) => self.jump(self.innermost_loop().end, &[]),
            Stmt::Continue => self.jump(self.innermost_loop().next, &[]),
            Stmt::Return(value, _) => self.return_from_function(value.as_ref()),
            Stmt::Fail(message, span) => {
                let cold = std::mem::replace(&mut self.cold, true);
                let message = self.expr(message);
                self.fail(Problem::Raised, *span, &message);
                self.cold = cold;
            }
        });
    }

    /// Translates a loop's body, and goes on where its next turn begins.
    pub fn turn(&mut self, body: &'t [Stmt], next: Label, end: Label) {
        self.loops.push(Loop { next, end });
        self.block(body);
        self.loops.pop();
        self.resume(next);
    }

    fn innermost_loop(&self) -> Loop {
        *self.loops.last().expect("the checker keeps `break` and `continue` in loops")
    }

    fn choose(&mut self, branches: &'t [(Expr, Vec<Stmt>)], otherwise: &'t [Stmt]) {
        if self.choose_without_branching(branches, otherwise) {
            return;
        }
        let end = self.label();
        for (condition, body) in branches {
            let (yes, no) = (self.label(), self.label());
            self.condition(condition, yes, no);
            self.arm(yes, body, end);
            self.resume(no);
        }
        let last = self.label();
        self.arm(last, otherwise, end);
        self.resume(end);
    }

    fn switch(&mut self, value: &'t Expr, arms: &'t [(Vec<i32>, Vec<Stmt>)], otherwise: &'t [Stmt]) {
        let value = self.expr(value)[0];
        if !self.reachable() {
            return;
        }
        let (end, fallback) = (self.label(), self.label());
        let labels: Vec<_> = arms.iter().map(|_| self.label()).collect();
        let mut cases = arms.iter().zip(&labels).flat_map(|(arm, &label)| arm.0.iter().map(move |&case| (case, label)));
        if let Some(known) = self.constant(value) {
            self.jump(cases.find(|case| i64::from(case.0) == known).map_or(fallback, |case| case.1), &[]);
        } else {
            let mut switch = Switch::new();
            for (case, label) in cases {
                if !switch.entries().contains_key(&(case as u32).into()) {
                    switch.set_entry((case as u32).into(), self.edge(label));
                }
            }
            let fallback = self.edge(fallback);
            switch.emit(&mut self.b, value, fallback);
            self.dead_end();
        }
        labels.into_iter().zip(arms).for_each(|(label, arm)| self.arm(label, &arm.1, end));
        self.arm(fallback, otherwise, end);
        self.resume(end);
    }

    fn arm(&mut self, label: Label, body: &'t [Stmt], end: Label) {
        if matches!(body.last(), Some(Stmt::Fail(..))) {
            self.mark_cold(label);
        }
        self.resume(label);
        let weight = if self.reachable() { self.plan.weight(self.ir, body) } else { 0 };
        if weight > HEAVY {
            self.charge_steps(weight, None);
        }
        self.block(body);
        self.jump(end, &[]);
    }

    fn repeat_while(&mut self, condition: &'t Expr, body: &'t [Stmt]) {
        let [end, head, next, inside] = [(); 4].map(|()| self.label());
        let weight = self.plan.turn_weight(self.ir, &[condition], body);
        self.prepare_loop(body.iter().map(Node::Stmt).chain([Node::Expr(condition)]));
        self.open(head);
        self.charge_steps(weight, Some(condition.span));
        self.loops.push(Loop { next, end });
        self.condition(condition, inside, end);
        self.loops.pop();
        self.resume(inside);
        self.turn(body, next, end);
        self.close(head);
        self.resume(end);
    }

    fn count(&mut self, counter: LocalId, bounds: [&'t Expr; 2], body: &'t [Stmt]) {
        let (span, ty) = (bounds[0].span.to(bounds[1].span), machine_type(&bounds[0].ty));
        let span = if span.start <= span.end && span.file == bounds[1].span.file { span } else { bounds[1].span };
        let [from, to] = bounds.map(|bound| self.expr(bound)[0]);
        let [end, head, next] = [(); 3].map(|()| self.label());
        let empty = self.compare(IntCC::SignedGreaterThanOrEqual, from, to);
        self.jump_if(empty, true, end);
        let weight = self.plan.turn_weight(self.ir, &[], body);
        // A loop that runs to its end can pay for every turn at once.
        let prepaid = !self.prepare_loop(body.iter().map(Node::Stmt)) && ty != I64;
        if prepaid {
            let turns = self.b.ins().isub(to, from);
            let turns = self.resize(turns, I64, false);
            let steps = self.b.ins().imul_imm_u(turns, weight);
            self.charge(steps, Some(span));
        }
        let variable = self.b.declare_var(ty);
        self.b.def_var(variable, from);
        self.open(head);
        let current = self.b.use_var(variable);
        self.bind(counter, one(current));
        if !prepaid {
            self.charge_steps(weight, Some(span));
        }
        self.turn(body, next, end);
        let following = self.b.ins().iadd_imm_u(current, 1);
        self.b.def_var(variable, following);
        let last = self.compare(IntCC::Equal, following, to);
        self.branch(last, end, head);
        self.close(head);
        self.resume(end);
    }

    /// Forgets what a turn of the loop may undo. True when the loop may end early, or does things that a host sees.
    fn prepare_loop(&mut self, parts: impl Iterator<Item = Node<'t>>) -> bool {
        let (ir, caller) = (self.ir, self.frame().function);
        let (mut restructures, mut interrupts) = (false, false);
        let mut visit = |node| {
            let effects = match node {
                Node::Stmt(Stmt::Break(_) | Stmt::Return(..)) => return interrupts = true,
                Node::Expr(Expr { kind: ExprKind::Call(callee, _), .. }) => &ir[*callee].effects,
                Node::Expr(Expr { kind: ExprKind::CallValue(_), .. }) => &caller.effects,
                _ => return,
            };
            restructures |= effects.restructures();
            interrupts |= [Trait::Quits, Trait::Prints, Trait::Allocates].into_iter().any(|what| effects.does(what));
        };
        parts.for_each(|part| part.walk(&mut visit));
        if restructures {
            self.forget_entities();
        }
        restructures || interrupts
    }
}
