//! The layout of a large maze: a word for each tile of 8×8 cells, with a byte for each of its rows.
//!
//! Each row of tiles ends outside the maze, so the tile after it is not a neighbour of any cell.
//! Every pass gives each thread a **band** of whole rows. Two bands meet at a **seam**.

use std::ops::Range;

use fearless_simd::Simd;

use crate::band::{Band, Walls, beside};
use crate::bitmap::Bitmap;
use crate::layout::{Layout, Regions, Rule, Sides, Word, add};
use crate::packed::Packed;
use crate::points::Points;
use crate::regions::{self, Survey};
use crate::threads;

pub const SIDE: usize = 8;
/// The fewest tiles that are worth a thread. Tests use less, so that small mazes have bands too.
const LEAST_BAND: usize = if cfg!(test) { 2 } else { 1 << 13 };

pub struct Tiles<S> {
    simd: S,
    /// The number of tiles in a row.
    across: usize,
    /// The number of tiles in each band but the last.
    band_length: usize,
    cells: Vec<u64>,
    right_links: Vec<u64>,
    down_links: Vec<u64>,
}

impl<S: Simd> Tiles<S> {
    pub fn new(simd: S, points: &Points) -> Self {
        let (width, height) = (points.width(), points.height());
        let (across, rows) = (width.div_ceil(SIDE), height.div_ceil(SIDE));
        let band_length = across * rows.div_ceil(threads::how_many(across * rows, LEAST_BAND));
        let mut sets = [(); 3].map(|_| vec![0; across * rows]);
        let [cells, right, down] = sets.each_mut().map(|set| set.chunks_mut(band_length));
        threads::map(
            simd,
            cells.zip(right).zip(down).enumerate(),
            #[inline(always)]
            |(band, ((cells, right), down))| {
                let top = band * band_length / across * SIDE;
                fill(cells, width, height - 1 - top);
                load(right, &points.right, top);
                load(down, &points.down, top);
            },
        );
        let [cells, right_links, down_links] = sets;
        Self { simd, across, band_length, cells, right_links, down_links }
    }

    #[inline(always)]
    fn all_walls(&self) -> Walls<'_> {
        Walls { across: self.across, right_links: &self.right_links, down_links: &self.down_links }
    }

    /// Returns the indices of each band's tiles.
    fn band_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let end = self.cells.len();
        (0..end)
            .step_by(self.band_length)
            .map(move |first| first..end.min(first + self.band_length))
    }

    fn bands<'a>(&'a self, set: &'a mut [u64]) -> impl Iterator<Item = Band<'a>> {
        let bands = self.band_ranges().zip(set.chunks_mut(self.band_length));
        bands.map(|(tiles, set)| Band::new(self.all_walls(), tiles.start, set))
    }
}

/// Fills rows of tiles with the first `rows` rows of cells of a maze that is `width` points wide.
#[inline(always)]
fn fill(set: &mut [u64], width: usize, rows: usize) {
    let in_last_tile = u64::from_le_bytes([(1 << ((width - 1) % SIDE)) - 1; SIDE]);
    for (tiles, top) in set.chunks_mut(width.div_ceil(SIDE)).zip((0..rows).step_by(SIDE)) {
        tiles.fill(u64::MAX >> (SIDE * (top + SIDE).saturating_sub(rows)));
        tiles[tiles.len() - 1] &= in_last_tile;
    }
}

/// Fills rows of tiles from the rows of `bitmap` that begin at `top`.
#[inline(always)]
fn load(set: &mut [u64], bitmap: &Bitmap, top: usize) {
    let (stride, across) = (bitmap.stride(), bitmap.width.div_ceil(SIDE));
    let rows = bitmap.words[top * stride..].chunks(SIDE * stride);
    for (tiles, rows) in set.chunks_mut(across).zip(rows) {
        for (word, tiles) in tiles.chunks_mut(SIDE).enumerate() {
            let words = std::array::from_fn(|y| rows.get(y * stride + word).copied().unwrap_or(0));
            tiles.iter_mut().zip(transposed_bytes(words)).for_each(|(tile, bytes)| *tile = bytes);
        }
    }
}

pub fn unpack(set: &[u64], width: usize, height: usize) -> Bitmap {
    let mut bitmap = Bitmap::empty(width, height);
    let (stride, across) = (bitmap.stride(), width.div_ceil(SIDE));
    for (tiles, rows) in set.chunks(across).zip(bitmap.words.chunks_mut(SIDE * stride)) {
        for (word, tiles) in tiles.chunks(SIDE).enumerate() {
            let words =
                transposed_bytes(std::array::from_fn(|x| tiles.get(x).copied().unwrap_or(0)));
            rows.chunks_mut(stride).zip(words).for_each(|(row, bits)| row[word] = bits);
        }
    }
    bitmap
}

/// Converts one word from each of eight rows into eight tiles, or the reverse.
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
    fn count(self) -> i32 {
        self.count_ones() as i32
    }

    #[inline(always)]
    fn any_one(self) -> Option<Self> {
        (self != 0).then_some(self & self.wrapping_neg())
    }
}

impl<S: Simd> Layout for Tiles<S> {
    type Word = u64;
    type Set = Vec<u64>;

    #[inline(always)]
    fn walls(&self, index: usize) -> Sides<u64> {
        self.all_walls().at(index)
    }

    fn empty(&self) -> Vec<u64> {
        vec![0; self.cells.len()]
    }

    fn cells(&self) -> &Vec<u64> {
        &self.cells
    }

    fn pack(&self, set: Vec<u64>) -> Packed {
        Packed::Tiles(set)
    }

    fn map(&self, mut set: Vec<u64>, new: impl Fn(usize, u64) -> u64 + Sync) -> Vec<u64> {
        threads::map(
            self.simd,
            self.bands(&mut set),
            #[inline(always)]
            |band| {
                for (index, tile) in band.tiles().zip(band.set) {
                    *tile = new(index, *tile);
                }
            },
        );
        set
    }

    fn sums<const N: usize>(&self, terms: impl Fn(usize) -> [i32; N] + Sync) -> [i32; N] {
        let sums = threads::map(
            self.simd,
            self.band_ranges(),
            #[inline(always)]
            |tiles| {
                let mut sums = [0; N];
                for index in tiles {
                    sums = add(sums, terms(index));
                }
                sums
            },
        );
        sums.into_iter().fold([0; N], add)
    }

    #[inline(always)]
    fn beside(&self, set: &Vec<u64>, index: usize) -> Sides<u64> {
        beside(set, index, self.across)
    }

    #[inline(always)]
    fn settle(&self, set: &mut Vec<u64>, rule: &impl Rule<u64>) {
        threads::map(
            self.simd,
            self.bands(set),
            #[inline(always)]
            |mut band| band.settle(band.tiles(), rule),
        );
        // What is left to do starts at a seam, and may lead anywhere.
        let mut whole = Band::new(self.all_walls(), 0, set);
        for Range { start: seam, .. } in self.band_ranges().skip(1) {
            whole.settle(seam - self.across..seam + self.across, rule);
        }
    }

    fn regions(&self, set: &Vec<u64>, seeds: &Vec<u64>) -> Regions<Vec<u64>> {
        let (mut flooded, mut reached) = (self.empty(), self.empty());
        let surveys = threads::map(
            self.simd,
            self.bands(&mut flooded).zip(reached.chunks_mut(self.band_length)),
            #[inline(always)]
            |(band, reached)| Survey::new(band, reached, set, seeds),
        );
        regions::join(&surveys, self.all_walls(), reached)
    }
}
