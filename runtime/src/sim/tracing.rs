//! Collects trace records, and asks a game to describe its entities.

use std::collections::BTreeMap;

use ludic_compiler::ir::{FieldId, FunctionId, PropertyId, Type};
use ludic_compiler::{Origin, Span};

use super::{Context, Machine, Sim};
use crate::limits::STEP_BUDGET;
use crate::trace::{Mark, Note, Place, Record, Shown, Tone, Traced};
use crate::world::word;
use crate::{Entity, image};

/// Records past this many are dropped until somebody takes them.
const MOST_RECORDS: usize = 4_000_000;
/// Characters of a value that are shown.
const LONGEST_VALUE: usize = 120;

#[derive(Default)]
pub(crate) struct Tracer {
    pub traced: Traced,
    pub records: Vec<Record>,
    /// An index into the schedule.
    pub system: Option<usize>,
    /// The arguments of the `@Trace` call or event that comes next. An unknown one is `None`.
    pub arguments: Vec<Option<u64>>,
    /// The events under way, innermost last.
    pub events: Vec<OpenEvent>,
    /// Names for the values of enums that have no variant, by enum and value.
    pub variants: BTreeMap<(String, i32), String>,
    /// Whether a `@Trace` function is running. What it prints is dropped.
    pub is_explaining: bool,
}

pub(crate) struct OpenEvent {
    /// Its index in the records, if it is traced.
    pub record: Option<usize>,
    /// The listener that is running, and the line that it has reached.
    pub line: Option<(FunctionId, Span)>,
}

impl Sim {
    /// Chooses whom to trace from now on. It does nothing unless the program was compiled with `Settings::trace`, and
    /// it never changes a checksum.
    pub fn trace(&mut self, traced: Traced) {
        self.context.machine_mut().tracer.traced = traced;
    }

    /// What has been traced since the last call.
    pub fn take_trace(&mut self) -> Vec<Record> {
        std::mem::take(&mut self.context.machine_mut().tracer.records)
    }

    /// How the world and then every entity look now, as the listeners of `Sketching` draw them.
    pub fn sketch(&mut self) -> Vec<Record> {
        let everybody: Vec<_> = [Entity::NONE].into_iter().chain(self.context.world().living()).collect();
        self.ask("Sketching", &everybody, |machine, entity| {
            let Some(fields) = machine.program.ir().position else { return };
            if machine.world.has(entity, machine.program.ir()[fields[0]].property) {
                let [x, y] = fields.map(|field| word(machine.world.row(field, entity.slot())) as i32);
                machine.mark(entity, Mark::Body([x, y, 0, 0]));
            }
        })
    }

    /// What the listeners of `Inspecting` say about a living entity now.
    pub fn inspect(&mut self, entity: Entity) -> Vec<Record> {
        self.ask("Inspecting", &[entity], |_, _| ())
    }

    /// Every living entity, by slot, with the name of its model if it has one.
    pub fn roll_call(&self) -> Vec<(Entity, Option<&str>)> {
        let (world, ir) = (self.context.world(), self.program().ir());
        world.living().map(|entity| (entity, world.kind(entity).map(|model| ir[model].name.as_str()))).collect()
    }

    /// The fields of an entity, without the internal ones, by property. A property may have none.
    pub fn show_fields(&self, entity: Entity) -> Vec<(PropertyId, Vec<Shown>)> {
        let (machine, ir) = (self.context.machine(), self.program().ir());
        let show = |&field: &FieldId| {
            let (element, _) = ir[field].ty.elements();
            let values = machine.world.row(field, entity.slot()).chunks(element.size()).take(LONGEST_VALUE);
            let text = values.map(|value| machine.show(element, word(value))).collect::<Vec<_>>().join(", ");
            Shown {
                field,
                text: if matches!(ir[field].ty, Type::Array(..)) { shorten(format!("[{text}]")) } else { text },
            }
        };
        let held =
            (0..ir.properties.len()).map(PropertyId).filter(|&id| machine.world.has(entity, id) && !ir[id].internal);
        held.map(|id| (id, ir[id].fields.iter().filter(|&&field| !ir[field].internal).map(show).collect())).collect()
    }

    /// The tile map, unless it is the same as `known`.
    pub fn map_if_changed(&self, known: &image::Map) -> Option<image::Map> {
        let map = self.context.world().map();
        let changed = map.width() != known.width || map.glyphs() != known.glyphs;
        changed.then(|| image::Map { width: map.width(), glyphs: map.glyphs().to_vec() })
    }

