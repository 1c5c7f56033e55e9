//! Expressions: literals, lists, records and indexing. The other kinds have modules of their own.

use ludic_syntax::Span;
use ludic_syntax::ast::{self, ExprKind as Written, FieldValue, UnaryOp};
use rustc_hash::FxHashSet;

use super::convert::common_type;
use super::paths::Meaning;
use super::{Checker, broken};
use crate::ir::{Expr, ExprKind, Op, Place, PropertyId, TextId, Type};
use crate::with_stack;

impl<'a> Checker<'a> {
    /// An expression that gives a value. `hint` is the type that its place wants, which it need not have.
    pub(super) fn value(&mut self, written: &'a ast::Expr, hint: Option<&Type>) -> Expr {
        let value = self.expr(written, hint);
        match value.ty {
            Type::Void => {
                let error = error!(written.span, "this gives no value", "a value is needed here");
                self.fail(error.help("a function gives one when it declares a result, as in `-> int`"))
            }
            Type::Array(..) => {
                let error = error!(written.span, "an inline array is not a value", "it stays inside its property");
                self.fail(error.help("index it, loop over it with `for`, or ask for its `len`"))
            }
            _ => value,
        }
    }

    /// A value that gives its type to something else.
    pub(super) fn typed_value(&mut self, written: &'a ast::Expr) -> Expr {
        let value = self.value(written, None);
        if value.ty != Type::Null {
            return value;
        }
        let error =
            error!(value.span, "the type of this `null` is not known", "any list, record or function can be `null`");
        self.fail(error.help("write the type, as in `var next: Node = null`"))
    }

    pub(super) fn expr(&mut self, written: &'a ast::Expr, hint: Option<&Type>) -> Expr {
        let span = written.span;
        with_stack(|| match &written.kind {
            Written::Int { .. } | Written::Fixed(_) => self.number(&written.kind, 1, hint, span),
            Written::Unary(UnaryOp::Negate, operand)
                if matches!(operand.kind, Written::Int { .. } | Written::Fixed(_)) =>
            {
                self.number(&operand.kind, -1, hint, span)
            }
            Written::Char(character) => Expr::int(*character as usize, span),
            Written::Bool(value) => Expr::bool(*value, span),
            Written::String(text) => self.text(text, span),
            Written::Template(parts) => {
                let parts = parts.iter().map(|part| self.value(part, None)).collect();
                self.join(parts, span)
            }
            Written::Null => Expr::zero(&Type::Null, span),
            Written::None => Expr::zero(&Type::Entity, span),
            Written::Name(_) | Written::Member(..) => self.path_value(written, hint),
            Written::List(items) => self.list(items, hint, span),
            Written::Paren(inner) => self.expr(inner, hint),
            Written::Unary(op, operand) => self.unary(*op, operand, span),
            Written::Binary(op, left, right) => self.binary(*op, left, right, span),
            Written::Index(owner, index) => {
                let (owner, index) = (self.expr(owner, None), self.value_of(index, &Type::Int));
                self.element(owner, index, span)
            }
            Written::Slice { value, from, to } => self.slice(value, [from, to], span),
            Written::Call(callee, args) => self.call(callee, args, span),
            Written::FunctionValue(path) => self.named_function(path, span),
            Written::New(ty, values) => self.new_object(ty, values, span),
            Written::Spawn { model, parts } => self.spawn(model.as_ref(), parts, span),
            Written::Emit(event, args) => self.emit(event, args, span),
            Written::Error => broken(span),
        })
    }

    pub(super) fn text(&mut self, text: &str, span: Span) -> Expr {
        let texts = &mut self.program.texts;
        let id = texts.get_index_of(text).unwrap_or_else(|| texts.insert_full(text.to_owned()).0);
        Expr::new(ExprKind::Text(TextId(id)), Type::String, span)
    }

    fn number(&mut self, literal: &Written, sign: i128, hint: Option<&Type>, span: Span) -> Expr {
        let (magnitude, ty, hex) = match *literal {
            Written::Int { value, hex } => (value, Type::Int, hex),
            Written::Fixed(bits) => (bits, Type::Fixed, false),
            _ => return broken(span),
        };
        let number = sign * i128::from(magnitude);
        let wraps = hex && u32::try_from(number).is_ok() && hint != Some(&Type::Long);
        if i32::try_from(number).is_ok() || wraps {
            Expr::constant((number as i32).into(), ty, span)
        } else if ty == Type::Fixed {
            self.fail(error!(span, "this number does not fit a `fixed`", "a `fixed` is from -32768 to 32767.99998"))
        } else if i64::try_from(number).is_ok() || hex {
            Expr::constant(number as i64, Type::Long, span)
        } else {
            self.fail(error!(span, "this number does not fit a `long`", "a `long` has 64 bits"))
        }
    }

