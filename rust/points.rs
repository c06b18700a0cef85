//! A grid of points, and the links that join them.

use crate::bitmap::Bitmap;

/// The bit of a digit that joins its point to the one on the right.
pub const RIGHT_LINK: u8 = 1;
/// The bit of a digit that joins its point to the one below.
pub const DOWN_LINK: u8 = 2;

/// The points that have each kind of link.
#[derive(Debug, PartialEq)]
pub struct Points {
    pub right: Bitmap,
    pub down: Bitmap,
}

impl Points {
    /// Returns a grid with no links. It is boxed, since a course's maze is stored inline and each
    /// caller would copy it.
    #[inline(always)]
    pub fn empty(width: usize, height: usize) -> Box<Self> {
        Box::new(Self { right: Bitmap::empty(width, height), down: Bitmap::empty(width, height) })
    }

    pub fn width(&self) -> usize {
        self.right.width
    }

    pub fn height(&self) -> usize {
        self.right.height
    }

    /// Returns a digit for each point, row by row.
    pub fn digits(&self) -> Vec<u8> {
        let mut digits = Vec::with_capacity(self.width() * self.height());
        for y in 0..self.height() {
            let (right, down) = (self.right.row(y), self.down.row(y));
            let bit = |row: &[u64], x: usize| (row[x / 64] >> (x % 64) & 1) as u8;
            let digit = |x| bit(right, x) * RIGHT_LINK + bit(down, x) * DOWN_LINK;
            digits.extend((0..self.width()).map(digit));
        }
        digits
    }

    /// Returns the points that are part of a wall: all but the pillars.
    #[inline(always)]
    pub fn joined(&self) -> Bitmap {
        self.right.moved_right() | &self.down.moved_down() | &self.right | &self.down
    }

    /// Counts the points that are part of a wall, minus the links between them.
    #[inline(always)]
    pub fn surplus(&self) -> i32 {
        // A point and the link that reaches it from the left, or else from above, cancel out.
        let term = |right: u64, word_before: u64, down: u64, from_above: u64| {
            let from_left = right << 1 | word_before >> 63;
            let unreached = (right | down) & !(from_left | from_above);
            unreached.count_ones() as i32 - (from_left & from_above).count_ones() as i32
        };
        let (right, down) = (&self.right.words[..], &self.down.words[..]);
        let stride = self.right.stride();
        let (mut surplus, mut word_before) = (0, 0);
        for (&right, &down) in right[..stride].iter().zip(down) {
            surplus += term(right, word_before, down, 0);
            word_before = right;
        }
        let rights = right[stride..].iter().zip(&right[stride - 1..]);
        for ((&right, &word_before), (&down, &above)) in rights.zip(down[stride..].iter().zip(down))
        {
            surplus += term(right, word_before, down, above);
        }
        surplus
    }

    /// Returns every cell, as the point at its top left.
    #[inline(always)]
    pub fn cells(&self) -> Bitmap {
        let (width, height) = (self.width(), self.height());
        Bitmap::rectangle(width, height, [width - 1, height - 1])
    }

    #[inline(always)]
    pub fn has_link_off_the_grid(&self) -> bool {
        let (width, height) = (self.width(), self.height());
        self.right.count_in_column(width - 1) != 0
            || self.down.row(height - 1).iter().any(|&word| word != 0)
    }
}
