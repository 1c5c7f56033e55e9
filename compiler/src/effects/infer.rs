//! Runs the per-function summary over the call graph, callees first, until cycles settle.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::summary::Summariser;
use crate::ir::{ExprKind, FunctionId, Node, Program, Signature, Type};

/// The functions that a call through a value of each signature can reach.
pub(super) type Candidates = FxHashMap<Signature, Vec<FunctionId>>;

pub(crate) fn infer(program: &mut Program) {
    let candidates = candidates(program);
    let graph = call_graph(program, &candidates);
    let mut returns_fresh = vec![false; program.functions.len()];
    for mut group in kosaraju_scc(&graph) {
        let recursive = group.len() > 1 || graph.contains_edge(group[0], group[0]);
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

pub(super) fn candidates(program: &Program) -> Candidates {
    let mut values = std::collections::BTreeSet::new();
    let mut note = |kind: &ExprKind| {
        if let ExprKind::Function(id) = kind {
            values.insert(*id);
        }
    };
    (0..program.functions.len()).for_each(|id| each_expr(program, FunctionId(id), &mut note));
    program.fields.iter().for_each(|field| note(&field.default.kind));
    let mut candidates = Candidates::default();
    for id in values {
        candidates.entry(program[id].signature()).or_default().push(id);
    }
    candidates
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

fn call_graph(program: &Program, candidates: &Candidates) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    for _ in &program.functions {
        graph.add_node(());
    }
    for caller in 0..program.functions.len() {
        each_expr(program, FunctionId(caller), |kind| {
            for callee in callees(kind, candidates) {
                graph.add_edge(NodeIndex::new(caller), NodeIndex::new(callee.0), ());
            }
        });
    }
    graph
}

pub(super) fn each_expr<'p>(program: &'p Program, id: FunctionId, mut visit: impl FnMut(&'p ExprKind)) {
    Node::walk_all(&program[id].body, &mut |node| {
        if let Node::Expr(expr) = node {
            visit(&expr.kind);
        }
    });
}
