//! Calls: of declared functions, of builtins that become one operation, and through function values.

use ludic_syntax::Span;
use ludic_syntax::ast::{self, Arg};

use super::arguments::{Arguments, Callee};
use super::body::effect;
use super::functions::{Form, FunctionDecl, Header};
use super::paths::Meaning;
use super::{Checker, broken, counted, fold};
use crate::ir::{Expr, ExprKind, Node, Op, Stmt, Type};
use crate::load::UnitId;

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, callee: &'a ast::Expr, args: &'a [Arg], span: Span) -> Expr {
        if matches!(&callee.kind, ast::ExprKind::Name(name) if name.text == "self") && args.is_empty() {
            return self.own_entity(span);
        }
        let meaning = self.meaning(callee, None, true);
        self.call_meaning(meaning, args, span)
    }

    pub(super) fn call_meaning(&mut self, meaning: Meaning, args: &'a [Arg], span: Span) -> Expr {
        match meaning {
            Meaning::Function(declaration) => self.call_declared(declaration, None, args, span),
            Meaning::OfProperty(property, declaration) => self.call_declared(
                declaration,
                Some(Expr::constant(property.0 as i64, Type::Property, span)),
                args,
                span,
            ),
            Meaning::Value(value) => self.call_value(value, args, span),
        }
    }

    pub(super) fn own_entity(&mut self, span: Span) -> Expr {
        let Some(entity) = self.body.entity else {
            let help = match self.body.hearing {
                Some(_) => "a listener gets its entities from the event's fields",
                None => {
                    "it works in query loops, `@Queries` handlers, machines and hooks; elsewhere, pass the entity in"
                }
            };
            return self.fail(error!(span, "`self()` has no entity here", "outside any query").help(help));
        };
        self.body.read(entity, span)
    }

    fn call_declared(&mut self, declaration: usize, receiver: Option<Expr>, args: &'a [Arg], span: Span) -> Expr {
        self.note_call(self.functions[declaration].written.name.span, args, span);
        if let Some(lowered) = self.special_on_syntax(declaration, args, span) {
            return lowered;
        }
        let Some(header) = self.header(declaration) else { return broken(span) };
        match self.call_arguments(declaration, &header, receiver, args, span) {
            Some(Arguments { mut before, values, generics }) => {
                let traces = self.functions[declaration].traces;
                if traces {
                    self.only_read_in(&before, &values, declaration);
                }
                if traces && !self.settings.trace {
                    before.clear();
                }
                Expr::after(before, self.apply(declaration, &header, values, generics, span))
            }
            None if header.result.is_generic() => broken(span),
            None if &*self.functions[declaration].name == "panic" => effect(vec![Stmt::Fail(broken(span), span)], span),
            None => Expr::new(ExprKind::After(Vec::new(), Box::new(broken(span))), header.result.clone(), span),
        }
    }

    /// The arguments of a `@Trace` call are worked out only in traced runs, which must agree with the others.
    fn only_read_in(&mut self, before: &[Stmt], values: &[Expr], declaration: usize) {
        let subject = format!("a call among the arguments of `{}`", self.functions[declaration].name);
        let mut note = |node| {
            if let Node::Expr(Expr { kind: ExprKind::Call(callee, _), span, .. }) = node {
                self.program.read_only.push((*callee, *span, subject.clone()));
            }
        };
        before.iter().map(Node::Stmt).chain(values.iter().map(Node::Expr)).for_each(|node| node.walk(&mut note));
    }

    pub(super) fn call_arguments(
        &mut self,
        declaration: usize,
        header: &Header<'a>,
        receiver: Option<Expr>,
        args: &'a [Arg],
        span: Span,
    ) -> Option<Arguments> {
        let FunctionDecl { written, scope, .. } = self.functions[declaration];
        let name = match receiver.as_ref().and_then(Expr::bits) {
            Some(property) => {
                format!("{}.{}", self.program.properties[property as usize].name, written.name.text).into()
            }
            None => self.functions[declaration].name.clone(),
        };
        let takes_views = !written.is_extern && scope.unit != UnitId::PRELUDE;
        let callee =
            Callee { name: &name, declared: written.name.span, params: &header.params, noun: "parameter", takes_views };
        self.arguments(&callee, receiver, args, span)
    }

    /// The call itself, given a checked value for each parameter.
    pub(super) fn apply(
        &mut self,
        declaration: usize,
        header: &Header,
        args: Vec<Expr>,
        generics: Vec<Type>,
        span: Span,
    ) -> Expr {
        match self.functions[declaration].form {
            Form::Special => return self.special(declaration, args, span),
            Form::Primitive(op @ (Op::Min | Op::Max)) => return self.extreme(op, args, span),
            Form::Primitive(op) => return fold::op(op, args, header.result.filled(&generics), span),
            Form::Written | Form::Native => {}
        }
        let function =
            self.instance(declaration, header, args.iter().map(|arg| arg.ty.clone()).collect(), generics, span);
        if !self.functions[declaration].traces {
            return self.call_to(function, args, span);
        }
        let stmts = if self.settings.trace { self.traced_call(function, args, span) } else { Vec::new() };
        effect(stmts, span)
    }

    fn extreme(&mut self, op: Op, args: Vec<Expr>, span: Span) -> Expr {
        let Some(ty) = args[0].ty.as_number() else {
            let (name, found) = (if op == Op::Min { "min" } else { "max" }, self.type_name(&args[0].ty));
            return self.fail(error!(span, "`{name}` does not work on `{found}`", "it takes numbers"));
        };
        let args = args.into_iter().map(|arg| self.coerce(arg, &ty)).collect();
        fold::op(op, args, ty, span)
    }

    fn call_value(&mut self, callee: Expr, args: &'a [Arg], span: Span) -> Expr {
        let found = self.type_name(&callee.ty);
        let error = match (&callee.ty, args.iter().find_map(|arg| arg.name.as_ref())) {
            (Type::Function(_), Some(name)) => {
                error!(name.span, "a function value takes no names", "pass this by position")
            }
            (Type::Function(signature), None) if signature.params.len() == args.len() => {
                let signature = signature.clone();
                let args = args.iter().zip(&signature.params).map(|(arg, ty)| self.value_of(&arg.value, ty));
                return Expr::new(
                    ExprKind::CallValue([callee].into_iter().chain(args).collect()),
                    signature.result.clone(),
                    span,
                );
            }
            (Type::Function(signature), None) => {
                let (takes, given) = (counted(signature.params.len(), "argument"), args.len());
                error!(span, "this function takes {takes}, but is given {given}", "it is a `{found}`")
            }
            _ => error!(callee.span, "`{found}` cannot be called", "this is not a function"),
        };
        if callee.ty != Type::Error {
            self.report(error);
        }
        self.skip_arguments(args);
        broken(span)
    }
}
