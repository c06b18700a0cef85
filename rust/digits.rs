//! Parsing of text into rows of bits, 64 bytes at a time.
//!
//! Vector comparisons turn a block into masks with a bit for each byte: the digits, each digit's two
//! links, and the line ends. Squeezing out all but the digits leaves two unbroken streams of links,
//! however the text is spaced. Once the lines have shown the width, the streams are cut into rows.
//! A long text is read in pieces of whole lines, each by a thread.

use fearless_simd::{prelude::*, u8x64};
use smallvec::smallvec;

use crate::bitmap::Words;
use crate::parse::Limits;
use crate::points::{DOWN_LINK, Points, RIGHT_LINK};
use crate::threads;

const BLOCK: usize = 64;

/// The fewest bytes that are worth a thread. Tests use less, so that short texts are split too.
const LEAST_PIECE: usize = if cfg!(test) { 1 << 5 } else { 1 << 19 };

/// Returns the points of a text, and whether the rest of it is only spaces, tabs and line ends.
///
/// Skips everything that is not a digit. Returns `None` if the rows have unequal lengths, or the
/// size is outside the limits.
#[inline(always)]
pub fn read_points(simd: impl Simd, text: &[u8], limits: Limits) -> Option<(Box<Points>, bool)> {
    let threads = threads::how_many(text.len(), LEAST_PIECE);
    if threads > 1 {
        return read_in_pieces(simd, text, limits, threads);
    }
    let digits = Digits::gather(simd, text, limits.digits())?;
    if !limits.allow(digits.width, digits.height) {
        return None;
    }
    let mut points = Points::empty(digits.width, digits.height);
    digits.cut_into_rows(&mut points.right.words, &mut points.down.words);
    Some((points, digits.is_plain))
}

fn read_in_pieces(
    simd: impl Simd,
    text: &[u8],
    limits: Limits,
    threads: usize,
) -> Option<(Box<Points>, bool)> {
    let pieces = threads::map(
        simd,
        pieces(text, text.len().div_ceil(threads)),
        #[inline(always)]
        |piece| Digits::gather(simd, piece, limits.digits()),
    );
    let pieces: Vec<_> = pieces.into_iter().collect::<Option<_>>()?;
    let with_rows = || pieces.iter().filter(|piece| piece.height != 0);
    let width = with_rows().next()?.width;
    let height = with_rows().map(|piece| piece.height).sum();
    if with_rows().any(|piece| piece.width != width) || !limits.allow(width, height) {
        return None;
    }

    let mut points = Points::empty(width, height);
    let stride = points.right.stride();
    let mut rest = [&mut points.right.words[..], &mut points.down.words[..]];
    let with_room = with_rows().map(|piece| {
        let words = ..piece.height * stride;
        (piece, rest.each_mut().map(|rest| rest.split_off_mut(words).expect("room for each row")))
    });
    threads::map(
        simd,
        with_room,
        #[inline(always)]
        |(piece, [right, down])| piece.cut_into_rows(right, down),
    );
    Some((points, pieces.iter().all(|piece| piece.is_plain)))
}

/// Cuts `text` at the first line end after each `length` bytes.
fn pieces(mut text: &[u8], length: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line_end = text.get(length..).and_then(|rest| memchr::memchr2(b'\n', b'\r', rest));
        let end = line_end.map_or(text.len(), |beyond| length + beyond);
        text.split_off(..end).filter(|piece| !piece.is_empty())
    })
}

struct Digits {
    is_plain: bool,
    width: usize,
    height: usize,
    right: Words,
    down: Words,
}

