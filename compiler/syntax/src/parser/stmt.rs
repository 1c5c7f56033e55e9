//! Statements, blocks and the states of machines.

use chumsky::prelude::*;

use super::context::Context;
use super::expr::{self, header};
use super::lists::{Separator, list, salvaging_list};
use super::primitives::{Parse, Rule, clause, doc, expect, inline, label, missing, name, parsed, step, token, when};
use super::{hints, parts, types};
use crate::ast::{Annotation, Arm, Block, Expr, ExprKind, State, Stmt, StmtKind, Type};
use crate::token::{Kind, Token, compound_op};
use crate::{Diagnostic, Span};

/// The rules that statements and declarations are both made of.
pub struct Basics<'a> {
    pub expr: Rule<'a, Expr>,
    pub ty: Rule<'a, Type>,
    pub annotations: Rule<'a, Vec<Annotation>>,
}

impl Basics<'_> {
    pub fn new() -> Self {
        let expr = expr::expr();
        Self { ty: types::ty(&expr), annotations: parts::annotations(&expr), expr }
    }
}

pub fn stmt<'a>(basics: &Basics<'a>) -> Rule<'a, Stmt> {
    recursive(|stmt| {
        let (stmt, expr) = (stmt.boxed(), &basics.expr);
        let block = block(&stmt);
        let machine = token(Kind::Machine).ignore_then(header(expr)).then(states(&stmt));
        let keyword_led = choice((
            types::binding(expr, &basics.ty).map(StmtKind::Binding),
            branches(expr, &block),
            jump(expr),
            loops(basics, &block),
            matching(expr, &stmt),
            world(expr),
            machine.map(|(place, states)| StmtKind::Machine { place, states }),
            when(|cx| cx.peek().kind == Kind::BraceOpen).ignore_then(block).map(StmtKind::Block),
        ));
        let plain = step(|cx| {
            if has_keyword(cx) {
                return None;
            }
            hints::not_a_statement(cx).map_or(Some(()), |error| {
                cx.fail(error);
                None
            })
        });
        let kind = plain.ignore_then(assignment(expr)).or(when(has_keyword).ignore_then(keyword_led.boxed()));
        kind.map_with(|kind, extra| Stmt { kind, span: parsed(extra).1 }).boxed()
    })
    .boxed()
}

/// Never fails: a missing block is one that holds an `Error`.
pub fn block<'a>(stmt: &Rule<'a, Stmt>) -> Rule<'a, Block> {
    let absent = step(|cx| {
        cx.expected("`{`", "a body always goes between `{` and `}`, even when it is one line");
        Some(vec![Stmt { kind: StmtKind::Error(None), span: cx.gap().span }])
    });
    salvaging_list(Kind::BraceOpen, Separator::Statement, stmt.clone(), salvage)
        .or(absent)
        .map_with(|stmts, extra| Block { stmts, span: parsed(extra).1 })
        .boxed()
}

/// `{ state A { … } state B { … } }`
pub fn states<'a>(stmt: &Rule<'a, Stmt>) -> Rule<'a, Vec<State>> {
    let is_hook = when(|cx| cx.peek().kind == Kind::On && cx.ahead(1).continues_with_word());
    let hook = is_hook.ignore_then(token(Kind::On)).ignore_then(token(Kind::Word)).then(block(stmt));
    let piece = hook.map(|(word, block)| Piece::Hook(word, block)).or(stmt.clone().map(Box::new).map(Piece::Stmt));
    let body = salvaging_list(Kind::BraceOpen, Separator::Statement, piece.boxed(), |cx| {
        salvage(cx).map(Box::new).map(Piece::Stmt)
    })
    .or(missing("`{`", "a state is written `state Name { … }`"))
    .map_with(|pieces, extra| (pieces, parsed(extra).1));
    let keyword = expect(Kind::State, "`state`", "a machine holds only states; other code goes inside one of them");
    let state = group((doc(), keyword, label("the name of a state"), body)).map_with(
        |(doc, _, name, (pieces, span)), extra| {
            let mut state = State { doc, name, on_enter: None, on_exit: None, body: Block { stmts: Vec::new(), span } };
            pieces.into_iter().for_each(|piece| add_piece(parsed(extra).0, &mut state, piece));
            state
        },
    );
    list(Kind::BraceOpen, Separator::Optional, state).or(missing("`{` and the machine's states", "")).boxed()
}

enum Piece {
    Hook(Token, Block),
    Stmt(Box<Stmt>),
}

