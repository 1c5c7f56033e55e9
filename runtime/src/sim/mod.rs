//! One running game: the host's side of it.

mod context;
mod frame;
mod host;
mod journal;
mod machine;
mod parallel;
mod recording;
mod roots;
mod saves;
mod slots;
mod tracing;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ludic_kernels::spatial::SimdLevel;

pub(crate) use context::{Context, OVER_BUDGET};
pub use host::{Event, Externs};
pub(crate) use host::{SavedComponents, call_host, hand_over};
pub(crate) use journal::Mark;
pub use journal::{Ending, Entry, HostAction, Part, Run, Step, Value};
pub(crate) use machine::Machine;
pub use machine::Output;
pub(crate) use parallel::{CHUNK, LARGE_WORLD, run_loop};
pub use recording::{ActionError, Observer};
pub(crate) use roots::SNAPSHOT_ROOT;
pub use saves::{Drops, LoadError};
pub use slots::{MemorySlots, Slots};
pub(crate) use tracing::OpenEvent;

use crate::fault::{Fault, Outcome};
use crate::limits::STACK_BYTES;
use crate::world::region::Region;
use crate::{Draw, Program, RuntimeError, Snapshot};

/// A world, and the program that runs on it.
pub struct Sim {
    context: Context,
    /// Generated code runs here, so that deep recursion does not depend on the host's own stack.
    stack: Region,
    /// After an error the world is half-way through a frame, and only a restore mends it.
    failure: Option<RuntimeError>,
}

/// None of these but the seed can change a result.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub seed: u64,
    /// 0 is one for each core.
    pub threads: usize,
    pub simd: SimdLevel,
}

impl Sim {
    /// A new world. Every `extern` function needs a body to stand in.
    pub fn new(program: &Program, options: Options) -> Result<Self, RuntimeError> {
        Self::with_externs(program, options, Externs::default())
    }

    /// A new world, with the host's `extern` functions.
    pub fn with_externs(program: &Program, options: Options, externs: Externs) -> Result<Self, RuntimeError> {
        let build = || -> Outcome<Self> {
            externs.check(program.ir())?;
            let context = Context::owning(Machine { externs, ..Machine::new(program.clone(), &options)? });
            Ok(Self { context, stack: Region::reserve(STACK_BYTES)?, failure: None })
        };
        build().map_err(|fault| RuntimeError::new(program, 0, *fault.0))
    }

    /// Boots for the frame loop: initialisers, `@OnLoad` and phase `Start`.
    pub fn start(&mut self) -> Result<(), RuntimeError> {
        self.advance(Run::Start)
    }

    /// Runs one frame, from `Input` to `Render`.
    pub fn step(&mut self) -> Result<(), RuntimeError> {
        self.advance(Run::Frame)
    }

    /// Runs the `@OnQuit` handlers.
    pub fn finish(&mut self) -> Result<(), RuntimeError> {
        self.run(Context::finish).and_then(|()| self.run(Context::serve_slots))
    }

    /// Boots a new `Sim` and runs the program's `entry`, if it has one.
    pub fn run_entry(&mut self) -> Result<(), RuntimeError> {
        self.advance(Run::Entry)
    }

    /// Boots a new `Sim` and runs one of the program's tests.
    pub fn run_test(&mut self, index: usize) -> Result<(), RuntimeError> {
        let test = self.program().ir().tests[index].function;
        self.run(|context| context.script(test)).and_then(|()| self.run(Context::serve_slots))
    }

    pub fn program(&self) -> &Program {
        &self.context.machine().program
    }

    /// What the frames so far have taken from their step budgets. It is the same on every machine.
    pub fn steps(&self) -> i64 {
        self.context.machine().steps
    }

    pub fn has_quit(&self) -> bool {
        self.context.machine().has_quit
    }

    /// The number of the frame that runs next, from 0.
    pub fn frame(&self) -> i32 {
        self.context.world().header().frame
    }

    pub fn seed(&self) -> u64 {
        self.context.world().seed
    }

    /// A hash of the whole world, the same on every machine.
    pub fn checksum(&mut self) -> i64 {
        self.context.world().checksum()
    }

