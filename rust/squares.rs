//! The flags of a layered grid's squares that the generators and the solver use.

pub const WALL: u8 = 1;
pub const GOAL: u8 = 2;
pub const VISITED: u8 = 8;
