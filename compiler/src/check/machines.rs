//! State machines: the statement, and the scheduled declaration with its hooks.

use indexmap::IndexMap;
use ludic_syntax::Span;
use ludic_syntax::ast::{self, BinaryOp, Block, Item, ItemKind, Name, State, TermKind};

use super::assign::{read, with_operands};
use super::convert::convert;
use super::editor::declared;
use super::handlers::{Handler, Hook, queries};
use super::names::Symbol;
use super::{Checker, broken};
use crate::ir::{Expr, FieldId, FunctionId, LocalId, Place, PropertyId, Role, Stmt, Type};

/// The machine that a `become` speaks to.
pub struct States<'a> {
    place: Option<Place>,
    ty: Type,
    numbers: IndexMap<&'a str, (Span, Expr)>,
}

#[derive(Clone, Copy)]
pub struct Machine {
    property: PropertyId,
    field: FieldId,
    hooks: Option<Hooks>,
}

/// What keeps a machine's `on enter` and `on exit` in balance.
#[derive(Clone, Copy)]
struct Hooks {
    /// Whether a state has been entered and not yet left, and which.
    inside: FieldId,
    entered: FieldId,
    /// Leaves the entered state, if there is one.
    exit: FunctionId,
}

impl<'a> Checker<'a> {
    pub(super) fn machine_stmt(&mut self, written: &'a ast::Expr, states: &'a [State], out: &mut Vec<Stmt>) {
        self.refuse_repeats(states.iter().map(|state| &state.name));
        for hook in states.iter().flat_map(|state| state.on_enter.iter().chain(&state.on_exit)) {
            let error =
                error!(hook.span, "a `machine` statement has no hooks", "it does not remember which state it entered");
            self.report(error.help("declare the machine at the top level: `machine Name on Property.field { … }`"));
        }
        let (place, ty) = self.place(written).map_or((None, Type::Error), |(place, ty)| (Some(place), ty));
        let place = place.map(|place| with_operands(place, &mut |operand| self.body.copy(operand, out)));
        out.push(self.dispatch(place, ty, written.span, states));
    }

    pub(super) fn become_state(&mut self, name: &Name, span: Span) -> Option<Stmt> {
        self.offer(name, |this| {
            this.body
                .states
                .iter()
                .flat_map(|states| &states.numbers)
                .map(|(name, state)| declared(name, state.0))
                .collect()
        });
        if self.body.in_state_hook && self.body.states.is_none() {
            let error = error!(span, "`become` inside a hook", "the state is changing already");
            self.report(error.help("move it into the state's body"));
            return None;
        }
        let Some(states) = &self.body.states else {
            self.report(error!(span, "`become` outside a machine", "there are no states here"));
            return None;
        };
        let Some((declared, number)) = states.numbers.get(name.text.as_str()).cloned() else {
            let (place, ty, known) =
                (states.place.clone(), states.ty.clone(), states.numbers.keys().copied().collect::<Vec<_>>());
            // The place may take a variant that this machine has no state for.
            if let Some(variant) = if let Type::Enum(id) = ty { self.variant(id, name) } else { None } {
                return Some(Stmt::Assign(place?, variant, span));
            }
            self.report_missing("", "state", name, |_| known);
            return None;
        };
        let place = states.place.clone();
        self.refer(name.span, declared);
        Some(Stmt::Assign(place?, number, span))
    }

    fn dispatch(&mut self, place: Option<Place>, ty: Type, span: Span, states: &'a [State]) -> Stmt {
        let ty = self.state_type(ty, span);
        let numbers = self.state_numbers(&ty, states);
        let value = place.clone().map_or_else(|| broken(span), |place| read(place, &ty, span));
        let outer = self.body.states.replace(States { place, ty, numbers: numbers.clone() });
        let switch = self.switch_on(value, &numbers, states, |state| Some(&state.body));
        self.body.states = outer;
        switch
    }

