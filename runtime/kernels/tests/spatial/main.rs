//! Every spatial query against a calculation that tries all points, in worlds of every shape.

mod index;
mod searches;
mod sums;
mod world;
