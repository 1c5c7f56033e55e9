//! Saving, loading and hot reload. Each either happens whole or leaves the `Sim` as it was.

use std::mem::{replace, swap};

use ludic_compiler::ir::{self, Expr, ExprKind, Place, Stmt};

use super::{Context, HostAction, Sim};
use crate::container::FormatError;
use crate::fault::{Fault, Outcome, fail};
use crate::image::{Blank, Image, Loss, Rebuilt};
use crate::{Program, RuntimeError, Snapshot};

/// What to do about the parts of a save that have no place in the program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Drops {
    Refuse,
    Allow,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("the program has changed, and loading would lose:{}", bulleted(.0))]
    Losses(Vec<Loss>),
    /// A default, an initialiser or an `@OnLoad` handler failed.
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}

impl Sim {
    /// The whole world, described by names.
    pub fn image(&self) -> Image {
        self.context.image()
    }

    /// The bytes of a save file. After a runtime error it gives that error.
    pub fn save(&self) -> Result<Vec<u8>, RuntimeError> {
        self.failure.clone().map_or_else(|| Ok(self.image().to_save()), Err)
    }

    /// Replaces the world with a saved one, and gives what was dropped. A new `Sim` needs no `start` after it.
    ///
    /// If other source made the save, new fields and globals get their first values, and `@OnLoad` runs again.
    pub fn load(&mut self, save: &[u8], drops: Drops) -> Result<Vec<Loss>, LoadError> {
        let image = Image::from_save(save)?;
        let rebuilt = self.rebuild(&image, &self.program().clone())?;
        if drops == Drops::Refuse && !rebuilt.losses.is_empty() {
            return Err(LoadError::Losses(rebuilt.losses));
        }
        let before = self.snapshot();
        let action = || HostAction::Load { save: save.to_vec().into() };
        self.attempt(action, |context| context.adopt(&image, &rebuilt))
            .inspect_err(|_| self.context.put_back(&before))?;
        self.context.machine_mut().has_quit = false;
        Ok(rebuilt.losses)
    }

    /// Carries the world over to changed source, runs `@OnLoad` again, and gives what was dropped. The host's own
    /// components stay. Snapshots and [`crate::Field`]s of the old program do not fit the new one.
    pub fn reload(&mut self, program: &Program) -> Result<Vec<Loss>, LoadError> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let Rebuilt { mut world, losses, blanks } = self.rebuild(&self.image(), program)?;
        let (mut other, mut untouched) = (program.clone(), Snapshot::default());
        world.save(&mut untouched);
        self.context.swap_world(&mut other, &mut world);
        let action = || HostAction::Reload { source: program.source().clone() };
        if let Err(error) = self.attempt(action, |context| context.fill(&blanks).and_then(|()| context.define())) {
            self.context.put_back(&untouched);
            self.context.swap_world(&mut other, &mut world);
            return Err(error.into());
        }
        Ok(losses)
    }

    fn rebuild(&self, image: &Image, program: &Program) -> Result<Rebuilt, RuntimeError> {
        let simd = self.context.machine().simd;
        image.rebuild(program, simd).map_err(|fault| RuntimeError::new(program, image.frame, *fault.0))
    }

    /// Runs `work` even after an error. If it fails, the journal and the error state are as they were.
    fn attempt(
        &mut self,
        action: impl FnOnce() -> HostAction,
        work: impl FnOnce(&mut Context) -> Outcome,
    ) -> Result<(), RuntimeError> {
        let (failure, machine) = (self.failure.take(), self.context.machine_mut());
        let noted = machine.journal.log.as_ref().map_or(0, |log| log.pending.len());
        machine.journal.note(action);
        let outcome = self.run(work);
        let machine = self.context.machine_mut();
        machine.slots.requests.clear();
        if outcome.is_err() {
            machine.journal.log.iter_mut().for_each(|log| log.pending.truncate(noted));
            self.failure = failure;
        }
        outcome
    }
}

impl Context {
    pub(super) fn image(&self) -> Image {
        let machine = self.machine();
        Image { source: machine.program.fingerprint(), screen: machine.screen_size, ..machine.world.image() }
    }

