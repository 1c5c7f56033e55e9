//! The quick way to join what most joins are made of: a few short ASCII strings and whole numbers.

use ludic_compiler::ir::Type;

use super::heap::{Heap, kind};

const LONGEST: usize = 104;
/// Past the longest line there is room for one more number, or for a string's padding.
const ROOM: usize = LONGEST + 16;

/// `None` when a value is of another kind, or the line is too long.
#[inline]
pub fn join<'t>(heap: &Heap, mut values: impl Iterator<Item = (&'t Type, u64)>) -> Option<u32> {
    let write = |line: &mut [u8; ROOM]| {
        values.try_fold(0, |at, (ty, value)| match ty {
            Type::String => write_text(line, at, heap, value as u32),
            Type::Int => Some(write_number(line, at, value as i32)).filter(|&end| end <= LONGEST),
            _ => None,
        })
    };
    // SAFETY: this allocates nothing, and writes only digits, signs and narrow strings.
    unsafe { heap.compose(write) }
}

#[inline]
fn write_text(line: &mut [u8; ROOM], at: usize, heap: &Heap, text: u32) -> Option<usize> {
    let end = Some(at + heap.len(text)).filter(|&end| end <= LONGEST && heap.kind(text) == kind::NARROW)?;
    for (index, word) in heap.padded(text).iter().enumerate() {
        *line[at + 8 * index..].first_chunk_mut()? = *word;
    }
    Some(end)
}

#[inline]
fn write_number(line: &mut [u8; ROOM], at: usize, number: i32) -> usize {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number).as_bytes();
    line[at..at + digits.len()].copy_from_slice(digits);
    at + digits.len()
}
