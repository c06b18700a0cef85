//! The native core of `maze`: text → points → analysis → shapes.
//! The crate also has the generators and the solver of `maze.layers`, which work on squares.
//!
//! Only `bindings` uses Python, and only `files` and `save` do I/O. `python/maze/_twin/` states the
//! same rules literally, and the tests check that the two give the same answers.

#[cfg(test)]
mod agreement;
mod analysis;
mod band;
mod bindings;
mod bitmap;
mod board;
mod carving;
mod cells;
mod digits;
mod files;
mod generators;
mod groups;
mod kruskal;
mod layout;
mod packed;
mod parse;
mod pieces;
mod places;
mod points;
mod random;
mod regions;
mod report;
mod room;
mod routes;
#[cfg(unix)]
mod save;
mod search;
mod sets;
mod shapes;
mod squares;
mod template;
mod threads;
mod tiles;
