//! Changing a frame, and comparing it with the original.

mod commands;
mod devices;
mod switching;
