//! Hands the members of a chunk to a loop's wide form, a group of lanes at a time.

use ludic_compiler::ir::LoopId;

use super::super::Body;
use crate::sim::{CHUNK, Context};

/// If most lanes of this many groups are lost, the rest of the chunk is left to the ordinary code.
const TRIAL: usize = 2;
/// A wide form looks no further than this down its list for rows to prefetch.
pub const MOST_LOOKAHEAD: usize = 8;

/// The bits of the most steps that one turn in lanes may take.
pub const TURN_STEP_BITS: u32 = 16;

/// A word for each block of a chunk, and one that a wide form may read past the end.
pub type Masks = [u64; CHUNK + 1];

/// `masks` has the members of each block from `first_block` up to `end_block`, and then those that are left.
pub extern "C" fn sweep(
    context: &mut Context,
    id: usize,
    captures: u64,
    masks: &mut Masks,
    first_block: usize,
    end_block: usize,
) -> u64 {
    let (form, blocks) = (context.wide_form, end_block - first_block);
    let body = Body::Loop { id: LoopId(id), form }.number(&context.world().shape.ir);
    // Lanes do not check the budget, so the last of it is spent by the ordinary code.
    let has_fuel = context.fuel > (64 * CHUNK as i64) << TURN_STEP_BITS;
    let is_offered = form > 0 && has_fuel && context.code().is_warming();
    let Some(entry) = is_offered.then(|| context.code().entry(body).ok()).flatten() else { return 0 };

    let (mut firsts, start) = ([0; 8 * CHUNK + MOST_LOOKAHEAD], 64 * first_block as u32);
    let list = if form == 1 { list::<8> } else { list::<16> };
    let count = list(&masks[..blocks], start, &mut firsts);
    let mut run = |groups: std::ops::Range<usize>, masks: &mut Masks| {
        let (list, bitset) = (firsts.as_ptr(), masks.as_mut_ptr().wrapping_sub(first_block));
        let (from, to) = (list.wrapping_add(groups.start), list.wrapping_add(groups.end));
        // SAFETY: this is the loop's wide form, the list goes on for as far as it looks ahead, and it has only slots
        // whose bits are in `masks`.
        (from < to).then(|| unsafe { entry(context, captures, from as u64, to as u64, bitset as u64, 0) });
    };
    let tried = &firsts[..count.min(TRIAL)];
    let waiting = |masks: &Masks| {
        let members = |&first: &u32| (masks[(first - start) as usize / 64] >> (first % 64)) & ((1 << (8 * form)) - 1);
        tried.iter().fold(0, |all, first| all << 16 | members(first)).count_ones()
    };
    let before = waiting(masks);
    run(0..tried.len(), masks);
    if 2 * waiting(masks) <= before {
        run(tried.len()..count, masks);
    }
    0
}

/// Lists the first slot of each group that is full enough, and gives their number. A guess at what follows comes next.
fn list<const LANES: u32>(masks: &[u64], start: u32, firsts: &mut [u32]) -> usize {
    let mut count = 0;
    for (first, &mask) in (start..).step_by(64).zip(masks).filter(|(_, mask)| **mask != 0) {
        let (full, room) = (full_groups::<LANES>(mask), &mut firsts[count..count + 8]);
        let mut taken = 0;
        for nth in 0..64 / LANES {
            room[taken % 8] = first + nth * LANES;
            taken += (full >> (nth * LANES)) as usize & 1;
        }
        count += taken;
    }
    let end = start + 64 * masks.len() as u32;
    (0..).zip(&mut firsts[count..count + MOST_LOOKAHEAD]).for_each(|(nth, first)| *first = end + nth * LANES);
    count
}

/// Sets the first bit of each group in which at least a quarter of the lanes hold members.
fn full_groups<const LANES: u32>(mask: u64) -> u64 {
    let pairs = mask - (mask >> 1 & 0x5555_5555_5555_5555);
    let fours = (pairs & 0x3333_3333_3333_3333) + (pairs >> 2 & 0x3333_3333_3333_3333);
    let eights = (fours + (fours >> 4)) & 0x0f0f_0f0f_0f0f_0f0f;
    let counts = if LANES == 8 { eights } else { eights + (eights >> 8) };
    (counts + 0x0101_0101_0101_0101 * u64::from(32 - LANES / 4)) >> 5
}
