//! Settling a set over whole rows of tiles: applying a rule until the set stops growing.
//!
//! A set settles one tile at a time, in a register. A neighbouring tile goes on a worklist only if
//! a new member has an opening onto one of its cells that is not a member. That happens at most
//! once for each opening, so the time is linear, however the corridors wind.
//!
//! Where a side is a number, 0 to 3 are up, left, down and right. So the even ones are vertical.

use std::ops::Range;

use crate::layout::{Rule, Sides};
use crate::tiles::SIDE;

/// The cells along each side of a tile.
const EDGES: Sides<u64> =
    Sides { up: 0xff, left: 0x0101_0101_0101_0101, down: 0xff << 56, right: 0x8080_8080_8080_8080 };
const NONE: Sides<u64> = Sides { up: 0, left: 0, down: 0, right: 0 };

/// The points that have each kind of link, as sets of tiles.
#[derive(Clone, Copy)]
pub struct Walls<'a> {
    /// The number of tiles in a row.
    pub across: usize,
    pub right_links: &'a [u64],
    pub down_links: &'a [u64],
}

impl Walls<'_> {
    #[inline(always)]
    pub fn at(self, index: usize) -> Sides<u64> {
        Sides {
            up: word(self.right_links, index),
            left: word(self.down_links, index),
            down: beside(self.right_links, index, self.across).down,
            right: beside(self.down_links, index, self.across).right,
        }
    }
}

/// Some rows of a set. A band cannot see members outside it, which can only delay adding a cell.
///
/// The methods take the index of a tile among all the tiles of the maze.
pub struct Band<'a> {
    pub walls: Walls<'a>,
    pub set: &'a mut [u64],
    first: usize,
    /// The worklist is empty between floods. Its allocation is kept, since a maze may need very
    /// many small floods.
    worklist: Vec<u32>,
}

impl<'a> Band<'a> {
    pub fn new(walls: Walls<'a>, first: usize, set: &'a mut [u64]) -> Self {
        Self { walls, set, first, worklist: Vec::new() }
    }

