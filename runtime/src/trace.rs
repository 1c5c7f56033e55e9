//! What a game says about itself while it is traced. None of it is world state.
//!
//! Compile with [`Settings::trace`](crate::Settings), choose entities with [`Sim::trace`](crate::Sim::trace), step,
//! and collect with [`Sim::take_trace`](crate::Sim::take_trace).

use ludic_compiler::ir::FieldId;

use crate::{Entity, Fixed};

/// The entities that `@Trace` functions run for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Traced {
    #[default]
    Nobody,
    Only(Vec<Entity>),
    Everybody,
}

/// One call of a `Trace` function, or one event.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub frame: i32,
    /// Whom it is about: for an event, its first entity. `Entity::NONE` is the world.
    pub entity: Entity,
    /// The index in the schedule of the handler, machine or system that was running.
    pub system: Option<usize>,
    pub mark: Mark,
}

/// Places are in world pixels, and colours are `0xRRGGBB`.
#[derive(Debug, Clone, PartialEq)]
pub enum Mark {
    Note(Note),
    Event(Event),
    /// The box that the entity takes up: `x`, `y`, width and height.
    Body([i32; 4]),
    Tint(i32),
    /// What the entity is doing, in a word.
    State(String),
    /// A drawing on the map. A viewer can hide a whole layer.
    Shape {
        layer: String,
        color: i32,
        shape: Shape,
    },
    /// This frame's point on a chart.
    Chart {
        name: String,
        value: Fixed,
    },
    /// How the map's tiles with this glyph look.
    Tiles {
        size: i32,
        glyph: i32,
        color: i32,
    },
}

/// A line of an explanation.
#[derive(Debug, Clone, PartialEq)]
pub struct Note {
    pub topic: String,
    pub text: String,
    /// Shown as a bar.
    pub value: Option<Fixed>,
    pub depth: i32,
    pub tone: Tone,
    /// A note with a key stands in for the earlier one with the same topic and key.
    pub key: Option<i32>,
    /// The value can be changed by sending the event `KnobTurned`.
    pub is_knob: bool,
    /// The line of the listener that was running.
    pub place: Option<Place>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    /// Running or chosen.
    Active,
    Good,
    Bad,
    /// Not reached.
    Faint,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// Such as `Damaged(target: 3, src: 1, amount: 5)`.
    pub text: String,
    /// Every entity among its fields.
    pub entities: Vec<Entity>,
    pub cancellable: bool,
    /// Each `cancel` that it met.
    pub vetoes: Vec<Place>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub listener: String,
    pub file: String,
    pub line: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shape {
    /// From the middle of the entity. `angle` and `width` are in degrees.
    Cone {
        range: i32,
        angle: i32,
        width: i32,
    },
    Circle {
        center: [i32; 2],
        radius: i32,
    },
    /// From the middle of the entity, through each point.
    Path(Vec<[i32; 2]>),
}

/// A field of an entity that its game can read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shown {
    pub field: FieldId,
    /// Much as `print` shows it, cut short when it is long.
    pub text: String,
}

impl Traced {
    /// The world, `Entity::NONE`, is traced only along with everybody.
    pub fn includes(&self, entity: Entity) -> bool {
        match self {
            Self::Nobody => false,
            Self::Only(entities) => entities.contains(&entity),
            Self::Everybody => true,
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} at {}:{}", self.listener, self.file, self.line)
    }
}
