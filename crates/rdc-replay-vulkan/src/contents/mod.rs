//! What buffers and images hold: their initial contents, restoring those, and reading them back.

mod convert;
pub mod copies;
mod fill;
mod initial;
mod multisample;
pub mod readback;
pub mod stand_ins;
mod start_layouts;

pub use initial::InitialContents;
pub use multisample::SampleAccess;
