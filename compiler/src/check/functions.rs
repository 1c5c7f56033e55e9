//! Function declarations: their headers, and one instance for each way that they are called.
//!
//! A parameter of a property's type takes a record or a view, and the prelude's generic functions take many types.

use std::rc::Rc;
use std::sync::Arc;

use ludic_syntax::ast::{self, Item, Name};
use ludic_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::annotations::{self, Site};
use super::body::Access;
use super::lifecycle::Recipe;
use super::names::{Symbol, qualified};
use super::stmt::ends_every_path;
use super::{Checker, Lazy, Scope, listed};
use crate::effects::Trait;
use crate::ir::{Expr, ExprKind, FunctionId, LocalId, Op, Role, Stmt, Type};
use crate::load::UnitId;

pub struct FunctionDecl<'a> {
    pub item: &'a Item,
    pub written: &'a ast::Function,
    /// As a call spells it.
    pub name: Rc<str>,
    unique_name: String,
    pub scope: Scope<'a>,
    pub form: Form,
    pub traces: bool,
    generics: Vec<&'a Name>,
    header: Lazy<Rc<Header<'a>>>,
    /// By the types of the parameters.
    instances: FxHashMap<Vec<Type>, FunctionId>,
    as_value: Option<FunctionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Written,
    Native,
    /// A call is this operation.
    Primitive(Op),
    /// The checker lowers a call itself.
    Special,
}

pub struct Header<'a> {
    pub params: Vec<Param<'a>>,
    pub result: Type,
}

pub struct Param<'a> {
    pub name: &'a Name,
    pub ty: Type,
    pub default: Option<Expr>,
    pub read_only: bool,
}

pub enum Unfinished {
    Written { declaration: usize, generics: Vec<Type>, instance: Option<Instance> },
    Generated(Recipe),
}

/// The call for which a function is being checked once more.
#[derive(Clone)]
pub struct Instance {
    call: Span,
    /// For a generic builtin, what to tell the caller when its body does not check.
    refusal: Option<String>,
}

impl Instance {
    pub fn blame(&self, error: Diagnostic) -> Diagnostic {
        match &self.refusal {
            Some(refusal) => Diagnostic { help: error.help, ..Diagnostic::new(self.call, refusal, error.message) },
            None => error.related(self.call, "this call passes a view"),
        }
    }
}

const PRIMITIVES: [Op; 19] = [
    Op::Convert,
    Op::Retype,
    Op::Min,
    Op::Max,
    Op::Root,
    Op::Pair,
    Op::Push,
    Op::Truncate,
    Op::Alive,
    Op::Frame,
    Op::Due,
    Op::DueInRuns,
    Op::Count,
    Op::MapWidth,
    Op::MapHeight,
    Op::Tile,
    Op::CrowdAdd,
    Op::CrowdCarry,
    Op::CrowdRead,
];

impl<'a> Checker<'a> {
    pub(super) fn declare_function(
        &mut self,
        item: &'a Item,
        written: &'a ast::Function,
        name: &str,
        public: bool,
    ) -> usize {
        let (scope, has) = (self.body.scope, |name| annotations::find(&item.annotations, name).is_some());
        let (mut form, mut generics) = (Form::Written, Vec::new());
        if scope.unit == UnitId::PRELUDE {
            generics = self.names_given_to(&item.annotations, "Generic");
            let op = self.names_given_to(&item.annotations, "Primitive").pop();
            form = match op.and_then(|name| PRIMITIVES.into_iter().find(|op| format!("{op:?}") == name.text)) {
                Some(op) => Form::Primitive(op),
                None if has("Native") => Form::Native,
                None if has("Special") => Form::Special,
                None => Form::Written,
            };
        }
        let unique_name = self.unique_name(scope, name, public || written.is_extern);
        let (name, traces) = (qualified(scope.namespace, name).into(), has("Trace"));
        let (header, instances) = (Lazy::Waiting, FxHashMap::default());
        let declaration = FunctionDecl {
            item,
            written,
            name,
            unique_name,
            scope,
            form,
            traces,
            generics,
            header,
            instances,
            as_value: None,
        };
        self.functions.push(declaration);
        self.functions.len() - 1
    }

