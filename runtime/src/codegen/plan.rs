//! What is worked out about functions before translating them: their cost in steps, and whether to inline them.

use std::sync::OnceLock;

use ludic_compiler::effects::Trait;
use ludic_compiler::ir::{self, Expr, ExprKind, FunctionId, Node, Op, Place, Role, Stmt};
use ludic_compiler::{Origin, Sources, with_stack};
use rustc_hash::FxHashMap;

/// Code that costs more steps than this pays when it is entered. Anything lighter is paid for by what surrounds it.
pub const HEAVY: i64 = 500;
/// The steps of going round a loop once, apart from its body.
pub const TURN: i64 = 3;

pub struct Plan {
    pub optimise: bool,
    /// Whether the program searches by position, so that writes to `Position` must be marked.
    pub searches: bool,
    /// The functions that are used as values, by signature.
    pub values: FxHashMap<ir::Signature, Vec<usize>>,
    call_sites: Vec<u32>,
    profiles: Vec<OnceLock<Profile>>,
}

pub struct Profile {
    /// In steps, without its loops and heavy parts.
    pub weight: i64,
    /// In nodes, with the callees that are always inlined.
    pub size: usize,
    pub returns: usize,
    /// For each local, whether anything assigns it.
    pub assigned: Vec<bool>,
}

/// Running code is never replaced, so a loop or recursion of the game's own could be slow for long as a draft.
pub fn starts_as_draft(function: &ir::Function, sources: &Sources) -> bool {
    let mut repeats = function.recursive;
    if function.role == Role::Written && sources.origin(function.span) != Origin::Package {
        let is_loop = |node| matches!(node, Node::Stmt(Stmt::While(..) | Stmt::Range { .. } | Stmt::Query(_)));
        Node::walk_all(&function.body, &mut |node| repeats |= is_loop(node));
        return !repeats;
    }
    true
}

/// A function of up to this many nodes takes no more code than a call to it.
const TINY: usize = 12;
const SMALL: usize = 60;
const WORTH_IT_IN_A_LOOP: usize = 320;
const WORTH_IT_FOR_ONE_CALLER: usize = 1500;

impl Plan {
    pub fn of(program: &ir::Program, optimise: bool) -> Self {
        let mut call_sites = vec![0; program.functions.len()];
        let mut values = FxHashMap::<_, Vec<_>>::default();
        let mut note = |node| match node {
            Node::Expr(ir::Expr { kind: ExprKind::Call(callee, _), .. }) => call_sites[callee.0] += 1,
            Node::Expr(ir::Expr { kind: ExprKind::Function(id), .. }) => {
                values.entry(program[*id].signature()).or_default().push(id.0);
            }
            _ => {}
        };
        program.functions.iter().for_each(|function| Node::walk_all(&function.body, &mut note));
        let scripts = program.tests.iter().map(|test| test.function).chain(program.entry);
        let roots = program.schedule.iter().map(|item| item.function).chain(scripts);
        let roots =
            roots.chain([&program.initialisers, &program.on_load, &program.on_quit].into_iter().flatten().copied());
        let for_hosts =
            program.functions.iter().filter(|function| matches!(function.role, Role::Generated | Role::Emitter(_)));
        let searches =
            roots.map(|id| &program[id]).chain(for_hosts).any(|function| function.effects.does(Trait::ReadsPositions));
        let profiles = program.functions.iter().map(|_| OnceLock::new()).collect();
        Self { optimise, searches, values, call_sites, profiles }
    }

    pub fn profile(&self, program: &ir::Program, id: FunctionId) -> &Profile {
        self.profiles[id.0].get_or_init(|| {
            let function = &program[id];
            let (mut returns, mut assigned) = (0, vec![false; function.locals.len()]);
            Node::walk_all(&function.body, &mut |node| match node {
                Node::Stmt(Stmt::Return(..)) => returns += 1,
                Node::Stmt(Stmt::Assign(place, ..)) if let Place::Local(local) = place.whole() => {
                    assigned[local.0] = true
                }
                _ => {}
            });
            let size = function.body.iter().map(|stmt| self.size(program, Node::Stmt(stmt))).sum();
            Profile { weight: self.weight(program, &function.body), size, returns, assigned }
        })
    }

