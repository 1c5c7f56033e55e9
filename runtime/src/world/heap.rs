//! Strings, lists and records, in one arena. A handle is an offset, so a snapshot is a plain copy.
//!
//! An object is a kind and a length, each a `u32`, and then its payload. A string's is padded with zeros to 8 bytes.
//! Handle 0 is `null` and `""`.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Pod;

use super::region::Region;
use crate::fault::Outcome;
use crate::limits::MAX_MEMORY;

/// Room for the most that can be live and the most that one frame can add.
pub const HEAP_BYTES: usize = 2 * MAX_MEMORY;

pub const LENGTH: usize = 4;
pub const PAYLOAD: usize = 8;
/// A list's payload is the handle of its buffer, and then how many elements that has room for.
pub const BUFFER: usize = 8;
pub const CAPACITY: usize = 12;

/// An object's first word. The length counts bytes unless the kind says otherwise.
pub mod kind {
    /// An ASCII string.
    pub const NARROW: u32 = 0;
    /// Any other string, a `u32` to a character, so that indexing takes one step. The length counts characters.
    pub const WIDE: u32 = 1;
    pub const BUFFER: u32 = 2;
    /// The length counts elements.
    pub const LIST: u32 = 3;
    pub const LIST_OF_REFERENCES: u32 = 4;
    /// Left behind by the collector. The length is the new handle.
    pub const MOVED: u32 = 5;
    /// Plus the id of the property.
    pub const RECORD: u32 = 6;
}

pub struct Heap {
    pub(super) memory: Region,
    /// Objects below this are the program's literals, and never move.
    pub(super) floor: usize,
    top: AtomicUsize,
    /// Where this frame's allowance ends.
    pub(super) limit: usize,
    /// A collection is worth its cost once the top passes this.
    pub(super) collect_at: usize,
    /// Whether threads are running. They allocate only to word an error.
    pub shared: bool,
}

