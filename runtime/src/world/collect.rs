//! The garbage collector: it copies what can be reached to the side, and then back to the start of the heap.

use super::heap::{BUFFER, Heap, LENGTH, PAYLOAD, kind, object_size};
use super::region::set_bits;
use super::{Layout, World};
use crate::fault::{Outcome, fail};
use crate::limits::MAX_MEMORY;

/// Heaps smaller than this are not worth collecting.
const SLACK: usize = 256 << 10;

impl World {
    #[inline]
    pub fn wants_collection(&self) -> bool {
        self.heap.top() > self.heap.collect_at
    }

    /// No generated code may hold a handle that is not in `roots`.
    pub fn collect<'r>(&mut self, roots: impl Iterator<Item = &'r mut u32>) {
        let (slots, blocks) = (self.slots(), self.blocks());
        let (ir, layout) = (&self.shape.ir, &self.shape.layout);
        let mut words = std::mem::take(&mut self.spare_heap);
        words.clear();
        let mut copier = Copier { base: self.heap.floor, heap: &mut self.heap, words };
        roots.for_each(|root| copier.forward(root));
        for (global, &offset) in ir.globals.iter().zip(&layout.globals) {
            if global.ty.is_reference() {
                copier.forward(self.memory.at(offset, 0));
            }
        }
        let mut scanned = 0;
        for property in &layout.properties {
            for field in property.references.iter().map(|id| layout.fields[id.0]) {
                let width = field.size / 4;
                // SAFETY: the column is apart from the bitset that is read below, and the world is ours alone.
                let rows = unsafe { self.memory.claim::<u32>(field.column, slots * width) };
                if self.keeps_absent_rows {
                    // An untouched page stays untouched.
                    rows.iter_mut().filter(|handle| **handle != 0).for_each(|handle| copier.forward(handle));
                    scanned += field.size * slots;
                    continue;
                }
                for slot in set_bits(self.memory.slice(property.present, blocks)) {
                    rows[slot * width..][..width].iter_mut().for_each(|handle| copier.forward(handle));
                    scanned += field.size;
                }
            }
        }
        let words = copier.finish(layout);
        self.heap.replace(bytemuck::cast_slice(&words));
        self.heap.collect_at = self.heap.top() + 4 * words.len() + scanned + SLACK;
        self.spare_heap = words;
    }

    /// Fails when more is live than the limit allows.
    pub fn check_memory<'r>(&mut self, roots: impl Iterator<Item = &'r mut u32>) -> Outcome {
        let too_much = |world: &World| world.heap.top() + world.header().row_bytes as usize > MAX_MEMORY;
        if too_much(self) {
            self.collect(roots);
            if too_much(self) {
                fail!("more than 1 GiB of properties, strings, lists and records is live");
            }
        }
        Ok(())
    }

    /// Copies out what `roots` reach, as objects to be placed at `base`. It spoils the heap, which must be replaced.
    pub(super) fn rescue<'r>(&mut self, roots: impl Iterator<Item = &'r mut u32>, base: usize) -> Vec<u32> {
        let mut copier = Copier { heap: &mut self.heap, base, words: Vec::new() };
        roots.for_each(|root| copier.forward(root));
        copier.finish(&self.shape.layout)
    }
}

struct Copier<'h> {
    heap: &'h mut Heap,
    /// The handle that the first copy will have.
    base: usize,
    words: Vec<u32>,
}

impl Copier<'_> {
    #[inline]
    fn forward(&mut self, handle: &mut u32) {
        let old = *handle as usize;
        if old < self.heap.floor {
            return;
        }
        let (kind, len) = (self.heap.kind(*handle), self.heap.len(*handle));
        if kind == kind::MOVED {
            *handle = len as u32;
            return;
        }
        *handle = (self.base + 4 * self.words.len()) as u32;
        self.words.extend_from_slice(self.heap.memory.slice(old, object_size(kind, len) / 4));
        self.heap.memory.slice_mut(old, 2).copy_from_slice(&[kind::MOVED, *handle]);
    }

    fn forward_copied(&mut self, words: std::ops::Range<usize>) {
        for at in words {
            let mut handle = self.words[at];
            self.forward(&mut handle);
            self.words[at] = handle;
        }
    }

    /// Follows the references of every copy, which makes more copies, until it catches up.
    fn finish(mut self, layout: &Layout) -> Vec<u32> {
        let mut at = 0;
        while at < self.words.len() {
            let (kind, len) = (self.words[at], self.words[at + LENGTH / 4] as usize);
            if let kind::LIST | kind::LIST_OF_REFERENCES = kind {
                let buffer = at + BUFFER / 4;
                self.forward_copied(buffer..buffer + 1);
                if kind == kind::LIST_OF_REFERENCES && len > 0 {
                    let first = (self.words[buffer] as usize + PAYLOAD - self.base) / 4;
                    self.forward_copied(first..first + len);
                }
            } else if let Some(property) = kind.checked_sub(kind::RECORD) {
                for field in layout.properties[property as usize].references.iter().map(|id| layout.fields[id.0]) {
                    let first = at + (PAYLOAD + field.in_record) / 4;
                    self.forward_copied(first..first + field.size / 4);
                }
            }
            at += object_size(kind, len) / 4;
        }
        self.words
    }
}
