//! Tests that compare every route with the byte engine, on seeded mazes. The long run is
//!
//! ```sh
//! cargo test --release -- --ignored --nocapture
//! ```

mod byte_engine;
mod mazes;

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use crate::bitmap::Bitmap;
use crate::cells::degree;
use crate::parse::Limits;
use crate::routes::Route;
use crate::threads;
use byte_engine::{FLOODED, ON_PATH, Points};

const LIMITS: Limits = Limits { width: 999, height: 999, bytes: 1 << 24 };

/// Returns the cells that are accessible, dead, and on a path.
fn sets_of(analysis: &byte_engine::Analysis, points: &Points) -> [Bitmap; 3] {
    let (width, height) = (points.width, points.digits.len() / points.width);
    let mut sets: [_; 3] = std::array::from_fn(|_| Bitmap::empty(width, height));
    let stride = sets[0].stride();
    for y in 0..height - 1 {
        for word in 0..stride {
            let mut bits = [0; 3];
            for x in (64 * word..(64 * word + 64).min(width - 1)).rev() {
                let cell = (y + 1) * width + x;
                let is_accessible = analysis.openings[cell] & FLOODED == 0;
                let is_dead = is_accessible & (degree(analysis.living[cell]) == 1);
                let flags = [is_accessible, is_dead, analysis.living[cell] & ON_PATH != 0];
                bits = std::array::from_fn(|set| bits[set] << 1 | u64::from(flags[set]));
            }
            for (set, bits) in sets.iter_mut().zip(bits) {
                set.words[y * stride + word] = bits;
            }
        }
    }
    sets
}

fn compare(seed: u64, threads: usize, routes: &[(String, Route)]) {
    let (points, text) = mazes::seeded(seed);
    let expected = byte_engine::Analysis::new(&points);
    let sets = sets_of(&expected, &points);
    threads::limit(NonZero::new(threads));
    for (name, route) in routes {
        let found = route.analyse(&text, LIMITS).unwrap();
        assert_eq!(found.counts, expected.counts, "{name}, seed {seed}, {threads} threads");
        let found_sets = [found.accessible(), found.dead(), found.on_path()];
        assert_eq!(found_sets, sets, "{name}, seed {seed}, {threads} threads");
    }
}

#[test]
fn on_a_thousand_mazes() {
    let routes = Route::all();
    (0..1000).for_each(|seed| compare(seed, 1 + seed as usize % 3, &routes));
}

#[test]
fn on_mazes_with_several_bands() {
    let routes = Route::all();
    let is_large = |&seed: &u64| mazes::seeded(seed).0.digits.len() > 100 * 100;
    let seeds = (0..).step_by(500).filter(is_large);
    for seed in seeds.take(8) {
        [1, 2, 3, 7, 20].into_iter().for_each(|threads| compare(seed, threads, &routes));
    }
}

#[test]
#[ignore = "takes most of an hour of CPU time"]
fn on_a_hundred_million_mazes() {
    const MAZES: u64 = 100_000_000;
    const BATCH: u64 = 1_000_000;
    let routes = Route::all();
    let next = AtomicU64::new(0);
    let work = || {
        while let start @ ..MAZES = next.fetch_add(BATCH, Ordering::Relaxed) {
            (start..start + BATCH).for_each(|seed| compare(seed, 1, &routes));
            println!("{BATCH} mazes from seed {start} agree on {} routes", routes.len());
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
}