    fn list(&mut self, items: &'a [ast::Expr], hint: Option<&Type>, span: Span) -> Expr {
        let wanted = match hint {
            Some(Type::List(element)) => Some((**element).clone()),
            Some(Type::Error) => Some(Type::Error),
            _ => None,
        };
        let mut element = wanted.clone();
        let mut values = Vec::new();
        for item in items {
            let value = self.value(item, element.as_ref());
            element = match element {
                Some(ty) if wanted.is_none() => Some(common_type(&ty, &value.ty).unwrap_or(ty)),
                known => known.or_else(|| Some(value.ty.clone())),
            };
            values.push(value);
        }
        let Some(element) = element.filter(|ty| *ty != Type::Null) else {
            let error = error!(span, "the type of this list is not known", "nothing says what it holds");
            return self.fail(error.help("write `new []int`, or give the variable a type"));
        };
        let element = self.storable(element, values.first().map_or(span, |first| first.span));
        let values = values.into_iter().map(|value| self.coerce(value, &element)).collect();
        if element == Type::Error { broken(span) } else { Expr::op(Op::NewList, values, Type::list(element), span) }
    }

    pub(super) fn element(&mut self, owner: Expr, index: Expr, span: Span) -> Expr {
        match (owner.ty.clone(), owner.kind) {
            (Type::Error, _) => broken(span),
            (Type::Array(element, _), ExprKind::Read(Place::Field { owner, field, .. })) => {
                Expr::read(Place::Field { owner, field, index: Some(Box::new(index)) }, (*element).clone(), span)
            }
            (Type::String, kind) => Expr::op(Op::CharAt, vec![Expr { kind, ..owner }, index], Type::Int, span),
            (Type::List(element), kind) => {
                let place = Place::Element { list: Box::new(Expr { kind, ..owner }), index: Box::new(index) };
                Expr::read(place, (*element).clone(), span)
            }
            (ty, _) => {
                let found = self.type_name(&ty);
                let mut error =
                    error!(owner.span, "`{found}` cannot be indexed", "not a list, a string or an inline array");
                error.help =
                    (found == "Dict").then(|| "use `Dict.get(dict, key)` and `Dict.set(dict, key, value)`".into());
                self.fail(error)
            }
        }
    }

    fn slice(&mut self, text: &'a ast::Expr, ends: [&'a ast::Expr; 2], span: Span) -> Expr {
        let text = self.value(text, None);
        let [from, to] = ends.map(|end| self.value_of(end, &Type::Int));
        if matches!(text.ty, Type::String | Type::Error) {
            return self.call_builtin("Core", "slice", vec![text, from, to], span);
        }
        let found = self.type_name(&text.ty);
        self.fail(error!(text.span, "only a string can be sliced", "this is `{found}`"))
    }

    fn named_function(&mut self, path: &'a ast::Expr, span: Span) -> Expr {
        match self.meaning(path, None, true) {
            Meaning::Function(declaration) => self.function_value(declaration, span).unwrap_or_else(|| broken(span)),
            Meaning::Value(value) if value.ty == Type::Error => value,
            Meaning::Value(value) if matches!(value.ty, Type::Function(_)) => self.fail(
                error!(span, "this is a function value already", "`fn` goes before a declared function")
                    .help("remove `fn`"),
            ),
            _ => self.fail(error!(path.span, "`fn` takes the name of a declared function", "this is not one")),
        }
    }

    fn new_object(&mut self, written: &'a ast::Type, values: &'a [FieldValue], span: Span) -> Expr {
        match self.value_type(written) {
            Type::Record(property) => self.new_record(property, values, span),
            ty @ Type::List(_) if values.is_empty() => Expr::op(Op::NewList, Vec::new(), ty, span),
            ty => {
                self.settings(None, values);
                let found = self.type_name(&ty);
                let mut error =
                    error!(written.span, "`new` cannot make this `{found}`", "it makes records and empty lists");
                error.help = ty.lane().map(|_| format!("write `{found}.make(x, y)`"));
                if ty == Type::Error { broken(span) } else { self.fail(error) }
            }
        }
    }

    fn new_record(&mut self, property: PropertyId, values: &'a [FieldValue], span: Span) -> Expr {
        let mut stmts = Vec::new();
        let record = self.body.copy(Expr::op(Op::NewRecord, Vec::new(), Type::Record(property), span), &mut stmts);
        let mut settings = self.settings(Some(property), values);
        let given: FxHashSet<_> = settings.iter().map(|setting| setting.field).collect();
        for field in self.program[property].fields.clone().into_iter().filter(|field| !given.contains(field)) {
            let default = self.field_default(field);
            settings.extend(default.values.iter().any(|value| value.bits() != Some(0)).then_some(default));
        }
        settings.into_iter().for_each(|setting| self.store(&record, setting, &mut stmts));
        Expr::after(stmts, record)
    }
}
