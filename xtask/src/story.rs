//! Sorts trace records into what stands as each entity's explanation: the latest notes from each system.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;
use ludic::trace::{Event, Mark, Note, Record, Tone};
use ludic::{Entity, Fixed};
use serde_json::{Value, json};

/// Cloning it shares the chapters.
#[derive(Clone, Default)]
pub struct Stories(BTreeMap<i32, Vec<Rc<Chapter>>>);

/// What one system noted about one entity on one frame.
pub struct Chapter {
    /// An index into the schedule.
    pub system: Option<usize>,
    pub frame: i32,
    pub topics: IndexMap<String, Vec<Note>>,
    /// Where each note with a key is, by the index of its topic and that key.
    keyed: BTreeMap<(usize, i32), usize>,
}

/// Tells a new event from a question that has been asked, and answered the same way, just before.
#[derive(Default)]
pub struct Repeats(BTreeMap<(i32, String), Event>);

/// The topic of vetoes. Any system can have it, so it says nothing of which chapter follows which.
const LISTENERS: &str = "listeners";
/// Frames for which a veto stays on show when its system has nothing else to say.
const VETO_LIFE: i32 = 30;

impl Stories {
    /// Takes in one frame's records, and gives back its events with their subjects.
    pub fn add(&mut self, frame: i32, records: Vec<Record>) -> Vec<(Entity, Event)> {
        let (mut events, mut chapters) = (Vec::new(), BTreeMap::new());
        for Record { entity, system, mark, .. } in records {
            match mark {
                Mark::Event(event) => events.push((entity, event)),
                Mark::Note(note) => {
                    chapters.entry((entity.0, system)).or_insert_with(|| Chapter::new(system, frame)).add(note)
                }
                _ => {}
            }
        }
        for ((entity, _), chapter) in chapters {
            let story = self.0.entry(entity).or_default();
            story.retain(|old| !chapter.replaces(old));
            story.insert(story.partition_point(|old| old.system < chapter.system), Rc::new(chapter));
        }
        events
    }

    /// In the order in which their systems run.
    pub fn of(&self, entity: Entity, frame: i32) -> impl Iterator<Item = &Rc<Chapter>> {
        let stands =
            move |chapter: &&Rc<Chapter>| frame - chapter.frame <= VETO_LIFE || chapter.subjects().next().is_some();
        self.0.get(&entity.0).into_iter().flatten().filter(stands)
    }

    pub fn retain(&mut self, is_alive: impl Fn(Entity) -> bool) {
        self.0.retain(|&entity, _| is_alive(Entity(entity)));
    }
}

impl Chapter {
    /// Of the notes that `Sim::inspect` gave.
    pub fn inspected(frame: i32, records: Vec<Record>) -> Self {
        let mut chapter = Self::new(None, frame);
        for record in records {
            if let Mark::Note(note) = record.mark {
                chapter.add(note);
            }
        }
        chapter
    }

    /// Its topics, but for those that hold only knobs.
    pub fn explanations(&self) -> impl Iterator<Item = (&String, &Vec<Note>)> {
        self.topics.iter().filter(|(_, notes)| notes.iter().any(|note| !note.is_knob))
    }

    fn new(system: Option<usize>, frame: i32) -> Self {
        Self { system, frame, topics: IndexMap::new(), keyed: BTreeMap::new() }
    }

    fn add(&mut self, note: Note) {
        let entry = self.topics.entry(note.topic.clone());
        let (topic, notes) = (entry.index(), entry.or_default());
        let index = note.key.map_or(notes.len(), |key| *self.keyed.entry((topic, key)).or_insert(notes.len()));
        if index == notes.len() { notes.push(note) } else { notes[index] = note }
    }

    /// A system that takes over a topic, as when an NPC changes its model, ends the old one's chapter.
    fn replaces(&self, old: &Self) -> bool {
        old.system == self.system || (old.frame < self.frame && self.subjects().any(|it| old.topics.contains_key(it)))
    }

    fn subjects(&self) -> impl Iterator<Item = &String> {
        self.topics.keys().filter(|topic| *topic != LISTENERS)
    }
}

impl Repeats {
    pub fn is_news(&mut self, subject: Entity, event: &Event) -> bool {
        !event.cancellable
            || self.0.insert((subject.0, event_name(event).to_owned()), event.clone()).as_ref() != Some(event)
    }
}

/// How much of a full bar each value is: of 1, or of the largest value if that is more.
pub fn bar_share(notes: &[Note], value: Fixed) -> f32 {
    let full = notes.iter().filter_map(|note| note.value).fold(Fixed::ONE, Fixed::max);
    (value.to_num::<f32>() / full.to_num::<f32>()).max(0.0)
}

pub fn tone_name(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Active => "active",
        Tone::Good => "good",
        Tone::Bad => "bad",
        Tone::Faint => "faint",
    }
}

/// So that tones can be told apart without colour.
pub fn tone_sign(tone: Tone) -> char {
    match tone {
        Tone::Active => '>',
        Tone::Good => '+',
        Tone::Bad => 'x',
        Tone::Plain | Tone::Faint => ' ',
    }
}

/// The note's text, and the listener that made it.
pub fn note_text(note: &Note) -> String {
    note.place.as_ref().map_or_else(|| note.text.clone(), |place| format!("{} by {place}", note.text))
}

pub fn event_name(event: &Event) -> &str {
    event.text.split('(').next().unwrap_or_default()
}

pub fn event_text(event: &Event) -> String {
    event.vetoes.iter().fold(event.text.clone(), |text, place| format!("{text}, vetoed by {place}"))
}

pub fn place_json(place: &ludic::trace::Place) -> Value {
    json!({ "listener": place.listener, "file": place.file, "line": place.line })
}
