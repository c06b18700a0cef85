//! Parsing and analysis of a text, with the widest vector instructions that this CPU has.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd, dispatch};

use crate::analysis::{self, Analysis};
use crate::board::{self, Board};
use crate::parse::{Fault, Limits, parse};
use crate::room::{NoRoom, ask_for_room};
use crate::tiles::Tiles;

/// The memory to check for. A large analysis holds under 2 bytes per point at once, and the rest is
/// for worklists and threads.
const BYTES_A_POINT: usize = 5;

pub static WIDEST: LazyLock<Level> = LazyLock::new(Level::new);

/// A set of instructions, and a layout. All routes give the same answers.
#[derive(Clone, Copy)]
pub struct Route {
    level: Level,
    /// True if tiles are used even for a maze that fits a board.
    always_tiles: bool,
}

impl Route {
    pub fn fastest() -> Self {
        Self { level: *WIDEST, always_tiles: false }
    }

    /// Returns each route that this CPU can run, with its name, for the tests.
    pub fn all() -> Vec<(String, Self)> {
        let levels = [
            ("portable", Some(Level::fallback())),
            #[cfg(target_arch = "x86_64")]
            ("SSE4.2", WIDEST.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(target_arch = "x86_64")]
            ("AVX2", WIDEST.as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "aarch64")]
            ("NEON", WIDEST.as_neon().map(Level::Neon)),
        ];
        let mut routes = Vec::new();
        for (name, level) in levels {
            if let Some(level) = level {
                routes.push((name.to_owned(), Self { level, always_tiles: false }));
                routes.push((format!("{name}, tiles"), Self { level, always_tiles: true }));
            }
        }
        routes
    }

    pub fn analyse(self, text: &[u8], limits: Limits) -> Result<Box<Analysis>, Fault> {
        dispatch!(self.level, simd => self.analyse_with(simd, text, limits))
    }

    #[inline(always)]
    fn analyse_with(
        self,
        simd: impl Simd,
        text: &[u8],
        limits: Limits,
    ) -> Result<Box<Analysis>, Fault> {
        if text.len() <= limits.bytes {
            ask_for_room(text.len())?; // twice what parsing takes
        }
        let points = parse(simd, text, limits)?;
        if board::fits(&points) && !self.always_tiles {
            return Ok(analysis::analyse(&Board::new(simd, &points), points));
        }
        ask_for_room(points.width() * points.height() * BYTES_A_POINT)?;
        Ok(simd.vectorize(
            #[inline(always)]
            || analysis::analyse(&Tiles::new(simd, &points), points),
        ))
    }
}

impl From<NoRoom> for Fault {
    fn from(NoRoom(bytes): NoRoom) -> Self {
        Self("no memory", vec![bytes])
    }
}
