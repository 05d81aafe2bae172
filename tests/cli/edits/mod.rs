//! Changing a frame, and comparing it with the original.

mod commands;
mod devices;
mod recompiling;
mod shaders;
mod stages;
mod switching;
