//! What a drawing shows, worked out from an analysis on demand.

use fearless_simd::dispatch;

use crate::analysis::Analysis;
use crate::bitmap::Bitmap;
use crate::groups::{Group, ask_for_groups};
use crate::places::{Place, Places, list};
use crate::room::{NoRoom, ask_for_room};
use crate::routes::WIDEST;

pub struct Shapes {
    /// The x and y of each point or cell; a run has two.
    pub places: Vec<Place>,
    /// An upper bound on the coordinates.
    pub bound: usize,
    /// True if the places are cells. Cells count from 1, since a path extends outside the maze.
    pub are_cells: bool,
}

impl Analysis {
    /// Returns the shapes of one kind, or `None` if the kind is unknown.
    pub fn shapes(&self, kind: &str) -> Result<Option<Shapes>, NoRoom> {
        ask_for_room(self.points.width() * self.points.height())?; // for a few bitmaps
        dispatch!(*WIDEST, _simd => self.find_shapes(kind))
    }

    #[inline(always)]
    fn find_shapes(&self, kind: &str) -> Result<Option<Shapes>, NoRoom> {
        let points = &self.points;
        let (places, are_cells) = match kind {
            "wall runs" => (runs(&points.right, &points.down, 0)?, false),
            "pillars" => {
                let (width, height) = (points.width(), points.height());
                let all = Bitmap::rectangle(width, height, [width, height]);
                (list(&(all - &points.joined()), 0)?, false)
            }
            "dead cells" => (list(&self.dead(), 1)?, true),
            "inaccessible cells" => (list(&(points.cells() - &self.accessible()), 1)?, true),
            "path runs" => {
                // Counting from 1, a step into a cell starts at that cell's own coordinate.
                let (on_path, dead) = (&self.on_path(), &self.dead());
                let across =
                    (on_path.moved_right() | on_path) - &points.down - dead - &dead.moved_right();
                let down =
                    (on_path.moved_down() | on_path) - &points.right - dead - &dead.moved_down();
                (runs(&across, &down, 1)?, true)
            }
            _ => return Ok(None),
        };
        Ok(Some(Shapes { places, bound: points.width().max(points.height()), are_cells }))
    }

    /// Returns the cells of each path, from the end that is first in reading order.
    pub fn paths(&self) -> Result<Vec<Group>, NoRoom> {
        let [.., paths] = self.counts;
        ask_for_room(self.points.width() * self.points.height())?; // for a few bitmaps
        let mut unvisited = self.on_path();
        ask_for_groups(&unvisited, paths)?;
        let (right, down) = (&self.points.right, &self.points.down);
        let mut paths = Vec::new();
        for [x, y] in list(&unvisited, 0)? {
            let start = (x as usize, y as usize);
            let neighbours = |(x, y): (usize, usize)| {
                let sides = [
                    (right.has(x, y), (x, y.wrapping_sub(1))),
                    (down.has(x, y), (x.wrapping_sub(1), y)),
                    (right.has(x, y + 1), (x, y + 1)),
                    (down.has(x + 1, y), (x + 1, y)),
                ];
                sides.into_iter().filter(|(is_wall, _)| !is_wall).map(|(_, cell)| cell)
            };
            let is_inside = |&(x, y): &(usize, usize)| x < right.width - 1 && y < right.height - 1;
            if unvisited.has(start.0, start.1) && !neighbours(start).all(|cell| is_inside(&cell)) {
                let walk = std::iter::successors(Some(start), |&(x, y)| {
                    unvisited.remove(x, y);
                    neighbours((x, y)).filter(is_inside).find(|&(x, y)| unvisited.has(x, y))
                });
                paths.push(walk.collect());
            }
        }
        Ok(paths)
    }
}

/// Returns the ends of each straight run of steps: those `across` by row, then those `down` by
/// column.
///
/// An end is where a row of bits changes. The rows and columns are numbered from `first_line`.
#[inline(always)]
fn runs(across: &Bitmap, down: &Bitmap, first_line: u16) -> Result<Vec<Place>, NoRoom> {
    let columns = down.transposed();
    let (in_rows, in_columns) = (across.moved_right() ^ across, columns.moved_right() ^ &columns);
    let mut ends = Places::with_room(in_rows.count() + in_columns.count())?;
    ends.add(&in_rows, |[x, y]| [x, y + first_line]);
    ends.add(&in_columns, |[y, x]| [x + first_line, y]);
    Ok(ends.finish())
}
