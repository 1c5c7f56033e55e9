//! Visits code without caring about its shape.

use super::{Expr, ExprKind, Stmt};
use crate::with_stack;

#[derive(Clone, Copy)]
pub enum Node<'c> {
    Stmt(&'c Stmt),
    Expr(&'c Expr),
}

impl<'c> Node<'c> {
    /// Calls `visit` on this node and everything below it, parents first.
    pub fn walk(self, visit: &mut impl FnMut(Node<'c>)) {
        visit(self);
        with_stack(|| self.children(&mut |child| child.walk(visit)));
    }

    pub fn walk_all(stmts: &'c [Stmt], visit: &mut impl FnMut(Node<'c>)) {
        stmts.iter().for_each(|stmt| Node::Stmt(stmt).walk(visit));
    }

    /// Calls `visit` on each node directly below, in evaluation order.
    pub fn children(self, visit: &mut dyn FnMut(Node<'c>)) {
        let mut each = |exprs: &mut dyn Iterator<Item = &'c Expr>, stmts: &'c [Stmt]| {
            exprs.for_each(|expr| visit(Node::Expr(expr)));
            stmts.iter().for_each(|stmt| visit(Node::Stmt(stmt)));
        };
        let none = &mut std::iter::empty();
        match self {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Const(_) | ExprKind::Text(_) | ExprKind::Function(_) => {}
                ExprKind::Read(place) => each(&mut place.operands(), &[]),
                ExprKind::Op(_, args) | ExprKind::Call(_, args) | ExprKind::CallValue(args) => {
                    each(&mut args.iter(), &[]);
                }
                ExprKind::After(stmts, value) => {
                    each(none, stmts);
                    each(&mut [value.as_ref()].into_iter(), &[]);
                }
            },
            Node::Stmt(stmt) => match stmt {
                Stmt::Let(_, value) | Stmt::Eval(value) | Stmt::Fail(value, _) => each(&mut [value].into_iter(), &[]),
                Stmt::Assign(place, value, _) => each(&mut place.operands().chain([value]), &[]),
                Stmt::If(branches, otherwise) => {
                    branches.iter().for_each(|(condition, body)| each(&mut [condition].into_iter(), body));
                    each(none, otherwise);
                }
                Stmt::Switch { value, arms, otherwise } => {
                    each(&mut [value].into_iter(), &[]);
                    arms.iter().for_each(|(_, body)| each(none, body));
                    each(none, otherwise);
                }
                Stmt::While(condition, body) => each(&mut [condition].into_iter(), body),
                Stmt::Range { from, to, body, .. } => each(&mut [from, to].into_iter(), body),
                Stmt::Query(query) => each(&mut query.filters.iter(), &query.body),
                Stmt::Return(value, _) => each(&mut value.iter(), &[]),
                Stmt::Break(_) | Stmt::Continue => {}
            },
        }
    }
}
