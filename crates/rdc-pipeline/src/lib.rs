//! A GPU in safe Rust. It knows the draw model and the shader IR, and nothing of captures.
//!
//! ```text
//! draw: vertices -> primitives -> clipping -> coverage -> fragments -> targets
//!          \______________ machine (shaders) ______________/
//!                             |
//! transfer (clears, copies) - texture (formats, sampling)
//! ```
//!
//! Everything works on a batch of [`LANES`] invocations at once, as plain loops over arrays that the compiler turns into
//! vector instructions. A result depends neither on those instructions nor on the number of threads.

#![forbid(unsafe_code)]

pub mod draw;
mod lanes;
pub mod machine;
mod resources;
pub mod texture;
pub mod transfer;

pub use self::{lanes::*, resources::*};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why some work was not done, or not finished.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It breaks its API's rules.
    #[error("{0}")]
    Invalid(String),
    /// The feature is named as a noun: "cubic filtering".
    #[error("it uses {0}, which the cpu device lacks")]
    Unsupported(String),
    #[error("it has more than {limit} {what}")]
    TooLarge { what: &'static str, limit: u64 },
    #[error("its {} shader was stopped after {steps} steps, as its loop may never end", stage.name().to_lowercase())]
    Endless { stage: rdc_shader::Stage, steps: u64 },
}

/// Called on the caller's own thread, several times a second, while long work goes on.
pub type Tick<'a> = &'a mut dyn FnMut();
