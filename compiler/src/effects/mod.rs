//! Infers what each function reads, writes and does, through calls and listeners.
//!
//! The answers decide which query loops run on threads, and what `Render` may call.

mod infer;
mod parallel;
mod rules;
mod set;
mod summary;

use ludic_syntax::Span;

pub(crate) use infer::infer;
pub use infer::reachable;
pub(crate) use rules::enforce;
pub use set::Effects;

use crate::ir::{FieldId, GlobalId, LocalId, Program};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    Read(FieldId, Whose),
    Write(FieldId, Whose),
    ReadGlobal(GlobalId),
    WriteGlobal(GlobalId),
    /// Changes a list or record.
    WriteHeap(Whose),
    JoinCrowd(Whose),
    Does(Trait),
}

/// Which entity or heap object an access goes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Whose {
    /// Whatever this parameter or query loop holds.
    Local(LocalId),
    /// An object that the function made itself.
    Fresh,
    Anyone,
}

macro_rules! traits {
    ($($name:ident: $phrase:literal, changes_world: $changes:literal, parallel: $parallel:literal;)*) => {
        /// What a builtin does besides computing its result.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Trait {
            $(#[doc = $phrase] $name),*
        }

        impl Trait {
            pub(crate) fn named(name: &str) -> Option<Self> {
                [$(Self::$name),*].into_iter().find(|known| format!("{known:?}") == name)
            }

            fn facts(self) -> (&'static str, bool, bool) {
                match self {
                    $(Self::$name => ($phrase, $changes, $parallel)),*
                }
            }
        }
    };
}

traits! {
    Restructures: "spawns, despawns, attaches, detaches, enables or disables", changes_world: true, parallel: false;
    Allocates: "makes a string, list or record", changes_world: false, parallel: false;
    Prints: "prints", changes_world: false, parallel: false;
    Draws: "draws", changes_world: false, parallel: false;
    Quits: "quits", changes_world: false, parallel: false;
    Steps: "steps or restores the world", changes_world: true, parallel: false;
    CallsHost: "calls the host", changes_world: true, parallel: false;
    WritesMap: "changes the map", changes_world: true, parallel: false;
    WritesInput: "injects input", changes_world: true, parallel: false;
    WritesByName: "writes a field by name", changes_world: true, parallel: false;
    ReadsByName: "reads fields by name", changes_world: false, parallel: true;
    ReadsPositions: "searches by position", changes_world: false, parallel: true;
    ReadsCrowd: "asks a crowd", changes_world: false, parallel: true;
    Exclusive: "uses a builtin that works for one caller at a time", changes_world: false, parallel: false;
}

/// Whether a query loop's entities are independent.
#[derive(Debug, Clone, Default)]
pub enum Verdict {
    /// Its entities can be visited in any order. The flag says whether it searches by position.
    Parallel { searches: bool },
    /// The reason, as a phrase after "it", and its place.
    Serial(String, Span),
    #[default]
    Unknown,
}

impl Effect {
    /// A phrase that follows "it".
    pub fn describe(self, program: &Program) -> String {
        match self {
            Effect::Read(field, _) => format!("reads `{}`", program.field_name(field)),
            Effect::Write(field, _) => format!("writes `{}`", program.field_name(field)),
            Effect::ReadGlobal(global) => format!("reads `{}`", program[global].name),
            Effect::WriteGlobal(global) => match program[global].name.as_str() {
                name if name.starts_with("Random.") => "draws a random number".into(),
                name if name.starts_with("disable ") => format!("enables or disables `{}`", &name[8..]),
                name => format!("writes the global `{name}`"),
            },
            Effect::WriteHeap(_) => "changes a list or record".into(),
            Effect::JoinCrowd(_) => "adds to a crowd".into(),
            Effect::Does(what) => what.facts().0.into(),
        }
    }

    pub fn changes_world(self) -> bool {
        match self {
            Effect::Write(..) | Effect::WriteGlobal(_) | Effect::WriteHeap(_) => true,
            Effect::Does(what) => what.facts().1,
            _ => false,
        }
    }

    fn map_whose(self, map: impl Fn(Whose) -> Whose) -> Self {
        match self {
            Effect::Read(field, whose) => Effect::Read(field, map(whose)),
            Effect::Write(field, whose) => Effect::Write(field, map(whose)),
            Effect::WriteHeap(whose) => Effect::WriteHeap(map(whose)),
            Effect::JoinCrowd(whose) => Effect::JoinCrowd(map(whose)),
            _ => self,
        }
    }
}