fn add_piece(cx: &mut Context, state: &mut State, piece: Piece) {
    let (word, block) = match piece {
        Piece::Stmt(stmt) => return state.body.stmts.push(*stmt),
        Piece::Hook(word, block) => (word, block),
    };
    let (text, span) = (cx.text(word), cx.span(word));
    let earlier = match text {
        "enter" => state.on_enter.replace(block),
        "exit" => state.on_exit.replace(block),
        _ => {
            let error = Diagnostic::new(span, format!("a state has no `on {text}`"), "expected `enter` or `exit`");
            return cx.object(error.help("what runs every frame goes directly inside the state"));
        }
    };
    if let Some(earlier) = earlier {
        let error = Diagnostic::new(span, format!("this state has two `on {text}` blocks"), "the second");
        let brace = Span { end: earlier.span.end.min(earlier.span.start + 1), ..earlier.span };
        cx.object(error.related(brace, "the first").help("join them into one"));
    }
}

fn salvage(cx: &Context) -> Option<Stmt> {
    let (first, second) = (cx.token(cx.first), cx.token(cx.first + 1));
    let binds = matches!(first.kind, Kind::Let | Kind::Var | Kind::Const) || hints::is_c_declaration(cx, cx.first);
    let name = (binds && second.continues_with_word()).then(|| cx.name(second));
    Some(Stmt { kind: StmtKind::Error(name), span: cx.covering(cx.first..cx.at) })
}

/// Whether the statement ahead starts with a keyword, as opposed to a variable that is spelled like one.
fn has_keyword(cx: &Context) -> bool {
    let next = cx.ahead(1);
    match cx.peek().kind {
        Kind::Become | Kind::Attach | Kind::Detach | Kind::Enable | Kind::Disable | Kind::Const => {
            next.continues_with_word()
        }
        Kind::Cancel => next.ends_statement() || next.kind == Kind::Comma,
        Kind::Match | Kind::Machine if matches!(next.kind, Kind::ParenOpen | Kind::BracketOpen) => {
            let mut line = std::iter::successors(Some(cx.at + 1), |&at| Some(cx.past(at))).map(|at| cx.token(at));
            let stop =
                line.find(|t| t.ends_statement() || matches!(t.kind, Kind::BraceOpen | Kind::Assign | Kind::Comma));
            stop.is_some_and(|stop| stop.kind == Kind::BraceOpen)
        }
        Kind::Match | Kind::Machine | Kind::Despawn => {
            !next.ends_statement()
                && !matches!(next.kind, Kind::Assign | Kind::CompoundAssign | Kind::Dot | Kind::BracketOpen)
        }
        kind => hints::starts_statement(kind) || matches!(kind, Kind::At | Kind::BraceOpen),
    }
}

fn assignment<'a>(expr: &Rule<'a, Expr>) -> impl Parse<'a, StmtKind> + use<'a> {
    let operator = step(|cx| {
        let next = cx.peek();
        let op = match next.kind {
            _ if next.breaks => return None,
            Kind::Assign => None,
            Kind::CompoundAssign => compound_op(cx.text(next)),
            _ => return None,
        };
        cx.bump();
        Some(op)
    });
    expr.clone().then(operator.then(expr.clone()).or_not()).map(|(place, assigned)| match assigned {
        Some((op, value)) => StmtKind::Assign { place, op, value },
        None => StmtKind::Expr(place),
    })
}

fn branches<'a>(expr: &Rule<'a, Expr>, block: &Rule<'a, Block>) -> Rule<'a, StmtKind> {
    let branch = token(Kind::If).ignore_then(header(expr)).then(block.clone());
    // Before `=>`, an `else` is a mistaken `_` of the `match` around this statement.
    let otherwise = when(|cx| cx.ahead(1).kind != Kind::FatArrow).ignore_then(token(Kind::Else));
    branch
        .separated_by(token(Kind::Else))
        .at_least(1)
        .collect()
        .then(otherwise.ignore_then(block.clone()).or_not())
        .map(|(branches, otherwise)| StmtKind::If { branches, otherwise })
        .boxed()
}

fn jump<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, StmtKind> {
    let value = when(|cx| !cx.peek().ends_statement() && cx.peek().kind != Kind::Comma).ignore_then(expr.clone());
    choice((
        token(Kind::Return).ignore_then(value.or_not()).map(StmtKind::Return),
        token(Kind::Break).map(|_| StmtKind::Break),
        token(Kind::Continue).map(|_| StmtKind::Continue),
        token(Kind::Cancel).map(|_| StmtKind::Cancel),
        token(Kind::Become).ignore_then(label("the name of a state")).map(StmtKind::Become),
    ))
    .boxed()
}

