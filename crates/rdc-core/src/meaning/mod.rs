//! What each API's calls and saved structures mean, stated once for the inspector and for replay.

pub mod gl;
pub mod vulkan;
