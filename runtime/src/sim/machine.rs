//! A world, and everything around it that is not world state.

use crate::builtins::Crowds;
use crate::fault::Outcome;
use crate::world::World;
use crate::{Draw, Options, Program};

use super::Observer;
use super::host::{Event, Externs, Rollback};
use super::journal::Journal;
use super::parallel::Workers;
use super::roots::Roots;
use super::slots::SlotQueue;
use super::tracing::Tracer;

pub struct Machine {
    pub program: Program,
    pub world: World,
    pub workers: Workers,
    pub crowds: Crowds,
    pub navigator: ludic_nav::Navigator,
    pub roots: Roots,
    pub draws: Vec<Draw>,
    pub screen_size: Option<[i32; 2]>,
    pub output: Vec<Output>,
    pub sink: Option<Box<dyn FnMut(Output) + Send>>,
    pub watcher: Option<Box<dyn FnMut(Option<usize>) + Send>>,
    pub observer: Option<Observer>,
    pub externs: Externs,
    pub rollback: Rollback,
    pub journal: Journal,
    pub slots: SlotQueue,
    pub simd: crate::SimdLevel,
    pub has_quit: bool,
    /// Whether an `entry` or test is running.
    pub in_script: bool,
    /// Whether the runtime has called script code, which may then not step.
    pub in_system: bool,
    pub script_frames: u32,
    /// The steps that frames have taken so far.
    pub steps: i64,
    pub tracer: Tracer,
}

/// Something that a game hands to its host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Output {
    Print {
        frame: i32,
        text: String,
    },
    Event(Event),
    /// The game called `save(slot)`.
    Save {
        frame: i32,
        slot: String,
    },
    /// The game called `load(slot)`.
    Load {
        frame: i32,
        slot: String,
    },
}

impl Machine {
    pub fn new(program: Program, options: &Options) -> Outcome<Self> {
        Ok(Self {
            world: World::new(program.0.shape.clone(), options.seed, options.simd)?,
            program,
            workers: Workers::new(options.threads),
            crowds: Crowds::new(options.simd),
            navigator: ludic_nav::Navigator::default(),
            roots: Roots::default(),
            externs: Externs::default(),
            rollback: Rollback::default(),
            draws: Vec::new(),
            screen_size: None,
            output: Vec::new(),
            sink: None,
            watcher: None,
            observer: None,
            journal: Journal::default(),
            slots: SlotQueue::default(),
            simd: options.simd,
            has_quit: false,
            in_script: false,
            in_system: false,
            script_frames: 0,
            steps: 0,
            tracer: Tracer::default(),
        })
    }

    pub fn send(&mut self, output: Output) {
        if self.tracer.is_explaining {
            return;
        }
        match &mut self.sink {
            Some(sink) => sink(output),
            None => self.output.push(output),
        }
    }

    pub fn watch(&mut self, item: Option<usize>) {
        self.tracer.system = item;
        if let Some(watcher) = &mut self.watcher {
            watcher(item);
        }
    }
}

impl Output {
    pub fn frame(&self) -> i32 {
        match self {
            Output::Print { frame, .. } | Output::Save { frame, .. } | Output::Load { frame, .. } => *frame,
            Output::Event(event) => event.frame,
        }
    }
}
