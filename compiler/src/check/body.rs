//! The function being checked: its locals, the names in scope, and what surrounds the current statement.

use ludic_syntax::Span;
use ludic_syntax::ast::Name;
use rustc_hash::FxHashMap;

use super::functions::Instance;
use super::loops::{Loop, Turn};
use super::machines::States;
use super::{Checker, Scope};
use crate::ir::{EventId, Expr, ExprKind, Function, FunctionId, Local, LocalId, Op, Place, Role, Stmt, Type};

pub struct Body<'a> {
    pub scope: Scope<'a>,
    pub function: FunctionId,
    pub locals: Vec<Local>,
    /// By local.
    pub access: Vec<Access>,
    pub bound: Vec<Bound<'a>>,
    /// The latest of `bound` with each name.
    visible: FxHashMap<&'a str, usize>,
    /// What a `return` gives.
    pub result: Type,
    pub loops: Vec<Loop>,
    pub turn: Option<Turn>,
    /// What `self()` means.
    pub entity: Option<LocalId>,
    /// The event being heard, and the local that `cancel` sets if it can be vetoed.
    pub hearing: Option<(EventId, Option<LocalId>)>,
    pub states: Option<States<'a>>,
    pub in_state_hook: bool,
    pub generics: Vec<(&'a str, Type)>,
    pub instance: Option<Instance>,
    /// The source order of the global whose initialiser this is.
    pub initialising: Option<usize>,
}

/// Whether a local can be assigned, or why not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Assignable,
    Let(Span),
    LoopVariable,
    EventField,
}

pub struct Bound<'a> {
    pub name: &'a str,
    pub span: Span,
    pub value: Expr,
    hides: Option<usize>,
}

impl<'a> Body<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        Self {
            scope,
            function: FunctionId::default(),
            locals: Vec::new(),
            access: Vec::new(),
            bound: Vec::new(),
            visible: FxHashMap::default(),
            result: Type::Void,
            loops: Vec::new(),
            turn: None,
            entity: None,
            hearing: None,
            states: None,
            in_state_hook: false,
            generics: Vec::new(),
            instance: None,
            initialising: None,
        }
    }

    pub fn lookup(&self, name: &str) -> Option<&Bound<'a>> {
        self.visible.get(name).map(|&index| &self.bound[index])
    }

    pub fn bind(&mut self, name: &'a str, span: Span, value: Expr) {
        let hides = self.visible.insert(name, self.bound.len());
        self.bound.push(Bound { name, span, value, hides });
    }

    pub fn local(&mut self, name: &str, ty: Type) -> LocalId {
        self.locals.push(Local { name: name.to_owned(), ty });
        self.access.push(Access::Assignable);
        LocalId(self.locals.len() - 1)
    }

    pub fn read(&self, local: LocalId, span: Span) -> Expr {
        Expr::read(Place::Local(local), self.locals[local.0].ty.clone(), span)
    }

    pub fn assign(&self, local: LocalId, value: Expr) -> Stmt {
        let span = value.span;
        Stmt::Assign(Place::Local(local), value, span)
    }

    /// Evaluates `value` into a new local, and gives a read of that.
    pub fn copy(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        if value.is_constant() {
            return value;
        }
        let (local, span) = (self.local("", value.ty.clone()), value.span);
        out.push(Stmt::Let(local, value));
        self.read(local, span)
    }

    /// Like [`Self::copy`], for use within one statement. No expression assigns a local, so one needs no copy.
    pub fn pin(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        if is_local(&value) { value } else { self.copy(value, out) }
    }

    fn unbind_to(&mut self, count: usize) {
        for bound in self.bound.drain(count..).rev() {
            match bound.hides {
                Some(hidden) => self.visible.insert(bound.name, hidden),
                None => self.visible.remove(bound.name),
            };
        }
    }
}

impl<'a> Checker<'a> {
    /// Does `work` as if it stood in `scope`, outside any function.
    pub(super) fn within<R>(&mut self, scope: Scope<'a>, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.body, Body::new(scope));
        let result = work(self);
        self.body = outer;
        result
    }

    /// Names bound during `work` end with it.
    pub(super) fn scoped<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.body.bound.len();
        let result = work(self);
        self.body.unbind_to(outer);
        result
    }

    pub(super) fn declare_local(&mut self, name: &'a Name, ty: Type, access: Access) -> LocalId {
        let local = self.body.local(&name.text, ty);
        self.name_local(local, name, access);
        local
    }

    pub(super) fn name_local(&mut self, local: LocalId, name: &'a Name, access: Access) {
        self.body.access[local.0] = access;
        self.describe_local(name, &self.body.locals[local.0].ty.clone());
        self.body.bind(&name.text, name.span, self.body.read(local, name.span));
    }

    /// Adds a function without a body, so that it can be called before [`Self::define`] gives it one.
    pub(super) fn reserve<'n>(
        &mut self,
        name: String,
        span: Span,
        role: Role,
        params: impl IntoIterator<Item = (&'n str, Type)>,
        result: Type,
    ) -> FunctionId {
        let local = |(name, ty): (&str, Type)| Local { name: name.to_owned(), ty };
        let locals: Vec<_> = params.into_iter().map(local).collect();
        let params = locals.len();
        self.program.functions.push(Function { name, span, role, locals, params, result, ..Function::default() });
        FunctionId(self.program.functions.len() - 1)
    }

    pub(super) fn define(&mut self, id: FunctionId, scope: Scope<'a>, build: impl FnOnce(&mut Self) -> Vec<Stmt>) {
        self.within(scope, |this| {
            this.body.function = id;
            this.body.locals = this.program[id].locals.clone();
            this.body.access = vec![Access::Assignable; this.body.locals.len()];
            this.body.result = this.program[id].result.clone();
            this.program[id].body = build(this);
            this.program[id].locals = std::mem::take(&mut this.body.locals);
            this.program[id].entity = this.body.entity;
        });
    }

    /// Reads of the current function's parameters.
    pub(super) fn params(&self) -> Vec<Expr> {
        let function = &self.program[self.body.function];
        (0..function.params).map(|index| self.body.read(LocalId(index), function.span)).collect()
    }

    pub(super) fn call_to(&self, function: FunctionId, args: Vec<Expr>, span: Span) -> Expr {
        Expr::new(ExprKind::Call(function, args), self.program[function].result.clone(), span)
    }
}

/// Whether it only reads a local.
pub fn is_local(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Read(Place::Local(_)) => true,
        ExprKind::Op(Op::Retype, operands) => is_local(&operands[0]),
        _ => false,
    }
}

/// Statements as an expression that gives nothing.
pub fn effect(stmts: Vec<Stmt>, span: Span) -> Expr {
    Expr::after(stmts, Expr::constant(0, Type::Void, span))
}
