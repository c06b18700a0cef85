//! Cul-de-sacs, by peeling leaves.

use super::scan::select;
use crate::cells::{SIDES, degree, opposite, steps};

/// The leaves among this many cells are peeled together, which keeps a large maze in the cache.
const BATCH: usize = 4096;

/// Returns the living openings of every cell.
///
/// A leaf is a cell with one living opening. Peeling it closes that opening on its neighbour's
/// side, which may make the neighbour a leaf in turn. Each cell is peeled at most once.
///
/// In the result, a cell with two or more openings lives. A dead cell keeps the one through which
/// it was peeled, or has none if it was the last of a tree that has no gate.
pub fn prune(openings: &[u8], width: usize) -> Vec<u8> {
    const IS_LEAF: u32 = 1 << 1 | 1 << 2 | 1 << 4 | 1 << 8;
    let steps = steps(width);
    let mut living = openings.to_vec();
    for (start, batch) in (0..).step_by(BATCH).zip(openings.chunks(BATCH)) {
        let mut leaves = select(batch, |cell| degree(cell) == 1);
        leaves.iter_mut().for_each(|leaf| *leaf += start);
        // A generation at a time, in place, since a leaf makes at most one more. The CPU can then
        // overlap the branches, where following one to its end would wait on each load.
        while !leaves.is_empty() {
            let mut kept = 0;
            for index in 0..leaves.len() {
                let leaf = leaves[index] as usize;
                let side = living[leaf] & SIDES;
                let next = leaf.wrapping_add(steps[usize::from(side)]);
                let remaining = living[next] & !opposite(side);
                living[next] = remaining;
                leaves[kept] = next as u32;
                kept += (IS_LEAF >> (remaining & 31) & 1) as usize;
            }
            leaves.truncate(kept);
        }
    }
    living
}
