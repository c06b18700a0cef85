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
use crate::layout::{Flood, Layout, Regions, Rule, Sides, Word};
use crate::packed::Packed;
use crate::points::Points;

/// The numbers of gates, wall sets, inaccessible cells, areas, cul-de-sacs and paths.
pub type Counts = [u32; 6];

/// The result of analysing a maze. A cell has the coordinates of the point at its top left.
pub struct Analysis {
    pub points: Box<Points>,
    pub counts: Counts,
    accessible: Packed,
    dead: Packed,
    on_path: Packed,
}

impl Analysis {
    #[inline(always)]
    pub fn accessible(&self) -> Bitmap {
        self.accessible.bitmap(self.points.width(), self.points.height())
    }

    /// The accessible cells that are dead.
    #[inline(always)]
    pub fn dead(&self) -> Bitmap {
        self.dead.bitmap(self.points.width(), self.points.height())
    }

    #[inline(always)]
    pub fn on_path(&self) -> Bitmap {
        self.on_path.bitmap(self.points.width(), self.points.height())
    }
}

struct Prune;

impl<W: Word> Rule<W> for Prune {
    #[inline(always)]
    fn step(&self, _index: usize, _dead: W, dead_beside: Sides<W>, walls: Sides<W>) -> W {
        (walls | dead_beside).at_least_three()
    }
}

/// Builds the set whose word at each `index` is `word`.
macro_rules! set {
    ($layout:expr, |$index:ident| $word:expr) => {
        set!($layout, in $layout.empty(), |$index, _| $word)
    };
    // In the room of another set, since a large maze pays dearly for fresh memory.
    ($layout:expr, in $room:expr, |$index:ident, $old:pat_param| $word:expr) => {
        $layout.map($room, #[inline(always)] |$index, $old| $word)
    };
}

/// Calls `Layout::sums`, with its closure inlined.
macro_rules! sums {
    ($layout:expr, $terms:expr) => {
        $layout.sums(
            #[inline(always)]
            $terms,
        )
    };
}

/// Analyses a maze. The result is boxed, since it is large and each caller would copy it.
#[inline(always)]
pub fn analyse<L: Layout>(maze: &L, points: Box<Points>) -> Box<Analysis> {
    let cells = maze.cells();
    let at_gate = set!(maze, |i| cells[i] & (!(maze.walls(i) | maze.beside(cells, i))).any());
    let mut dead = maze.empty();
    maze.settle(&mut dead, &Prune);
    let (on_path, off_path) = split_living(maze, &dead, &at_gate);
    let Regions { seeded: branched_areas, unseeded: living_enclosures, reached } =
        maze.regions(&off_path, &at_gate);

    let [paths, dead_areas, paths_and_trees] = sums!(maze, |i| [
        surplus(maze, &on_path, i),
        // A dead cell has at most one gate, and its tree has no other.
        (dead[i] & at_gate[i]).count(),
        surplus(maze, cells, i) - surplus(maze, &off_path, i),
    ]);
    let enclosures = living_enclosures + paths_and_trees - paths - dead_areas;

    let mut accessible;
    if enclosures == 0 {
        accessible = set!(maze, in off_path, |i, _| cells[i]);
    } else {
        accessible = set!(maze, in reached, |i, reached| reached | on_path[i] | at_gate[i]);
        maze.settle(&mut accessible, &Flood { within: cells });
    }
    let in_cul_de_sac = set!(maze, in dead, |i, dead| dead & accessible[i]);
    let [inaccessible, cul_de_sacs] =
        sums!(maze, |i| [(cells[i] & !accessible[i]).count(), surplus(maze, &in_cul_de_sac, i)]);

    let (gates, walls) = (count_gates(&points) as i32, points.surplus() + enclosures);
    let areas = paths + branched_areas + dead_areas;
    Box::new(Analysis {
        points,
        counts: [gates, walls, inaccessible, areas, cul_de_sacs, paths].map(|count| count as u32),
        accessible: maze.pack(accessible),
        dead: maze.pack(in_cul_de_sac),
        on_path: maze.pack(on_path),
    })
}

/// Splits the living cells into those that are on a path and the others.
#[inline(always)]
fn split_living<L: Layout>(maze: &L, dead: &L::Set, at_gate: &L::Set) -> (L::Set, L::Set) {
    let cells = maze.cells();
    let corridors = set!(maze, |i| {
        cells[i] & !dead[i] & !(!(maze.walls(i) | maze.beside(dead, i))).at_least_three()
    });
    let mut from_gate = set!(maze, |i| corridors[i] & at_gate[i]);
    maze.settle(&mut from_gate, &Flood { within: &corridors });

    // A corridor can open onto the rest only at a junction.
    let rest = set!(maze, in corridors, |i, _| cells[i] & !dead[i] & !from_gate[i]);
    let mut branched =
        set!(maze, |i| from_gate[i] & (maze.beside(&rest, i) & !maze.walls(i)).any());
    maze.settle(&mut branched, &Flood { within: &from_gate });
    (
        set!(maze, in from_gate, |i, from_gate| from_gate & !branched[i]),
        set!(maze, in rest, |i, rest| rest | branched[i]),
    )
}

#[inline(always)]
fn count_gates(points: &Points) -> u32 {
    let (right_side, bottom) = (points.width() - 1, points.height() - 1);
    let mut walls = points.down.count_in_column(0) + points.down.count_in_column(right_side);
    for word in points.right.row(0).iter().chain(points.right.row(bottom)) {
        walls += word.count_ones();
    }
    2 * (right_side + bottom) as u32 - walls
}

/// Counts the cells of `set` at `index`, minus their openings to members above and on the left.
#[inline(always)]
fn surplus<L: Layout>(maze: &L, set: &L::Set, index: usize) -> i32 {
    let (members, joined) = (set[index], maze.beside(set, index) & !maze.walls(index));
    // A cell and the opening on its left cancel out.
    (members & !joined.left).count() - (members & joined.up).count()
}
