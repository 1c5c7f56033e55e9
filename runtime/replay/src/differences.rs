//! What differs between two worlds, by name.
//!
//! A field, global or property that only one side's program declares is no difference: if it matters, something that
//! both declare will show it.

use std::collections::VecDeque;

use ludic::image::{Base, Column, Image, Object, Property, Type, index};
use rustc_hash::FxHashMap;

use crate::private::{Private, is_random_state};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    pub entity: Option<i32>,
    /// The entity's model.
    pub model: Option<String>,
    /// Such as `Stats.hp`, `Bag.items[2].weight` or `score`. Empty when it is the entity itself that differs.
    pub place: String,
    pub values: [String; 2],
    /// What first wrote it, when that is known.
    pub system: Option<String>,
    /// Whether it is a key, a pointer, or the seed and its random state: a cause from outside, not yet an effect.
    pub is_input: bool,
    /// Whether it is a package's own bookkeeping. Only runs of different source tell that apart.
    pub is_private: bool,
}

/// Globals first, then entities by slot, then the map and input. Private state counts like any other.
pub fn differences(left: &Image, right: &Image) -> Vec<Difference> {
    public_then_private([left, right], &Private::default())
}

/// Public places are walked first, so that an object is private only when none of them reaches it.
pub(crate) fn public_then_private(images: [&Image; 2], private: &Private) -> Vec<Difference> {
    let partners = images.map(|image| vec![None; image.objects.len()]);
    let (found, waiting, put_off) = Default::default();
    let mut walk = Walk { images, private, in_private: false, found, partners, waiting, put_off, slot: None };
    walk.note_if_unequal("the frame number", images.map(|image| image.frame.to_string()));
    walk.globals();
    for models in paired(images.map(|image| &image.models[..]), |model| &model.name) {
        walk.note_if_unequal(&format!("model {}", models[0].name), models.map(|model| switch(model.paused)));
    }
    let first_of_entities = walk.found.len();
    walk.entities();
    walk.properties(first_of_entities);
    walk.map();
    let first_of_input = walk.found.len();
    walk.input();
    walk.found[first_of_input..].iter_mut().for_each(|difference| difference.is_input = true);
    if images[0].seed != images[1].seed {
        walk.found.iter_mut().for_each(|it| it.is_input |= it.entity.is_none() && is_random_state(&it.place));
    }
    walk.private_state();
    walk.found
}

impl Difference {
    pub(crate) fn of(place: &str, values: [String; 2]) -> Self {
        let place = place.to_owned();
        Self { entity: None, model: None, place, values, system: None, is_input: false, is_private: false }
    }

