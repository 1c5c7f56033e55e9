//! Handlers, machines and systems: what makes each one run, and the functions that it becomes.

use ludic_syntax::ast::{self, Annotation, AnnotationArgs, BinaryOp, Block, Item, ItemKind as Written, Name};
use ludic_syntax::{FileId, Span};

use super::annotations;
use super::declare::Placed;
use super::machines::Machine;
use super::names::Symbol;
use super::{Checker, Scope};
use crate::ir::{
    EventId, Expr, FunctionId, GlobalId, ItemKind, LocalId, ModelId, Op, PropertyId, Role, Set, Stmt, Test, Type,
};
use crate::load::UnitId;

pub struct Handler<'a> {
    pub name: &'a Name,
    pub item: &'a Item,
    pub scope: Scope<'a>,
    pub kind: ItemKind,
    /// The body is checked once for each, since each binds other names.
    pub triggers: Vec<(Trigger, FunctionId)>,
    /// For a system, the declaration of its function.
    pub system: Option<usize>,
    pub machine: Option<Machine>,
    pub needs: Option<PropertyId>,
    /// True while it is disabled. It exists only when some statement switches the handler.
    pub disabled: Option<GlobalId>,
    pub removed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Schedule,
    Load,
    Quit,
    Event(EventId),
    Hook(Hook),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hook {
    Spawn(ModelId),
    Despawn(ModelId),
    Attach(PropertyId),
    Detach(PropertyId),
    Enable(PropertyId),
    Disable(PropertyId),
}

impl Hook {
    pub fn property(self) -> Option<PropertyId> {
        match self {
            Hook::Attach(id) | Hook::Detach(id) | Hook::Enable(id) | Hook::Disable(id) => Some(id),
            Hook::Spawn(_) | Hook::Despawn(_) => None,
        }
    }
}

