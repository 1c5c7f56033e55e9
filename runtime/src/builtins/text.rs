//! Strings.

use std::borrow::Cow;

use ludic_compiler::nearest_names;

use super::word::{Text, Texts};
use crate::fault::{Outcome, fail};
use crate::sim::Context;
use crate::world::heap::{Chars, Heap};

super::natives! {
    [Allocates] fn slice in Core(context, text: Text, from: i32, to: i32) -> Text {
        let heap = &context.world().heap;
        let (len, range) = (heap.len(text.0), from as usize..to as usize);
        if from < 0 || to < from || range.end > len {
            fail!("the slice {from}..{to} does not fit a string of length {len}");
        }
        match heap.chars(text.0) {
            Chars::Narrow(bytes) => heap.new_narrow([&bytes[range]].into_iter()).map(Text),
            Chars::Wide(chars) => heap.new_text(&Chars::Wide(&chars[range]).to_str()).map(Text),
        }
    }

    [] fn hash in Core(context, text: Text) -> i32 {
        let heap = read(context, &[text])?;
        Ok(twox_hash::XxHash3_64::oneshot(heap.chars(text.0).bytes()) as i32)
    }

    /// Where `part` first starts in `text`, or -1.
    [] fn index_of in Text(context, text: Text, part: Text) -> i32 {
        let heap = read(context, &[text, part])?;
        if let (Chars::Narrow(text), Chars::Narrow(part)) = (heap.chars(text.0), heap.chars(part.0)) {
            return Ok(find_bytes(text, part).map_or(-1, |at| at as i32));
        }
        let text = heap.text(text.0);
        Ok(text.find(&*heap.text(part.0)).map_or(-1, |at| text[..at].chars().count() as i32))
    }

    /// Whether `text` begins with `prefix`.
    [] fn starts_with in Text(context, text: Text, prefix: Text) -> bool {
        let heap = read(context, &[text, prefix])?;
        Ok(heap.text(text.0).starts_with(&*heap.text(prefix.0)))
    }

    /// Whether `text` ends with `suffix`.
    [] fn ends_with in Text(context, text: Text, suffix: Text) -> bool {
        let heap = read(context, &[text, suffix])?;
        Ok(heap.text(text.0).ends_with(&*heap.text(suffix.0)))
    }

    /// The pieces between separators, empty ones too. An empty separator gives each character.
    [Allocates] fn split in Text(context, text: Text, separator: Text) -> Texts {
        let heap = read(context, &[text, separator])?;
        let (text, separator) = (heap.text(text.0), heap.text(separator.0));
        new_texts(heap, text.split(&*separator).filter(|piece| !(piece.is_empty() && separator.is_empty())))
    }

    /// The parts as one string, with the separator between them.
    [Allocates] fn join in Text(context, parts: Texts, separator: Text) -> Text {
        let heap = &context.world().heap;
        let handles = texts(heap, parts)?;
        let count = handles.len();
        heap.ensure_room(handles.iter().map(|&part| heap.len(part) + heap.len(separator.0)).sum())?;
        let joined = handles.iter().map(|&part| heap.text(part)).collect::<Vec<_>>().join(&heap.text(separator.0));
        let joined = heap.new_text(&joined)?;
        context.charge(20 * count).map(|()| Text(joined))
    }

    /// The whole number that `text` spells. Anything else is an error.
    [] fn to_int in Text(context, text: Text) -> i32 {
        let text = read(context, &[text])?.text(text.0);
        text.trim().parse().map_err(|_| format!("{text:.80?} is not a whole number that fits an `int`").into())
    }

    /// For an error about an unknown name: a phrase that offers the nearest of the known ones.
    [Allocates] fn nearest in Text(context, name: Text, among: Texts) -> Text {
        context.charge(5000 * texts(&context.world().heap, among)?.len())?;
        let heap = &context.world().heap;
        let known: Vec<Cow<str>> = texts(heap, among)?.iter().map(|&known| heap.text(known)).collect();
        heap.new_text(&offer(&heap.text(name.0), known.iter().map(AsRef::as_ref))).map(Text)
    }
}

/// Words the names that an unknown `name` may have been meant as.
pub fn offer<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> String {
    let quoted: Vec<_> = nearest_names(name, known.filter(|known| !known.is_empty()), 3)
        .iter()
        .map(|name| format!("`{name}`"))
        .collect();
    match quoted.as_slice() {
        [] => "none is defined".into(),
        [only] => format!("did you mean {only}?"),
        [nearer @ .., last] => format!("did you mean {} or {last}?", nearer.join(", ")),
    }
}

pub fn new_texts<'t>(heap: &Heap, texts: impl Iterator<Item = &'t str>) -> Outcome<Texts> {
    let handles = texts.map(|text| heap.new_text(text)).collect::<Outcome<Vec<u32>>>()?;
    heap.new_list(true, 4, bytemuck::cast_slice(&handles)).map(Texts)
}

#[inline]
fn find_bytes(text: &[u8], part: &[u8]) -> Option<usize> {
    match part {
        // In a short text, preparing a search in linear time costs more than it saves.
        [first, ..] if text.len() <= 64 => memchr::memchr_iter(*first, text).find(|&at| text[at..].starts_with(part)),
        _ => memchr::memmem::find(text, part),
    }
}

fn texts(heap: &Heap, list: Texts) -> Outcome<&[u32]> {
    if list.0 == 0 {
        fail!("this list is `null`");
    }
    Ok(bytemuck::cast_slice(heap.elements(list.0, 4)))
}

/// The heap, once reading `texts` has been paid for.
#[inline]
fn read<'c>(context: &'c mut Context, texts: &[Text]) -> Outcome<&'c Heap> {
    context.charge(texts.iter().map(|text| 4 * context.world().heap.len(text.0)).sum())?;
    Ok(&context.world().heap)
}
