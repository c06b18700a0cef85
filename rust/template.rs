//! Filling lines of text with the coordinates of each shape. The text itself comes from Python.
//!
//! A line is cut into a **piece** for each coordinate, which holds the text around it too. Every
//! value of each piece is worded in advance, so that a line takes only a copy for each.

use std::borrow::Cow;
use std::sync::LazyLock;

use fearless_simd::dispatch;
use smallvec::SmallVec;

use crate::room::{NoRoom, ask_for_room};
use crate::routes::WIDEST;
use crate::shapes::Shapes;

const LONG: usize = 32;
const SHORT: usize = 8;
const LONGEST_PIECE: usize = LONG + 2 * SHORT;
/// The pieces that are written together.
const BATCH: usize = 8;
/// Room for a batch of any lengths that fit a `u8`, so that its writes need no bounds checks.
type Window = [u8; 256 * BATCH];

/// Up to `N` bytes, copied as `N`: a copy of a fixed size is an instruction, not a call.
#[derive(Clone, Copy)]
struct Padded<const N: usize> {
    bytes: [u8; N],
    length: u8,
}

impl<const N: usize> Padded<N> {
    fn new(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; N];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(Self { bytes, length: text.len() as u8 })
    }

    fn len(&self) -> usize {
        self.length.into()
    }

    /// Returns where the text ends. Its padding lies beyond that.
    #[inline(always)]
    fn write(&self, output: &mut [u8], at: usize) -> usize {
        output[at..][..N].copy_from_slice(&self.bytes);
        at + self.len()
    }
}

/// For each value of a coordinate, each of the `A_LINE` pieces of a line, padded to `SIZE` bytes.
struct Pieces<const A_LINE: usize, const SIZE: usize> {
    texts: Vec<[[u8; SIZE]; A_LINE]>,
    lengths: Vec<[u8; A_LINE]>,
}

impl<const A_LINE: usize, const SIZE: usize> Pieces<A_LINE, SIZE> {
    #[inline(always)]
    fn new(section: &Section) -> Self {
        let (start, after) = (section.start, &section.after[..A_LINE]);
        let labels = &section.labels[..=section.shapes.bound];
        // The padding of each piece spills into the next, and that of the last into a spare value.
        let mut texts = vec![[[0; SIZE]; A_LINE]; labels.len() + 1];
        let mut lengths = vec![[0; A_LINE]; labels.len()];
        let bytes = texts.as_flattened_mut().as_flattened_mut();
        for (value, (&label, lengths)) in labels.iter().zip(&mut lengths).enumerate() {
            for which in 0..A_LINE {
                let piece = &mut bytes[(value * A_LINE + which) * SIZE..];
                let at = if which == 0 { start.write(piece, 0) } else { 0 };
                let at = label.write(piece, at);
                lengths[which] = after[which].write(piece, at) as u8;
            }
        }
        Self { texts, lengths }
    }

    /// Returns the number of bytes written. `output` must have a `Window` to spare.
    #[inline(always)]
    fn write_all(&self, coordinates: &[u32], output: &mut [u8]) -> usize {
        let (batches, rest) = coordinates.as_chunks::<BATCH>();
        let mut written = 0;
        for batch in batches {
            written += self.write(batch, &mut output[written..]);
        }
        for line in rest.as_chunks::<A_LINE>().0 {
            written += self.write(line, &mut output[written..]);
        }
        written
    }

    #[inline(always)]
    fn write<const N: usize>(&self, &coordinates: &[u32; N], output: &mut [u8]) -> usize {
        let window: &mut Window = output.first_chunk_mut().expect("a window to spare");
        let texts = &self.texts[..self.lengths.len()];
        // The lengths come first, or each read might wait to learn where the last write went.
        let mut lengths = [0; N];
        for which in 0..N {
            lengths[which] = self.lengths[coordinates[which] as usize][which % A_LINE];
        }
        let mut at = 0;
        for which in 0..N {
            window[at..][..SIZE]
                .copy_from_slice(&texts[coordinates[which] as usize][which % A_LINE]);
            at += usize::from(lengths[which]);
        }
        at
    }
}

/// A heading, and then a line for each shape.
pub struct Section<'a> {
    heading: &'a [u8],
    start: Padded<LONG>,
    /// The text after each coordinate.
    after: SmallVec<[Padded<LONG>; 4]>,
    shapes: Shapes,
    labels: Cow<'static, [Padded<SHORT>]>,
}

