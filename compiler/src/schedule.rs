//! Orders handlers, machines and systems by phase, source order and anchors.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ludic_syntax::{Diagnostic, Span};

use crate::ir::{ItemKind, Scheduled};
use crate::with_stack;

/// An item in source order, with what its annotations ask for.
pub struct Request {
    pub item: Scheduled,
    /// The first places it; any others only constrain it.
    pub anchors: Vec<Anchor>,
    /// Of its package. An importer's item lands closer to an anchor than an imported one's.
    pub rank: usize,
    pub removed: bool,
}

#[derive(Clone, Copy)]
pub struct Anchor {
    pub after: bool,
    /// An index among the requests.
    pub target: usize,
    pub span: Span,
}

pub fn arrange(mut requests: Vec<Request>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Scheduled> {
    let mut attached = vec![Vec::new(); requests.len()];
    let mut roots = Vec::new();
    for (index, request) in requests.iter().enumerate() {
        request.anchors.first().map_or(&mut roots, |anchor| &mut attached[anchor.target]).push(index);
    }
    roots.sort_by_key(|&root| (requests[root].item.phase, requests[root].item.kind == ItemKind::System));
    let mut order = Vec::new();
    for root in roots {
        let first = order.len();
        place(root, &requests, &attached, &mut order);
        let phase = requests[root].item.phase;
        order[first..].iter().for_each(|&index| requests[index].item.phase = phase);
    }
    let placed = order.len() == requests.len();
    let order = if placed { honour_all_anchors(&requests, &order, diagnostics) } else { order };
    if order.len() < requests.len() {
        diagnostics.push(cycle(&requests, &order, placed));
    }
    let mut items: Vec<_> = requests.into_iter().map(|request| (!request.removed).then_some(request.item)).collect();
    order.into_iter().filter_map(|index| items[index].take()).collect()
}

fn place(index: usize, requests: &[Request], attached: &[Vec<usize>], order: &mut Vec<usize>) {
    let (mut after, mut before): (Vec<usize>, _) = attached[index].iter().partition(|&&i| requests[i].anchors[0].after);
    before.sort_by_key(|&other| requests[other].rank);
    after.sort_by_key(|&other| Reverse(requests[other].rank));
    before.into_iter().for_each(|other| with_stack(|| place(other, requests, attached, order)));
    order.push(index);
    after.into_iter().for_each(|other| with_stack(|| place(other, requests, attached, order)));
}

/// Each anchor as the item that must run first, the one that must follow, and the annotation.
fn constraints(requests: &[Request]) -> impl Iterator<Item = (usize, usize, Span)> {
    requests.iter().enumerate().flat_map(|(index, request)| {
        let edge =
            move |&Anchor { after, target, span }| if after { (target, index, span) } else { (index, target, span) };
        request.anchors.iter().map(edge)
    })
}

/// The order closest to `preferred` that meets every anchor. Items on a cycle are left out.
fn honour_all_anchors(requests: &[Request], preferred: &[usize], diagnostics: &mut Vec<Diagnostic>) -> Vec<usize> {
    let mut position = vec![0; requests.len()];
    preferred.iter().enumerate().for_each(|(at, &index)| position[index] = at);
    let (mut followers, mut waiting_for) = (vec![Vec::new(); requests.len()], vec![0; requests.len()]);
    for (first, second, span) in constraints(requests) {
        let (a, b) = (&requests[first].item, &requests[second].item);
        if a.phase > b.phase {
            let label = format!("`{}` runs in {}, which comes before {}", b.name, b.phase, a.phase);
            diagnostics.push(Diagnostic::new(span, format!("`{}` cannot run before `{}`", a.name, b.name), label));
        } else {
            followers[first].push(second);
            waiting_for[second] += 1;
        }
    }
    let free = preferred.iter().filter(|&&index| waiting_for[index] == 0);
    let mut ready: BinaryHeap<_> = free.map(|&index| Reverse(position[index])).collect();
    let mut order = Vec::new();
    while let Some(Reverse(at)) = ready.pop() {
        order.push(preferred[at]);
        for &follower in &followers[preferred[at]] {
            waiting_for[follower] -= 1;
            if waiting_for[follower] == 0 {
                ready.push(Reverse(position[follower]));
            }
        }
    }
    order
}

/// Walks back from an item that found no place until the walk meets itself.
fn cycle(requests: &[Request], ordered: &[usize], by_constraints: bool) -> Diagnostic {
    let mut stuck = vec![true; requests.len()];
    ordered.iter().for_each(|&index| stuck[index] = false);
    let mut depends_on: Vec<_> = requests.iter().map(|r| r.anchors.first().map(|a| (a.target, a.span))).collect();
    for (first, second, span) in constraints(requests).filter(|edge| by_constraints && stuck[edge.0]) {
        depends_on[second] = Some((first, span));
    }
    let mut walk = indexmap::IndexMap::new();
    let mut current = stuck.iter().position(|&stuck| stuck).expect("an item is stuck");
    while !walk.contains_key(&current) {
        let (next, span) = depends_on[current].expect("a stuck item waits for another");
        walk.insert(current, span);
        current = next;
    }
    let steps: Vec<_> = walk.into_iter().skip_while(|step| step.0 != current).collect();
    let names: Vec<_> = steps.iter().chain(&steps[..1]).map(|step| requests[step.0].item.name.as_str()).collect();
    let message = format!("the schedule has a cycle: {}", names.join(" -> "));
    let label = |step: usize| format!("this ties `{}` to `{}`", names[step], names[step + 1]);
    let error = Diagnostic::new(steps[0].1, message, label(0)).help("remove one of these anchors");
    (1..steps.len().min(8)).fold(error, |error, step| error.related(steps[step].1, label(step)))
}
