//! Matches the arguments of a call or an `emit` with parameters, and fills in the types of a generic builtin.

use ludic_syntax::ast::{self, Arg};
use ludic_syntax::{Diagnostic, Span};

use super::convert::common_type;
use super::editor::declared;
use super::functions::Param;
use super::{Checker, counted, listed};
use crate::ir::{Expr, ExprKind, Stmt, Type};
use crate::load::UnitId;

pub struct Callee<'c, 'a> {
    pub name: &'c str,
    pub declared: Span,
    pub params: &'c [Param<'a>],
    /// What its parameters are called in messages.
    pub noun: &'c str,
    pub takes_views: bool,
}

pub struct Arguments {
    /// Works out arguments that were written in another order than the parameters.
    pub before: Vec<Stmt>,
    pub values: Vec<Expr>,
    pub generics: Vec<Type>,
}

/// What is known of a type parameter so far.
#[derive(Clone)]
struct Guess {
    ty: Type,
    /// It came from inside a list or function type, and so cannot be widened.
    exact: bool,
}

impl<'a> Checker<'a> {
    /// `receiver` is a first argument that stands before the dot.
    pub(super) fn arguments(
        &mut self,
        callee: &Callee<'_, 'a>,
        receiver: Option<Expr>,
        args: &'a [Arg],
        span: Span,
    ) -> Option<Arguments> {
        let first = usize::from(receiver.is_some());
        for arg in args {
            let unnamed = if let ast::ExprKind::Name(name) = &arg.value.kind { Some(name) } else { None };
            let Some(name) = arg.name.as_ref().or(unnamed) else { continue };
            let offer = |param: &Param| {
                declared(&format!("{}{}", param.name.text, if arg.name.is_some() { "" } else { ": " }), param.name.span)
            };
            self.offer(name, |_| callee.params[first..].iter().map(offer).collect());
        }
        let Some(slots) = self.slots(callee, first, args, span) else {
            self.skip_arguments(args);
            return None;
        };
        let mut guesses = Vec::new();
        let mut given: Vec<_> = receiver.into_iter().map(|receiver| (0, receiver)).collect();
        for (arg, slot) in args.iter().zip(slots) {
            let wanted = &callee.params[slot].ty;
            let hint = wanted.filled(&guessed(&guesses));
            let value = self.value(&arg.value, Some(&hint).filter(|hint| !hint.is_generic()));
            guess(wanted, &value.ty, false, &mut guesses);
            given.push((slot, value));
        }
        let generics = guessed(&guesses);
        let unknown = given.iter().any(|(slot, value)| value.ty == Type::Error && callee.params[*slot].ty.is_generic());
        if unknown {
            return None;
        }
        let (mut before, mut sound) = (Vec::new(), true);
        let in_order = given.is_sorted_by_key(|(slot, _)| *slot);
        let mut values: Vec<_> = callee.params.iter().map(|_| None).collect();
        for (slot, value) in given {
            let value = self.argument(callee, &callee.params[slot], value, &generics);
            sound &= value.ty != Type::Error;
            values[slot] = Some(if in_order { value } else { self.body.pin(value, &mut before) });
        }
        let or_default =
            |(value, param): (Option<Expr>, &Param)| value.or_else(|| Some(Expr { span, ..param.default.clone()? }));
        let values = values.into_iter().zip(callee.params).map(or_default).collect::<Option<_>>()?;
        sound.then_some(Arguments { before, values, generics })
    }

    /// Looks for mistakes inside arguments that have nowhere to go.
    pub(super) fn skip_arguments(&mut self, args: &'a [Arg]) {
        args.iter().for_each(|arg| drop(self.expr(&arg.value, Some(&Type::Error))));
    }

    fn argument(&mut self, callee: &Callee, param: &Param, value: Expr, generics: &[Type]) -> Expr {
        if let (true, ExprKind::Function(function)) = (param.read_only, &value.kind) {
            self.program.read_only.push((*function, value.span, format!("a function given to `{}`", callee.name)));
        }
        if callee.takes_views && value.ty.is_view_of(&param.ty) {
            return value;
        }
        self.try_coerce(value, &param.ty.filled(generics)).unwrap_or_else(|mut error| {
            let (name, owner) = (&param.name.text, callee.name);
            error.label = format!("{}, given as `{name}` to `{owner}`", error.label);
            let error = self.with_declaration(*error, param.name.span);
            self.fail(error)
        })
    }

