//! The `rdscope` binary, run as users run it, on the scenes that `tests/scenes/README.md` describes.

mod archives;
mod buffers;
mod constants;
mod counters;
mod cpu;
mod d3d;
mod diff;
mod diff_details;
mod edited;
mod events;
mod files;
mod gl;
mod gl_state;
mod layouts;
mod listings;
mod meshes;
mod notes;
mod programs;
mod provisional;
mod received;
mod released;
mod replaying;
mod resources;
mod saving;
mod server;
mod seven_zip;
mod shaders;
mod share;
mod state;
mod state_rows;
#[path = "../support/mod.rs"]
mod support;
mod unreadable;
mod uses;
mod vulkan;
mod vulkan_state;
