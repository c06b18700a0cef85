//! Connected sets of cells, breadth first.

use super::FLOODED;
use crate::cells::{DOWN, LEFT, RIGHT, UP};

pub struct Flood {
    width: usize,
    queue: Vec<u32>,
}

impl Flood {
    pub fn new(cells: usize, width: usize) -> Self {
        Self { width, queue: vec![0; cells] }
    }

    /// Marks as `FLOODED` all that can be reached from `start`, and returns those cells.
    ///
    /// Every neighbour is written to the queue, which grows only if that neighbour is new: an
    /// unpredictable branch would cost more than the wasted store.
    pub fn fill(&mut self, cells: &mut [u8], start: usize) -> &[u32] {
        let (width, queue) = (self.width, &mut self.queue[..cells.len()]);
        cells[start] |= FLOODED;
        queue[0] = start as u32;
        let (mut head, mut tail) = (0, 1);
        while head < tail {
            let at = queue[head] as usize;
            head += 1;
            let cell = cells[at];
            // All loads come before all stores, so that no load waits for a store's address.
            let neighbours =
                [(UP, at - width), (LEFT, at - 1), (DOWN, at + width), (RIGHT, at + 1)]
                    .map(|(side, next)| (side, next, cells[next]));
            for (side, next, before) in neighbours {
                let mark = ((cell & side) * (FLOODED / side)) & !before;
                cells[next] = before | mark;
                queue[tail] = next as u32;
                tail += usize::from(mark / FLOODED);
            }
        }
        &queue[..tail]
    }
}
