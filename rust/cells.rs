//! Cells as the generators carve them: a byte each, with a bit for each open side.
//!
//! A row is as long as a row of points, so it ends in one spare byte, and a spare row lies above
//! and below. Those bytes are the outside. Every cell thus has four neighbours, and no loop needs
//! a test for the border.

pub const UP: u8 = 1;
pub const LEFT: u8 = 2;
pub const DOWN: u8 = 4;
pub const RIGHT: u8 = 8;
pub const SIDES: u8 = 15;

/// Returns what to add (wrapping) to a cell's index to cross each single side. Other entries are 0.
pub fn steps(width: usize) -> [usize; 16] {
    let mut steps = [0; 16];
    steps[usize::from(UP)] = width.wrapping_neg();
    steps[usize::from(LEFT)] = 1usize.wrapping_neg();
    steps[usize::from(DOWN)] = width;
    steps[usize::from(RIGHT)] = 1;
    steps
}

/// Returns the same sides, as the neighbours see them.
pub fn opposite(sides: u8) -> u8 {
    (sides << 2 | sides >> 2) & SIDES
}

/// Counts the open sides. Unlike `count_ones`, this vectorises on any CPU.
pub fn degree(cell: u8) -> u8 {
    let pairs = (cell & 5) + (cell >> 1 & 5);
    (pairs & 3) + (pairs >> 2)
}
