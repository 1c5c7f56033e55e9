//! Everything that a host does to a `Sim`, as data, so that it can be done again.
//!
//! These types are the replay format. Variants are stored by position: add new ones at the end, and change none.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::Source;

/// The boot or one frame, with what the host did before it and answered during it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub actions: Vec<HostAction>,
    pub run: Run,
    pub ending: Ending,
}

/// What runs once a step's actions are done.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Run {
    /// Initialisers, `@OnLoad` and phase `Start`.
    Start,
    /// Initialisers, `@OnLoad` and the whole of `entry`.
    Entry,
    /// Nothing: the journal begins part-way through a game, which the actions load.
    Resume,
    Frame,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Done { checksum: i64, quit: bool },
    Failed { message: String },
}

/// Properties, fields, models and events go by name, so that an action also fits changed source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum HostAction {
    Key {
        player: i32,
        key: i32,
        down: bool,
    },
    /// In world pixels.
    Pointer {
        player: i32,
        x: i32,
        y: i32,
    },
    /// `index` picks an element of an inline array, and is 0 for any other field.
    Write {
        entity: i32,
        property: String,
        field: String,
        index: u32,
        value: Value,
    },
    /// A field of every entity, by slot, as little-endian rows. Rows of entities without the property are ignored.
    WriteColumn {
        property: String,
        field: String,
        rows: serde_bytes::ByteBuf,
    },
    WriteGlobal {
        name: String,
        value: Value,
    },
    /// `model` is a model or a prefab.
    Spawn {
        model: Option<String>,
        parts: Vec<Part>,
    },
    Despawn {
        entity: i32,
    },
    Attach {
        entity: i32,
        part: Part,
    },
    Detach {
        entity: i32,
        property: String,
    },
    Event {
        name: String,
        fields: Vec<(String, Value)>,
    },
    /// What the host's `extern` function gave, or why it failed.
    Extern {
        name: String,
        result: Result<Value, String>,
    },
    /// The save that the game's `load(slot)` found, or why that or its `save(slot)` failed.
    Slot {
        slot: String,
        result: Result<serde_bytes::ByteBuf, String>,
    },
    /// The host loaded this save.
    Load {
        save: serde_bytes::ByteBuf,
    },
    /// The host swapped the program for this one.
    Reload {
        source: Source,
    },
}

/// A property, and those of its fields that do not take their defaults.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub property: String,
    pub fields: Vec<(String, Value)>,
}

/// A value that passes between a host and a game. None holds another, so reading one from a file never recurses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    Void,
    Bool(bool),
    Int(i32),
    Long(i64),
    /// The bits of a Q16.16 number.
    Fixed(i32),
    Entity(i32),
    Text(String),
    /// A variant of an enum, by name.
    Variant(String),
    /// The bits of two Q16.16 numbers.
    Vector([i32; 2]),
    IVec2([i32; 2]),
}

/// A finished step that has yet to be taken from the journal.
#[derive(Debug, Clone)]
pub struct Entry {
    /// The game's frame number when the step began.
    pub frame: i32,
    pub step: Step,
    /// A save of the world after the step, on the steps that are due one.
    pub keyframe: Option<Vec<u8>>,
}

#[derive(Default)]
pub(crate) struct Journal {
    /// Present while recording.
    pub log: Option<Log>,
    /// Present while a recorded step is played: its answers that have not been asked for yet.
    pub answers: Option<VecDeque<HostAction>>,
    /// Whether the world is no longer a new one with only `early` done to it.
    pub has_begun: bool,
    /// What the host did before the boot, in case it starts recording in between.
    pub early: Vec<HostAction>,
}

pub(crate) struct Log {
    /// Steps from one keyframe to the next, or 0 for no keyframes.
    pub keyframe_period: u32,
    pub entries: VecDeque<Entry>,
    /// Where the log stood after the last entry that was taken.
    pub taken: Position,
    /// The actions of the step that has not ended yet.
    pub pending: Vec<HostAction>,
}

/// A count of steps and how the last one ended. Timelines that agree on both hold the same world.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub steps: u64,
    pub ending: Option<Ending>,
}

/// Where the log stood when a snapshot was taken.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    position: Position,
    pending: Vec<HostAction>,
}

impl HostAction {
    /// Whether the game asked for it while it ran, rather than the host doing it unasked.
    pub fn is_answer(&self) -> bool {
        matches!(self, Self::Extern { .. } | Self::Slot { .. })
    }
}

impl Journal {
    /// `action` is made only if it may be recorded.
    #[inline]
    pub fn note(&mut self, action: impl FnOnce() -> HostAction) {
        match &mut self.log {
            Some(log) => log.pending.push(action()),
            None if !self.has_begun => self.early.push(action()),
            None => {}
        }
    }

    /// Takes the first of the played step's answers that `fits`.
    pub fn answer(&mut self, fits: impl FnMut(&HostAction) -> bool) -> Option<HostAction> {
        let answers = self.answers.as_mut()?;
        answers.remove(answers.iter().position(fits)?)
    }
}

impl Log {
    pub fn position(&self) -> Position {
        self.position_after(self.entries.len())
    }

    pub fn mark(&self) -> Mark {
        Mark { position: self.position(), pending: self.pending.clone() }
    }

    /// Forgets all that came after `mark`. False when it is not among the steps that the log still holds.
    pub fn rewind(&mut self, mark: &Mark) -> bool {
        let kept = mark.position.steps.checked_sub(self.taken.steps).map(|kept| kept as usize);
        let kept = kept.filter(|&kept| kept <= self.entries.len() && self.position_after(kept) == mark.position);
        if let Some(kept) = kept {
            self.entries.truncate(kept);
            self.pending.clone_from(&mark.pending);
        }
        kept.is_some()
    }

    pub fn take(&mut self) -> Option<Entry> {
        self.taken = self.position_after(self.entries.len().min(1));
        self.entries.pop_front()
    }

    fn position_after(&self, entries: usize) -> Position {
        let Some(last) = entries.checked_sub(1) else { return self.taken.clone() };
        Position { steps: self.taken.steps + entries as u64, ending: Some(self.entries[last].step.ending.clone()) }
    }
}