impl<'a> Checker<'a> {
    /// Finds every listener and hook, which must be known before any `emit` or `spawn` is lowered.
    pub(super) fn link_handlers(&mut self, items: &[Placed<'a>]) {
        for &Placed { item, scope, symbol, .. } in items {
            self.body.scope = scope;
            let is_system = annotations::find(&item.annotations, "EngineSystem").is_some();
            let (name, kind, system) = match (&item.kind, symbol) {
                (Written::Handler { name, .. }, _) => (name, ItemKind::Handler, None),
                (Written::Machine { name, .. }, _) => (name, ItemKind::Machine, None),
                (Written::Function(function), Some(Symbol::Function(id))) if is_system => {
                    (&function.name, ItemKind::System, Some(id))
                }
                (Written::Function(_), _) => {
                    self.refuse_scheduling(
                        item,
                        "only a system is scheduled",
                        "add `@EngineSystem(Property, Phase)`, or make it a handler",
                    );
                    continue;
                }
                _ => continue,
            };
            let triggers = if system.is_none() { self.triggers(name, item, kind) } else { Vec::new() };
            let machine = self.link_machine(item);
            self.enter_handler(Handler {
                name,
                item,
                scope,
                kind,
                triggers,
                system,
                machine,
                needs: None,
                disabled: None,
                removed: false,
            });
        }
    }

    fn triggers(&mut self, name: &Name, item: &'a Item, kind: ItemKind) -> Vec<(Trigger, FunctionId)> {
        let (mut triggers, mut reacts, mut starts) = (Vec::new(), false, false);
        for annotation in item
            .annotations
            .iter()
            .filter(|annotation| kind == ItemKind::Handler && annotation.name.text.starts_with("On"))
        {
            match annotation.name.text.as_str() {
                "OnStart" => starts = true,
                "OnLoad" => triggers.push(Trigger::Load),
                "OnQuit" => triggers.push(Trigger::Quit),
                which => {
                    let names = self.annotation_names(annotation).unwrap_or_default();
                    let found: Option<Vec<_>> = names.iter().map(|name| self.trigger(which, name)).collect();
                    // Without its event, the body would be full of unknown names.
                    let Some(found) = found.filter(|found| !found.is_empty()) else { return Vec::new() };
                    triggers.extend(found);
                }
            }
            reacts |= annotation.name.text != "OnStart";
        }
        if starts || !reacts {
            triggers.push(Trigger::Schedule);
        } else {
            self.refuse_scheduling(
                item,
                "this handler is not in the schedule",
                "listeners and hooks run at once, in source order",
            );
        }
        triggers.dedup();
        triggers.into_iter().map(|trigger| (trigger, self.reserve_for(trigger, name))).collect()
    }

    fn trigger(&mut self, annotation: &str, name: &Name) -> Option<Trigger> {
        Some(Trigger::Hook(match annotation {
            "On" => return self.expect_event(name).map(Trigger::Event),
            "OnSpawn" => Hook::Spawn(self.expect_model(name)?),
            "OnDespawn" => Hook::Despawn(self.expect_model(name).map(|model| self.require_kind(model, name))?),
            "OnAttach" => Hook::Attach(self.expect_property(name)?),
            "OnDetach" => Hook::Detach(self.expect_property(name)?),
            "OnEnable" => Hook::Enable(self.expect_property(name)?),
            "OnDisable" => Hook::Disable(self.expect_property(name)?),
            _ => return None,
        }))
    }

    fn reserve_for(&mut self, trigger: Trigger, name: &Name) -> FunctionId {
        let params = matches!(trigger, Trigger::Hook(_)).then_some(("self", Type::Entity));
        let vetoes = matches!(trigger, Trigger::Event(event) if self.program[event].cancellable);
        let id = self.reserve(
            name.text.clone(),
            name.span,
            Role::Written,
            params,
            if vetoes { Type::Bool } else { Type::Void },
        );
        match trigger {
            Trigger::Schedule => {}
            Trigger::Load => self.program.on_load.push(id),
            Trigger::Quit => self.program.on_quit.push(id),
            Trigger::Event(event) => self.program[event].listeners.push(id),
            Trigger::Hook(hook) => self.hooks.entry(hook).or_default().push(id),
        }
        id
    }

    fn refuse_scheduling(&mut self, item: &Item, cause: &str, help: &str) {
        let timed = item
            .annotations
            .iter()
            .filter(|annotation| matches!(annotation.name.text.as_str(), "Before" | "After" | "Every"));
        for Annotation { name: Name { text, .. }, span, .. } in timed {
            self.report(error!(*span, "`@{text}` has no effect here", "{cause}").help(help));
        }
        if let Written::Handler { phase: Some(phase), .. } = &item.kind {
            self.report(error!(phase.span, "a phase has no effect here", "{cause}").help(help));
        }
    }

    pub(super) fn check_handlers(&mut self) {
        self.define_emitters();
        for index in 0..self.handlers.len() {
            let Handler { item, scope, .. } = self.handlers[index];
            for (trigger, id) in self.handlers[index].triggers.clone() {
                let Written::Handler { body, .. } = &item.kind else {
                    self.define_machine(index, id);
                    continue;
                };
                let build = |this: &mut Self| this.handler_body(index, trigger, body);
                match trigger {
                    Trigger::Event(event) => self.define_listener(id, event, scope, build),
                    _ => self.define(id, scope, build),
                }
            }
        }
    }

    fn handler_body(&mut self, index: usize, trigger: Trigger, body: &'a Block) -> Vec<Stmt> {
        let annotations = &self.handlers[index].item.annotations;
        if let Trigger::Hook(hook) = trigger {
            self.body.entity = Some(LocalId(0));
            let properties = match hook {
                Hook::Spawn(model) | Hook::Despawn(model) => self.program[model].properties.clone(),
                _ => hook.property().into_iter().collect(),
            };
            self.bind_by_name(&properties);
        }
        if annotations::find(annotations, "Queries").is_some() {
            return self.per_entity(index, None, |this| this.block(body));
        }
        if let Some(parallel) = annotations::find(annotations, "Parallel") {
            let error = error!(parallel.span, "`@Parallel` needs a query", "this handler runs only once");
            self.report(error.help("add `@Queries(these: […])`, or put `@Parallel` before a `for` over a query"));
        }
        self.block(body)
    }

    pub(super) fn bind_by_name(&mut self, properties: &[PropertyId]) {
        for &property in properties {
            let Name { text, span } = self.properties[property.0].name;
            if self.find_in("", text, |symbol| symbol == Symbol::Property(property)).is_some() {
                self.bind_view(text, *span, Some(property));
            }
        }
    }

    /// The loop that runs `build`'s statements for each entity that `@Queries` asks for and that has `own`.
    pub(super) fn per_entity(
        &mut self,
        index: usize,
        own: Option<PropertyId>,
        build: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let Handler { name, item, .. } = self.handlers[index];
        let (terms, on) = queries(item);
        let mut selection = self.open_query(terms, &item.annotations, name.span);
        let query = &mut selection.query;
        query.with.extend(own.map(Set::Property).filter(|own| !query.with.contains(own)));
        let model = on.and_then(|name| self.expect_model(name).map(|model| self.require_kind(model, name)));
        query.with.extend(model.map(Set::Model));
        if let Some(period) = self.period(index) {
            let operands = vec![period, self.body.read(query.entity, name.span)];
            query.filters.insert(0, Expr::op(Op::Due, operands, Type::Bool, name.span));
        }
        self.handlers[index].needs =
            query.with.iter().find_map(|set| if let Set::Property(id) = set { Some(*id) } else { None });
        self.bind_by_name(own.as_slice());
        for &(name, property) in &selection.bound {
            self.bind_view(&name.text, property.map_or(name.span, |property| self.program[property].span), property);
        }
        query.body = self.turn(build, name.span);
        vec![self.close_query(selection)]
    }

    /// The frames between two runs, when `@Every` asks for more than one.
    fn period(&mut self, index: usize) -> Option<Expr> {
        let every = annotations::find(&self.handlers[index].item.annotations, "Every")?;
        let written = annotations::arguments(every).first()?;
        let period = self.constant_int(written)?;
        if period < 1 {
            self.report(error!(written.span, "`@Every` needs a period of 1 or more", "this is {period}"));
        }
        (period > 1).then(|| Expr::int(period as usize, written.span))
    }

    /// For one that runs once and not per entity, the test for a frame that `@Every` leaves out.
    pub(super) fn off_frame(&mut self, index: usize) -> Option<Expr> {
        let Handler { item, kind, .. } = self.handlers[index];
        let staggered = kind == ItemKind::Machine || annotations::find(&item.annotations, "Queries").is_some();
        let period = if staggered { None } else { self.period(index) }?;
        let span = period.span;
        let phase = Expr::op(
            Op::Binary(BinaryOp::Rem),
            vec![Expr::op(Op::Frame, Vec::new(), Type::Int, span), period],
            Type::Int,
            span,
        );
        Some(phase.test(BinaryOp::Ne, Expr::int(0, span)))
    }

    pub(super) fn check_entry_and_tests(&mut self, items: &[Placed<'a>]) {
        for &Placed { item, scope, .. } in items {
            self.body.scope = scope;
            match &item.kind {
                Written::DisableSystem(name) => self.remove_system(name),
                _ if scope.unit != UnitId::GAME => {}
                Written::Entry(_) if item.span.file != FileId(0) && self.index.is_none() => {}
                Written::Entry(body) if item.span.file != FileId(0) => {
                    self.runnable(String::new(), item.span, scope, body);
                }
                Written::Entry(body) => {
                    let span = Span { end: body.span.start, ..item.span };
                    let entry = self.runnable("entry".into(), span, scope, body);
                    if let Some(first) = self.program.entry.replace(entry) {
                        self.report_clash("entry", span, self.program[first].span);
                    }
                }
                Written::Test { name: Name { text, span }, body } => {
                    let function = self.runnable(format!("test \"{text}\""), *span, scope, body);
                    self.program.tests.push(Test { name: text.clone(), span: *span, function });
                }
                _ => {}
            }
        }
    }

    fn runnable(&mut self, name: String, span: Span, scope: Scope<'a>, body: &'a Block) -> FunctionId {
        let id = self.reserve(name, span, Role::Written, [], Type::Void);
        self.define(id, scope, |this| this.block(body));
        id
    }
}

/// The terms and the model of an item's `@Queries`.
pub fn queries(item: &Item) -> (&[ast::Term], Option<&Name>) {
    match annotations::find(&item.annotations, "Queries").map(|annotation| &annotation.args) {
        Some(AnnotationArgs::Queries { these, on }) => (these, on.as_ref()),
        _ => (&[], None),
    }
}
