//! Runs the per-function summary over the call graph, callees first, until cycles settle.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::summary::Summariser;
use crate::ir::{ExprKind, Field, FunctionId, Node, Program, Signature, Type};

/// The functions that a call through a value of each signature can reach.
pub(super) type Candidates = FxHashMap<Signature, Vec<FunctionId>>;

pub(crate) fn infer(program: &mut Program) {
    let (graph, candidates) = call_graph(program);
    let mut returns_fresh = vec![false; program.functions.len()];
    for mut group in kosaraju_scc(&graph) {
        let recursive = group.len() > 1 || graph.contains_edge(group[0], group[0]);
        group.retain(|node| node.index() < program.functions.len());
        let mut growing = true;
        while std::mem::take(&mut growing) {
            // Sweeping to and fro carries effects along a chain of calls at once, whichever way it runs.
            group.reverse();
            for id in group.iter().map(|node| FunctionId(node.index())) {
                let summary = Summariser::new(program, id, &candidates, &returns_fresh).summarise();
                growing |= recursive && summary.effects.count() > program[id].effects.count();
                returns_fresh[id.0] = summary.returns_fresh && !recursive;
                program[id].effects = summary.effects;
                program[id].recursive = recursive;
                for (query, verdict, effects) in summary.verdicts {
                    program[query].effects = effects;
                    program[query].verdict = verdict;
                }
            }
        }
    }
}

/// `roots`, and every function that they call or use as a value, directly or not.
pub fn reachable(program: &Program, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
    let mut found: indexmap::IndexSet<_> = roots.into_iter().collect();
    let mut next = 0;
    while let Some(&id) = found.get_index(next) {
        next += 1;
        each_expr(program, id, |kind| {
            if let ExprKind::Call(callee, _) | ExprKind::Function(callee) = kind {
                found.insert(*callee);
            }
        });
    }
    found.into_iter().collect()
}

/// The functions that this expression may call itself.
pub(super) fn callees<'c>(kind: &'c ExprKind, candidates: &'c Candidates) -> &'c [FunctionId] {
    match kind {
        ExprKind::Call(callee, _) => std::slice::from_ref(callee),
        ExprKind::CallValue(operands) => match &operands[0].ty {
            Type::Function(signature) => candidates.get(signature).map_or(&[], Vec::as_slice),
            _ => &[],
        },
        _ => &[],
    }
}

/// A call through a value goes by way of one extra node for its signature, which keeps the edges linear in the code.
fn call_graph(program: &Program) -> (DiGraph<(), ()>, Candidates) {
    let mut graph = DiGraph::new();
    let functions: Vec<_> = program.functions.iter().map(|_| graph.add_node(())).collect();
    let (mut values, mut signatures) = (BTreeSet::new(), FxHashMap::default());
    for (id, &caller) in functions.iter().enumerate() {
        each_expr(program, FunctionId(id), |kind| match kind {
            ExprKind::Function(value) => values.extend([*value]),
            ExprKind::Call(callee, _) => {
                graph.add_edge(caller, functions[callee.0], ());
            }
            ExprKind::CallValue(operands) if let Type::Function(signature) = &operands[0].ty => {
                let through = *signatures.entry(&**signature).or_insert_with(|| graph.add_node(()));
                graph.add_edge(caller, through, ());
            }
            _ => {}
        });
    }
    let default_value = |field: &Field| if let ExprKind::Function(id) = field.default.kind { Some(id) } else { None };
    values.extend(program.fields.iter().filter_map(default_value));
    let mut candidates = Candidates::default();
    for id in values {
        let signature = program[id].signature();
        graph.extend_with_edges(signatures.get(&signature).map(|&through| (through, functions[id.0])));
        candidates.entry(signature).or_default().push(id);
    }
    (graph, candidates)
}

pub(super) fn each_expr<'p>(program: &'p Program, id: FunctionId, mut visit: impl FnMut(&'p ExprKind)) {
    Node::walk_all(&program[id].body, &mut |node| {
        if let Node::Expr(expr) = node {
            visit(&expr.kind);
        }
    });
}
