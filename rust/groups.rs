//! The members of each wall set, area and cul-de-sac, by union-find. The counts do not need them.

use crate::analysis::Analysis;
use crate::bitmap::Bitmap;
use crate::room::{NoRoom, ask_for_room};
use crate::sets::Sets;

/// The x and y of each point or cell of a connected set, in reading order.
pub type Group = Vec<(usize, usize)>;

/// Checks that there is memory for the union-find, the groups, and Python's lists and tuples of
/// them.
pub fn ask_for_groups(members: &Bitmap, groups: u32) -> Result<(), NoRoom> {
    let points = members.width * members.height;
    ask_for_room(8 * points + 170 * members.count() as usize + 200 * groups as usize)
}

impl Analysis {
    /// Returns the groups in the reading order of their first members, or `None` if `kind` is
    /// unknown.
    pub fn groups(&self, kind: &str) -> Result<Option<Vec<Group>>, NoRoom> {
        ask_for_room(self.points.width() * self.points.height())?; // for a few bitmaps
        let [_, wall_sets, _, areas, cul_de_sacs, _] = self.counts;
        let (right, down) = (&self.points.right, &self.points.down);
        let of_cells =
            |cells, count| connected(cells, count, |x, y| !down.has(x, y), |x, y| !right.has(x, y));
        Ok(Some(match kind {
            "wall sets" => connected(
                &self.points.joined(),
                wall_sets,
                |x, y| right.has(x - 1, y),
                |x, y| down.has(x, y - 1),
            )?,
            "areas" => of_cells(&self.accessible(), areas)?,
            "cul-de-sacs" => of_cells(&self.dead(), cul_de_sacs)?,
            _ => return Ok(None),
        }))
    }
}

fn connected(
    set: &Bitmap,
    count: u32,
    joins_left: impl Fn(usize, usize) -> bool,
    joins_up: impl Fn(usize, usize) -> bool,
) -> Result<Vec<Group>, NoRoom> {
    ask_for_groups(set, count)?;
    let Bitmap { width, height, .. } = *set;
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let members = places.filter(|&(x, y)| set.has(x, y));
    let mut sets = Sets::new(width * height);
    for (x, y) in members.clone() {
        if x > 0 && set.has(x - 1, y) && joins_left(x, y) {
            sets.join(y * width + x, y * width + x - 1);
        }
        if y > 0 && set.has(x, y - 1) && joins_up(x, y) {
            sets.join(y * width + x, (y - 1) * width + x);
        }
    }
    // A root is the first of its set in reading order, so it is met before the others.
    let (mut groups, mut group_of_root) = (Vec::<Group>::new(), vec![0; width * height]);
    for (x, y) in members {
        let root = sets.root(y * width + x);
        if root == y * width + x {
            group_of_root[root] = groups.len() as u32;
            groups.push(Vec::new());
        }
        groups[group_of_root[root] as usize].push((x, y));
    }
    Ok(groups)
}
