//! A set of points or cells, as rows of bits.

use std::ops::{BitOr, BitXor, Sub};

use smallvec::{SmallVec, smallvec};

/// The words of a bitmap. A maze within the course's size limit needs no allocation.
pub type Words = SmallVec<[u64; 41]>;

/// Bit x of row y stands for (x, y). Each row has whole words, and at least one spare bit.
#[derive(Clone, Debug, PartialEq)]
pub struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub words: Words,
}

impl Bitmap {
    #[inline(always)]
    pub fn empty(width: usize, height: usize) -> Self {
        Self { width, height, words: smallvec![0; (width / 64 + 1) * height] }
    }

    /// Returns every place that is left of column `columns` and above row `rows`.
    #[inline(always)]
    pub fn rectangle(width: usize, height: usize, [columns, rows]: [usize; 2]) -> Self {
        let mut bitmap = Self::empty(width, height);
        for row in bitmap.rows_mut().take(rows) {
            row[columns / 64] = (1 << (columns % 64)) - 1;
            row[..columns / 64].iter_mut().for_each(|word| *word = u64::MAX);
        }
        bitmap
    }

    /// Returns the number of words in a row.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.width / 64 + 1
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[u64] {
        &self.words[y * self.stride()..][..self.stride()]
    }

    #[inline(always)]
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [u64]> {
        let stride = self.stride();
        self.words.chunks_mut(stride)
    }

    #[inline(always)]
    pub fn has(&self, x: usize, y: usize) -> bool {
        self.words[y * self.stride() + x / 64] >> (x % 64) & 1 != 0
    }

    pub fn remove(&mut self, x: usize, y: usize) {
        let word = y * self.stride() + x / 64;
        self.words[word] &= !(1 << (x % 64));
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    /// Returns the number of members in column `x`.
    #[inline(always)]
    pub fn count_in_column(&self, x: usize) -> u32 {
        let words = self.words[x / 64..].iter().step_by(self.stride());
        words.map(|word| (word >> (x % 64) & 1) as u32).sum()
    }

    /// Returns the set moved one place to the right. The last column moves into the spare bit.
    #[inline(always)]
    pub fn moved_right(&self) -> Self {
        let mut moved = Self { words: Words::from_slice(&self.words), ..*self };
        let before = self.words.iter();
        moved.words[0] <<= 1;
        for (word, before) in moved.words[1..].iter_mut().zip(before) {
            *word = *word << 1 | before >> 63;
        }
        moved
    }

    /// Returns the set moved one place down. The last row is lost.
    #[inline(always)]
    pub fn moved_down(&self) -> Self {
        let mut moved = Self::empty(self.width, self.height);
        let kept = self.words.len() - self.stride();
        moved.words[self.stride()..].copy_from_slice(&self.words[..kept]);
        moved
    }

    /// Returns the set with x and y exchanged.
    #[inline(always)]
    pub fn transposed(&self) -> Self {
        let mut transposed = Self::empty(self.height, self.width);
        let (from, to) = (self.stride(), transposed.stride());
        for (top, rows) in self.words.chunks(64 * from).enumerate() {
            for (left, columns) in transposed.words.chunks_mut(64 * to).enumerate() {
                let mut square = [0; 64];
                for (word, row) in square.iter_mut().zip(rows.chunks(from)) {
                    *word = row[left];
                }
                transpose(&mut square);
                for (word, column) in square.into_iter().zip(columns.chunks_mut(to)) {
                    column[top] = word;
                }
            }
        }
        transposed
    }

    #[inline(always)]
    fn combined(mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for (word, &other) in self.words.iter_mut().zip(&other.words) {
            *word = combine(*word, other);
        }
        self
    }
}

/// Exchanges the two off-diagonal quarters of the square, then those of each quarter, and so on.
#[inline(always)]
fn transpose(square: &mut [u64; 64]) {
    #[inline(always)]
    fn exchange<const HALF: usize>(square: &mut [u64; 64]) {
        let left_halves = u64::MAX / ((1 << HALF) + 1);
        for rows in square.chunks_exact_mut(2 * HALF) {
            let (upper, lower) = rows.split_at_mut(HALF);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> HALF ^ *lower) & left_halves;
                *upper ^= difference << HALF;
                *lower ^= difference;
            }
        }
    }
    exchange::<32>(square);
    exchange::<16>(square);
    exchange::<8>(square);
    exchange::<4>(square);
    exchange::<2>(square);
    exchange::<1>(square);
}

/// Implements a set operator for two bitmaps of the same size.
macro_rules! operator {
    ($name:ident, $method:ident, $combine:expr) => {
        impl $name<&Bitmap> for Bitmap {
            type Output = Bitmap;

            #[inline(always)]
            fn $method(self, other: &Bitmap) -> Bitmap {
                self.combined(other, $combine)
            }
        }
    };
}
operator!(BitOr, bitor, |one, other| one | other);
operator!(BitXor, bitxor, |one, other| one ^ other);
operator!(Sub, sub, |one, other| one & !other);
