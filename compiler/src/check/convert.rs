//! Conversions between types, and what to say when there is none.

use ludic_syntax::ast::{self, BinaryOp};
use ludic_syntax::{Diagnostic, Span};

use super::{Checker, broken, fold};
use crate::ir::{Expr, Op, Type};

impl<'a> Checker<'a> {
    pub(super) fn value_of(&mut self, written: &'a ast::Expr, wanted: &Type) -> Expr {
        let value = self.value(written, Some(wanted));
        self.coerce(value, wanted)
    }

    pub(super) fn coerce(&mut self, value: Expr, wanted: &Type) -> Expr {
        self.try_coerce(value, wanted).unwrap_or_else(|error| self.fail(*error))
    }

    pub(super) fn try_coerce(&mut self, value: Expr, wanted: &Type) -> Result<Expr, Box<Diagnostic>> {
        if value.ty == *wanted {
            Ok(value)
        } else if value.ty == Type::Error || *wanted == Type::Error {
            Ok(broken(value.span))
        } else if converts(&value.ty, wanted) {
            Ok(convert(value, wanted))
        } else if value.ty.is_view_of(wanted) {
            self.storable(value.ty, value.span);
            Ok(broken(value.span))
        } else {
            Err(self.mismatch(&value, wanted).into())
        }
    }

    /// `int(x)`, `long(x)` and `fixed(x)`
    pub(super) fn cast(&mut self, value: Expr, wanted: Type, span: Span) -> Expr {
        if value.ty.as_number().is_some() {
            return convert(Expr { span, ..value }, &wanted);
        }
        let (found, name) = (self.type_name(&value.ty), self.type_name(&wanted));
        let mut error = error!(value.span, "`{found}` cannot be turned into `{name}`", "not a number");
        error.help = (value.ty == Type::String).then(|| "`Text.to_int(…)` reads a number from text".into());
        self.fail(error)
    }

    pub(super) fn condition(&mut self, written: &'a ast::Expr) -> Expr {
        let value = self.value(written, None);
        self.truth(value)
    }

    pub(super) fn truth(&mut self, value: Expr) -> Expr {
        let span = value.span;
        let compare_with = match &value.ty {
            Type::Bool | Type::Error => return value,
            Type::Int => return fold::binary(BinaryOp::Ne, value, Expr::int(0, span), span),
            Type::Entity => Some("none"),
            Type::Fixed | Type::Long => Some("0"),
            Type::String => Some("\"\""),
            ty => ty.is_nullable().then_some("null"),
        };
        let found = self.type_name(&value.ty);
        let mut error = error!(span, "`{found}` is not a condition", "a `bool` or an `int` is needed here");
        error.help = compare_with.map(|zero| format!("compare it: `{} != {zero}`", self.quoted(span)));
        self.fail(error)
    }

    /// The source of a short expression, for use in a suggestion.
    pub(super) fn quoted(&self, span: Span) -> &'a str {
        let in_generic = !self.body.generics.is_empty();
        Some(self.source(span))
            .filter(|text| text.len() <= 40 && !text.contains(['\n', '`']) && !in_generic)
            .unwrap_or("…")
    }

    fn mismatch(&self, value: &Expr, wanted: &Type) -> Diagnostic {
        let (found, name, text) = (self.type_name(&value.ty), self.type_name(wanted), self.quoted(value.span));
        let mut error = error!(value.span, "expected `{name}`, found `{found}`", "this is `{found}`");
        error.help = match (&value.ty, wanted) {
            (Type::Long, Type::Int) if value.is_constant() => {
                Some("an `int` is from -2,147,483,648 to 2,147,483,647".into())
            }
            (Type::Long, Type::Int) => Some(format!("`int({text})` keeps the low 32 bits")),
            (Type::Long, Type::Fixed) => Some(format!("convert it: `fixed({text})`")),
            (Type::Fixed, Type::Int | Type::Long) => Some(format!("round it: `floor({text})` or `Math.round({text})`")),
            (Type::Int, Type::Bool) => Some(format!("compare it: `{text} != 0`")),
            (Type::Null, Type::Entity) => Some("no entity is written `none`".into()),
            (Type::Null, Type::String) => Some("a string is never `null`; the empty one is `\"\"`".into()),
            (Type::Entity, ty) if ty.is_nullable() && value.is_constant() => {
                Some("`none` is an entity; write `null`".into())
            }
            (Type::Entity, Type::Record(_) | Type::View(_)) => {
                Some(format!("an entity's property is `{name}.of({text})`"))
            }
            (Type::View(_), Type::Entity) => Some("pass the entity itself; in a query it is `self()`".into()),
            (Type::Record(a), Type::View(b)) if a == b => {
                error.message = format!("a record cannot take the place of a view of `{name}`");
                Some("keep the record in a variable of its own".into())
            }
            (Type::IVec2, Type::Vector) => Some(format!("convert it: `IVec2.to_vector({text})`")),
            (Type::Enum(_), Type::Enum(_) | Type::Entity) => {
                Some(format!("if the number is meant, write `int({text})`"))
            }
            (ty, Type::String) if self.is_printable(ty) => Some(format!("convert it: `string({text})`")),
            _ => None,
        };
        error
    }
}

/// Whether the conversion is implicit.
pub fn converts(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Null, _) => to.is_nullable() && !to.is_generic(),
        (Type::Int, Type::Entity | Type::Enum(_)) | (Type::Int | Type::Bool, Type::Fixed) => true,
        (Type::Int | Type::Bool | Type::Entity | Type::Enum(_), Type::Int | Type::Long) => true,
        _ => from == to,
    }
}

/// The type in which two values meet. An `int` gives way to the other, which says more.
pub fn common_type(a: &Type, b: &Type) -> Option<Type> {
    match (converts(a, b), converts(b, a)) {
        (true, true) if *a == Type::Int => Some(b.clone()),
        (_, true) => Some(a.clone()),
        (true, false) => Some(b.clone()),
        (false, false) => None,
    }
}

/// Turns `null` into a reference, or any kind of number into another.
pub fn convert(value: Expr, to: &Type) -> Expr {
    let span = value.span;
    match (&value.ty, to) {
        (from, _) if from == to => value,
        (Type::Null, _) | (Type::Entity | Type::Enum(_), Type::Int) | (Type::Int, Type::Entity | Type::Enum(_)) => {
            value.retype(to.clone())
        }
        (Type::Bool | Type::Entity | Type::Enum(_), Type::Long | Type::Fixed) => {
            convert(convert(value, &Type::Int), to)
        }
        _ => fold::op(Op::Convert, vec![value], to.clone(), span),
    }
}
