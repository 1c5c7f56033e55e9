//! Stores values that change over time, compactly. `inspector/src/tracks.js` reads them.
//!
//! A value is JSON text. Its numbers are cut out, which leaves a template that many values share. An entry of a track
//! is then the frames since the last entry, the template's index, and how each number differs from the last time that
//! the track had this template: all as varints.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Tracks {
    templates: IndexSet<String>,
    /// By entity and then by name.
    tracks: BTreeMap<i32, BTreeMap<String, Track>>,
}

#[derive(Default)]
struct Track {
    bytes: Vec<u8>,
    frame: i32,
    text: String,
    /// By template.
    numbers: HashMap<usize, Vec<i64>>,
}

/// JSON text never holds these two. The second stands for digits after a point, stored behind a leading 1.
const INTEGER: char = '\u{1}';
const DECIMALS: char = '\u{2}';
/// Numbers stay within what JavaScript holds exactly.
const MOST_DIGITS: usize = 12;

impl Tracks {
    /// The value holds from `frame` until the track is set to another.
    pub fn set(&mut self, entity: i32, name: &str, frame: i32, value: impl Serialize) {
        self.write(entity, name, frame, value, false);
    }

    /// Adds an entry, even if it is the same as the last.
    pub fn push(&mut self, entity: i32, name: &str, frame: i32, value: impl Serialize) {
        self.write(entity, name, frame, value, true);
    }

    pub fn has(&self, entity: i32, name: &str) -> bool {
        self.tracks.get(&entity).is_some_and(|tracks| tracks.contains_key(name))
    }

    /// Sets to `null` those of an entity's tracks that start with `prefix` and are not among `kept`.
    pub fn clear_others(&mut self, entity: i32, prefix: &str, kept: &[String], frame: i32) {
        let names = self.tracks.get(&entity).into_iter().flat_map(BTreeMap::keys);
        let others: Vec<_> = names.filter(|name| name.starts_with(prefix) && !kept.contains(name)).cloned().collect();
        others.iter().for_each(|name| self.set(entity, name, frame, Value::Null));
    }

    /// Appends the entries to `bytes`, and describes them. Tracks of one name go together, which compresses better.
    pub fn finish(self, bytes: &mut Vec<u8>) -> Value {
        let mut by_name = BTreeMap::<String, Vec<(i32, Track)>>::new();
        for (entity, tracks) in self.tracks {
            tracks.into_iter().for_each(|(name, track)| by_name.entry(name).or_default().push((entity, track)));
        }
        let start = bytes.len();
        let describe = |(name, tracks): (String, Vec<(i32, Track)>)| {
            tracks.iter().for_each(|(_, track)| bytes.extend(&track.bytes));
            let (entities, lengths): (Vec<_>, Vec<_>) = tracks.iter().map(|it| (it.0, it.1.bytes.len())).unzip();
            json!({ "name": name, "entities": entities, "lengths": lengths })
        };
        let groups: Vec<_> = by_name.into_iter().map(describe).collect();
        json!({ "start": start, "groups": groups, "templates": Vec::from_iter(self.templates) })
    }

    fn write(&mut self, entity: i32, name: &str, frame: i32, value: impl Serialize, always: bool) {
        let text = serde_json::to_string(&value).expect("values are plain data");
        let tracks = self.tracks.entry(entity).or_default();
        let track = match tracks.get_mut(name) {
            Some(track) if track.text == text && !always => return,
            Some(track) => track,
            None if text == "null" => return,
            None => tracks.entry(name.to_owned()).or_default(),
        };
        let (template, numbers) = split(&text);
        let (index, _) = self.templates.insert_full(template);
        let before = track.numbers.entry(index).or_insert_with(|| vec![0; numbers.len()]);
        let changes = numbers.iter().zip(&*before).map(|(now, before)| now - before);
        let entry = [i64::from(frame) - i64::from(track.frame), index as i64].into_iter().chain(changes);
        entry.for_each(|number| write_varint(&mut track.bytes, number));
        (*before, track.frame, track.text) = (numbers, frame, text);
    }
}

fn split(text: &str) -> (String, Vec<i64>) {
    let (mut template, mut numbers, mut rest) = (String::with_capacity(text.len()), Vec::new(), text);
    while let Some(start) = rest.bytes().position(|byte| byte.is_ascii_digit()) {
        template.push_str(&rest[..start]);
        let length = rest[start..].bytes().take(MOST_DIGITS).take_while(u8::is_ascii_digit).count();
        let digits = &rest[start..start + length];
        let mut number: i64 = digits.parse().expect("they are digits");
        if template.ends_with('.') || (length > 1 && digits.starts_with('0')) {
            number += 10_i64.pow(length as u32);
            template.push(DECIMALS);
        } else {
            if number != 0 && template.ends_with('-') {
                template.pop();
                number = -number;
            }
            template.push(INTEGER);
        }
        numbers.push(number);
        rest = &rest[start + length..];
    }
    (template + rest, numbers)
}

/// The sign goes in the lowest bit, and then seven bits go in each byte, the lowest first.
fn write_varint(bytes: &mut Vec<u8>, number: i64) {
    let mut bits = number.unsigned_abs() << 1 | u64::from(number < 0);
    while bits >= 0x80 {
        bytes.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    bytes.push(bits as u8);
}
