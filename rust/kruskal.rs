//! Kruskal's generator: take the walls in random order, and open each one that separates two cells
//! that are not yet connected.
//!
//! Done literally, that misses the cache at every wall of a large maze. But the maze is the minimum
//! spanning tree for that order, so most walls can be decided one **strip** of cells at a time.
//!
//! A wall belongs to the strip of the cell above it or on its left, so only the first row of a strip
//! has walls in two. Those cells are **shared**. A set with no shared cell has all its walls in one
//! strip, so the first there that leads out of it is opened. A wall that closes a loop in its strip
//! stands. Only the few others wait for their turn among the walls of all strips.

use std::ops::Range;

use crate::carving::{Carving, UNSEEN};
use crate::cells::{DOWN, RIGHT};
use crate::sets::Sets;

/// The fewest rows in a strip; with fewer, too many walls would wait. Tests use less, so that small
/// mazes have strips too.
const LEAST_ROWS_IN_STRIP: usize = if cfg!(test) { 2 } else { 16 };
/// A number of cells that fits the cache.
const LEAST_CELLS_IN_STRIP: usize = if cfg!(test) { 1 } else { 1 << 15 };

/// A wall's number is twice a cell's index for the wall below it, plus one for the wall on its
/// right.
type Wall = u32;

fn cell_and_side(wall: Wall) -> (usize, u8) {
    (wall as usize / 2, [DOWN, RIGHT][wall as usize % 2])
}

pub fn kruskal(maze: &mut Carving) {
    let walls = shuffled_walls(maze);
    let width = maze.cols + 1;
    let length = (LEAST_ROWS_IN_STRIP * width).max(LEAST_CELLS_IN_STRIP).next_power_of_two();
    if maze.end() <= length {
        return decide_in_turn(maze, walls);
    }
    let strip_of = |wall| cell_and_side(wall).0 >> length.ilog2();
    let room = |first: usize| Vec::with_capacity(2 * length.min(maze.end() - first));
    let mut strips: Vec<_> = (0..maze.end()).step_by(length).map(room).collect();
    for &wall in &walls {
        strips[strip_of(wall)].push(wall);
    }
    let mut waiting = Vec::new();
    for (first, strip) in (0..).step_by(length).zip(strips) {
        waiting.push(decide_early(maze, first..first + length, &strip).into_iter().peekable());
    }

    // Numbering the strips from the last gives a shared cell one number in both of its strips.
    let strips = waiting.len();
    let mut shared = Sets::new((strips + 1) * width);
    for wall in walls {
        let strip = strip_of(wall);
        if let Some((_, roots)) = waiting[strip].next_if(|&(next, _)| next == wall) {
            let [one, other] = roots.map(|root| (strips - 1 - strip) * width + root as usize);
            if shared.join(one, other) {
                let (cell, side) = cell_and_side(wall);
                maze.open(cell, side);
            }
        }
    }
}

/// Applies Kruskal's algorithm literally, for a maze that fits the cache.
fn decide_in_turn(maze: &mut Carving, walls: Vec<Wall>) {
    let mut sets = Sets::new(maze.end());
    for (cell, side) in walls.into_iter().map(cell_and_side) {
        if sets.join(cell, maze.beyond(cell, side)) {
            maze.open(cell, side);
        }
    }
}

fn shuffled_walls(maze: &mut Carving) -> Vec<Wall> {
    let mut walls = Vec::with_capacity(2 * maze.rows * maze.cols);
    let all = maze.reading_order().flat_map(|cell| [2 * cell as Wall, 2 * cell as Wall + 1]);
    walls.extend(all.filter(|&wall| {
        let (cell, side) = cell_and_side(wall);
        maze.is(maze.beyond(cell, side), UNSEEN)
    }));
    maze.random.shuffle(&mut walls);
    walls
}

/// Decides the walls of a strip, and returns those that must wait, with the shared cells that they
/// separate.
fn decide_early(maze: &mut Carving, strip: Range<usize>, walls: &[Wall]) -> Vec<(Wall, [u32; 2])> {
    let width = maze.cols + 1;
    // The next strip's first row, and then this strip. So a shared cell is the root of its set.
    let number = |cell: usize| cell.checked_sub(strip.end).unwrap_or(cell + width - strip.start);
    let mut sets = Sets::new(width + strip.len());
    let mut joined_if_opened = Sets::new(2 * width);
    let mut waiting = Vec::new();
    for &wall in walls {
        let (cell, side) = cell_and_side(wall);
        let (one, other) = (sets.root(number(cell)), sets.root(number(maze.beyond(cell, side))));
        if one == other {
            continue;
        }
        if one.max(other) >= 2 * width {
            sets.join_roots(one, other);
            maze.open(cell, side);
        } else if joined_if_opened.join(one, other) {
            waiting.push((wall, [one as u32, other as u32]));
        }
    }
    waiting
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_give_the_maze_of_the_literal_method() {
        for seed in 0..300 {
            let new = || Carving::new(1 + seed as usize % 37, 1 + seed as usize % 23, seed);
            let (mut by_strips, mut literal) = (new(), new());
            kruskal(&mut by_strips);
            let walls = shuffled_walls(&mut literal);
            decide_in_turn(&mut literal, walls);
            assert_eq!(by_strips.squares(), literal.squares(), "seed {seed}");
        }
    }
}