    fn switch_on(
        &mut self,
        value: Expr,
        numbers: &IndexMap<&str, (Span, Expr)>,
        states: &'a [State],
        part: fn(&State) -> Option<&Block>,
    ) -> Stmt {
        let (mut arms, mut taken) = (Vec::new(), rustc_hash::FxHashMap::default());
        for state in states {
            let (Name { text, span }, number) = (&state.name, &numbers[state.name.text.as_str()].1);
            let (bits, body) = (number.bits().unwrap_or(0) as i32, part(state).map(|block| self.block(block)));
            if let Some(other) = taken.insert(bits, text).filter(|other| *other != text && number.ty != Type::Error) {
                self.report(error!(
                    *span,
                    "the states `{other}` and `{text}` have the same number", "this could never run"
                ));
            }
            arms.extend(body.map(|body| (vec![bits], body)));
        }
        Stmt::Switch { value: convert(value, &Type::Int), arms, otherwise: Vec::new() }
    }

    fn state_type(&mut self, ty: Type, span: Span) -> Type {
        if matches!(ty, Type::Int | Type::Enum(_) | Type::Error) {
            return ty;
        }
        let found = self.type_name(&ty);
        self.fail(error!(span, "a machine cannot keep its state in `{found}`", "an `int` or an enum is needed")).ty
    }

