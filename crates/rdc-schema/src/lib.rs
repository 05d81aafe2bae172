//! The layouts of RenderDoc's chunks, as data.
//!
//! A [`Schema`] is one API's compiled layouts, which `rdc-core` interprets. With the `compiler` feature, the `compile`
//! module makes one from the language in `docs/schema.md`, and writes typed Rust readers for it.

#![cfg_attr(not(feature = "compiler"), no_std)]

extern crate alloc;

#[cfg(feature = "compiler")]
pub mod compile;
mod enumeration;
mod expr;
mod model;

pub use enumeration::Enum;
pub use expr::{Expr, Operator, Variable, mip_count};
pub use model::{ChunkDef, Field, Number, Payload, Record, RecordKind, Schema, Step, Type};
