//! The `cpu` device in this tab. It answers the sidecar's protocol, so no panel knows which of the two it asks.
//!
//! A static host gives no shared memory, and a busy worker hears no message. So the page keeps the queue of requests,
//! and the worker runs one for a slice of time. The device keeps its work when a slice ends, and goes on in the next.

mod queue;
mod slices;

pub use self::{queue::Queue, slices::register};

/// The name of the device's wasm module.
pub const MODULE: &str = "cpu";
