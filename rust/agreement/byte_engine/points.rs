//! A grid of points, and the links that join them.

use super::scan::total;
use crate::points::{DOWN_LINK, RIGHT_LINK};

/// One digit a point, row by row. No link leaves the grid.
pub struct Points {
    pub width: usize,
    pub digits: Vec<u8>,
}

impl Points {
    pub fn count_links(&self) -> u32 {
        let links = |digit: u8| (digit & RIGHT_LINK) + (digit >> 1);
        total(&self.digits.iter().map(|&digit| links(digit)).collect::<Vec<_>>())
    }

    /// Returns a byte for each point: 0 for a pillar, and 1 for part of a wall.
    pub fn joined(&self) -> Vec<u8> {
        let mut joined = self.digits.clone();
        for (step, link) in [(1, RIGHT_LINK), (self.width, DOWN_LINK)] {
            for (point, before) in joined[step..].iter_mut().zip(&self.digits) {
                *point |= before & link;
            }
        }
        joined.iter_mut().for_each(|point| *point = u8::from(*point != 0));
        joined
    }
}
