//! Tests of the `x` command from the outside. They share one binary, because linking is the slow part.

mod check;
mod determinism;
mod diagnostics;
mod doc;
mod fmt;
mod limits;
mod lsp;
mod manners;
mod new;
mod packages;
mod pictures;
mod private_state;
mod replays;
mod run;
mod samples;
mod schedule;
mod suites;
mod support;
mod test;
mod view;
mod why;
