//! Declarations, and the file that holds them.

use chumsky::prelude::*;

use super::context::Context;
use super::lists::{Separator, elements, list, salvaging_list};
use super::primitives::{
    Input, Parse, Rule, attached, clause, doc, expect, function_name, inline, label, missing, name, parsed, quoted,
    step, token, when,
};
use super::stmt::{self, Basics};
use super::{hints, parts, types};
use crate::Diagnostic;
use crate::ast::{Annotation, Block, Expr, File, Function, Item, ItemKind, Name, Stmt, Variant, Visibility};
use crate::token::Kind;

pub fn file<'a>() -> impl Parse<'a, File> {
    let item = item(&Basics::new());
    let program = token(Kind::Program).ignore_then(name("the name of the program")).then(items(&item));
    let lone = when(|cx| cx.peek().kind != Kind::Program).ignore_then(item);
    let top = lone.map(|item| (None, vec![item])).or(program.map(|(name, items)| (Some(name), items))).boxed();
    custom(move |input| {
        let mut file = File::default();
        for (program, items) in elements(input, Separator::Declaration, &top, |cx| Some((None, vec![salvage(cx)?]))) {
            file.items.extend(items);
            match (&file.program, program) {
                (Some(first), Some(second)) => input.state().source.report(
                    Diagnostic::new(second.span, "a file holds one `program` at most", "the second")
                        .related(first.span, "the first"),
                ),
                (None, program) => file.program = program,
                (_, None) => {}
            }
        }
        Ok(file)
    })
}

fn item<'a>(basics: &Basics<'a>) -> Rule<'a, Item> {
    let stmt = stmt::stmt(basics);
    let block = stmt::block(&stmt);
    recursive(|item| {
        let import = token(Kind::Import).ignore_then(quoted("a path in quotes", "write `import \"ludic.npcai\"`"));
        let namespace =
            token(Kind::Namespace).ignore_then(name("the name of the namespace")).then(members(&item.boxed()));
        let test = token(Kind::Test).ignore_then(quoted("a name in quotes", "write `test \"what it checks\" { … }`"));
        let system = expect(Kind::System, "`system`", "outside a body, only `disable system name` is allowed");
        let plain = choice((
            function(basics, &block),
            types::binding(&basics.expr, &basics.ty).map(ItemKind::Binding),
            data(basics),
            import.map(ItemKind::Import),
            namespace.map(|(name, items)| ItemKind::Namespace { name, items }),
            test.then(block.clone()).map(|(name, body)| ItemKind::Test { name, body }),
            token(Kind::Entry).ignore_then(block.clone()).map(ItemKind::Entry),
            token(Kind::Disable).then(system).ignore_then(name("a system")).map(ItemKind::DisableSystem),
        ));
        let unknown = step(|cx| {
            cx.fail(hints::not_a_declaration(cx));
            None
        });
        let kind = choice((plain.map(|kind| (kind, Vec::new())).boxed(), scheduled(basics, &stmt, &block), unknown));
        let visibility = choice((
            token(Kind::Export).to(Visibility::Export),
            token(Kind::Internal).to(Visibility::Internal),
            empty().to(Visibility::Default),
        ));
        // Documentation may also stand between the annotations and the keyword.
        let below = when(|cx| cx.at > cx.first).ignore_then(doc()).or_not();
        let lead = group((doc(), basics.annotations.clone(), below, visibility, basics.annotations.clone())).boxed();
        lead.then(kind)
            .map_with(|((above, mut annotations, below, visibility, more), (kind, trailing)), extra| {
                annotations.extend(more.into_iter().chain(trailing));
                let doc = match below.filter(|below| !below.is_empty()) {
                    Some(below) if above.is_empty() => below,
                    Some(below) => format!("{above}\n{below}"),
                    None => above,
                };
                Item { doc, annotations, visibility, kind, span: parsed(extra).1 }
            })
            .boxed()
    })
    .boxed()
}

fn items<'a>(item: &Rule<'a, Item>) -> Rule<'a, Vec<Item>> {
    braced(salvaging_list(Kind::BraceOpen, Separator::Declaration, item.clone(), salvage))
}

fn members<'a>(item: &Rule<'a, Item>) -> impl Parse<'a, Vec<Item>> + use<'a> {
    let items = items(item);
    custom(move |input: &mut Input<'a, '_>| {
        let outer = std::mem::replace(&mut input.state().in_namespace, true);
        let members = input.parse(&items);
        input.state().in_namespace = outer;
        members
    })
}