    /// Calls the listeners of one of the prelude's events for each entity. It works after a runtime error too.
    fn ask(&mut self, event: &str, entities: &[Entity], first: impl Fn(&mut Machine, Entity)) -> Vec<Record> {
        let program = self.program().clone();
        let in_prelude = |emit: FunctionId| program.sources().origin(program.ir()[emit].span) == Origin::Prelude;
        let event = program.ir().events.iter().find(|known| known.name == event && in_prelude(known.emit));
        let listeners = &event.expect("the prelude declares it").listeners;

        let (failure, earlier) = (self.failure.take(), self.take_trace());
        let has_begun = self.context.machine().journal.has_begun;
        let traced = std::mem::replace(&mut self.context.machine_mut().tracer.traced, Traced::Everybody);
        let outcome = self.run(|context| {
            for &entity in entities {
                first(context.machine_mut(), entity);
                listeners.iter().for_each(|&listener| context.explain(listener, &[(entity.0 as u32).into()]));
            }
            Ok(())
        });
        outcome.expect("an explanation's errors become notes");
        (self.failure, self.context.machine_mut().journal.has_begun) = (failure, has_begun);
        self.trace(traced);
        std::mem::replace(&mut self.context.machine_mut().tracer.records, earlier)
    }
}

impl Context {
    /// Calls a function that only reads, and whose first argument is an entity, so that the game cannot tell: it has a
    /// step budget of its own, prints nothing, and an error in it becomes a note.
    pub(crate) fn explain(&mut self, function: FunctionId, arguments: &[u64]) {
        let own = (self.fuel, self.call_depth, self.event_depth, self.gathered.len());
        let machine = self.machine_mut();
        let (was_explaining, has_quit) = (std::mem::replace(&mut machine.tracer.is_explaining, true), machine.has_quit);
        let (pending, open) = (machine.tracer.arguments.len(), machine.tracer.events.len());
        if !was_explaining {
            self.fuel = STEP_BUDGET / 10;
        }
        let outcome = self.call(function.0, arguments);
        (self.call_depth, self.event_depth) = (own.1, own.2);
        self.gathered.truncate(own.3);
        if !was_explaining {
            self.fuel = own.0;
        }
        let machine = self.machine_mut();
        (machine.tracer.is_explaining, machine.has_quit) = (was_explaining, has_quit);
        machine.tracer.arguments.truncate(pending);
        machine.tracer.events.truncate(open);
        if let Some(message) = outcome.err().and_then(|fault| fault.0.message) {
            let text = format!("`{}` failed: {message}", machine.program.ir()[function].name);
            machine
                .note(Entity(arguments[0] as i32), Note { tone: Tone::Bad, ..machine.plain_note("unexplained", text) });
        }
    }
}

impl Machine {
    /// Gives the record's index.
    pub fn mark(&mut self, entity: Entity, mark: Mark) -> Option<usize> {
        let index = Some(self.tracer.records.len()).filter(|&count| count < MOST_RECORDS)?;
        let system = self.tracer.system;
        self.tracer.records.push(Record { frame: self.world.header().frame, entity, system, mark });
        Some(index)
    }

    pub fn note(&mut self, entity: Entity, note: Note) {
        self.mark(entity, Mark::Note(note));
    }

    pub fn plain_note(&self, topic: impl Into<String>, text: String) -> Note {
        let (topic, place) = (topic.into(), self.listener_place());
        Note { topic, text, value: None, depth: 0, tone: Tone::Plain, key: None, is_knob: false, place }
    }

    pub fn listener_place(&self) -> Option<Place> {
        let (listener, span) = self.tracer.events.last()?.line?;
        let location = self.program.sources().locate(span);
        Some(Place { listener: self.program.ir()[listener].name.clone(), file: location.file, line: location.line })
    }

    /// A value as short text.
    pub fn show(&self, ty: &Type, value: u64) -> String {
        let ir = self.program.ir();
        match *ty {
            Type::Entity if value as i32 == Entity::NONE.0 => return "none".into(),
            Type::Enum(id) if ir[id].variant_name(value as i32).is_none() => {
                if let Some(name) = self.tracer.variants.get(&(ir[id].name.clone(), value as i32)) {
                    return name.clone();
                }
            }
            _ => {}
        }
        let mut text = String::new();
        self.world.show(&mut text, ty, value, true);
        shorten(text)
    }
}

fn shorten(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(LONGEST_VALUE) {
        text.replace_range(end.., "…");
    }
    text
}
