//! The names of handlers, machines and systems, the switches on them, and their places in the schedule.

use ludic_syntax::Span;
use ludic_syntax::ast::{ItemKind as Written, Name};

use super::annotations;
use super::editor::{declared, words};
use super::handlers::{Handler, Trigger};
use super::names::Symbol;
use super::{Checker, listed};
use crate::did_you_mean;
use crate::ir::{Expr, FunctionId, Global, GlobalId, ItemKind, Phase, Place, Role, Scheduled, Stmt, Type};
use crate::load::UnitId;
use crate::schedule::{self, Anchor, Request};

impl<'a> Checker<'a> {
    pub(super) fn enter_handler(&mut self, new: Handler<'a>) {
        let same_name = self.handler_names.entry(&new.name.text).or_default();
        let clashes = |old: &&Handler| {
            let gives_way =
                |a: &Handler, b: &Handler| b.scope.unit == UnitId::GAME && annotations::yields(&a.item.annotations);
            let systems = (old.kind, new.kind) == (ItemKind::System, ItemKind::System);
            old.scope.unit == new.scope.unit || (systems && !gives_way(old, &new) && !gives_way(&new, old))
        };
        let clash = same_name.iter().map(|&old| &self.handlers[old]).find(clashes).map(|old| old.name.span);
        if let Some(first) = clash {
            self.report_clash(&new.name.text, new.name.span, first);
        } else {
            same_name.push(self.handlers.len());
        }
        self.handlers.push(new);
    }

    /// This unit's own comes first. A package may name one of a package that it does not import.
    fn find_handler(&self, name: &str) -> Option<usize> {
        let own = |index: usize| self.handlers[index].scope.unit == self.body.scope.unit;
        let same_name = self.handler_names.get(name)?.iter().copied();
        same_name
            .filter(|&index| own(index) || self.handlers[index].scope.unit != UnitId::GAME)
            .max_by_key(|&index| own(index))
    }

    fn expect_handler(&mut self, name: &Name, noun: &str) -> Option<usize> {
        let text = &name.text;
        self.offer(name, |this| {
            this.handlers.iter().map(|handler| declared(&handler.name.text, handler.name.span)).collect()
        });
        if let Some(index) = self.find_handler(text) {
            self.refer(name.span, self.handlers[index].name.span);
            return Some(index);
        }
        let mut error = error!(name.span, "unknown {noun} `{text}`", "not found");
        match self.find(text, |_| true).map(|found| found.symbol) {
            Some(Symbol::Broken) => return None,
            Some(Symbol::Property(_)) => {
                error.help = Some(format!("a property is switched for one entity: `disable {text} on e`"))
            }
            Some(symbol) => error.label = format!("this is {}", symbol.noun()),
            None if self.may_suggest() => {
                let models = self.members("", |symbol| noun.contains("model") && matches!(symbol, Symbol::Model(_)));
                error.help = did_you_mean(text, self.handler_names.keys().copied().chain(models));
            }
            None => {}
        }
        self.report(error);
        None
    }

    /// `disable system name`
    pub(super) fn remove_system(&mut self, name: &Name) {
        if let Some(index) = self.expect_handler(name, "system") {
            self.handlers[index].removed = true;
        }
    }

    /// `enable` or `disable` of a model or a handler.
    pub(super) fn switch(&mut self, enable: bool, name: &Name, span: Span) -> Option<Stmt> {
        let disabled = Expr::bool(!enable, span);
        let model = self.find(&name.text, |symbol| matches!(symbol, Symbol::Model(_)));
        let own_handler =
            self.find_handler(&name.text).filter(|&index| self.handlers[index].scope.unit == self.body.scope.unit);
        if model.is_some_and(|model| model.unit == self.body.scope.unit || own_handler.is_none()) {
            let model = self.expect_model(name).map(|model| self.require_kind(model, name))?;
            return Some(Stmt::Eval(self.call_builtin(
                "Core",
                "pause_model",
                vec![Expr::int(model.0, span), disabled],
                span,
            )));
        }
        let index = self.expect_handler(name, "handler or model")?;
        let global = self.handlers[index].disabled.unwrap_or_else(|| {
            let Handler { name, scope, .. } = self.handlers[index];
            let package = if scope.unit == UnitId::GAME { "" } else { &self.loaded.units[scope.unit.0].name };
            let unique = format!("disable {}", super::names::qualified(package, &name.text));
            self.program.globals.push(Global { name: unique, span: name.span, internal: false, ty: Type::Bool });
            GlobalId(self.program.globals.len() - 1)
        });
        self.handlers[index].disabled = Some(global);
        Some(Stmt::Assign(Place::Global(global), disabled, span))
    }

