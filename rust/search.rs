//! The shortest path through a layered grid.
//!
//! The squares come inside a ring of walls, so that no step needs a test for the border.

use std::collections::VecDeque;

use crate::squares::{GOAL, VISITED, WALL};

/// Above the flags, a visited square keeps the number of the step that led to it, from 1.
const STEP_SHIFT: u32 = 4;

/// Returns what to add (wrapping) to an index to go left, up, right and down.
fn steps(width: usize) -> [usize; 4] {
    [1usize.wrapping_neg(), width.wrapping_neg(), 1, width]
}

/// Turns the goal at `first`, and each goal that counts as the same one, into a start.
pub fn join_goals(squares: &mut [u8], width: usize, first: usize) {
    squares[first] = VISITED;
    let mut pending = vec![first];
    while let Some(goal) = pending.pop() {
        // Cells have odd coordinates, which the ring makes even.
        let is_cell = (goal / width).is_multiple_of(2) && (goal % width).is_multiple_of(2);
        for step in steps(width) {
            let mut other = goal.wrapping_add(step);
            if is_cell && squares[other] == 0 {
                other = other.wrapping_add(step);
            }
            if squares[other] == GOAL {
                squares[other] = VISITED;
                pending.push(other);
            }
        }
    }
}

/// Searches breadth first from the visited squares to the nearest goal, and returns the path, which
/// is empty if there is none. Leaves `VISITED` on each square that was reached, and nothing else.
pub fn search(squares: &mut [u8], width: usize) -> Vec<u32> {
    let steps = steps(width);
    let starts = memchr::memchr2_iter(VISITED, VISITED | GOAL, squares);
    let mut queue: VecDeque<u32> = starts.map(|start| start as u32).collect();
    let mut path = Vec::new();
    while let Some(square) = queue.pop_front() {
        if squares[square as usize] & GOAL != 0 {
            path = trace(squares, steps, square as usize);
            break;
        }
        for (number, step) in (1..).zip(steps) {
            let other = (square as usize).wrapping_add(step);
            if squares[other] & (WALL | VISITED) == 0 {
                squares[other] |= VISITED | number << STEP_SHIFT;
                queue.push_back(other as u32);
            }
        }
    }
    squares.iter_mut().for_each(|square| *square &= VISITED);
    path
}

fn trace(squares: &[u8], steps: [usize; 4], goal: usize) -> Vec<u32> {
    let back = |&square: &usize| {
        let step = (squares[square] >> STEP_SHIFT).checked_sub(1)?;
        Some(square.wrapping_sub(steps[usize::from(step)]))
    };
    let mut path: Vec<u32> = std::iter::successors(Some(goal), back).map(|s| s as u32).collect();
    path.reverse();
    path
}