    /// `hot` is whether the call is in a loop, and `room` how many more nodes the caller may take in.
    pub fn should_inline(&self, program: &ir::Program, id: FunctionId, hot: bool, room: usize) -> bool {
        let function = &program[id];
        if !self.optimise || function.effects.does(Trait::Steps) || matches!(function.role, Role::Extern { .. }) {
            return false;
        }
        let most = match (hot, self.call_sites[id.0]) {
            (true, 1) => WORTH_IT_FOR_ONE_CALLER,
            (true, _) if !function.effects.restructures() => WORTH_IT_IN_A_LOOP,
            _ => SMALL,
        };
        self.profile(program, id).size <= most.min(room).max(TINY)
    }

    /// Whether a function pays for its own steps.
    pub fn pays_on_entry(&self, program: &ir::Program, id: FunctionId) -> bool {
        program[id].recursive || self.profile(program, id).weight > HEAVY
    }

    /// What a function that [pays on entry](Self::pays_on_entry) pays.
    pub fn entry_weight(&self, program: &ir::Program, id: FunctionId) -> i64 {
        self.profile(program, id).weight + 4
    }

    /// The steps of one turn of a loop that tests `conditions` and runs `body`.
    pub fn turn_weight(&self, program: &ir::Program, conditions: &[&Expr], body: &[Stmt]) -> i64 {
        let tests = conditions.iter().map(|condition| self.node_weight(program, Node::Expr(condition)));
        TURN + self.weight(program, body) + tests.sum::<i64>()
    }

    /// The steps of the dearest way through `stmts`. It does not depend on how they are compiled.
    pub fn weight(&self, program: &ir::Program, stmts: &[Stmt]) -> i64 {
        stmts.iter().map(|stmt| self.node_weight(program, Node::Stmt(stmt))).sum()
    }

    pub fn node_weight(&self, program: &ir::Program, node: Node) -> i64 {
        let of = |expr| self.node_weight(program, Node::Expr(expr));
        let light = |stmts| Some(self.weight(program, stmts)).filter(|&weight| weight <= HEAVY).unwrap_or(0);
        let own = match node {
            Node::Stmt(Stmt::If(branches, otherwise)) => {
                let dearest = branches.iter().map(|branch| light(&branch.1)).fold(light(otherwise), i64::max);
                return 1 + dearest + branches.iter().map(|branch| of(&branch.0)).sum::<i64>();
            }
            Node::Stmt(Stmt::Switch { value, arms, otherwise }) => {
                return 4 + of(value) + arms.iter().map(|arm| light(&arm.1)).fold(light(otherwise), i64::max);
            }
            Node::Stmt(Stmt::Range { from, to, .. }) => return 1 + of(from) + of(to),
            Node::Stmt(Stmt::While(..) | Stmt::Query(_) | Stmt::Fail(..)) => return 1,
            Node::Stmt(_) => 1,
            Node::Expr(expr) => match expr.kind {
                ExprKind::Call(id, _) if matches!(program[id].role, Role::Native { .. }) => 20,
                ExprKind::Call(id, _) if self.pays_on_entry(program, id) => 4,
                ExprKind::Call(id, _) => self.profile(program, id).weight,
                ExprKind::CallValue(_) => HEAVY / 4,
                ExprKind::Op(Op::Join { .. } | Op::NewList | Op::NewRecord, _) => 40,
                ExprKind::Op(Op::Root | Op::Binary(ir::BinaryOp::Div | ir::BinaryOp::Rem), _) => 10,
                _ => 1,
            },
        };
        let mut total = own;
        with_stack(|| node.children(&mut |child| total += self.node_weight(program, child)));
        total
    }

    fn size(&self, program: &ir::Program, node: Node) -> usize {
        let mut total = match node {
            Node::Stmt(Stmt::Fail(..)) => return 6,
            Node::Stmt(Stmt::Query(_)) => 40,
            Node::Expr(expr) => match expr.kind {
                ExprKind::Const(_) | ExprKind::Read(Place::Local(_)) | ExprKind::Op(Op::Retype | Op::Lane(_), _) => 0,
                ExprKind::Call(id, _) if program[id].recursive || matches!(program[id].role, Role::Native { .. }) => 5,
                ExprKind::Call(id, _) => {
                    Some(self.profile(program, id).size).filter(|&size| size <= SMALL).unwrap_or(5)
                }
                _ => 1,
            },
            Node::Stmt(_) => 1,
        };
        with_stack(|| node.children(&mut |child| total += self.size(program, child)));
        total
    }
}
