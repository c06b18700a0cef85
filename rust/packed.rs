//! A set of cells, still packed in its layout. Most callers want only the counts, and never unpack
//! one.

use crate::bitmap::Bitmap;
use crate::{board, tiles};

pub enum Packed {
    Board(board::Lanes),
    Tiles(Vec<u64>),
}

impl Packed {
    #[inline(always)]
    pub fn bitmap(&self, width: usize, height: usize) -> Bitmap {
        match self {
            Self::Board(lanes) => board::unpack(lanes, width, height),
            Self::Tiles(tiles) => tiles::unpack(tiles, width, height),
        }
    }
}
