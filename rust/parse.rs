//! Parsing of a file's bytes into points, or into the first problem with them.
//!
//! `digits` reads every text, but can only detect that something is wrong. In that case `check`
//! applies the rules one line at a time, to identify the problem or to accept unusual whitespace.

use fearless_simd::Simd;

use crate::digits::read_points;
use crate::points::{DOWN_LINK, Points, RIGHT_LINK};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy)]
pub struct Limits {
    pub width: usize,
    pub height: usize,
    pub bytes: usize,
}

impl Limits {
    pub fn allow(self, width: usize, height: usize) -> bool {
        (2..=self.width).contains(&width) && (2..=self.height).contains(&height)
    }

    pub fn digits(self) -> usize {
        self.width.saturating_mul(self.height)
    }
}

/// A kind of problem, and the numbers for its message in `python/maze/_errors.py`.
#[derive(Debug, PartialEq)]
pub struct Fault(pub &'static str, pub Vec<usize>);

fn fault<T>(kind: &'static str, numbers: &[usize]) -> Result<T, Fault> {
    Err(Fault(kind, numbers.to_vec()))
}

#[inline(always)]
pub fn parse(simd: impl Simd, text: &[u8], limits: Limits) -> Result<Box<Points>, Fault> {
    if text.len() > limits.bytes {
        return fault("too large", &[limits.bytes]);
    }
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    if let Some((points, is_plain)) = read_points(simd, text, limits)
        && !points.has_link_off_the_grid()
    {
        if !is_plain {
            check(text, limits)?;
        }
        return Ok(points);
    }
    Err(check(text, limits).expect_err("both readers know the same rules"))
}

#[cold]
fn check(text: &[u8], limits: Limits) -> Result<(), Fault> {
    let (mut width, mut height) = (0, 0);
    let (mut first_line, mut last_line, mut last_row) = (0, 0, text);
    // A link off the right side counts only if all the rest of the input is correct.
    let mut line_with_loose_link = None;

    for (line, bytes) in (1..).zip(lines(text)) {
        check_characters(bytes, line)?;
        let found = digits_in(bytes).count();
        if found == 0 {
            continue;
        }
        if height == 0 {
            (width, first_line) = (found, line);
        }
        (height, last_line, last_row) = (height + 1, line, bytes);
        if found != width {
            return fault("unequal rows", &[line, found, first_line, width]);
        } else if width < 2 {
            return fault("too narrow", &[line]);
        } else if width > limits.width {
            return fault("too wide", &[line, width, limits.width]);
        } else if height > limits.height {
            return fault("too tall", &[line, limits.height]);
        }
        if digits_in(bytes).next_back().is_some_and(|digit| digit & RIGHT_LINK != 0) {
            line_with_loose_link.get_or_insert(line);
        }
    }

    if height < 2 {
        return fault("too short", &[height]);
    }
    if let Some(line) = line_with_loose_link {
        return fault("link off the right", &[line]);
    }
    if let Some(x) = digits_in(last_row).position(|digit| digit & DOWN_LINK != 0) {
        return fault("link off the bottom", &[last_line, x + 1]);
    }
    Ok(())
}

/// Returns the lines of `text`, which end in LF, CRLF or CR.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    ends.filter_map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        let is_half_of_crlf = line.is_empty() && end > 0 && text[end - 1..].starts_with(b"\r\n");
        (!is_half_of_crlf).then_some(line)
    })
}

fn digits_in(line: &[u8]) -> impl DoubleEndedIterator<Item = u8> {
    line.iter().map(|byte| byte ^ b'0').filter(|&digit| digit <= 3)
}

fn check_characters(bytes: &[u8], line: usize) -> Result<(), Fault> {
    if bytes.iter().fold(true, |is_plain, &byte| is_plain & ((byte ^ b'0' <= 3) | (byte == b' '))) {
        return Ok(());
    }
    let is_allowed = |c: &char| matches!(c, '0'..='3') || c.is_whitespace();
    for chunk in bytes.utf8_chunks() {
        if let Some(character) = chunk.valid().chars().find(|c| !is_allowed(c)) {
            return fault("character", &[line, character as usize]);
        }
        if let Some(&byte) = chunk.invalid().first() {
            return fault("not UTF-8", &[line, byte.into()]);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits { width: 31, height: 41, bytes: 1000 };

    fn parse(text: &[u8], limits: Limits) -> Result<Box<Points>, Fault> {
        super::parse(fearless_simd::Fallback::new(), text, limits)
    }

    #[test]
    fn whitespace_means_nothing() {
        let points = parse("\u{feff}3\u{a0}2\r\n\r\n\t1 0 ".as_bytes(), LIMITS).unwrap();
        assert_eq!((points.width(), points.digits()), (2, vec![3, 2, 1, 0]));
    }

    #[test]
    fn each_kind_of_line_end_counts_once() {
        let found = parse(b"00\r\n00\r00\n\r0x", LIMITS).err();
        assert_eq!(found, Some(Fault("character", vec![5, 'x' as usize])));
    }

    #[test]
    fn the_pieces_of_a_text_must_agree() {
        crate::threads::limit(std::num::NonZero::new(4));
        let rows = |width: usize| format!("{}\n", "0".repeat(width)).repeat(8);
        let text = |second| rows(9) + &"\n".repeat(200) + &rows(second);
        assert_eq!(parse(text(9).as_bytes(), LIMITS).unwrap().height(), 16);
        let found = parse(text(8).as_bytes(), LIMITS).err();
        assert_eq!(found, Some(Fault("unequal rows", vec![209, 8, 1, 9])));
    }

    #[test]
    fn incorrect_input_wins_over_an_earlier_loose_link() {
        let found = parse(b"01\n000", LIMITS).err();
        assert_eq!(found, Some(Fault("unequal rows", vec![2, 3, 1, 2])));
    }
}
