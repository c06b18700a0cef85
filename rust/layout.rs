//! What the analysis needs from a way of packing cells into words. `board` and `tiles` are the two.

use std::ops::{BitAnd, BitOr, IndexMut, Not, Range};

use crate::bitmap::Bitmap;

/// A bit for each of many cells.
pub trait Word: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn count(self) -> u32;
    /// One of the cells, unless there is none.
    fn any_one(self) -> Option<Self>;
}

/// For each side of a cell, the cells of a word for which something holds on that side.
#[derive(Clone, Copy)]
pub struct Sides<W> {
    pub up: W,
    pub left: W,
    pub down: W,
    pub right: W,
}

impl<W: Word> Sides<W> {
    #[inline(always)]
    pub fn any(self) -> W {
        (self.left | self.right) | (self.up | self.down)
    }

    #[inline(always)]
    pub fn at_least_three(self) -> W {
        let Self { up, left, down, right } = self;
        (left & right) & (up | down) | (left | right) & (up & down)
    }

    #[inline(always)]
    fn combined(self, other: Self, combine: impl Fn(W, W) -> W) -> Self {
        Self {
            up: combine(self.up, other.up),
            left: combine(self.left, other.left),
            down: combine(self.down, other.down),
            right: combine(self.right, other.right),
        }
    }
}

impl<W: Word> BitAnd for Sides<W> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.combined(other, W::bitand)
    }
}

impl<W: Word> BitOr for Sides<W> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.combined(other, W::bitor)
    }
}

impl<W: Word> Not for Sides<W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self { up: !self.up, left: !self.left, down: !self.down, right: !self.right }
    }
}

/// How a set of cells grows.
pub trait Rule<W>: Sync {
    /// The word at `index` after one step. `members` are its own, and `beside` the cells that have
    /// a member next to them. A step may only add cells, and only looks through openings.
    fn step(&self, index: usize, members: W, beside: Sides<W>, walls: Sides<W>) -> W;
}

/// The cells of one maze. The words also cover places outside it, which have no wall of their own.
pub trait Layout {
    type Word: Word;
    type Set: Clone + Sync + IndexMut<usize, Output = Self::Word>;

    fn indices(&self) -> Range<usize>;
    fn walls(&self, index: usize) -> Sides<Self::Word>;
    fn empty(&self) -> Self::Set;
    fn cells(&self) -> &Self::Set;
    fn bitmap(&self, set: &Self::Set) -> Bitmap;

    /// On each side, the cells of a word whose neighbour there is in `set`, wall or no wall.
    fn beside(&self, set: &Self::Set, index: usize) -> Sides<Self::Word>;

    /// Applies `rule` until it adds nothing.
    fn settle(&self, set: &mut Self::Set, rule: &impl Rule<Self::Word>);

    /// Adds `seed` to the word at `index` of a set that had settled, and lets it settle again.
    fn grow(
        &self,
        set: &mut Self::Set,
        index: usize,
        seed: Self::Word,
        rule: &impl Rule<Self::Word>,
    );
}
