//! Where locals live. In a function that can step, references live where the collector can find and move them.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_frontend::Variable;
use ludic_compiler::effects::Trait;
use ludic_compiler::ir::{Expr, Function, LocalId, Node, Type};
use smallvec::SmallVec;

use super::memory::{Address, Area};
use super::translator::{Translator, Val, lanes, machine_type};
use crate::sim::{Context, SNAPSHOT_ROOT};

#[derive(Clone, Default)]
pub enum Local {
    #[default]
    Unset,
    /// Never assigned, so what is known about the value is known about the local.
    Value(Val),
    Variables(SmallVec<[Variable; 2]>),
    Root(Address),
}

pub struct Roots {
    address: Value,
    used: usize,
}

impl<'t> Translator<'t> {
    /// Gives a local its first value.
    pub fn bind(&mut self, local: LocalId, value: Val) {
        let frame = self.frame();
        let (function, assigned) = (frame.function, frame.profile.assigned[local.0]);
        let ty = &function.locals[local.0].ty;
        if function.entity == Some(local) {
            self.blame(value[0]);
        }
        let home = match self.new_root(ty) {
            Some(root) => Local::Root(root),
            None if assigned => {
                Local::Variables((0..lanes(ty)).map(|_| self.b.declare_var(machine_type(ty))).collect())
            }
            None => return self.frame_mut().locals[local.0] = Local::Value(value),
        };
        self.frame_mut().locals[local.0] = home;
        self.write_local(local, 0, &value);
    }

    pub fn read_local(&mut self, local: LocalId) -> Val {
        let ty = &self.frame().function.locals[local.0].ty;
        match self.frame().locals[local.0].clone() {
            Local::Value(value) => value,
            Local::Variables(variables) => variables.into_iter().map(|variable| self.b.use_var(variable)).collect(),
            Local::Root(root) => self.load_value(ty, root),
            Local::Unset => self.literal(ty, 0),
        }
    }

    /// Writes lanes from `first_lane` on.
    pub fn write_local(&mut self, local: LocalId, first_lane: usize, value: &[Value]) {
        match self.frame().locals[local.0].clone() {
            Local::Variables(variables) => {
                variables[first_lane..].iter().zip(value).for_each(|(&variable, &lane)| self.b.def_var(variable, lane));
            }
            Local::Root(root) => self.store_value(root, value),
            Local::Value(_) | Local::Unset => unreachable!("an assigned local is bound to a variable first"),
        }
    }

    /// Evaluates operands in order. An earlier one stays valid even when a later one steps the world.
    pub fn operands(&mut self, exprs: impl IntoIterator<Item = &'t Expr>) -> Vec<Val> {
        let mut exprs = exprs.into_iter().peekable();
        let (mut values, mut parked) = (Vec::new(), Vec::new());
        while let Some(expr) = exprs.next() {
            let value = self.expr(expr);
            if let Some(root) = exprs.peek().and_then(|_| self.new_root(&expr.ty)) {
                self.store_value(root, &value);
                parked.push((values.len(), root));
            }
            values.push(value);
        }
        parked.into_iter().for_each(|(index, root)| values[index][0] = self.load(I32, root));
        values
    }

    pub fn enter_roots(&mut self, function: &Function) {
        if !function.effects.does(Trait::Steps) {
            return;
        }
        let mut count = function.locals.iter().filter(|local| needs_root(&local.ty)).count();
        Node::walk_all(&function.body, &mut |node| {
            count += usize::from(matches!(node, Node::Expr(expr) if needs_root(&expr.ty)))
        });
        let count = self.int(I64, count as i64);
        self.roots = Some(Roots { address: self.call_rust(enter_roots as *const (), &[count]), used: 0 });
    }

    pub fn leave_roots(&mut self) {
        if self.roots.is_some() {
            self.call_rust(leave_roots as *const (), &[]);
        }
    }

    /// A function that can step is never inlined, so only the outermost frame needs roots.
    fn new_root(&mut self, ty: &Type) -> Option<Address> {
        let roots = self.roots.as_mut().filter(|_| self.frames.len() == 1 && needs_root(ty))?;
        let root = Address { pointer: roots.address, offset: 8 * roots.used as i64, area: Area::Other };
        roots.used += 1;
        if *ty == Type::Snapshot {
            let tag = self.int(I32, SNAPSHOT_ROOT.into());
            self.store(root.plus(4), tag);
        }
        Some(root)
    }
}

fn needs_root(ty: &Type) -> bool {
    ty.is_reference() || *ty == Type::Snapshot
}

extern "C" fn enter_roots(context: &mut Context, count: usize) -> *mut [u32; 2] {
    context.machine_mut().roots.enter(count)
}

extern "C" fn leave_roots(context: &mut Context) -> u64 {
    context.machine_mut().roots.leave();
    0
}
