//! The capture's objects, made on the driver, and what is bound where.
//!
//! Each kind of object has a table that keeps our record of it beside the driver's, and [`Objects`] holds the tables.
//! Nothing here saves what a write destroys: that is the job of `contents`.

mod all;
pub mod buffers;
mod env;
pub mod feedback;
pub mod framebuffers;
pub mod parameters;
pub mod programs;
pub mod queries;
pub mod render_target;
pub mod samplers;
pub mod shaders;
mod source_text;
mod store;
pub mod textures;
pub mod uniforms;
pub mod unpack;
pub mod vertex_arrays;
mod windows;

pub use all::Objects;
pub use env::Env;