    /// Makes the rebuilt world the running one. Going through a snapshot keeps the host's components and the lists
    /// that an `entry` holds.
    pub(super) fn adopt(&mut self, image: &Image, rebuilt: &Rebuilt) -> Outcome {
        let (machine, mut snapshot) = (self.machine_mut(), Snapshot::default());
        rebuilt.world.save(&mut snapshot);
        machine.world.restore(&snapshot, machine.roots.handles())?;
        machine.screen_size = image.screen;
        self.fill(&rebuilt.blanks)?;
        if image.source == self.machine().program.fingerprint() { Ok(()) } else { self.define() }
    }

    fn put_back(&mut self, snapshot: &Snapshot) {
        self.world_mut().restore(snapshot, std::iter::empty()).expect("the snapshot is of this world");
    }

    /// The two worlds must have the same entities, since they hand one allocator between them.
    fn swap_world(&mut self, program: &mut Program, world: &mut crate::world::World) {
        let machine = self.machine_mut();
        swap(&mut machine.program, program);
        swap(&mut machine.world, world);
        machine.world.trade_allocators(world);
        machine.workers.forget_forks();
        self.base = self.world().memory.start();
    }

    /// Constants go first, then initialisers in source order, then the defaults that run code and may read either.
    /// Nothing is collected meanwhile, so the records' handles hold.
    fn fill(&mut self, blanks: &[Blank]) -> Outcome {
        let program = self.machine().program.clone();
        let ir = program.ir();
        let mut new_globals = vec![false; ir.globals.len()];
        let mut fields = Vec::new();
        for &blank in blanks {
            match blank {
                Blank::Global(id) => new_globals[id.0] = true,
                Blank::InRow(id, _) | Blank::InRecord(id, _) => fields.push((blank, &ir[id].default)),
            }
        }
        let globals = ir.initialisers.iter().flat_map(|&id| &ir[id].body).filter_map(|stmt| match stmt {
            Stmt::Assign(Place::Global(id), value, _) if new_globals[id.0] => Some((Blank::Global(*id), value)),
            _ => None,
        });
        let (constants, calls): (Vec<_>, Vec<_>) = fields.into_iter().partition(|(_, value)| value.is_constant());
        let outside = replace(&mut self.machine_mut().in_system, true);
        for (blank, value) in constants.into_iter().chain(globals).chain(calls) {
            self.fill_one(ir, blank, value)?;
        }
        self.machine_mut().in_system = outside;
        Ok(())
    }

    fn fill_one(&mut self, ir: &ir::Program, blank: Blank, value: &Expr) -> Outcome {
        let (element, count) = match blank {
            Blank::Global(id) => ir[id].ty.elements(),
            Blank::InRow(id, _) | Blank::InRecord(id, _) => ir[id].ty.elements(),
        };
        for index in 0..count {
            let (word, world, size) = (self.evaluate(value)?, self.world_mut(), element.size());
            let place = match blank {
                Blank::Global(id) => world.memory.slice_mut(world.shape.layout.globals[id.0], count * size),
                Blank::InRow(id, slot) => world.row_mut(id, slot),
                Blank::InRecord(id, at) => &mut world.heap.record_mut(at)[world.shape.layout.fields[id.0].in_record..],
            };
            place[index * size..][..size].copy_from_slice(&word.to_le_bytes()[..size]);
        }
        Ok(())
    }

    /// The value of a default or an initialiser.
    pub(super) fn evaluate(&mut self, value: &Expr) -> Outcome<u64> {
        match &value.kind {
            ExprKind::Const(bits) => Ok(*bits as u64),
            ExprKind::Text(id) => Ok(self.world().shape.layout.texts[id.0].into()),
            ExprKind::Function(id) => Ok(id.0 as u64 + 1),
            ExprKind::Call(id, args) if args.is_empty() => self.call(id.0, &[]),
            _ => unreachable!("the compiler makes each a constant or a call without arguments"),
        }
    }

    /// Loads a save for the game's own `load(slot)`.
    pub(super) fn read_save(&self, save: &[u8], drops: Drops) -> Outcome<(Image, Rebuilt)> {
        let image = Image::from_save(save).map_err(|error| Fault::from(error.to_string()))?;
        let rebuilt = image.rebuild(&self.machine().program, self.machine().simd)?;
        if drops == Drops::Refuse && !rebuilt.losses.is_empty() {
            fail!("{}", LoadError::Losses(rebuilt.losses));
        }
        Ok((image, rebuilt))
    }
}

fn bulleted(losses: &[Loss]) -> String {
    losses.iter().flat_map(|loss| ["\n  - ".to_owned(), loss.to_string()]).collect()
}