    /// Runs last, when every statement that switches or removes something has been seen.
    pub(super) fn arrange_schedule(&mut self) {
        let mut requests = Vec::new();
        let mut request_of = vec![None; self.handlers.len()];
        for (index, slot) in request_of.iter_mut().enumerate() {
            self.body.scope = self.handlers[index].scope;
            if let Some(request) = self.request(index) {
                *slot = Some(requests.len());
                requests.push(request);
            }
        }
        for (index, request) in request_of.iter().enumerate().filter_map(|(index, request)| Some((index, (*request)?)))
        {
            self.body.scope = self.handlers[index].scope;
            requests[request].anchors = self.anchors(index, &request_of);
        }
        self.program.schedule = schedule::arrange(requests, self.diagnostics);
    }

    fn request(&mut self, index: usize) -> Option<Request> {
        let Handler { name, scope, kind, system, removed, disabled, .. } = self.handlers[index];
        let disabled = disabled.map(|global| Expr::read(Place::Global(global), Type::Bool, name.span));
        let skips: Vec<_> = disabled.into_iter().chain(self.off_frame(index)).collect();
        let mut scheduled = system.and_then(|declaration| self.system_function(declaration, !skips.is_empty()));
        scheduled.iter().for_each(|&function| self.skip_when(function, &skips));
        for (trigger, function) in self.handlers[index].triggers.clone() {
            self.skip_when(function, &skips);
            match trigger {
                Trigger::Schedule => scheduled = Some(function),
                _ if removed => self.skip_when(function, &[Expr::bool(true, name.span)]),
                _ => {}
            }
        }
        let (function, phase) = (scheduled?, self.phase(index));
        let item = Scheduled {
            name: name.text.clone(),
            span: name.span,
            kind,
            phase,
            function,
            needs: self.handlers[index].needs,
        };
        Some(Request { item, anchors: Vec::new(), rank: self.loaded.units[scope.unit.0].rank, removed })
    }

    /// With `wrapped`, a function of its own, so that skipping the system leaves direct calls to it alone.
    fn system_function(&mut self, declaration: usize, wrapped: bool) -> Option<FunctionId> {
        let (function, name) = (self.plain_instance(declaration)?, &self.functions[declaration].written.name);
        if self.program[function].params > 0 || self.program[function].result != Type::Void {
            self.report(error!(name.span, "a system takes no parameters and gives nothing", "the schedule calls this"));
        }
        if !wrapped {
            return Some(function);
        }
        let wrapper = self.reserve(name.text.clone(), name.span, Role::Generated, [], Type::Void);
        self.program[wrapper].body = vec![Stmt::Eval(self.call_to(function, Vec::new(), name.span))];
        Some(wrapper)
    }

    fn skip_when(&mut self, function: FunctionId, conditions: &[Expr]) {
        let function = &mut self.program[function];
        let result = (function.result == Type::Bool).then(|| Expr::bool(false, function.span));
        let skip = |condition: &Expr| Stmt::when(condition.clone(), vec![Stmt::Return(result.clone(), condition.span)]);
        function.body.splice(0..0, conditions.iter().map(skip));
    }

    /// Also notes the property that a system needs.
    fn phase(&mut self, index: usize) -> Phase {
        let item = self.handlers[index].item;
        let written = match &item.kind {
            Written::Handler { phase, .. } | Written::Machine { phase, .. } => phase.as_ref(),
            _ => {
                let names = self.names_given_to(&item.annotations, "EngineSystem");
                self.handlers[index].needs = names.first().and_then(|name| self.expect_property(name));
                names.get(1).copied()
            }
        };
        let starts = annotations::find(&item.annotations, "OnStart").is_some();
        written.into_iter().for_each(|name| self.offer(name, |_| words(Phase::ALL)));
        let Some(Name { text, span }) = written else { return if starts { Phase::Start } else { Phase::Update } };
        let names = Phase::ALL.map(|phase| phase.to_string());
        let phase = names.iter().position(|name| name == text).map(|position| Phase::ALL[position]);
        if phase.is_none() {
            let known = || names.iter().map(String::as_str);
            let help = did_you_mean(text, known()).unwrap_or_else(|| format!("the phases are {}", listed(known())));
            self.report(error!(*span, "unknown phase `{text}`", "not a phase").help(help));
        } else if starts && phase != Some(Phase::Start) {
            self.report(
                error!(*span, "`@OnStart` runs in the phase `Start`", "this names another")
                    .help("remove one of the two"),
            );
        }
        phase.unwrap_or(Phase::Update)
    }

    fn anchors(&mut self, index: usize, request_of: &[Option<usize>]) -> Vec<Anchor> {
        let mut anchors = Vec::new();
        for annotation in &self.handlers[index].item.annotations {
            let after = match annotation.name.text.as_str() {
                "After" => true,
                "Before" => false,
                _ => continue,
            };
            for name in self.annotation_names(annotation).unwrap_or_default() {
                let Some(other) = self.expect_handler(name, "handler or system") else { continue };
                if let Some(target) = request_of[other] {
                    anchors.push(Anchor { after, target, span: annotation.span });
                } else if !self.handlers[other].triggers.is_empty() {
                    let text = &name.text;
                    self.report(error!(name.span, "`{text}` is not in the schedule", "it is a listener or a hook"));
                }
            }
        }
        anchors
    }
}
