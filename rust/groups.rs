//! The wall sets, areas and cul-de-sacs themselves, by union-find. The counts do not need them.

use crate::analysis::Analysis;
use crate::bitmap::Bitmap;
use crate::sets::Sets;

/// The x and y of each point or cell of a connected set, in reading order.
pub type Group = Vec<(usize, usize)>;

impl Analysis {
    /// In the reading order of their first members.
    pub fn groups(&self, kind: &str) -> Option<Vec<Group>> {
        let (right, down) = (&self.points.right, &self.points.down);
        let of_cells = |cells| connected(cells, |x, y| !down.has(x, y), |x, y| !right.has(x, y));
        Some(match kind {
            "wall sets" => connected(
                &self.points.joined(),
                |x, y| right.has(x - 1, y),
                |x, y| down.has(x, y - 1),
            ),
            "areas" => of_cells(&self.accessible),
            "cul-de-sacs" => of_cells(&self.dead),
            _ => return None,
        })
    }
}

fn connected(
    set: &Bitmap,
    joins_left: impl Fn(usize, usize) -> bool,
    joins_up: impl Fn(usize, usize) -> bool,
) -> Vec<Group> {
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
    groups
}
