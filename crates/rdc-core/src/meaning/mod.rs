//! What each API's calls mean, stated once for the inspector and for replay.

pub mod vulkan;