fn loops<'a>(basics: &Basics<'a>, block: &Rule<'a, Block>) -> Rule<'a, StmtKind> {
    let header = header(&basics.expr);
    let repeat = token(Kind::While).ignore_then(header.clone()).then(block.clone());
    let help = "a loop is `for i in 0 .. n`, `for item in list` or `for (a, b) in query [A, B]`";
    let variable = || name("the name of a loop variable");
    let within = || expect(Kind::In, "`in`", help);
    let bounds = header.clone().then(inline(Kind::Range).ignore_then(header.clone()).or_not());
    let counted = group((token(Kind::For), variable(), within(), bounds, block.clone())).map(
        |(_, name, _, (first, last), body)| match last {
            Some(to) => StmtKind::ForRange { name, from: first, to, body },
            None => StmtKind::ForEach { name, list: first, body },
        },
    );
    let names = list(Kind::ParenOpen, Separator::Comma, variable()).or(variable().map(|name| vec![name]));
    let source = expect(Kind::Query, "`query`", "only a query takes names in parentheses; write `for item in list`");
    let filter = clause(Kind::Where).ignore_then(header).or_not();
    let keyword = expect(Kind::For, "a query loop", "inside a body, only `for … in query […]` takes annotations");
    let query = group((basics.annotations.clone(), keyword, names, within(), source, parts::terms(&basics.expr)))
        .boxed()
        .then(filter.then(block.clone()))
        .map(|((annotations, _, names, _, _, terms), (filter, body))| StmtKind::ForQuery {
            annotations,
            names,
            terms,
            filter,
            body,
        });
    let is_query = |cx: &Context| match cx.peek().kind {
        Kind::For => {
            cx.ahead(1).kind == Kind::ParenOpen
                || (cx.ahead(3).kind == Kind::Query && cx.ahead(4).kind == Kind::BracketOpen)
        }
        kind => kind == Kind::At,
    };
    choice((
        repeat.map(|(condition, body)| StmtKind::While { condition, body }).boxed(),
        when(hints::is_c_loop).ignore_then(missing("a loop", "")).boxed(),
        when(is_query).ignore_then(query).boxed(),
        when(move |cx| !is_query(cx)).ignore_then(counted).boxed(),
    ))
    .boxed()
}

fn matching<'a>(expr: &Rule<'a, Expr>, stmt: &Rule<'a, Stmt>) -> Rule<'a, StmtKind> {
    let is_wildcard = |pattern: &Expr| matches!(&pattern.kind, ExprKind::Name(name) if name.text == "_");
    let between = when(|cx| cx.ahead(1).kind != Kind::FatArrow).ignore_then(token(Kind::Comma));
    let patterns = expr.clone().separated_by(between).at_least(1).collect::<Vec<_>>();
    let patterns = patterns.then_ignore(token(Kind::Comma).or_not());
    let patterns = patterns.map(move |patterns| if patterns.iter().any(is_wildcard) { Vec::new() } else { patterns });
    let arrow = expect(Kind::FatArrow, "`=>`", "an arm is written `1, 2 => statement`, and `_ => …` takes the rest");
    let body = stmt.clone().map(|stmt| match stmt.kind {
        StmtKind::Block(block) => block,
        _ => Block { span: stmt.span, stmts: vec![stmt] },
    });
    let arm = patterns.then_ignore(arrow).then(body);
    let arm = arm.map_with(|(patterns, body), extra| Arm { patterns, body, span: parsed(extra).1 });
    // A broken arm still covers something, so that the `match` is not also reported as incomplete.
    let arms = salvaging_list(Kind::BraceOpen, Separator::Arm, arm.boxed(), |cx| {
        let stmt = salvage(cx)?;
        let (span, pattern) = (stmt.span, Expr { kind: ExprKind::Error, span: stmt.span });
        Some(Arm { patterns: vec![pattern], body: Block { stmts: vec![stmt], span }, span })
    });
    let arms = arms.or(missing("`{` and the arms of the `match`", "").or_not().map(Option::unwrap_or_default));
    token(Kind::Match).ignore_then(header(expr)).then(arms).map(|(value, arms)| StmtKind::Match { value, arms }).boxed()
}

/// The statements that change entities or the schedule.
fn world<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, StmtKind> {
    let target = parts::property_on(expr);
    let attach = token(Kind::Attach).ignore_then(target.clone()).then(parts::optional_values(expr));
    let is_system = when(|cx| {
        cx.ahead(1).kind == Kind::System && cx.ahead(2).continues_with_word() && cx.ahead(2).kind != Kind::On
    });
    let system = group((is_system, token(Kind::Disable), token(Kind::System))).ignore_then(name("a system"));
    let enable = token(Kind::Enable).to(true).or(token(Kind::Disable).to(false));
    let entity = inline(Kind::On).ignore_then(expr.clone()).or_not();
    choice((
        token(Kind::Despawn).ignore_then(expr.clone()).map(StmtKind::Despawn),
        attach.map(|((property, entity), values)| StmtKind::Attach { property, entity, values }),
        token(Kind::Detach).ignore_then(target).map(|(property, entity)| StmtKind::Detach { property, entity }),
        system.map(StmtKind::DisableSystem),
        group((enable, name("a property, model or handler"), entity)).map(|(enable, name, entity)| StmtKind::Switch {
            enable,
            name,
            entity,
        }),
    ))
    .boxed()
}
