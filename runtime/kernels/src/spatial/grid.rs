//! Points sorted by cell, with the endless plane of cells wound round a table of buckets.
//!
//! Cells that follow each other in a row share a stretch of the table, so a row is one scan. Far
//! cells may share a bucket, and the distance test drops those strangers. Memory thus follows the
//! number of points, however they are spread.

use std::ops::Range;

use super::Place;
use super::columns::Tag;

#[derive(Clone, Default)]
pub struct Grid {
    pub cells: Cells,
    /// Where each bucket starts, and then where the last one ends.
    pub starts: Vec<u32>,
    /// In bucket order, and padded so that a whole sweep can be read from any point.
    pub points: Vec<Point>,
    /// The high halves of the points' coordinates. Empty when every coordinate fits an `i16`.
    pub highs: Vec<[i16; 2]>,
    pub len: usize,
    /// The size of the largest bucket.
    pub fullest: usize,
}

/// Eight bytes, so that a sort moves it with one store.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Point {
    /// The low halves of x and y.
    pub low: [i16; 2],
    pub tag: Tag,
}

/// The size of cells and the way they map to buckets.
#[derive(Clone, Copy, Default)]
pub struct Cells {
    /// The logarithms of a cell's width and height.
    pub shifts: [u32; 2],
    /// Buckets from one row to the next. The golden ratio keeps near rows far apart.
    pub stride: u32,
    pub mask: u32,
}

/// A rectangle of pixels or cells, edges included.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub min: Place,
    pub max: Place,
}

impl Window {
    #[inline(always)]
    pub fn around(at: Place, radius: u32) -> Self {
        Self::reaching(at, [radius; 2], [radius; 2])
    }

    #[inline(always)]
    pub fn reaching([x, y]: Place, back: [u32; 2], ahead: [u32; 2]) -> Self {
        Self {
            min: [x.saturating_sub_unsigned(back[0]), y.saturating_sub_unsigned(back[1])],
            max: [x.saturating_add_unsigned(ahead[0]), y.saturating_add_unsigned(ahead[1])],
        }
    }
}

impl Cells {
    pub fn new(shifts: [u32; 2], buckets: usize) -> Self {
        let buckets = buckets.next_power_of_two().max(256) as u64;
        let stride = ((buckets * 0x9e37_79b9) >> 32) as u32 | 1;
        Self { shifts: shifts.map(|shift| shift.min(31)), stride, mask: buckets as u32 - 1 }
    }

    #[inline(always)]
    pub fn of(self, [x, y]: Place) -> Place {
        [x >> self.shifts[0], y >> self.shifts[1]]
    }

    #[inline(always)]
    pub fn under(self, window: Window) -> Window {
        Window { min: self.of(window.min), max: self.of(window.max) }
    }

    #[inline(always)]
    pub fn bucket(self, [column, row]: Place) -> u32 {
        (row as u32).wrapping_mul(self.stride).wrapping_add(column as u32) & self.mask
    }
}

impl Grid {
    #[inline(always)]
    pub fn place(&self, at: usize) -> Place {
        let low = self.points[at].low;
        if self.highs.is_empty() {
            return low.map(i32::from);
        }
        [0, 1].map(|axis| i32::from(self.highs[at][axis]) << 16 | i32::from(low[axis] as u16))
    }

    #[inline(always)]
    pub fn tag(&self, at: usize) -> Tag {
        self.points[at].tag
    }

    /// The points in `count` buckets from `first` on, which must not pass the table's end.
    #[inline(always)]
    pub fn span(&self, first: u32, count: u32) -> Range<usize> {
        self.starts[first as usize] as usize..self.starts[(first + count) as usize] as usize
    }

    /// Visits stretches of points that hold all those in `window`, some perhaps twice.
    #[inline(always)]
    pub fn spans(&self, window: Window, mut visit: impl FnMut(Range<usize>)) {
        let Window { min, max } = self.cells.under(window);
        let buckets = self.cells.mask + 1;
        let [columns, rows] = [0, 1].map(|axis| max[axis].abs_diff(min[axis]).saturating_add(1));
        let whole = u64::from(columns.max(8)) * u64::from(rows) > u64::from(buckets / 2) || self.len <= 32;
        let (mut row, columns, mut rows) =
            if whole { (0, buckets, 1) } else { (self.cells.bucket(min), columns, rows) };
        let (mut first, mut left) = (row, columns);
        // One call site keeps the inlined visitor small; a row that wraps takes two turns.
        while rows > 0 {
            let count = left.min(buckets - first);
            visit(self.span(first, count));
            (first, left) = (0, left - count);
            if left == 0 {
                row = (row + self.cells.stride) & self.cells.mask;
                (first, left, rows) = (row, columns, rows - 1);
            }
        }
    }
}