/// A string's characters.
#[derive(Clone, Copy, PartialEq)]
pub enum Chars<'h> {
    Narrow(&'h [u8]),
    Wide(&'h [u32]),
}

impl Heap {
    pub fn new(mut memory: Region, literals: &[u8]) -> Self {
        let floor = literals.len();
        memory.bytes_mut(0..floor).copy_from_slice(literals);
        Self { memory, floor, top: floor.into(), limit: floor + MAX_MEMORY, collect_at: 0, shared: false }
    }

    pub fn top(&self) -> usize {
        self.top.load(Relaxed)
    }

    /// Replaces every object but the literals. What is left of the frame's allowance stays.
    pub(super) fn replace(&mut self, objects: &[u8]) {
        let allowance = self.limit.saturating_sub(self.top());
        self.top = self.floor.into();
        self.append(objects);
        self.limit = HEAP_BYTES.min(self.top() + allowance);
    }

    pub(super) fn append(&mut self, objects: &[u8]) {
        let start = self.top();
        self.memory.bytes_mut(start..start + objects.len()).copy_from_slice(objects);
        self.top = (start + objects.len()).into();
    }

    pub fn renew_allowance(&mut self) {
        self.limit = HEAP_BYTES.min(self.top() + MAX_MEMORY);
    }

    #[inline]
    pub fn kind(&self, handle: u32) -> u32 {
        self.memory.get(handle as usize, 0)
    }

    #[inline]
    pub fn len(&self, handle: u32) -> usize {
        self.memory.get::<u32>(handle as usize + LENGTH, 0) as usize
    }

    /// The payload of a record.
    pub fn record(&self, handle: u32) -> &[u8] {
        self.memory.slice(handle as usize + PAYLOAD, self.len(handle))
    }

    pub fn record_mut(&mut self, handle: u32) -> &mut [u8] {
        self.memory.slice_mut(handle as usize + PAYLOAD, self.len(handle))
    }

    /// The bytes of a list whose elements take `size` each.
    pub fn elements(&self, list: u32, size: usize) -> &[u8] {
        self.memory.slice(self.first_element(list), self.len(list) * size)
    }

    pub fn elements_mut(&mut self, list: u32, size: usize) -> &mut [u8] {
        self.memory.slice_mut(self.first_element(list), self.len(list) * size)
    }

    #[inline]
    pub fn chars(&self, text: u32) -> Chars<'_> {
        let (start, len) = (text as usize + PAYLOAD, self.len(text));
        match self.kind(text) {
            kind::NARROW => Chars::Narrow(self.memory.slice(start, len)),
            _ => Chars::Wide(self.memory.slice(start, len)),
        }
    }

    /// The characters of an ASCII string, with their padding.
    #[inline]
    pub(super) fn padded(&self, text: u32) -> &[[u8; 8]] {
        self.memory.slice(text as usize + PAYLOAD, self.len(text).div_ceil(8))
    }

    #[inline]
    pub fn text(&self, text: u32) -> Cow<'_, str> {
        self.chars(text).to_str()
    }

    pub fn new_text(&self, text: &str) -> Outcome<u32> {
        match text {
            "" => Ok(0),
            _ if text.is_ascii() => self.new_narrow([text.as_bytes()].into_iter()),
            _ => {
                let len = text.chars().count();
                let (handle, payload) = self.allocate::<u32>(kind::WIDE, len, len)?;
                payload.iter_mut().zip(text.chars()).for_each(|(cell, char)| *cell = char.into());
                Ok(handle)
            }
        }
    }

    /// The ASCII `parts` as one string.
    #[inline]
    pub fn new_narrow<'p>(&self, parts: impl Iterator<Item = &'p [u8]> + Clone) -> Outcome<u32> {
        let len = parts.clone().map(<[u8]>::len).sum();
        if len == 0 {
            return Ok(0);
        }
        let (handle, mut rest) = self.allocate::<u8>(kind::NARROW, len, len)?;
        for part in parts {
            rest.split_off_mut(..part.len()).expect("the parts were measured").copy_from_slice(part);
        }
        Ok(handle)
    }

    /// A string that `write` puts straight on top of the heap. It gives the length, which must leave 8 bytes of the room
    /// to spare. `None` when it gives up, when threads are running, or when the heap is nearly full.
    ///
    /// # Safety
    /// `write` must not allocate, and must write ASCII to every byte up to the length.
    #[inline]
    pub(super) unsafe fn compose<const ROOM: usize>(
        &self,
        write: impl FnOnce(&mut [u8; ROOM]) -> Option<usize>,
    ) -> Option<u32> {
        let start = Some(self.top()).filter(|top| !self.shared && top + PAYLOAD + ROOM <= self.limit)?;
        // SAFETY: nothing above the top is in use, and nobody else can move it meanwhile.
        let (header, room) = unsafe { self.memory.claim::<u8>(start, PAYLOAD + ROOM) }.split_at_mut(PAYLOAD);
        let len = write(room.first_chunk_mut()?)?;
        if len == 0 {
            return Some(0);
        }
        room[len..len + 8].fill(0);
        header.copy_from_slice(bytemuck::bytes_of(&[kind::NARROW, len as u32]));
        self.top.store(start + object_size(kind::NARROW, len), Relaxed);
        Some(start as u32)
    }

    /// A record whose every byte is zero.
    pub fn new_record(&self, property: usize, bytes: usize) -> Outcome<u32> {
        let (handle, payload) = self.allocate::<u8>(kind::RECORD + property as u32, bytes, bytes)?;
        payload.fill(0);
        Ok(handle)
    }

    /// A list of the values in `bytes`, which take `size` each.
    pub fn new_list(&self, references: bool, size: usize, bytes: &[u8]) -> Outcome<u32> {
        self.new_list_of(references, size, bytes.len() / size, bytes)
    }

    /// A list of `len` elements that starts with `bytes`. The caller must write the rest at once.
    pub fn new_list_of(&self, references: bool, size: usize, len: usize, bytes: &[u8]) -> Outcome<u32> {
        let buffer = if len == 0 { 0 } else { self.new_buffer(bytes, len * size)? };
        let (list, payload) = self.allocate::<u32>(kind::LIST + u32::from(references), len, 2)?;
        payload.copy_from_slice(&[buffer, len as u32]);
        Ok(list)
    }

    /// Makes room in a full list. Only the thread that may write the list calls this.
    pub fn grow(&self, list: u32, size: usize) -> Outcome {
        let capacity = (2 * self.len(list)).max(4);
        let old = self.first_element(list) - PAYLOAD;
        let buffer =
            if !self.shared && old >= self.floor && old + object_size(kind::BUFFER, self.len(old as u32)) == self.top()
            {
                // The newest object grows where it is.
                self.ensure_room(capacity * size)?;
                self.top.store(old, Relaxed);
                self.allocate::<u8>(kind::BUFFER, capacity * size, capacity * size)?.0
            } else {
                self.new_buffer(self.elements(list, size), capacity * size)?
            };
        // SAFETY: a loop runs on threads only when it writes no list that another thread can see.
        unsafe { self.memory.claim(list as usize + BUFFER, 2) }.copy_from_slice(&[buffer, capacity as u32]);
        Ok(())
    }

    /// Fails as allocating `bytes` would, before the work of producing them.
    pub fn ensure_room(&self, bytes: usize) -> Outcome {
        if self.top() + bytes > self.limit { Err(OUT_OF_MEMORY.into()) } else { Ok(()) }
    }

    fn first_element(&self, list: u32) -> usize {
        self.memory.get::<u32>(list as usize + BUFFER, 0) as usize + PAYLOAD
    }

    fn new_buffer(&self, start: &[u8], bytes: usize) -> Outcome<u32> {
        let (handle, payload) = self.allocate::<u8>(kind::BUFFER, bytes, bytes)?;
        payload[..start.len()].copy_from_slice(start);
        Ok(handle)
    }

    #[inline]
    #[expect(clippy::mut_from_ref, reason = "each call hands out bytes that nobody else has")]
    fn allocate<T: Pod>(&self, kind: u32, len: usize, count: usize) -> Outcome<(u32, &mut [T])> {
        let size = (PAYLOAD + count * size_of::<T>()).next_multiple_of(8);
        let bump = |top: usize| Some(top + size).filter(|&end| end <= self.limit);
        let start = if self.shared {
            self.top.fetch_update(Relaxed, Relaxed, bump).map_err(|_| OUT_OF_MEMORY)?
        } else {
            let start = self.top();
            self.top.store(bump(start).ok_or(OUT_OF_MEMORY)?, Relaxed);
            start
        };
        // SAFETY: moving the top gave these bytes to this call alone.
        let words = unsafe { self.memory.claim::<u64>(start, size / 8) };
        if kind <= kind::WIDE {
            words[size / 8 - 1] = 0;
        }
        words[0] = bytemuck::cast([kind, len as u32]);
        Ok((start as u32, &mut bytemuck::cast_slice_mut(&mut words[1..])[..count]))
    }
}

