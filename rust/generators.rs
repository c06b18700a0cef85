//! Six ways to carve a spanning tree of the cells.
//!
//! A seed is promised to give the same maze for ever, so the order in which each algorithm draws
//! its random numbers is part of the interface. `_twin/generators.py` draws the same ones.

use crate::carving::{CARVED, Carving, FRONTIER, UNSEEN};
use crate::cells::{DOWN, LEFT, RIGHT, UP};
use crate::kruskal::kruskal;
use crate::room::{NoRoom, ask_for_room};
use crate::sets::Sets;

/// The memory for a cell, its squares, and its place in a list.
const BYTES_A_CELL: usize = 13;
/// The memory for a cell, its two walls in two lists, and its share of the sets.
const KRUSKALS_BYTES_A_CELL: usize = 22;

/// Returns the squares of a maze of `rows` by `cols` cells, or `None` if the algorithm is unknown
/// or the size is out of range.
pub fn generate(
    name: &str,
    rows: usize,
    cols: usize,
    braid: f64,
    seed: u64,
) -> Result<Option<Vec<u8>>, NoRoom> {
    let carve = match name {
        "backtracker" => backtracker,
        "kruskal" => kruskal,
        "prim" => prim,
        "wilson" => wilson,
        "eller" => eller,
        "division" => division,
        _ => return Ok(None),
    };
    // Lists of cells and of walls hold 32-bit indices.
    if !(1..1 << 28).contains(&rows.saturating_mul(cols)) {
        return Ok(None);
    }
    let bytes_a_cell = if name == "kruskal" { KRUSKALS_BYTES_A_CELL } else { BYTES_A_CELL };
    ask_for_room(bytes_a_cell.saturating_mul((rows + 2) * (cols + 1)))?;
    let mut maze = Carving::new(rows, cols, seed);
    carve(&mut maze);
    maze.open_gates();
    if braid > 0.0 {
        maze.braid(braid);
    }
    Ok(Some(maze.squares()))
}

/// Walks on to an unseen cell, and back along its trail where there is none.
fn backtracker(maze: &mut Carving) {
    let mut cell = maze.any_cell();
    let mut trail = Vec::new();
    loop {
        maze.set(cell, CARVED);
        if let Some(side) = maze.any_of(maze.sides_to(cell, UNSEEN)) {
            trail.push(cell as u32);
            cell = maze.open(cell, side);
        } else if let Some(earlier) = trail.pop() {
            cell = earlier as usize;
        } else {
            return;
        }
    }
}

/// Grows one tree by repeatedly adding a random cell that touches it.
fn prim(maze: &mut Carving) {
    let mut frontier = vec![maze.any_cell()];
    while !frontier.is_empty() {
        let cell = frontier.swap_remove(maze.random.below(frontier.len()));
        maze.set(cell, CARVED);
        if let Some(side) = maze.any_of(maze.sides_to(cell, CARVED)) {
            maze.open(cell, side);
        }
        for side in [UP, LEFT, DOWN, RIGHT] {
            let other = maze.beyond(cell, side);
            if maze.is(other, UNSEEN) {
                maze.set(other, FRONTIER);
                frontier.push(other);
            }
        }
    }
}

/// Walks at random from each cell until it meets the tree, and adds the walk without its loops.
/// Remembering only the last way out of each cell erases them. Every tree is equally likely.
fn wilson(maze: &mut Carving) {
    let mut ways_out = vec![0; maze.end()];
    // Any root would do, but walks find the middle soonest.
    maze.set(maze.cell(maze.rows / 2, maze.cols / 2), CARVED);
    for start in maze.reading_order() {
        let mut cell = start;
        while maze.is(cell, UNSEEN) {
            let side = 1 << maze.random.below(4);
            if maze.is(maze.beyond(cell, side), UNSEEN | CARVED) {
                ways_out[cell] = side;
                cell = maze.beyond(cell, side);
            }
        }
        cell = start;
        while maze.is(cell, UNSEEN) {
            maze.set(cell, CARVED);
            cell = maze.open(cell, ways_out[cell]);
        }
    }
}

/// Works down a row at a time, knowing only which cells of the row are already joined.
///
/// Each set must go on downwards. So every cell draws a ticket, and goes down if that is in the
/// upper half or is the highest of its set.
fn eller(maze: &mut Carving) {
    let cols = maze.cols;
    let mut sets = Sets::new(cols);
    for row in 0..maze.rows {
        let is_last = row == maze.rows - 1;
        for col in 1..cols {
            if (is_last || maze.random.below(2) == 1) && sets.join(col - 1, col) {
                maze.open(maze.cell(row, col), LEFT);
            }
        }
        if is_last {
            return;
        }
        let tickets: Vec<u64> = (0..cols).map(|_| maze.random.next()).collect();
        let mut highest = vec![(0, 0); cols];
        for (col, &ticket) in tickets.iter().enumerate() {
            let root = sets.root(col);
            highest[root] = highest[root].max((ticket, col));
        }
        let mut sets_below = Sets::new(cols);
        for (col, &ticket) in tickets.iter().enumerate() {
            let (_, winner) = highest[sets.root(col)];
            if ticket >= 1 << 63 || col == winner {
                maze.open(maze.cell(row, col), DOWN);
                sets_below.join(col, winner);
            }
        }
        sets = sets_below;
    }
}

/// Cuts a room across its longer side, leaves one door in the cut, and does the same to both parts.
fn division(maze: &mut Carving) {
    let mut rooms = vec![(0, 0, maze.rows, maze.cols)];
    while let Some((top, left, rows, cols)) = rooms.pop() {
        if rows * cols == 1 {
            continue;
        }
        if rows > cols || rows == cols && maze.random.below(2) == 1 {
            let (cut, door) = (1 + maze.random.below(rows - 1), maze.random.below(cols));
            maze.open(maze.cell(top + cut, left + door), UP);
            rooms.extend([(top, left, cut, cols), (top + cut, left, rows - cut, cols)]);
        } else {
            let (cut, door) = (1 + maze.random.below(cols - 1), maze.random.below(rows));
            maze.open(maze.cell(top + door, left + cut), LEFT);
            rooms.extend([(top, left, rows, cut), (top, left + cut, rows, cols - cut)]);
        }
    }
}