    /// `entity 7 (Grunt) Stats.hp`
    pub fn subject(&self) -> String {
        let entity = self.entity.map(|entity| format!("entity {entity}"));
        let model = self.model.as_ref().map(|model| format!("({model})"));
        let place = Some(self.place.clone()).filter(|place| !place.is_empty());
        [entity, model, place].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

/// A place is worded only when it is needed.
type Place<'p> = &'p dyn Fn() -> String;

struct Walk<'i> {
    images: [&'i Image; 2],
    private: &'i Private<'i>,
    /// Whether the public state is done, and the private is being walked.
    in_private: bool,
    found: Vec<Difference>,
    /// For each side's objects, the other side's that it has been paired with. So each is compared once.
    partners: [Vec<Option<usize>>; 2],
    waiting: VecDeque<([usize; 2], String)>,
    put_off: Vec<PrivateField<'i>>,
    /// The entity being compared, by slot.
    slot: Option<usize>,
}

/// A private field of a record that a public place reaches.
struct PrivateField<'i> {
    slot: Option<usize>,
    columns: [&'i Column; 2],
    rows: [&'i [u8]; 2],
    place: String,
}

/// The middle of a longer place, as down a linked list, is left out.
const LONGEST_PLACE: usize = 120;

impl Walk<'_> {
    fn private_state(&mut self) {
        self.in_private = true;
        self.globals();
        let first_of_entities = self.found.len();
        for PrivateField { slot, columns, rows, place } in std::mem::take(&mut self.put_off) {
            self.slot = slot;
            self.row(columns, rows, &|| place.clone());
            self.objects();
        }
        self.properties(first_of_entities);
    }

    fn globals(&mut self) {
        for columns in paired(self.images.map(|image| &image.globals[..]), |global| &global.name) {
            if self.private.has_global(&columns[0].name) == self.in_private {
                self.row(columns, columns.map(|column| &column.rows[..]), &|| columns[0].name.clone());
                self.objects();
            }
        }
    }

    /// Then sorts by entity what has been found from `first` on.
    fn properties(&mut self, first: usize) {
        paired(self.images.map(|image| &image.properties[..]), |it| &it.name).for_each(|both| self.property(both));
        self.found[first..].sort_by_key(|it| it.entity.map_or(usize::MAX, |it| ludic::Entity(it).slot()));
        self.slot = None;
    }

    fn entities(&mut self) {
        let (images, before) = (self.images, self.found.len());
        for slot in 0..images[0].slots.len().max(images[1].slots.len()) {
            let living = images.map(|image| image.slots.get(slot).filter(|it| it.alive).map(|_| image.entity(slot)));
            let models = images.map(|image| image.model_name(slot));
            for side in (0..2).filter(|&side| living[side].is_some() && living[0] != living[1]) {
                let values = [0, 1].map(|at| if at == side { "exists" } else { "does not exist" }.into());
                let (entity, model) = (living[side].map(|entity| entity.0), models[side].map(String::from));
                self.found.push(Difference { entity, model, ..Difference::of("", values) });
            }
            let known_to_both = |name| images.iter().all(|image| image.models.iter().any(|it| it.name == name));
            if living[0] == living[1] && models[0] != models[1] && models.into_iter().flatten().all(known_to_both) {
                self.slot = Some(slot);
                self.note("model".into(), models.map(|model| model.unwrap_or("none").into()));
            }
        }
        self.slot = None;
        let numbering = |image: &Image| image.free.iter().rev().map(|&it| image.entity(it as usize)).collect();
        let [left, right]: [Vec<_>; 2] = images.map(numbering);
        if self.found.len() == before && left != right {
            let at = left.iter().zip(&right).take_while(|(left, right)| left == right).count();
            let values = [left, right].map(|it| it.get(at).map_or("a new one".into(), |it| format!("entity {it}'s")));
            self.note(format!("the slot for spawn {} from now", at + 1), values);
        }
    }

    fn property(&mut self, both: [&Property; 2]) {
        let ([left, right], name) = (both, &both[0].name);
        let is_private = self.private.has_property(name);
        let mut fields: Vec<_> = paired(both.map(|it| &it.fields[..]), |field| &field.name).collect();
        fields.retain(|[field, _]| (is_private || self.private.has_field(name, &field.name)) == self.in_private);
        if left.slots == right.slots {
            fields.retain(|[left, right]| !(left.ty.is_literal() && left == right));
        }
        let presence_counts = is_private == self.in_private;
        if fields.is_empty() && !presence_counts {
            return;
        }
        let same_entity = |slot: &u32| {
            let [left, right] = self.images.map(|image| image.slots.get(*slot as usize));
            left.zip(right).is_some_and(|(a, b)| a.alive && b.alive && a.generation == b.generation)
        };
        let only_right = right.slots.iter().filter(|&&slot| left.row_of(slot as usize).is_none());
        let slots: Vec<_> = left.slots.iter().chain(only_right).copied().filter(same_entity).collect();
        for slot in slots {
            self.slot = Some(slot as usize);
            let rows = both.map(|property| property.row_of(slot as usize));
            let [Some(left_row), Some(right_row)] = rows else {
                if presence_counts {
                    self.note(name.clone(), rows.map(|row| if row.is_some() { "attached" } else { "absent" }.into()));
                }
                continue;
            };
            let paused = both.map(|property| property.paused.binary_search(&slot).is_ok());
            if presence_counts && paused[0] != paused[1] {
                self.note(name.clone(), paused.map(switch));
            }
            for &[left, right] in &fields {
                let place = || format!("{name}.{}", left.name);
                self.row([left, right], [left.row(left_row), right.row(right_row)], &place);
            }
            self.objects();
        }
    }

    fn row(&mut self, columns: [&Column; 2], rows: [&[u8]; 2], place: Place) {
        let types = columns.map(|column| column.ty);
        if !self.are_alike(types) || columns[0].array != columns[1].array {
            let values = [0, 1].map(|side| self.images[side].show_row(columns[side], rows[side]));
            return self.note_if_unequal(&place(), values);
        }
        match columns[0].array {
            Some(_) => self.elements(types, rows, place),
            None => self.value(types, rows, place),
        }
    }

    fn elements(&mut self, types: [Type; 2], [left, right]: [&[u8]; 2], place: Place) {
        for (at, (left, right)) in left.chunks(types[0].size()).zip(right.chunks(types[1].size())).enumerate() {
            self.value(types, [left, right], &|| format!("{}[{at}]", place()));
        }
    }

    fn value(&mut self, types: [Type; 2], values: [&[u8]; 2], place: Place) {
        let [left, right] = self.images;
        let equal = match (types.map(Type::plain), values.map(index)) {
            _ if types[0].is_literal() => values[0] == values[1],
            ([Some(Base::String), _], _) => left.text(values[0]) == right.text(values[1]),
            ([Some(Base::Function), _], _) => left.function(values[0]) == right.function(values[1]),
            ([Some(Base::Enum(a)), Some(Base::Enum(b))], _) => {
                let names = [left.variant(a, values[0]), right.variant(b, values[1])];
                // The same number under a name that the other side lacks is a variant that has been renamed.
                let renamed = || !left.enums[a as usize].variants.iter().any(|it| Some(&it.0[..]) == names[1]);
                (names[0].is_some() && names[0] == names[1]) || (values[0] == values[1] && renamed())
            }
            (_, [Some(a), Some(b)]) => self.pair([a, b], place),
            (_, [a, b]) => a == b,
        };
        if !equal {
            let mut shown = [0, 1].map(|side| self.images[side].show(types[side], values[side]));
            if shown[0] == shown[1] {
                shown[1].push_str(", but shared with other places");
            }
            self.note(place(), shown);
        }
    }

    /// Queues two objects for comparing. False when either already has another partner.
    fn pair(&mut self, [a, b]: [usize; 2], place: Place) -> bool {
        if self.partners[0][a].is_none() && self.partners[1][b].is_none() {
            (self.partners[0][a], self.partners[1][b]) = (Some(b), Some(a));
            self.waiting.push_back(([a, b], shortened(place())));
        }
        self.partners[0][a] == Some(b)
    }

    fn objects(&mut self) {
        let images = self.images;
        while let Some((pair, place)) = self.waiting.pop_front() {
            let objects = [0, 1].map(|side| &images[side].objects[pair[side]]);
            if let [Some(left), Some(right)] = objects.map(|object| object.ty.element()) {
                let lengths = objects.map(|object| (object.bytes.len() / left.size()).to_string());
                self.note_if_unequal(&format!("{place} length"), lengths);
                self.elements([left, right], objects.map(|object| &object.bytes[..]), &|| place.clone());
                continue;
            }
            if self.dict(objects, &place) {
                continue;
            }
            let record = objects[0].ty.record().map_or("", |property| &images[0].properties[property].name);
            let fields: [Vec<_>; 2] = [0, 1].map(|side| images[side].fields(objects[side]).collect());
            for [left, right] in paired([&fields[0], &fields[1]], |field| &field.0.name) {
                let (columns, rows) = ([left.0, right.0], [left.1, right.1]);
                let place = || format!("{place}.{}", left.0.name);
                if !self.in_private && self.private.has_field(record, &left.0.name) {
                    self.put_off.push(PrivateField { slot: self.slot, columns, rows, place: place() });
                } else {
                    self.row(columns, rows, &place);
                }
            }
        }
    }

    /// Whether they are two `Dict`s whose entries differ, which says all that their fields could.
    fn dict(&mut self, objects: [&Object; 2], place: &str) -> bool {
        let (images, before) = (self.images, self.found.len());
        let entries = [0, 1].map(|side| images[side].entries(objects[side]).map(Vec::from_iter));
        let [Some(left), Some(right)] = entries else { return false };
        let Some(first) = (0..left.len().max(right.len())).find(|&at| left.get(at) != right.get(at)) else {
            return false;
        };
        let tables = [&left, &right].map(|entries| entries.iter().copied().collect::<FxHashMap<_, _>>());
        for (key, _) in left.iter().chain(right.iter().filter(|(key, _)| !tables[0].contains_key(key))) {
            let values = tables.each_ref().map(|table| table.get(key));
            if values[0] != values[1] {
                self.note(format!("{place}[{key:?}]"), values.map(|it| it.map_or("absent".into(), i32::to_string)));
            }
        }
        if self.found.len() == before {
            let keys = [left, right].map(|it| it.get(first).map_or("absent".into(), |(key, _)| format!("{key:?}")));
            self.note(format!("Dict.keys({place})[{first}]"), keys);
        }
        true
    }

    fn map(&mut self) {
        let maps = self.images.map(|image| &image.map);
        let sizes = maps.map(|map| format!("{} by {}", map.width, map.glyphs.len() / map.width.max(1) as usize));
        if sizes[0] != sizes[1] {
            return self.note("the map's size".into(), sizes);
        }
        let width = maps[0].width as usize;
        for (at, (&left, &right)) in
            maps[0].glyphs.iter().zip(&maps[1].glyphs).enumerate().filter(|(_, it)| it.0 != it.1)
        {
            let glyph = |code: u16| char::from_u32(code.into()).map_or(code.to_string(), |it| format!("{it:?}"));
            self.note(format!("map tile ({}, {})", at % width, at / width), [left, right].map(glyph));
        }
    }

    fn input(&mut self) {
        let images = self.images;
        self.note_if_unequal("the seed", images.map(|image| image.seed.to_string()));
        for ((player, key), flags) in unequal(images.map(|image| &image.keys[..])) {
            let key = u8::try_from(key)
                .ok()
                .filter(u8::is_ascii_graphic)
                .map_or(key.to_string(), |it| format!("{:?}", it as char));
            self.note(format!("player {player}'s key {key}"), flags.map(key_state));
        }
        for (player, places) in unequal(images.map(|image| &image.pointers[..])) {
            self.note(format!("player {player}'s pointer"), places.map(|[x, y]| format!("({x}, {y})")));
        }
    }

    /// Enums and records may have been renamed, so only their kind counts.
    fn are_alike(&self, [left, right]: [Type; 2]) -> bool {
        left.lists == right.lists && std::mem::discriminant(&left.base) == std::mem::discriminant(&right.base)
    }

    fn note_if_unequal(&mut self, place: &str, values: [String; 2]) {
        if values[0] != values[1] {
            self.note(place.to_owned(), values);
        }
    }

    fn note(&mut self, place: String, values: [String; 2]) {
        let (image, slot) = (self.images[0], self.slot);
        let (entity, model) = (slot.map(|it| image.entity(it).0), slot.and_then(|it| image.model_name(it)));
        let (model, is_private) = (model.map(String::from), self.in_private);
        self.found.push(Difference { entity, model, place, is_private, ..Difference::of("", values) });
    }
}

/// The items that both sides have a name for, in the left's order. They are mostly in the same places.
fn paired<T>([left, right]: [&[T]; 2], name: fn(&T) -> &String) -> impl Iterator<Item = [&T; 2]> {
    let mut next = 0;
    left.iter().filter_map(move |item| {
        let at = (next..right.len()).chain(0..next).find(|&at| name(&right[at]) == name(item))?;
        next = at + 1;
        Some([item, &right[at]])
    })
}

/// The keys of two sorted tables whose values differ. A missing value is the default.
fn unequal<K: Ord + Copy, V: Default + Copy + PartialEq>(tables: [&[(K, V)]; 2]) -> Vec<(K, [V; 2])> {
    let mut both = std::collections::BTreeMap::<K, [V; 2]>::new();
    for (side, table) in tables.into_iter().enumerate() {
        table.iter().for_each(|&(key, value)| both.entry(key).or_default()[side] = value);
    }
    both.into_iter().filter(|(_, [left, right])| left != right).collect()
}

fn key_state(flags: u8) -> String {
    let held = if flags & 1 != 0 { "down" } else { "up" };
    let changes = [(2 | 8, ", just pressed"), (4 | 16, ", just released")];
    changes.iter().filter(|change| flags & change.0 != 0).fold(held.to_owned(), |text, change| text + change.1)
}

fn switch(paused: bool) -> String {
    if paused { "disabled" } else { "enabled" }.into()
}

fn shortened(mut place: String) -> String {
    if place.len() > LONGEST_PLACE {
        let keep = LONGEST_PLACE / 3;
        place.replace_range(place.floor_char_boundary(keep)..place.floor_char_boundary(place.len() - keep), "…");
    }
    place
}
