//! The Rust functions that generated code calls for strings and objects, and its names for `perf`.

use std::io::Write;
use std::sync::{LazyLock, Mutex};

use ludic_compiler::ir::Type;

use crate::fault::Outcome;
use crate::sim::Context;
use crate::world::heap::{Chars, kind};
use crate::world::line;

pub extern "C" fn new_record(context: &mut Context, property: usize, bytes: usize) -> u64 {
    let record = context.world().heap.new_record(property, bytes);
    context.report(record.map(u64::from))
}

pub extern "C" fn new_list(context: &mut Context, references: usize, size: usize, len: usize) -> u64 {
    let list = context.world().heap.new_list_of(references != 0, size, len, &[]);
    context.report(list.map(u64::from))
}

pub extern "C" fn grow_list(context: &mut Context, list: u64, size: usize) -> u64 {
    let grown = context.world().heap.grow(list as u32, size);
    context.report(grown.map(|()| 0))
}

/// Below, at or above zero, by code points.
pub extern "C" fn compare_texts(context: &mut Context, left: u64, right: u64) -> u64 {
    let heap = &context.world().heap;
    let (left, right) = (heap.chars(left as u32), heap.chars(right as u32));
    let order = match (left, right) {
        (Chars::Narrow(left), Chars::Narrow(right)) => left.cmp(right),
        (Chars::Wide(left), Chars::Wide(right)) => left.cmp(right),
        (Chars::Narrow(left), Chars::Wide(right)) => {
            left.iter().map(|&char| u32::from(char)).cmp(right.iter().copied())
        }
        (Chars::Wide(left), Chars::Narrow(right)) => {
            left.iter().copied().cmp(right.iter().map(|&char| u32::from(char)))
        }
    };
    let steps = left.bytes().len().min(right.bytes().len()) / 8;
    let paid = context.charge(steps);
    context.report(paid.map(|()| order as i64 as u64))
}

/// # Safety
/// `types` and `words` must each point to `count` entries.
pub unsafe extern "C" fn join(
    context: &mut Context,
    types: *const Type,
    words: *const u64,
    count: usize,
    quoted: u64,
) -> u64 {
    // SAFETY: the caller's promise.
    let (types, words) =
        unsafe { (std::slice::from_raw_parts(types, count), std::slice::from_raw_parts(words, count)) };
    let joined = join_values(context, types, words, quoted != 0);
    context.report(joined.map(u64::from))
}

fn join_values(context: &mut Context, types: &[Type], words: &[u64], quoted: bool) -> Outcome<u32> {
    let (machine, _, text) = context.split();
    let (world, heap) = (&machine.world, &machine.world.heap);
    let values = || types.iter().zip(words.iter().copied());
    if !quoted && let Some(line) = line::join(heap, values()) {
        return Ok(line);
    }
    if !quoted && values().all(|(ty, word)| matches!(ty, Type::String) && heap.kind(word as u32) == kind::NARROW) {
        return heap.new_narrow(words.iter().map(|&word| heap.chars(word as u32).bytes()));
    }
    heap.ensure_room(
        values().filter(|(ty, _)| matches!(ty, Type::String)).map(|(_, word)| heap.len(word as u32)).sum(),
    )?;
    text.clear();
    values().for_each(|(ty, word)| world.show(text, ty, word, quoted));
    heap.new_text(text)
}

/// With `LUDIC_PERF_MAP` set, `perf` shows generated code by its Ludic names.
#[allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "only a profiler reads this file")]
pub fn tell_profiler(address: *const u8, size: usize, name: impl FnOnce() -> String) {
    static MAP: LazyLock<Option<Mutex<std::fs::File>>> = LazyLock::new(|| {
        std::env::var_os("LUDIC_PERF_MAP")?;
        std::fs::File::create(format!("/tmp/perf-{}.map", std::process::id())).ok().map(Mutex::new)
    });
    if let Some(Ok(mut map)) = MAP.as_ref().map(Mutex::lock) {
        let _ = writeln!(map, "{:x} {size:x} {}", address as usize, name());
    }
}
