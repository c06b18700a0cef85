//! The layout of a course's maze: a whole set of cells in five vectors, with no allocation.
//!
//! A row of cells is a lane of 32 bits, and row y lies in lane y / 5 of vector y % 5. So the cells
//! to the left and right are a shift away, and those above and below are in the same lane of the
//! vectors before and after. Only the first and the last vector need to move lanes.
//!
//! A set settles by sweeps over all of it. That is quadratic on a spiral, which does not matter at
//! this size, and it has no branch on the maze's contents but the one that ends it.

use fearless_simd::{mask32x8, prelude::*, u32x8};

use crate::bitmap::{Bitmap, Words};
use crate::layout::{Flood, Layout, Regions, Rule, Sides, Word, add};
use crate::packed::Packed;
use crate::points::Points;

const VECTORS: usize = 5;
const LANES: usize = 8;
const ROWS: usize = VECTORS * LANES;

type Set<S> = [u32x8<S>; VECTORS];
/// A set that is stored as plain integers instead of vectors.
pub type Lanes = [[u32; LANES]; VECTORS];

pub struct Board<S: Simd> {
    simd: S,
    cells: Set<S>,
    walls: [Sides<u32x8<S>>; VECTORS],
}

/// Returns whether the maze fits a board.
pub fn fits(points: &Points) -> bool {
    points.width() <= 32 && points.height() <= ROWS + 1
}

impl<S: Simd> Board<S> {
    #[inline(always)]
    pub fn new(simd: S, points: &Points) -> Self {
        let (width, height) = (points.width(), points.height());
        let (right, down) = (load(simd, &points.right.words), load(simd, &points.down.words));
        let last_row = points.right.words.get(ROWS).map_or(0, |&row| row as u32);
        let zero = u32x8::splat(simd, 0);
        let mut cells = [zero; VECTORS];
        let mut walls = [Sides { up: zero, left: zero, down: zero, right: zero }; VECTORS];
        for index in 0..VECTORS {
            let y = u32x8::from_fn(simd, |lane| (lane * VECTORS + index) as u32);
            let row = u32x8::splat(simd, (1 << (width - 1)) - 1);
            cells[index] = y.simd_lt(height as u32 - 1).select(row, zero);
            let below =
                if index + 1 < VECTORS { right[index + 1] } else { right[0].slide::<1>(last_row) };
            walls[index] =
                Sides { up: right[index], left: down[index], down: below, right: down[index] >> 1 };
        }
        Self { simd, cells, walls }
    }

    #[inline(always)]
    fn step(&self, set: &mut Set<S>, index: usize, rule: &impl Rule<u32x8<S>>) {
        set[index] = rule.step(index, set[index], self.beside(set, index), self.walls[index]);
    }

    /// Floods each region `within` that has one of `starts` and is not yet `flooded`, and counts them.
    #[inline(always)]
    fn flood_each(&self, flooded: &mut Set<S>, starts: &Set<S>, within: &Set<S>) -> i32 {
        let mut count = 0;
        for index in 0..VECTORS {
            while let Some(start) = (starts[index] & within[index] & !flooded[index]).any_one() {
                flooded[index] |= start;
                self.settle(flooded, &Flood { within });
                count += 1;
            }
        }
        count
    }
}

#[inline(always)]
pub fn unpack(lanes: &Lanes, width: usize, height: usize) -> Bitmap {
    let mut rows = [0; ROWS + 1];
    for lane in 0..LANES {
        for index in 0..VECTORS {
            rows[lane * VECTORS + index] = lanes[index][lane].into();
        }
    }
    Bitmap { width, height, words: Words::from_buf_and_len(rows, height) }
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[u64]) -> Set<S> {
    let mut padded = [0; ROWS];
    padded.iter_mut().zip(rows).for_each(|(padded, &row)| *padded = row as u32);
    let mut set = [u32x8::splat(simd, 0); VECTORS];
    for (index, vector) in set.iter_mut().enumerate() {
        *vector = u32x8::from_fn(simd, |lane| padded[lane * VECTORS + index]);
    }
    set
}

impl<S: Simd> Word for u32x8<S> {
    #[inline(always)]
    fn count(self) -> i32 {
        let pairs = self.as_slice().as_chunks().0.iter();
        pairs.map(|&[low, high]| (u64::from(high) << 32 | u64::from(low)).count_ones() as i32).sum()
    }

    #[inline(always)]
    fn any_one(self) -> Option<Self> {
        let zero = Self::splat(self.simd, 0);
        let lanes = (!self.simd_eq(zero)).to_bitmask();
        if lanes == 0 {
            return None;
        }
        let first_lane = mask32x8::from_bitmask(self.simd, lanes & lanes.wrapping_neg());
        Some(first_lane.select(self & (zero - self), zero))
    }
}

impl<S: Simd> Layout for Board<S> {
    type Word = u32x8<S>;
    type Set = Set<S>;

    #[inline(always)]
    fn walls(&self, index: usize) -> Sides<u32x8<S>> {
        self.walls[index]
    }

    #[inline(always)]
    fn empty(&self) -> Set<S> {
        [u32x8::splat(self.simd, 0); VECTORS]
    }

    #[inline(always)]
    fn cells(&self) -> &Set<S> {
        &self.cells
    }

    #[inline(always)]
    fn pack(&self, set: Set<S>) -> Packed {
        Packed::Board(set.map(Into::into))
    }

    #[inline(always)]
    fn map(&self, set: Set<S>, new: impl Fn(usize, u32x8<S>) -> u32x8<S>) -> Set<S> {
        [new(0, set[0]), new(1, set[1]), new(2, set[2]), new(3, set[3]), new(4, set[4])]
    }

    #[inline(always)]
    fn sums<const N: usize>(&self, terms: impl Fn(usize) -> [i32; N]) -> [i32; N] {
        [terms(0), terms(1), terms(2), terms(3), terms(4)].into_iter().fold([0; N], add)
    }

    #[inline(always)]
    fn beside(&self, set: &Set<S>, index: usize) -> Sides<u32x8<S>> {
        let (zero, last) = (u32x8::splat(self.simd, 0), VECTORS - 1);
        Sides {
            up: if index > 0 { set[index - 1] } else { zero.slide::<{ LANES - 1 }>(set[last]) },
            left: set[index] << 1,
            down: if index < last { set[index + 1] } else { set[0].slide::<1>(zero) },
            right: set[index] >> 1,
        }
    }

    #[inline(always)]
    fn settle(&self, set: &mut Set<S>, rule: &impl Rule<u32x8<S>>) {
        let mut now = *set;
        loop {
            let before = now;
            // Down and up again, since a change travels furthest in the direction of the sweep.
            // Written out, so that the vectors stay in registers.
            self.step(&mut now, 0, rule);
            self.step(&mut now, 1, rule);
            self.step(&mut now, 2, rule);
            self.step(&mut now, 3, rule);
            self.step(&mut now, 4, rule);
            self.step(&mut now, 3, rule);
            self.step(&mut now, 2, rule);
            self.step(&mut now, 1, rule);
            let mut added = u32x8::splat(self.simd, 0);
            for index in 0..VECTORS {
                added |= now[index] ^ before[index];
            }
            if added.simd_eq(0).all_true() {
                *set = now;
                return;
            }
        }
    }

    #[inline(always)]
    fn regions(&self, set: &Set<S>, seeds: &Set<S>) -> Regions<Set<S>> {
        let mut flooded = self.empty();
        let seeded = self.flood_each(&mut flooded, seeds, set);
        let reached = flooded;
        Regions { seeded, unseeded: self.flood_each(&mut flooded, set, set), reached }
    }
}
