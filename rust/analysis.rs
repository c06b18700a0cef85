//! The six counts, from sets of cells with a bit for each.
//!
//! # Method
//!
//! Two rules do all the searching, each on a whole word of cells at once, until nothing changes.
//! **Pruning** kills a cell that has a wall or a dead cell on three sides. A **flood** takes in a
//! cell that has an opening onto a flooded one.
//!
//! Connected sets are then counted without being visited, wherever they are trees. A tree has one
//! cell more than it has openings, so the **surplus** of a forest's cells over its openings is the
//! number of its trees. Hanging a tree on a set of cells does not change that set's surplus.
//!
//! - Dead cells form a forest. The cul-de-sacs are the surplus of the accessible ones.
//! - A **junction** is a living cell with three or four living openings. A living region with a gate
//!   and no junction is a path, so the paths are the surplus of such regions' cells.
//! - An area is a path or a living region with a junction, with the trees that hang on it, or else
//!   one dead tree behind one gate.
//! - An **enclosure** is a connected set of inaccessible cells: a living region with its trees, or
//!   one dead tree.
//! - By Euler's formula, the sets of walls are their points − their links + the enclosures.
//!
//! Only living regions with a junction, and enclosed living ones, may have loops. They are few, and
//! are flooded one at a time.
//!
//! All that runs under `routes.rs` is `#[inline(always)]`, which compiles it for each route's CPU.

use crate::bitmap::Bitmap;
use crate::layout::{Layout, Rule, Sides, Word};
use crate::points::Points;

/// Gates, walls, inaccessible cells, areas, cul-de-sacs and paths.
pub type Counts = [u32; 6];

/// A cell has the place of the point at its top left.
#[derive(Debug, PartialEq)]
pub struct Analysis {
    pub points: Points,
    pub counts: Counts,
    pub accessible: Bitmap,
    /// The accessible cells that are dead.
    pub dead: Bitmap,
    pub on_path: Bitmap,
}

struct Prune;

impl<W: Word> Rule<W> for Prune {
    #[inline(always)]
    fn step(&self, _index: usize, _dead: W, dead_beside: Sides<W>, walls: Sides<W>) -> W {
        (walls | dead_beside).at_least_three()
    }
}

struct Flood<'a, L: Layout> {
    within: &'a L::Set,
}

impl<L: Layout> Rule<L::Word> for Flood<'_, L> {
    #[inline(always)]
    fn step(
        &self,
        index: usize,
        flooded: L::Word,
        beside: Sides<L::Word>,
        walls: Sides<L::Word>,
    ) -> L::Word {
        flooded | (beside & !walls).any() & self.within[index]
    }
}

/// The set whose word at each `index` is `word`. A closure might not be inlined.
macro_rules! set {
    ($layout:expr, |$index:ident| $word:expr) => {{
        let mut set = $layout.empty();
        for $index in $layout.indices() {
            set[$index] = $word;
        }
        set
    }};
}

/// The number of cells in that set.
macro_rules! count {
    ($layout:expr, |$index:ident| $word:expr) => {{
        let mut count = 0;
        for $index in $layout.indices() {
            count += Word::count($word) as i32;
        }
        count
    }};
}

#[inline(always)]
pub fn analyse<L: Layout>(maze: &L, points: Points) -> Analysis {
    let cells = maze.cells();
    let gates = count_gates(&points);
    let at_gate = set!(maze, |i| cells[i] & (!(maze.walls(i) | maze.beside(cells, i))).any());

    let mut dead = maze.empty();
    maze.settle(&mut dead, &Prune);
    let living = set!(maze, |i| cells[i] & !dead[i]);

    let mut branched =
        set!(maze, |i| living[i] & (!(maze.walls(i) | maze.beside(&dead, i))).at_least_three());
    maze.settle(&mut branched, &Flood::<L> { within: &living });
    let mut on_path = set!(maze, |i| living[i] & at_gate[i] & !branched[i]);
    maze.settle(&mut on_path, &Flood::<L> { within: &living });
    let paths = surplus(maze, &on_path);

    let mut flooded = on_path.clone();
    let branched_areas = flood_each(maze, &mut flooded, &at_gate, &living);
    let mut accessible = set!(maze, |i| flooded[i] | at_gate[i]);
    let living_enclosures = flood_each(maze, &mut flooded, &living, &living);
    // A dead cell has at most one gate, and its tree has no other.
    let dead_areas = count!(maze, |i| dead[i] & at_gate[i]);
    let dead_enclosures = surplus(maze, cells) - surplus(maze, &living) - dead_areas;
    let enclosures = living_enclosures + dead_enclosures;

    if enclosures == 0 {
        accessible.clone_from(cells);
    } else {
        maze.settle(&mut accessible, &Flood::<L> { within: cells });
    }
    let in_cul_de_sac = set!(maze, |i| dead[i] & accessible[i]);

    let links = points.right.count() + points.down.count();
    let counts = [
        gates,
        points.joined().count() + enclosures as u32 - links,
        count!(maze, |i| cells[i] & !accessible[i]) as u32,
        (paths + branched_areas + dead_areas) as u32,
        surplus(maze, &in_cul_de_sac) as u32,
        paths as u32,
    ];
    Analysis {
        points,
        counts,
        accessible: maze.bitmap(&accessible),
        dead: maze.bitmap(&in_cul_de_sac),
        on_path: maze.bitmap(&on_path),
    }
}

#[inline(always)]
fn count_gates(points: &Points) -> u32 {
    let (right_side, bottom) = (points.width() - 1, points.height() - 1);
    let mut walls = 0;
    for word in points.right.row(0).iter().chain(points.right.row(bottom)) {
        walls += word.count_ones();
    }
    for y in 0..bottom {
        walls += u32::from(points.down.has(0, y)) + u32::from(points.down.has(right_side, y));
    }
    2 * (right_side + bottom) as u32 - walls
}

/// The cells of `set`, less the openings between them.
#[inline(always)]
fn surplus<L: Layout>(maze: &L, set: &L::Set) -> i32 {
    let mut surplus = 0;
    for index in maze.indices() {
        let (members, joined) = (set[index], maze.beside(set, index) & !maze.walls(index));
        // A cell and the opening on its left cancel out.
        surplus += (members & !joined.left).count() as i32 - (members & joined.up).count() as i32;
    }
    surplus
}

/// Floods each connected set `within` that has a seed and is not yet `flooded`, and counts them.
#[inline(always)]
fn flood_each<L: Layout>(maze: &L, flooded: &mut L::Set, seeds: &L::Set, within: &L::Set) -> i32 {
    let mut count = 0;
    for index in maze.indices() {
        while let Some(seed) = (seeds[index] & within[index] & !flooded[index]).any_one() {
            maze.grow(flooded, index, seed, &Flood::<L> { within });
            count += 1;
        }
    }
    count
}
