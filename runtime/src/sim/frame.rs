//! Runs the schedule: boot, frames, and the scripts that step through them.

use ludic_compiler::ir::{self, FunctionId, Phase};

use super::Context;
use crate::fault::{Outcome, fail};
use crate::limits::{MAX_SCRIPT_FRAMES, STEP_BUDGET};

/// A run that has taken this many steps is likely to go on for longer than optimising takes.
const WORTH_OPTIMISING: i64 = 30_000_000;
/// What an empty frame counts as, towards that.
const STEPS_A_FRAME: i64 = 10_000;

impl Context {
    /// Runs the initialisers and `@OnLoad`.
    pub(super) fn boot(&mut self) -> Outcome {
        self.run_all(|ir| &ir.initialisers)?;
        self.define()
    }

    /// Runs `@OnLoad`.
    pub(super) fn define(&mut self) -> Outcome {
        self.run_all(|ir| &ir.on_load)
    }

    pub fn start(&mut self) -> Outcome {
        self.phase(Phase::Start)
    }

    pub(super) fn finish(&mut self) -> Outcome {
        self.run_all(|ir| &ir.on_quit)
    }

    pub(super) fn script(&mut self, function: FunctionId) -> Outcome {
        let machine = self.machine_mut();
        (machine.in_script, machine.world.keeps_absent_rows) = (true, true);
        self.boot()?;
        self.call(function.0, &[]).map(drop)
    }

    pub(super) fn frame(&mut self, render: bool) -> Outcome {
        self.renew_budget();
        let machine = self.machine_mut();
        machine.draws.clear();
        machine.world.input.begin_frame();
        [Phase::Input, Phase::FixedUpdate, Phase::Update].into_iter().try_for_each(|phase| self.phase(phase))?;
        self.world_mut().step_countdowns();
        self.observe("the countdowns");
        self.phase(Phase::LateUpdate)?;
        if render {
            self.phase(Phase::Render)?;
        }
        self.note_work();
        let header = self.world_mut().header_mut();
        header.frame = header.frame.wrapping_add(1);
        Ok(())
    }

    /// `tick_fixed`, from a script.
    pub fn tick(&mut self) -> Outcome {
        self.machine_mut().script_frames += 1;
        if self.machine().script_frames > MAX_SCRIPT_FRAMES {
            fail!("an `entry` or test has a budget of 10,000,000 frames, and this one ran past it");
        }
        self.frame(false)?;
        self.serve_slots()?;
        self.collect_garbage()?;
        self.renew_budget();
        Ok(())
    }

    /// `tick_render`, from a script.
    pub fn render(&mut self) -> Outcome {
        self.charge(1000)?;
        self.machine_mut().draws.clear();
        self.phase(Phase::Render)
    }

    /// Fails unless an `entry` or test is the caller.
    pub fn outside_frame(&self, builtin: &str) -> Outcome {
        if self.machine().in_system || !self.machine().in_script {
            fail!("`{builtin}` cannot be called from inside a frame, only from `entry` or a test");
        }
        Ok(())
    }

    fn note_work(&mut self) {
        let steps = self.machine().steps.saturating_add(STEP_BUDGET - self.fuel + STEPS_A_FRAME);
        self.machine_mut().steps = steps;
        if steps > WORTH_OPTIMISING {
            self.machine().program.warm_up_in_background();
        }
    }

    fn phase(&mut self, phase: Phase) -> Outcome {
        let program = self.machine().program.clone();
        for (index, item) in program.ir().schedule.iter().enumerate().filter(|(_, item)| item.phase == phase) {
            if item.needs.is_some_and(|property| self.world().count(property) == 0) {
                continue;
            }
            self.machine_mut().watch(Some(index));
            let outcome = self.system(item.function);
            self.machine_mut().watch(None);
            self.observe(&item.name);
            outcome.map_err(|mut fault| {
                fault.0.system = Some(item.name.clone());
                fault
            })?;
        }
        Ok(())
    }

    fn run_all(&mut self, list: impl Fn(&ir::Program) -> &Vec<FunctionId>) -> Outcome {
        let program = self.machine().program.clone();
        for &function in list(program.ir()) {
            self.system(function)?;
            self.observe(&program.ir()[function].name);
        }
        Ok(())
    }

    fn system(&mut self, function: FunctionId) -> Outcome {
        let crowds = self.machine().crowds.in_use();
        // A large world's columns push the walls out of the cache, and they would come back one miss at a time.
        self.world().map().prefetch_walls(self.world().slots() / 32);
        self.machine_mut().in_system = true;
        self.call(function.0, &[])?;
        let machine = self.machine_mut();
        machine.in_system = false;
        machine.crowds.release(crowds);
        self.collect_garbage().map_err(|mut fault| {
            fault.0.stack.push((function, self.machine().program.ir()[function].span));
            fault
        })
    }

    fn collect_garbage(&mut self) -> Outcome {
        let machine = self.machine_mut();
        if machine.world.wants_collection() {
            machine.world.collect(machine.roots.handles());
        }
        machine.world.check_memory(machine.roots.handles())
    }
}
