//! A maze that is being generated: cells laid out as in `cells`, and a source of random numbers.

use crate::cells::{DOWN, LEFT, RIGHT, SIDES, UP, degree, opposite, steps};
use crate::random::Random;
use crate::squares::{GOAL, WALL};

/// Each cell is in one of these states, in the bits above its sides.
pub const UNSEEN: u8 = 16;
pub const CARVED: u8 = 32;
pub const FRONTIER: u8 = 64;
const INSIDE: u8 = UNSEEN | CARVED | FRONTIER;

/// The members of each set of sides, in order. A table avoids a branch that cannot be predicted.
const MEMBERS: [[u8; 4]; 16] = {
    let mut members = [[0; 4]; 16];
    let mut sides = 0u8;
    while sides < 16 {
        let (mut rest, mut place) = (sides, 0);
        while rest != 0 {
            members[sides as usize][place] = 1 << rest.trailing_zeros();
            (rest, place) = (rest & (rest - 1), place + 1);
        }
        sides += 1;
    }
    members
};

pub struct Carving {
    pub rows: usize,
    pub cols: usize,
    pub random: Random,
    /// The open sides and the state of each cell. The outside has no state.
    cells: Vec<u8>,
    steps: [usize; 16],
}

impl Carving {
    pub fn new(rows: usize, cols: usize, seed: u64) -> Self {
        let mut cells = vec![0; (rows + 2) * (cols + 1)];
        for row in cells.chunks_exact_mut(cols + 1).skip(1).take(rows) {
            row[..cols].fill(UNSEEN);
        }
        Self { rows, cols, random: Random(seed), cells, steps: steps(cols + 1) }
    }

    /// Returns one more than the largest index of a cell.
    pub fn end(&self) -> usize {
        self.cells.len()
    }

    pub fn cell(&self, row: usize, col: usize) -> usize {
        (row + 1) * (self.cols + 1) + col
    }

    pub fn reading_order(&self) -> impl Iterator<Item = usize> + use<> {
        let cols = self.cols;
        (1..=self.rows).flat_map(move |row| row * (cols + 1)..row * (cols + 1) + cols)
    }

    pub fn beyond(&self, cell: usize, side: u8) -> usize {
        cell.wrapping_add(self.steps[usize::from(side & SIDES)])
    }

    pub fn is(&self, cell: usize, states: u8) -> bool {
        self.cells[cell] & states != 0
    }

    pub fn set(&mut self, cell: usize, state: u8) {
        self.cells[cell] = self.cells[cell] & SIDES | state;
    }

    /// Returns the sides of `cell` beyond which lies a cell in one of these states.
    pub fn sides_to(&self, cell: usize, states: u8) -> u8 {
        let width = self.cols + 1;
        let side = |side, other| if self.is(other, states) { side } else { 0 };
        side(UP, cell - width)
            | side(LEFT, cell - 1)
            | side(DOWN, cell + width)
            | side(RIGHT, cell + 1)
    }

    /// Opens a side, and returns the cell beyond it.
    pub fn open(&mut self, cell: usize, side: u8) -> usize {
        let other = self.beyond(cell, side);
        self.cells[cell] |= side;
        self.cells[other] |= opposite(side);
        other
    }

    pub fn any_cell(&mut self) -> usize {
        let number = self.random.below(self.rows * self.cols);
        self.cell(number / self.cols, number % self.cols)
    }

    /// Returns one of these sides at random, if there is one.
    pub fn any_of(&mut self, sides: u8) -> Option<u8> {
        (sides != 0).then(|| MEMBERS[usize::from(sides)][self.random.below(degree(sides).into())])
    }

    pub fn open_gates(&mut self) {
        for (row, side) in [(0, UP), (self.rows - 1, DOWN)] {
            let col = self.random.below(self.cols);
            self.open(self.cell(row, col), side);
        }
    }

    /// Gives each dead end, with this probability, a second way out.
    pub fn braid(&mut self, probability: f64) {
        for cell in self.reading_order() {
            let open = self.cells[cell] & SIDES;
            if degree(open) == 1
                && self.random.chance(probability)
                && let Some(side) = self.any_of(self.sides_to(cell, INSIDE) & !open)
            {
                self.open(cell, side);
            }
        }
    }

    /// Returns the maze with a square for each cell, side and post. The gates are goals.
    pub fn squares(&self) -> Vec<u8> {
        let width = 2 * self.cols + 1;
        let mut squares = vec![WALL; (2 * self.rows + 1) * width];
        let (top, rest) = squares.split_at_mut(width);
        let rows = self.cells.chunks_exact(self.cols + 1).skip(1);
        for (cells, pair) in rows.zip(rest.chunks_exact_mut(2 * width)) {
            let (level, below) = pair.split_at_mut(width);
            let blocks = level[1..].chunks_exact_mut(2).zip(below[1..].chunks_exact_mut(2));
            for (cell, (level, below)) in cells.iter().zip(blocks) {
                level[0] = 0;
                level[1] = if cell & RIGHT == 0 { WALL } else { 0 };
                below[0] = if cell & DOWN == 0 { WALL } else { 0 };
            }
        }
        let bottom = rest.len() - width;
        for col in 0..self.cols {
            if self.is(self.cell(0, col), UP) {
                top[2 * col + 1] = GOAL;
            }
            if self.is(self.cell(self.rows - 1, col), DOWN) {
                rest[bottom + 2 * col + 1] = GOAL;
            }
        }
        squares
    }
}
