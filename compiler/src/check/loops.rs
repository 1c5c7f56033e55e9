//! Loops over ranges, lists and queries, and the ways out of them.

use ludic_syntax::Span;
use ludic_syntax::ast::{self, Annotation, Arg, BinaryOp, Block, Name, Term, TermKind};

use super::annotations::{self, Site};
use super::assign::with_operands;
use super::body::Access;
use super::names::Symbol;
use super::paths::Meaning;
use super::{Checker, broken, counted};
use crate::effects::{Effects, Verdict};
use crate::ir::{Expr, ExprKind, LocalId, LoopId, Op, Place, PropertyId, Query, QueryLoop, Set, Stmt, Type};

#[derive(Default)]
pub struct Loop {
    /// The height to which the scratch stack goes back when this loop is left.
    gathered_from: Option<Expr>,
    /// Whether a `return` inside it ends the turn.
    ends_turn: bool,
}

/// One entity's run of a `@Queries` handler, whose body is the body of a loop. A `return` ends only that.
#[derive(Default)]
pub struct Turn {
    /// Set by a `return` on its way out of inner loops.
    ended: Option<LocalId>,
}

/// A query whose terms have been checked.
pub struct Selection<'a> {
    pub query: Query,
    /// The plain terms, which get bound.
    pub bound: Vec<(&'a Name, Option<PropertyId>)>,
    outer_entity: Option<LocalId>,
}

impl<'a> Checker<'a> {
    pub(super) fn while_loop(&mut self, condition: &'a ast::Expr, body: &'a Block, out: &mut Vec<Stmt>) {
        let condition = self.condition(condition);
        let (body, after) = self.loop_body(body, Loop::default());
        out.extend([Stmt::While(condition, body)].into_iter().chain(after));
    }

    pub(super) fn range_loop(
        &mut self,
        name: &'a Name,
        from: &'a ast::Expr,
        to: &'a ast::Expr,
        body: &'a Block,
        out: &mut Vec<Stmt>,
    ) {
        let (from, to) = (self.value_of(from, &Type::Int), self.value_of(to, &Type::Int));
        self.scoped(|this| {
            let counter = this.declare_local(name, Type::Int, Access::LoopVariable);
            let (body, after) = this.loop_body(body, Loop::default());
            out.extend([Stmt::Range { counter, from, to, body }].into_iter().chain(after));
        });
    }

    pub(super) fn each_loop(&mut self, name: &'a Name, written: &'a ast::Expr, body: &'a Block, out: &mut Vec<Stmt>) {
        let span = written.span;
        let list = match &written.kind {
            ast::ExprKind::Call(callee, args) => match self.meaning(callee, None, true) {
                Meaning::Function(function) if let Some(gather) = self.gatherer(function) => {
                    let source = self.gather(function, gather, args, span, out);
                    return self.gathered_loop(name, source, body, out);
                }
                meaning => self.call_meaning(meaning, args, span),
            },
            _ => self.expr(written, None),
        };
        let list = match list {
            Expr { kind: ExprKind::Read(place), ty: ty @ Type::Array(..), .. } => {
                Expr::read(with_operands(place, &mut |owner| self.body.copy(owner, out)), ty, span)
            }
            Expr { ty: Type::List(_) | Type::String | Type::Error, .. } => self.body.copy(list, out),
            _ => {
                let (found, text) = (self.type_name(&list.ty), self.quoted(span));
                let mut error = error!(span, "cannot loop over `{found}`", "not a list, a range or a query");
                error.help = match found.as_str() {
                    "int" => Some(format!("to count, write `0 .. {text}`")),
                    "Dict" => Some(format!("loop over `Dict.keys({text})`")),
                    _ => None,
                };
                self.fail(error)
            }
        };
        let counter = self.body.local("", Type::Int);
        let (index, length) = (self.body.read(counter, span), self.length(list.clone(), span));
        let item = self.element(list, index.clone(), span);
        let step =
            self.body.assign(counter, super::fold::binary(BinaryOp::Add, index.clone(), Expr::int(1, span), span));
        let (body, after) = self.scoped(|this| {
            let first = Stmt::Let(this.declare_local(name, item.ty.clone(), Access::LoopVariable), item);
            let (body, after) = this.loop_body(body, Loop::default());
            ([first, step].into_iter().chain(body).collect(), after)
        });
        out.extend([Stmt::Let(counter, Expr::int(0, span)), Stmt::While(index.test(BinaryOp::Lt, length), body)]);
        out.extend(after);
    }

