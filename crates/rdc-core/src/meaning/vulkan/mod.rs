//! Vulkan's descriptors: how a set is laid out, where each update lands, and what the binding commands say.
//!
//! Nothing here holds a set's contents. Each user keeps them in the form that suits it.

mod commands;
mod descriptors;
mod layouts;
mod updates;

pub use self::{commands::*, descriptors::*, layouts::*, updates::*};
