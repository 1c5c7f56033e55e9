//! The centre of a member's group around it, and the mean of what that group carries.

use fearless_simd::Simd;

use super::lanes::each_within;
use super::neighbours::{Member, Sum};

#[derive(Clone, Copy)]
pub struct Flocks<'a> {
    pub carried: [&'a [i32]; 2],
}

impl Sum<4> for Flocks<'_> {
    #[inline(always)]
    fn of<S: Simd>(&mut self, simd: S, member: Member) -> [i32; 4] {
        let grid = member.grid;
        let (mut count, mut offset, mut carried) = (0, [0; 2], [0; 2]);
        member.spans(
            #[inline(always)]
            |span| {
                each_within(
                    simd,
                    grid,
                    span,
                    (member.place, member.radius),
                    #[inline(always)]
                    |other: usize| {
                        let tag = grid.tag(other);
                        let place = grid.place(other);
                        let counts = i64::from((tag.group() == member.tag.group()) & (other != member.index));
                        count += counts;
                        for axis in 0..2 {
                            offset[axis] += counts * (i64::from(place[axis]) - i64::from(member.place[axis]));
                            carried[axis] += counts * i64::from(self.carried[axis][tag.slot() as usize]);
                        }
                    },
                )
            },
        );
        if count == 0 {
            return [0; 4];
        }
        let [x, y] = shortened([(offset[0] << 16) / count, (offset[1] << 16) / count]);
        [x, y, (carried[0] / count) as i32, (carried[1] / count) as i32]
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
