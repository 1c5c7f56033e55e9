//! Resolves names, checks types and lowers the syntax trees to [`Program`], in one walk.
//!
//! Declarations are entered first. What one of them means is worked out when something first asks, so their order
//! never matters. A mistake gives a value of [`Type::Error`](crate::ir::Type::Error), which fits everywhere.

/// A [`Diagnostic`] from a place, a message and a label. Both texts are format strings.
macro_rules! error {
    ($span:expr, $message:literal, $label:literal) => {
        ludic_syntax::Diagnostic::new($span, format!($message), format!($label))
    };
}

mod annotations;
mod arguments;
mod assign;
mod body;
mod branches;
mod calls;
mod convert;
mod declare;
mod describe;
mod editor;
mod entities;
mod events;
mod expr;
mod fold;
mod functions;
mod handlers;
mod lifecycle;
mod loops;
mod machines;
mod models;
mod names;
mod operators;
mod paths;
mod properties;
mod scheduling;
mod special;
mod stmt;
mod tracing;
mod types;
mod values;

use std::cell::RefCell;
use std::collections::VecDeque;

use ludic_syntax::ast::Name;
use ludic_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub use annotations::annotation_examples;

use crate::Settings;
use crate::index::Index;
use crate::ir::{Expr, FieldId, FunctionId, Program, PropertyId, Type};
use crate::load::{Loaded, UnitId};

/// Asks for an index.
#[derive(Clone, Copy)]
pub struct Editor {
    pub cursor: Option<Span>,
}

pub struct Checked {
    pub program: Program,
    pub index: Option<Index>,
    /// Unknown names that start with a capital, as those of a package that is not imported would.
    pub unknown_types: Vec<Span>,
}

pub fn check(
    loaded: &Loaded,
    settings: &Settings,
    editor: Option<Editor>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Checked {
    let mut checker = Checker::new(loaded, settings, editor, diagnostics);
    let items = checker.declare_all();
    checker.link_properties_and_models();
    checker.link_handlers(&items);
    checker.check_data();
    checker.check_functions();
    checker.check_handlers();
    checker.check_entry_and_tests(&items);
    checker.generate_for_host();
    checker.finish_functions();
    checker.arrange_schedule();
    if editor.is_some() {
        checker.describe_all(&items);
    }
    Checked { program: checker.program, index: checker.index, unknown_types: checker.unknown_types.into_inner() }
}

struct Checker<'a> {
    loaded: &'a Loaded,
    settings: &'a Settings,
    diagnostics: &'a mut Vec<Diagnostic>,
    program: Program,
    names: names::Names<'a>,
    /// These five run parallel to the program's tables of the same names.
    properties: Vec<properties::PropertyDecl<'a>>,
    fields: Vec<properties::FieldDecl<'a>>,
    models: Vec<models::ModelDecl<'a>>,
    enums: Vec<values::EnumDecl<'a>>,
    events: Vec<events::EventDecl<'a>>,
    field_names: FxHashMap<(PropertyId, &'a str), Vec<FieldId>>,
    values: Vec<values::ValueDecl<'a>>,
    /// By global: its index in `values`.
    global_values: Vec<usize>,
    functions: Vec<functions::FunctionDecl<'a>>,
    handlers: Vec<handlers::Handler<'a>>,
    handler_names: FxHashMap<&'a str, Vec<usize>>,
    hooks: FxHashMap<handlers::Hook, Vec<FunctionId>>,
    recipes: FxHashMap<lifecycle::Recipe, FunctionId>,
    /// Functions that are already called, and still need a body.
    unfinished: VecDeque<(FunctionId, functions::Unfinished)>,
    /// Functions whose result depends on their arguments alone, which a constant may therefore call.
    timeless: FxHashSet<FunctionId>,
    body: body::Body<'a>,
    index: Option<Index>,
    /// The locals that the index has yet to describe.
    undescribed: Vec<(&'a Name, Type)>,
    cursor: Option<Span>,
    unknown_types: RefCell<Vec<Span>>,
}

/// Where a piece of source stands, which decides the names that it sees.
#[derive(Clone, Copy)]
struct Scope<'a> {
    unit: UnitId,
    /// Empty outside a namespace.
    namespace: &'a str,
}

/// Something that is worked out on first use. Meeting it at work means that it depends on itself.
#[derive(Clone, Default)]
enum Lazy<T> {
    #[default]
    Waiting,
    Working,
    Done(T),
}

impl<'a> Checker<'a> {
    fn new(
        loaded: &'a Loaded,
        settings: &'a Settings,
        editor: Option<Editor>,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            loaded,
            settings,
            diagnostics,
            program: Program::default(),
            names: names::Names::default(),
            properties: Vec::new(),
            fields: Vec::new(),
            models: Vec::new(),
            enums: Vec::new(),
            events: Vec::new(),
            field_names: FxHashMap::default(),
            values: Vec::new(),
            global_values: Vec::new(),
            functions: Vec::new(),
            handlers: Vec::new(),
            handler_names: FxHashMap::default(),
            hooks: FxHashMap::default(),
            recipes: FxHashMap::default(),
            unfinished: VecDeque::new(),
            timeless: FxHashSet::default(),
            body: body::Body::new(Scope::PRELUDE),
            index: editor.map(|_| Index::default()),
            undescribed: Vec::new(),
            cursor: editor.and_then(|editor| editor.cursor),
            unknown_types: RefCell::default(),
        }
    }

    fn report(&mut self, error: Diagnostic) {
        let error = match &self.body.instance {
            Some(instance) => instance.blame(error),
            None => error,
        };
        self.diagnostics.push(error);
    }

    /// Reports `error`, and gives a value to carry on with.
    fn fail(&mut self, error: Diagnostic) -> Expr {
        let span = error.span;
        self.report(error);
        broken(span)
    }

    /// The value in `slot`, from `work` the first time. `None` when `work` itself asks for it.
    fn once<T: Clone>(
        &mut self,
        slot: impl Fn(&mut Self) -> &mut Lazy<T>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        match slot(self) {
            Lazy::Done(value) => return Some(value.clone()),
            Lazy::Working => return None,
            waiting => *waiting = Lazy::Working,
        }
        let value = crate::with_stack(|| work(self));
        *slot(self) = Lazy::Done(value.clone());
        Some(value)
    }

    fn report_cycle(&mut self, name: &str, declared: Span) {
        let error = error!(declared, "`{name}` depends on itself", "working this out needs `{name}` again");
        self.diagnostics.push(error.help("break the circle with a plain value or a written type"));
    }

    fn source(&self, span: Span) -> &'a str {
        self.loaded.sources.text(span)
    }

    fn type_name(&self, ty: &Type) -> String {
        self.program.type_name(ty)
    }
}

impl Scope<'_> {
    const PRELUDE: Self = Self { unit: UnitId::PRELUDE, namespace: "" };
}

/// Stands for an expression whose mistake has been reported.
fn broken(span: Span) -> Expr {
    Expr::constant(0, Type::Error, span)
}

/// "`a`, `b` and `c`", cut short when there are many.
fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect();
    shown.extend(Some(names.count()).filter(|&rest| rest > 0).map(|rest| format!("{rest} more")));
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// "1 name" or "2 names"
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