    /// What the game has printed or asked for since the last call.
    pub fn take_output(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.context.machine_mut().output)
    }

    /// Hands each output to `sink` as it happens, instead of collecting it.
    pub fn stream_output(&mut self, sink: impl FnMut(Output) + Send + 'static) {
        self.context.machine_mut().sink = Some(Box::new(sink));
    }

    /// Calls `watcher` with an item's index in the schedule before it runs, and with `None` after.
    pub fn watch_systems(&mut self, watcher: impl FnMut(Option<usize>) + Send + 'static) {
        self.context.machine_mut().watcher = Some(Box::new(watcher));
    }

    pub fn set_key(&mut self, player: usize, key: i32, down: bool) {
        let (machine, player) = (self.context.machine_mut(), player as i32);
        if machine.world.input.is_held(player, key) != down {
            machine.journal.note(|| HostAction::Key { player, key, down });
            machine.world.input.set_key(player, key, down);
        }
    }

    /// In world pixels.
    pub fn set_pointer(&mut self, player: usize, x: i32, y: i32) {
        let (machine, player) = (self.context.machine_mut(), player as i32);
        if machine.world.input.pointer(player) != [x, y] {
            machine.journal.note(|| HostAction::Pointer { player, x, y });
            machine.world.input.set_pointer(player, [x, y]);
        }
    }

    /// What the last frame drew.
    pub fn draw_list(&self) -> &[Draw] {
        &self.context.machine().draws
    }

    /// What the game last gave to `Screen.size`.
    pub fn screen_size(&self) -> Option<[i32; 2]> {
        self.context.machine().screen_size
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// Like [`Self::snapshot`], but it reuses the memory of an old one.
    pub fn snapshot_into(&mut self, into: &mut Snapshot) {
        self.context.world().save(into);
        self.context.machine().rollback.save(&self.context.world().entities, &mut into.components);
        // A restore forgets an error or a `quit()`, which the journal's steps would not.
        let plain = self.failure.is_none() && !self.has_quit();
        into.mark = self.context.machine().journal.log.as_ref().filter(|_| plain).map(journal::Log::mark);
    }

    /// Goes back, or forward, to a snapshot.
    ///
    /// # Panics
    /// If the snapshot was taken from another program.
    pub fn restore(&mut self, from: &Snapshot) {
        let machine = self.context.machine_mut();
        machine.world.restore(from, std::iter::empty()).expect("the snapshot must be of this program");
        machine.rollback.restore(&mut machine.world.entities, &from.components);
        machine.output.retain(|output| output.frame() < from.frame());
        (machine.has_quit, self.failure) = (false, None);
        self.rewind_journal(from);
    }

    /// Runs script code on the sim's own stack.
    fn run<T: Default>(&mut self, work: impl FnOnce(&mut Context) -> Outcome<T>) -> Result<T, RuntimeError> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        self.context.reset();
        self.context.machine_mut().journal.has_begun = true;
        let guarded = || catch_unwind(AssertUnwindSafe(|| work(&mut self.context)));
        // SAFETY: the stack is page-aligned and nothing else uses it, and no panic unwinds out of `guarded`.
        let outcome = unsafe { psm::on_stack(self.stack.start(), STACK_BYTES, guarded) };
        match outcome.unwrap_or_else(|panic| resume_unwind(panic)) {
            Ok(value) => Ok(value),
            Err(Fault(quit)) if quit.message.is_none() => Ok(T::default()),
            Err(Fault(details)) => {
                let error = RuntimeError::new(self.program(), self.frame(), *details);
                Err(self.failure.insert(error).clone())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Options, Program, Settings, Sim};

    #[test]
    fn inlining_changes_no_count_of_steps() {
        let source = "
            event Rang { depth: int }
            function ways(n: int) -> int {
              if n < 2 { return len(`{n}` + \"1\") }
              return ways(n - 1) + ways(n - 2)
            }
            @On(Rang) handler Echo { if depth < ways(3) { emit Rang(depth: depth + 1) } }
            handler Work {
              var n = 0
              while ways(n) < 500 { n += 1 }
              emit Rang(depth: 0)
            }";
        let [plain, optimised] = [false, true].map(|optimise| {
            let program =
                Program::from_source_with("game.ludic", source, &Settings { optimise, ..Settings::default() });
            let mut sim = Sim::new(&program.unwrap(), Options::default()).unwrap();
            sim.program().warm_up();
            sim.step().unwrap();
            assert_eq!((sim.context.call_depth, sim.context.event_depth), (0, 0));
            sim.steps()
        });
        assert_eq!(plain, optimised);
        assert!(plain > 100_000, "{plain}");
    }
}
