//! Statements and calls in lanes. Control flow only changes which lanes are on.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64X2, I32, I32X4};
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_frontend::Variable;
use ludic_compiler::ir::{Expr, ExprKind, Function, FunctionId, LocalId, Node, Place, Role, Stmt, Type};
use ludic_compiler::with_stack;
use smallvec::SmallVec;

use super::super::translator::{Val, one};
use super::Wide;

/// A function that is being inlined, or the one that holds the loop.
pub struct Call<'t> {
    function: &'t Function,
    assigned: &'t [bool],
    locals: Vec<Option<Home>>,
    /// Of the lanes that have returned.
    results: Option<Variables>,
    any_returned: bool,
}

type Variables = SmallVec<[Variable; 2]>;

#[derive(Clone)]
enum Home {
    Value(Val),
    Variables(Variables),
}

/// Code that weighs more than this is jumped over when no lane is on.
const WORTH_SKIPPING: i64 = 14;
/// Past this many nodes, lanes are left to the ordinary code.
const MOST_NODES: i64 = 6000;

impl<'t> Wide<'_, 't> {
    /// `bits` has the group's members in its lowest four.
    pub fn begin(&mut self, bits: Value) {
        let (members, nobody) = (self.lanes_of(bits), self.number(0));
        self.members = members;
        self.t.b.def_var(self.on, members);
        self.t.b.def_var(self.lost, nobody);
        let owners = self.t.indexed(self.t.in_world(self.t.layout.owner), self.first, 4);
        self.own = self.t.load_constant(I32X4, owners);
    }

    pub fn turn(&mut self, filters: &[&'t Expr]) {
        self.push_call(self.t.frame().id);
        self.bind(self.query.entity, one(self.own));
        for filter in filters {
            let passes = self.expr(filter)[0];
            self.keep(passes);
        }
        self.block(&self.query.body);
    }

    pub fn block(&mut self, stmts: &'t [Stmt]) {
        for (index, stmt) in stmts.iter().enumerate() {
            let departures = self.departures;
            if !self.dead {
                with_stack(|| self.stmt(stmt));
            }
            if self.departures != departures && !self.dead && index + 1 < stmts.len() {
                return self.unless_idle(&stmts[index + 1..]);
            }
        }
    }

    pub fn call(&mut self, id: FunctionId, args: &'t [Expr]) -> Val {
        let (function, args): (_, Vec<_>) = (&self.t.ir[id], args.iter().map(|arg| self.expr(arg)).collect());
        let plain = matches!(function.role, Role::Written | Role::Generated) && !function.recursive;
        if self.dead || !plain || self.nodes > MOST_NODES {
            self.give_up();
            return self.zero(&function.result);
        }
        let departures = self.departures;
        self.push_call(id);
        args.into_iter().enumerate().for_each(|(param, arg)| self.bind(LocalId(param), arg));
        let returns = self.t.plan.profile(self.t.ir, id).returns;
        let result = match function.body.split_last() {
            Some((Stmt::Return(Some(value), _), body)) if returns == 1 => {
                self.block(body);
                self.expr(value)
            }
            _ if returns == 0 => {
                self.block(&function.body);
                self.zero(&function.result)
            }
            _ => self.with_returns(function),
        };
        self.calls.pop();
        self.departures = departures;
        result
    }

    pub fn read_local(&mut self, local: LocalId) -> Val {
        let ty = &self.innermost().function.locals[local.0].ty;
        match self.innermost().locals[local.0].clone() {
            Some(Home::Value(value)) => value,
            Some(Home::Variables(variables)) => self.read(&variables),
            None if self.calls.len() == 1 => {
                let captured = self.t.read_local(local);
                self.spread(ty, &captured)
            }
            None => self.zero(ty),
        }
    }

    /// Evaluates `expr` for the running lanes that are in `mask`.
    pub fn only_where(&mut self, mask: Value, expr: &'t Expr) -> Value {
        let (before, result, nothing) = (self.t.b.use_var(self.on), self.t.b.declare_var(I32X4), self.number(0));
        self.t.b.def_var(result, nothing);
        self.keep(mask);
        self.skipping(self.t.plan.node_weight(self.t.ir, Node::Expr(expr)), |this| {
            let value = this.expr(expr)[0];
            this.t.b.def_var(result, value);
        });
        self.t.b.def_var(self.on, before);
        self.dead = false;
        self.t.b.use_var(result)
    }

    fn stmt(&mut self, stmt: &'t Stmt) {
        match stmt {
            Stmt::Let(local, value) => {
                let value = self.expr(value);
                self.bind(*local, value);
            }
            Stmt::Assign(place, value, _) => self.assign(place, value),
            Stmt::Eval(expr) => drop(self.expr(expr)),
            Stmt::If(branches, otherwise) => {
                let arms = branches
                    .iter()
                    .map(|(condition, body)| (move |this: &mut Self| this.expr(condition)[0], &body[..]));
                self.choose(arms, otherwise);
            }
            Stmt::Switch { value, arms, otherwise } => {
                let value = self.expr(value)[0];
                let arms =
                    arms.iter().map(|(cases, body)| (move |this: &mut Self| this.is_among(value, cases), &body[..]));
                self.choose(arms, otherwise);
            }
            Stmt::Return(value, _) => self.leave(value.as_ref()),
            Stmt::Continue => {
                self.departures += 1;
                self.stop();
            }
            _ => self.give_up(),
        }
    }

    fn choose(&mut self, arms: impl Iterator<Item = (impl Fn(&mut Self) -> Value, &'t [Stmt])>, otherwise: &'t [Stmt]) {
        let (before, departures) = (self.t.b.use_var(self.on), self.departures);
        let (mut going_on, mut assumptions) = (Vec::new(), None);
        let mut run = |this: &mut Self, body: &'t [Stmt]| {
            this.unless_idle(body);
            going_on.extend((!this.dead).then(|| this.t.b.use_var(this.on)));
        };
        for (condition, body) in arms {
            let holds = condition(self);
            assumptions.get_or_insert(self.assumptions.len());
            if self.dead {
                break;
            }
            let (undecided, fails) = (self.t.b.use_var(self.on), self.not(holds));
            self.keep(holds);
            run(self, body);
            self.t.b.def_var(self.on, undecided);
            self.dead = false;
            self.keep(fails);
        }
        run(self, otherwise);
        assumptions.into_iter().for_each(|count| self.retract(count));
        let Some(after) = going_on.into_iter().reduce(|all, more| self.or(all, more)) else { return self.stop() };
        // Lost lanes may as well go on, and that keeps the mask that was there.
        self.t.b.def_var(self.on, if self.departures == departures { before } else { after });
        self.dead = false;
    }

    fn is_among(&mut self, value: Value, cases: &[i32]) -> Value {
        let nobody = self.number(0);
        cases.iter().fold(nobody, |found, &case| {
            let case = self.number(case.into());
            let equal = self.test(IntCC::Equal, value, case);
            self.or(found, equal)
        })
    }

    fn unless_idle(&mut self, stmts: &'t [Stmt]) {
        let mut weight = 0;
        Node::walk_all(stmts, &mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Call(id, _), .. }) => {
                weight += self.t.plan.profile(self.t.ir, *id).size as i64
            }
            _ => weight += 1,
        });
        self.skipping(weight, |this| this.block(stmts));
    }

    fn skipping(&mut self, weight: i64, translate: impl FnOnce(&mut Self)) {
        if self.dead {
            return;
        }
        let end = (weight > WORTH_SKIPPING).then(|| self.t.label());
        if let Some(end) = end {
            let on = self.t.b.use_var(self.on);
            let anybody = self.t.b.ins().vhigh_bits(I32, on);
            self.t.jump_if(anybody, false, end);
        }
        let assumptions = self.assumptions.len();
        with_stack(|| translate(self));
        self.retract(assumptions);
        end.map(|end| self.t.resume(end));
    }

    /// Turns off the lanes that are not in `mask`.
    fn keep(&mut self, mask: Value) {
        if self.known(mask) == Some(0) {
            return self.stop();
        }
        let on = self.t.b.use_var(self.on);
        let on = self.and(on, mask);
        self.t.b.def_var(self.on, on);
    }

    fn assign(&mut self, place: &'t Place, value: &'t Expr) {
        let Place::Local(local) = place.whole() else { return self.assign_field(place, value) };
        let (ty, value) = (&value.ty, self.expr(value));
        if let Some(Home::Variables(variables)) = self.innermost().locals[local.0].clone() {
            let first = if let Place::Lane(_, lane) = place { *lane } else { 0 };
            self.write(ty, &variables[first..], &value);
        }
    }

    fn with_returns(&mut self, function: &'t Function) -> Val {
        let (before, zero) = (self.t.b.use_var(self.on), self.zero(&function.result));
        let results = self.variables(&function.result, &zero);
        self.innermost().results = Some(results.clone());
        self.block(&function.body);
        if self.innermost().any_returned {
            self.t.b.def_var(self.on, before);
            self.dead = false;
        }
        self.read(&results)
    }

    fn leave(&mut self, value: Option<&'t Expr>) {
        let Some(results) = self.innermost().results.clone() else { return self.give_up() };
        if let Some(value) = value {
            let lanes = self.expr(value);
            if self.innermost().any_returned {
                self.write(&value.ty, &results, &lanes);
            } else {
                results.iter().for_each(|result| _ = self.variable_ranges.remove(&result.as_u32()));
                self.define(&value.ty, &results, &lanes);
            }
        }
        self.innermost().any_returned |= !self.dead;
        self.departures += 1;
        self.stop();
    }

    fn bind(&mut self, local: LocalId, value: Val) {
        let (function, assigned) = (self.innermost().function, self.innermost().assigned[local.0]);
        let home = if assigned {
            Home::Variables(self.variables(&function.locals[local.0].ty, &value))
        } else {
            Home::Value(value)
        };
        self.innermost().locals[local.0] = Some(home);
    }

    fn variables(&mut self, ty: &Type, value: &[Value]) -> Variables {
        let (part, count) = if *ty == Type::Long { (F64X2, 2) } else { (I32X4, value.len()) };
        let variables: Variables = (0..count).map(|_| self.t.b.declare_var(part)).collect();
        self.define(ty, &variables, value);
        variables
    }

    fn define(&mut self, ty: &Type, variables: &[Variable], value: &[Value]) {
        let value = if *ty == Type::Long { self.widen(value) } else { value.into() };
        for (&variable, part) in variables.iter().zip(value) {
            let range = self.range(part);
            self.variable_ranges.entry(variable.as_u32()).and_modify(|all| *all = all.hull(range)).or_insert(range);
            self.t.b.def_var(variable, part);
        }
    }

    fn read(&mut self, variables: &[Variable]) -> Val {
        let read = |variable: &Variable| {
            let part = self.t.b.use_var(*variable);
            self.ranged(part, self.variable_ranges[&variable.as_u32()])
        };
        variables.iter().map(read).collect()
    }

    /// Writes the running lanes only.
    fn write(&mut self, ty: &Type, variables: &[Variable], value: &[Value]) {
        let (on, old) =
            (self.t.b.use_var(self.on), self.read(&variables[..if *ty == Type::Long { 2 } else { value.len() }]));
        let merged = self.merge(ty, on, value, &old);
        self.define(ty, variables, &merged);
    }

    fn push_call(&mut self, id: FunctionId) {
        let (function, assigned) = (&self.t.ir[id], &self.t.plan.profile(self.t.ir, id).assigned);
        self.calls.push(Call {
            function,
            assigned,
            locals: vec![None; assigned.len()],
            results: None,
            any_returned: false,
        });
    }

    fn innermost(&mut self) -> &mut Call<'t> {
        self.calls.last_mut().expect("code is always in a function")
    }
}
