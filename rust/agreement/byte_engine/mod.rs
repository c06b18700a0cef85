//! A second engine, with a byte for each cell, which peels and floods each cell at most once.
//! It shares no step with `analysis`, and unlike the twin it is quick enough for a long run.

mod flood;
mod points;
mod prune;
mod scan;

use crate::analysis::Counts;
use crate::cells::{DOWN, LEFT, RIGHT, SIDES, UP, degree};
use crate::points::{DOWN_LINK, RIGHT_LINK};
use flood::Flood;
pub use points::Points;
use prune::prune;
use scan::{select, total};

/// Set on the cells that a flood has reached, and on the outside, which no flood may enter.
pub const FLOODED: u8 = 16;
pub const ON_PATH: u8 = 32;

pub struct Analysis {
    pub counts: Counts,
    /// Each cell's openings. `FLOODED` marks the inaccessible cells, and the outside.
    pub openings: Vec<u8>,
    /// Each cell's living openings, as `prune` leaves them. `ON_PATH` marks the paths.
    pub living: Vec<u8>,
}

impl Analysis {
    pub fn new(points: &Points) -> Self {
        let width = points.width;
        let mut openings = openings(points);
        let mut living = prune(&openings, width);
        let mut flood = Flood::new(living.len(), width);

        // An area is its living cells, which are connected, and the dead trees that hang on them.
        // If none lives, the cell at its only gate stands for it.
        let gates = gates(&openings, width);
        let (mut areas, mut paths) = (0, 0);
        for &(cell, _) in &gates {
            if living[cell] & FLOODED == 0 {
                areas += 1;
                let area = flood.fill(&mut living, cell);
                if area.iter().all(|&cell| degree(living[cell as usize]) == 2) {
                    paths += 1;
                    area.iter().for_each(|&cell| living[cell as usize] |= ON_PATH);
                }
            }
        }

        // Every enclosed region has a cell that no gate's flood reached and that hangs on no other.
        let (mut enclosures, mut inaccessible) = (0, 0);
        for cell in select(&living, |cell| (cell & FLOODED == 0) & (degree(cell) != 1)) {
            let cell = cell as usize;
            if openings[cell] & FLOODED == 0 {
                enclosures += 1;
                inaccessible += flood.fill(&mut openings, cell).len() as u32;
            }
        }

        let counts = [
            gates.len() as u32,
            count_walls(points, enclosures),
            inaccessible,
            areas,
            count_cul_de_sacs(&openings, &living),
            paths,
        ];
        Self { counts, openings, living }
    }
}

/// Returns the openings of every cell.
fn openings(points: &Points) -> Vec<u8> {
    let Points { width, ref digits } = *points;
    let mut cells = vec![FLOODED; digits.len() + width];
    let corners = digits.iter().zip(&digits[1..]).zip(&digits[width..]);
    for (cell, ((top_left, top_right), bottom_left)) in cells[width..].iter_mut().zip(corners) {
        // UP and LEFT are the bits of the top left point's own links.
        let walls = top_left | ((bottom_left & RIGHT_LINK) | (top_right & DOWN_LINK)) << 2;
        *cell = walls ^ SIDES;
    }
    for row in cells.chunks_exact_mut(width) {
        row[width - 1] = FLOODED;
    }
    cells
}

/// Returns each gate as a cell and a side, with the cells in reading order.
fn gates(openings: &[u8], width: usize) -> Vec<(usize, u8)> {
    let rows = openings.len() / width - 2;
    let mut gates = vec![(0, 0); 2 * (rows + width)];
    let mut found = 0;
    let mut look = |cell: usize, side: u8| {
        gates[found] = (cell, side);
        found += usize::from(openings[cell] & side != 0);
    };
    for row in 1..=rows {
        let (first, last) = (row * width, row * width + width - 2);
        look(first, LEFT);
        if row == 1 || row == rows {
            for cell in first..=last {
                if row == 1 {
                    look(cell, UP);
                }
                if row == rows {
                    look(cell, DOWN);
                }
            }
        }
        look(last, RIGHT);
    }
    gates.truncate(found);
    gates
}

/// Counts the wall sets by Euler's formula: components = points − links + enclosed regions.
fn count_walls(points: &Points, enclosures: u32) -> u32 {
    total(&points.joined()) + enclosures - points.count_links()
}

/// Counts the cul-de-sacs. Each is a tree that hangs on one closed opening of a living cell, or
/// else on a gate.
fn count_cul_de_sacs(openings: &[u8], living: &[u8]) -> u32 {
    let hanging_on = |(&all, &alive): (&u8, &u8)| {
        let (is_accessible, is_dead) = (alive & FLOODED != 0, degree(alive) == 1);
        // Masks, not an `if`, so that the loop is vectorised.
        let closed = (all ^ alive) & u8::from(is_accessible & !is_dead).wrapping_neg();
        degree(closed) + u8::from(is_accessible & is_dead)
    };
    total(&openings.iter().zip(living).map(hanging_on).collect::<Vec<_>>())
}