    /// The builtin that puts a `@Gathers` function's entities on the scratch stack.
    fn gatherer(&mut self, function: usize) -> Option<&'a Name> {
        let declaration = &self.functions[function];
        let annotations =
            Some(&declaration.item.annotations).filter(|_| declaration.scope.unit == crate::load::UnitId::PRELUDE)?;
        self.names_given_to(annotations, "Gathers").pop()
    }

    /// Gives where the entities start on the scratch stack, and the property that they were picked for.
    fn gather(
        &mut self,
        function: usize,
        gather: &Name,
        args: &'a [Arg],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> (Expr, Option<PropertyId>) {
        let arguments =
            self.header(function).and_then(|header| self.call_arguments(function, &header, None, args, span));
        let Some(arguments) = arguments else { return (broken(span), None) };
        let first = &arguments.values[0];
        let property = first.bits().filter(|_| first.ty == Type::Property).map(|id| PropertyId(id as usize));
        out.extend(arguments.before);
        let start = self.call_builtin("Core", &gather.text, arguments.values, span);
        (self.body.copy(start, out), property)
    }

    fn gathered_loop(
        &mut self,
        name: &'a Name,
        (from, property): (Expr, Option<PropertyId>),
        body: &'a Block,
        out: &mut Vec<Stmt>,
    ) {
        let (counter, span) = (self.body.local("", Type::Int), from.span);
        let to = self.call_builtin("Core", "gathered_height", Vec::new(), span);
        let next = self.call_builtin("Core", "gathered", vec![self.body.read(counter, span)], span);
        self.scoped(|this| {
            let entity = this.declare_local(name, Type::Entity, Access::LoopVariable);
            let remains =
                Expr::op(property.map_or(Op::Alive, Op::Has), vec![this.body.read(entity, span)], Type::Bool, span);
            let (body, after) = this.loop_body(body, Loop { gathered_from: Some(from.clone()), ..Loop::default() });
            out.push(Stmt::Range {
                counter,
                from: from.clone(),
                to,
                body: vec![Stmt::Let(entity, next), Stmt::when(remains, body)],
            });
            out.push(Stmt::Eval(this.call_builtin("Core", "release", vec![from], span)));
            out.extend(after);
        });
    }

    #[expect(clippy::too_many_arguments, reason = "they are the parts of the statement")]
    pub(super) fn query_loop(
        &mut self,
        annotations: &'a [Annotation],
        names: &'a [Name],
        terms: &'a [Term],
        filter: Option<&'a ast::Expr>,
        body: &'a Block,
        span: Span,
        out: &mut Vec<Stmt>,
    ) {
        self.check_annotations(annotations, Site::Loop);
        self.refuse_repeats(names);
        let mut selection = self.open_query(terms, annotations, span);
        let known = selection.bound.iter().all(|(_, property)| property.is_some());
        let fits = names.len() == selection.bound.len();
        if let (Some(first), Some(last), false, true) = (names.first(), names.last(), fits, known) {
            let (binds, given) = (counted(selection.bound.len(), "name"), names.len());
            let error = error!(
                first.span.to(last.span),
                "this query binds {binds}, not {given}", "one for each plain property"
            );
            self.report(error.help("`{Tag}` and `not Tag` only filter, and the entity is `self()`"));
        }
        let after = self.scoped(|this| {
            for (index, name) in names.iter().enumerate() {
                let property = selection.bound.get(index).and_then(|bound| bound.1).filter(|_| fits);
                this.describe_local(name, &property.map_or(Type::Error, Type::View));
                this.bind_view(&name.text, name.span, property);
            }
            filter.into_iter().for_each(|filter| split_terms(this.condition(filter), &mut selection.query.filters));
            let (body, after) = this.loop_body(body, Loop::default());
            selection.query.body = body;
            after
        });
        out.push(self.close_query(selection));
        out.extend(after);
    }

    /// Checks `terms`, and makes `self()` the query's entity until [`Self::close_query`].
    pub(super) fn open_query(&mut self, terms: &'a [Term], annotations: &[Annotation], span: Span) -> Selection<'a> {
        // A traced run takes notes in order, whatever a normal run does.
        let must_be_parallel = annotations::find(annotations, "Parallel").is_some() && !self.settings.trace;
        let (id, function) = (LoopId(self.program.loops.len()), self.body.function);
        self.program.loops.push(QueryLoop {
            span,
            function,
            must_be_parallel,
            verdict: Verdict::Unknown,
            effects: Effects::default(),
        });
        let entity = self.body.local("self", Type::Entity);
        self.body.access[entity.0] = Access::LoopVariable;
        let query = Query { id, entity, with: Vec::new(), without: Vec::new(), filters: Vec::new(), body: Vec::new() };
        let mut selection = Selection { query, bound: Vec::new(), outer_entity: self.body.entity.replace(entity) };
        terms.iter().for_each(|term| self.term(term, &mut selection));
        selection
    }

    pub(super) fn close_query(&mut self, selection: Selection) -> Stmt {
        self.body.entity = selection.outer_entity;
        Stmt::Query(Box::new(selection.query))
    }

    fn term(&mut self, term: &'a Term, selection: &mut Selection<'a>) {
        let set = self.expect(&term.name, "property", |symbol| match symbol {
            Symbol::Property(id) => Some(Set::Property(id)),
            Symbol::Model(id) => Some(Set::Model(id)),
            _ => None,
        });
        let property = if let Some(Set::Property(id)) = set { Some(id) } else { None };
        if let Some(Set::Model(model)) = set {
            self.require_kind(model, &term.name);
        } else if term.kind == TermKind::Bare {
            selection.bound.push((&term.name, property));
        }
        let query = &mut selection.query;
        if term.kind == TermKind::Not { &mut query.without } else { &mut query.with }.extend(set);
        match (&term.filter, property) {
            (Some(filter), Some(property)) if term.kind != TermKind::Not => self.scoped(|this| {
                let view = this.own_view(property, filter.span);
                this.bind_view(&term.name.text, this.program[property].span, Some(property));
                for (name, field) in this.visible_fields(property) {
                    let read = Expr::read(Place::field(view.clone(), field), this.field_type(field), filter.span);
                    this.body.bind(name, this.program[field].span, read);
                }
                split_terms(this.condition(filter), &mut query.filters);
            }),
            (Some(filter), _) if set.is_some() => {
                self.report(error!(
                    filter.span,
                    "this term has no fields to test", "only a property that must be there has"
                ));
            }
            _ => {}
        }
    }

    /// The property of `self()`, which is known to be there.
    pub(super) fn own_view(&self, property: PropertyId, span: Span) -> Expr {
        self.body
            .entity
            .map_or_else(|| broken(span), |entity| self.body.read(entity, span).retype(Type::View(property)))
    }

    pub(super) fn bind_view(&mut self, name: &'a str, span: Span, property: Option<PropertyId>) {
        self.body.bind(name, span, property.map_or_else(|| broken(span), |property| self.own_view(property, span)));
    }

    /// Gives the body, and what must follow the loop.
    fn loop_body(&mut self, block: &'a Block, frame: Loop) -> (Vec<Stmt>, Option<Stmt>) {
        self.body.loops.push(frame);
        let body = self.block(block);
        let ends_turn = self.body.loops.pop().is_some_and(|frame| frame.ends_turn);
        let ended = self.body.turn.as_ref().and_then(|turn| turn.ended).filter(|_| ends_turn);
        (
            body,
            ended.map(|ended| Stmt::when(self.body.read(ended, block.span), vec![self.toward_next_turn(block.span)])),
        )
    }

    pub(super) fn jump(&mut self, breaks: bool, span: Span) -> Option<Stmt> {
        if !self.body.loops.is_empty() {
            return Some(if breaks { Stmt::Break(span) } else { Stmt::Continue });
        }
        let word = if breaks { "break" } else { "continue" };
        self.report(
            error!(span, "`{word}` outside a loop", "there is no loop around this")
                .help("`return` ends a function or handler"),
        );
        None
    }

    /// The body of the query loop that runs a handler once for each entity.
    pub(super) fn turn(&mut self, build: impl FnOnce(&mut Self) -> Vec<Stmt>, span: Span) -> Vec<Stmt> {
        self.body.turn = Some(Turn::default());
        let body = build(self);
        let ended = self.body.turn.take().and_then(|turn| turn.ended);
        ended.map(|ended| Stmt::Let(ended, Expr::bool(false, span))).into_iter().chain(body).collect()
    }

    /// `return`
    pub(super) fn leave(&mut self, value: Option<Expr>, span: Span, out: &mut Vec<Stmt>) {
        if let Some(turn) = &self.body.turn {
            if !self.body.loops.is_empty() {
                let ended = turn.ended.unwrap_or_else(|| self.body.local("return", Type::Bool));
                self.body.turn = Some(Turn { ended: Some(ended) });
                out.push(self.body.assign(ended, Expr::bool(true, span)));
            }
            return out.push(self.toward_next_turn(span));
        }
        let mut value = value.or_else(|| Some(self.body.read(self.body.hearing?.1?, span)));
        if let Some(height) = self.body.loops.iter().find_map(|frame| frame.gathered_from.clone()) {
            value = value.map(|value| self.body.pin(value, out));
            out.push(Stmt::Eval(self.call_builtin("Core", "release", vec![height], span)));
        }
        out.push(Stmt::Return(value, span));
    }

    fn toward_next_turn(&mut self, span: Span) -> Stmt {
        let Some(frame) = self.body.loops.last_mut() else { return Stmt::Continue };
        frame.ends_turn = true;
        Stmt::Break(span)
    }
}

/// Adds each `and`-term as a filter of its own, so that the back end can test the simple ones in bulk.
fn split_terms(condition: Expr, filters: &mut Vec<Expr>) {
    let mut waiting = vec![condition];
    while let Some(condition) = waiting.pop() {
        match condition.kind {
            ExprKind::Op(Op::Binary(BinaryOp::And), operands) => waiting.extend(operands.into_iter().rev()),
            ExprKind::Const(1) => {}
            _ => filters.push(condition),
        }
    }
}