    /// Queues every function outside the prelude, whose own are checked only when something calls them.
    pub(super) fn check_functions(&mut self) {
        for index in 0..self.functions.len() {
            if self.functions[index].scope.unit != UnitId::PRELUDE {
                self.plain_instance(index);
            }
        }
    }

    pub(super) fn finish_functions(&mut self) {
        while let Some((id, unfinished)) = self.unfinished.pop_front() {
            match unfinished {
                Unfinished::Generated(recipe) => self.define(id, Scope::PRELUDE, |this| this.follow(recipe)),
                Unfinished::Written { declaration, generics, instance } => {
                    self.define(id, self.functions[declaration].scope, |this| {
                        this.body.instance = instance;
                        this.name_generics(declaration, generics);
                        this.function_body(declaration)
                    });
                }
            }
        }
    }

    fn name_generics(&mut self, declaration: usize, types: impl IntoIterator<Item = Type>) {
        self.body.generics =
            self.functions[declaration].generics.iter().map(|name| name.text.as_str()).zip(types).collect();
    }

    fn function_body(&mut self, declaration: usize) -> Vec<Stmt> {
        let written = self.functions[declaration].written;
        let Some(block) = &written.body else { return Vec::new() };
        for (index, param) in written.params.iter().enumerate() {
            self.name_local(LocalId(index), &param.name, Access::Assignable);
        }
        let stmts = self.block(block);
        if !matches!(self.body.result, Type::Void | Type::Error) && !ends_every_path(&stmts) {
            let (name, result) = (&written.name.text, self.type_name(&self.body.result));
            let end = Span { start: block.span.end.saturating_sub(1), ..block.span };
            let error = error!(written.name.span, "`{name}` does not return on every path", "it must give `{result}`");
            let closed = self.loaded.sources.file(end.file).text.get(end.range()) == Some("}");
            let error = if closed { error.related(end, "this end can be reached") } else { error };
            self.report(error.help("add a `return` at the end, or a `panic(…)` if it cannot happen"));
        }
        stmts
    }

