//! Blocks and simple statements, and whether a path can run off the end of them.

use ludic_syntax::Span;
use ludic_syntax::ast::{self, BinaryOp, Binding, BindingKind, Block, ExprKind as Written, StmtKind};

use super::body::Access;
use super::{Checker, broken};
use crate::ir::{Expr, ExprKind, Stmt, Type};
use crate::with_stack;

impl<'a> Checker<'a> {
    pub(super) fn block(&mut self, block: &'a Block) -> Vec<Stmt> {
        let mut out = Vec::with_capacity(block.stmts.len());
        with_stack(|| self.scoped(|this| block.stmts.iter().for_each(|stmt| this.stmt(stmt, &mut out))));
        out
    }

    fn stmt(&mut self, stmt: &'a ast::Stmt, out: &mut Vec<Stmt>) {
        let span = stmt.span;
        match &stmt.kind {
            StmtKind::Binding(binding) => self.binding(binding, out),
            StmtKind::Assign { place, op, value } => self.assignment(place, *op, value, span, out),
            StmtKind::Expr(written) => {
                out.extend(self.trace_line(span));
                self.expr_stmt(written, out);
            }
            StmtKind::If { branches, otherwise } => self.conditional(branches, otherwise.as_ref(), out),
            StmtKind::While { condition, body } => self.while_loop(condition, body, out),
            StmtKind::ForRange { name, from, to, body } => self.range_loop(name, from, to, body, out),
            StmtKind::ForEach { name, list, body } => self.each_loop(name, list, body, out),
            StmtKind::ForQuery { annotations, names, terms, filter, body } => {
                self.query_loop(annotations, names, terms, filter.as_ref(), body, span, out);
            }
            StmtKind::Match { value, arms } => self.match_stmt(value, arms, out),
            StmtKind::Machine { place, states } => self.machine_stmt(place, states, out),
            StmtKind::Become(state) => out.extend(self.become_state(state, span)),
            StmtKind::Break | StmtKind::Continue => out.extend(self.jump(matches!(stmt.kind, StmtKind::Break), span)),
            StmtKind::Return(value) => self.return_stmt(value.as_ref(), span, out),
            StmtKind::Cancel => out.extend(self.trace_veto(span).into_iter().chain(self.cancel(span))),
            StmtKind::Despawn(entity) => out.push(self.despawn(entity, span)),
            StmtKind::Attach { property, entity, values } => self.attach(property, entity, values, span, out),
            StmtKind::Detach { property, entity } => out.extend(self.detach(property, entity, span)),
            StmtKind::Switch { enable, name, entity: Some(entity) } => {
                self.switch_property(*enable, name, entity, span, out)
            }
            StmtKind::Switch { enable, name, entity: None } => out.extend(self.switch(*enable, name, span)),
            StmtKind::DisableSystem(name) => self.remove_system(name),
            StmtKind::Block(block) => out.extend(self.block(block)),
            StmtKind::Error(name) => {
                name.iter().for_each(|name| self.body.bind(&name.text, name.span, broken(span)));
                // It may have been the function's `return`.
                out.push(Stmt::Fail(broken(span), span));
            }
        }
    }

    fn binding(&mut self, binding: &'a Binding, out: &mut Vec<Stmt>) {
        let (name, ty) = (&binding.name, binding.ty.as_ref().map(|ty| self.value_type(ty)));
        let value = match (&binding.value, ty) {
            (Some(written), Some(ty @ Type::Record(_))) => match self.value(written, Some(&ty)) {
                view if view.ty.is_view_of(&ty) => view,
                value => Expr { ty: ty.clone(), ..self.coerce(value, &ty) },
            },
            (None, Some(ty)) if ty.is_transient() => {
                let found = self.type_name(&ty);
                self.fail(error!(name.span, "a `{found}` needs a first value", "there is no empty one"))
            }
            (written, ty) => self.initial(written.as_ref(), ty, name.span),
        };
        if binding.kind == BindingKind::Const && self.require_constant(&value) && value.is_constant() {
            self.describe_local(name, &value.ty);
            return self.body.bind(&name.text, name.span, value);
        }
        let access = if binding.kind == BindingKind::Var { Access::Assignable } else { Access::Let(name.span) };
        out.push(Stmt::Let(self.declare_local(name, value.ty.clone(), access), value));
    }

