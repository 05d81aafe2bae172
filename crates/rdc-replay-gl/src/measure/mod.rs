//! Measures spans of the frame, with the counters of one source at a time.
//!
//! `builtin` has the counters of core GL. Each vendor's extension is a [`Source`](meter::Source) in a file of its own.

mod amd;
mod builtin;
mod counters;
#[cfg(test)]
mod fake;
mod intel;
mod live;
mod meter;
mod samples;
mod spans;

pub use counters::{Counters, all_unavailable};
pub use live::frames;
pub use spans::{spans, stamp};
