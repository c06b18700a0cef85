//! Counting the connected regions of a set of tiles, with a thread for each band.
//!
//! Each band floods its regions one at a time, as if it were alone, and labels their cells on its
//! **rim**: its top and bottom rows of cells. Union-find then joins the regions that meet at a seam.

use crate::band::{Band, Walls};
use crate::layout::{Flood, Regions, Word};
use crate::sets::Sets;
use crate::tiles::SIDE;

/// The regions of one band.
pub struct Survey {
    /// The indices of the first tiles of the band's top and bottom rows.
    rim_rows: [usize; 2],
    /// The label of each cell of the rim that is in a region, the top row first.
    rim: Vec<Option<u32>>,
    /// A flag for each label, which is true if its region has a seed.
    is_seeded: Vec<bool>,
    seeded: i32,
    unseeded: i32,
}

impl Survey {
    /// Finds the regions of a band, whose set must be empty, and adds those with a seed to
    /// `reached`.
    #[inline(always)]
    pub fn new(mut band: Band, reached: &mut [u64], within: &[u64], seeds: &[u64]) -> Self {
        let (tiles, across) = (band.tiles(), band.walls.across);
        let mut survey = Self {
            rim_rows: [tiles.start, tiles.end - across],
            rim: vec![None; 2 * across * SIDE],
            is_seeded: Vec::new(),
            seeded: 0,
            unseeded: 0,
        };
        survey.seeded = survey.flood_each(&mut band, within, seeds, true);
        reached.copy_from_slice(band.set);
        survey.unseeded = survey.flood_each(&mut band, within, within, false);
        survey
    }

    /// Floods each region that has one of `starts` and is not yet flooded, and counts them.
    #[inline(always)]
    fn flood_each(&mut self, band: &mut Band, within: &[u64], starts: &[u64], seeded: bool) -> i32 {
        let (tiles, across) = (band.tiles(), band.walls.across);
        let mut count = 0;
        for index in tiles {
            while let Some(start) = (starts[index] & within[index] & !band.word(index)).any_one() {
                let (label, mut is_on_rim) = (self.is_seeded.len() as u32, false);
                let mut watch = |index: usize, added: u64| {
                    for (side, shift) in [(0, 0), (1, 64 - SIDE)] {
                        let column = index.wrapping_sub(self.rim_rows[side]);
                        if column < across {
                            let cells = &mut self.rim[(side * across + column) * SIDE..][..SIDE];
                            is_on_rim |= label_cells(cells, (added >> shift) as u8, label);
                        }
                    }
                };
                band.spread((index, start), 0..0, &Flood { within }, &mut watch);
                if is_on_rim {
                    self.is_seeded.push(seeded);
                }
                count += 1;
            }
        }
        count
    }
}

/// Returns whether any cell was chosen.
#[cold]
fn label_cells(cells: &mut [Option<u32>], chosen: u8, label: u32) -> bool {
    for (x, cell) in cells.iter_mut().enumerate() {
        if chosen >> x & 1 != 0 {
            *cell = Some(label);
        }
    }
    chosen != 0
}

/// Joins the bands' regions. `reached` gains the cells by which a seeded one enters another band.
pub fn join(surveys: &[Survey], walls: Walls, mut reached: Vec<u64>) -> Regions<Vec<u64>> {
    let mut seeded = surveys.iter().map(|survey| survey.seeded).sum();
    let mut unseeded = surveys.iter().map(|survey| survey.unseeded).sum();
    let mut is_seeded: Vec<_> = surveys.iter().flat_map(|band| &band.is_seeded).copied().collect();
    let mut sets = Sets::new(is_seeded.len());

    let openings = openings_at_seams(surveys, walls);
    for &Opening { labels, .. } in &openings {
        let [upper, lower] = labels.map(|label| sets.root(label));
        if sets.join(upper, lower) {
            *if is_seeded[upper] && is_seeded[lower] { &mut seeded } else { &mut unseeded } -= 1;
            is_seeded[sets.root(upper)] = is_seeded[upper] || is_seeded[lower];
        }
    }
    for Opening { labels: [upper, _], tile_below, cell_below } in openings {
        if is_seeded[sets.root(upper)] {
            reached[tile_below] |= cell_below;
            reached[tile_below - walls.across] |= cell_below << (64 - SIDE);
        }
    }
    Regions { seeded, unseeded, reached }
}

/// An opening between a region of one band and a region of the next.
struct Opening {
    /// The labels of the upper and the lower region, numbered across all the bands.
    labels: [usize; 2],
    tile_below: usize,
    cell_below: u64,
}

fn openings_at_seams(surveys: &[Survey], walls: Walls) -> Vec<Opening> {
    let (mut openings, mut first_label) = (Vec::new(), 0);
    for (upper, lower) in surveys.iter().zip(&surveys[1..]) {
        let first_below = first_label + upper.is_seeded.len();
        for (x, cells) in upper.rim[walls.across * SIDE..].iter().zip(&lower.rim).enumerate() {
            let (tile_below, cell_below) = (lower.rim_rows[0] + x / SIDE, 1 << (x % SIDE));
            if let (&Some(above), &Some(below)) = cells
                && walls.at(tile_below).up & cell_below == 0
            {
                let labels = [first_label + above as usize, first_below + below as usize];
                openings.push(Opening { labels, tile_below, cell_below });
            }
        }
        first_label = first_below;
    }
    openings
}