const OUT_OF_MEMORY: &str = "more than 1 GiB was allocated within one frame";

impl<'h> Chars<'h> {
    #[inline]
    pub fn to_str(self) -> Cow<'h, str> {
        match self {
            // SAFETY: narrow strings are only ever made from ASCII.
            Chars::Narrow(bytes) => Cow::Borrowed(unsafe { str::from_utf8_unchecked(bytes) }),
            Chars::Wide(chars) => chars.iter().filter_map(|&char| char::from_u32(char)).collect(),
        }
    }

    /// Equal strings have equal bytes.
    pub fn bytes(self) -> &'h [u8] {
        match self {
            Chars::Narrow(bytes) => bytes,
            Chars::Wide(chars) => bytemuck::cast_slice(chars),
        }
    }
}

/// The bytes of an object, header included.
pub(super) fn object_size(kind: u32, len: usize) -> usize {
    let payload = match kind {
        kind::WIDE => 4 * len,
        kind::LIST | kind::LIST_OF_REFERENCES => 8,
        _ => len,
    };
    (PAYLOAD + payload).next_multiple_of(8)
}

/// The start of a heap that holds `texts`, and their handles. Handle 0 reads as an empty string and an empty list.
pub(super) fn literals<'t>(texts: impl Iterator<Item = &'t str> + Clone) -> (Vec<u8>, Vec<u32>) {
    let room = texts.clone().map(|text| object_size(kind::WIDE, text.len())).sum::<usize>() + 16;
    let heap = Heap::new(Region::reserve(room).expect("the source fitted in memory"), &[0; 16]);
    let heap = Heap { limit: room, ..heap };
    let handles = texts.map(|text| heap.new_text(text).expect("room was made")).collect();
    (heap.memory.bytes(0..heap.top()).to_vec(), handles)
}