    pub(super) fn header(&mut self, declaration: usize) -> Option<Rc<Header<'a>>> {
        let FunctionDecl { written, scope, .. } = self.functions[declaration];
        let work = |this: &mut Self| {
            this.name_generics(declaration, (0..).map(Type::Parameter));
            let params = this.parameters(&written.params, Site::Parameter);
            let header = Header { params, result: this.result_type(written.result.as_ref()) };
            let about_an_entity = header.params.first().is_some_and(|param| param.ty == Type::Entity);
            if this.functions[declaration].traces && !(about_an_entity && header.result == Type::Void) {
                let span = written.name.span;
                this.report(error!(
                    span,
                    "a `@Trace` function takes an entity first, and gives nothing", "this does not"
                ));
                this.functions[declaration].traces = false;
            }
            Rc::new(header)
        };
        let header = self.once(|this| &mut this.functions[declaration].header, |this| this.within(scope, work));
        if header.is_none() {
            self.report_cycle(&written.name.text, written.name.span);
        }
        header
    }

    pub(super) fn parameters(&mut self, written: &'a [ast::Field], site: Site) -> Vec<Param<'a>> {
        self.refuse_repeats(written.iter().map(|param| &param.name));
        let param = |param: &'a ast::Field| {
            self.check_annotations(&param.annotations, site);
            let ty = param.ty.as_ref().map(|ty| self.value_type(ty));
            let value = self.initial(param.default.as_ref(), ty, param.name.span);
            let ty = value.ty.clone();
            let default = param.default.is_some().then(|| self.portable(value, &param.name));
            Param {
                name: &param.name,
                ty,
                default,
                read_only: annotations::find(&param.annotations, "ReadOnly").is_some(),
            }
        };
        written.iter().map(param).collect()
    }

    /// The instance whose parameters are as they were written.
    pub(super) fn plain_instance(&mut self, declaration: usize) -> Option<FunctionId> {
        let header = self.header(declaration)?;
        let params = header.params.iter().map(|param| param.ty.clone()).collect();
        Some(self.instance(declaration, &header, params, Vec::new(), self.functions[declaration].written.name.span))
    }

    pub(super) fn instance(
        &mut self,
        index: usize,
        header: &Header,
        params: Vec<Type>,
        generics: Vec<Type>,
        call: Span,
    ) -> FunctionId {
        if let Some(&id) = self.functions[index].instances.get(&params) {
            return id;
        }
        let FunctionDecl { item, written, scope, form, traces, .. } = self.functions[index];
        let role = match form {
            Form::Native => {
                let traits = self.names_given_to(&item.annotations, "Native");
                Role::Native { traits: traits.iter().filter_map(|name| Trait::named(&name.text)).collect() }
            }
            _ if written.is_extern => Role::Extern { has_body: written.body.is_some() },
            _ => Role::Written,
        };
        let declaration = &self.functions[index];
        let name = if written.is_extern { declaration.name.to_string() } else { declaration.unique_name.clone() };
        let instance = self.instance_for(index, &params, &generics, call);
        let named = header.params.iter().map(|param| param.name.text.as_str()).zip(params.iter().cloned());
        let id = self.reserve(name, written.name.span, role, named, header.result.filled(&generics));
        let arithmetic = matches!(scope.namespace, "Math" | "Angle" | "Vector" | "IVec2" | "Color")
            || matches!(&*self.functions[index].name, "abs" | "clamp");
        if scope.unit == UnitId::PRELUDE && arithmetic {
            self.timeless.insert(id);
        }
        if traces {
            self.program.read_only.push((id, written.name.span, "a `@Trace` function".into()));
        }
        self.functions[index].instances.insert(params, id);
        self.unfinished.push_back((id, Unfinished::Written { declaration: index, generics, instance }));
        id
    }

    fn instance_for(&self, declaration: usize, params: &[Type], generics: &[Type], call: Span) -> Option<Instance> {
        if generics.is_empty() {
            return params.iter().any(|ty| matches!(ty, Type::View(_))).then_some(Instance { call, refusal: None });
        }
        self.body.instance.clone().filter(|outer| outer.refusal.is_some()).or_else(|| {
            let names: Vec<_> = generics.iter().map(|ty| self.type_name(ty)).collect();
            let (name, types) = (&self.functions[declaration].name, listed(names.iter().map(String::as_str)));
            Some(Instance { call, refusal: Some(format!("`{name}` does not work on {types}")) })
        })
    }

    /// `fn name`
    pub(super) fn function_value(&mut self, declaration: usize, span: Span) -> Option<Expr> {
        let FunctionDecl { form, traces, as_value, scope, .. } = self.functions[declaration];
        let name = self.functions[declaration].name.clone();
        if !self.functions[declaration].generics.is_empty() {
            let error = error!(span, "`{name}` cannot be a value", "it works on many types");
            return Some(self.fail(error.help("wrap it in a function of your own that names the types")));
        }
        let id = match as_value {
            Some(id) => id,
            None if form == Form::Written && !traces => self.plain_instance(declaration)?,
            None => {
                let header = self.header(declaration)?;
                let params = header.params.iter().map(|param| (param.name.text.as_str(), param.ty.clone()));
                let id = self.reserve(format!("fn {name}"), span, Role::Written, params, header.result.clone());
                self.define(id, scope, |this| {
                    let call = this.apply(declaration, &header, this.params(), Vec::new(), span);
                    vec![if call.ty == Type::Void { Stmt::Eval(call) } else { Stmt::Return(Some(call), span) }]
                });
                id
            }
        };
        self.functions[declaration].as_value = Some(id);
        let ty = Type::Function(Arc::new(self.program[id].signature()));
        let ty = if ty.contains(&|part| *part == Type::Error) { Type::Error } else { ty };
        Some(Expr::new(ExprKind::Function(id), ty, span))
    }

    /// A function that the prelude is known to declare.
    pub(super) fn builtin(&self, namespace: &str, name: &str) -> usize {
        match self.names.table[&(namespace, name)][0].symbol {
            Symbol::Function(declaration) => declaration,
            _ => unreachable!("the prelude declares `{namespace}.{name}` as a function"),
        }
    }

    pub(super) fn call_builtin(&mut self, namespace: &str, name: &str, args: Vec<Expr>, span: Span) -> Expr {
        let id = self.plain_instance(self.builtin(namespace, name)).expect("a builtin's header has no cycle");
        self.call_to(id, args, span)
    }
}
