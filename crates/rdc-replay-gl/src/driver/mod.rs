//! The driver: opening a context, calling it, and what it can do. Nothing here knows of a capture's objects or calls.

pub mod checks;
mod context;
mod devices;
mod entry_points;
pub mod formats;
pub mod logs;
mod platform;

pub use context::{Gl, refused};
pub use devices::{list_devices, open_device};
pub use entry_points::EntryPoints;
pub use platform::Flavour;
