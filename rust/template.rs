//! Filling lines of text with the coordinates of each shape. The text itself comes from Python.

use std::borrow::Cow;
use std::sync::LazyLock;

use fearless_simd::dispatch;

use crate::room::{NoRoom, ask_for_room};
use crate::routes::WIDEST;
use crate::shapes::Shapes;

const LONG: usize = 32;
const SHORT: usize = 8;
/// Room for a write at any offset that fits a `u8`, so that the writes need no bounds checks.
type Line = [u8; 256 + LONG];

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

    #[inline(always)]
    fn write(&self, line: &mut Line, at: &mut u8) {
        line[usize::from(*at)..][..N].copy_from_slice(&self.bytes);
        *at += self.length;
    }
}

/// A heading, and then a line for each shape.
pub struct Section<'a> {
    heading: &'a [u8],
    start: Padded<LONG>,
    between: Vec<Padded<SHORT>>,
    end: Padded<LONG>,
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
        let mut parts = parts.map(|part| part.strip_prefix(b"s"));
        let end = Padded::new(parts.next_back()??)?;
        let between: Vec<_> = parts.map(|part| Padded::new(part?)).collect::<Option<_>>()?;
        let labels = labels(shapes.bound, shapes.are_cells);
        let heading = heading.as_bytes();
        matches!(between.len(), 1 | 3).then_some(Self {
            heading,
            start,
            between,
            end,
            shapes,
            labels,
        })
    }

    fn most_bytes(&self) -> usize {
        let widest = self.labels[0].length.max(self.labels[self.shapes.bound].length);
        let gaps: u8 = self.between.iter().map(|gap| gap.length + widest).sum();
        let line = usize::from(self.start.length + widest + gaps + self.end.length);
        self.heading.len() + line * (2 * self.shapes.places.len() / (self.between.len() + 1))
    }

    /// Returns the number of bytes written. `output` must have a `Line` to spare.
    #[inline(always)]
    fn write<const COORDINATES: usize>(&self, output: &mut [u8]) -> usize {
        let (start, end, labels) = (self.start, self.end, &self.labels[..]);
        // The last is spare, since an array's length cannot be `COORDINATES - 1`.
        let between: [_; COORDINATES] =
            std::array::from_fn(|gap| self.between[gap % (COORDINATES - 1)]);
        output[..self.heading.len()].copy_from_slice(self.heading);
        let mut written = self.heading.len();
        for shape in self.shapes.places.as_flattened().as_chunks::<COORDINATES>().0 {
            let line = output[written..].first_chunk_mut().expect("a line to spare");
            let mut at = 0;
            start.write(line, &mut at);
            labels[shape[0] as usize].write(line, &mut at);
            for (gap, &coordinate) in between.iter().zip(&shape[1..]) {
                gap.write(line, &mut at);
                labels[coordinate as usize].write(line, &mut at);
            }
            end.write(line, &mut at);
            written += usize::from(at);
        }
        written
    }
}

/// The sections and then `tail`, in one buffer.
pub fn document(sections: &[Section], tail: &str) -> Result<Vec<u8>, NoRoom> {
    let most_bytes: usize = sections.iter().map(Section::most_bytes).sum();
    ask_for_room(most_bytes)?;
    let mut output = vec![0; most_bytes + tail.len() + size_of::<Line>()];
    let mut written = 0;
    for section in sections {
        let rest = &mut output[written..];
        written += dispatch!(*WIDEST, _simd => match section.between.len() {
            1 => section.write::<2>(rest),
            _ => section.write::<4>(rest),
        });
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