    fn state_numbers(&mut self, ty: &Type, states: &'a [State]) -> IndexMap<&'a str, (Span, Expr)> {
        let number = |(position, State { name, .. }): (usize, &'a State)| {
            let (declared, number) = match *ty {
                Type::Enum(id) => match self.variant(id, name) {
                    Some(variant) => (self.enums[id.0].variants[name.text.as_str()].0.span, variant),
                    None => {
                        let owner = self.type_name(ty);
                        self.report_missing(&owner, "variant", name, |this| {
                            this.enums[id.0].variants.keys().copied().collect()
                        });
                        (name.span, Expr::constant(i64::from(i32::MIN) + position as i64, Type::Error, name.span))
                    }
                },
                _ => (name.span, Expr::int(position, name.span)),
            };
            (name.text.as_str(), (declared, number))
        };
        states.iter().enumerate().map(number).collect()
    }

    pub(super) fn link_machine(&mut self, item: &'a Item) -> Option<Machine> {
        let ItemKind::Machine { name: Name { text, span }, property, field, states, .. } = &item.kind else {
            return None;
        };
        let property = self.expect_property(property)?;
        let field = self.expect_field(property, field)?;
        let hooks = states.iter().any(|state| state.on_enter.is_some() || state.on_exit.is_some()).then(|| {
            let exit = self.reserve(text.clone(), *span, Role::Written, [("self", Type::Entity)], Type::Void);
            self.hooks.entry(Hook::Detach(property)).or_default().insert(0, exit);
            let ty = self.field_type(field);
            let inside = self.add_hidden_field(property, format!("{text} inside"), Type::Bool, *span);
            Hooks { inside, entered: self.add_hidden_field(property, format!("{text} entered"), ty, *span), exit }
        });
        Some(Machine { property, field, hooks })
    }

    pub(super) fn define_machine(&mut self, index: usize, id: FunctionId) {
        let Handler { item, scope, machine, .. } = self.handlers[index];
        let (ItemKind::Machine { field: written, states, .. }, Some(machine)) = (&item.kind, machine) else { return };
        let (Machine { property, field, hooks }, span) = (machine, written.span);
        let run = |this: &mut Self| {
            let (place, ty) = (Place::field(this.own_view(property, span), field), this.field_type(field));
            vec![this.dispatch(Some(place), ty, span, states)]
        };
        let Some(hooks) = hooks else {
            return self.define(id, scope, |this| this.per_entity(index, Some(property), run));
        };
        let Name { text, span } = self.handlers[index].name;
        let [step, settle] =
            [(); 2].map(|()| self.reserve(text.clone(), *span, Role::Written, [("self", Type::Entity)], Type::Void));
        self.define_part(index, step, property, run);
        self.define_part(index, hooks.exit, property, |this| this.exit_state(machine, hooks, states));
        self.define_part(index, settle, property, |this| this.settle_state(machine, hooks, states));
        self.program[id].role = Role::Generated;
        self.define(id, scope, |this| {
            this.per_entity(index, Some(property), |this| {
                let entity = this.own_entity(*span);
                let call = |function| vec![Stmt::Eval(this.call_to(function, vec![entity.clone()], *span))];
                let unsettled = this.is_settled(machine, hooks, *span).negated();
                let present = entity.clone().has(property);
                let still_unsettled = present.clone().test(BinaryOp::And, unsettled.clone());
                vec![
                    Stmt::when(unsettled, call(settle)),
                    Stmt::when(present, call(step)),
                    Stmt::when(still_unsettled, call(settle)),
                ]
            })
        });
    }

    /// A function of one entity, in which the machine's properties are bound by name.
    fn define_part(
        &mut self,
        index: usize,
        id: FunctionId,
        property: PropertyId,
        build: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) {
        let Handler { item, scope, .. } = self.handlers[index];
        self.define(id, scope, |this| {
            this.body.entity = Some(LocalId(0));
            this.bind_by_name(&[property]);
            for term in queries(item).0.iter().filter(|term| term.kind == TermKind::Bare) {
                if let Some(Symbol::Property(queried)) = this.find(&term.name.text, |_| true).map(|found| found.symbol)
                {
                    this.bind_by_name(&[queried]);
                }
            }
            build(this)
        });
    }

    fn own_field(&mut self, field: FieldId, span: Span) -> (Place, Expr) {
        let place = Place::field(self.own_view(self.program[field].property, span), field);
        (place.clone(), Expr::read(place, self.field_type(field), span))
    }

    fn is_settled(&self, machine: Machine, hooks: Hooks, span: Span) -> Expr {
        let read = |field| {
            Expr::read(Place::field(self.own_view(machine.property, span), field), self.program[field].ty.clone(), span)
        };
        read(hooks.inside).test(BinaryOp::And, read(hooks.entered).test(BinaryOp::Eq, read(machine.field)))
    }

    fn exit_state(&mut self, machine: Machine, hooks: Hooks, states: &'a [State]) -> Vec<Stmt> {
        let span = self.program[hooks.exit].span;
        let (inside, was_inside) = self.own_field(hooks.inside, span);
        let run = self.run_state_hooks(machine, hooks, states, |state| state.on_exit.as_ref());
        vec![Stmt::when(was_inside, vec![Stmt::Assign(inside, Expr::bool(false, span), span), run])]
    }

    fn settle_state(&mut self, machine: Machine, hooks: Hooks, states: &'a [State]) -> Vec<Stmt> {
        let span = self.program[hooks.exit].span;
        let entity = self.body.read(LocalId(0), span);
        let current = self.own_field(machine.field, span).1;
        let enter = vec![
            Stmt::Assign(self.own_field(hooks.entered, span).0, current, span),
            Stmt::Assign(self.own_field(hooks.inside, span).0, Expr::bool(true, span), span),
            self.run_state_hooks(machine, hooks, states, |state| state.on_enter.as_ref()),
        ];
        vec![
            Stmt::Eval(self.call_to(hooks.exit, vec![entity.clone()], span)),
            Stmt::when(entity.has(machine.property), enter),
        ]
    }

    fn run_state_hooks(
        &mut self,
        machine: Machine,
        hooks: Hooks,
        states: &'a [State],
        part: fn(&State) -> Option<&Block>,
    ) -> Stmt {
        self.body.in_state_hook = true;
        let (ty, span) = (self.field_type(machine.field), self.program[hooks.exit].span);
        let (numbers, entered) = (self.state_numbers(&ty, states), self.own_field(hooks.entered, span).1);
        self.switch_on(entered, &numbers, states, part)
    }
}
