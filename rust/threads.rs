//! Sharing work between threads that end when it does. A lasting pool would hang in a forked child.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use fearless_simd::Simd;

thread_local!(static LIMIT: Cell<Option<NonZero<usize>>> = const { Cell::new(None) });

/// Sets how many threads the calling thread's work may use, itself included, and returns the old
/// limit. `None` means one for each core.
pub fn limit(most: Option<NonZero<usize>>) -> Option<NonZero<usize>> {
    LIMIT.replace(most)
}

/// Returns how many threads to use for work of this `size`, if each must have `least_share` of it.
#[inline(always)]
pub fn how_many(size: usize, least_share: usize) -> usize {
    if size < 2 * least_share {
        return 1;
    }
    let most = LIMIT.get().or_else(|| thread::available_parallelism().ok());
    most.map_or(1, usize::from).min(size / least_share)
}

/// Works on each part in a thread of its own, and returns the outcomes in the parts' order.
///
/// `work` must be `#[inline(always)]` to be compiled for the instructions of `simd`.
pub fn map<Part: Send, Outcome: Send>(
    simd: impl Simd,
    parts: impl Iterator<Item = Part>,
    work: impl Fn(Part) -> Outcome + Sync,
) -> Vec<Outcome> {
    let parts: Vec<_> = parts.collect();
    let threads = parts.len();
    let mut outcomes: Vec<_> = parts.iter().map(|_| None).collect();
    let queue = Mutex::new(parts.into_iter().zip(&mut outcomes));
    let next = || queue.lock().ok()?.next();
    run_on(threads, &|| {
        while let Some((part, outcome)) = next() {
            *outcome = Some(simd.vectorize(
                #[inline(always)]
                || work(part),
            ));
        }
    });
    drop(queue);
    outcomes.into_iter().flatten().collect()
}

fn run_on(threads: usize, serve: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        for _ in 1..threads {
            // If a thread cannot start, the others take its part.
            _ = thread::Builder::new().spawn_scoped(scope, serve);
        }
        serve();
    });
}
