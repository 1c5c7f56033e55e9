//! The centre of a member's group around it, and the mean of what that group carries.

use fearless_simd::{i16x32, i32x16, prelude::*};

use super::columns::Tag;
use super::lanes::{Offsets, Origin, WIDE};
use super::neighbours::{Member, Sum};
use super::{distance2, square};

#[derive(Clone, Copy)]
pub struct Flocks<'a> {
    carried: [&'a [i32]; 2],
    /// The tags of neighbours whose loads are still to be added. One loop over them all is mispredicted only once.
    waiting: [i32; 4 * WIDE],
}

/// Over a member and the others of its group.
#[derive(Default)]
struct Totals {
    count: i64,
    offset: [i64; 2],
    carried: [i64; 2],
}

impl Sum<4> for Flocks<'_> {
    #[inline(always)]
    fn of<S: Simd>(&mut self, simd: S, member: Member) -> [i32; 4] {
        let Totals { count, offset, carried } = match Origin::new(simd, member.grid, member.place, member.radius) {
            Some(origin) => self.in_lanes(origin, member),
            None => self.one_by_one(member),
        };
        let others = count - 1;
        if others <= 0 {
            return [0; 4];
        }
        let mean =
            |axis: usize| ((carried[axis] - i64::from(self.carried[axis][member.tag.slot() as usize])) / others) as i32;
        let [x, y] = shortened([(offset[0] << 16) / others, (offset[1] << 16) / others]);
        [x, y, mean(0), mean(1)]
    }
}

impl<'a> Flocks<'a> {
    pub fn new(carried: [&'a [i32]; 2]) -> Self {
        Self { carried, waiting: [0; _] }
    }

    #[inline(always)]
    fn in_lanes<S: Simd>(&mut self, origin: Origin<S>, member: Member) -> Totals {
        let (mut totals, mut waiting, zero) = (Totals::default(), 0, i32x16::splat(origin.simd, 0));
        let (mut x, mut y) = (zero, zero);
        member.spans(
            #[inline(always)]
            |span| {
                for start in span.clone().step_by(WIDE) {
                    let Offsets { pairs, distance2, tags } = origin.offsets(start..span.end);
                    let counts = distance2.simd_le(member.radius * member.radius)
                        & (tags & 63).simd_eq(member.tag.group() as i32);
                    let pairs = counts.select(i16x32::bitcast::<i32x16<S>>(pairs), zero);
                    (x, y) = (x + (pairs << 16 >> 16), y + (pairs >> 16));
                    tags.compress(counts).store_slice(&mut self.waiting[waiting..waiting + WIDE]);
                    waiting += counts.to_bitmask().count_ones() as usize;
                    if waiting > 3 * WIDE {
                        self.add_waiting(std::mem::take(&mut waiting), &mut totals);
                    }
                }
            },
        );
        self.add_waiting(waiting, &mut totals);
        Totals { offset: [x.reduce_sum().into(), y.reduce_sum().into()], ..totals }
    }

    #[inline(always)]
    fn add_waiting(&self, count: usize, totals: &mut Totals) {
        self.waiting[..count].iter().for_each(|&tag| self.add(bytemuck::cast(tag), totals));
    }

    #[inline(always)]
    fn add(&self, tag: Tag, totals: &mut Totals) {
        totals.count += 1;
        (0..2).for_each(|axis| totals.carried[axis] += i64::from(self.carried[axis][tag.slot() as usize]));
    }

    #[inline(never)]
    fn one_by_one(&self, member: Member) -> Totals {
        let mut totals = Totals::default();
        member.spans(|span| {
            for (place, tag) in span.map(|at| (member.grid.place(at), member.grid.tag(at))) {
                if tag.group() == member.tag.group() && distance2(member.place, place) <= square(member.radius.into()) {
                    self.add(tag, &mut totals);
                    (0..2)
                        .for_each(|axis| totals.offset[axis] += i64::from(place[axis]) - i64::from(member.place[axis]));
                }
            }
        });
        totals
    }
}

/// Keeps the direction of an offset that is too long for fixed bits.
#[inline(always)]
fn shortened(offset: [i64; 2]) -> [i32; 2] {
    match offset[0].abs().max(offset[1].abs()) {
        longest if longest <= i64::from(i32::MAX) => offset.map(|part| part as i32),
        longest => offset.map(|part| (i128::from(part) * i128::from(i32::MAX) / i128::from(longest)) as i32),
    }
}
