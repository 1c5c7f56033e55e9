//! The annotations that exist, where each may stand, and how many arguments it takes.

use ludic_syntax::ast::{Annotation, AnnotationArgs, Expr, ExprKind, ItemKind, Name};

use super::Checker;
use crate::did_you_mean;
use crate::load::UnitId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    Property,
    Function,
    /// A function of the prelude.
    Builtin,
    Handler,
    Machine,
    Enum,
    Event,
    Parameter,
    Loop,
    Elsewhere,
    /// A declaration that did not parse.
    Unknown,
}

struct Rule {
    name: &'static str,
    example: &'static str,
    sites: &'static [Site],
    arguments: (usize, usize),
}

const ANY: usize = usize::MAX;
const HANDLER: &[Site] = &[Site::Handler];
const SCHEDULED: &[Site] = &[Site::Handler, Site::Machine, Site::Function];

const fn rule(name: &'static str, example: &'static str, sites: &'static [Site], arguments: (usize, usize)) -> Rule {
    Rule { name, example, sites, arguments }
}

const RULES: &[Rule] = &[
    rule("Requires", "@Requires(Position)", &[Site::Property], (1, ANY)),
    rule("Namespace", "@Namespace(Ai)", &[Site::Function], (1, 1)),
    rule("EngineSystem", "@EngineSystem(Brain, Update)", &[Site::Function], (1, 2)),
    rule("Yields", "@Yields", &[Site::Property, Site::Enum, Site::Event, Site::Function], (0, 0)),
    rule("Trace", "@Trace", &[Site::Function], (0, 0)),
    rule("ReadOnly", "@ReadOnly", &[Site::Parameter], (0, 0)),
    rule("Before", "@Before(esys_move)", SCHEDULED, (1, ANY)),
    rule("After", "@After(esys_move)", SCHEDULED, (1, ANY)),
    rule("Every", "@Every(6)", SCHEDULED, (1, 1)),
    rule("Queries", "@Queries(these: [Position])", &[Site::Handler, Site::Machine], (0, 0)),
    rule("Parallel", "@Parallel", &[Site::Handler, Site::Machine, Site::Loop], (0, 0)),
    rule("On", "@On(Damaged)", HANDLER, (1, ANY)),
    rule("OnStart", "@OnStart", HANDLER, (0, 0)),
    rule("OnLoad", "@OnLoad", HANDLER, (0, 0)),
    rule("OnQuit", "@OnQuit", HANDLER, (0, 0)),
    rule("OnSpawn", "@OnSpawn(Grunt)", HANDLER, (1, ANY)),
    rule("OnDespawn", "@OnDespawn(Grunt)", HANDLER, (1, ANY)),
    rule("OnAttach", "@OnAttach(Shield)", HANDLER, (1, ANY)),
    rule("OnDetach", "@OnDetach(Shield)", HANDLER, (1, ANY)),
    rule("OnEnable", "@OnEnable(Shield)", HANDLER, (1, ANY)),
    rule("OnDisable", "@OnDisable(Shield)", HANDLER, (1, ANY)),
    rule("Native", "@Native(Prints)", &[Site::Builtin], (0, ANY)),
    rule("Primitive", "@Primitive(Min)", &[Site::Builtin], (1, 1)),
    rule("Special", "@Special", &[Site::Builtin], (0, 0)),
    rule("Generic", "@Generic(T)", &[Site::Builtin], (1, 2)),
    rule("Gathers", "@Gathers(gather_near)", &[Site::Builtin], (1, 1)),
];

const OUTSIDE_DIALECT: [(&str, &str); 2] = [
    ("Public", "a package shares a function with `export`, or by putting it in a namespace"),
    ("Computed", "write a function in a namespace with the property's name"),
];

/// The name of each annotation that a game can use, and an example of it.
pub fn annotation_examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    RULES.iter().filter(|rule| rule.is_for_games()).map(|rule| (rule.name, rule.example))
}

