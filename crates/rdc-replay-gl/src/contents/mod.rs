//! What objects hold: initial contents, the context's captured state, saving and restoring, and reading back.
//!
//! Every write to a buffer or a texture goes through a [`Writer`], which checks it and has [`Saved`] keep a copy first.

mod blitter;
pub mod initial;
mod payloads;
mod readback;
mod saved;
pub mod snapshot;
mod targets;
mod writer;

pub use blitter::Blitter;
pub use payloads::Payloads;
pub use readback::{read_buffer, read_texture};
pub use saved::Saved;
pub use targets::list_targets;
pub use writer::{Destination, Writer};
