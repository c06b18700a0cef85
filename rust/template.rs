//! Filling lines of text with the coordinates of each shape. The text itself comes from Python.

use std::cell::RefCell;
use std::rc::Rc;

use fearless_simd::dispatch;

use crate::pieces::{Pieces, Window};
use crate::room::{NoRoom, ask_for_room};
use crate::routes::WIDEST;
use crate::shapes::Shapes;

/// A heading, and then a line for each shape.
pub struct Section<'a> {
    heading: &'a str,
    pieces: Rc<Pieces>,
    shapes: Shapes,
}

impl<'a> Section<'a> {
    /// Returns `None` if `Pieces` rejects the pattern.
    pub fn new(heading: &'a str, pattern: &str, shapes: Shapes) -> Option<Self> {
        Some(Self { heading, pieces: pieces(pattern, shapes.bound, shapes.are_cells)?, shapes })
    }

    fn coordinates(&self) -> &[u16] {
        self.shapes.places.as_flattened()
    }

    fn most_bytes(&self) -> usize {
        self.heading.len() + self.pieces.most_bytes(self.coordinates().len())
    }
}

/// Returns a pattern's pieces. They are cached for small mazes, since formatting them takes longer
/// than the drawing does.
fn pieces(pattern: &str, bound: usize, are_cells: bool) -> Option<Rc<Pieces>> {
    const LARGEST_KEPT: usize = 1 << 10;
    /// The pattern, the bound, and a flag that is true if the places are cells.
    type Key = (String, usize, bool);
    thread_local!(static KEPT: RefCell<Vec<(Key, Rc<Pieces>)>> = RefCell::default());

    if bound > LARGEST_KEPT {
        return Pieces::new(pattern, bound, are_cells).map(Rc::new);
    }
    let bound = bound.next_power_of_two();
    KEPT.with_borrow_mut(|kept| {
        let is_wanted = |key: &Key| (key.1, key.2, &*key.0) == (bound, are_cells, pattern);
        if let Some((_, pieces)) = kept.iter().find(|(key, _)| is_wanted(key)) {
            return Some(pieces.clone());
        }
        let pieces = Rc::new(Pieces::new(pattern, bound, are_cells)?);
        kept.push(((pattern.to_owned(), bound, are_cells), pieces.clone()));
        Some(pieces)
    })
}

/// Returns the sections and then `tail`, in one buffer.
pub fn document(sections: &[Section], tail: &str) -> Result<Vec<u8>, NoRoom> {
    let most_bytes: usize = sections.iter().map(Section::most_bytes).sum();
    ask_for_room(most_bytes)?;
    let mut output = vec![0; most_bytes + tail.len() + size_of::<Window>()];
    let mut written = 0;
    for section in sections {
        let (heading, rest) = output[written..].split_at_mut(section.heading.len());
        heading.copy_from_slice(section.heading.as_bytes());
        written += heading.len();
        written += dispatch!(*WIDEST, _simd => section.pieces.write(section.coordinates(), rest));
    }
    output.truncate(written);
    output.extend_from_slice(tail.as_bytes());
    Ok(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(pattern: &str, shapes: Shapes) -> Option<Vec<u8>> {
        document(&[Section::new("", pattern, shapes)?], "").ok()
    }

    #[test]
    fn cells_are_given_by_their_centres() {
        let shapes = Shapes { places: vec![[0, 1], [12_000, 10]], bound: 12_000, are_cells: true };
        assert_eq!(fill("(%s,%s)", shapes).unwrap(), b"(-0.5,0.5)(11999.5,9.5)");
    }

    #[test]
    fn a_pattern_that_does_not_fit_is_refused() {
        let shapes = || Shapes { places: vec![[1, 1]], bound: 1, are_cells: false };
        assert_eq!(fill("none", shapes()), None);
        assert_eq!(fill(&format!("%s%s{}", " ".repeat(64)), shapes()), None);
    }
}