impl Rule {
    fn is_for_games(&self) -> bool {
        self.sites != [Site::Builtin]
    }
}

impl Site {
    pub fn of(item: &ItemKind) -> Self {
        match item {
            ItemKind::Property { .. } => Site::Property,
            ItemKind::Function(_) => Site::Function,
            ItemKind::Handler { .. } => Site::Handler,
            ItemKind::Machine { .. } => Site::Machine,
            ItemKind::Enum { .. } => Site::Enum,
            ItemKind::Event { .. } => Site::Event,
            ItemKind::Error(_) => Site::Unknown,
            _ => Site::Elsewhere,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Site::Property => "a property",
            Site::Handler => "a handler",
            Site::Machine => "a machine",
            Site::Parameter => "a parameter",
            Site::Loop => "a query loop",
            Site::Enum => "an enum",
            Site::Event => "an event",
            _ => "a function",
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_annotations(&mut self, annotations: &[Annotation], site: Site) {
        let in_prelude = self.body.scope.unit == UnitId::PRELUDE;
        let known = || RULES.iter().filter(move |rule| in_prelude || rule.is_for_games());
        for annotation in annotations.iter().filter(|_| site != Site::Unknown) {
            let (name, span) = (&annotation.name.text, annotation.span);
            let Some(rule) = known().find(|rule| rule.name == name) else {
                let mut error = error!(annotation.name.span, "unknown annotation `@{name}`", "not an annotation");
                error.help = did_you_mean(name, known().map(|rule| rule.name));
                if let Some((_, help)) = OUTSIDE_DIALECT.iter().find(|(outside, _)| outside == name) {
                    error = error!(span, "`@{name}` is not in this dialect of Ludic", "not supported").help(*help);
                }
                self.report(error);
                continue;
            };
            let (example, (fewest, most)) = (rule.example, rule.arguments);
            let queries = matches!(annotation.args, AnnotationArgs::Queries { .. });
            if rule.is_for_games() && !rule.sites.contains(&site) {
                let sites: Vec<_> = rule.sites.iter().map(|site| site.noun()).collect();
                let sites = sites.join(" or ").replacen(" or ", ", ", sites.len().saturating_sub(2));
                self.report(error!(span, "`@{name}` does not belong here", "it goes on {sites}"));
            } else if !(fewest..=most).contains(&arguments(annotation).len()) || queries != (name == "Queries") {
                self.report(error!(span, "`@{name}` has the wrong arguments", "it is written like `{example}`"));
            }
        }
    }

    /// The arguments, when all of them are plain names.
    pub(super) fn annotation_names(&mut self, annotation: &'a Annotation) -> Option<Vec<&'a Name>> {
        let name = |argument: &'a Expr| match &argument.kind {
            ExprKind::Name(name) => Some(name),
            ExprKind::Error => None,
            _ => {
                let annotation = &annotation.name.text;
                self.report(error!(argument.span, "`@{annotation}` takes names", "not a plain name"));
                None
            }
        };
        arguments(annotation).iter().map(name).collect()
    }

    /// The names given to every annotation called `name`.
    pub(super) fn names_given_to(&mut self, annotations: &'a [Annotation], name: &str) -> Vec<&'a Name> {
        let called = annotations.iter().filter(|annotation| annotation.name.text == name);
        called.filter_map(|annotation| self.annotation_names(annotation)).flatten().collect()
    }
}

pub fn find<'a>(annotations: &'a [Annotation], name: &str) -> Option<&'a Annotation> {
    annotations.iter().find(|annotation| annotation.name.text == name)
}

pub fn arguments(annotation: &Annotation) -> &[Expr] {
    match &annotation.args {
        AnnotationArgs::List(arguments) => arguments,
        AnnotationArgs::Queries { .. } => &[],
    }
}

/// Whether a game's declaration of the same name hides this one, rather than clashing with it or extending it.
pub fn yields(annotations: &[Annotation]) -> bool {
    find(annotations, "Yields").is_some()
}
