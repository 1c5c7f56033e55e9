//! The table of declared names: who sees which, and what to say about one that is missing.

use ludic_syntax::ast::Name;
use ludic_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Scope, listed};
use crate::did_you_mean;
use crate::ir::{EnumId, EventId, ModelId, PropertyId};
use crate::load::UnitId;

/// A suggestion compares against every name, which would make a file of nothing but mistakes quadratic.
const ERRORS_WITH_SUGGESTIONS: usize = 200;

#[derive(Default)]
pub struct Names<'a> {
    /// By namespace, which is empty at the top level, and name.
    pub table: FxHashMap<(&'a str, &'a str), Vec<Declared>>,
    pub namespaces: FxHashMap<&'a str, Namespace>,
    /// The names that functions and globals have in the program.
    taken: FxHashSet<String>,
}

/// The first of a namespace's declarations that has a doc comment, or else the first of all.
pub struct Namespace {
    pub span: Span,
    documented: bool,
}

#[derive(Clone, Copy)]
pub struct Declared {
    pub symbol: Symbol,
    pub unit: UnitId,
    pub public: bool,
    pub yields: bool,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symbol {
    Property(PropertyId),
    Model(ModelId),
    Enum(EnumId),
    Event(EventId),
    /// A `const`, `let` or `var`.
    Value(usize),
    Function(usize),
    /// A declaration that did not parse.
    Broken,
}

impl Symbol {
    pub fn noun(self) -> &'static str {
        match self {
            Symbol::Property(_) => "a property",
            Symbol::Model(_) => "a model",
            Symbol::Enum(_) => "an enum",
            Symbol::Event(_) => "an event",
            Symbol::Value(_) | Symbol::Broken => "a value",
            Symbol::Function(_) => "a function",
        }
    }

    fn may_be_shadowed(self) -> bool {
        matches!(self, Symbol::Value(_) | Symbol::Function(_))
    }
}

impl<'a> Checker<'a> {
    pub(super) fn enter_name(&mut self, scope: Scope<'a>, name: &'a str, new: Declared) {
        let others = self.names.table.entry((scope.namespace, name)).or_default();
        let clashes = |old: &&Declared| {
            let gives_way = old.yields || (scope.namespace.is_empty() && old.symbol.may_be_shadowed());
            let shadows = new.unit == UnitId::GAME && gives_way;
            old.unit == new.unit || (old.public && new.public && old.unit != UnitId::PRELUDE && !shadows)
        };
        let clash = others.iter().find(clashes).copied();
        if clash.is_none_or(|old| old.unit != new.unit) {
            others.push(new);
        }
        if let Some(old) = clash.filter(|old| old.symbol != Symbol::Broken && new.symbol != Symbol::Broken) {
            self.report_clash(&qualified(scope.namespace, name), new.span, old.span);
        }
    }

    pub(super) fn enter_namespace(&mut self, name: &'a Name, documented: bool) {
        let known = self.names.namespaces.entry(&name.text).or_insert(Namespace { span: name.span, documented });
        if documented && !known.documented {
            *known = Namespace { span: name.span, documented };
        }
    }

    pub(super) fn report_clash(&mut self, name: &str, second: Span, first: Span) {
        let unit = |span: Span| self.loaded.files[span.file.0 as usize].unit;
        let error = if unit(first) == unit(second) {
            error!(second, "`{name}` is declared twice", "declared again here").help("rename or remove one of them")
        } else {
            let package = &self.loaded.units[unit(first).0].name;
            error!(second, "`{name}` is already declared by `{package}`", "declared again here")
                .help("give this one another name")
        };
        self.report(error.related(first, "first declared here"));
    }

    /// Reports each of `names` that repeats an earlier one.
    pub(super) fn refuse_repeats(&mut self, names: impl IntoIterator<Item = &'a Name>) {
        let mut seen = FxHashMap::default();
        for name in names.into_iter().filter(|name| name.text != "_") {
            if let Some(first) = seen.insert(name.text.as_str(), name.span) {
                self.report_clash(&name.text, name.span, first);
            }
        }
    }

    /// The name for a function or global in the program, by which a save finds it again.
    pub(super) fn unique_name(&mut self, scope: Scope, name: &str, public: bool) -> String {
        let owner = if scope.unit == UnitId::GAME { "game" } else { &self.loaded.units[scope.unit.0].name };
        let plain = qualified(scope.namespace, name);
        let private = !public && scope.namespace.is_empty();
        if !private && self.names.taken.insert(plain.clone()) { plain } else { format!("{owner}.{plain}") }
    }

    pub(super) fn sees(&self, unit: UnitId) -> bool {
        unit == UnitId::PRELUDE || self.loaded.units[self.body.scope.unit.0].sees.contains(&unit)
    }

    pub(super) fn is_visible(&self, declared: &Declared) -> bool {
        declared.unit == self.body.scope.unit || (declared.public && self.sees(declared.unit))
    }

    /// A member of `namespace`: this unit's own first, then an imported one, then a builtin.
    pub(super) fn find_in(&self, namespace: &str, name: &str, wanted: impl Fn(Symbol) -> bool) -> Option<Declared> {
        let fits =
            |found: &&Declared| self.is_visible(found) && (wanted(found.symbol) || found.symbol == Symbol::Broken);
        let candidates = self.names.table.get(&(namespace, name))?.iter().filter(fits);
        candidates.min_by_key(|found| (found.unit != self.body.scope.unit, found.unit == UnitId::PRELUDE)).copied()
    }

