//! Reads RenderDoc captures (`.rdc`) of any API, with no I/O, no `unsafe` and no `std`.
//!
//! ```text
//! Source -> Container -> Capture -> Chunk -> fields (any chunk, for people)
//!                                        \-> api    (typed, for programs) -> frame
//! ```
//!
//! The file stays where it is: everything is read on demand through a [`Source`]. Only a file that is no capture at all
//! is an [`Error`]. Damage, and whatever a newer RenderDoc added, cost only the item they touch and become [`Finding`]s.
//!
//! The `threads` feature, which needs `std`, decodes zstd captures on every core while they are read in order.
//!
//! ```
//! use rdc_core::{Capture, frame::{Frame, Kind}};
//!
//! # let path = "../../tests/fixtures/gl-quads.rdc";
//! let capture = Capture::open(std::fs::read(path)?)?;
//! let frame = Frame::build(&capture);
//! for draw in frame.actions().iter().filter(|action| action.kind == Kind::Draw) {
//!     println!("event {} under {:?}: {:?}", draw.eid, frame.markers(draw.eid), draw.work);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "threads")]
extern crate std;

pub mod about;
pub mod api;
mod capture;
mod chunk;
pub mod container;
pub mod contents;
mod error;
pub mod fields;
mod finding;
pub mod format;
pub mod frame;
mod index;
pub mod limits;
pub mod meaning;
mod range_log;
pub mod resources;
mod source;
pub mod state;
mod stream;
pub mod typed;

pub use api::Api;
pub use capture::{Capture, Opening, Progress};
pub use chunk::{Chunk, ChunkHeader, system};
pub use container::Container;
pub use error::{Error, Result};
pub use finding::{Finding, Place, Problem, Severity};
pub use rdc_schema as schema;
pub use source::{Source, SourceError};
pub use typed::{Blob, ResourceId};
