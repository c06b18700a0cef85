//! The lines of one pattern, formatted in advance.
//!
//! A line is cut into a **piece** for each coordinate, which holds the text around it too. With
//! every value of each piece at hand, a line takes only a copy for each of its coordinates.

use std::io::Write;

/// The pieces of an x and of a y are padded to one of these pairs of sizes. A copy of a fixed size
/// is an instruction, not a call, and a narrow one is quicker where it is not aligned.
const SIZES: [[usize; 2]; 4] = [[16, 8], [24, 16], [32, 24], [64, 64]];
/// The most coordinates in a line. A line with two is stored twice, so that one loop serves both.
const CYCLE: usize = 4;
/// Room for a cycle of any lengths that fit a `u8`, so that its writes need no bounds checks.
pub type Window = [u8; 256 * CYCLE];

pub struct Pieces {
    /// A cycle of pieces for each value of a coordinate. Every piece takes up as much space as an
    /// x.
    texts: Vec<u8>,
    lengths: Vec<[u8; CYCLE]>,
    sizes: [usize; 2],
    /// An upper bound on the bytes in a cycle of pieces.
    longest_cycle: usize,
}

impl Pieces {
    /// Formats each `%s` of `pattern` for every coordinate up to `bound`. A cell is given by its
    /// centre.
    ///
    /// Returns `None` unless the pattern has two or four `%s`, and no piece is too long.
    pub fn new(pattern: &str, bound: usize, are_cells: bool) -> Option<Self> {
        let (start, after) = match pattern.split("%s").collect::<Vec<_>>()[..] {
            [start, x, y] => ([start, "", start, ""], [x, y, x, y]),
            [start, x, y, next_x, next_y] => ([start, "", "", ""], [x, y, next_x, next_y]),
            _ => return None,
        };
        let widest = label(0, are_cells).len().max(label(bound, are_cells).len());
        let longest: [_; CYCLE] =
            std::array::from_fn(|at| start[at].len() + widest + after[at].len());
        let fit = |sizes: &[usize; 2]| (0..CYCLE).all(|at| longest[at] <= sizes[at % 2]);
        let sizes @ [size, _] = SIZES.into_iter().find(fit)?;

        let (mut texts, mut lengths) =
            (vec![0; (bound + 1) * CYCLE * size], vec![[0; CYCLE]; bound + 1]);
        for (value, (texts, lengths)) in
            texts.chunks_mut(CYCLE * size).zip(&mut lengths).enumerate()
        {
            let label = label(value, are_cells);
            for (at, mut room) in texts.chunks_mut(size).enumerate() {
                for part in [start[at], &label, after[at]] {
                    lengths[at] += room.write(part.as_bytes()).ok()? as u8;
                }
            }
        }
        Some(Self { texts, lengths, sizes, longest_cycle: longest.iter().sum() })
    }

    pub fn most_bytes(&self, coordinates: usize) -> usize {
        coordinates.div_ceil(CYCLE) * self.longest_cycle
    }

    /// Returns the number of bytes written. `output` must have a `Window` to spare.
    #[inline(always)]
    pub fn write(&self, coordinates: &[u16], output: &mut [u8]) -> usize {
        match self.sizes {
            [16, 8] => self.write_padded::<16, 8>(coordinates, output),
            [24, 16] => self.write_padded::<24, 16>(coordinates, output),
            [32, 24] => self.write_padded::<32, 24>(coordinates, output),
            _ => self.write_padded::<64, 64>(coordinates, output),
        }
    }

    #[inline(always)]
    fn write_padded<const X: usize, const Y: usize>(
        &self,
        coordinates: &[u16],
        output: &mut [u8],
    ) -> usize {
        let lengths = &self.lengths[..];
        let texts = &self.texts.as_chunks::<X>().0.as_chunks::<CYCLE>().0[..lengths.len()];
        let write_piece = |value: u16, at: usize, room: &mut [u8]| {
            let (value, size) = (usize::from(value), [X, Y][at % 2]);
            room[..size].copy_from_slice(&texts[value][at][..size]);
            usize::from(lengths[value][at])
        };
        let (cycles, rest) = coordinates.as_chunks::<CYCLE>();
        let mut written = 0;
        for &cycle in cycles {
            let window: &mut Window = output[written..].first_chunk_mut().expect("room to spare");
            let mut end = 0;
            for (at, value) in cycle.into_iter().enumerate() {
                end += write_piece(value, at, &mut window[end..]);
            }
            written += end;
        }
        for (at, &value) in rest.iter().enumerate() {
            written += write_piece(value, at, &mut output[written..]);
        }
        written
    }
}

/// Returns a coordinate as text. The coordinates of cells count from 1.
fn label(coordinate: usize, is_cell: bool) -> String {
    match (is_cell, coordinate) {
        (false, _) => coordinate.to_string(),
        (true, 0) => "-0.5".to_owned(),
        (true, _) => format!("{}.5", coordinate - 1),
    }
}
