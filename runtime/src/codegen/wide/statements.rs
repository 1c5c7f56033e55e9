//! Statements and calls in lanes. Each takes the same steps from the budget as the ordinary code would.

use ludic_compiler::ir::{BinaryOp, Expr, FunctionId, LocalId, Place, Role, Stmt, Type};

use super::super::plan::HEAVY;
use super::ranges::Range;
use super::sweep::TURN_STEP_BITS;
use super::tape::Alu;
use super::{Cell, Lanes, Val, Wide};

impl<'t> Wide<'t> {
    pub fn turn(&mut self, filters: &[&'t Expr]) {
        let Some((filter, rest)) = filters.split_first() else { return self.block(&self.query.body) };
        let passes = self.expr(filter).one();
        self.branch(passes, |this, passes| if passes { this.turn(rest) } else { this.depart() });
    }

    pub fn block(&mut self, stmts: &'t [Stmt]) {
        for (index, stmt) in stmts.iter().enumerate() {
            if !self.goes_on(1) {
                return;
            }
            self.stmt(stmt);
            let (going, rest) = (self.state.going, &stmts[index + 1..]);
            if self.known(going) != Some(-1) && !rest.is_empty() {
                self.state.going = self.number(-1);
                return self.branch(going, |this, going| if going { this.block(rest) } else { this.depart() });
            }
        }
    }

    pub fn call(&mut self, id: FunctionId, args: &'t [Expr]) -> Option<Val> {
        let (function, args): (_, Vec<_>) = (&self.ir[id], args.iter().map(|arg| self.expr(arg)).collect());
        match function.role {
            _ if self.state.dead || function.recursive => return None,
            Role::Native { .. } => return self.call_builtin(function, &args),
            Role::Written | Role::Generated => {}
            _ => return None,
        }
        if self.plan.pays_on_entry(self.ir, id) {
            self.charge_steps(self.plan.entry_weight(self.ir, id));
        }
        self.effort += self.state.cells.len();
        self.depth += 1;
        let params = (0..).map(|param| Cell::Local(self.depth, LocalId(param)));
        self.state.cells.extend(params.zip(args));
        self.block(&function.body);
        self.depart();
        let result = self.state.cells.swap_remove(&Cell::Result(self.depth));
        self.state.going = self.number(-1);
        self.depth -= 1;
        Some(result.unwrap_or_else(|| self.zero(&function.result)))
    }

    /// A turn that takes a great many is lost.
    pub fn charge(&mut self, steps: Lanes) {
        let so_far = self.state.cells[&Cell::Steps].one();
        let total = self.alu(Alu::Add, so_far, steps, self.range(so_far).with(self.range(steps), |a, b| a + b));
        self.limit(total, TURN_STEP_BITS);
        self.state.cells.insert(Cell::Steps, Val::One(total));
    }

    fn charge_steps(&mut self, steps: i64) {
        let steps = self.number(steps.min(Range::of_bits(27).1));
        self.charge(steps);
    }

    fn stmt(&mut self, stmt: &'t Stmt) {
        match stmt {
            Stmt::Let(local, value) => {
                let value = self.expr(value);
                self.state.cells.insert(Cell::Local(self.depth, *local), value);
            }
            Stmt::Assign(place, value, _) => self.assign(place, value),
            Stmt::Eval(expr) => drop(self.expr(expr)),
            Stmt::If(branches, otherwise) => {
                self.choose(branches, otherwise, &|this, condition| this.expr(condition).one());
            }
            Stmt::Switch { value, arms, otherwise } => {
                let value = self.expr(value).one();
                self.choose(arms, otherwise, &|this, cases| this.is_among(value, cases));
            }
            Stmt::Return(value, _) => {
                let value = value.as_ref().map(|value| (Cell::Result(self.depth), self.expr(value)));
                self.state.cells.extend(value);
                self.depart();
            }
            Stmt::Continue => self.depart(),
            // Only the lanes that never enter a loop get past it.
            Stmt::While(condition, body) => {
                self.charge_steps(self.plan.turn_weight(self.ir, &[condition], body));
                let enters = self.expr(condition).one();
                self.lose(enters);
            }
            Stmt::Range { from, to, .. } => {
                let (from, to) = (self.expr(from), self.expr(to));
                let enters = self.long_test(BinaryOp::Lt, from, to);
                self.lose(enters);
            }
            Stmt::Query(_) | Stmt::Break(_) | Stmt::Fail(..) => self.give_up(),
        }
    }

    fn choose<T>(
        &mut self,
        arms: &'t [(T, Vec<Stmt>)],
        otherwise: &'t [Stmt],
        holds: &impl Fn(&mut Self, &'t T) -> Lanes,
    ) {
        let Some(((condition, body), rest)) = arms.split_first() else { return self.arm(otherwise) };
        let taken = holds(self, condition);
        self.branch(taken, |this, taken| if taken { this.arm(body) } else { this.choose(rest, otherwise, holds) });
    }

    fn arm(&mut self, body: &'t [Stmt]) {
        let weight = self.plan.weight(self.ir, body);
        if weight > HEAVY {
            self.charge_steps(weight);
        }
        self.block(body);
    }

    fn is_among(&mut self, value: Lanes, cases: &[i32]) -> Lanes {
        let nobody = self.number(0);
        self.effort += cases.len();
        cases.iter().fold(nobody, |found, &case| {
            let case = self.number(case.into());
            let equal = self.test(BinaryOp::Eq, value, case);
            self.or(found, equal)
        })
    }

    /// The running lanes leave their function, or their turn.
    fn depart(&mut self) {
        self.state.going = self.number(0);
        self.state.cells.retain(|cell, _| !matches!(cell, Cell::Local(depth, _) if *depth == self.depth));
    }

    fn assign(&mut self, place: &'t Place, value: &'t Expr) {
        let cell = match place.whole() {
            Place::Local(local) => Some(Cell::Local(self.depth, *local)),
            Place::Field { owner, field, index: None } => {
                let is_own = self.expr(owner).one().id == self.own.id;
                is_own.then(|| self.column_of(*field))
            }
            _ => None,
        };
        let mut new = self.expr(value);
        let Some(cell) = cell.filter(|_| !self.state.dead) else { return self.give_up() };
        if let Place::Lane(_, part) = place {
            let mut pair = self.read(cell).pair();
            pair[*part] = new.one();
            new = Val::Pair(pair);
        } else if matches!(cell, Cell::Column(..)) && value.ty == Type::Long {
            new = Val::Pair(self.words_of(new));
        }
        self.write(cell, new);
    }
}
