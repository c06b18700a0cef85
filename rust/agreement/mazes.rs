//! A maze for each seed, of many kinds and sizes, and spaced in many ways.

use super::byte_engine::Points;
use crate::generators::generate;
use crate::points::{DOWN_LINK, RIGHT_LINK};
use crate::random::Random;
use crate::squares::WALL;

/// Returns the points of the maze for a seed, and their text.
pub fn seeded(seed: u64) -> (Points, Vec<u8>) {
    let random = &mut Random(seed);
    // Small mazes are quick, and have the most of their cells at a border.
    let mut small = |most: usize| 2 + random.below(most - 1).min(random.below(most - 1));
    let (width, height) = match seed % 500 {
        0 => (small(140), small(140)),
        1..=5 => (31, 41),
        6..=7 => (30 + random.below(4), 40 + random.below(3)), // around the size of a board
        8..=99 => (small(31), small(41)),
        _ => (small(13), small(15)),
    };
    let mut digits = match random.below(4) {
        0 => carved(random, width, height),
        _ => scattered(random, width * height),
    };
    for row in digits.chunks_mut(width) {
        row[width - 1] &= !RIGHT_LINK;
    }
    for digit in &mut digits[width * (height - 1)..] {
        *digit &= !DOWN_LINK;
    }
    let points = Points { width, digits };
    let text = text(random, &points);
    (points, text)
}

/// Returns random links, with a separate probability for each kind of link.
fn scattered(random: &mut Random, points: usize) -> Vec<u8> {
    let [right, down] = [(); 2].map(|_| (random.below(129) + random.below(128)) as u8);
    let mut digits = Vec::with_capacity(points + 3);
    while digits.len() < points {
        let noise = random.next().to_le_bytes();
        digits.extend(noise.chunks(2).map(|pair| {
            u8::from(pair[0] < right) * RIGHT_LINK + u8::from(pair[1] < down) * DOWN_LINK
        }));
    }
    digits.truncate(points);
    digits
}

/// Returns a perfect or a braided maze, with a few links changed.
fn carved(random: &mut Random, width: usize, height: usize) -> Vec<u8> {
    let algorithm = ["backtracker", "backtracker", "prim", "division"][random.below(4)];
    let braid = [0.0, 0.0, 0.1, 0.7][random.below(4)];
    let squares =
        generate(algorithm, height - 1, width - 1, braid, random.next()).unwrap().unwrap();
    let across = 2 * width - 1;
    let is_wall = |square: usize| u8::from(squares.get(square) == Some(&WALL));
    let mut digits = Vec::with_capacity(width * height);
    for y in 0..height {
        digits.extend((0..width).map(|x| {
            let point = 2 * y * across + 2 * x;
            is_wall(point + 1) * RIGHT_LINK + is_wall(point + across) * DOWN_LINK
        }));
    }
    for _ in 0..random.below(8) {
        digits[random.below(width * height)] ^= 1 + random.below(3) as u8;
    }
    digits
}

fn text(random: &mut Random, points: &Points) -> Vec<u8> {
    let line_end = ["\n", "\r\n", "\r", " \n \n"][random.below(4)].as_bytes();
    let gap = ["  ", " ", "\t", "\u{a0}"].get(random.below(40));
    let mut text = Vec::with_capacity(4 * points.digits.len());
    for row in points.digits.chunks(points.width) {
        text.extend(line_end);
        let digits = row.iter().map(|digit| b'0' + digit);
        match gap {
            Some(gap) => text.extend(digits.flat_map(|digit| gap.bytes().chain([digit]))),
            None => text.extend(digits),
        }
    }
    text
}