    #[inline(always)]
    pub fn tiles(&self) -> Range<usize> {
        self.first..self.first + self.set.len()
    }

    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        self.set[index - self.first]
    }

    /// Settles the band, in which only the `unsettled` tiles have a step to take.
    #[inline(always)]
    pub fn settle(&mut self, unsettled: Range<usize>, rule: &impl Rule<u64>) {
        for index in unsettled.clone() {
            // The later tiles will have their turn anyway.
            self.spread((index, 0), index + 1..unsettled.end, rule, &mut |_, _| {});
        }
    }

    /// Settles the tile at `index` with `seed` added, and then each tile that it affects, unless
    /// that is `skipped`. `watch` is given each tile's index and new members.
    #[inline(always)]
    pub fn spread(
        &mut self,
        (mut index, mut seed): (usize, u64),
        skipped: Range<usize>,
        rule: &impl Rule<u64>,
        watch: &mut impl FnMut(usize, u64),
    ) {
        let across = self.walls.across;
        let steps = [across.wrapping_neg(), 1usize.wrapping_neg(), across, 1];
        loop {
            let walls = self.walls.at(index);
            let beyond = beyond_edges(self.set, index - self.first, across);
            let mut members = self.word(index) | seed;
            loop {
                let last = rule.step(index, members, within_tile(members) | beyond, walls);
                members = rule.step(index, last, within_tile(last) | beyond, walls);
                if members == last {
                    break;
                }
            }
            let added = members & !std::mem::replace(&mut self.set[index - self.first], members);
            watch(index, added);
            // The sides are numbers, not branches, since no CPU can predict where a corridor leaves.
            let exits = EDGES & !(walls | beyond);
            let mut sides = u8::from(added & exits.up != 0)
                | u8::from(added & exits.left != 0) << 1
                | u8::from(added & exits.down != 0) << 2
                | u8::from(added & exits.right != 0) << 3;
            while sides != 0 {
                let side = sides.trailing_zeros() as usize % 4;
                sides &= sides - 1;
                let mut next = index.wrapping_add(steps[side]);
                if is_line_towards(side, added) {
                    next = match side {
                        0 => self.run_along::<0>(next, steps[0], added, rule, watch),
                        1 => self.run_along::<1>(next, steps[1], added, rule, watch),
                        2 => self.run_along::<2>(next, steps[2], added, rule, watch),
                        _ => self.run_along::<3>(next, steps[3], added, rule, watch),
                    };
                }
                if has(self.tiles(), next) && !has(skipped.clone(), next) {
                    self.worklist.push(next as u32);
                }
            }
            let Some(next) = self.worklist.pop() else { return };
            (index, seed) = (next as usize, 0);
        }
    }

    /// Adds `line` to the tile at `index` and those after it, for as long as it is a straight
    /// corridor whose cells each join after the one behind. Returns the tile where that ends.
    ///
    /// Such a corridor is walled off from the rest of its tile, so that need not settle again.
    #[inline(never)]
    fn run_along<const TOWARDS: usize>(
        &mut self,
        mut index: usize,
        step: usize,
        line: u64,
        rule: &impl Rule<u64>,
        watch: &mut impl FnMut(usize, u64),
    ) -> usize {
        let behind = [
            Sides { down: line, ..NONE },
            Sides { right: line, ..NONE },
            Sides { up: line, ..NONE },
            Sides { left: line, ..NONE },
        ][TOWARDS];
        let (all_walls, first, set) = (self.walls, self.first, &mut *self.set);
        // The links that wall the line in. Those on its far flank may belong to the next tile.
        let (links, next_tile, flanks, far_flank) = [
            (all_walls.down_links, 1, line | within_tile(line).left, (line & EDGES.right) >> 7),
            (all_walls.right_links, all_walls.across, line | within_tile(line).up, line >> 56),
        ][TOWARDS % 2];
        while let Some(members) = set.get_mut(index.wrapping_sub(first)) {
            let walls = all_walls.at(index);
            let walls = [
                Sides { left: line, right: line, ..walls },
                Sides { up: line, down: line, ..walls },
            ][TOWARDS % 2];
            if flanks & !links[index] != 0
                || far_flank != 0 && far_flank & !word(links, index + next_tile) != 0
                || line & rule.step(index, 0, behind, walls) & !*members != line
            {
                break;
            }
            *members |= line;
            watch(index, line);
            index = index.wrapping_add(step);
        }
        index
    }
}

/// Does what `Range::contains` does, with one comparison.
#[inline(always)]
fn has(range: Range<usize>, index: usize) -> bool {
    index.wrapping_sub(range.start) < range.end - range.start
}

/// Returns the tile at `index`, or an empty tile beyond the ends of `set`.
#[inline(always)]
fn word(set: &[u64], index: usize) -> u64 {
    set.get(index).copied().unwrap_or(0)
}

/// Returns, for each side, the cells of a tile whose neighbour there is in `set`.
#[inline(always)]
pub fn beside(set: &[u64], index: usize, across: usize) -> Sides<u64> {
    within_tile(word(set, index)) | beyond_edges(set, index, across)
}

/// Returns the cells on each edge of a tile whose neighbour in the next tile is in `set`.
#[inline(always)]
fn beyond_edges(set: &[u64], index: usize, across: usize) -> Sides<u64> {
    Sides {
        up: word(set, index.wrapping_sub(across)) >> 56,
        left: word(set, index.wrapping_sub(1)) >> 7 & EDGES.left,
        down: word(set, index + across) << 56,
        right: word(set, index + 1) << 7 & EDGES.right,
    }
}

/// Returns whether `cells` are whole columns or rows of a tile, which end at `side`.
#[inline(always)]
fn is_line_towards(side: usize, cells: u64) -> bool {
    let column_or_row = [(cells & EDGES.up) * EDGES.left, (cells & EDGES.left) * EDGES.up];
    cells == column_or_row[side % 2]
}

/// Returns, for each side, the cells whose neighbour there is one of the same tile's `members`.
#[inline(always)]
fn within_tile(members: u64) -> Sides<u64> {
    Sides {
        up: members << SIDE,
        left: members << 1 & !EDGES.left,
        down: members >> SIDE,
        right: members >> 1 & !EDGES.right,
    }
}