    fn expr_stmt(&mut self, written: &'a ast::Expr, out: &mut Vec<Stmt>) {
        let value = self.expr(written, None);
        if !does_something(written) && value.ty != Type::Error {
            let mut error = error!(written.span, "this value is not used", "working it out changes nothing");
            error.help = match written.kind {
                Written::Binary(BinaryOp::Eq, ..) => Some("`==` compares; `=` assigns".into()),
                _ if value.ty == self.body.result => Some("to give it as the result, write `return` before it".into()),
                _ => None,
            };
            self.report(error);
            return out.push(Stmt::Fail(value, written.span));
        }
        evaluate(value, out);
    }

    fn return_stmt(&mut self, written: Option<&'a ast::Expr>, span: Span, out: &mut Vec<Stmt>) {
        let wanted = self.body.result.clone();
        let value = match (written, &wanted) {
            (None, Type::Void | Type::Error) => None,
            (None, _) => {
                let name = self.type_name(&wanted);
                Some(self.fail(error!(span, "this `return` lacks a value", "the function gives `{name}`")))
            }
            (Some(written), Type::Void) => {
                let value = self.expr(written, None);
                if !matches!(value.ty, Type::Void | Type::Error) {
                    let found = self.type_name(&value.ty);
                    let error =
                        error!(written.span, "this `return` has a value, but none is expected", "this is `{found}`");
                    self.report(error.help(format!("only a function that declares `-> {found}` gives one")));
                }
                evaluate(value, out);
                None
            }
            (Some(written), _) => Some(match self.value(written, Some(&wanted)) {
                view if view.ty.is_view_of(&wanted) => {
                    let name = self.type_name(&wanted);
                    let error = error!(
                        view.span,
                        "a view of `{name}` cannot be returned", "it can be bound or passed, not stored"
                    );
                    self.fail(error.help(format!("return the entity, and let the caller use `{name}.of(e)`")))
                }
                value => self.coerce(value, &wanted),
            }),
        };
        self.leave(value, span, out);
    }
}

/// Adds what it takes to work out `value` and forget it.
pub fn evaluate(value: Expr, out: &mut Vec<Stmt>) {
    match value.kind {
        ExprKind::After(stmts, last) => {
            out.extend(stmts);
            evaluate(*last, out);
        }
        _ if value.is_constant() || super::body::is_local(&value) => {}
        _ => out.push(Stmt::Eval(value)),
    }
}

pub fn ends_every_path(stmts: &[Stmt]) -> bool {
    let ends = |stmt: &Stmt| match stmt {
        Stmt::Return(..) | Stmt::Fail(..) => true,
        Stmt::If(branches, otherwise) => {
            ends_every_path(otherwise) && branches.iter().all(|(_, body)| ends_every_path(body))
        }
        Stmt::Switch { arms, otherwise, .. } => {
            ends_every_path(otherwise) && arms.iter().all(|(_, body)| ends_every_path(body))
        }
        Stmt::While(condition, body) => (condition.bits() == Some(1) || condition.ty == Type::Error) && !breaks(body),
        _ => false,
    };
    with_stack(|| stmts.iter().rev().any(ends))
}

/// Whether a `break` leaves the loop that has this body.
fn breaks(stmts: &[Stmt]) -> bool {
    with_stack(|| {
        stmts.iter().any(|stmt| match stmt {
            Stmt::Break(_) => true,
            Stmt::If(branches, otherwise) => breaks(otherwise) || branches.iter().any(|(_, body)| breaks(body)),
            Stmt::Switch { arms, otherwise, .. } => breaks(otherwise) || arms.iter().any(|(_, body)| breaks(body)),
            _ => false,
        })
    })
}

fn does_something(mut written: &ast::Expr) -> bool {
    while let Written::Paren(inner) = &written.kind {
        written = inner;
    }
    matches!(written.kind, Written::Call(..) | Written::Spawn { .. } | Written::Emit(..))
}
