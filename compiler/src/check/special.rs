//! The builtins marked `@Special`, which Ludic cannot express.

use ludic_syntax::Span;
use ludic_syntax::ast::{self, Arg};

use super::body::effect;
use super::functions::Form;
use super::lifecycle::Recipe;
use super::{Checker, broken, fold};
use crate::ir::{Expr, ExprKind, Op, PropertyId, Stmt, Type};
use crate::load::{join_path, split_path};

impl<'a> Checker<'a> {
    /// Those whose argument is no value: an event's name, or perhaps an inline array.
    pub(super) fn special_on_syntax(&mut self, declaration: usize, args: &'a [Arg], span: Span) -> Option<Expr> {
        let (Form::Special, [arg]) = (self.functions[declaration].form, args) else { return None };
        Some(match (&*self.functions[declaration].name, &arg.value.kind) {
            ("len", _) => {
                let value = self.expr(&arg.value, None);
                self.length(value, span)
            }
            ("Events.heard", ast::ExprKind::Name(name)) => match self.expect_event(name) {
                Some(event) => Expr::bool(self.program[event].is_heard(), span),
                None => broken(span),
            },
            ("Events.heard", _) => {
                self.fail(error!(arg.value.span, "`Events.heard` takes an event's name", "not a name"))
            }
            _ => return None,
        })
    }

    pub(super) fn special(&mut self, declaration: usize, mut args: Vec<Expr>, span: Span) -> Expr {
        let name = self.functions[declaration].name.clone();
        let recipe = match &*name {
            "World.spawn" => Recipe::SpawnAny,
            "World.despawn" => Recipe::Despawn,
            "Core.spawn_at" => Recipe::SpawnAt,
            "Core.make" => Recipe::MakeAny,
            "Core.announce" => Recipe::AnnounceAny,
            "Core.attach" => Recipe::AttachAny,
            _ => {
                let first = args.remove(0);
                return self.special_on(&name, first, args.pop(), span);
            }
        };
        self.call_generated(recipe, args, span)
    }

    fn special_on(&mut self, name: &str, first: Expr, second: Option<Expr>, span: Span) -> Expr {
        let property = |first: &Expr| first.bits().map(|id| PropertyId(id as usize));
        match (name, second) {
            ("string", _) => self.join(vec![first], span),
            ("Core.show", _) if self.is_printable(&first.ty) => {
                Expr::op(Op::Join { quoted: true }, vec![first], Type::String, span)
            }
            ("Core.show", _) => self.text(&format!("a `{}`", self.type_name(&first.ty)), span),
            ("int", _) => self.cast(first, Type::Int, span),
            ("long", _) => self.cast(first, Type::Long, span),
            ("fixed", _) => self.cast(first, Type::Fixed, span),
            ("panic", _) => effect(vec![Stmt::Fail(first, span)], span),
            ("assert", Some(message)) => {
                let (failed, fail) = (fold::not(self.truth(first)), vec![Stmt::Fail(message, span)]);
                effect(if failed.bits() == Some(1) { fail } else { vec![Stmt::when(failed, fail)] }, span)
            }
            ("Map.load", _) => self.load_map(first, span),
            ("Property.of", Some(entity)) if let Some(id) = property(&first) => {
                Expr::op(Op::View(id), vec![entity], Type::View(id), span)
            }
            ("Property.has", Some(entity)) if let Some(id) = property(&first) => Expr { span, ..entity.has(id) },
            _ => self.fail(error!(span, "`{name}` needs a name that is known at compile time", "this is a value")),
        }
    }

    pub(super) fn length(&mut self, value: Expr, span: Span) -> Expr {
        match (&value.ty, &value.kind) {
            (Type::String, ExprKind::Text(text)) => Expr::int(self.program.text(*text).chars().count(), span),
            (Type::String | Type::List(_), _) => Expr::op(Op::Len, vec![value], Type::Int, span),
            (Type::Array(_, length), ExprKind::Read(place)) => {
                let owner = place.operands().cloned().map(Stmt::Eval).collect();
                let plain = place.operands().all(super::body::is_local);
                Expr::after(if plain { Vec::new() } else { owner }, Expr::int(*length as usize, span))
            }
            (Type::Error, _) => broken(span),
            _ => {
                let found = self.type_name(&value.ty);
                let mut error = error!(value.span, "`{found}` has no `len`", "not a list, a string or an inline array");
                error.help = match found.as_str() {
                    "Dict" => Some("use `Dict.size(…)`".into()),
                    "Vector" => Some("use `Vector.length(…)`".into()),
                    _ => None,
                };
                self.fail(error)
            }
        }
    }

    fn load_map(&mut self, path: Expr, span: Span) -> Expr {
        let ExprKind::Text(text) = path.kind else {
            let error = error!(path.span, "a map's file is read at compile time", "this is not a constant file name");
            return self.fail(error.help("write one `Map.load(\"…\")` for each map, and choose with `if` or `match`"));
        };
        let written = self.program.text(text);
        let file = join_path(split_path(&self.loaded.sources.file(span.file).path).0, written);
        if written.starts_with(['/', '\\']) || !self.loaded.may_read(self.body.scope.unit, &file) {
            let error = error!(path.span, "cannot read \"{written}\"", "this is out of reach");
            return self
                .fail(error.help("a map's path starts from this file's folder, and a package stays inside its own"));
        }
        let maps = &mut self.program.maps;
        let index = maps.iter().position(|(known, _)| *known == file).unwrap_or_else(|| {
            maps.push((file, path.span));
            maps.len() - 1
        });
        self.call_builtin("Core", "load_map", vec![Expr::int(index, span)], span)
    }
}
