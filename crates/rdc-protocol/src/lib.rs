//! The messages between the page and the sidecar. The sidecar speaks the same ones to its replay process.
//!
//! A client sends [`Request`]s, and gets any number of [`Response`]s to each, of which the last [`is_final`](Reply::is_final).
//! `docs/protocol.md` describes the conversation.

pub mod bounds;
pub mod counters;
pub mod edits;
pub mod explain;
pub mod machine_code;
mod message;
pub mod problems;
mod replay;
mod wire;

pub use message::{CaptureKey, Command, Failure, Reply, Request, Response, Served};
pub use replay::{Aspect, Backend, Device, LeftOut, Note, NoteKind, Subresource, Targets, Texels};
pub use wire::{MAX_PIECE_BYTES, MAX_REQUEST_BYTES, Malformed, decode, encode};

/// It rises only when a message changes its meaning. New commands, replies and optional fields leave it as it is.
pub const VERSION: u32 = 1;
