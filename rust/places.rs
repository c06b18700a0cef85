//! Listing the members of bitmaps, a byte at a time, with no branch on a bit.

use crate::bitmap::Bitmap;
use crate::room::{NoRoom, ask_for_room};

/// The x and y of a point or a cell. They are narrow so that a drawing stays in the first cache.
pub type Place = [u16; 2];
/// The most points along a side that a `Place` can number, with room for its bitmap's padding.
pub const LONGEST_SIDE: usize = u16::MAX as usize - 64;

/// The positions of the set bits of each byte, in order.
static SET_BITS: [[u8; 8]; 256] = {
    let mut set_bits = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut count) = (byte, 0);
        while rest != 0 {
            set_bits[byte][count] = usize::trailing_zeros(rest) as u8;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    set_bits
};

/// A list of places whose memory is allocated in advance.
pub struct Places {
    /// Each byte fills eight slots, and the next writes over those that it did not need.
    slots: Vec<Place>,
    count: usize,
}

impl Places {
    #[inline(always)]
    pub fn with_room(places: u32) -> Result<Self, NoRoom> {
        ask_for_room(places as usize * size_of::<Place>())?;
        Ok(Self { slots: vec![[0, 0]; places as usize + 8], count: 0 })
    }

    /// Adds the members of `bitmap` in reading order, each as `moved` gives it.
    #[inline(always)]
    pub fn add(&mut self, bitmap: &Bitmap, moved: impl Fn(Place) -> Place) {
        let (slots, mut count) = (&mut self.slots[..], self.count);
        let bytes_in_row = bitmap.width / 8 + 1;
        for (y, row) in (0..).zip(bitmap.words.chunks(bitmap.stride())) {
            for (first_byte, &(mut word)) in (0..).step_by(8).zip(row) {
                if word == 0 {
                    continue;
                }
                for byte_index in first_byte..bytes_in_row.min(first_byte + 8) {
                    let (byte, left) = (word as u8, 8 * byte_index as u16);
                    for (slot, bit) in
                        slots[count..][..8].iter_mut().zip(SET_BITS[usize::from(byte)])
                    {
                        *slot = moved([left + u16::from(bit), y]);
                    }
                    count += byte.count_ones() as usize;
                    word >>= 8;
                }
            }
        }
        self.count = count;
    }

    pub fn finish(mut self) -> Vec<Place> {
        self.slots.truncate(self.count);
        self.slots
    }
}

/// Returns the members of `bitmap` in reading order, with rows and columns numbered from `first`.
#[inline(always)]
pub fn list(bitmap: &Bitmap, first: u16) -> Result<Vec<Place>, NoRoom> {
    let mut places = Places::with_room(bitmap.count())?;
    places.add(bitmap, |[x, y]| [x + first, y + first]);
    Ok(places.finish())
}