    /// What a plain name means when it is no local.
    pub(super) fn find(&self, name: &str, wanted: impl Fn(Symbol) -> bool) -> Option<Declared> {
        let namespace = Some(self.body.scope.namespace).filter(|namespace| !namespace.is_empty());
        namespace
            .and_then(|namespace| self.find_in(namespace, name, &wanted))
            .or_else(|| self.find_in("", name, &wanted))
    }

    /// What `pick` makes of `name`, or an error that says it is no `noun`.
    pub(super) fn expect<T>(&mut self, name: &Name, noun: &str, pick: impl Fn(Symbol) -> Option<T>) -> Option<T> {
        let wanted = |symbol| pick(symbol).is_some();
        self.offer(name, |this| this.offers_in("", wanted));
        if let Some(found) = self.find(&name.text, wanted) {
            self.refer(name.span, found.span);
            return pick(found.symbol);
        }
        let error = self.unknown(name, noun, wanted, &[]);
        self.report(error);
        None
    }

    pub(super) fn expect_property(&mut self, name: &Name) -> Option<PropertyId> {
        self.expect(name, "property", |symbol| if let Symbol::Property(id) = symbol { Some(id) } else { None })
    }

    pub(super) fn expect_model(&mut self, name: &Name) -> Option<ModelId> {
        self.expect(name, "model", |symbol| if let Symbol::Model(id) = symbol { Some(id) } else { None })
    }

    pub(super) fn expect_event(&mut self, name: &Name) -> Option<EventId> {
        self.expect(name, "event", |symbol| if let Symbol::Event(id) = symbol { Some(id) } else { None })
    }

    /// Explains why `name` is no `noun`. `others` are further names that it may be a slip for.
    pub(super) fn unknown(
        &self,
        name: &Name,
        noun: &str,
        wanted: impl Fn(Symbol) -> bool,
        others: &[&str],
    ) -> Diagnostic {
        let text = &name.text;
        if let Some(found) = self.find(text, |_| true) {
            let (is, article) = (found.symbol.noun(), if noun.starts_with('e') { "an" } else { "a" });
            let error = error!(name.span, "`{text}` is {is}, not {article} {noun}", "{article} {noun} is needed here");
            return error.related(found.span, "declared here");
        }
        if let Some(error) = self.hidden("", name) {
            return error;
        }
        let mut error = error!(name.span, "unknown {noun} `{text}`", "not found");
        if self.may_suggest() {
            if text.starts_with(char::is_uppercase) {
                self.unknown_types.borrow_mut().push(name.span);
            }
            let near = self.members("", &wanted).chain(self.members(self.body.scope.namespace, &wanted));
            let in_namespace = |namespace: &&&str| self.find_in(namespace, text, &wanted).is_some();
            let namespace = self.names.namespaces.keys().filter(in_namespace).min();
            error.help = did_you_mean(text, near.chain(others.iter().copied()))
                .or_else(|| namespace.map(|namespace| format!("did you mean `{namespace}.{text}`?")));
        }
        error
    }

    /// The error for a name that exists, but not for this unit.
    pub(super) fn hidden(&self, namespace: &str, name: &Name) -> Option<Diagnostic> {
        let found = self.names.table.get(&(namespace, &name.text))?.iter().find(|found| found.unit != UnitId::GAME)?;
        let (text, package) = (qualified(namespace, &name.text), &self.loaded.units[found.unit.0].name);
        let error = if found.public {
            error!(name.span, "`{text}` belongs to `{package}`", "this package does not import it")
                .help(format!("add `import \"{package}\"`"))
        } else {
            error!(name.span, "`{text}` is private to `{package}`", "not visible here")
        };
        Some(error.related(found.span, "declared here"))
    }

    /// The visible names in `namespace`, in no particular order.
    pub(super) fn members(&self, namespace: &str, wanted: impl Fn(Symbol) -> bool) -> impl Iterator<Item = &str> {
        let shown = move |found: &Declared| self.is_visible(found) && wanted(found.symbol);
        let inside = self.names.table.iter().filter(move |(key, all)| key.0 == namespace && all.iter().any(&shown));
        inside.map(|(key, _)| key.1)
    }

    pub(super) fn may_suggest(&self) -> bool {
        self.diagnostics.len() < ERRORS_WITH_SUGGESTIONS
    }

    /// Reports that `owner` has no `noun` called `name`, and offers the nearest of those that it has, or all of them.
    /// A machine has no name to give as the owner.
    pub(super) fn report_missing(
        &mut self,
        owner: &str,
        noun: &str,
        name: &Name,
        known: impl FnOnce(&Self) -> Vec<&str>,
    ) {
        let text = &name.text;
        let owner = if owner.is_empty() { "this machine".into() } else { format!("`{owner}`") };
        let mut error = error!(name.span, "{owner} has no {noun} `{text}`", "unknown {noun}");
        if self.may_suggest() && !text.is_empty() {
            let known = known(self);
            let all = || (!known.is_empty()).then(|| format!("it has {}", listed(known.iter().copied())));
            error.help = did_you_mean(text, known.iter().copied()).or_else(all);
        }
        // The parser has reported a dot with nothing behind it.
        if !text.is_empty() {
            self.report(error);
        }
    }
}

pub fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}.{name}") }
}