fn braced<'a, T: 'a>(list: Rule<'a, Vec<T>>) -> Rule<'a, Vec<T>> {
    list.or(missing("`{`", "the contents go between `{` and `}`, even when there are none")).boxed()
}

/// Keeps the name that a broken declaration was about to introduce.
fn salvage(cx: &Context) -> Option<Item> {
    let mut at = cx.first;
    while at < cx.at {
        at += match cx.token(at).kind {
            Kind::At if cx.token(at + 2).kind == Kind::ParenOpen => cx.past(at + 2) - at,
            Kind::At => 2,
            Kind::Export | Kind::Internal | Kind::Extern => 1,
            Kind::Event if cx.token(at + 1).kind == Kind::Cancellable => 1,
            _ => break,
        };
    }
    let (keyword, name) = (cx.token(at), cx.token(at + 1));
    let is_named = at + 1 < cx.at && keyword.kind.is_word() && name.kind.is_variable_name();
    let kind = ItemKind::Error(is_named.then(|| cx.name(name)));
    let span = cx.covering(cx.first..cx.at);
    Some(Item { doc: String::new(), annotations: Vec::new(), visibility: Visibility::Default, kind, span })
}

fn function<'a>(basics: &Basics<'a>, block: &Rule<'a, Block>) -> Rule<'a, ItemKind> {
    let keyword = expect(Kind::Function, "`function`", "only a function can be `extern`");
    let is_extern = token(Kind::Function).to(false).or(token(Kind::Extern).then(keyword).to(true));
    let params = types::fields(Kind::ParenOpen, &basics.expr, &basics.ty, &basics.annotations)
        .or(missing("`(`", "a function lists its parameters in parentheses, even when there are none"));
    let result = token(Kind::Arrow).ignore_then(basics.ty.clone()).map(Some);
    let no_result = step(|cx| match cx.peek() {
        next if next.kind == Kind::Arrow => None,
        next if next.continues_with(Kind::Colon) || next.continues_with(Kind::Word) => {
            cx.expected("`->` or `{`", "the type of the result follows an arrow: `function f() -> int`");
            None
        }
        _ => Some(None),
    });
    let body = when(|cx| cx.peek().kind == Kind::BraceOpen).ignore_then(block.clone()).or_not();
    group((is_extern, function_name(), attached(params), result.or(no_result), body))
        .map_with(|(is_extern, name, params, result, body), extra| {
            if body.is_none() && !is_extern {
                let help = "give the function a body, or write `extern function` if the host supplies it";
                parsed(extra).0.expected("`{`", help);
                return ItemKind::Error(Some(name));
            }
            ItemKind::Function(Function { name, is_extern, params, result, body })
        })
        .boxed()
}

/// Properties, events, models, prefabs and enums.
fn data<'a>(basics: &Basics<'a>) -> Rule<'a, ItemKind> {
    let fields = braced(types::fields(Kind::BraceOpen, &basics.expr, &basics.ty, &basics.annotations));
    let parts = braced(parts::parts(&basics.expr));
    let cancellable = step(|cx| Some(cx.ahead(1).kind.is_word() && cx.eat(Kind::Cancellable).is_some()));
    let colon = expect(Kind::Colon, "`:`", "a prefab names what it builds on: `prefab Boss: Grunt { … }`");
    let variants = braced(list(Kind::BraceOpen, Separator::Optional, variant(&basics.expr)));
    choice((
        group((token(Kind::Property), name("the name of the property"), fields.clone()))
            .map(|(_, name, fields)| ItemKind::Property { name, fields }),
        group((token(Kind::Event), cancellable, name("the name of the event"), fields))
            .map(|(_, cancellable, name, fields)| ItemKind::Event { name, cancellable, fields }),
        group((token(Kind::Model), name("the name of the model"), parts.clone()))
            .map(|(_, name, parts)| ItemKind::Model { name, parts }),
        group((token(Kind::Prefab), name("the name of the prefab"), colon, name("a model or prefab"), parts))
            .map(|(_, name, _, base, parts)| ItemKind::Prefab { name, base, parts }),
        group((token(Kind::Enum), name("the name of the enum"), variants))
            .map(|(_, name, variants)| ItemKind::Enum { name, variants }),
    ))
    .boxed()
}

fn variant<'a>(expr: &Rule<'a, Expr>) -> impl Parse<'a, Variant> + use<'a> {
    let no_payload = step(|cx| {
        if !cx.peek().breaks && matches!(cx.peek().kind, Kind::ParenOpen | Kind::BraceOpen) {
            let span = cx.covering(cx.at..cx.past(cx.at));
            let error =
                Diagnostic::new(span, "enum payloads are not in this dialect of Ludic", "a variant holds no data");
            cx.fail(error.help("keep the data in fields of a property, beside the enum"));
        }
        Some(())
    });
    let value = inline(Kind::Assign).ignore_then(expr.clone()).or_not();
    group((doc(), label("a variant"), no_payload, value)).map(|(doc, name, (), value)| Variant { doc, name, value })
}

/// Handlers and machines, with the annotations that stand between their name and their body.
fn scheduled<'a>(
    basics: &Basics<'a>,
    stmt: &Rule<'a, Stmt>,
    block: &Rule<'a, Block>,
) -> Rule<'a, (ItemKind, Vec<Annotation>)> {
    let phase = clause(Kind::Phase).ignore_then(name("a phase such as `Update`")).or_not();
    let timing: Rule<(Option<Name>, Vec<Annotation>)> =
        group((basics.annotations.clone(), phase, basics.annotations.clone()))
            .map(|(first, phase, last)| (phase, first.into_iter().chain(last).collect()))
            .boxed();
    let handler = group((token(Kind::Handler), name("the name of the handler"), timing.clone(), block.clone()))
        .map(|(_, name, (phase, annotations), body)| (ItemKind::Handler { name, phase, body }, annotations));
    let help = "a machine keeps its state in a field: `machine Sentry on Post.mode { … }`";
    let place = expect(Kind::On, "`on`", help)
        .ignore_then(name("a property"))
        .then_ignore(expect(Kind::Dot, "`.` and a field", help))
        .then(label("a field"))
        .boxed();
    let machine = group((token(Kind::Machine), name("the name of the machine"), place, timing, stmt::states(stmt)))
        .map(|(_, name, (property, field), (phase, annotations), states)| {
            (ItemKind::Machine { name, property, field, phase, states }, annotations)
        });
    handler.or(machine).boxed()
}
