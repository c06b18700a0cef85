//! The interface that the analysis needs from a way of packing cells into words. `board` and
//! `tiles` implement it.

use std::ops::{BitAnd, BitOr, Index, Not};

use crate::packed::Packed;

/// A bit for each of many cells.
pub trait Word: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn count(self) -> i32;
    /// Returns one of the cells, unless there is none.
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

/// A rule by which a set of cells grows.
pub trait Rule<W>: Sync {
    /// Returns the word at `index` after one step. `members` are the word's own members, and
    /// `beside` are the cells that have a member next to them. A step may only add cells, and only
    /// looks through openings.
    fn step(&self, index: usize, members: W, beside: Sides<W>, walls: Sides<W>) -> W;
}

/// The rule that adds each cell `within` that has an opening onto a member.
pub struct Flood<'a, Set: ?Sized> {
    pub within: &'a Set,
}

impl<W: Word, Set: Index<usize, Output = W> + Sync + ?Sized> Rule<W> for Flood<'_, Set> {
    #[inline(always)]
    fn step(&self, index: usize, flooded: W, beside: Sides<W>, walls: Sides<W>) -> W {
        flooded | (beside & !walls).any() & self.within[index]
    }
}

/// The numbers of a set's connected regions that have a seed, and that have none.
pub struct Regions<Set> {
    pub seeded: i32,
    pub unseeded: i32,
    /// Some cells of each seeded region: enough that a flood soon reaches the rest.
    pub reached: Set,
}

/// The cells of one maze. The words also cover places outside it, which have no wall of their own.
pub trait Layout: Sync {
    type Word: Word;
    type Set: Sync + Index<usize, Output = Self::Word>;

    fn walls(&self, index: usize) -> Sides<Self::Word>;
    fn empty(&self) -> Self::Set;
    fn cells(&self) -> &Self::Set;
    fn pack(&self, set: Self::Set) -> Packed;

    /// Replaces each word of `set` by `new(index, word)`.
    fn map(
        &self,
        set: Self::Set,
        new: impl Fn(usize, Self::Word) -> Self::Word + Sync,
    ) -> Self::Set;

    /// Returns the sum of each of the `terms` over all indices.
    fn sums<const N: usize>(&self, terms: impl Fn(usize) -> [i32; N] + Sync) -> [i32; N];

    /// Returns, for each side, the cells of a word whose neighbour there is in `set`, ignoring
    /// walls.
    fn beside(&self, set: &Self::Set, index: usize) -> Sides<Self::Word>;

    /// Applies `rule` until it adds nothing.
    fn settle(&self, set: &mut Self::Set, rule: &impl Rule<Self::Word>);

    fn regions(&self, set: &Self::Set, seeds: &Self::Set) -> Regions<Self::Set>;
}

#[inline(always)]
pub fn add<const N: usize>(mut sums: [i32; N], terms: [i32; N]) -> [i32; N] {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
    sums
}
