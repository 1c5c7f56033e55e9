//! Saves, replays and diffs through the Rust API. They share one binary, because linking is the slow part.

mod changed_source;
mod damage;
mod diffs;
mod recording;
mod saves;
mod support;
mod synctest;