impl<'a> Section<'a> {
    /// Each `%s` of `pattern` takes a coordinate. A cell is given by its centre.
    ///
    /// `None` unless the pattern has two or four `%s`, with at most `SHORT` bytes between two of
    /// them, and at most `LONG` before the first and after the last.
    pub fn new(heading: &'a str, pattern: &str, shapes: Shapes) -> Option<Self> {
        let mut parts = pattern.as_bytes().split(|&byte| byte == b'%');
        let start = Padded::new(parts.next()?)?;
        let after = parts.map(|part| Padded::new(part.strip_prefix(b"s")?));
        let after: SmallVec<[Padded<LONG>; 4]> = after.collect::<Option<_>>()?;
        let (_, between) = after.split_last()?;
        let fits = matches!(after.len(), 2 | 4) && between.iter().all(|gap| gap.len() <= SHORT);
        let labels = labels(shapes.bound, shapes.are_cells);
        fits.then_some(Self { heading: heading.as_bytes(), start, after, shapes, labels })
    }

    /// The most bytes that each piece has.
    fn piece_lengths(&self) -> impl Iterator<Item = usize> {
        let widest = self.labels[0].len().max(self.labels[self.shapes.bound].len());
        let before = [self.start.len(), 0, 0, 0];
        self.after.iter().zip(before).map(move |(after, before)| before + widest + after.len())
    }

    fn most_bytes(&self) -> usize {
        let lines = 2 * self.shapes.places.len() / self.after.len();
        self.heading.len() + lines * self.piece_lengths().sum::<usize>()
    }

    /// Returns the number of bytes written. `output` must have a `Window` to spare.
    #[inline(always)]
    fn write(&self, output: &mut [u8]) -> usize {
        let (heading, output) = output.split_at_mut(self.heading.len());
        heading.copy_from_slice(self.heading);
        heading.len()
            + match (self.after.len(), self.piece_lengths().max()) {
                (2, Some(..=32)) => self.write_lines::<2, 32>(output),
                (2, _) => self.write_lines::<2, LONGEST_PIECE>(output),
                (_, Some(..=16)) => self.write_lines::<4, 16>(output),
                _ => self.write_lines::<4, LONGEST_PIECE>(output),
            }
    }

    #[inline(always)]
    fn write_lines<const A_LINE: usize, const SIZE: usize>(&self, output: &mut [u8]) -> usize {
        Pieces::<A_LINE, SIZE>::new(self).write_all(self.shapes.places.as_flattened(), output)
    }
}

/// The sections and then `tail`, in one buffer.
pub fn document(sections: &[Section], tail: &str) -> Result<Vec<u8>, NoRoom> {
    let most_bytes: usize = sections.iter().map(Section::most_bytes).sum();
    ask_for_room(most_bytes)?;
    let mut output = vec![0; most_bytes + tail.len() + size_of::<Window>()];
    let mut written = 0;
    for section in sections {
        let rest = &mut output[written..];
        written += dispatch!(*WIDEST, _simd => section.write(rest));
    }
    output.truncate(written);
    output.extend_from_slice(tail.as_bytes());
    Ok(output)
}

/// The text of each coordinate up to `bound`, at least.
fn labels(bound: usize, are_cells: bool) -> Cow<'static, [Padded<SHORT>]> {
    const USUAL_BOUND: usize = 41;
    fn up_to(bound: usize, are_cells: bool) -> Vec<Padded<SHORT>> {
        (0..=bound as u32).map(|coordinate| label(coordinate, are_cells)).collect()
    }
    static USUAL: LazyLock<[Vec<Padded<SHORT>>; 2]> =
        LazyLock::new(|| [up_to(USUAL_BOUND, false), up_to(USUAL_BOUND, true)]);
    if bound <= USUAL_BOUND {
        Cow::Borrowed(&USUAL[usize::from(are_cells)])
    } else {
        Cow::Owned(up_to(bound, are_cells))
    }
}

/// The text of a coordinate of up to six digits, built from its end in one register.
fn label(coordinate: u32, is_cell: bool) -> Padded<SHORT> {
    let (mut text, mut length, mut whole) = match (is_cell, coordinate) {
        (false, _) => (0, 0, coordinate),
        (true, 0) => return Padded { bytes: *b"-0.5    ", length: 4 },
        (true, _) => (u16::from_le_bytes(*b".5").into(), 2, coordinate - 1),
    };
    loop {
        text = text << 8 | u64::from(b'0') | u64::from(whole % 10);
        (length, whole) = (length + 1, whole / 10);
        if whole == 0 {
            return Padded { bytes: text.to_le_bytes(), length };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(pattern: &str, shapes: Shapes) -> Option<Vec<u8>> {
        document(&[Section::new("", pattern, shapes)?], "").ok()
    }

    #[test]
    fn cells_are_given_by_their_centres() {
        let shapes = Shapes { places: vec![[0, 1], [12_000, 10]], bound: 12_000, are_cells: true };
        assert_eq!(fill("(%s,%s)", shapes).unwrap(), b"(-0.5,0.5)(11999.5,9.5)");
    }

    #[test]
    fn a_pattern_that_does_not_fit_is_refused() {
        let shapes = || Shapes { places: vec![[1, 1]], bound: 1, are_cells: false };
        assert_eq!(fill("none", shapes()), None);
        assert_eq!(fill(&format!("%s%s{}", " ".repeat(LONG + 1)), shapes()), None);
    }
}
