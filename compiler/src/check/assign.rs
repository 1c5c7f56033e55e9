//! Assignment, and which expressions are places.

use ludic_syntax::Span;
use ludic_syntax::ast::{self, BinaryOp, BindingKind};

use super::Checker;
use super::body::Access;
use crate::ir::{Expr, ExprKind, Op, Place, Stmt, Type};

impl<'a> Checker<'a> {
    pub(super) fn assignment(
        &mut self,
        target: &'a ast::Expr,
        op: Option<BinaryOp>,
        value: &'a ast::Expr,
        span: Span,
        out: &mut Vec<Stmt>,
    ) {
        let Some((place, ty)) = self.place(target) else { return drop(self.value(value, Some(&Type::Error))) };
        match (op, place) {
            (None, Place::Field { owner, field, index: None }) if matches!(ty, Type::Array(..)) => {
                let owner = self.body.pin(*owner, out);
                let mut setting = self.setting(field, value);
                self.pin_setting(&mut setting, out);
                self.store(&owner, setting, out);
            }
            (None, place) => out.push(Stmt::Assign(place, self.value_of(value, &ty), span)),
            (Some(op), place) => {
                let place = with_operands(place, &mut |operand| self.body.pin(operand, out));
                let change = self.value(value, Some(&ty));
                let result = self.operate(op, read(place.clone(), &ty, target.span), change, span);
                out.push(Stmt::Assign(place, self.coerce(Expr { span, ..result }, &ty), span));
            }
        }
    }

    pub(super) fn place(&mut self, written: &'a ast::Expr) -> Option<(Place, Type)> {
        let target = self.expr(written, None);
        let ty = Some(target.ty.clone()).filter(|ty| *ty != Type::Error)?;
        Some((self.place_read_by(target)?, ty))
    }

    fn place_read_by(&mut self, target: Expr) -> Option<Place> {
        let (span, text) = (target.span, self.quoted(target.span));
        let refused = |label: &str| error!(span, "cannot assign to `{text}`", "{label}");
        let declared_with_let =
            |at| refused("it is declared with `let`").related(at, "declared here").help("declare it with `var`");
        let error = match target.kind {
            ExprKind::Read(Place::Local(local)) => match self.body.access[local.0] {
                Access::Assignable => return Some(Place::Local(local)),
                Access::Let(declared) => declared_with_let(declared),
                Access::LoopVariable => refused("the loop sets it").help("copy it into a `var`, or use `while`"),
                Access::EventField => refused("an event's fields are read-only").help("copy it into a `var`"),
            },
            ExprKind::Read(Place::Global(global)) => match self.values[self.global_values[global.0]].binding {
                binding if binding.kind == BindingKind::Var => return Some(Place::Global(global)),
                binding => declared_with_let(binding.name.span),
            },
            ExprKind::Read(place) => return Some(place),
            ExprKind::Op(Op::Lane(lane), mut pair) => {
                return Some(Place::Lane(Box::new(self.place_read_by(pair.remove(0))?), lane));
            }
            ExprKind::Op(Op::CharAt, _) => error!(span, "a string cannot be changed", "this is one of its characters")
                .help("build a new one from slices"),
            _ if target.is_constant() => refused("it is a constant").help("a `var` can change"),
            _ if matches!(target.ty, Type::View(_)) => {
                refused("it stands for an entity's property").help("assign its fields one by one")
            }
            _ => refused("not a variable, a field or an element"),
        };
        self.report(error);
        None
    }
}

pub fn read(place: Place, ty: &Type, span: Span) -> Expr {
    match place {
        Place::Lane(pair, lane) => {
            let whole = Expr::read(*pair, if *ty == Type::Fixed { Type::Vector } else { Type::IVec2 }, span);
            Expr::op(Op::Lane(lane), vec![whole], ty.clone(), span)
        }
        _ => Expr::read(place, ty.clone(), span),
    }
}

/// The same place, with each of its operands passed through `change`.
pub fn with_operands(place: Place, change: &mut impl FnMut(Expr) -> Expr) -> Place {
    let mut boxed = |operand: Box<Expr>| Box::new(change(*operand));
    match place {
        Place::Local(_) | Place::Global(_) => place,
        Place::Field { owner, field, index } => Place::Field { owner: boxed(owner), field, index: index.map(boxed) },
        Place::Element { list, index } => Place::Element { list: boxed(list), index: boxed(index) },
        Place::Lane(pair, lane) => Place::Lane(Box::new(with_operands(*pair, change)), lane),
    }
}
