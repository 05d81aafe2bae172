//! The bodies of the fuzz targets. The crates' own tests include each file too.

mod execute;
mod exercise;

pub use self::{execute::*, exercise::*};
