//! The lines of one pattern, worded in advance.
//!
//! A line is cut into a **piece** for each coordinate, which holds the text around it too. With
//! every value of each piece at hand, a line takes only a copy for each of its coordinates.

use std::io::Write;

/// Pieces are padded to one of these sizes: a copy of a fixed size is an instruction, not a call.
const SIZES: [usize; 3] = [16, 32, 64];
/// How many pieces are written together.
const BATCH: usize = 8;
/// Room for a batch of any lengths that fit a `u8`, so that its writes need no bounds checks.
pub type Window = [u8; 256 * BATCH];
/// The most coordinates in a line. A line with two is worded twice, so that one loop serves both.
const CYCLE: usize = 4;

pub struct Pieces {
    /// For each value of a coordinate, a cycle of pieces of `size` bytes each.
    texts: Vec<u8>,
    lengths: Vec<[u8; CYCLE]>,
    size: usize,
    /// The most bytes that each piece of the cycle has.
    longest: [usize; CYCLE],
}

impl Pieces {
    /// Each `%s` of `pattern` takes a coordinate up to `bound`. A cell is given by its centre.
    ///
    /// `None` unless the pattern has two or four `%s`, and no piece is too long.
    pub fn new(pattern: &str, bound: usize, are_cells: bool) -> Option<Self> {
        let (start, after) = match pattern.split("%s").collect::<Vec<_>>()[..] {
            [start, x, y] => ([start, "", start, ""], [x, y, x, y]),
            [start, x, y, next_x, next_y] => ([start, "", "", ""], [x, y, next_x, next_y]),
            _ => return None,
        };
        let widest = label(0, are_cells).len().max(label(bound, are_cells).len());
        let longest: [_; CYCLE] =
            std::array::from_fn(|at| start[at].len() + widest + after[at].len());
        let size = SIZES.into_iter().find(|size| longest.iter().all(|length| length <= size))?;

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
        Some(Self { texts, lengths, size, longest })
    }

    pub fn most_bytes(&self, coordinates: usize) -> usize {
        coordinates.div_ceil(CYCLE) * self.longest.iter().sum::<usize>()
    }

    /// Returns the number of bytes written. `output` must have a `Window` to spare.
    #[inline(always)]
    pub fn write(&self, coordinates: &[u32], output: &mut [u8]) -> usize {
        match self.size {
            16 => self.write_padded::<16>(coordinates, output),
            32 => self.write_padded::<32>(coordinates, output),
            _ => self.write_padded::<64>(coordinates, output),
        }
    }

    #[inline(always)]
    fn write_padded<const SIZE: usize>(&self, coordinates: &[u32], output: &mut [u8]) -> usize {
        let (batches, rest) = coordinates.as_chunks::<BATCH>();
        let mut written = 0;
        for &batch in batches {
            written += self.write_batch::<SIZE>(&batch, &mut output[written..]);
        }
        written + self.write_batch::<SIZE>(rest, &mut output[written..])
    }

    #[inline(always)]
    fn write_batch<const SIZE: usize>(&self, batch: &[u32], output: &mut [u8]) -> usize {
        let window: &mut Window = output.first_chunk_mut().expect("a window to spare");
        let texts = &self.texts.as_chunks::<SIZE>().0.as_chunks::<CYCLE>().0[..self.lengths.len()];
        let mut end = 0;
        for (at, &value) in batch.iter().enumerate() {
            let (text, room) = (&texts[value as usize][at % CYCLE], &mut window[end..][..SIZE]);
            end += usize::from(self.lengths[value as usize][at % CYCLE]);
            // A wide write that is not aligned is slow, so it takes no more padding than it must.
            room[..SIZE / 2].copy_from_slice(&text[..SIZE / 2]);
            if self.longest[at % CYCLE] > SIZE / 2 {
                room[SIZE / 2..][..SIZE / 4].copy_from_slice(&text[SIZE / 2..][..SIZE / 4]);
                if self.longest[at % CYCLE] > SIZE / 4 * 3 {
                    room[SIZE / 4 * 3..].copy_from_slice(&text[SIZE / 4 * 3..]);
                }
            }
        }
        end
    }
}

/// Cells count from 1.
fn label(coordinate: usize, is_cell: bool) -> String {
    match (is_cell, coordinate) {
        (false, _) => coordinate.to_string(),
        (true, 0) => "-0.5".to_owned(),
        (true, _) => format!("{}.5", coordinate - 1),
    }
}
