//! Settling a set over whole rows of tiles.
//!
//! A set settles one tile at a time, in a register. A neighbouring tile goes on a worklist only if
//! a new member has an opening onto one of its cells that is no member. That happens at most once
//! for each opening, so the time is linear, however the corridors wind.
//!
//! Where a side is a number, 0 to 3 are up, left, down and right. So the even ones are vertical.

use std::ops::Range;

use crate::layout::{Rule, Sides};
use crate::tiles::SIDE;

/// The cells along each side of a tile.
const EDGES: Sides<u64> =
    Sides { up: 0xff, left: 0x0101_0101_0101_0101, down: 0xff << 56, right: 0x8080_8080_8080_8080 };
pub const NONE: Sides<u64> = Sides { up: 0, left: 0, down: 0, right: 0 };

/// Its first and last rows are only read, so that every tile that changes has four neighbours.
pub struct Band<'a> {
    /// The number of tiles in a row.
    pub across: usize,
    /// The index of its first tile among all the maze's, which a rule goes by.
    pub first: usize,
    pub walls: &'a [Sides<u64>],
}

impl Band<'_> {
    #[inline(always)]
    pub fn inner_tiles(&self) -> Range<usize> {
        self.across..self.walls.len() - self.across
    }

    #[inline(always)]
    pub fn settle(&self, set: &mut [u64], rule: &impl Rule<u64>) {
        let mut worklist = Vec::new();
        for index in self.inner_tiles() {
            // The later tiles will have their turn anyway.
            self.spread(set, (index, 0), self.across..index + 1, &mut worklist, rule);
        }
    }

    /// The cells on each edge of a tile whose neighbour in the next tile is in `set`.
    #[inline(always)]
    pub fn beyond_edges(&self, set: &[u64], index: usize) -> Sides<u64> {
        Sides {
            up: set[index - self.across] >> 56,
            left: set[index - 1] >> 7 & EDGES.left,
            down: set[index + self.across] << 56,
            right: set[index + 1] << 7 & EDGES.right,
        }
    }

    /// Settles the tile at `index` with `seed` added, and then each tile in `range` that it affects.
    #[inline(always)]
    pub fn spread(
        &self,
        set: &mut [u64],
        (mut index, mut seed): (usize, u64),
        range: Range<usize>,
        worklist: &mut Vec<u32>,
        rule: &impl Rule<u64>,
    ) {
        let steps = [self.across.wrapping_neg(), 1usize.wrapping_neg(), self.across, 1];
        loop {
            let (walls, beyond) = (self.walls[index], self.beyond_edges(set, index));
            let exits = EDGES & !(walls | beyond);
            let mut members = set[index] | seed;
            loop {
                let last =
                    rule.step(self.first + index, members, within_tile(members) | beyond, walls);
                members = rule.step(self.first + index, last, within_tile(last) | beyond, walls);
                if members == last {
                    break;
                }
            }
            let added = members & !std::mem::replace(&mut set[index], members);
            // The sides are numbers, not branches, since no CPU can predict where a corridor leaves.
            let mut sides = u8::from(added & exits.up != 0)
                | u8::from(added & exits.left != 0) << 1
                | u8::from(added & exits.down != 0) << 2
                | u8::from(added & exits.right != 0) << 3;
            while sides != 0 {
                let side = sides.trailing_zeros() as usize % 4;
                sides &= sides - 1;
                let mut next = index.wrapping_add(steps[side]);
                if is_line_towards(side, added) {
                    next = self.run_along(set, next, (side, steps[side]), added, rule);
                }
                if range.contains(&next) {
                    worklist.push(next as u32);
                }
            }
            let Some(next) = worklist.pop() else { return };
            (index, seed) = (next as usize, 0);
        }
    }

    /// Adds `line` to the tile at `index` and those after it, for as long as it is a straight
    /// corridor whose cells each join after the one behind. Returns the tile where that ends.
    ///
    /// Such a corridor is walled off from the rest of its tile, so that need not settle again.
    #[inline(never)]
    fn run_along(
        &self,
        set: &mut [u64],
        mut index: usize,
        (side, step): (usize, usize),
        line: u64,
        rule: &impl Rule<u64>,
    ) -> usize {
        let behind = [
            Sides { down: line, ..NONE },
            Sides { right: line, ..NONE },
            Sides { up: line, ..NONE },
            Sides { left: line, ..NONE },
        ][side];
        while self.inner_tiles().contains(&index) {
            let walls = self.walls[index];
            let walled =
                if side % 2 == 0 { walls.left & walls.right } else { walls.up & walls.down };
            let joining = rule.step(self.first + index, 0, behind, walls) & !set[index];
            if line & walled & joining != line {
                break;
            }
            set[index] |= line;
            index = index.wrapping_add(step);
        }
        index
    }
}

/// Whether `cells` are whole columns or rows of a tile, which end at `side`.
#[inline(always)]
fn is_line_towards(side: usize, cells: u64) -> bool {
    let column_or_row = [(cells & EDGES.up) * EDGES.left, (cells & EDGES.left) * EDGES.up];
    cells == column_or_row[side % 2]
}

/// On each side, the cells whose neighbour there is one of the same tile's `members`.
#[inline(always)]
pub fn within_tile(members: u64) -> Sides<u64> {
    Sides {
        up: members << SIDE,
        left: members << 1 & !EDGES.left,
        down: members >> SIDE,
        right: members >> 1 & !EDGES.right,
    }
}
