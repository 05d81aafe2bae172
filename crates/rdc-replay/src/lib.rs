//! What every replay device shares. It names no graphics API, has no `unsafe`, and builds for wasm.
//!
//! ```text
//! request -> Service -> Replay  (pictures and buffers)
//!                   \-> counters -> Measure
//! ```
//!
//! A device implements [`Replay`], and [`Measure`] if it has counters. It reports what it adapts to a [`Journal`], and
//! fails with a [`Fault`]. A [`Service`] answers the protocol's requests with any such device.

pub mod counters;
mod devices;
pub mod edits;
mod explain;
mod fault;
mod journal;
mod measure;
pub mod quirks;
mod renumbering;
mod replay;
mod service;

pub use devices::{Preference, choose_device};
pub use explain::{Explain, OpenExplainer};
pub use fault::{Fault, FaultKind, Result};
pub use journal::Journal;
pub use measure::{CounterGroup, Edge, Measure, Reading, Run, Span};
pub use renumbering::Renumbering;
pub use replay::{Image, Replay, Setup};
pub use service::{Answer, Service};
