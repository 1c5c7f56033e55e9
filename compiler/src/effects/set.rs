//! A set of effects. A caller inherits all those of its callees, so they are kept and merged 64 at a time.

use indexmap::IndexMap;
use ludic_syntax::Span;
use rustc_hash::FxBuildHasher;

use super::{Effect, Trait, Whose};
use crate::ir::{FieldId, GlobalId};

const GROUP: usize = u64::BITS as usize;

/// Each effect, with the first place in this function that has it.
#[derive(Debug, Clone, Default)]
pub struct Effects {
    /// Effects that differ only in the low bits of a field or global id form a group, keyed by its first.
    groups: IndexMap<Effect, u64, FxBuildHasher>,
    /// The members that each place added to a group.
    places: Vec<(Effect, u64, Span)>,
}

impl Effects {
    pub fn iter(&self) -> impl Iterator<Item = (Effect, Span)> {
        self.places.iter().flat_map(|&(first, members, span)| {
            let rests = std::iter::successors(Some(members), |rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0));
            rests.map(move |rest| (with_id(first, |id| id + rest.trailing_zeros() as usize), span))
        })
    }

    pub fn does(&self, what: Trait) -> bool {
        self.groups.contains_key(&Effect::Does(what))
    }

    /// Whether entities and their properties may come or go.
    pub fn restructures(&self) -> bool {
        self.does(Trait::Restructures) || self.does(Trait::Steps)
    }

    pub(super) fn count(&self) -> u32 {
        self.groups.values().map(|members| members.count_ones()).sum()
    }

    pub(super) fn add(&mut self, effect: Effect, span: Span) {
        let mut member = 0;
        let first = with_id(effect, |id| {
            member = id % GROUP;
            id - member
        });
        self.add_group(first, 1 << member, span);
    }

    /// Adds the effects of a callee, which all have the place of the call.
    pub(super) fn add_call(&mut self, callee: &Effects, whose: impl Fn(Whose) -> Whose, span: Span) {
        callee.groups.iter().for_each(|(first, &members)| self.add_group(first.map_whose(&whose), members, span));
    }

    /// Adds what `change` makes of each effect in `other`, at its own place. It must leave ids alone.
    pub(super) fn merge(&mut self, other: &Effects, change: impl Fn(Effect) -> Option<Effect>) {
        for &(first, members, span) in &other.places {
            change(first).into_iter().for_each(|first| self.add_group(first, members, span));
        }
    }

    fn add_group(&mut self, first: Effect, members: u64, span: Span) {
        if first == Effect::WriteHeap(Whose::Fresh) {
            return;
        }
        let known = self.groups.entry(first).or_default();
        if members & !*known != 0 {
            self.places.push((first, members & !*known, span));
            *known |= members;
        }
    }
}

fn with_id(effect: Effect, change: impl FnOnce(usize) -> usize) -> Effect {
    match effect {
        Effect::Read(field, whose) => Effect::Read(FieldId(change(field.0)), whose),
        Effect::Write(field, whose) => Effect::Write(FieldId(change(field.0)), whose),
        Effect::ReadGlobal(global) => Effect::ReadGlobal(GlobalId(change(global.0))),
        Effect::WriteGlobal(global) => Effect::WriteGlobal(GlobalId(change(global.0))),
        _ => effect,
    }
}
