//! Checks for free memory before large work, since a failed allocation would abort the interpreter.

/// The error that this many bytes cannot be allocated.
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
