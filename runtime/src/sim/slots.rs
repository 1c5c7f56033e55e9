//! Carries out the game's `save(slot)` and `load(slot)` once the frame has ended.

use std::collections::BTreeMap;

use super::{Context, Drops, HostAction, Output, Sim};
use crate::fault::{Outcome, fail};

/// Where a host keeps the game's saves. A slot's name is 1 to 64 letters, digits, spaces, `_` and `-`, so it is safe
/// as part of a file name.
pub trait Slots: Send {
    /// A failure must leave the slot's old save whole.
    fn write(&mut self, slot: &str, save: Vec<u8>) -> Result<(), String>;

    /// With `None` the slot is empty, and the game carries on.
    fn read(&mut self, slot: &str) -> Result<Option<Vec<u8>>, String>;
}

/// Slots that last as long as the `Sim`.
#[derive(Debug, Clone, Default)]
pub struct MemorySlots(pub BTreeMap<String, Vec<u8>>);

#[derive(Default)]
pub(crate) struct SlotQueue {
    store: Option<Box<dyn Slots>>,
    pub(super) requests: Vec<Output>,
}

const LONGEST_NAME: usize = 64;

impl Slots for MemorySlots {
    fn write(&mut self, slot: &str, save: Vec<u8>) -> Result<(), String> {
        self.0.insert(slot.to_owned(), save);
        Ok(())
    }

    fn read(&mut self, slot: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(self.0.get(slot).cloned())
    }
}

impl Sim {
    /// Serves `save(slot)` and `load(slot)` from `slots` at the end of each frame.
    ///
    /// Without it they are [`Output`]s. That suits a host that rolls back, which acts once their frame is confirmed.
    pub fn use_slots(&mut self, slots: impl Slots + 'static) {
        self.context.machine_mut().slots.store = Some(Box::new(slots));
    }
}

impl Context {
    /// Takes a [`Output::Save`] or a [`Output::Load`] from the game.
    pub fn request(&mut self, slot: String, request: fn(i32, String) -> Output) -> Outcome {
        let plain = |char: char| char.is_alphanumeric() || " _-".contains(char);
        if !(1..=LONGEST_NAME).contains(&slot.chars().count()) || !slot.chars().all(plain) {
            let shown: String = slot.chars().take(LONGEST_NAME + 1).collect();
            fail!("{shown:?} cannot name a save slot: a name is 1 to 64 letters, digits, spaces, `_` and `-`");
        }
        // So that a loop of requests meets the step budget long before it fills a disk.
        self.charge(crate::limits::STEP_BUDGET as usize / 100)?;
        let request = request(self.world().header().frame, slot);
        let machine = self.machine_mut();
        if machine.slots.store.is_some() || machine.journal.answers.is_some() {
            machine.slots.requests.push(request);
        } else {
            machine.send(request);
        }
        Ok(())
    }

    /// Requests that a load's own `@OnLoad` makes are forgotten, or a load could lead to another for ever.
    pub(super) fn serve_slots(&mut self) -> Outcome {
        for request in std::mem::take(&mut self.machine_mut().slots.requests) {
            match request {
                Output::Save { slot, .. } => self.serve(&slot, "save to", Self::write_slot)?,
                Output::Load { slot, .. } => self.serve(&slot, "load", Self::read_slot)?,
                _ => {}
            }
        }
        self.machine_mut().slots.requests.clear();
        Ok(())
    }

    /// A failure is noted in the journal, so that it replays too.
    fn serve(&mut self, slot: &str, verb: &str, work: fn(&mut Self, &str) -> Outcome<Option<Vec<u8>>>) -> Outcome {
        let result = match work(self, slot) {
            Ok(None) => return Ok(()),
            Ok(Some(save)) => Ok(save.into()),
            Err(fault) => Err(fault.0.message.unwrap_or_default()),
        };
        self.machine_mut().journal.note(|| HostAction::Slot { slot: slot.to_owned(), result: result.clone() });
        let loaded = result.map_err(Into::into).and_then(|save| self.read_save(&save, Drops::Allow));
        match loaded {
            Ok((image, rebuilt)) => self.adopt(&image, &rebuilt),
            Err(fault) => fail!("cannot {verb} slot {slot:?}: {}", fault.0.message.unwrap_or_default()),
        }
    }

    fn write_slot(&mut self, slot: &str) -> Outcome<Option<Vec<u8>>> {
        if self.machine().journal.answers.is_some() {
            return self.recorded(slot, Result::is_err);
        }
        let save = self.image().to_save();
        self.machine_mut().slots.store.iter_mut().try_for_each(|store| store.write(slot, save.clone()))?;
        Ok(None)
    }

    fn read_slot(&mut self, slot: &str) -> Outcome<Option<Vec<u8>>> {
        let machine = self.machine_mut();
        let (None, Some(store)) = (&machine.journal.answers, &mut machine.slots.store) else {
            return self.recorded(slot, |_| true);
        };
        let save = store.read(slot)?;
        save.iter().try_for_each(|save| self.read_save(save, Drops::Refuse).map(drop))?;
        Ok(save)
    }

    fn recorded(
        &mut self,
        name: &str,
        fits: fn(&Result<serde_bytes::ByteBuf, String>) -> bool,
    ) -> Outcome<Option<Vec<u8>>> {
        let wanted = |answer: &_| matches!(answer, HostAction::Slot { slot, result } if slot == name && fits(result));
        match self.machine_mut().journal.answer(wanted) {
            Some(HostAction::Slot { result, .. }) => Ok(Some(result?.into_vec())),
            _ => Ok(None),
        }
    }
}
