//! The layout of a large maze: a word for each tile of 8×8 cells, with a byte for each of its rows.
//!
//! A spare row of tiles lies above and below, and each row ends outside the maze. Every tile of the
//! maze thus has four neighbours.

use std::cell::Cell;
use std::ops::Range;
use std::thread;

use crate::band::{Band, NONE, within_tile};
use crate::bitmap::Bitmap;
use crate::layout::{Layout, Rule, Sides, Word};
use crate::points::Points;

pub const SIDE: usize = 8;
/// Fewer tiles are not worth a thread. The tests have bands in their far smaller mazes.
const LEAST_BAND: usize = if cfg!(test) { 1 << 6 } else { 1 << 14 };

pub struct Tiles {
    width: usize,
    height: usize,
    /// The number of tiles in a row.
    across: usize,
    cells: Vec<u64>,
    walls: Vec<Sides<u64>>,
    /// Empty between floods. It is kept for its room, since a maze may need very many small ones.
    worklist: Cell<Vec<u32>>,
}

impl Tiles {
    #[inline(always)]
    pub fn new(points: &Points) -> Self {
        let (width, height) = (points.width(), points.height());
        let across = width.div_ceil(SIDE);
        let (cells, walls) = (load(&points.cells(), across), Vec::new());
        let mut tiles = Self { width, height, across, cells, walls, worklist: Cell::default() };

        let (right, down) = (load(&points.right, across), load(&points.down, across));
        let mut walls = Vec::with_capacity(tiles.cells.len());
        walls.resize(across, NONE);
        walls.extend(tiles.indices().map(|index| Sides {
            up: right[index],
            left: down[index],
            down: tiles.beside(&right, index).down,
            right: tiles.beside(&down, index).right,
        }));
        walls.resize(tiles.cells.len(), NONE);
        tiles.walls = walls;
        tiles
    }

    #[inline(always)]
    fn whole(&self) -> Band<'_> {
        Band { across: self.across, first: 0, walls: &self.walls }
    }

    /// Settles a band on each core. What crosses from one band to the next is left to do.
    fn settle_bands(&self, set: &mut [u64], rule: &impl Rule<u64>) {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let bands = cores.min(set.len() / LEAST_BAND);
        if bands == 1 {
            return;
        }
        let length = (set.len() / self.across).div_ceil(bands) * self.across;
        thread::scope(|scope| {
            for (first, set) in (0..).step_by(length).zip(set.chunks_mut(length)) {
                let walls = &self.walls[first..][..set.len()];
                let band = Band { across: self.across, first, walls };
                // If a thread cannot start, the pass over the whole maze covers its band.
                _ = thread::Builder::new().spawn_scoped(scope, move || band.settle(set, rule));
            }
        });
    }
}

#[inline(always)]
fn load(bitmap: &Bitmap, across: usize) -> Vec<u64> {
    let stride = bitmap.stride();
    let mut set = vec![0; across * (bitmap.height.div_ceil(SIDE) + 2)];
    for (tiles, rows) in set[across..].chunks_mut(across).zip(bitmap.words.chunks(SIDE * stride)) {
        for (word, tiles) in tiles.chunks_mut(SIDE).enumerate() {
            let words = std::array::from_fn(|y| rows.get(y * stride + word).copied().unwrap_or(0));
            tiles.iter_mut().zip(transposed_bytes(words)).for_each(|(tile, bytes)| *tile = bytes);
        }
    }
    set
}

/// From a word of each of eight rows to eight tiles, or back.
#[inline(always)]
fn transposed_bytes(mut words: [u64; SIDE]) -> [u64; SIDE] {
    for half in [4, 2, 1] {
        let left_halves = u64::MAX / ((1 << (8 * half)) + 1);
        for upper in 0..SIDE {
            if upper & half == 0 {
                let difference = (words[upper] >> (8 * half) ^ words[upper + half]) & left_halves;
                words[upper] ^= difference << (8 * half);
                words[upper + half] ^= difference;
            }
        }
    }
    words
}

impl Word for u64 {
    #[inline(always)]
    fn count(self) -> u32 {
        self.count_ones()
    }

    #[inline(always)]
    fn any_one(self) -> Option<Self> {
        (self != 0).then_some(self & self.wrapping_neg())
    }
}

impl Layout for Tiles {
    type Word = u64;
    type Set = Vec<u64>;

    #[inline(always)]
    fn indices(&self) -> Range<usize> {
        self.across..self.cells.len() - self.across
    }

    #[inline(always)]
    fn walls(&self, index: usize) -> Sides<u64> {
        self.walls[index]
    }

    #[inline(always)]
    fn empty(&self) -> Vec<u64> {
        vec![0; self.cells.len()]
    }

    #[inline(always)]
    fn cells(&self) -> &Vec<u64> {
        &self.cells
    }

    #[inline(always)]
    fn bitmap(&self, set: &Vec<u64>) -> Bitmap {
        let mut bitmap = Bitmap::empty(self.width, self.height);
        let (stride, across) = (bitmap.stride(), self.across);
        for (tiles, rows) in
            set[across..].chunks(across).zip(bitmap.words.chunks_mut(SIDE * stride))
        {
            for (word, tiles) in tiles.chunks(SIDE).enumerate() {
                let words =
                    transposed_bytes(std::array::from_fn(|x| tiles.get(x).copied().unwrap_or(0)));
                rows.chunks_mut(stride).zip(words).for_each(|(row, bits)| row[word] = bits);
            }
        }
        bitmap
    }

    #[inline(always)]
    fn beside(&self, set: &Vec<u64>, index: usize) -> Sides<u64> {
        within_tile(set[index]) | self.whole().beyond_edges(set, index)
    }

    #[inline(always)]
    fn settle(&self, set: &mut Vec<u64>, rule: &impl Rule<u64>) {
        if set.len() >= 2 * LEAST_BAND {
            self.settle_bands(set, rule);
        }
        self.whole().settle(set, rule);
    }

    #[inline(always)]
    fn grow(&self, set: &mut Vec<u64>, index: usize, seed: u64, rule: &impl Rule<u64>) {
        let mut worklist = self.worklist.take();
        self.whole().spread(set, (index, seed), self.indices(), &mut worklist, rule);
        self.worklist.set(worklist);
    }
}
