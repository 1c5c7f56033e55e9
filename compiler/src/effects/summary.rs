//! Gathers the effects of one function from its body and its callees' summaries.

use ludic_syntax::Span;

use super::infer::{Candidates, callees};
use super::{Effect, Effects, Trait, Verdict, Whose, parallel};
use crate::ir::{Expr, ExprKind, Function, FunctionId, LocalId, LoopId, Node, Op, Place, Program, Role, Stmt, Type};
use crate::with_stack;

#[derive(Default)]
pub struct Summary {
    pub effects: Effects,
    pub returns_fresh: bool,
    pub verdicts: Vec<(LoopId, Verdict, Effects)>,
}

pub struct Summariser<'p> {
    program: &'p Program,
    function: &'p Function,
    candidates: &'p Candidates,
    returns_fresh: &'p [bool],
    /// What each local holds, once it has been given a value.
    holds: Vec<Option<Whose>>,
    summary: Summary,
}

impl<'p> Summariser<'p> {
    pub fn new(program: &'p Program, id: FunctionId, candidates: &'p Candidates, returns_fresh: &'p [bool]) -> Self {
        let function = &program[id];
        let param = |local| (local < function.params).then_some(Whose::Local(LocalId(local)));
        let holds = (0..function.locals.len()).map(param).collect();
        let summary = Summary { returns_fresh: true, ..Summary::default() };
        Self { program, function, candidates, returns_fresh, holds, summary }
    }

    pub fn summarise(mut self) -> Summary {
        match &self.function.role {
            Role::Native { traits, .. } => {
                traits.iter().for_each(|&what| self.summary.effects.add(Effect::Does(what), self.function.span));
            }
            Role::Emitter(event) if self.program[*event].for_host => {
                self.summary.effects.add(Effect::Does(Trait::Prints), self.function.span);
            }
            Role::Extern { .. } => {
                self.summary.returns_fresh = false;
                self.summary.effects.add(Effect::Does(Trait::CallsHost), self.function.span);
            }
            _ => {}
        }
        while self.trace_locals() {}
        self.function.body.iter().for_each(|stmt| self.visit(Node::Stmt(stmt)));
        let params = self.function.params;
        let for_callers = |whose| match whose {
            Whose::Local(local) if local.0 < params => whose,
            _ => Whose::Anyone,
        };
        let own = std::mem::take(&mut self.summary.effects);
        self.summary.effects.merge(&own, |effect| Some(effect.map_whose(for_callers)));
        self.summary
    }

    /// One pass of working out what locals hold. True when a known one changed, so that its copies need another.
    fn trace_locals(&mut self) -> bool {
        let mut changed = false;
        Node::walk_all(&self.function.body, &mut |node| {
            let (local, whose) = match node {
                Node::Stmt(Stmt::Let(local, value) | Stmt::Assign(Place::Local(local), value, _)) => {
                    (*local, self.whose(value))
                }
                Node::Stmt(Stmt::Query(query)) => (query.entity, Whose::Local(query.entity)),
                _ => return,
            };
            let held = self.holds[local.0].get_or_insert(whose);
            if *held != whose && *held != Whose::Anyone {
                *held = Whose::Anyone;
                changed = true;
            }
        });
        changed
    }

    fn whose(&self, mut expr: &Expr) -> Whose {
        loop {
            expr = match &expr.kind {
                ExprKind::Read(Place::Local(local)) => return self.holds[local.0].unwrap_or(Whose::Anyone),
                ExprKind::Op(Op::NewList | Op::NewRecord, _) => return Whose::Fresh,
                ExprKind::Const(_) if expr.ty.is_nullable() => return Whose::Fresh,
                ExprKind::Call(callee, _) if self.returns_fresh[callee.0] && expr.ty.is_reference() => {
                    return Whose::Fresh;
                }
                ExprKind::Op(Op::View(_) | Op::Retype, operands) => &operands[0],
                // A `Dict` shares its lists with nobody, so they are as fresh as it is.
                ExprKind::Read(Place::Field { owner, .. }) if self.is_dict(&owner.ty) => owner,
                ExprKind::After(stmts, value) => match (stmts.first(), &value.kind) {
                    // The local is not traced yet, because the walk meets a parent before its children.
                    (Some(Stmt::Let(made, first)), ExprKind::Read(Place::Local(given))) if made == given => first,
                    _ => value,
                },
                _ => return Whose::Anyone,
            };
        }
    }

