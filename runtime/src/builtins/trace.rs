//! What the prelude's `Trace` functions and the compiler's hooks call. None of it charges the step budget.

use ludic_compiler::Span;
use ludic_compiler::ir::{EventId, FunctionId, Type};

use super::word::{Points, Text};
use crate::fault::Outcome;
use crate::sim::{Context, OpenEvent};
use crate::trace::{Event, Mark, Note, Shape, Tone};
use crate::{Entity, Fixed};

/// In the order of the prelude's constants.
const TONES: [Tone; 5] = [Tone::Plain, Tone::Active, Tone::Good, Tone::Bad, Tone::Faint];
/// The `form` of a note with a value, and of one whose value can be changed.
const BAR: i32 = 1;
const KNOB: i32 = 2;
const DEEPEST: i32 = 200;

super::natives! {
    [] fn traced in Core(context, e: Entity) -> bool {
        Ok(context.machine().tracer.traced.includes(e))
    }

    [Exclusive] fn trace_argument in Core(context, word: i64, known: bool) {
        context.machine_mut().tracer.arguments.push(known.then_some(word as u64));
        Ok(())
    }

    /// Calls a `@Trace` function with the last arguments given.
    [Exclusive] fn trace_call in Core(context, id: i32) {
        let arguments: Vec<_> = take_arguments(context, FunctionId(id as usize)).into_iter().flatten().collect();
        context.explain(FunctionId(id as usize), &arguments);
        Ok(())
    }

    /// Opens an event whose fields are the last arguments given.
    [Exclusive] fn trace_event in Core(context, id: i32) {
        let record = record_event(context, EventId(id as usize));
        context.machine_mut().tracer.events.push(OpenEvent { record, line: None });
        Ok(())
    }

    [Exclusive] fn trace_event_end in Core(context) {
        context.machine_mut().tracer.events.pop();
        Ok(())
    }

    /// A listener has come to the statement at this byte of its file.
    [Exclusive] fn trace_line in Core(context, listener: i32, start: i32) {
        let (machine, listener, start) = (context.machine_mut(), FunctionId(listener as usize), start as u32);
        let span = Span { start, end: start, ..machine.program.ir()[listener].span };
        machine.tracer.events.last_mut().into_iter().for_each(|event| event.line = Some((listener, span)));
        Ok(())
    }

    [Exclusive] fn trace_veto in Core(context) {
        let machine = context.machine_mut();
        let Some(&OpenEvent { record: Some(index), .. }) = machine.tracer.events.last() else { return Ok(()) };
        let place = machine.listener_place();
        let record = &mut machine.tracer.records[index];
        let Mark::Event(event) = &mut record.mark else { unreachable!("an open event points at its own record") };
        event.vetoes.extend(place);
        let (entity, text) = (record.entity, format!("{} was vetoed", event.text));
        machine.note(entity, Note { tone: Tone::Bad, ..machine.plain_note("listeners", text) });
        Ok(())
    }

    [Exclusive] fn trace_note in Core(
        context, e: Entity, topic: Text, text: Text, depth: i32, tone: i32, key: i32, form: i32, value: Fixed,
    ) {
        let note = Note {
            value: (form >= BAR).then_some(value),
            depth: depth.clamp(0, DEEPEST),
            tone: TONES.get(tone as usize).copied().unwrap_or_default(),
            key: (key >= 0).then_some(key),
            is_knob: form == KNOB,
            ..context.machine().plain_note(copy(context, topic), copy(context, text))
        };
        mark(context, e, Mark::Note(note))
    }

    [Exclusive] fn trace_body in Core(context, e: Entity, x: i32, y: i32, width: i32, height: i32) {
        mark(context, e, Mark::Body([x, y, width, height]))
    }

    [Exclusive] fn trace_tint in Core(context, e: Entity, color: i32) {
        mark(context, e, Mark::Tint(color))
    }

    [Exclusive] fn trace_state in Core(context, e: Entity, name: Text) {
        mark(context, e, Mark::State(copy(context, name)))
    }

    [Exclusive] fn trace_cone in Core(context, e: Entity, layer: Text, range: i32, angle: i32, width: i32, color: i32) {
        draw(context, e, layer, color, Shape::Cone { range, angle, width })
    }

    [Exclusive] fn trace_circle in Core(context, e: Entity, layer: Text, x: i32, y: i32, radius: i32, color: i32) {
        draw(context, e, layer, color, Shape::Circle { center: [x, y], radius })
    }

    [Exclusive] fn trace_path in Core(context, e: Entity, layer: Text, points: Points, color: i32) {
        let bytes = if points.0 == 0 { &[] } else { context.world().heap.elements(points.0, size_of::<[i32; 2]>()) };
        let points = bytemuck::pod_collect_to_vec(bytes);
        draw(context, e, layer, color, Shape::Path(points))
    }

    [Exclusive] fn trace_chart in Core(context, e: Entity, name: Text, value: Fixed) {
        mark(context, e, Mark::Chart { name: copy(context, name), value })
    }

    [Exclusive] fn trace_tiles in Core(context, e: Entity, size: i32, glyph: i32, color: i32) {
        mark(context, e, Mark::Tiles { size, glyph, color })
    }

    [Exclusive] fn trace_variant in Core(context, of: Text, value: i32, name: Text) {
        let (of, name) = (copy(context, of), copy(context, name));
        context.machine_mut().tracer.variants.insert((of, value), name);
        Ok(())
    }
}

fn take_arguments(context: &mut Context, function: FunctionId) -> Vec<Option<u64>> {
    let machine = context.machine_mut();
    machine.tracer.arguments.split_off(machine.tracer.arguments.len() - machine.program.ir()[function].params)
}

/// An event is traced when any entity in it is.
fn record_event(context: &mut Context, id: EventId) -> Option<usize> {
    let program = context.machine().program.clone();
    let event = &program.ir()[id];
    let values = take_arguments(context, event.emit);
    let machine = context.machine_mut();
    let fields = || program.ir()[event.emit].locals.iter().zip(&values);
    let entities = fields().filter(|(field, _)| field.ty == Type::Entity).filter_map(|(_, value)| *value);
    let entities: Vec<_> = entities.map(|value| Entity(value as i32)).filter(|&it| it != Entity::NONE).collect();
    if !entities.iter().chain([&Entity::NONE]).any(|&entity| machine.tracer.traced.includes(entity)) {
        return None;
    }
    let shown =
        fields().filter_map(|(field, value)| Some(format!("{}: {}", field.name, machine.show(&field.ty, (*value)?))));
    let text = format!("{}({})", event.name, shown.collect::<Vec<_>>().join(", "));
    let subject = entities.first().copied().unwrap_or(Entity::NONE);
    machine.mark(subject, Mark::Event(Event { text, entities, cancellable: event.cancellable, vetoes: Vec::new() }))
}

fn draw(context: &mut Context, e: Entity, layer: Text, color: i32, shape: Shape) -> Outcome {
    mark(context, e, Mark::Shape { layer: copy(context, layer), color, shape })
}

fn mark(context: &mut Context, e: Entity, mark: Mark) -> Outcome {
    context.machine_mut().mark(e, mark);
    Ok(())
}

fn copy(context: &Context, text: Text) -> String {
    context.world().heap.text(text.0).into_owned()
}