impl Digits {
    /// Returns `None` if the rows have unequal lengths, or there are more than `most` digits.
    #[inline(always)]
    fn gather<S: Simd>(simd: S, text: &[u8], most: usize) -> Option<Self> {
        let words = most.min(text.len()) / 64 + 2;
        let (mut right, mut down): (Words, Words) = (smallvec![0; words], smallvec![0; words]);
        let (right_stream, down_stream) = (&mut right[..], &mut down[..]);
        let (mut found, mut found_before_line) = (0, 0);
        let (mut width, mut height, mut is_plain) = (0, 0, true);

        let (blocks, rest) = text.as_chunks::<BLOCK>();
        let mut last = [b'\n'; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        for index in 0..=blocks.len() {
            let bytes = u8x64::from_slice(simd, blocks.get(index).unwrap_or(&last));
            let is_digit = (bytes & !(RIGHT_LINK | DOWN_LINK)).simd_eq(b'0');
            let is_line_end = bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r');
            let is_space = bytes.simd_eq(b' ') | bytes.simd_eq(b'\t');
            is_plain &= (is_digit | is_line_end | is_space).all_true();

            let digits = is_digit.to_bitmask();
            let rights = (bytes & RIGHT_LINK).simd_eq(RIGHT_LINK).to_bitmask();
            let downs = (bytes & DOWN_LINK).simd_eq(DOWN_LINK).to_bitmask();
            let [rights, downs] = squeeze(simd, [rights, downs], digits);
            append(right_stream, found, rights);
            append(down_stream, found, downs);

            let mut line_ends = is_line_end.to_bitmask();
            if index == blocks.len() {
                line_ends &= u64::MAX >> (BLOCK - 1 - rest.len()); // one of the padding is enough
            }
            while line_ends != 0 {
                let before_end = !line_ends & (line_ends - 1);
                let found_by_end = found + (digits & before_end).count_ones() as usize;
                let length = found_by_end - found_before_line;
                if length != 0 {
                    if height != 0 && length != width {
                        return None;
                    }
                    (width, height, found_before_line) = (length, height + 1, found_by_end);
                }
                line_ends &= line_ends - 1;
            }
            found += digits.count_ones() as usize;
            if found > most {
                return None;
            }
        }
        Some(Self { is_plain, width, height, right, down })
    }

    #[inline(always)]
    fn cut_into_rows(&self, right: &mut [u64], down: &mut [u64]) {
        cut(&self.right, self.width, right);
        cut(&self.down, self.width, down);
    }
}

/// Fills the `rows` of a bitmap from a stream.
#[inline(always)]
fn cut(stream: &[u64], width: usize, rows: &mut [u64]) {
    let in_last_word = (1 << (width % 64)) - 1;
    if width < 64 {
        // The same, with no inner loop to slow a course's maze.
        for (y, row) in rows.iter_mut().enumerate() {
            *row = read(stream, y * width) & in_last_word;
        }
        return;
    }
    for (y, row) in rows.chunks_mut(width / 64 + 1).enumerate() {
        if let [whole @ .., last] = row {
            let mut start = y * width;
            for word in whole {
                *word = read(stream, start);
                start += 64;
            }
            *last = read(stream, start) & in_last_word;
        }
    }
}

/// Puts `bits` at the end of a stream that has `length` bits so far.
#[inline(always)]
fn append(stream: &mut [u64], length: usize, bits: u64) {
    let moved = u128::from(bits) << (length % 64);
    stream[length / 64 + 1] = (moved >> 64) as u64;
    stream[length / 64] |= moved as u64;
}

/// Returns the 64 bits from `start` on.
#[inline(always)]
fn read(stream: &[u64], start: usize) -> u64 {
    let pair = u128::from(stream[start / 64 + 1]) << 64 | u128::from(stream[start / 64]);
    (pair >> (start % 64)) as u64
}

/// Returns the bits of each word that `kept` selects, moved together at the low end.
#[inline(always)]
fn squeeze<S: Simd>(_simd: S, words: [u64; 2], mut kept: u64) -> [u64; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _simd.level().as_avx2() {
        return [pext(avx2, words[0], kept), pext(avx2, words[1], kept)];
    }
    let (mut squeezed, mut length) = ([0; 2], 0);
    while kept != 0 {
        let start = kept.trailing_zeros();
        let carried = kept.wrapping_add(1 << start); // clears the lowest run of ones
        let run = kept & !carried;
        for (squeezed, word) in squeezed.iter_mut().zip(words) {
            *squeezed |= (word & run) >> (start - length);
        }
        length += carried.trailing_zeros() - start;
        kept ^= run;
    }
    squeezed
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn pext(_avx2: Avx2, word: u64, kept: u64) -> u64 {
        std::arch::x86_64::_pext_u64(word, kept)
    }
);
