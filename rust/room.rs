//! A failed allocation would abort the whole interpreter, so large work asks for room first.

/// So many bytes cannot be had.
#[derive(Debug)]
pub struct NoRoom(pub usize);

#[inline(always)]
pub fn ask_for_room(bytes: usize) -> Result<(), NoRoom> {
    if bytes < 1 << 20 {
        return Ok(());
    }
    let mut room = Vec::<u8>::new();
    let result = room.try_reserve_exact(bytes);
    std::hint::black_box(room); // or the compiler may drop the allocation, and assume success
    result.map_err(|_| NoRoom(bytes))
}
