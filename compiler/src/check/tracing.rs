//! The hooks of a program compiled for tracing. None of them can change what the game does.

use ludic_syntax::Span;

use super::Checker;
use super::events::keep_calls;
use crate::Origin;
use crate::ir::{EventId, Expr, ExprKind, FunctionId, Op, Place, Stmt, Type};

/// The prelude's events that tools send between frames.
const QUESTIONS: [&str; 2] = ["Sketching", "Inspecting"];

impl Checker<'_> {
    /// The call of a `@Trace` function. It goes through the runtime, which keeps its errors and steps from the game.
    pub(super) fn traced_call(&mut self, function: FunctionId, mut args: Vec<Expr>, span: Span) -> Vec<Stmt> {
        let mut stmts = Vec::new();
        args[0] = self.body.pin(args[0].clone(), &mut stmts);
        let traced = self.call_builtin("Core", "traced", vec![args[0].clone()], span);
        let mut call: Vec<_> = args.into_iter().map(|arg| self.trace_argument(Some(arg), span)).collect();
        call.push(self.hook("trace_call", [function.0], span));
        stmts.push(Stmt::when(traced, call));
        stmts
    }

    /// Records an event around the calls of its listeners.
    pub(super) fn trace_emitter(&mut self, event: EventId, calls: Vec<Stmt>, span: Span) -> Vec<Stmt> {
        if !self.settings.trace {
            return calls;
        }
        let mut out: Vec<_> = self.params().into_iter().map(|field| self.trace_argument(Some(field), span)).collect();
        out.push(self.hook("trace_event", [event.0], span));
        out.extend(calls);
        out.push(self.hook("trace_event_end", [], span));
        out
    }

    /// Records an event that nobody hears. The game does not work out its fields, so any that could fail are left out.
    pub(super) fn trace_unheard(&mut self, event: EventId, values: Vec<Expr>, span: Span, out: &mut Vec<Stmt>) {
        for value in values {
            let is_default = value.span == span;
            let known = if value.is_constant() || (!is_default && is_harmless(&value)) {
                Some(value)
            } else {
                if !is_default {
                    keep_calls(value, out);
                }
                None
            };
            out.push(self.trace_argument(known, span));
        }
        out.extend([self.hook("trace_event", [event.0], span), self.hook("trace_event_end", [], span)]);
    }

    /// In a listener, tells the runtime which line has been reached.
    pub(super) fn trace_line(&mut self, span: Span) -> Option<Stmt> {
        let wanted = self.settings.trace && self.body.hearing.is_some();
        wanted.then(|| self.hook("trace_line", [self.body.function.0, span.start as usize], span))
    }

    pub(super) fn trace_veto(&mut self, span: Span) -> Vec<Stmt> {
        self.trace_line(span).map_or_else(Vec::new, |line| vec![line, self.hook("trace_veto", [], span)])
    }

    /// A replay has no record of a tool's questions, so their listeners may only read.
    pub(super) fn restrict_listeners(&mut self, event: EventId) {
        let event = &self.program[event];
        if QUESTIONS.contains(&event.name.as_str())
            && self.loaded.sources.origin(self.program[event.emit].span) == Origin::Prelude
        {
            let taker = format!("a listener of `{}`", event.name);
            let listeners: Vec<_> =
                event.listeners.iter().map(|&id| (id, self.program[id].span, taker.clone())).collect();
            self.program.read_only.extend(listeners);
        }
    }

    fn trace_argument(&mut self, value: Option<Expr>, span: Span) -> Stmt {
        let known = Expr::bool(value.is_some(), span);
        let word = value.map_or_else(|| Expr::constant(0, Type::Long, span), |value| value.retype(Type::Long));
        Stmt::Eval(self.call_builtin("Core", "trace_argument", vec![word, known], span))
    }

    fn hook<const N: usize>(&mut self, name: &'static str, numbers: [usize; N], span: Span) -> Stmt {
        Stmt::Eval(self.call_builtin("Core", name, numbers.map(|number| Expr::int(number, span)).into(), span))
    }
}

/// Whether it cannot fail, or else is worked out in full even when nobody hears the event.
fn is_harmless(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Read(place) => match place.whole() {
            Place::Local(_) | Place::Global(_) => true,
            Place::Field { owner, index: None, .. } => {
                matches!((&owner.ty, &owner.kind), (Type::View(_), ExprKind::Read(Place::Local(_))))
            }
            _ => false,
        },
        ExprKind::Op(Op::Retype | Op::Lane(_) | Op::Frame, operands) => operands.iter().all(is_harmless),
        ExprKind::Op(..) => false,
        _ => true,
    }
}
