//! Vulkan's descriptors: how a set is laid out, where each update lands, and what the binding commands say. Also its
//! transfers, and the rows of its linear images.
//!
//! Nothing here holds a set's contents. Each user keeps them in the form that suits it.

mod commands;
mod descriptors;
mod layouts;
mod linear;
pub(crate) mod transfers;
mod updates;

pub use self::{commands::*, descriptors::*, layouts::*, linear::*, updates::*};
