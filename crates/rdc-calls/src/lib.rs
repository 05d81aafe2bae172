//! The layout of every call in a RenderDoc capture, generated from `schema/`: as [`tables`] for an interpreter, and as
//! the typed readers in [`api`]. Both read through a [`Reader`].
//!
//! Use it through `rdc-core`, which opens captures and re-exports the types. It is a crate of its own so that the
//! generated code is compiled only when the schema changes, and can have build settings of its own.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;

pub mod api;
mod block;
mod chain;
mod macros;
mod read;
mod reader;
pub mod tables;
mod values;

pub use block::{Block, Blocks};
pub use chain::Chain;
pub use read::{Computed, Operand, Read, ReadBoxed};
pub use reader::{ALIGNMENT, Cause, Context, Fault, Limits, Reader};
pub use values::{Blob, ResourceId};

include!(concat!(env!("OUT_DIR"), "/with_layouts.rs"));
