//! Events. Each becomes a function that calls its listeners.

use std::rc::Rc;

use ludic_syntax::Span;
use ludic_syntax::ast::{self, Arg, BinaryOp, Name};

use super::annotations::Site;
use super::arguments::{Arguments, Callee};
use super::body::Access;
use super::functions::Param;
use super::{Checker, Lazy, Scope, broken};
use crate::ir::{self, EventId, Expr, ExprKind, FunctionId, Local, LocalId, Op, Role, Stmt, Type};
use crate::with_stack;

pub struct EventDecl<'a> {
    name: &'a Name,
    scope: Scope<'a>,
    written: &'a [ast::Field],
    fields: Lazy<Rc<[Param<'a>]>>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_event(&mut self, name: &'a Name, cancellable: bool, written: &'a [ast::Field]) -> EventId {
        let id = EventId(self.events.len());
        let emit = self.reserve(format!("emit {}", name.text), name.span, Role::Emitter(id), [], Type::Bool);
        self.events.push(EventDecl { name, scope: self.body.scope, written, fields: Lazy::Waiting });
        let (name, for_host) = (name.text.clone(), self.settings.events.contains(&name.text));
        self.program.events.push(ir::Event {
            name,
            cancellable,
            emit,
            listeners: Vec::new(),
            for_host,
            defaults: Vec::new(),
        });
        id
    }

    pub(super) fn emit(&mut self, name: &Name, args: &'a [Arg], span: Span) -> Expr {
        let Some(event) = self.expect_event(name) else {
            self.skip_arguments(args);
            return broken(span);
        };
        let (params, declared) = (self.event_fields(event), self.events[event.0].name.span);
        self.note_call(declared, args, span);
        let callee = Callee { name: &name.text, declared, params: &params, noun: "field", takes_views: false };
        let Some(Arguments { mut before, values, .. }) = self.arguments(&callee, None, args, span) else {
            return broken(span);
        };
        if self.program[event].is_heard() {
            return Expr::after(before, self.call_to(self.program[event].emit, values, span));
        }
        if self.settings.trace {
            self.trace_unheard(event, values, span, &mut before);
            return Expr::after(before, Expr::bool(false, span));
        }
        // A default carries the span of the whole `emit`.
        values.into_iter().filter(|value| value.span != span).for_each(|value| keep_calls(value, &mut before));
        Expr::after(before, Expr::bool(false, span))
    }

    pub(super) fn cancel(&mut self, span: Span) -> Option<Stmt> {
        let error = match self.body.hearing {
            Some((_, Some(vetoed))) => return Some(self.body.assign(vetoed, Expr::bool(true, span))),
            Some((event, None)) => {
                let Name { text, span: declared } = self.events[event.0].name;
                let error = error!(span, "`{text}` is not cancellable", "nothing can veto it")
                    .related(*declared, "declared here");
                error.help(format!("an event that can be vetoed is declared `event cancellable {text}`"))
            }
            None => error!(span, "`cancel` outside a listener", "there is no event here")
                .help("it goes directly in an `@On(…)` handler"),
        };
        self.report(error);
        None
    }

    pub(super) fn define_emitters(&mut self) {
        for name in &self.settings.events {
            let known = self.program.events.iter().map(|event| event.name.as_str());
            if !known.clone().any(|known| known == name) {
                let error = error!(Span::default(), "the host listens to `{name}`, which is no event of this game", "");
                self.report(ludic_syntax::Diagnostic { help: crate::did_you_mean(name, known), ..error });
            }
        }
        for event in (0..self.events.len()).map(EventId) {
            let ir::Event { emit, cancellable, .. } = self.program[event];
            self.take_fields(emit, event);
            self.program[event].defaults =
                self.event_fields(event).iter().filter_map(|field| field.default.clone()).collect();
            self.restrict_listeners(event);
            self.define(emit, Scope::PRELUDE, |this| {
                let span = this.program[emit].span;
                let vetoed = this.body.local("vetoed", Type::Bool);
                let mut calls = Vec::new();
                for listener in this.program[event].listeners.clone() {
                    let call = this.call_to(listener, this.params(), span);
                    calls.push(match cancellable {
                        true => Stmt::when(call, vec![this.body.assign(vetoed, Expr::bool(true, span))]),
                        false => Stmt::Eval(call),
                    });
                }
                let mut out = vec![Stmt::Let(vetoed, Expr::bool(false, span))];
                out.extend(this.trace_emitter(event, calls, span));
                out.push(Stmt::Return(Some(this.body.read(vetoed, span)), span));
                out
            });
        }
    }

    /// A listener of a cancellable event gives whether it vetoed.
    pub(super) fn define_listener(
        &mut self,
        id: FunctionId,
        event: EventId,
        scope: Scope<'a>,
        body: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) {
        self.take_fields(id, event);
        self.define(id, scope, |this| {
            for (index, field) in this.event_fields(event).iter().enumerate() {
                this.name_local(LocalId(index), field.name, Access::EventField);
            }
            let span = this.program[id].span;
            let vetoed = this.program[event].cancellable.then(|| this.body.local("cancel", Type::Bool));
            this.body.hearing = Some((event, vetoed));
            this.body.result = Type::Void;
            let first = vetoed.map(|vetoed| Stmt::Let(vetoed, Expr::bool(false, span)));
            let last = vetoed.map(|vetoed| Stmt::Return(Some(this.body.read(vetoed, span)), span));
            first.into_iter().chain(body(this)).chain(last).collect()
        });
    }

    /// Makes the event's fields the parameters of `function`.
    fn take_fields(&mut self, function: FunctionId, event: EventId) {
        let local = |field: &Param| Local { name: field.name.text.clone(), ty: field.ty.clone() };
        self.program[function].locals = self.event_fields(event).iter().map(local).collect();
        self.program[function].params = self.program[function].locals.len();
    }

    fn event_fields(&mut self, event: EventId) -> Rc<[Param<'a>]> {
        let EventDecl { name, scope, written, .. } = self.events[event.0];
        let work = |this: &mut Self| {
            let mut fields = this.parameters(written, Site::Elsewhere);
            for field in &mut fields {
                field.ty = this.storable(field.ty.clone(), field.name.span);
                field.default.get_or_insert_with(|| Expr::zero(&field.ty, field.name.span));
            }
            fields.into()
        };
        self.once(|this| &mut this.events[event.0].fields, |this| this.within(scope, work)).unwrap_or_else(|| {
            self.report_cycle(&name.text, name.span);
            Rc::default()
        })
    }
}

/// Keeps only the parts of an unheard argument that could change something.
pub(super) fn keep_calls(value: Expr, out: &mut Vec<Stmt>) {
    with_stack(|| match value.kind {
        _ if value.is_constant() => {}
        ExprKind::Read(place) => place.operands().for_each(|operand| keep_calls(operand.clone(), out)),
        ExprKind::Op(op, operands) if !matches!(op, Op::Binary(BinaryOp::And | BinaryOp::Or)) => {
            operands.into_iter().for_each(|operand| keep_calls(operand, out));
        }
        _ => out.push(Stmt::Eval(value)),
    });
}
