//! Kruskal's generator: take the walls in random order, and open each that parts two unjoined cells.
//!
//! Done literally, that misses the cache at every wall of a large maze. But the maze is the least
//! spanning tree for that order, so most walls can be decided one **strip** of cells at a time.
//!
//! A set of cells is **shared** if it has walls in two strips. For any other set, the first wall
//! out of it in its strip is its first of all, and so is opened. Only a wall between two shared
//! sets must wait for its turn among the walls of all strips.

use crate::carving::{Carving, FRONTIER as SHARED, UNSEEN};
use crate::cells::{DOWN, RIGHT};
use crate::sets::Sets;

/// With fewer, too many walls would wait. The tests have strips in their far smaller mazes.
const LEAST_ROWS_IN_STRIP: usize = if cfg!(test) { 2 } else { 64 };
/// This many fit the cache.
const LEAST_CELLS_IN_STRIP: usize = if cfg!(test) { 1 } else { 1 << 16 };

/// Twice the index of a cell for the wall below it, and one more for that on its right.
type Wall = u32;

fn cell_and_side(wall: Wall) -> (usize, u8) {
    (wall as usize / 2, [DOWN, RIGHT][wall as usize % 2])
}

pub fn kruskal(maze: &mut Carving) {
    let walls = shuffled_walls(maze);
    let width = maze.cols + 1;
    let length = (LEAST_ROWS_IN_STRIP * width).max(LEAST_CELLS_IN_STRIP).next_power_of_two();
    if maze.end() <= length {
        return decide_in_turn(maze, &mut Sets::new(maze.end()), walls);
    }
    let strip_of = |wall| cell_and_side(wall).0 >> length.ilog2();

    let mut strips = Vec::new();
    for first in (0..maze.end()).step_by(length) {
        let cells = length.min(maze.end() - first);
        strips.push(Vec::with_capacity(2 * cells));
        for cell in first..first + width.min(cells) {
            if maze.is(cell, UNSEEN) {
                maze.set(cell, SHARED);
            }
        }
    }
    for &wall in &walls {
        strips[strip_of(wall)].push(wall);
    }

    let mut sets = Sets::new(maze.end());
    let mut waiting = Vec::new();
    for strip in strips {
        waiting.push(decide_early(maze, &mut sets, &strip).into_iter().peekable());
    }
    let has_waited = |wall: &Wall| waiting[strip_of(*wall)].next_if_eq(wall).is_some();
    decide_in_turn(maze, &mut sets, walls.into_iter().filter(has_waited));
}

fn decide_in_turn(maze: &mut Carving, sets: &mut Sets, walls: impl IntoIterator<Item = Wall>) {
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

/// Decides each wall of a strip that need not wait, and returns those that must.
fn decide_early(maze: &mut Carving, sets: &mut Sets, strip: &[Wall]) -> Vec<Wall> {
    let mut waiting = Vec::new();
    for &wall in strip {
        let (cell, side) = cell_and_side(wall);
        let (one, other) = (sets.root(cell), sets.root(maze.beyond(cell, side)));
        if one == other {
            continue;
        }
        let shared = [one, other].map(|root| maze.is(root, SHARED));
        if shared == [true, true] {
            waiting.push(wall);
            continue;
        }
        let root = sets.join_roots(one, other);
        if shared != [false, false] {
            maze.set(root, SHARED);
        }
        maze.open(cell, side);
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
            let (mut sets, walls) = (Sets::new(literal.end()), shuffled_walls(&mut literal));
            decide_in_turn(&mut literal, &mut sets, walls);
            for maze in [&mut by_strips, &mut literal] {
                maze.braid(0.5); // which must still tell the inside from the outside
            }
            assert_eq!(by_strips.squares(), literal.squares(), "seed {seed}");
        }
    }
}
