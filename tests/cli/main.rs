//! The `rdscope` binary, run as users run it, on the scenes that `tests/scenes/README.md` describes.

mod counters;
mod diff;
mod diff_details;
mod edited;
mod events;
mod files;
mod gl;
mod provisional;
mod released;
mod replaying;
mod resources;
mod server;
mod shaders;
mod share;
mod state;
#[path = "../support/mod.rs"]
mod support;
mod vulkan;
