//! The errors that a host sees, and how they are worded.

use std::fmt::{self, Write};
use std::sync::Arc;

use ludic_compiler::ir::Role;
use ludic_compiler::{Diagnostic, Location, Origin, Sources, Span, render};

use crate::Program;
use crate::fault::Details;

/// Everything that is wrong with a game's source.
pub struct CompileError {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

/// What stopped a running game.
#[derive(Clone)]
pub struct RuntimeError {
    pub message: String,
    pub frame: i32,
    /// The handler, machine or system that was running.
    pub system: Option<String>,
    /// The entity that `self()` was.
    pub entity: Option<i32>,
    /// Innermost first.
    pub stack: Vec<Call>,
    sources: Arc<Sources>,
}

/// A function that was running, and where it had got to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub function: String,
    pub span: Span,
    pub location: Location,
}

/// A longer stack loses its middle.
const LONGEST_SHOWN_STACK: usize = 16;

impl CompileError {
    pub fn render(&self, color: bool) -> String {
        render(&self.diagnostics, &self.sources, color)
    }
}

impl RuntimeError {
    pub(crate) fn new(program: &Program, frame: i32, fault: Details) -> Self {
        let (ir, sources) = (program.ir(), program.0.sources.clone());
        let mut frames = fault.stack;
        frames.retain(|&(_, span)| sources.origin(span) != Origin::Prelude);
        let written = |role: &Role| !matches!(role, Role::Generated | Role::Emitter(_));
        if frames.iter().any(|&(function, _)| written(&ir[function].role)) {
            frames.retain(|&(function, _)| written(&ir[function].role));
        }
        let mut stack: Vec<Call> = Vec::new();
        for (function, span) in frames {
            // Finding a line means counting lines, which deep recursion would do a thousand times over.
            let known = stack.iter().rev().take(8).find(|call| call.span == span).map(|call| call.location.clone());
            let location = known.unwrap_or_else(|| sources.locate(span));
            stack.push(Call { function: ir[function].name.clone(), span, location });
        }
        let message = fault.message.unwrap_or_default();
        Self { message, frame, system: fault.system, entity: fault.entity, stack, sources }
    }

    /// The game's own line when there is one, and else the innermost.
    pub fn place(&self) -> Option<&Call> {
        self.stack.iter().find(|call| self.sources.origin(call.span) == Origin::Game).or(self.stack.first())
    }

    pub fn render(&self, color: bool) -> String {
        let Some(place) = self.place() else { return format!("Error: {}\n", self.message) };
        let mut diagnostic = Diagnostic::new(place.span, &self.message, self.circumstances());
        if place.span != self.stack[0].span {
            diagnostic =
                diagnostic.related(self.stack[0].span, format!("raised here, in `{}`", self.stack[0].function));
        }
        let mut text = render(&[diagnostic], &self.sources, color);
        let runs: Vec<_> = self.stack.chunk_by(Call::eq).collect();
        let hidden = LONGEST_SHOWN_STACK / 2..runs.len().saturating_sub(LONGEST_SHOWN_STACK / 2);
        for (depth, run) in runs.iter().enumerate() {
            let times = if run.len() > 1 { format!(", {} times", run.len()) } else { String::new() };
            if !hidden.contains(&depth) {
                let _ = writeln!(text, "  in {} at {}{times}", run[0].function, run[0].location);
            } else if depth == hidden.start {
                let _ = writeln!(text, "  … {} more", runs[hidden.clone()].concat().len());
            }
        }
        text
    }

    fn circumstances(&self) -> String {
        let system = self.system.as_ref().map(|name| format!(", in `{name}`")).unwrap_or_default();
        let entity = self.entity.map(|entity| format!(", for entity {entity}")).unwrap_or_default();
        format!("on frame {}{system}{entity}", self.frame)
    }
}

macro_rules! rendered_errors {
    ($($error:ty),*) => {$(
        impl fmt::Display for $error {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(self.render(false).trim_end())
            }
        }

        impl fmt::Debug for $error {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "\n{self}\n")
            }
        }

        impl std::error::Error for $error {}
    )*};
}
rendered_errors!(CompileError, RuntimeError);
