//! Counting many files in one call.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::analysis::Counts;
use crate::parse::{Fault, Limits};
use crate::routes::Route;

/// A buffer size that is large enough to read a course's maze in one call.
const USUAL_SIZE: usize = 1 << 14;

/// Analyses each file. `None` means that it could not be read; Python then finds out why.
pub fn count_files(
    paths: &[impl AsRef<Path>],
    limits: Limits,
) -> Vec<Option<Result<Counts, Fault>>> {
    let mut text = Vec::with_capacity(USUAL_SIZE);
    let count = |path| {
        text.clear();
        // One byte past the limit is enough for the file to be refused.
        let mut file = File::open(path).ok()?.take(limits.bytes as u64 + 1);
        file.read_to_end(&mut text).ok()?;
        Some(Route::fastest().analyse(&text, limits).map(|analysis| analysis.counts))
    };
    paths.iter().map(count).collect()
}
