//! Seeded comparisons of each search with a plain, slow way to the same answer.

mod caches;
mod grid;
mod mesh;
mod plain;