    fn is_dict(&self, ty: &Type) -> bool {
        let hidden = |id: &_| self.program[*id as crate::ir::FieldId].internal;
        matches!(ty, Type::Record(id) if self.program[*id].name == "Dict" && self.program[*id].fields.iter().all(hidden))
    }

    fn visit(&mut self, node: Node<'p>) {
        let apart = matches!(node, Node::Stmt(Stmt::Query(_) | Stmt::Fail(..)));
        let outer = apart.then(|| std::mem::take(&mut self.summary.effects));
        if !node.is_leaf() {
            with_stack(|| node.children(&mut |child| self.visit(child)));
        }
        match node {
            Node::Expr(expr) => self.expr(expr),
            Node::Stmt(Stmt::Assign(place, _, span)) => self.write(place, *span),
            Node::Stmt(Stmt::Return(Some(value), _)) => self.summary.returns_fresh &= self.whose(value) == Whose::Fresh,
            Node::Stmt(Stmt::Query(query)) => {
                let verdict = parallel::judge(self.program, self.function, query, &self.summary.effects);
                self.summary.verdicts.push((query.id, verdict, self.summary.effects.clone()));
            }

            Node::Stmt(_) => {}
        }
        if let Some(outer) = outer {
            let inner = std::mem::replace(&mut self.summary.effects, outer);
            // Building the message of an error is safe on any thread.
            let ignored = matches!(node, Node::Stmt(Stmt::Fail(..))).then_some(Effect::Does(Trait::Allocates));
            self.summary.effects.merge(&inner, |effect| Some(effect).filter(|_| Some(effect) != ignored));
        }
    }

    fn write(&mut self, place: &Place, span: Span) {
        let effect = match place.whole() {
            Place::Global(global) => Effect::WriteGlobal(*global),
            Place::Field { owner, field, .. } if matches!(owner.ty, Type::View(_)) => {
                Effect::Write(*field, self.whose(owner))
            }
            Place::Field { owner, .. } | Place::Element { list: owner, .. } => Effect::WriteHeap(self.whose(owner)),
            Place::Local(_) | Place::Lane(..) => return,
        };
        self.summary.effects.add(effect, span);
    }

    fn expr(&mut self, expr: &Expr) {
        let effect = match &expr.kind {
            ExprKind::Read(place) => match place.whole() {
                Place::Global(global) => Effect::ReadGlobal(*global),
                Place::Field { owner, field, .. } if matches!(owner.ty, Type::View(_)) => {
                    Effect::Read(*field, self.whose(owner))
                }
                _ => return,
            },
            ExprKind::Op(Op::Join { .. } | Op::NewList | Op::NewRecord, _) => Effect::Does(Trait::Allocates),
            ExprKind::Op(Op::Push | Op::Truncate, operands) => Effect::WriteHeap(self.whose(&operands[0])),
            ExprKind::Op(Op::CrowdAdd | Op::CrowdCarry, operands) => Effect::JoinCrowd(self.whose(&operands[1])),
            ExprKind::Op(Op::CrowdRead, _) => Effect::Does(Trait::ReadsCrowd),
            ExprKind::Call(_, args) => return self.call(expr, args),
            ExprKind::CallValue(operands) => return self.call(expr, &operands[1..]),
            _ => return,
        };
        self.summary.effects.add(effect, expr.span);
    }

    fn call(&mut self, call: &Expr, args: &[Expr]) {
        // The runtime zeroes a new row.
        if let (ExprKind::Call(callee, _), [entity, property]) = (&call.kind, args)
            && self.program[*callee].name == "Core.insert"
            && let Some(property) = property.bits()
        {
            let whose = self.whose(entity);
            let fields = &self.program.properties[property as usize].fields;
            fields.iter().for_each(|&field| self.summary.effects.add(Effect::Write(field, whose), call.span));
        }
        let args: Vec<_> = args.iter().map(|arg| self.whose(arg)).collect();
        let for_caller = |whose| match whose {
            Whose::Local(param) => args.get(param.0).copied().unwrap_or(Whose::Anyone),
            _ => whose,
        };
        for &callee in callees(&call.kind, self.candidates) {
            self.summary.effects.add_call(&self.program[callee].effects, for_caller, call.span);
        }
    }
}
