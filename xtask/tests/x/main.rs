//! Tests of the `x` command from the outside. They share one binary, because linking is the slow part.

mod check;
mod determinism;
mod diagnostics;
mod fmt;
mod limits;
mod manners;
mod new;
mod packages;
mod run;
mod samples;
mod schedule;
mod suites;
mod support;
mod test;
