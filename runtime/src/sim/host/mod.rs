//! What a host can do to a running game: fields, entities, events, `extern` functions and its own components.
//!
//! Each change is checked whole before any of it happens, and goes in the journal.

mod components;
mod entities;
mod events;
mod externs;
mod fields;
mod values;

pub use components::{Rollback, SavedComponents};
pub use events::{Event, hand_over};
pub use externs::{Externs, call_host};

use super::{ActionError, Context, HostAction, Sim};
use crate::Entity;
use crate::builtins::offer;
use crate::fault::Outcome;

type Done<T = ()> = Result<T, ActionError>;

impl Sim {
    /// Does an action that changes entities or fields, or sends an event.
    pub(super) fn apply_change(&mut self, action: &HostAction) -> Done {
        match action {
            HostAction::Write { entity, property, field, index, value } => {
                let field = self.field(property, field)?;
                self.set_element(Entity(*entity), field, *index as usize, value.clone())
            }
            HostAction::WriteColumn { property, field, rows } => self.write_rows(self.field(property, field)?, rows),
            HostAction::WriteGlobal { name, value } => self.set_global(name, value.clone()),
            HostAction::Spawn { model, parts } => self.spawn(model.as_deref(), parts).map(drop),
            HostAction::Despawn { entity } => self.despawn(Entity(*entity)),
            HostAction::Attach { entity, part } => self.attach(Entity(*entity), part),
            HostAction::Detach { entity, property } => self.detach(Entity(*entity), property),
            HostAction::Event { name, fields } => self.send(name, fields).map(drop),
            _ => unfit("an answer means something only within its step".into()),
        }
    }

    /// Notes a change that has been checked, and makes it.
    fn change<T: Default>(
        &mut self,
        action: impl FnOnce() -> HostAction,
        work: impl FnOnce(&mut Context) -> Outcome<T>,
    ) -> Done<T> {
        self.ready()?;
        self.context.machine_mut().journal.note(action);
        Ok(self.run(work)?)
    }

    fn ready(&self) -> Done {
        if !self.context.machine().journal.has_begun {
            return unfit("the game has not started; call `start` or `load` first".into());
        }
        self.failure.clone().map_or(Ok(()), |error| Err(error.into()))
    }
}

fn unfit<T>(message: String) -> Done<T> {
    Err(ActionError::Unfit(message))
}

/// The position of `name` among those of `names` that a host may see.
fn find<'n>(noun: &str, name: &str, names: impl Iterator<Item = Option<&'n str>> + Clone) -> Done<usize> {
    let unknown = || format!("there is no {noun} called `{name}`; {}", offer(name, names.clone().flatten()));
    names.clone().position(|known| known == Some(name)).ok_or_else(|| ActionError::Unfit(unknown()))
}
