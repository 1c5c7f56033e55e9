//! Decides whether the entities of a query loop are independent of one another.

use ludic_syntax::Span;
use rustc_hash::FxHashSet;

use super::{Effect, Effects, Trait, Verdict, Whose};
use crate::ir::{FieldId, Function, Node, Place, Program, Query, Stmt};
use crate::with_stack;

/// `effects` are those of the loop's filters and body.
pub fn judge(program: &Program, function: &Function, query: &Query, effects: &Effects) -> Verdict {
    let obstacle = shared_state(program, query, effects).or_else(|| shared_control(function, query));
    match obstacle {
        Some((reason, span)) => Verdict::Serial(reason, span),
        None => Verdict::Parallel { searches: effects.does(Trait::ReadsPositions) },
    }
}

fn shared_state(program: &Program, query: &Query, effects: &Effects) -> Option<(String, Span)> {
    let own = Whose::Local(query.entity);
    let written = |(effect, _)| if let Effect::Write(field, _) = effect { Some(field) } else { None };
    let written: FxHashSet<FieldId> = effects.iter().filter_map(written).collect();
    let moves = program.position.iter().flatten().any(|field| written.contains(field));
    let joins = effects.iter().any(|(effect, _)| matches!(effect, Effect::JoinCrowd(_)));
    let obstacles = effects.iter().filter_map(|(effect, span)| {
        let circumstance = match effect {
            Effect::Write(_, whose) | Effect::JoinCrowd(whose) if whose != own => " for another entity",
            Effect::Read(field, whose) if whose != own && written.contains(&field) => {
                " of another entity, and writes that field too"
            }
            Effect::Does(Trait::ReadsPositions) if moves => ", and writes `Position` too",
            Effect::Does(Trait::ReadsByName) if !written.is_empty() => ", and writes fields too",
            Effect::Does(Trait::ReadsCrowd) if joins => ", and adds to one too",
            Effect::Does(what) if !what.facts().2 => "",
            Effect::WriteGlobal(_) | Effect::WriteHeap(_) => "",
            _ => return None,
        };
        Some((effect, circumstance, span))
    });
    // Making a string is usually part of something more telling, such as printing it.
    let (effect, circumstance, span) = obstacles.min_by_key(|obstacle| obstacle.0 == Effect::Does(Trait::Allocates))?;
    Some((effect.describe(program) + circumstance, span))
}

/// Finds a way for one entity's turn to reach the next: an outer local, or leaving the loop.
fn shared_control(function: &Function, query: &Query) -> Option<(String, Span)> {
    let mut found = None;
    query.body.iter().for_each(|stmt| search(function, query, Node::Stmt(stmt), false, &mut found));
    found
}

fn search(function: &Function, query: &Query, node: Node, nested: bool, found: &mut Option<(String, Span)>) {
    let obstacle = match node {
        Node::Stmt(Stmt::Assign(place, _, span)) => match place.whole() {
            // Locals are numbered as they are declared, so a lower number is outside the loop.
            Place::Local(local) if *local < query.entity => {
                Some((format!("writes the outer local `{}`", function.locals[local.0].name), *span))
            }
            _ => None,
        },
        Node::Stmt(Stmt::Break(span)) if !nested => Some(("can `break`".into(), *span)),
        Node::Stmt(Stmt::Return(_, span)) => Some(("can `return`".into(), *span)),
        _ => None,
    };
    *found = found.take().or(obstacle);
    let nested = nested || matches!(node, Node::Stmt(Stmt::While(..) | Stmt::Range { .. } | Stmt::Query(_)));
    with_stack(|| node.children(&mut |child| search(function, query, child, nested, found)));
}
