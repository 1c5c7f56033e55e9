//! Visits code without caring about its shape.

use super::{Expr, ExprKind, Place, Stmt};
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
        if !self.is_leaf() {
            with_stack(|| self.children(&mut |child| child.walk(visit)));
        }
    }

    pub fn walk_all(stmts: &'c [Stmt], visit: &mut impl FnMut(Node<'c>)) {
        stmts.iter().for_each(|stmt| Node::Stmt(stmt).walk(visit));
    }

    /// Calls `visit` on each node directly below, in evaluation order.
    pub fn children(self, visit: &mut (impl FnMut(Node<'c>) + ?Sized)) {
        match self {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Const(_) | ExprKind::Text(_) | ExprKind::Function(_) => {}
                ExprKind::Read(place) => each(place.operands(), &[], visit),
                ExprKind::Op(_, args) | ExprKind::Call(_, args) | ExprKind::CallValue(args) => each(args, &[], visit),
                ExprKind::After(stmts, value) => {
                    each([], stmts, visit);
                    visit(Node::Expr(value));
                }
            },
            Node::Stmt(stmt) => match stmt {
                Stmt::Let(_, value) | Stmt::Eval(value) | Stmt::Fail(value, _) => visit(Node::Expr(value)),
                Stmt::Assign(place, value, _) => each(place.operands().chain([value]), &[], visit),
                Stmt::If(branches, otherwise) => {
                    branches.iter().for_each(|(condition, body)| each([condition], body, visit));
                    each([], otherwise, visit);
                }
                Stmt::Switch { value, arms, otherwise } => {
                    visit(Node::Expr(value));
                    arms.iter().for_each(|(_, body)| each([], body, visit));
                    each([], otherwise, visit);
                }
                Stmt::While(condition, body) => each([condition], body, visit),
                Stmt::Range { from, to, body, .. } => each([from, to], body, visit),
                Stmt::Query(query) => each(&query.filters, &query.body, visit),
                Stmt::Return(value, _) => each(value, &[], visit),
                Stmt::Break(_) | Stmt::Continue => {}
            },
        }
    }

    /// Whether there is nothing below it, as for most nodes.
    pub fn is_leaf(self) -> bool {
        let Node::Expr(expr) = self else { return false };
        expr.is_constant() || matches!(expr.kind, ExprKind::Read(Place::Local(_) | Place::Global(_)))
    }
}

fn each<'c>(exprs: impl IntoIterator<Item = &'c Expr>, stmts: &'c [Stmt], visit: &mut (impl FnMut(Node<'c>) + ?Sized)) {
    exprs.into_iter().for_each(|expr| visit(Node::Expr(expr)));
    stmts.iter().for_each(|stmt| visit(Node::Stmt(stmt)));
}
