//! Events that the host sends in, and those that it has asked to be handed.

use ludic_compiler::ir::EventId;

use super::super::{ActionError, Context, HostAction, Output, Sim, Value};
use super::{Done, find};
use crate::builtins::Word;
use crate::fault::Outcome;

/// An event that the game emitted. Only those named in [`crate::Settings::events`] are handed over.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub frame: i32,
    pub name: String,
    pub fields: Vec<(String, Value)>,
    /// Whether a listener cancelled it.
    pub vetoed: bool,
}

impl Event {
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }
}

impl Sim {
    /// As `emit`: the listeners run at once, and the result is whether one vetoed. Fields left out take their defaults.
    pub fn send(&mut self, name: &str, fields: &[(impl AsRef<str>, Value)]) -> Done<bool> {
        let program = self.program().clone();
        let ir = program.ir();
        let event = &ir.events[find("event", name, ir.events.iter().map(|known| Some(known.name.as_str())))?];
        let params = &ir[event.emit].locals[..ir[event.emit].params];
        let mut given = vec![None; params.len()];
        for (field, value) in fields.iter().map(|(field, value)| (field.as_ref(), value)) {
            let index =
                find(&format!("field of `{name}`"), field, params.iter().map(|param| Some(param.name.as_str())))?;
            given[index] =
                Some(value.fit(ir, &params[index].ty, || format!("`{name}.{field}`")).map_err(ActionError::Unfit)?);
        }
        let owned = fields.iter().map(|(field, value)| (field.as_ref().to_owned(), value.clone()));
        self.change(
            || HostAction::Event { name: name.into(), fields: owned.collect() },
            |context| {
                let words = given.iter().zip(&event.defaults).map(|(given, default)| match given {
                    Some(value) => value.into_word(context.world()),
                    None => context.evaluate(default),
                });
                let words = words.collect::<Outcome<Vec<_>>>()?;
                context.call(event.emit.0, &words).map(bool::from_word)
            },
        )
    }
}

/// # Safety
/// `fields` must point to a word for each of the event's fields.
pub unsafe extern "C" fn hand_over(context: &mut Context, event: usize, fields: *const u64, vetoed: u64) -> u64 {
    let (world, ir) = (context.world(), &context.world().shape.ir);
    let (known, emitter) = (&ir[EventId(event)], &ir[ir[EventId(event)].emit]);
    // SAFETY: the caller's promise.
    let words = unsafe { std::slice::from_raw_parts(fields, emitter.params) };
    let fields = emitter
        .locals
        .iter()
        .zip(words)
        .map(|(field, &word)| (field.name.clone(), Value::from_word(world, &field.ty, word)));
    let event =
        Event { frame: world.header().frame, name: known.name.clone(), fields: fields.collect(), vetoed: vetoed != 0 };
    let text: usize = event.fields.iter().filter_map(|field| field.1.as_text()).map(str::len).sum();
    let paid = context.charge(2000 + 500 * event.fields.len() + 16 * text);
    context.machine_mut().send(Output::Event(event));
    context.report(paid.map(|()| 0))
}