    /// The parameter that each argument goes to.
    fn slots(&mut self, callee: &Callee<'_, 'a>, first: usize, args: &'a [Arg], span: Span) -> Option<Vec<usize>> {
        let Callee { name: owner, params, noun, .. } = *callee;
        let mut filled: Vec<_> = (0..params.len()).map(|slot| (slot < first).then_some(span)).collect();
        let (mut slots, mut by_name) = (Vec::new(), false);
        for (position, arg) in (first..).zip(args) {
            let at = arg.name.as_ref().map_or(arg.value.span, |name| name.span);
            let slot = match &arg.name {
                Some(name) => {
                    by_name = true;
                    let Some(slot) = params.iter().position(|param| param.name.text == name.text) else {
                        self.report_missing(owner, noun, name, |_| {
                            params.iter().map(|param| param.name.text.as_str()).collect()
                        });
                        return None;
                    };
                    self.refer(name.span, params[slot].name.span);
                    slot
                }
                None if by_name => {
                    let error = error!(at, "an argument by position cannot follow one by name", "this has no name");
                    self.report(error.help("name it too, or move it forward"));
                    return None;
                }
                None if position < params.len() => position,
                None => {
                    let (takes, given) = (counted(params.len() - first, "argument"), args.len());
                    let error = error!(at, "`{owner}` takes {takes}, but is given {given}", "one too many");
                    self.report(self.with_declaration(error.help(self.usage(callee, first)), callee.declared));
                    return None;
                }
            };
            if let Some(earlier) = filled[slot].replace(at) {
                let name = &params[slot].name.text;
                self.report(error!(at, "`{name}` is given twice", "given again here").related(earlier, "first here"));
                return None;
            }
            slots.push(slot);
        }
        let mut missing =
            params.iter().zip(&filled).filter(|(param, at)| at.is_none() && param.default.is_none()).peekable();
        if missing.peek().is_none() {
            return Some(slots);
        }
        if !args.iter().any(|arg| matches!(arg.value.kind, ast::ExprKind::Error)) {
            let missing = listed(missing.map(|(param, _)| param.name.text.as_str()));
            let error = error!(span, "this call to `{owner}` lacks {missing}", "too few arguments");
            self.report(self.with_declaration(error.help(self.usage(callee, first)), callee.declared));
        }
        None
    }

    fn usage(&self, callee: &Callee, first: usize) -> String {
        let param = |param: &Param| {
            let default = if param.default.is_some() { " = …" } else { "" };
            format!("{}: {}{default}", param.name.text, self.type_name(&param.ty))
        };
        format!("it is `{}({})`", callee.name, callee.params[first..].iter().map(param).collect::<Vec<_>>().join(", "))
    }

    /// Points at a declaration too, unless it is a builtin's, whose source would only distract.
    fn with_declaration(&self, error: Diagnostic, declared: Span) -> Diagnostic {
        let builtin = self.loaded.files[declared.file.0 as usize].unit == UnitId::PRELUDE;
        if builtin { error } else { error.related(declared, "declared here") }
    }
}

fn guessed(guesses: &[Option<Guess>]) -> Vec<Type> {
    guesses.iter().map_while(|guess| Some(guess.as_ref()?.ty.clone())).collect()
}

fn guess(wanted: &Type, found: &Type, exact: bool, guesses: &mut Vec<Option<Guess>>) {
    match (wanted, found) {
        (&Type::Parameter(index), _) => {
            guesses.resize(guesses.len().max(index + 1), None);
            let known = guesses[index].get_or_insert_with(|| Guess { ty: found.clone(), exact });
            if let Some(wider) = common_type(&known.ty, found).filter(|_| !known.exact) {
                known.ty = wider;
            }
        }
        (Type::List(wanted), Type::List(found)) => guess(wanted, found, true, guesses),
        (Type::Function(wanted), Type::Function(found)) => {
            let parts = wanted.params.iter().zip(&found.params).chain([(&wanted.result, &found.result)]);
            parts.for_each(|(wanted, found)| guess(wanted, found, true, guesses));
        }
        _ => {}
    }
}
