//! Constants, globals and enum variants.

use indexmap::IndexMap;
use ludic_syntax::Span;
use ludic_syntax::ast::{self, BinaryOp, Binding, BindingKind, Name};
use rustc_hash::FxBuildHasher;

use super::{Checker, Lazy, Scope, broken};
use crate::ir::{self, EnumId, Expr, ExprKind, GlobalId, Node, Op, Place, Role, Stmt, Type};

pub struct ValueDecl<'a> {
    pub binding: &'a Binding,
    scope: Scope<'a>,
    order: usize,
    global: Option<GlobalId>,
    written_type: Lazy<Option<Type>>,
    value: Lazy<Expr>,
}

pub struct EnumDecl<'a> {
    scope: Scope<'a>,
    /// The program's table grows as these are numbered, so that a variant may build on an earlier one.
    pub variants: IndexMap<&'a str, (&'a Name, Option<&'a ast::Expr>), FxBuildHasher>,
    numbered: Lazy<()>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_value(
        &mut self,
        binding: &'a Binding,
        global: Option<String>,
        public: bool,
        order: usize,
    ) -> usize {
        let global = global.map(|name| {
            self.program.globals.push(ir::Global { name, span: binding.name.span, internal: !public, ty: Type::Error });
            self.global_values.push(self.values.len());
            GlobalId(self.program.globals.len() - 1)
        });
        let scope = self.body.scope;
        self.values.push(ValueDecl {
            binding,
            scope,
            order,
            global,
            written_type: Lazy::Waiting,
            value: Lazy::Waiting,
        });
        self.values.len() - 1
    }

    pub(super) fn declare_enum(&mut self, name: &Name, variants: Vec<(&'a Name, Option<&'a ast::Expr>)>) -> EnumId {
        self.refuse_repeats(variants.iter().map(|variant| variant.0));
        let variants = variants.into_iter().map(|variant| (variant.0.text.as_str(), variant)).collect();
        self.enums.push(EnumDecl { scope: self.body.scope, variants, numbered: Lazy::Waiting });
        self.program.enums.push(ir::Enum { name: name.text.clone(), variants: Vec::new() });
        EnumId(self.enums.len() - 1)
    }

    /// Works out all the data that nothing has asked for yet, and makes the function that initialises the globals.
    pub(super) fn check_data(&mut self) {
        (0..self.enums.len()).for_each(|id| self.number_variants(EnumId(id)));
        self.check_fields();
        self.check_models();
        let mut values: Vec<_> = (0..self.values.len()).collect();
        values.sort_by_key(|&index| self.values[index].order);
        let (mut blanks, mut assignments) = (Vec::new(), Vec::new());
        for index in values {
            let value = self.initial_value(index);
            let Some(global) = self.values[index].global else { continue };
            let span = self.program[global].span;
            if value.ty == Type::Entity {
                blanks.push(Stmt::Assign(Place::Global(global), Expr::zero(&value.ty, span), span));
            }
            self.program[global].ty = value.ty.clone();
            assignments.push(Stmt::Assign(Place::Global(global), value, span));
        }
        let boot = self.reserve("initialisers".into(), self.nowhere(), Role::Generated, [], Type::Void);
        self.program[boot].body = blanks.into_iter().chain(assignments).collect();
        self.program.initialisers.push(boot);
    }

    pub(super) fn read_value(&mut self, index: usize, span: Span) -> Expr {
        let ValueDecl { binding, order, global, .. } = self.values[index];
        let Some(global) = global else { return Expr { span, ..self.initial_value(index) } };
        if self.body.initialising.is_some_and(|current| current <= order) {
            let name = &binding.name.text;
            let error =
                error!(span, "`{name}` is used before it has a value", "globals are initialised in source order");
            let help = format!("move `{name}` above this one, or make it a `const`");
            return self.fail(error.related(binding.name.span, "initialised here").help(help));
        }
        let ty = self.written_type(index).unwrap_or_else(|| self.initial_value(index).ty);
        Expr::read(Place::Global(global), ty, span)
    }

    pub(super) fn variant(&mut self, id: EnumId, name: &Name) -> Option<Expr> {
        let (index, _, &(declared, _)) = self.enums[id.0].variants.get_full(name.text.as_str())?;
        self.refer(name.span, declared.span);
        self.number_variants(id);
        let Some(&(_, number)) = self.program[id].variants.get(index) else {
            self.report_cycle(&declared.text, declared.span);
            return Some(broken(name.span));
        };
        Some(Expr::constant(number.into(), Type::Enum(id), name.span))
    }

    pub(super) fn constant_int(&mut self, written: &'a ast::Expr) -> Option<i32> {
        let value = self.value_of(written, &Type::Int);
        if self.require_constant(&value) && value.bits().is_none() {
            self.report(error!(value.span, "this number must be known at compile time", "it calls a function"));
        }
        value.bits().filter(|_| value.ty == Type::Int).map(|bits| bits as i32)
    }

    /// Reports `value` unless it is the same whenever it is worked out.
    pub(super) fn require_constant(&mut self, value: &Expr) -> bool {
        let mut obstacle = None;
        Node::Expr(value).walk(&mut |node| {
            if let (Node::Expr(part), None) = (node, &obstacle) {
                obstacle = self.varies(part, value.span);
            }
        });
        obstacle.map(|error| self.report(error)).is_none()
    }

    fn varies(&self, part: &Expr, whole: Span) -> Option<ludic_syntax::Diagnostic> {
        let span = part.span;
        let label = match &part.kind {
            ExprKind::Op(op @ (Op::Binary(_) | Op::Unary(_) | Op::Convert), operands)
                if operands.iter().all(|operand| operand.bits().is_some()) =>
            {
                let divides = matches!(op, Op::Binary(BinaryOp::Div | BinaryOp::Rem));
                return Some(match divides && operands[1].bits() == Some(0) {
                    true => error!(span, "division by zero", "in a constant"),
                    false => error!(span, "`fixed` overflow in a constant", "a `fixed` is from -32768 to 32767.99998"),
                });
            }
            ExprKind::Op(Op::NewList | Op::NewRecord, _) => "a list or record can change",
            ExprKind::Op(Op::Alive | Op::Has(_) | Op::View(_) | Op::Count, _)
            | ExprKind::Op(Op::Frame | Op::Due | Op::DueInRuns | Op::Tile | Op::MapWidth | Op::MapHeight, _) => {
                "this reads the world"
            }
            ExprKind::Read(Place::Local(local)) if self.body.locals[local.0].name.is_empty() => return None,
            ExprKind::Read(_) => "this is a variable",
            ExprKind::Call(callee, _) if self.timeless.contains(callee) => return None,
            ExprKind::Call(..) | ExprKind::CallValue(_) => "this is worked out as the game runs",
            _ => return None,
        };
        let error = error!(if span.file == whole.file { span } else { whole }, "this is not a constant", "{label}");
        Some(error.help("`let` takes any value; a constant is made of literals, other constants and `Math`"))
    }

    /// `value`, which was checked [`Self::within`] its own scope, in a form that can stand in any function.
    pub(super) fn portable(&mut self, value: Expr, name: &Name) -> Expr {
        if value.is_constant() {
            return value;
        }
        let (id, span) = (self.reserve(name.text.clone(), name.span, Role::Written, [], value.ty.clone()), value.span);
        self.program[id].locals = self.body.locals.clone();
        self.program[id].body = vec![Stmt::Return(Some(value), span)];
        self.call_to(id, Vec::new(), span)
    }

    fn written_type(&mut self, index: usize) -> Option<Type> {
        let ValueDecl { binding, scope, .. } = self.values[index];
        let work = |this: &mut Self| binding.ty.as_ref().map(|ty| this.within(scope, |this| this.stored_type(ty)));
        self.once(|this| &mut this.values[index].written_type, work).flatten()
    }

    pub(super) fn initial_value(&mut self, index: usize) -> Expr {
        let ValueDecl { binding, scope, .. } = self.values[index];
        let work = |this: &mut Self| this.within(scope, |this| this.check_initialiser(index));
        self.once(|this| &mut this.values[index].value, work).unwrap_or_else(|| {
            self.report_cycle(&binding.name.text, binding.name.span);
            broken(binding.name.span)
        })
    }

    fn check_initialiser(&mut self, index: usize) -> Expr {
        let ValueDecl { binding, order, global, .. } = self.values[index];
        self.body.initialising = global.map(|_| order);
        let ty = self.written_type(index);
        let mut value = self.initial(binding.value.as_ref(), ty, binding.name.span);
        value.ty = self.storable(value.ty, value.span);
        let constant = binding.kind == BindingKind::Const;
        if constant && !self.require_constant(&value) {
            return broken(value.span);
        }
        let value = self.portable(value, &binding.name);
        if let (true, ExprKind::Call(function, _)) = (constant, &value.kind) {
            self.timeless.insert(*function);
        }
        value
    }

    /// The first value of something that has a type, a value or both.
    pub(super) fn initial(&mut self, written: Option<&'a ast::Expr>, ty: Option<Type>, span: Span) -> Expr {
        match (written, ty) {
            (Some(written), Some(ty)) => Expr { ty: ty.clone(), ..self.value_of(written, &ty) },
            (Some(written), None) => self.typed_value(written),
            (None, ty) => Expr::zero(&ty.unwrap_or(Type::Error), span),
        }
    }

    pub(super) fn number_variants(&mut self, id: EnumId) {
        let work = |this: &mut Self| {
            let mut next = 0;
            for index in 0..this.enums[id.0].variants.len() {
                let (scope, (name, value)) = (this.enums[id.0].scope, this.enums[id.0].variants[index]);
                let number =
                    value.and_then(|value| this.within(scope, |this| this.constant_int(value))).unwrap_or(next);
                this.program[id].variants.push((name.text.clone(), number));
                next = number.wrapping_add(1);
            }
        };
        self.once(|this| &mut this.enums[id.0].numbered, work);
    }
}
